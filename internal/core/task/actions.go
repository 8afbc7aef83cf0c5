package task

import (
	"context"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Cancel cancels a scheduled task, or dismisses a dead or expired one.
// If the task was scheduled, a scan that shares its id may book it again.
func (s *Service) Cancel(ctx context.Context, call Call) (wire.Task, error) {
	return s.cancelOne(ctx, call, ClosedByCaller)
}

// CancelForGood is Cancel when a person asks for it, and no scan undoes it.
// It also dismisses a skipped task that a scan could book again.
func (s *Service) CancelForGood(ctx context.Context, call Call) (wire.Task, error) {
	return s.cancelOne(ctx, call, ClosedForGood)
}

func (s *Service) cancelOne(ctx context.Context, call Call, closure Closure) (wire.Task, error) {
	cancel := cancellation(call.Label(), closure)
	apply := func(j *Journal, r *Record) (i18n.Text, error) {
		// Dismissing a miss silences its alert for everyone, and the task's own history is pruned with the task.
		if r.deadOrExpired() {
			detail := i18n.Say("task|it was %s", i18n.Value(r.End))
			audit.Record(j.tx, call.Actor, audit.Entry{Action: cancel.action, Kind: "Task", Name: r.ID, Detail: detail})
		}
		return cancel.apply(j, r)
	}
	return s.revise(ctx, call, change{action: cancel.action, apply: apply})
}

// cancellation is the change that cancels or dismisses a task.
func cancellation(actor i18n.Text, closure Closure) change {
	return change{action: actionCancel, apply: func(j *Journal, r *Record) (i18n.Text, error) {
		return i18n.Text{}, j.cancel(r, actor, closure)
	}}
}

func (j *Journal) cancel(r *Record, actor i18n.Text, closure Closure) error {
	// An owner can share an id that a caller could give, but not one that Duly derives.
	shareable := !strings.HasPrefix(r.ID, DerivedPrefix)
	givenUp := r.Abandoned() || r.CancelIsFirm() || r.Withdrawn()
	switch {
	case closure == ClosedForGood && shareable && givenUp:
		if r.End == wire.Skipped {
			r.Ending = r.Dismissed(actor)
		}
		r.Terms = r.Terms.withClosure(ClosedForGood)
		return nil
	case r.End == wire.Cancelled:
		return ErrUnchanged
	case r.deadOrExpired():
		r.Terms = r.Terms.withExcused(true)
		r.Ending = r.Dismissed(actor)
		return nil
	case r.State() != wire.Scheduled:
		return j.wrongState(r, i18n.Say("call|cancel"))
	}

	if closure == ClosedByCaller && shareable {
		// No owner may undo the cancel of an owner's task, or send again a task that may have been delivered.
		if r.Owner != 0 || r.Unknown {
			closure = ClosedFirmly
		}
		r.Terms = r.Terms.withClosure(closure)
	}
	reason := i18n.Say("cancelled by %s", actor)
	if r.Unknown {
		reason = i18n.Join("%s; %s", reason, i18n.Say("the outcome of an earlier attempt is unknown, so it may have been delivered"))
	}
	j.advance(r, Step{Ending: Ending{End: wire.Cancelled, Reason: reason}})
	return nil
}

// Run makes a scheduled task due now.
func (s *Service) Run(ctx context.Context, call Call) (wire.Task, error) {
	return s.revise(ctx, call, change{action: actionRun, apply: runNow})
}

func runNow(j *Journal, r *Record) (i18n.Text, error) {
	if r.State() != wire.Scheduled {
		return i18n.Text{}, j.wrongState(r, i18n.Say("call|run"))
	}
	now := j.tx.Now()
	wanted := r.content
	wanted.DueAt = min(r.DueAt, now)
	differences := r.differences(&wanted)
	r.edit(wanted, now)
	r.RunAt = min(r.RunAt, now)
	return differences, nil
}

// Retry gives a dead or expired task new attempts, under the same delivery id.
func (s *Service) Retry(ctx context.Context, call Call) (wire.Task, error) {
	return s.revise(ctx, call, change{action: actionRetry, apply: retry})
}

// retry keeps the due time, so that the ledger counts the delivery in the window in which the task was missed.
func retry(j *Journal, r *Record) (i18n.Text, error) {
	if !r.deadOrExpired() {
		return i18n.Text{}, j.wrongState(r, i18n.Say("call|retry"))
	}
	return r.reopen(j.tx.Now()), nil
}

// reopen opens a task that has ended, and returns a note for its history.
// Lateness counts from now: the miss has had its alert, and the retry must not raise another.
func (r *Record) reopen(now int64) i18n.Text {
	detail := i18n.Say("it was %s: %s", i18n.Value(r.End), r.Reason)
	r.TimedAt = now
	r.open(max(now, r.DueAt))
	return detail
}

// Resend delivers a finished task once more, under a new delivery id.
func (s *Service) Resend(ctx context.Context, call Call) (wire.Task, error) {
	return s.revise(ctx, call, change{action: actionResend, apply: resend})
}

func resend(j *Journal, r *Record) (i18n.Text, error) {
	if r.End == "" || r.End == wire.Cancelled {
		return i18n.Text{}, j.wrongState(r, i18n.Say("call|resend"))
	}
	j.ledger.AddRepeat(r.inLedger())
	r.DeliveryID = newDeliveryID()
	return r.reopen(j.tx.Now()), nil
}

var errChangedMeanwhile = problem.Conflict("the task was changed at the same moment; look at it again")

// Conclude applies a caller's report of how a task went, even while a node has claimed it. decide may return ErrUnchanged.
// If its step delivers the task, the follow-ups are made, and their expressions can read result.
func (s *Service) Conclude(
	ctx context.Context, call Call, action string, result []byte, decide func(j *Journal, r *Record) (Step, error),
) (wire.Task, error) {
	// Expressions are evaluated before the write, so that a slow one delays nobody else.
	seen, t, err := s.readWithTarget(ctx, call)
	if err != nil {
		return wire.Task{}, err
	}
	followUps := t.FollowUps(seen.Delivery(), result, time.UnixMilli(s.db.Now()))

	apply := func(j *Journal, r *Record) (i18n.Text, error) {
		step, err := decide(j, r)
		if err != nil {
			return i18n.Text{}, err
		}
		if r.Version != seen.Version {
			return i18n.Text{}, errChangedMeanwhile
		}
		step.FollowUps = followUps
		j.advance(r, step)
		return step.Reason, nil
	}
	return s.revise(ctx, call, change{action: action, apply: apply, evenClaimed: true})
}

// readWithTarget reads a task and its target, and locks neither.
func (s *Service) readWithTarget(ctx context.Context, call Call) (r *Record, t *target.Target, err error) {
	if err := CheckID(call.ID); err != nil {
		return nil, nil, err
	}
	err = s.db.Read(ctx, func(tx *store.Tx) error {
		targets, err := s.targets.Current(tx)
		if err != nil {
			return err
		}
		r, err = loadByID(tx, call.Namespace, call.ID)
		if err != nil {
			return err
		}
		t = targets.ByID(r.Target)
		return nil
	})
	return r, t, err
}
