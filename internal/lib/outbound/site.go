package outbound

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
)

const maxRedirects = 5

var redirects = []int{
	http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect,
}

// Site is a service that is only read. Its credentials go to its own scheme, host and port alone.
type Site struct {
	url       *url.URL
	header    http.Header
	transport *transport
}

// NewSite checks the settings "url", "headers", "proxy" and "tls". Its errors never quote them.
func NewSite(address secret.URL, headers map[string]secret.Value, network Network, known *secret.Scrubber) (*Site, error) {
	parsed, header, err := parseAddressing(address, headers, known)
	t, networkErr := network.transport(known)
	if err := problem.Join(err, networkErr); err != nil {
		return nil, err
	}
	header.Set("Accept", cmp.Or(header.Get("Accept"), "application/json"))
	header.Del("Accept-Encoding") // the transport unpacks only what it asked for itself
	t.repeatable = true
	t.inner.DisableCompression = false
	t.inner.IdleConnTimeout = 30 * time.Second
	return &Site{url: parsed, header: header, transport: t}, nil
}

// Close drops the idle connections.
func (s *Site) Close() { s.transport.CloseIdleConnections() }

// Origin is the site's scheme, host and port, as the start of a URL.
func (s *Site) Origin() string { return s.url.Scheme + "://" + s.url.Host }

// Path is that of the site's URL, percent-encoded and without a last slash.
func (s *Site) Path() string { return strings.TrimRight(s.url.EscapedPath(), "/") }

// Parameters are those of the site's URL, each as name=value. Every request has them, unless it has its own of that name.
func (s *Site) Parameters() []string {
	return strings.FieldsFunc(s.url.RawQuery, func(r rune) bool { return r == '&' })
}

// Resolve reads a link as a browser at the URL from would, and refuses one that leaves the site.
func (s *Site) Resolve(from *url.URL, link string) (*url.URL, error) {
	to, err := from.Parse(escapeStrays(link))
	if err != nil {
		return nil, i18n.Errorf("is not a valid path or URL; write a %% of its own as %%25")
	}
	if origin(to) != origin(s.url) {
		// It is one argument, so that a secret which holds all of it is still masked.
		elsewhere := to.Scheme + "://" + to.Host
		return nil, i18n.Errorf("leads to %s, and credentials go only to %s; if the service has moved, change the source's url",
			elsewhere, s.Origin())
	}
	to.User, to.Fragment = nil, ""
	return to, nil
}

func origin(u *url.URL) [3]string {
	return [3]string{u.Scheme, strings.ToLower(u.Hostname()), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])}
}

// escapeStrays encodes what people and services leave in a query although no request may hold it.
func escapeStrays(link string) string {
	var escaped strings.Builder
	for _, c := range []byte(link) {
		if c <= ' ' || c > '~' || strings.IndexByte("\"<>\\^`{|}", c) >= 0 {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}

// Get reads at most limit bytes at the site's path and query that address has. It follows redirects within the site,
// and returns the URL that answered.
func (s *Site) Get(ctx context.Context, address *url.URL, limit int) (Reply, *url.URL, error) {
	for range maxRedirects + 1 {
		reply, err := s.get(ctx, address, limit)
		if err != nil {
			return Reply{}, nil, timedOutOr(ctx, err)
		}
		location := reply.Header.Get("Location")
		if location == "" || !slices.Contains(redirects, reply.Status) {
			return reply, address, nil
		}
		address, err = s.Resolve(address, location)
		if err != nil {
			return Reply{}, nil, i18n.Errorf("a redirect %w", err)
		}
	}
	return Reply{}, nil, i18n.Errorf("was redirected more than %d times; check the source's url and credentials", maxRedirects)
}

func (s *Site) get(ctx context.Context, address *url.URL, limit int) (Reply, error) {
	to := url.URL{Scheme: s.url.Scheme, Host: s.url.Host, Path: address.Path, RawPath: address.RawPath, RawQuery: address.RawQuery}
	given := address.Query()
	for _, parameter := range s.Parameters() {
		name, _, _ := strings.Cut(parameter, "=")
		name, _ = url.QueryUnescape(name)
		if !given.Has(name) {
			to.RawQuery = strings.TrimPrefix(to.RawQuery+"&"+escapeStrays(parameter), "&")
		}
	}
	request := &http.Request{Method: http.MethodGet, URL: &to, Host: s.header.Get("Host"), Header: s.header}
	response, err := s.transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	if err != nil {
		return Reply{}, i18n.Errorf("the reply was cut off: %w", err)
	}
	return Reply{
		Status: response.StatusCode, Header: response.Header, Body: body[:min(len(body), limit)], Whole: len(body) <= limit,
		via: s.transport.forwarder(&to),
	}, nil
}
