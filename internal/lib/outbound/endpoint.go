package outbound

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/net/idna"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
)

// Endpoint is a URL that JSON is sent to. It sends each request once, and follows no redirect.
type Endpoint struct {
	// SuccessLimit is how much of the body of a 2xx is read. It is MaxReplyBytes unless it is changed before the first request.
	SuccessLimit int
	carrier      carrier
	method       string
	url          *url.URL
	// uri is the URL's path and query.
	uri    string
	header http.Header
}

// carrier takes requests to one host, each at most once. An error without ErrNoAnswer means that nothing was sent.
type carrier interface {
	carry(ctx context.Context, m message, successLimit int) (Reply, error)
	close()
}

// message is a request that is ready to be written.
type message struct {
	method, uri string
	// configured is shared, and has none of the names in added.
	configured http.Header
	added      Header
	body       []byte
}

// Header is what one request adds to the configured headers.
type Header []field

type field struct{ name, value string }

// With adds a header, unless its value is empty.
func (h Header) With(name, value string) Header {
	if value == "" {
		return h
	}
	return append(h, field{name, value})
}

// NewEndpoint checks the settings "url", "headers", "proxy" and "tls". Its errors never quote them.
func NewEndpoint(
	method string, address secret.URL, headers map[string]secret.Value, network Network, known *secret.Scrubber,
) (*Endpoint, error) {
	parsed, header, err := parseAddressing(address, headers, known)
	t, networkErr := network.transport(known)
	if err := problem.Join(err, networkErr); err != nil {
		return nil, err
	}
	if network.TLS != nil && parsed.Scheme == "http" {
		return nil, problem.Field("tls", "is given, but the url asks for no TLS; begin the url with https://")
	}
	return &Endpoint{
		SuccessLimit: MaxReplyBytes, carrier: newCarrier(t, parsed), method: method, url: parsed, uri: parsed.RequestURI(), header: header,
	}, nil
}

// parseAddressing checks the settings "url" and "headers", and returns the headers that every request has.
func parseAddressing(address secret.URL, headers map[string]secret.Value, known *secret.Scrubber) (*url.URL, http.Header, error) {
	parsed, err := parseURL(address)
	if err != nil {
		return nil, nil, err
	}
	header := http.Header{"User-Agent": {"Duly"}}
	if parsed.User != nil {
		known.Add(basicLogin(parsed.User))
		header.Set("Authorization", basicLogin(parsed.User))
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		switch value := string(headers[name]); {
		case !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value):
			return nil, nil, problem.Field("headers."+name, "is not a valid header; a name has no spaces, and a value no line breaks")
		case reserved(name):
			return nil, nil, problem.Field("headers."+name, "is set by Duly; remove it")
		default:
			header.Set(name, value)
		}
	}
	host, err := hostHeader(cmp.Or(header.Get("Host"), parsed.Host))
	if err != nil {
		return nil, nil, problem.Field("headers.Host", "must be a host's name, with or without a port")
	}
	header.Set("Host", host)
	return parsed, header, nil
}

// parseURL returns a URL whose host is in ASCII.
func parseURL(address secret.URL) (*url.URL, error) {
	parsed, err := url.Parse(string(address))
	if err == nil {
		parsed.Host, err = inASCII(parsed.Host)
	}
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Hostname() == "" {
		return nil, problem.Field("url",
			"must be an http or https URL, such as https://example.com/hook, with special characters percent-encoded")
	}
	if _, err := strconv.ParseUint(parsed.Port(), 10, 16); err != nil && parsed.Port() != "" {
		return nil, problem.Field("url", "has a port above 65535; check it")
	}
	if forbiddenAsWritten(parsed.Hostname()) {
		return nil, problem.Field("url", "%s; give the receiver's own address", ErrForbidden)
	}
	return parsed, nil
}

// inASCII leaves a host that is in ASCII as it is, since it may have underscores.
func inASCII(hostPort string) (string, error) {
	if !strings.ContainsFunc(hostPort, func(r rune) bool { return r > unicode.MaxASCII }) {
		return hostPort, nil
	}
	host, port, _ := strings.Cut(hostPort, ":")
	host, err := idna.Lookup.ToASCII(host)
	return strings.TrimSuffix(host+":"+port, ":"), err
}

// addressZone is the part of an IPv6 address that means something only on this host.
var addressZone = regexp.MustCompile(`%[^\]]*`)

func hostHeader(hostPort string) (string, error) {
	return inASCII(addressZone.ReplaceAllString(hostPort, ""))
}

func reserved(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "duly-") || strings.HasPrefix(name, "webhook-") || slices.Contains([]string{
		"idempotency-key", "x-idempotency-key", "traceparent", "content-length", "transfer-encoding", "connection", "upgrade",
	}, name)
}

// Close drops the idle connections.
func (e *Endpoint) Close() { e.carrier.close() }

// Send makes one request, with JSON unless the body is empty. An error without ErrNoAnswer means that nothing was sent.
func (e *Endpoint) Send(ctx context.Context, header Header, body []byte) (Reply, error) {
	return e.SendTo(ctx, "", header, body)
}

// SendTo is Send to another path and query, unless uri is empty.
func (e *Endpoint) SendTo(ctx context.Context, uri string, header Header, body []byte) (Reply, error) {
	if _, configured := e.header["Content-Type"]; !configured && len(body) > 0 {
		header = header.With("Content-Type", "application/json")
	}
	return e.send(ctx, e.method, cmp.Or(escapeStrays(uri), e.uri), header, body)
}

// send lets the added headers replace the configured ones of the same names.
func (e *Endpoint) send(ctx context.Context, method, uri string, added Header, body []byte) (Reply, error) {
	configured := e.header
	for _, f := range added {
		if !httpguts.ValidHeaderFieldValue(f.value) {
			return Reply{}, i18n.Errorf("the header %s would hold a control character", f.name)
		}
		if configured.Values(f.name) != nil {
			configured = maps.Clone(configured)
			configured.Del(f.name)
		}
	}
	return e.carrier.carry(ctx, message{method, strings.ReplaceAll(uri, " ", "%20"), configured, added, body}, e.SuccessLimit)
}

var errTimedOut = i18n.Errorf("timed out")

func timedOutOr(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return errTimedOut
	}
	return err
}
