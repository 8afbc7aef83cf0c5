package task

import (
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// keptAttempts bounds the history of a task that is throttled, or used as a probe, for days on end.
const keptAttempts = 2 * target.MaxAttempts

// Step is a task's next state, as the dispatcher or a caller has decided it.
type Step struct {
	// Attempt, if any, goes on record.
	Attempt *Attempt
	// If Ending has a state, the task ends. Otherwise it goes back into the queue with Entry.
	Ending
	Entry
	// FollowUps are made if it ends as delivered.
	FollowUps []target.FollowUp
	// Progress, unless it is nil, says that a part of its message has gone out, and that the whole has not been delivered.
	Progress *Progress
	// Withdrawn says that it is skipped because its owner has taken it back.
	Withdrawn bool
}

// Attempt is one try at a task.
type Attempt struct {
	StartedAt int64
	Duration  int64
	Node      string
	Guard     wire.GuardVerdict
	Outcome   wire.Outcome
	Detail    i18n.Text
	Output    string
	// Sent is false for one that got no further than the guard, and for a late report on an earlier send.
	Sent bool
	// RateWait is how much of its lateness was spent waiting for the target's rate. Alerts leave that out.
	RateWait int64
}

// advance applies a step to a copy of a task that has been taken out of its table, and does what follows from it.
// Every task that ends, ends here.
func (j *Journal) advance(r *Record, step Step) {
	if step.Attempt != nil {
		j.recordAttempt(r, step.Attempt, step.Progress == nil)
	}
	if step.Progress != nil {
		terms := r.Terms.clone()
		terms.Progress = step.Progress
		j.setTerms(r, terms)
	}
	if step.Withdrawn && step.End == wire.Skipped {
		j.setTerms(r, r.Terms.withClosure(ClosedByOwner))
	}
	r.Entry = step.Entry
	r.Ending = step.Ending
	r.Lease = 0
	r.Sending = false
	if r.End != "" {
		r.FinishedAt = j.tx.Now()
	}
	if r.End == wire.Delivered {
		for _, followUp := range step.FollowUps {
			j.followUps = append(j.followUps, j.newFollowUp(r, followUp))
		}
	}
}

// recordAttempt puts an attempt on record. whole is false if it leaves parts of the message to later attempts.
// Its lateness then does not count, so that each delivery counts once.
func (j *Journal) recordAttempt(r *Record, a *Attempt, whole bool) {
	r.Attempts++
	r.Last = a
	deliveryID := r.DeliveryID // a copy, since the record may get a new id before the row is written
	j.attempts = append(j.attempts,
		r.Seq, r.Attempts, a.StartedAt, a.Duration, deliveryID[:],
		a.Node, string(a.Guard), string(a.Outcome), a.Detail.Stored(), a.Output)
	if r.Attempts > keptAttempts {
		j.tx.Exec(`DELETE FROM attempts WHERE task = $1 AND number = $2`, r.Seq, r.Attempts-keptAttempts)
	}
	if a.Sent && r.Unknown {
		j.ledger.AddRepeat(r.inLedger())
	}
	if a.Sent && a.Outcome == wire.OutcomeAccepted && whole {
		j.ledger.AddLateness(r.inLedger(), a.StartedAt, max(0, a.StartedAt-r.LateFrom()), a.RateWait)
	}
}
