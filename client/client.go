// Package client calls a Duly server. Its requests and replies are the types of package wire.
//
// An error that the server answered is a [*wire.Problem]. Payload bytes pass unchanged in both directions.
// A failed call is repeated only where that cannot do its work twice. The client sets no time-out
// of its own, since a replay may take minutes: give each call a context with a deadline.
package client

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Client calls one server with one token. It is safe for concurrent use.
type Client struct {
	baseURL   string
	token     string
	namespace string
	language  string
	http      http.Client
	retries   int
	wait      func(context.Context, time.Duration) error
}

// transport keeps more idle connections than the default's two, which concurrent producers would churn through.
var transport = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
	TLSHandshakeTimeout: 10 * time.Second,
	ForceAttemptHTTP2:   true,
	MaxIdleConnsPerHost: 64,
	IdleConnTimeout:     30 * time.Second,
}

// New returns a client of the server at baseURL, such as "http://127.0.0.1:7700".
// It makes no connection, and a malformed URL is reported by the first call.
func New(baseURL, token string, opts ...Option) *Client {
	c := &Client{
		baseURL: strings.TrimRight(baseURL, "/"),
		token:   strings.TrimSpace(token),
		http:    http.Client{Transport: transport},
		retries: defaultRetries,
		wait:    wait,
	}
	for _, opt := range opts {
		opt(c)
	}
	// A followed redirect turns a POST into a GET, which would look like success.
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return c
}

// Option configures a Client.
type Option func(*Client)

// WithNamespace makes every call in the given namespace instead of "default".
func WithNamespace(name string) Option { return func(c *Client) { c.namespace = name } }

// WithLanguage asks for refusals and reasons in a language, such as "zh". Their codes are the same in every language.
func WithLanguage(tag string) Option { return func(c *Client) { c.language = tag } }

// WithHTTPClient sends requests through a copy of h that does not follow redirects.
func WithHTTPClient(h *http.Client) Option { return func(c *Client) { c.http = *h } }

// WithRetries sets how many times a failed call may be repeated. The default is 5; 0 turns retries off.
func WithRetries(n int) Option { return func(c *Client) { c.retries = n } }

// Condition makes a change depend on the present state of what it changes.
type Condition func(*call)

// IfMatch lets a change through only if the task or definition is still at this version.
// Otherwise the call fails with status 412.
func IfMatch(version int64) Condition {
	return func(c *call) {
		c.ifMatch = `"` + strconv.FormatInt(version, 10) + `"`
		// If the first try went through, a second would report a conflict with it.
		c.repeatable = false
	}
}

// IfAbsent lets SaveDefinition through only if the name is free. Otherwise the call fails with status 412.
func IfAbsent() Condition {
	return func(c *call) { c.ifNoneMatch, c.repeatable = "*", false }
}

type traceparentKey struct{}

// ContextWithTraceparent returns a context whose calls carry a W3C traceparent header.
// The server passes a creator's traceparent on to the task's target.
func ContextWithTraceparent(ctx context.Context, traceparent string) context.Context {
	return context.WithValue(ctx, traceparentKey{}, traceparent)
}

// checkSettings shows no value in its errors, since a URL may hold a password.
func (c *Client) checkSettings() error {
	u, err := url.Parse(c.baseURL)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") || strings.ContainsAny(c.baseURL, "?#") {
		return errors.New("the server's URL must look like http://127.0.0.1:7700 or https://duly.example.com")
	}
	if strings.ContainsFunc(c.token+c.namespace, unicode.IsControl) {
		return errors.New("the token or the namespace holds a line break or another control character; remove it")
	}
	return nil
}
