package outbound

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
)

// JSON is the content type of a JSON body.
const JSON = "application/json; charset=utf-8"

// Request is one call to a service that has several at, or below, an endpoint's URL.
type Request struct {
	// Method is POST if it is empty.
	Method string
	// Path is added to the URL's own. It begins with a slash, and is percent-encoded already.
	Path string
	// Query is added to the URL's own, sorted by name and with spaces as %20.
	Query url.Values
	// ContentType is not sent if it is empty.
	ContentType string
	Header      Header
	Body        []byte
}

// NewService checks the settings "base_url", "proxy" and "tls", and returns an endpoint for Do. The fallback is the vendor's own URL.
func NewService(base secret.URL, fallback string, network Network, known *secret.Scrubber) (*Endpoint, error) {
	address := cmp.Or(base, secret.URL(fallback))
	if _, err := parseURL(address); err != nil {
		return nil, problem.Field("base_url", "must be an http or https URL such as %s, and no link-local or cloud metadata address",
			fallback)
	}
	return NewEndpoint(http.MethodPost, address, nil, network, known)
}

// Host is what the Host header says, for a signature that covers it.
func (e *Endpoint) Host() string { return e.header.Get("Host") }

// Do is Send for a request that differs from the last in more than its headers and body. Both share the connections.
func (e *Endpoint) Do(ctx context.Context, r Request) (Reply, error) {
	uri := e.uriOf(r)
	if strings.ContainsFunc(uri, unicode.IsControl) {
		return Reply{}, i18n.Errorf("the request's path would hold a control character")
	}
	return e.send(ctx, cmp.Or(r.Method, http.MethodPost), uri, slices.Clip(r.Header).With("Content-Type", r.ContentType), r.Body)
}

func (e *Endpoint) uriOf(r Request) string {
	path := cmp.Or(e.url.EscapedPath(), "/")
	if r.Path != "" {
		path = strings.TrimRight(path, "/") + r.Path
	}
	query := strings.Trim(e.url.RawQuery+"&"+strings.ReplaceAll(r.Query.Encode(), "+", "%20"), "&")
	if query == "" {
		return path
	}
	return path + "?" + query
}
