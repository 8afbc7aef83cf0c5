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
	// turn guards the rest. Unlike a mutex, it can be waited for until a context ends.
	turn    chan struct{}
	token   string
	refusal *target.Outcome
	until   time.Time
}

// NewTokens takes the call for a new token, whose outcome counts only if it gives none.
func NewTokens(fetch func(context.Context) (Token, target.Outcome)) *Tokens {
	return &Tokens{fetch: fetch, turn: make(chan struct{}, 1)}
}

// Use makes a call with the token, and once more with a new one if the call finds it stale. The outcome holds neither token.
func (t *Tokens) Use(ctx context.Context, call func(token string) (outcome target.Outcome, stale bool)) (outcome target.Outcome) {
	// The target's own scrubber may not be added to while sends are under way.
	var used secret.Scrubber
	var spent string
	for range 2 {
		token, failure := t.get(ctx, spent)
		if failure != nil {
			outcome = *failure
			break
		}
		used.Add(token)
		var stale bool
		if outcome, stale = call(token); !stale {
			break
		}
		spent = token
	}
	outcome.Detail = outcome.Detail.Map(used.Scrub)
	return outcome
}

// get fetches a token unless it has a good one, which another goroutine may have put in place of the spent one.
func (t *Tokens) get(ctx context.Context, spent string) (token string, failure *target.Outcome) {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return "", noToken(Busy("timed out"))
	}
	if time.Now().Before(t.until) && (t.refusal != nil || t.token != spent) {
		return t.token, t.refusal
	}
	fresh, outcome := t.fetch(ctx)
	// Renewing early spares a send the race with the expiry.
	t.token, t.refusal, t.until = fresh.Value, nil, time.Now().Add(fresh.Lifetime/10*9)
	if fresh.Value != "" {
		return fresh.Value, nil
	}
	failure, t.until = noToken(outcome), time.Time{}
	if failure.Kind == wire.OutcomeRefused {
		t.refusal, t.until = failure, time.Now().Add(refusalPause)
	}
	return "", failure
}

// noToken is the outcome of an attempt that got no further than the token, and so has sent nothing for sure.
func noToken(cause target.Outcome) *target.Outcome {
	switch cause.Kind {
	case wire.OutcomeAccepted:
		cause = Busy("the reply holds none; check base_url")
	case wire.OutcomeUnknown:
		cause.Kind = wire.OutcomeFailed
	default:
	}
	cause.Detail, cause.TaskOnly, cause.Unlisted = i18n.TODO("no access token: "+cause.Detail.TODO()), false, false
	return &cause
}
