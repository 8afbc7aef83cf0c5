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

// Cancel withdraws a scheduled task, or dismisses a dead or expired one. A scan that shares its id may take up one that was scheduled.
func (s *Service) Cancel(ctx context.Context, call Call) (wire.Task, error) {
	return s.cancelOne(ctx, call, ClosedByCaller)
}

// CancelForGood is Cancel on a person's word, which no scan undoes. It also dismisses a skipped task that a scan could take up.
func (s *Service) CancelForGood(ctx context.Context, call Call) (wire.Task, error) {
	return s.cancelOne(ctx, call, ClosedForGood)
}

func (s *Service) cancelOne(ctx context.Context, call Call, how Closure) (wire.Task, error) {
	c := cancel(call.Label(), how)
	return s.revise(ctx, call, change{action: c.action, apply: func(j *Journal, r *Record) (string, error) {
		// Taking a miss off the alerts is everyone's business, and the task's own history is pruned with it.
		if r.End == wire.Dead || r.End == wire.Expired {
			audit.Record(j.tx, call.Actor, audit.Entry{Action: c.action, Kind: "Task", Name: r.ID, Detail: i18n.TODO("it was " + string(r.End))})
		}
		return c.apply(j, r)
	}})
}

func cancel(actor string, how Closure) change {
	return change{action: "cancel", apply: func(j *Journal, r *Record) (string, error) {
		shared := !strings.HasPrefix(r.ID, DerivedPrefix)
		if how == ClosedForGood && shared && (r.Abandoned() || r.CancelHeld() || r.Withdrawn()) {
			if r.End == wire.Skipped {
				r.Ending = r.Dismissed(actor)
			}
			r.Terms = r.Terms.closed(how)
			return "", nil
		}
		if r.End == wire.Cancelled {
			return "", ErrUnchanged
		}
		if r.End == wire.Dead || r.End == wire.Expired {
			r.Terms, r.Ending = r.Terms.excused(true), r.Dismissed(actor)
			return "", nil
		}
		if r.State() != wire.Scheduled {
			return "", j.wrongState(r, "cancel")
		}
		reason := "cancelled by " + actor
		if r.Unknown {
			reason += "; the outcome of an earlier attempt is unknown, so it may have been delivered"
		}
		// Any cancel of an owner's task holds, and one that may have been delivered must not be sent again.
		switch {
		case how != ClosedByCaller || !shared:
		case r.Owner == 0 && !r.Unknown:
			r.Terms = r.Terms.closed(ClosedByCaller)
		default:
			r.Terms = r.Terms.closed(ClosedAndHeld)
		}
		j.advance(r, Step{Ending: Ending{End: wire.Cancelled, Reason: i18n.TODO(reason)}})
		return "", nil
	}}
}

// Run makes a scheduled task due now.
func (s *Service) Run(ctx context.Context, call Call) (wire.Task, error) {
	return s.revise(ctx, call, change{action: "run", apply: func(j *Journal, r *Record) (string, error) {
		if r.State() != wire.Scheduled {
			return "", j.wrongState(r, "run")
		}
		now, wanted := j.tx.Now(), r.content
		wanted.DueAt = min(r.DueAt, now)
		differences := r.differences(&wanted)
		r.edit(wanted, now)
		r.RunAt = min(r.RunAt, now)
		return differences, nil
	}})
}

// Retry gives a dead or expired task new attempts, under the same delivery id.
func (s *Service) Retry(ctx context.Context, call Call) (wire.Task, error) {
	return s.revise(ctx, call, retry)
}

// retry leaves the due time alone, so that the delivery mends the window of the ledger in which it was missed.
var retry = change{action: "retry", apply: func(j *Journal, r *Record) (string, error) {
	if r.End != wire.Dead && r.End != wire.Expired {
		return "", j.wrongState(r, "retry")
	}
	return r.reopen(j.tx.Now()), nil
}}

// reopen counts lateness afresh: the miss has been told of, and mending it must not raise another alert.
func (r *Record) reopen(now int64) (detail string) {
	detail, r.TimedAt = "it was "+string(r.End)+": "+r.Reason.TODO(), now
	r.open(max(now, r.DueAt))
	return detail
}

// Resend delivers a finished task once more, under a new delivery id.
func (s *Service) Resend(ctx context.Context, call Call) (wire.Task, error) {
	return s.revise(ctx, call, change{action: "resend", apply: func(j *Journal, r *Record) (string, error) {
		if r.End == "" || r.End == wire.Cancelled {
			return "", j.wrongState(r, "resend")
		}
		j.ledger.AddRepeat(r.inLedger())
		r.DeliveryID = newDeliveryID()
		return r.reopen(j.tx.Now()), nil
	}})
}

var errChangedMeanwhile = problem.Conflict("the task was changed at the same moment; look at it again")

// Conclude applies a caller's word on how a task went, even while a node holds it. decide may return ErrUnchanged.
// If it delivers the task, the follow-ups are made, and see result.
func (s *Service) Conclude(ctx context.Context, call Call, action string, result []byte,
	decide func(j *Journal, r *Record) (Step, error),
) (wire.Task, error) {
	// Expressions are evaluated before the write, so that a slow one holds up nobody else.
	seen, t, err := s.peek(ctx, call)
	if err != nil {
		return wire.Task{}, err
	}
	followUps := t.FollowUps(seen.Delivery(), result, time.UnixMilli(s.db.Now()))
	return s.revise(ctx, call, change{action: action, evenHeld: true, apply: func(j *Journal, r *Record) (string, error) {
		step, err := decide(j, r)
		if err != nil {
			return "", err
		}
		if r.Version != seen.Version {
			return "", errChangedMeanwhile
		}
		step.FollowUps = followUps
		j.advance(r, step)
		return step.Reason.TODO(), nil
	}})
}

func (s *Service) peek(ctx context.Context, call Call) (r *Record, t *target.Target, err error) {
	if err := CheckID(call.ID); err != nil {
		return nil, nil, err
	}
	err = s.db.Read(ctx, func(tx *store.Tx) error {
		targets, targetsErr := s.targets.Current(tx)
		seqs, seqsErr := seqsOf(tx, call.Namespace, call.ID)
		records, err := load(tx, withData, seqs)
		if len(records) == 0 {
			return problem.Join(targetsErr, seqsErr, err, notFound(call.ID))
		}
		r, t = records[0], targets.ByID(records[0].Target)
		return err
	})
	return r, t, err
}
