package task

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/store"
)

// sameClaim is the condition that a claim still stands: the task $1 to $3 is under the lease $4.
// The count of attempts, $5, tells the claim from a later one under the same lease.
const sameClaim = `target = $1 AND due_at = $2 AND task = $3 AND lease = $4 AND attempts = $5`

func (r *Record) claimedEntry() store.ClaimedEntry {
	return store.ClaimedEntry{
		Target: r.Target, DueAt: r.DueAt, Seq: r.Seq, Lease: r.Lease, Attempts: r.Attempts, Unknown: r.Unknown, KeptSentAt: r.SentAt,
	}
}

// Settlement is the next step of a task, as it was claimed or found.
type Settlement struct {
	Record *Record
	Step   Step
}

// Settle applies steps to tasks. It skips a task whose row in the queue no longer has the lease and the attempts of its Record.
func (j *Journal) Settle(settlements []Settlement) error {
	if len(settlements) == 0 {
		return nil
	}
	entries := make([]store.ClaimedEntry, len(settlements))
	for i, s := range settlements {
		entries[i] = s.Record.claimedEntry()
	}
	removed, err := j.tx.Queue().Settle(j.tx, entries)
	if err != nil {
		return err
	}
	for i, s := range settlements {
		j.targets, err = targetsIncluding(j.tx, j.targets, s.Record)
		if err != nil {
			return err
		}
		if !removed[i] {
			continue
		}
		r := *s.Record
		j.uncount(&r)
		j.advance(&r, s.Step)
		j.place(&r)
		// A task that is only put back is no news to its owner, unless it is restricted to some nodes.
		if r.Last != nil || r.End != "" || r.nodes() != "" {
			j.addEvent(&r, "")
		}
	}
	return nil
}

// MarkSending records that claimed tasks are about to be sent. By the time of the commit it has called marked for each,
// with its SentAt, or with 0 if its claim no longer stood.
func MarkSending(tx *store.Tx, records []*Record, marked func(i int, sentAt int64)) error {
	entries := make([]store.ClaimedEntry, len(records))
	for i, r := range records {
		entries[i] = r.claimedEntry()
		marked(i, 0)
	}
	return tx.Queue().MarkSending(tx, entries, marked)
}

// LoadClaimedUnder finds a target's tasks that are claimed under a lease, without their payloads. Leases are in no index,
// so it reads every task whose run time is up to horizon. It is meant for recovery after a fault.
func LoadClaimedUnder(tx *store.Tx, target, lease, horizon int64) ([]*Record, error) {
	seqs, err := store.Column[int64](tx, `
		SELECT task FROM queue WHERE target = $1 AND priority IN (0, 1, 2) AND run_at <= $2 AND lease = $3
		ORDER BY priority, run_at`, target, horizon, lease)
	if err != nil {
		return nil, err
	}
	records, err := load(tx, withoutData, seqs)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(records, func(r *Record) bool { return r.Lease != lease }), nil
}

// PastExpiry locks some scheduled tasks whose time has run out, and returns them without their payloads.
func PastExpiry(tx *store.Tx, limit int) ([]*Record, error) {
	seqs, err := store.Column[int64](tx, `
		SELECT task FROM queue WHERE expires_at > 0 AND expires_at <= $1 AND lease = 0 AND NOT awaiting
		ORDER BY expires_at LIMIT $2`, tx.Now(), limit)
	if err != nil {
		return nil, err
	}
	// Tasks are locked before their rows in the queue, in the same order as a caller's change. An owner may then lock more.
	seqs, err = TryLock(tx, seqs)
	if err != nil || len(seqs) == 0 {
		return nil, err
	}
	seqs, err = tx.Queue().LockExpired(tx, seqs)
	if err != nil {
		return nil, err
	}
	return load(tx, withoutData, seqs)
}

// StillClaimed reports whether the task's claim still stands. If so, it stands until the transaction ends.
func StillClaimed(tx *store.Tx, r *Record) (bool, error) {
	return tx.Get(`SELECT task FROM queue WHERE `+sameClaim+` {for update}`,
		store.Args{r.Target, r.DueAt, r.Seq, r.Lease, r.Attempts}, new(int64))
}
