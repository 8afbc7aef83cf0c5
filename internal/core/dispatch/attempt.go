package dispatch

import (
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// guardIsUp is the evidence of an attempt that its guard or the preview stopped. It says nothing about the target itself.
var guardIsUp = evidence{outcome: wire.OutcomeSkipped, fromGuard: true}

// attempt is a job while it is being performed.
type attempt struct {
	lane *lane
	*job
	policy   *target.Policy
	delivery target.Delivery
	// now is the database's time at the start.
	now int64
	// note is what the task's owner says about the payload that it has composed.
	note  i18n.Text
	guard wire.GuardVerdict
	// sent says that the task has been handed to its target's sender.
	sent bool
	// part is nil unless the attempt sends one part of a long message.
	part *messagePart
}

// perform takes one task as far as it can go: expiry, guards, preview, send.
// Expiry comes first, so that no guard can excuse a task that Duly was late with.
func (l *lane) perform(j *job) (step task.Step, _ evidence) {
	r := j.record
	a := attempt{lane: l, job: j, policy: &j.route.target.Policy, delivery: r.Delivery(), now: l.DB.Now()}
	a.delivery.Target = j.route.target.Name
	a.delivery.Language = string(l.Targets.Last().Locale(r.Namespace).Language)
	defer func() { hideLinks(&step, a.delivery.Tokens) }()

	if r.Awaiting {
		return a.missDeadline(), evidence{}
	}
	if step, doubted := l.Tasks.DoubtedByRestore(r, j.route.target, a.now); doubted {
		return step, evidence{}
	}
	switch {
	case expired(r, a.now):
		return expire(r), evidence{}
	case r.Terms != nil && !r.Terms.Fault.IsZero():
		return a.failUnsent(wire.OutcomeRefused, r.Terms.Fault), evidence{}
	case j.route.err != nil:
		return a.judge(target.Outcome{Kind: wire.OutcomeFailed, Detail: target.PrintableText(i18n.Of(j.route.err))})
	case !j.lease.Valid():
		return release(r), evidence{}
	}
	if err := a.unseal(); err != nil {
		return a.failUnsent(wire.OutcomeFailed, i18n.Say("its links could not be signed: %s", err)), evidence{}
	}
	if !a.wantsReceipt() {
		if step, found, stopped := a.askGuards(); stopped {
			return step, found
		}
	}
	// A task with a draft is previewed later, once its payload has been composed.
	if j.draft == nil {
		if step, found, stopped := a.preview(nil); stopped {
			return step, found
		}
	}
	if marked := a.markSending(); !marked {
		return release(r), evidence{}
	}
	if j.draft != nil {
		if step, found, stopped := a.compose(); stopped {
			return step, found
		}
	}
	return a.send()
}

// missDeadline ends an attempt that was accepted, and that no completion call has settled in time.
func (a *attempt) missDeadline() task.Step {
	if detail, reported := a.record.DeferredFailure(); reported {
		return a.decide(target.Outcome{Kind: wire.OutcomeFailed, Detail: detail}, countedTry)
	}
	detail := i18n.Say("it was accepted, but no completion call came in time")
	return a.decide(target.Outcome{Kind: wire.OutcomeUnknown, Detail: detail, TimedOut: true}, countedTry)
}

// wantsReceipt reports whether this attempt only asks what became of an earlier one.
func (a *attempt) wantsReceipt() bool { return a.record.Unknown && a.policy.AsksForReceipts() }

// askGuards asks the guard of the task's owner, and then the target's guard.
func (a *attempt) askGuards() (_ task.Step, _ evidence, stopped bool) {
	if a.draft != nil {
		// The owner's guard gives no evidence about the target, which other owners share.
		if proceed, outcome := a.draft.Consult(a.lease.Context(), a.askGuard); !proceed {
			return a.stopAtOwnersGuard(outcome), evidence{}, true
		}
	}
	if a.policy.Guarded {
		if proceed, outcome := a.askGuard(a.route.connection.Guard(), a.record, a.record.Payload); !proceed {
			step, found := a.stopAtTargetsGuard(outcome)
			return step, found, true
		}
	}
	return task.Step{}, evidence{}, false
}

func (a *attempt) askGuard(guard *target.Guard, r *task.Record, payload []byte) (proceed bool, outcome target.Outcome) {
	ctx, cancel := context.WithTimeout(a.lease.Context(), a.policy.GuardTimeout)
	defer cancel()
	shown := a.lane.Tasks.Reply(r, a.route.target.Name)
	shown.Payload = payload
	proceed, outcome = a.route.connection.Ask(ctx, guard, shown, a.delivery)
	switch {
	case proceed:
		a.guard = wire.GuardAgreed
	case outcome.Kind == wire.OutcomeSkipped:
		a.guard = wire.GuardObjected
	default:
		a.guard = wire.GuardFailed
	}
	return proceed, outcome
}

func (a *attempt) stopAtOwnersGuard(outcome target.Outcome) task.Step {
	if outcome.Kind == wire.OutcomeSkipped {
		return a.skip(outcome)
	}
	if a.lease.Interrupted() {
		return release(a.record)
	}
	// If the owner asks for a pause, only this task waits.
	outcome = target.Outcome{Kind: outcome.Kind, Detail: target.PrintableText(outcome.Detail), RetryAfter: outcome.RetryAfter}
	return a.decide(outcome, countedTry)
}

func (a *attempt) stopAtTargetsGuard(outcome target.Outcome) (task.Step, evidence) {
	if outcome.Kind == wire.OutcomeSkipped {
		return a.skip(outcome), guardIsUp
	}
	if a.lease.Interrupted() {
		return release(a.record), evidence{}
	}
	step, found := a.judge(outcome)
	found.fromGuard = true
	return step, found
}

// skip ends a task that a guard says is no longer needed.
func (a *attempt) skip(outcome target.Outcome) task.Step {
	step := giveUp(a.record.Entry, wire.Skipped, outcome.Detail, nil)
	step.Attempt = a.historyEntry(outcome)
	step.Withdrawn = outcome.Withdrawn
	return step
}

// preview stops a task that its target's preview condition picks. The composed payload, if any, becomes the task's result.
func (a *attempt) preview(composed []byte) (_ task.Step, _ evidence, stopped bool) {
	if a.policy.Preview == nil || a.wantsReceipt() {
		return task.Step{}, evidence{}, false
	}
	picked, err := a.policy.Preview.Holds(a.delivery.Vars(time.UnixMilli(a.now)))
	if err != nil {
		return a.failUnsent(wire.OutcomeFailed, i18n.Say("the preview condition failed: %s", err)), evidence{}, true
	}
	if !picked {
		return task.Step{}, evidence{}, false
	}
	return end(wire.Previewed, i18n.Say("held back by its target's preview"), composed), guardIsUp, true
}

// compose has the task's owner write the payload, which may end the task or put it off instead.
func (a *attempt) compose() (_ task.Step, _ evidence, stopped bool) {
	composed := a.draft.Compose(a.wordedAt(), a.lane.DB.Now())
	a.delivery.Tokens = composed.Tokens
	if composed.End != "" {
		return giveUp(a.record.Entry, composed.End, composed.Reason, composed.Payload), evidence{}, true
	}
	if composed.NotBefore != 0 {
		step := release(a.record)
		step.RunAt = composed.NotBefore
		return step, evidence{}, true
	}
	a.delivery.Payload = composed.Payload
	a.note = composed.Note
	return a.preview(composed.Payload)
}

// judge decides about the task after an outcome that also says how the target is doing.
func (a *attempt) judge(outcome target.Outcome) (task.Step, evidence) {
	found := evidence{firstTry: a.record.Tries == 0, detail: outcome.Detail}
	if outcome.TaskOnly {
		// The target did answer, and a refusal counts as a sign that it is up.
		found.outcome = wire.OutcomeRefused
		found.unlisted = outcome.Unlisted
		return a.decideOwnFault(outcome), found
	}

	// A probe uses up no attempt, unless it reached a receiver that cannot bear a repeat.
	mustNotRepeat := a.sent && outcome.Answered && !a.policy.Idempotent
	cost := countedTry
	if a.probe && !mustNotRepeat {
		cost = freeTry
	}
	step := a.decide(outcome, cost)

	found.outcome = outcome.Kind
	found.throttledUntil = step.RunAt
	found.answered = outcome.Answered && outcome.Kind == wire.OutcomeFailed
	found.probe = a.probe
	found.untriedProbe = a.untriedProbe
	found.leftUnconfirmed = step.End == wire.Unconfirmed
	return step, found
}

// failUnsent decides about a task that could not be made ready to send.
func (a *attempt) failUnsent(kind wire.Outcome, detail i18n.Text) task.Step {
	return a.decide(target.Outcome{Kind: kind, Detail: target.PrintableText(detail)}, countedTry)
}

// decide applies the target's policy to an outcome, and adds the attempt's history entry and the task's follow-ups.
func (a *attempt) decide(outcome target.Outcome, cost tryCost) task.Step {
	now := a.lane.DB.Now()
	outcome.Detail = a.part.describe(outcome.Detail)
	step := decide(a.policy, a.record, outcome, now, cost)
	step = a.part.adjust(a.record, step)
	step.Attempt = a.historyEntry(outcome)
	if step.End == wire.Delivered {
		step.FollowUps = a.policy.FollowUps(a.delivery, outcome.Result, time.UnixMilli(now))
	}
	return step
}

func (a *attempt) historyEntry(outcome target.Outcome) *task.Attempt {
	return &task.Attempt{
		StartedAt: a.now, Duration: time.Since(a.startedAt).Milliseconds(), Node: a.lane.Member.Name,
		Guard: a.guard, Outcome: outcome.Kind, Detail: outcome.Detail, Output: outcome.Output, Sent: a.sent,
	}
}
