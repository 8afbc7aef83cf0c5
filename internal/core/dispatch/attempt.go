package dispatch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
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
	// note is what the task's owner has to say of its payload.
	note  string
	guard wire.GuardVerdict
	// parting is nil unless the attempt sends one part of a long message.
	parting *parting
}

// perform takes one task as far as it can go: expiry, guards, preview, send.
// Expiry comes first, so that a task that Duly was late with is never excused.
func (l *lane) perform(j *job) (step task.Step, _ verdict) {
	r := j.record
	a := attempt{lane: l, job: j, policy: &j.route.target.Policy, delivery: r.Delivery(), now: l.DB.Now()}
	a.delivery.Target = j.route.target.Name
	a.delivery.Language = string(l.Targets.Last().Locale(r.Namespace).Language)
	defer func() { hideLinks(&step, a.delivery.Tokens) }()
	if r.Awaiting {
		return a.missDeadline(), verdict{}
	}
	if step, doubted := l.Tasks.DoubtedByRestore(r, j.route.target, a.now); doubted {
		return step, verdict{}
	}
	switch {
	case expired(r, a.now):
		return expire(r), verdict{}
	case r.Terms != nil && r.Terms.Fault != "":
		return a.conclude(wire.OutcomeRefused, r.Terms.Fault)
	case j.route.err != nil:
		return a.judge(target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.TODO(target.Printable(j.route.err.Error()))}, false)
	case !j.lease.Valid():
		return release(r), verdict{}
	}
	if err := a.unseal(); err != nil {
		return a.conclude(wire.OutcomeFailed, "its links could not be signed: "+err.Error())
	}
	if !a.wantsReceipt() {
		if step, v, stopped := a.consult(); stopped {
			return step, v
		}
	}
	if j.draft == nil {
		if step, v, stopped := a.preview(nil); stopped {
			return step, v
		}
	}
	if !a.mark() {
		return release(r), verdict{}
	}
	if j.draft != nil {
		if step, v, stopped := a.compose(); stopped {
			return step, v
		}
	}
	return a.send()
}

// missDeadline ends an attempt that was accepted, and that no completion call has settled in time.
func (a *attempt) missDeadline() task.Step {
	outcome := target.Outcome{Kind: wire.OutcomeUnknown, Detail: i18n.TODO("it was accepted, but no completion call came in time"), TimedOut: true}
	if detail, reported := a.record.DeferredFailure(); reported {
		outcome = target.Outcome{Kind: wire.OutcomeFailed, Detail: detail}
	}
	return a.decide(outcome, false, false)
}

// wantsReceipt reports that this attempt only asks what became of an earlier one.
func (a *attempt) wantsReceipt() bool { return a.record.Unknown && a.policy.AsksForReceipts() }

// consult asks the owner's guard, and then the target's.
func (a *attempt) consult() (_ task.Step, _ verdict, stopped bool) {
	proceed, outcome, v := true, target.Outcome{}, verdict{}
	if a.draft != nil {
		// The owner's guard says nothing of the target, which other owners share.
		proceed, outcome = a.draft.Consult(a.lease.Context(), a.ask)
	}
	own := proceed && a.policy.Guarded
	if own {
		proceed, outcome = a.ask(a.route.connection.Guard(), a.record, a.record.Payload)
		v = guardAnswered
	}
	switch {
	case proceed:
		return task.Step{}, v, false
	case outcome.Kind == wire.OutcomeSkipped:
		step := giveUp(a.record.Entry, wire.Skipped, outcome.Detail.TODO(), nil)
		step.Attempt, step.Withdrawn = a.onRecord(outcome, false), outcome.Withdrawn
		return step, v, true
	case a.lease.Interrupted():
		return release(a.record), verdict{}, true
	case !own:
		// A pause that the owner asks for is this task's alone.
		outcome = target.Outcome{Kind: outcome.Kind, Detail: i18n.TODO(target.Printable(outcome.Detail.TODO())), RetryAfter: outcome.RetryAfter}
		return a.decide(outcome, false, false), verdict{}, true
	}
	step, v := a.judge(outcome, false)
	v.guard = true
	return step, v, true
}

