package task

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/store"
)

// stillHeld names a claim: the task $1 to $3, under the lease $4. The count of attempts, $5, tells it from a later
// claim under the same lease.
const stillHeld = `target = $1 AND due_at = $2 AND task = $3 AND lease = $4 AND attempts = $5`

// Settlement is the next step of a task, as it was claimed or found.
type Settlement struct {
	Record *Record
	Step   Step
}

// Settle applies steps to tasks. One that is no longer as its Record says, under the same lease, is left alone.
func (j *Journal) Settle(settlements []Settlement) error {
	taken, err := take(j.tx, settlements)
	for i, s := range settlements {
		if err == nil {
			j.targets, err = covering(j.tx, j.targets, s.Record)
		}
		if taken[i] && err == nil {
			r := *s.Record
			j.uncount(&r)
			j.advance(&r, s.Step)
			j.place(&r)
			if r.Last != nil || r.End != "" || r.nodes() != "" {
				j.report(&r, false)
			}
		}
	}
	return err
}

// take deletes the settlements' rows from the queue, and reports which were still there.
func take(tx *store.Tx, settlements []Settlement) (taken []bool, err error) {
	taken = make([]bool, len(settlements))
	if !tx.Postgres() || len(settlements) == 0 {
		for i := 0; i < len(settlements) && err == nil; i++ {
			var rows int64
			r := settlements[i].Record
			rows, err = tx.Affect(`DELETE FROM queue WHERE `+stillHeld, r.Target, r.DueAt, r.Seq, r.Lease, r.Attempts)
			taken[i] = rows == 1
		}
		return taken, err
	}
	var columns [5][]int64
	for _, s := range settlements {
		for i, value := range [...]int64{s.Record.Target, s.Record.DueAt, s.Record.Seq, s.Record.Lease, s.Record.Attempts} {
			columns[i] = append(columns[i], value)
		}
	}
	err = tx.Query(`
		DELETE FROM queue q
		USING unnest($1::int8[], $2::int8[], $3::int8[], $4::int8[], $5::int8[]) WITH ORDINALITY AS s (target, due_at, task, lease, attempts, n)
		WHERE q.target = s.target AND q.due_at = s.due_at AND q.task = s.task AND q.lease = s.lease AND q.attempts = s.attempts
		RETURNING s.n`, store.Args{columns[0], columns[1], columns[2], columns[3], columns[4]},
		func(row store.Row) error {
			var n int64
			err := row.Scan(&n)
			if err == nil {
				taken[n-1] = true
			}
			return err
		})
	return taken, err
}

// MarkSending records that a claimed task is about to be sent. As with QueryLater, *held then says whether its claim still stood.
func MarkSending(tx *store.Tx, r *Record, held *bool) {
	*held = false
	tx.QueryLater(`UPDATE queue SET sending = TRUE WHERE `+stillHeld+` RETURNING sending`,
		store.Args{r.Target, r.DueAt, r.Seq, r.Lease, r.Attempts}, func(row store.Row) error { return row.Scan(held) })
}

// HeldUnder finds a target's tasks that are under a lease, without their payloads. Leases are in no index,
// so it reads all that run by horizon; it is for use after a fault.
func HeldUnder(tx *store.Tx, target, lease, horizon int64) ([]*Record, error) {
	seqs, err := store.Column[int64](tx, `
		SELECT task FROM queue WHERE target = $1 AND priority IN (0, 1, 2) AND run_at <= $2 AND lease = $3 ORDER BY priority, run_at`,
		target, horizon, lease)
	if err != nil {
		return nil, err
	}
	records, err := load(tx, withoutData, seqs)
	return slices.DeleteFunc(records, func(r *Record) bool { return r.Lease != lease }), err
}

// PastExpiry locks some scheduled tasks whose time has run out, and returns them without their payloads.
func PastExpiry(tx *store.Tx, limit int) ([]*Record, error) {
	seqs, err := store.Column[int64](tx, `
		SELECT task FROM queue WHERE expires_at > 0 AND expires_at <= $1 AND lease = 0 AND NOT awaiting
		ORDER BY expires_at LIMIT $2 FOR UPDATE SKIP LOCKED`, tx.Now(), limit)
	if err != nil {
		return nil, err
	}
	return load(tx, withoutData, seqs)
}
