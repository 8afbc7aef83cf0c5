package task

import (
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// maxHurried bounds the work of one edit of a target. It is rare for more tasks to wait for a retry, since an outage uses no attempts.
const maxHurried = 10_000

// hurryRetries makes a target's tasks that wait for a retry due now, since an edit has most likely fixed the target.
// The rows are changed in place, which is safe here: a claim that sees the new version of a row still sends the right payload.
func hurryRetries(tx *store.Tx, target int64) {
	tx.Exec(`
		UPDATE queue SET run_at = $2 WHERE target = $1 AND (due_at, task) IN (
			SELECT due_at, task FROM queue
			WHERE target = $1 AND due_at <= $2 AND attempts > 0 AND lease = 0 AND NOT awaiting
				AND coalesce(run_at, 0) BETWEEN $2 + 1 AND $3
			ORDER BY due_at LIMIT $4 {for update skip locked})`,
		target, tx.Now(), int64(heldRunAt-1), maxHurried)
	for priority := range int64(Priorities) {
		tx.Signal(store.Signal{Topic: store.TopicDue, Key: Queue{target, priority}.key(), Value: tx.Now()})
	}
}

// hurry makes a task that waits to be tried again due now.
func (r *Record) hurry(now int64) {
	if r.Attempts > 0 && !r.Held() {
		r.RunAt = min(r.RunAt, max(now, r.DueAt))
	}
}

// Redirect gives scheduled tasks the target, the payload and the terms that their owner now wants. It skips tasks in other states.
// wanted returns nil for one that stays as it is. Redirect returns the tasks that it has changed, as they now stand.
func (j *Journal) Redirect(seqs []int64, wanted func(*Record) *Owned) (changed []*Record, err error) {
	if len(seqs) == 0 {
		return nil, nil
	}
	records, err := j.lock(withData, seqs, false)
	if err != nil {
		return nil, err
	}
	for _, before := range records {
		if before.State() != wire.Scheduled {
			continue
		}
		o := wanted(before)
		if o == nil {
			continue
		}
		apply := func(j *Journal, r *Record) (i18n.Text, error) {
			changed = append(changed, r)
			return o.redirect(j, r), nil
		}
		if err := j.revise(before, o.By, change{action: actionEdit, apply: apply, byOwner: true}); err != nil {
			return nil, err
		}
	}
	return changed, nil
}

func (o *Owned) redirect(j *Journal, r *Record) i18n.Text {
	if r.Unknown {
		// New content gets a new delivery id, so the receiver could do the work twice.
		reason := i18n.Say("it may have been sent, and its target or payload has since been changed")
		j.advance(r, Step{Ending: Ending{End: wire.Unconfirmed, Reason: reason}})
		return reason
	}
	wanted := r.content
	wanted.Target = o.Target.ID
	wanted.Payload = o.Payload
	detail := r.differences(&wanted)
	r.hurry(j.tx.Now())
	r.edit(wanted, j.tx.Now())
	r.Terms = &o.Terms
	return detail
}
