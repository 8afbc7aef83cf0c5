package sqlite

import "github.com/duly-scheduler/duly/internal/store"

var tasksTable = store.NewTable("tasks", store.NewTaskColumns, `ON CONFLICT (namespace, id) DO NOTHING`)

// InsertTasks avoids RETURNING, which would copy every row twice. There is one writer, so new rows get the numbers after the highest.
func (*engine) InsertTasks(tx *store.Tx, tasks store.NewTasks) ([]int64, error) {
	const highest = `SELECT coalesce(max(seq), 0) FROM tasks`
	var before, after int64
	if _, err := tx.Get(highest, nil, &before); err != nil {
		return nil, err
	}
	tx.Insert(tasksTable, tasks.Rows)
	if _, err := tx.Get(highest, nil, &after); err != nil {
		return nil, err
	}
	seqs := make([]int64, tasks.Count)
	if after-before < int64(tasks.Count) { // some ids were taken
		err := tx.Query(`SELECT seq, delivery_id FROM tasks WHERE seq > $1`, store.Args{before}, tasks.Numbering(seqs))
		return seqs, err
	}
	for i := range seqs {
		seqs[i] = before + 1 + int64(i)
	}
	return seqs, nil
}

// Claim reads the tasks, and then leases the stretch of the queue that it has read.
func (*engine) Claim(tx *store.Tx, c store.ClaimRequest, read func(store.Row) (store.ClaimedRow, error)) error {
	const find = `
		SELECT ` + store.TaskColumns + `, t.payload, q.attempts, q.run_at, q.expires_at, q.tries, q.unknown, q.awaiting, q.sent_at
		FROM queue q CROSS JOIN tasks t ON t.seq = q.task
		WHERE q.target = $1 AND q.priority = $2 AND (q.run_at, q.task) >= ($3, $4) AND q.run_at <= $5
			AND q.lease = 0 AND (q.nodes = '' OR {shares q.nodes $6}) AND (q.prefer = 0 OR q.prefer = $7 OR q.run_at <= $8)
		ORDER BY q.run_at, q.task LIMIT $9`
	var last store.ClaimedRow
	bytes := 0
	err := tx.Query(find, store.Args{
		c.Target, c.Priority, c.FromRunAt, c.FromSeq, tx.Now(),
		c.Words, c.Lease, c.PreferredUntil,
		c.Tasks,
	}, func(row store.Row) (err error) {
		last, err = read(row)
		if err != nil {
			return err
		}
		bytes += last.PayloadBytes
		if bytes >= c.Bytes {
			return store.ErrStop
		}
		return nil
	})
	if err != nil || last.Seq == 0 {
		return err
	}
	tx.Exec(`
		UPDATE OR FAIL queue
		SET lease = $1, sending = ($2 AND (expires_at = 0 OR expires_at > $3)), sent_at = CASE WHEN unknown THEN sent_at ELSE $4 END
		WHERE target = $5 AND priority = $6 AND (run_at, task) >= ($7, $8) AND (run_at, task) <= ($9, $10)
			AND lease = 0 AND (nodes = '' OR {shares nodes $11}) AND (prefer = 0 OR prefer = $1 OR run_at <= $12)`,
		c.Lease, c.Sending, c.SafeAfter, tx.Now(),
		c.Target, c.Priority, c.FromRunAt, c.FromSeq, last.RunAt, last.Seq,
		c.Words, c.PreferredUntil)
	return nil
}

func (*engine) MarkSending(tx *store.Tx, entries []store.ClaimedEntry, marked func(i int, sentAt int64)) error {
	for i, e := range entries {
		sentAt := tx.Now()
		if e.Unknown {
			sentAt = e.KeptSentAt
		}
		rows, err := tx.Affect(`
			UPDATE queue SET sending = TRUE, sent_at = $1
			WHERE target = $2 AND due_at = $3 AND task = $4 AND lease = $5 AND attempts = $6`,
			sentAt, e.Target, e.DueAt, e.Seq, e.Lease, e.Attempts)
		if err != nil {
			return err
		}
		if rows == 1 {
			marked(i, sentAt)
		}
	}
	return nil
}

func (*engine) Settle(tx *store.Tx, entries []store.ClaimedEntry) ([]bool, error) {
	deleted := make([]bool, len(entries))
	for i, e := range entries {
		rows, err := tx.Affect(`DELETE FROM queue WHERE target = $1 AND due_at = $2 AND task = $3 AND lease = $4 AND attempts = $5`,
			e.Target, e.DueAt, e.Seq, e.Lease, e.Attempts)
		if err != nil {
			return nil, err
		}
		deleted[i] = rows == 1
	}
	return deleted, nil
}

// LockEntries has nothing to do, since there is one writer.
func (*engine) LockEntries(*store.Tx, []int64, bool) func(int64) bool {
	return func(int64) bool { return true }
}

// LockExpired has nothing to do either.
func (*engine) LockExpired(_ *store.Tx, seqs []int64) ([]int64, error) { return seqs, nil }

const addToCell = `ON CONFLICT (target, book, minute, measure)
	DO UPDATE SET tasks = tasks + excluded.tasks, peak = max(peak, excluded.peak)`

var ledgerTable = store.NewTable("ledger", store.LedgerColumns, addToCell)

// AddToLedger sets nothing aside, since no row is ever waited for.
func (*engine) AddToLedger(tx *store.Tx, rows store.Args) { tx.Insert(ledgerTable, rows) }

// FoldLedger finds deltas only in a store that was restored from another engine's backup.
func (*engine) FoldLedger(tx *store.Tx, most int) (int, error) {
	tx.Exec(`
		INSERT INTO ledger (target, book, minute, measure, tasks, peak)
		SELECT target, book, minute, measure, tasks, peak FROM ledger_deltas WHERE TRUE ORDER BY id LIMIT $1 `+addToCell, most)
	folded, err := tx.Affect(`DELETE FROM ledger_deltas WHERE id IN (SELECT id FROM ledger_deltas ORDER BY id LIMIT $1)`, most)
	return int(folded), err
}
