package dispatch

import (
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// suspectGap is how often a task is tried while its target is suspect. It is long, so that such tasks use little of the rate.
const suspectGap = 5 * time.Minute

// decideOwnFault decides about a task after a failure that is taken to be its own. Such a failure holds up no other task.
func (a *attempt) decideOwnFault(outcome target.Outcome) task.Step {
	r := a.record
	unlikelyToPass := outcome.Unlisted && (r.Tries > 0 || outcome.Kind == wire.OutcomeRefused)
	lasting := outcome.RetryAfter > 0 || unlikelyToPass
	if lasting && a.hasFallback() {
		step := giveUp(r.Entry, wire.Dead, i18n.Say("left to its fallback: %s", outcome.Detail), nil)
		step = a.part.adjust(r, step)
		step.Attempt = a.historyEntry(outcome)
		return step
	}
	step := a.decide(outcome, countedTry)
	if step.End != wire.Dead || !outcome.Unlisted {
		return step
	}
	if !a.lane.isSuspect() || r.Terms.Retry(a.policy.Retry).Attempts == 1 {
		return step
	}
	// The target's set-up may be wrong, which fails every task. So no task is given up until the target has accepted another.
	later := release(r)
	later.RunAt = a.lane.DB.Now() + suspectGap.Milliseconds()
	later.Attempt = step.Attempt
	return a.part.adjust(r, later)
}

// hasFallback reports whether the task's owner has another way to deliver it.
func (a *attempt) hasFallback() bool {
	owner, replaceable := a.draft.(task.Replaceable)
	return replaceable && owner.HasFallback()
}

func (l *lane) isSuspect() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.suspect
}
