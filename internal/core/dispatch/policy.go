package dispatch

import (
	"cmp"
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

// tryCost says whether an attempt that fails counts against the task's retry policy.
type tryCost int

const (
	countedTry tryCost = iota
	// freeTry is for a failure that was no fault of the task's.
	freeTry
)

// decide says what becomes of a task after an attempt.
func decide(p *target.Policy, r *task.Record, outcome target.Outcome, now int64, cost tryCost) task.Step {
	next := r.Entry
	next.Awaiting = false
	switch outcome.Kind {
	case wire.OutcomeAccepted:
		if !outcome.Unfinished || p.CompleteWithin == 0 {
			return end(wire.Delivered, outcome.Detail, outcome.Result)
		}
		within := cmp.Or(r.Terms.Timeout(), p.CompleteWithin)
		next.Awaiting = true
		next.RunAt = now + within.Milliseconds()
		return task.Step{Entry: next}
	case wire.OutcomeSkipped:
		return end(wire.Skipped, outcome.Detail, outcome.Result)
	case wire.OutcomeRefused:
		return end(wire.Dead, i18n.Say("refused for good: %s", outcome.Detail), outcome.Result)
	case wire.OutcomeThrottled:
		next.RunAt = now + throttleFor(outcome).Milliseconds() + 1
		return task.Step{Entry: next}
	case wire.OutcomeUnknown:
		if reason := whyNotRepeat(p, r, outcome); !reason.IsZero() {
			return end(wire.Unconfirmed, reason, nil)
		}
		// Tasks that fail in an outage behind a gateway must end dead or expired, so that a replay takes them.
		// The doubt is then kept only in their attempts.
		countsAsFailure := outcome.LikelyFailed && p.RepeatsSafely()
		if !countsAsFailure {
			next.Unknown = true
		}
	case wire.OutcomeFailed:
		if outcome.Processed && !p.Idempotent {
			reason := i18n.Say("not sent again, since the target cannot bear a repeat: %s", outcome.Detail)
			return giveUp(next, wire.Dead, reason, outcome.Result)
		}
	}
	return retryLater(r.Terms.Retry(p.Retry), next, outcome, now, cost)
}

// whyNotRepeat says why a task must not be tried again after an unknown outcome. It is empty if the task may be.
func whyNotRepeat(p *target.Policy, r *task.Record, outcome target.Outcome) i18n.Text {
	switch {
	case !p.Idempotent && !p.AsksForReceipts():
		return i18n.Say("it may have been sent, and the target cannot bear a repeat: %s", outcome.Detail)
	case outcome.TimedOut && r.Terms.IsRun() && p.JobsOutliveSend:
		return i18n.Say("it may still be running, and is not started again beside itself: %s", outcome.Detail)
	}
	return i18n.Text{}
}

// retryLater queues a task again after a failure, or ends it if it has no attempts left.
func retryLater(retry target.Retry, next task.Entry, outcome target.Outcome, now int64, cost tryCost) task.Step {
	if cost == freeTry {
		next.RunAt = now + min(backoff(retry, next.Tries+1), maxProbeGap).Milliseconds()
		return task.Step{Entry: next}
	}
	next.Tries++
	if next.Tries >= int64(retry.Attempts) {
		return giveUp(next, wire.Dead, i18n.Say("out of attempts after %d: %s", next.Tries, outcome.Detail), outcome.Result)
	}
	next.RunAt = now + max(backoff(retry, next.Tries), outcome.RetryAfter).Milliseconds()
	return task.Step{Entry: next}
}

func end(state wire.State, reason i18n.Text, result []byte) task.Step {
	return task.Step{Ending: task.Ending{End: state, Reason: reason, Result: result}}
}

// giveUp ends a task undelivered, unless an earlier attempt may have delivered it after all.
func giveUp(e task.Entry, state wire.State, reason i18n.Text, result []byte) task.Step {
	if e.Unknown {
		doubt := i18n.Say("an attempt with an unknown outcome may have got through")
		return end(wire.Unconfirmed, i18n.Say("%s; %s", reason, doubt), result)
	}
	return end(state, reason, result)
}

func expired(r *task.Record, now int64) bool { return r.ExpiresAt != 0 && now >= r.ExpiresAt }

func expire(r *task.Record) task.Step {
	return giveUp(r.Entry, wire.Expired, i18n.Say("not delivered by %s, when it expired", wire.UnixMilli(r.ExpiresAt)), nil)
}

// release gives a claim back as it was.
func release(r *task.Record) task.Step { return task.Step{Entry: r.Entry} }

// backoff is the wait after so many failures: doubling, then up to a quarter more at random.
// At the cap the randomness goes downwards, so that tasks that failed together are still not retried together.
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
