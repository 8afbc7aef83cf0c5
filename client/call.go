package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// maxProblemBytes bounds what is read of an error reply. A batch's can name thousands of fields.
const maxProblemBytes = 8 << 20

// send makes a call, again if that is safe and may help, and returns the body of its reply.
func (c *Client) send(ctx context.Context, call call) ([]byte, error) {
	request, err := c.newRequest(ctx, call)
	if err != nil {
		return nil, err
	}
	for retry := 0; ; retry++ {
		body, retryAfter, err := c.exchange(request)
		if err == nil {
			return body, nil
		}
		pause := retryAfter + backoff(retry)
		if retry >= c.retries || !mayRetry(err, call.repeatable) || !worthWaiting(ctx, pause) {
			return nil, err
		}
		if stopped := c.wait(ctx, pause); stopped != nil {
			return nil, fmt.Errorf("%w while waiting to try again after: %w", stopped, err)
		}
		request = request.Clone(ctx)
		request.Body, err = request.GetBody()
		if err != nil {
			return nil, err
		}
	}
}

func (c *Client) newRequest(ctx context.Context, call call) (*http.Request, error) {
	if err := c.checkSettings(); err != nil {
		return nil, err
	}
	path, err := encodePath(call.path, call.name)
	if err != nil {
		return nil, err
	}
	body, err := encodeBody(call.body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, call.method, c.baseURL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = call.query.Encode()

	set := func(name, value string) {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	traceparent, _ := ctx.Value(traceparentKey{}).(string)
	set("Accept", "application/json, application/problem+json")
	set("User-Agent", "duly-go")
	set("Traceparent", traceparent)
	set("If-Match", call.ifMatch)
	set("If-None-Match", call.ifNoneMatch)
	set(wire.NamespaceHeader, c.namespace)
	set("Accept-Language", c.language)
	if c.token != "" {
		set("Authorization", "Bearer "+c.token)
	}
	if body != nil {
		set("Content-Type", "application/json")
	}
	return request, nil
}

// exchange sends a request once. It returns the body of a 2xx reply, or an error and the pause that the server asked for.
func (c *Client) exchange(request *http.Request) ([]byte, time.Duration, error) {
	response, err := c.http.Do(request)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode/100 != 2 {
		return nil, parseRetryAfter(response.Header.Get("Retry-After"), time.Now()), problemOf(response)
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, 0, fmt.Errorf("the server answered %s, but its reply was cut short: %w", response.Status, err)
	}
	return body, 0, nil
}

// problemOf reads an error reply, which may come from a proxy and so be anything.
func problemOf(response *http.Response) *wire.Problem {
	var p wire.Problem
	status := response.StatusCode
	if json.NewDecoder(io.LimitReader(response.Body, maxProblemBytes)).Decode(&p) != nil || p.Detail == "" {
		p = wire.Problem{Detail: fmt.Sprintf("the reply was %s, and not from Duly's API; check the server's URL and any proxy in between",
			response.Status)}
	}
	if location, err := response.Location(); err == nil && status/100 == 3 {
		p.Detail = fmt.Sprintf("the server redirects to %s, and redirects are not followed; use its final URL", location.Redacted())
	}
	p.Status = status
	p.Title = cmp.Or(p.Title, http.StatusText(status))
	return &p
}
