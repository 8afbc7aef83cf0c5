package outbound

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// proxyStatusError finds the kind of fault in a Proxy-Status header, which RFC 9209 defines.
var proxyStatusError = regexp.MustCompile(`;\s*error=(\w+)`)

// neverConnected matches the faults by which Squid, Tinyproxy and RFC 9209 say that the receiver was not reached.
var neverConnected = regexp.MustCompile(`^(ERR_CONNECT_FAIL|ERR_DNS_FAIL|ERR_CANNOT_FORWARD|Unable to connect|` +
	`dns_\w+|destination_\w+|connection_(refused|timeout|limit_reached))\b`)

// refusal is the error for a status with which the proxy turned a request or a tunnel down.
func refusal(status int) error {
	if status == http.StatusProxyAuthRequired || status == http.StatusUnauthorized {
		return i18n.Errorf("it answered HTTP %d; check the user and password in its URL", status)
	}
	return i18n.Errorf("it answered HTTP %d; check that it allows this host and port, and can reach them", status)
}

// ownAnswer returns an error if the reply to a forwarded request is plainly the proxy's, and so says nothing about the task:
// its 400 refuses no payload, and its 404 proves no item gone. The body is left out, since it may quote the request.
func (p *proxy) ownAnswer(response *http.Response) error {
	status := response.StatusCode
	fault, own := ownFault(response)
	switch {
	case status < http.StatusBadRequest, status == http.StatusTooManyRequests, !own && status != http.StatusProxyAuthRequired:
		return nil
	case status < http.StatusInternalServerError, neverConnected.MatchString(fault):
		return p.notReached(refusal(status))
	}
	return i18n.Errorf("%w through %s: it answered HTTP %d in the receiver's place", ErrNoAnswer, p.describe(), status)
}

func (p *proxy) notReached(cause error) error {
	return i18n.Errorf("could not connect through %s: %w", p.describe(), cause)
}

func ownFault(response *http.Response) (fault string, own bool) {
	if fault := response.Header.Get("X-Squid-Error"); fault != "" {
		return fault, true
	}
	if match := proxyStatusError.FindStringSubmatch(strings.Join(response.Header.Values("Proxy-Status"), ",")); match != nil {
		return match[1], true
	}
	_, reason, _ := strings.Cut(response.Status, " ")
	return reason, strings.HasPrefix(response.Header.Get("Server"), "tinyproxy")
}
