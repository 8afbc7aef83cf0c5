package model

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/duly-scheduler/duly/internal/outbound"
	"github.com/duly-scheduler/duly/internal/secret"
)

// A finding goes out without a judgement rather than wait long for one.
const (
	maxRetries   = 2
	firstBackoff = 500 * time.Millisecond
	longestWait  = 10 * time.Second
)

// Question is all that a model is told, and what its answer is held to.
type Question struct {
	Prompt string
	// Fields must have passed Check.
	Fields Fields
	// Quotable are the texts that a quote field may quote. They are not sent.
	Quotable []string
	// MaxTokens, if it is positive, lowers the model's max_tokens. It bounds the answer, not the prompt.
	MaxTokens int64
}

// Answer is a judgement and its cost.
type Answer struct {
	// JSON is an object with exactly the question's fields.
	JSON []byte
	// Tokens is what all the requests cost, estimated where the provider does not say.
	Tokens int64
}

// Client asks one model. It is safe for concurrent use.
type Client struct {
	endpoint            *outbound.Endpoint
	known               *secret.Scrubber
	path, model, format string
	timeout, backoff    time.Duration
	maxTokens           int64
	// renamedLimit is set once the provider has asked for max_completion_tokens. Others ignore that name, so it is not sent first.
	renamedLimit atomic.Bool
}

// Close drops the idle connections.
func (c *Client) Close() { c.endpoint.Close() }

// Ask puts one question. The answer has its Tokens even beside an error.
func (c *Client) Ask(ctx context.Context, q Question) (Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var answer Answer
	for retries := 0; ; retries++ {
		content, tokens, err := c.complete(ctx, q)
		answer.Tokens += tokens
		if err == nil {
			answer.JSON, err = q.judge(c.known.Scrub(content))
			return answer, err
		}
		passing, ok := errors.AsType[temporary](err)
		if !ok || retries == maxRetries || !wait(ctx, passing.pause(c.backoff<<retries)) {
			return answer, errors.New(c.known.Scrub(err.Error()))
		}
	}
}

// complete returns the text of one completion.
func (c *Client) complete(ctx context.Context, q Question) (content string, tokens int64, err error) {
	renamedLimit := c.renamedLimit.Load()
	body, err := c.encode(q, renamedLimit)
	if err != nil {
		return "", 0, err
	}
	asked := estimate(q.Fields.instruction()) + estimate(q.Prompt)
	reply, err := c.endpoint.Do(ctx, outbound.Request{Path: c.path, ContentType: "application/json", Body: body})
	switch {
	case errors.Is(err, outbound.ErrNoAnswer):
		// It may have been billed, and would be again.
		return "", asked, fmt.Errorf("the model gave %w; check the provider, or raise the model's timeout", err)
	case err != nil:
		return "", 0, temporary{error: fmt.Errorf("the model was not asked: %w; check its url", err)}
	case reply.Status == http.StatusBadRequest && !renamedLimit && strings.Contains(string(reply.Body), "max_completion_tokens"):
		c.renamedLimit.Store(true)
		return c.complete(ctx, q)
	case reply.Status/100 != 2:
		return "", 0, c.refusal(reply)
	}
	return c.readCompletion(reply, asked, c.limit(q))
}

// temporary is a failure that is worth another try.
type temporary struct {
	error
	// retryAfter is nil unless the provider named a time.
	retryAfter *time.Duration
}

func (t temporary) pause(fallback time.Duration) time.Duration {
	if t.retryAfter != nil {
		return *t.retryAfter
	}
	return fallback
}

// wait reports false at once for a pause that is too long, or that would outlast the context.
func wait(ctx context.Context, pause time.Duration) bool {
	if deadline, _ := ctx.Deadline(); pause > longestWait || time.Until(deadline) <= pause {
		return false
	}
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}
