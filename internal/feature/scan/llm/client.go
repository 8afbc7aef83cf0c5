package llm

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/secret"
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
	// MaxTokens, if it is positive, lowers the model's max_tokens. What a failed request has cost is taken off it.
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
	// maxTokens is 0 if the user has not set it.
	maxTokens int64
	options   options
	// quirks are those of the last request that the provider accepted.
	quirks atomic.Pointer[quirks]
}

// Close drops the idle connections.
func (c *Client) Close() { c.endpoint.Close() }

// Ask puts one question. The answer has its Tokens even beside an error.
func (c *Client) Ask(ctx context.Context, q Question) (Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var answer Answer
	quirks := *c.quirks.Load()
	for retries := 0; ; retries++ {
		content, tokens, err := c.complete(ctx, q, &quirks)
		answer.Tokens += tokens
		if err == nil {
			answer.JSON, err = q.checkAnswer(c.known.Scrub(content))
			return answer, err
		}
		hasTokensLeft := q.MaxTokens <= 0 || tokens < q.MaxTokens
		q.MaxTokens -= tokens
		if !hasTokensLeft {
			return answer, c.scrub(err)
		}
		if retry := c.prepareRetry(ctx, err, retries, &quirks); !retry {
			return answer, c.scrub(err)
		}
	}
}

// prepareRetry turns thinking off, or waits, if that may help against an error. It reports whether to ask again.
func (c *Client) prepareRetry(ctx context.Context, err error, retries int, quirks *quirks) bool {
	if _, isCutOff := errors.AsType[cutOffByThinking](err); isCutOff {
		return quirks.stopThinking()
	}
	failure, isTemporary := errors.AsType[temporary](err)
	if !isTemporary || retries >= maxRetries {
		return false
	}
	return wait(ctx, failure.pause(c.backoff<<retries))
}

// scrub masks the secrets in an error. It drops the error's cause, which still has them.
func (c *Client) scrub(err error) error { return i18n.Of(err).Map(c.known.Scrub).Err() }

// complete returns the text of one completion, and adapts the quirks until the provider accepts the request.
func (c *Client) complete(ctx context.Context, q Question, quirks *quirks) (content string, tokens int64, err error) {
	promptTokens := estimate(q.Fields.instruction()) + estimate(q.Prompt)
	for adaptations := 0; ; adaptations++ {
		body, err := c.encode(q, *quirks)
		if err != nil {
			return "", 0, err
		}
		reply, err := c.endpoint.Do(ctx, outbound.Request{Path: c.path, ContentType: "application/json", Body: body})
		switch {
		case errors.Is(err, outbound.ErrNoAnswer):
			// It may have been billed, so it is not retried.
			return "", promptTokens, i18n.Errorf(
				"the model gave %w; check the provider, raise the model's timeout, or turn its thinking off in options", err)
		case err != nil:
			return "", 0, temporary{error: i18n.Errorf("the model was not asked: %w; check its url", err)}
		case reply.Status/100 == 2:
			c.quirks.Store(new(*quirks))
			return c.readCompletion(reply, promptTokens, c.limit(q, *quirks))
		case adaptations == maxAdaptations:
			return "", 0, c.refusal(reply)
		}
		if adapted := c.adapt(quirks, reply); !adapted {
			return "", 0, c.refusal(reply)
		}
	}
}

// temporary is a failure that is worth another try.
type temporary struct {
	error
	// retryAfter is nil unless the provider named a time.
	retryAfter *time.Duration
}

func (t temporary) Text() i18n.Text { return i18n.Of(t.error) }

func (t temporary) pause(fallback time.Duration) time.Duration {
	if t.retryAfter != nil {
		return *t.retryAfter
	}
	return fallback
}

// wait reports whether it has waited. It does not begin a pause that is too long, or that would outlast the context.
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
