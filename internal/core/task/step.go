package task

import (
	"crypto/sha256"
	"errors"
	"fmt"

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
	// The task ends if Ending says so, and else goes back into the queue with Entry.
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
		j.setTerms(r, r.Terms.closed(ClosedByOwner))
	}
	r.Entry, r.Ending = step.Entry, step.Ending
	r.Lease, r.Sending = 0, false
	if r.End != "" {
		r.FinishedAt = j.tx.Now()
	}
	if r.End == wire.Delivered {
		for _, followUp := range step.FollowUps {
			j.followUps = append(j.followUps, j.follow(r, followUp))
		}
	}
}

// recordAttempt counts lateness once for each delivery, so not for an attempt that leaves parts of the message to others.
func (j *Journal) recordAttempt(r *Record, a *Attempt, whole bool) {
	r.Attempts, r.Last = r.Attempts+1, a
	delivery := r.DeliveryID
	j.attempts = append(j.attempts, r.Seq, r.Attempts, a.StartedAt, a.Duration, delivery[:], a.Node, string(a.Guard), string(a.Outcome), a.Detail, a.Output)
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

const (
	followUpPrefix = DerivedPrefix + "then:"
	// madeByTask, with its parent's id, is who has made a follow-up.
	madeByTask = "task "
)

// followUpID comes from the booking and not the delivery, so that a resend does not make the task again.
func followUpID(parent *Record, booking int64, index int) string {
	origin := sha256.Sum256(fmt.Appendf(nil, "%d %d %d %s", parent.CreatedAt, booking, index, parent.ID))
	return fmt.Sprintf("%s%x", followUpPrefix, origin[:12])
}

func (j *Journal) follow(parent *Record, f target.FollowUp) *creation {
	c := &creation{targetName: f.Target, when: when{ms: f.After.Milliseconds(), relative: true}, hash: []byte{}, record: Record{
		Namespace: parent.Namespace, ID: followUpID(parent, parent.Booking, f.Index),
		content:    content{Priority: parent.Priority, Payload: f.Payload, labels: parent.labels},
		DeliveryID: DeriveDeliveryID(parent.DeliveryID, "then", f.Index), Traceparent: parent.Traceparent, Version: 1, Booking: 1, CreatedBy: madeByTask + parent.ID,
	}}
	if origin := j.OriginAfter(parent, f.After); origin != 0 {
		c.record.Terms = &Terms{Origin: origin}
	}
	if _, err := liveTarget(j.targets, parent.Namespace, f.Target); err != nil {
		f.Err = errors.New("its target was deleted while the task before it was being sent")
	}
	if f.Err != nil {
		c.record.Ending = Ending{End: wire.Dead, Reason: i18n.TODO(target.Printable(f.Err.Error())), FinishedAt: j.tx.Now()}
	}
	return c
}
