package channel

import (
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

// refusalPause is how long refused credentials are not tried again. WeCom bans an address that keeps trying.
const refusalPause = 5 * time.Minute

// Token is an access token that a vendor gives for an app's credentials.
type Token struct {
	Value    string
	Lifetime time.Duration
}

// Tokens keeps an app's token for many goroutines.
type Tokens struct {
	fetch func(context.Context) (Token, target.Outcome)
	// lock guards the rest. Unlike a mutex, it can be waited for until a context ends.
	lock    chan struct{}
	token   string
	refusal *target.Outcome
	// until is when the token, or the refusal, is no longer used.
	until time.Time
}

// NewTokens takes the function that fetches a new token. That function's outcome is used only if it returns no token.
func NewTokens(fetch func(context.Context) (Token, target.Outcome)) *Tokens {
	return &Tokens{fetch: fetch, lock: make(chan struct{}, 1)}
}

// Use makes a call with the token, and once more with a new one if the call finds it stale. The outcome holds neither token.
func (t *Tokens) Use(ctx context.Context, call func(token string) (outcome target.Outcome, stale bool)) (outcome target.Outcome) {
	// The target's own scrubber may not be added to while sends are under way.
	var used secret.Scrubber
	var staleToken string
	for range 2 {
		token, failure := t.get(ctx, staleToken)
		if failure != nil {
			outcome = *failure
			break
		}
		used.Add(token)
		var stale bool
		outcome, stale = call(token)
		if !stale {
			break
		}
		staleToken = token
	}
	outcome.Detail = outcome.Detail.Map(used.Scrub)
	return outcome
}

// get returns the token, and fetches a new one if that has expired or is staleToken. Another goroutine may have done so already.
func (t *Tokens) get(ctx context.Context, staleToken string) (token string, failure *target.Outcome) {
	select {
	case t.lock <- struct{}{}:
		defer func() { <-t.lock }()
	case <-ctx.Done():
		return "", noToken(Transient("timed out"))
	}
	if time.Now().Before(t.until) && (t.refusal != nil || t.token != staleToken) {
		return t.token, t.refusal
	}
	fresh, outcome := t.fetch(ctx)
	t.token = fresh.Value
	t.refusal = nil
	if fresh.Value != "" {
		// The token is renewed early, so that it does not expire during a send.
		t.until = time.Now().Add(fresh.Lifetime / 10 * 9)
		return fresh.Value, nil
	}
	failure = noToken(outcome)
	t.until = time.Time{}
	if failure.Kind == wire.OutcomeRefused {
		t.refusal = failure
		t.until = time.Now().Add(refusalPause)
	}
	return "", failure
}

// noToken is the outcome of an attempt that got no further than the token, and so has certainly sent nothing.
func noToken(cause target.Outcome) *target.Outcome {
	switch cause.Kind {
	case wire.OutcomeAccepted:
		cause = Transient("the reply holds none; check base_url")
	case wire.OutcomeUnknown:
		cause.Kind = wire.OutcomeFailed
	default:
	}
	cause.Detail = i18n.Say("no access token: %s", cause.Detail)
	// Without a token no task can be sent, so the failure is the target's.
	cause.TaskOnly = false
	cause.Unlisted = false
	return &cause
}
