package dispatch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/target"
	"github.com/duly-scheduler/duly/internal/task"
	"github.com/duly-scheduler/duly/wire"
)

var guardAnswered = verdict{outcome: wire.OutcomeSkipped, guard: true}

// attempt is a job while it is being performed.
type attempt struct {
	lane *lane
	*job
	policy   *target.Policy
	delivery target.Delivery
	// now is the database's time at the start.
	now int64
}

// perform takes one task as far as it can go: expiry, guard, preview, send.
// Expiry comes first, so that a task that Duly was late with is never excused.
func (l *lane) perform(j *job) (task.Step, verdict) {
	r := j.record
	a := attempt{lane: l, job: j, policy: &j.route.target.Policy, delivery: r.Delivery(), now: l.DB.Now()}
	switch {
	case r.Awaiting:
		return a.conclude(wire.OutcomeUnknown, "it was accepted, but no completion call came in time")
	case expired(r, a.now):
		return expire(r), verdict{}
	case j.route.err != nil:
		return a.judge(target.Outcome{Kind: wire.OutcomeFailed, Detail: target.Printable(j.route.err.Error())}, false)
	case !j.lease.Valid():
		return release(r), verdict{}
	}
	if proceed, outcome := a.askGuard(); !proceed && outcome.Kind == wire.OutcomeSkipped {
		step := giveUp(r.Entry, wire.Skipped, outcome.Detail, nil)
		step.Attempt = a.onRecord(outcome, false)
		return step, guardAnswered
	} else if !proceed {
		step, v := a.judge(outcome, false)
		v.guard = true
		return step, v
	}
	if a.policy.Preview != nil {
		if held, err := a.policy.Preview.Holds(a.delivery.Vars(time.UnixMilli(a.now))); err != nil {
			return a.conclude(wire.OutcomeFailed, "the preview condition failed: "+err.Error())
		} else if held {
			return end(wire.Previewed, "held back by its target's preview", nil), guardAnswered
		}
	}
	return a.send()
}

func (a *attempt) askGuard() (proceed bool, outcome target.Outcome) {
	if !a.policy.Guarded {
		return true, outcome
	}
	ctx, cancel := context.WithTimeout(a.lease.Context(), a.policy.Timeout)
	defer cancel()
	return a.route.connection.Ask(ctx, a.record.Reply(a.route.target.Name), a.delivery)
}

func (a *attempt) send() (task.Step, verdict) {
	r := a.record
	// Without this mark, a crash would leave every claim in doubt, sent or not.
	if !r.Sending {
		m := mark{record: r}
		if err := a.lane.marks.Write(&m, 1<<10); err != nil || !m.held {
			return release(r), verdict{}
		}
	}
	switch {
	case expired(r, a.lane.DB.Now()): // the guard or the mark may have taken long
		return expire(r), verdict{}
	case !a.lease.Valid():
		return release(r), verdict{}
	}
	a.lane.mu.Lock()
	a.sentAt = time.Now()
	a.lane.mu.Unlock()
	ctx, cancel := context.WithTimeout(a.lease.Context(), a.policy.Timeout)
	defer cancel()
	if a.route.connection.Local() && a.lane.DB.Shared() {
		go a.lease.OnExpiry(ctx, cancel)
	}
	outcome := a.route.connection.Send(ctx, a.delivery)
	if outcome.Kind != wire.OutcomeAccepted && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		outcome.Detail += fmt.Sprintf(" (the target's timeout is %s)", wire.DurationOf(a.policy.Timeout))
	}
	return a.judge(outcome, true)
}

// judge concludes an attempt whose outcome also says how the target is doing.
func (a *attempt) judge(outcome target.Outcome, sent bool) (task.Step, verdict) {
	if outcome.TaskOnly {
		return a.decide(outcome, sent, false), verdict{outcome: wire.OutcomeRefused} // the target did answer
	}
	step := a.decide(outcome, sent, a.probe)
	return step, verdict{outcome: outcome.Kind, first: a.record.Tries == 0, probe: a.probe, until: step.RunAt}
}

// conclude is judge for an outcome that is the task's own.
func (a *attempt) conclude(kind wire.Outcome, detail string) (task.Step, verdict) {
	return a.decide(target.Outcome{Kind: kind, Detail: target.Printable(detail)}, false, false), verdict{}
}

func (a *attempt) decide(outcome target.Outcome, sent, free bool) task.Step {
	now := a.lane.DB.Now()
	step := decide(a.policy, a.record, outcome, now, free)
	step.Attempt = a.onRecord(outcome, sent)
	if step.End == wire.Delivered {
		step.FollowUps = a.policy.FollowUps(a.delivery, outcome.Result, time.UnixMilli(now))
	}
	return step
}

func (a *attempt) onRecord(outcome target.Outcome, sent bool) *task.Attempt {
	return &task.Attempt{
		StartedAt: a.now, Duration: time.Since(a.startedAt).Milliseconds(), Node: a.lane.Member.Name,
		Outcome: outcome.Kind, Detail: outcome.Detail, Output: outcome.Output, Sent: sent,
	}
}

// mark is a note in the store that a task is about to be sent.
type mark struct {
	record *task.Record
	held   bool
}

func writeMarks(tx *store.Tx, marks []*mark) error {
	for _, m := range marks {
		task.MarkSending(tx, m.record, &m.held)
	}
	return nil
}
