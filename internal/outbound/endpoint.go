package outbound

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/secret"
)

// MaxReplyBytes is how much of a reply is read.
const MaxReplyBytes = 64 << 10

// Endpoint is a URL that JSON is sent to. It sends each request once, follows no redirect and uses no proxy.
type Endpoint struct {
	method    string
	url       *url.URL
	host      string
	header    http.Header
	transport *http.Transport
}

// NewEndpoint checks the settings "url" and "headers". Its errors never quote them.
func NewEndpoint(method string, address secret.URL, headers map[string]secret.Value, known *secret.Scrubber) (*Endpoint, error) {
	parsed, err := url.Parse(string(address))
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Hostname() == "" {
		return nil, problem.Field("url", "must be an http or https URL, such as https://example.com/hook, with special characters percent-encoded")
	}
	if _, err := strconv.ParseUint(parsed.Port(), 10, 16); err != nil && parsed.Port() != "" {
		return nil, problem.Field("url", "has a port above 65535; check it")
	}
	if literal, err := netip.ParseAddr(parsed.Hostname()); err == nil && Forbidden(literal) {
		return nil, problem.Field("url", "%s; give the receiver's own address", ErrForbidden)
	}
	e := &Endpoint{method: method, url: parsed, transport: newTransport(), header: http.Header{
		"Content-Type": {"application/json"}, "User-Agent": {"Duly"},
	}}
	if parsed.User != nil {
		password, _ := parsed.User.Password()
		basic := "Basic " + base64.StdEncoding.EncodeToString([]byte(parsed.User.Username()+":"+password))
		known.Add(basic)
		e.header.Set("Authorization", basic)
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		switch value := string(headers[name]); {
		case !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value):
			return nil, problem.Field("headers."+name, "is not a valid header; a name has no spaces, and a value no line breaks")
		case reserved(name):
			return nil, problem.Field("headers."+name, "is set by Duly; remove it")
		case strings.EqualFold(name, "Host"):
			e.host = value
		default:
			e.header.Set(name, value)
		}
	}
	return e, nil
}

func reserved(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "duly-") || strings.HasPrefix(name, "webhook-") || slices.Contains([]string{
		"idempotency-key", "x-idempotency-key", "traceparent", "content-length", "transfer-encoding", "connection", "upgrade",
	}, name)
}

func newTransport() *http.Transport {
	return &http.Transport{
		DialContext:            Dialer().DialContext,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxResponseHeaderBytes: MaxReplyBytes,
		MaxIdleConnsPerHost:    1024,
		TLSHandshakeTimeout:    30 * time.Second,
		// Shorter than most servers' own: a request that crosses the server's close has an unknown outcome.
		IdleConnTimeout: 4 * time.Second,
	}
}

// Header returns the configured headers, for one request to add its own to.
func (e *Endpoint) Header() http.Header {
	header := make(http.Header, len(e.header)+8)
	maps.Copy(header, e.header)
	return header
}

// Close drops the idle connections.
func (e *Endpoint) Close() { e.transport.CloseIdleConnections() }

// Reply is the start of an answer.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	// Whole is false if Body is only a part: the rest was too long, or never came.
	Whole bool
}

// ErrNoAnswer marks a failure after which the receiver may have had the request.
var ErrNoAnswer = errors.New("no answer")

// Send makes one request. An error without ErrNoAnswer means that nothing was sent.
func (e *Endpoint) Send(ctx context.Context, header http.Header, body []byte) (Reply, error) {
	// The transport asks for a connection again only when it wrote nothing on the last.
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	request := http.Request{
		Method: e.method, URL: e.url, Host: e.host, Header: header,
		Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
	}
	if e.method != http.MethodGet { // with GetBody, the transport would repeat a GET that it had written
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	}
	response, err := e.transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		if ctx.Err() != nil {
			err = errors.New("timed out")
		}
		if connected.Load() {
			return Reply{}, fmt.Errorf("%w: %w", ErrNoAnswer, err)
		}
		return Reply{}, fmt.Errorf("could not connect: %w", err)
	}
	defer response.Body.Close()
	reply := Reply{Status: response.StatusCode, Header: response.Header, Whole: true}
	// After 101 the body is the bare connection, which the context no longer limits.
	if response.ContentLength != 0 && response.StatusCode != http.StatusSwitchingProtocols {
		reply.Body, err = io.ReadAll(io.LimitReader(response.Body, MaxReplyBytes+1))
		reply.Whole = err == nil && len(reply.Body) <= MaxReplyBytes
	}
	return reply, nil
}
