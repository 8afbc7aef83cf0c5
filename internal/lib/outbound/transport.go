package outbound

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
)

const (
	// idleLimit is shorter than most servers' own: a request that crosses the server's close has an unknown outcome.
	idleLimit = 4 * time.Second
	// mostIdle is no limit in practice, since a target's concurrency already bounds its connections.
	mostIdle = 1 << 16
	// connectWithin bounds a handshake, which net/http carries on with after its request has been given up.
	connectWithin = 30 * time.Second
	// pingAfter is how long an HTTP/2 connection may be silent before it is pinged, and then again before it counts as dead.
	pingAfter = 15 * time.Second
)

// ErrNoAnswer marks a failure after which the receiver may have had the request.
var ErrNoAnswer = i18n.Errorf("no answer")

// transport is net/http's, held to the address rule and to sending each request once.
type transport struct {
	inner        *http.Transport
	proxies      proxies
	destinations destinations
	// authorities is the setting tls.ca, which may vouch for a secure proxy too.
	authorities string
	// repeatable lets net/http send a request again, for those that only read.
	repeatable bool
}

func (n Network) transport(known *secret.Scrubber) (*transport, error) {
	proxies, proxyErr := n.proxies(known)
	settings := cmp.Or(n.TLS, new(TLS))
	config, tlsErr := settings.Config()
	if err := problem.Join(proxyErr, tlsErr); err != nil {
		return nil, err
	}
	config.ClientSessionCache = tls.NewLRUClientSessionCache(1)
	config.GetClientCertificate = presenting(config.Certificates)
	t := &transport{proxies: proxies, destinations: destinations{resolve: net.DefaultResolver.LookupNetIP}, authorities: settings.CA}
	t.inner = &http.Transport{
		Proxy:                  func(r *http.Request) (*url.URL, error) { return tripOf(r.Context()).route() },
		OnProxyConnectResponse: checkTunnel,
		DialContext:            t.dial,
		TLSClientConfig:        config,
		TLSHandshakeTimeout:    connectWithin,
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: pingAfter, PingTimeout: pingAfter, WriteByteTimeout: 2 * pingAfter},
		DisableCompression:     true,
		MaxIdleConnsPerHost:    mostIdle,
		IdleConnTimeout:        idleLimit,
		MaxResponseHeaderBytes: MaxReplyBytes,
	}
	return t, nil
}

// CloseIdleConnections is what http.Client's method of that name calls.
func (t *transport) CloseIdleConnections() { t.inner.CloseIdleConnections() }

// RoundTrip implements http.RoundTripper.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	via := t.proxies.to(request.URL)
	if via != nil {
		if err := t.checkDestination(request, via); err != nil {
			if request.Body != nil {
				_ = request.Body.Close()
			}
			return nil, via.notReached(err)
		}
	}
	trip, request := beginTrip(request, via, t.repeatable)
	if via.forwards(request.URL) && request.Header.Get("Cache-Control") == "" {
		// An answer from the proxy's cache would pass for a delivery, or for an item as it is now.
		request.Header = request.Header.Clone()
		request.Header.Set("Cache-Control", "no-cache")
	}
	response, err := t.inner.RoundTrip(request)
	if err != nil {
		return nil, trip.explain(err)
	}
	if via.forwards(request.URL) {
		if err := via.ownAnswer(response); err != nil {
			_ = response.Body.Close()
			return nil, err
		}
	}
	return response, nil
}

// forwarder returns the proxy that reads the requests to an address, or nil.
func (t *transport) forwarder(to *url.URL) *proxy {
	if via := t.proxies.to(to); via.forwards(to) {
		return via
	}
	return nil
}

func (t *transport) checkDestination(request *http.Request, via *proxy) error {
	// A proxy sends such a request to the host in that header, and not to the URL's.
	if via.forwards(request.URL) && request.Host != "" && !strings.EqualFold(request.Host, request.URL.Host) {
		return i18n.Errorf(
			"it cannot pass on a Host header that differs from an http:// URL's host; remove the header, use https, or set proxy: none")
	}
	return t.destinations.check(request.Context(), request.URL.Hostname())
}

func checkTunnel(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
	if response.StatusCode != http.StatusOK {
		return refusal(response.StatusCode)
	}
	return nil
}

// dial connects to the receiver, or to its proxy.
func (t *transport) dial(ctx context.Context, _, address string) (net.Conn, error) {
	trip := tripOf(ctx)
	var config *tls.Config
	if trip.via != nil && trip.via.secure {
		config = &tls.Config{MinVersion: tls.VersionTLS12}
		if system, err := x509.SystemCertPool(); err == nil && system.AppendCertsFromPEM([]byte(t.authorities)) {
			config.RootCAs = system
		}
	}
	socket, err := Dial(ctx, address, config)
	switch {
	case err != nil && config != nil:
		return nil, i18n.Errorf("the proxy itself: %w", err)
	case err != nil:
		return nil, err
	}
	return newPatientConn(socket), nil
}