func (a *attempt) ask(guard *target.Guard, r *task.Record, payload []byte) (proceed bool, outcome target.Outcome) {
	ctx, cancel := context.WithTimeout(a.lease.Context(), a.policy.GuardTimeout)
	defer cancel()
	shown := a.lane.Tasks.Reply(r, a.route.target.Name)
	shown.Payload = payload
	switch proceed, outcome = a.route.connection.Ask(ctx, guard, shown, a.delivery); {
	case proceed:
		a.guard = wire.GuardAgreed
	case outcome.Kind == wire.OutcomeSkipped:
		a.guard = wire.GuardObjected
	default:
		a.guard = wire.GuardFailed
	}
	return proceed, outcome
}

// preview keeps rendered as the result of a task that it holds back.
func (a *attempt) preview(rendered []byte) (_ task.Step, _ verdict, stopped bool) {
	if a.policy.Preview == nil || a.wantsReceipt() {
		return task.Step{}, verdict{}, false
	}
	held, err := a.policy.Preview.Holds(a.delivery.Vars(time.UnixMilli(a.now)))
	if err != nil {
		step, v := a.conclude(wire.OutcomeFailed, "the preview condition failed: "+err.Error())
		return step, v, true
	}
	return end(wire.Previewed, "held back by its target's preview", rendered), guardAnswered, held
}

// mark reports whether the task is on record as being sent, and its draft reviewed.
func (a *attempt) mark() bool {
	const rowBytes = 1 << 10
	r := a.record
	m := mark{Claimed: task.Claimed{Record: r, Draft: a.draft}, sentAt: r.SentAt}
	switch {
	case !r.Sending && (a.lane.marks.Write(&m, rowBytes) != nil || m.sentAt == 0):
		return false
	case r.Sending && a.draft != nil && a.lane.reviews.Write(m.Claimed, rowBytes) != nil:
		return false
	}
	r.SentAt, a.delivery.SentAt = m.sentAt, time.UnixMilli(m.sentAt)
	return true
}

func (a *attempt) compose() (_ task.Step, _ verdict, stopped bool) {
	r := a.record
	c := a.draft.Compose(a.wordedAt(), a.lane.DB.Now())
	a.delivery.Tokens = c.Tokens
	switch {
	case c.End != "":
		return giveUp(r.Entry, c.End, c.Reason.TODO(), c.Payload), verdict{}, true
	case c.NotBefore != 0:
		step := release(r)
		step.RunAt = c.NotBefore
		return step, verdict{}, true
	}
	a.delivery.Payload, a.note = c.Payload, c.Note.TODO()
	return a.preview(c.Payload)
}

