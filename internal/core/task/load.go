package task

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// These are the dataColumns that load selects for a task's payload and result. Work on many tasks at once does without them.
const (
	withData    = `t.payload, e.result`
	withoutData = `CASE WHEN FALSE THEN t.payload END, CASE WHEN FALSE THEN e.result END`
)

// scan reads store.TaskColumns and the payload into the record, and any further columns into more.
func (r *Record) scan(row store.Row, more ...any) error {
	var deliveryID []byte
	var ownerKind, terms string
	err := row.Scan(append([]any{
		&r.Seq, &r.Namespace, &r.ID, &r.Target, &r.DueAt, &r.ExpiresAfter, &r.Priority, &r.labels,
		&deliveryID, &r.Traceparent, &r.Version, &r.Booking, &r.CreatedAt, &r.CreatedBy, &r.TimedAt,
		&r.Owner, &ownerKind, &terms, &r.Payload,
	}, more...)...)
	if err != nil {
		return err
	}
	copy(r.DeliveryID[:], deliveryID)
	r.OwnerKind = wire.Kind(ownerKind)
	r.Terms = decodeTerms(terms)
	return nil
}

// load reads tasks in the order given, and leaves out those that do not exist.
func load(tx *store.Tx, dataColumns string, seqs []int64) ([]*Record, error) {
	if len(seqs) == 0 {
		return nil, nil
	}
	found := make(map[int64]*Record, len(seqs))
	err := tx.Query(`
		SELECT `+store.TaskColumns+`, `+dataColumns+`, coalesce(q.attempts, e.attempts),
			coalesce(q.run_at, 0), coalesce(q.expires_at, 0), coalesce(q.lease, 0), coalesce(q.tries, 0),
			coalesce(q.sending, FALSE), coalesce(q.unknown, FALSE), coalesce(q.awaiting, FALSE), coalesce(q.sent_at, 0),
			coalesce(e.state, 0), coalesce(e.reason, ''), coalesce(e.finished_at, 0)
		FROM tasks t
		LEFT JOIN queue q ON q.target = t.target AND q.due_at = t.due_at AND q.task = t.seq
		LEFT JOIN endings e ON e.task = t.seq
		WHERE t.seq {in $1}`, store.Args{seqs},
		func(row store.Row) error {
			var r Record
			var state int64
			err := r.scan(row, &r.Result, &r.Attempts, &r.RunAt, &r.ExpiresAt, &r.Lease, &r.Tries,
				&r.Sending, &r.Unknown, &r.Awaiting, &r.SentAt, &state, &r.Reason, &r.FinishedAt)
			if err != nil {
				return err
			}
			r.End = ledger.EndStates[state]
			found[r.Seq] = &r
			return nil
		})
	if err != nil {
		return nil, err
	}
	records := make([]*Record, 0, len(found))
	for _, seq := range seqs {
		if r := found[seq]; r != nil {
			records = append(records, r)
		}
	}
	return records, nil
}

// loadByID reads one task with its payload and its result.
func loadByID(tx *store.Tx, namespace, id string) (*Record, error) {
	seqs, err := seqsOf(tx, namespace, id)
	if err != nil {
		return nil, err
	}
	records, err := load(tx, withData, seqs)
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, notFound(id)
	}
	return records[0], nil
}

// lock loads tasks, and keeps other transactions from changing them. A node can still settle a task that it has claimed.
// evenClaimed prevents that too. It is for one task at a time, since locking more could deadlock with the node's settlement.
func lock(tx *store.Tx, dataColumns string, seqs []int64, evenClaimed bool) ([]*Record, error) {
	if tx.ConcurrentWrites() {
		tx.Exec(`SELECT 1 FROM tasks WHERE seq {in $1} ORDER BY seq {for update}`, seqs)
	}
	for {
		isLocked := tx.Queue().LockEntries(tx, seqs, evenClaimed)
		records, err := load(tx, dataColumns, seqs)
		if err != nil {
			return nil, err
		}
		// A settlement between the two statements puts a task back under a new row, which is not locked yet.
		needsLock := func(r *Record) bool { return r.End == "" && (r.Lease == 0 || evenClaimed) && !isLocked(r.Seq) }
		if !slices.ContainsFunc(records, needsLock) {
			return records, nil
		}
	}
}

// seqsOf returns a list with the number of the task that has an id. It is empty if there is no such task.
func seqsOf(tx *store.Tx, namespace, id string) ([]int64, error) {
	return store.Column[int64](tx, `SELECT seq FROM tasks WHERE namespace = $1 AND id = $2`, namespace, id)
}

func notFound(id string) error {
	return problem.NotFound("there is no task %s in this namespace; check the id, and that the task has not been pruned since it ended",
		problem.Quote(id))
}

// TryLock locks the tasks that no other transaction has locked, and returns their numbers. It is for a transaction that has
// locked rows of the queue: a change to those tasks waits for the rows, so waiting for that change would deadlock.
func TryLock(tx *store.Tx, seqs []int64) ([]int64, error) {
	if !tx.ConcurrentWrites() || len(seqs) == 0 {
		return seqs, nil
	}
	return store.Column[int64](tx, `SELECT seq FROM tasks WHERE seq {in $1} {for update skip locked}`, seqs)
}
