package task

import (
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// LongJob is how long a job must take for Duly to avoid starting a second copy beside it.
// A quicker one is as safe to repeat as a plain task.
const LongJob = 5 * time.Second

// Estimator is an Owner that knows how long its tasks take.
type Estimator interface {
	// LongestRecent returns the most milliseconds that one of a definition's last tasks took to be delivered, or 0.
	LongestRecent(tx *store.Tx, owner int64) (int64, error)
}

// NoteLong records that the send of a claimed task has lasted for LongJob. The node that takes over needs that if this one dies.
func (s *Service) NoteLong(ctx context.Context, claimed *Record) error {
	return s.db.Write(ctx, func(tx *store.Tx) error {
		var text string
		found, err := tx.Get(`SELECT terms FROM tasks WHERE seq = $1 {for update}`, store.Args{claimed.Seq}, &text)
		if err != nil || !found {
			return err
		}
		terms := decodeTerms(text).clone()
		terms.LongAttempt = claimed.Attempts + 1
		tx.Exec(`UPDATE tasks SET terms = $2 WHERE seq = $1`, claimed.Seq, terms.encode())
		return nil
	})
}

// MayBeRunning reports whether a task's job may still be running after its node has died. That is so if this attempt
// was seen to be long, or if its owner's earlier tasks were. No job is assumed to outlast its time-out.
func (j *Journal) MayBeRunning(r *Record, timeout time.Duration) (bool, error) {
	estimator, canEstimate := j.owners[r.OwnerKind].(Estimator)
	elapsed := j.tx.Now() - r.SentAt
	if !canEstimate || !r.Sending || elapsed >= timeout.Milliseconds() {
		return false, nil
	}
	if r.Terms.LongAttempt == r.Attempts+1 {
		return true, nil
	}
	longest, err := estimator.LongestRecent(j.tx, r.Owner)
	if err != nil {
		return false, err
	}
	return longest >= LongJob.Milliseconds() && elapsed < 2*longest, nil
}

// Abandon takes a task from the node that is sending it, and ends it as unconfirmed. The answer, if one comes, is dropped.
// It returns the task as it then stands, or nil if that send has ended meanwhile.
func (j *Journal) Abandon(sending *Record, actor string, reason i18n.Text) (abandoned *Record, err error) {
	records, err := j.lock(withoutData, []int64{sending.Seq}, true)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	current := records[0]
	if current.Lease != sending.Lease || current.Attempts != sending.Attempts {
		return nil, nil
	}
	apply := func(j *Journal, r *Record) (i18n.Text, error) {
		attempt := &Attempt{StartedAt: r.SentAt, Duration: j.tx.Now() - r.SentAt, Outcome: wire.OutcomeUnknown, Detail: reason, Sent: true}
		j.advance(r, Step{Attempt: attempt, Ending: Ending{End: wire.Unconfirmed, Reason: reason}})
		abandoned = r
		return reason, nil
	}
	err = j.revise(current, actor, change{action: actionEdit, apply: apply, byOwner: true})
	return abandoned, err
}
