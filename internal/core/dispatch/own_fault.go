package dispatch

import (
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/wire"
)

// suspectGap is how often a task is tried while its target is suspect. It is long, so that such tasks leave the rate to others.
const suspectGap = 5 * time.Minute

// decideOwn decides after a failure that is taken for the task's own, and so holds up no other task.
func (a *attempt) decideOwn(outcome target.Outcome, sent bool) task.Step {
	r := a.record
	lasting := outcome.RetryAfter > 0 || (outcome.Unlisted && (r.Tries > 0 || outcome.Kind == wire.OutcomeRefused))
	if owner, can := a.draft.(task.Replaceable); can && lasting && owner.HasFallback() {
		step := a.parting.follow(r, giveUp(r.Entry, wire.Dead, "left to its fallback: "+outcome.Detail.TODO(), nil))
		step.Attempt = a.onRecord(outcome, sent)
		return step
	}
	step := a.decide(outcome, sent, false)
	if step.End != wire.Dead || !outcome.Unlisted || !a.lane.isSuspect() || r.Terms.Retry(a.policy.Retry).Attempts == 1 {
		return step
	}
	// The fault may be one of the set-up, which fails every task. So none is given up until the target has accepted another.
	held := release(r)
	held.RunAt, held.Attempt = a.lane.DB.Now()+suspectGap.Milliseconds(), step.Attempt
	return a.parting.follow(r, held)
}

func (l *lane) isSuspect() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.suspect
}