func (a *attempt) send() (task.Step, verdict) {
	r, now := a.record, a.lane.DB.Now()
	timeout, whose := timeoutOf(a.policy, r)
	delivery := a.nextPart()
	switch remembers := a.policy.Remembers(); {
	case expired(r, now): // the guard or the mark may have taken long
		return expire(r), verdict{}
	case !a.lease.Valid() || a.lease.Interrupted():
		return release(r), verdict{}
	case r.Unknown && remembers > 0 && now-r.SentAt >= (remembers-timeout).Milliseconds():
		reason := fmt.Sprintf("it may have been sent, and the service knows a repeat only for %s", wire.DurationOf(remembers))
		return a.parting.follow(r, end(wire.Unconfirmed, a.parting.describe(reason), nil)), verdict{}
	}
	a.lane.mu.Lock()
	a.sentAt = time.Now()
	a.lane.mu.Unlock()
	ctx, cancel := context.WithTimeout(a.lease.Context(), timeout)
	defer cancel()
	if a.wantsReceipt() {
		outcome := a.route.connection.Receipt(ctx, delivery)
		return a.decide(outcome, false, false), verdict{}
	}
	if a.route.connection.Local() && a.lane.DB.Shared() {
		go a.lease.OnExpiry(ctx, cancel)
	}
	if r.Terms.IsRun() && a.policy.JobsOutliveSend {
		defer a.noteIfLong().Stop()
	}
	var outcome target.Outcome
	if of := catalog.DerivedFrom(a.route.target.Name); a.lane.Handlers[of.Kind] != nil {
		var interrupted bool
		if outcome, interrupted = a.handle(ctx, a.lane.Handlers[of.Kind], of); interrupted {
			return a.resumeLater(), verdict{}
		}
	} else {
		outcome = a.route.connection.Send(ctx, delivery)
	}
	unfinished := outcome.Kind == wire.OutcomeFailed || outcome.Kind == wire.OutcomeUnknown
	switch {
	case unfinished && a.lease.Interrupted():
		// That is no fault of the task's or the target's.
		outcome.Detail = i18n.TODO(outcome.Detail.TODO() + " (its node was shut down)")
		outcome.TimedOut = true
		return a.decide(outcome, true, true), verdict{}
	case outcome.Kind != wire.OutcomeAccepted && errors.Is(ctx.Err(), context.DeadlineExceeded):
		outcome.Detail = i18n.TODO(outcome.Detail.TODO() + fmt.Sprintf(" (the %s's timeout is %s)", whose, wire.DurationOf(timeout)))
		outcome.TimedOut = true
	case unfinished && time.Since(a.sentAt) >= target.DefaultTimeout:
		// A load balancer cuts a connection that has been silent for long, and the job goes on behind it.
		outcome.TimedOut = true
	}
	if a.note != "" {
		outcome.Detail = i18n.TODO(outcome.Detail.TODO() + "; " + target.Printable(a.note))
	}
	return a.judge(outcome, true)
}

// judge concludes an attempt whose outcome also says how the target is doing.
func (a *attempt) judge(outcome target.Outcome, sent bool) (task.Step, verdict) {
	if outcome.TaskOnly {
		// The target did answer.
		return a.decideOwn(outcome, sent), verdict{outcome: wire.OutcomeRefused, first: a.record.Tries == 0, unlisted: outcome.Unlisted, detail: outcome.Detail.TODO()}
	}
	// A receiver that cannot bear a repeat is handed a task no more often than its attempts allow, as a probe too.
	handled := sent && outcome.Answered && !a.policy.Idempotent
	step := a.decide(outcome, sent, a.probe && !handled)
	return step, verdict{
		outcome: outcome.Kind, first: a.record.Tries == 0, until: step.RunAt,
		answered: outcome.Answered && outcome.Kind == wire.OutcomeFailed, probe: a.probe, searching: a.searching,
		costly: step.End == wire.Unconfirmed, detail: outcome.Detail.TODO(),
	}
}

// conclude is judge for an outcome that is the task's own.
func (a *attempt) conclude(kind wire.Outcome, detail string) (task.Step, verdict) {
	return a.decide(target.Outcome{Kind: kind, Detail: i18n.TODO(target.Printable(detail))}, false, false), verdict{}
}

func (a *attempt) decide(outcome target.Outcome, sent, free bool) task.Step {
	now := a.lane.DB.Now()
	outcome.Detail = i18n.TODO(a.parting.describe(outcome.Detail.TODO()))
	step := a.parting.follow(a.record, decide(a.policy, a.record, outcome, now, free))
	step.Attempt = a.onRecord(outcome, sent)
	if step.End == wire.Delivered {
		step.FollowUps = a.policy.FollowUps(a.delivery, outcome.Result, time.UnixMilli(now))
	}
	return step
}

func (a *attempt) onRecord(outcome target.Outcome, sent bool) *task.Attempt {
	return &task.Attempt{
		StartedAt: a.now, Duration: time.Since(a.startedAt).Milliseconds(), Node: a.lane.Member.Name,
		Guard: a.guard, Outcome: outcome.Kind, Detail: outcome.Detail, Output: outcome.Output, Sent: sent,
	}
}
