package dispatch

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// A throttling target is left alone for as long as it asks, within these bounds.
const (
	defaultThrottle = time.Second
	maxThrottle     = time.Hour
)

// decide says what becomes of a task after an attempt. A free attempt does not count against the retry policy:
// it failed for no reason of the task's own.
func decide(p *target.Policy, r *task.Record, outcome target.Outcome, now int64, free bool) task.Step {
	next := r.Entry
	next.Awaiting = false
	switch outcome.Kind {
	case wire.OutcomeAccepted:
		if !outcome.Unfinished || p.CompleteWithin == 0 {
			return end(wire.Delivered, outcome.Detail.TODO(), outcome.Result)
		}
		within := cmp.Or(r.Terms.Timeout(), p.CompleteWithin)
		next.Awaiting, next.RunAt = true, now+within.Milliseconds()
		return task.Step{Entry: next}
	case wire.OutcomeSkipped:
		return end(wire.Skipped, outcome.Detail.TODO(), outcome.Result)
	case wire.OutcomeRefused:
		return end(wire.Dead, "refused for good: "+outcome.Detail.TODO(), outcome.Result)
	case wire.OutcomeThrottled:
		next.RunAt = now + throttleFor(outcome).Milliseconds() + 1
		return task.Step{Entry: next}
	case wire.OutcomeUnknown:
		if !p.Idempotent && !p.AsksForReceipts() {
			return end(wire.Unconfirmed, "it may have been sent, and the target cannot bear a repeat: "+outcome.Detail.TODO(), nil)
		}
		if outcome.TimedOut && r.Terms.IsRun() && p.JobsOutliveSend {
			return end(wire.Unconfirmed, "it may still be running, and is not started again beside itself: "+outcome.Detail.TODO(), nil)
		}
		// What an outage behind a gateway costs must end dead or expired, for a replay to take it. Its attempts keep the doubt.
		if !outcome.LikelyFailed || !p.RepeatsSafely() {
			next.Unknown = true
		}
	case wire.OutcomeFailed:
		if outcome.Processed && !p.Idempotent {
			return giveUp(next, wire.Dead, "not sent again, since the target cannot bear a repeat: "+outcome.Detail.TODO(), outcome.Result)
		}
	}
	retry := r.Terms.Retry(p.Retry)
	if free {
		next.RunAt = now + min(backoff(retry, next.Tries+1), maxProbeGap).Milliseconds()
		return task.Step{Entry: next}
	}
	if next.Tries++; next.Tries >= int64(retry.Attempts) {
		return giveUp(next, wire.Dead, fmt.Sprintf("out of attempts after %d: %s", next.Tries, outcome.Detail), outcome.Result)
	}
	next.RunAt = now + max(backoff(retry, next.Tries), outcome.RetryAfter).Milliseconds()
	return task.Step{Entry: next}
}

func end(state wire.State, reason string, result []byte) task.Step {
	return task.Step{Ending: task.Ending{End: state, Reason: i18n.TODO(reason), Result: result}}
}

// giveUp ends a task undelivered, unless an earlier attempt may have delivered it after all.
func giveUp(e task.Entry, state wire.State, reason string, result []byte) task.Step {
	if e.Unknown {
		return end(wire.Unconfirmed, reason+"; an attempt with an unknown outcome may have got through", result)
	}
	return end(state, reason, result)
}

func expired(r *task.Record, now int64) bool { return r.ExpiresAt != 0 && now >= r.ExpiresAt }

func expire(r *task.Record) task.Step {
	return giveUp(r.Entry, wire.Expired, fmt.Sprintf("not delivered by %s, when it expired", wire.UnixMilli(r.ExpiresAt)), nil)
}

// release gives a claim back as it was.
func release(r *task.Record) task.Step { return task.Step{Entry: r.Entry} }

// backoff is the wait after so many failures: doubling, then up to a quarter more at random.
// At the cap the randomness goes downwards, so that tasks that failed together never move in step.
func backoff(retry target.Retry, failures int64) time.Duration {
	// Floats reach infinity where integers would wrap round.
	wait := math.Ldexp(float64(retry.Backoff), int(failures-1)) * (1 + rand.Float64()/4)
	if limit := float64(retry.MaxBackoff); wait > limit {
		wait = limit * (1 - rand.Float64()/5)
	}
	return max(time.Duration(wait), time.Millisecond)
}

func throttleFor(outcome target.Outcome) time.Duration {
	if outcome.RetryAfter <= 0 {
		return defaultThrottle
	}
	return min(outcome.RetryAfter, maxThrottle)
}
