package postgres

import "github.com/duly-scheduler/duly/internal/store"

var (
	tasksTable = store.NewTable("tasks", store.NewTaskColumns, `ON CONFLICT (namespace, id) DO NOTHING RETURNING seq, delivery_id`)
	// freeTasksTable does not check for conflicts, which spares the server a fifth of the work.
	freeTasksTable = store.NewTable("tasks", store.NewTaskColumns, `RETURNING seq, delivery_id`)
	deltasTable    = store.NewTable("ledger_deltas", store.LedgerColumns, "")
)

func (*engine) InsertTasks(tx *store.Tx, tasks store.NewTasks) ([]int64, error) {
	table := tasksTable
	if tasks.AssumeFree {
		table = freeTasksTable
	}
	seqs := make([]int64, tasks.Count)
	err := tx.InsertReturning(table, tasks.Rows, tasks.Numbering(seqs))
	return seqs, err
}

func (*engine) Claim(tx *store.Tx, c store.ClaimRequest, read func(store.Row) (store.ClaimedRow, error)) error {
	const claim = `
		WITH due AS (
			SELECT ctid AS place, task FROM queue
			WHERE target = $1 AND priority = $2 AND (run_at, task) >= ($3, $4) AND run_at <= $5
				AND lease = 0 AND (nodes = '' OR string_to_array(nodes, ',') && $6) AND (prefer = 0 OR prefer = $7 OR run_at <= $8)
			ORDER BY run_at, task LIMIT $9 FOR UPDATE SKIP LOCKED
		), sized AS (
			SELECT place, ` + store.TaskColumns + `, t.payload,
				sum(octet_length(t.payload)) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier_bytes
			FROM due, LATERAL (SELECT * FROM tasks WHERE seq = due.task LIMIT 1) t
		)
		UPDATE queue q
		SET lease = $7, sending = ($10 AND (expires_at = 0 OR expires_at > $11)), sent_at = CASE WHEN unknown THEN sent_at ELSE $5 END
		FROM sized t WHERE q.ctid = t.place AND coalesce(t.earlier_bytes, 0) < $12
		RETURNING ` + store.TaskColumns + `, t.payload, q.attempts, q.run_at, q.expires_at, q.tries, q.unknown, q.awaiting, q.sent_at`
	return tx.Query(claim, store.Args{
		c.Target, c.Priority, c.FromRunAt, c.FromSeq, tx.Now(),
		c.Words, c.Lease, c.PreferredUntil,
		c.Tasks,
		c.Sending, c.SafeAfter,
		c.Bytes,
	}, func(row store.Row) error {
		_, err := read(row)
		return err
	})
}

// claimColumns gives five arrays: the entries' targets, due times, numbers, leases and attempts.
func claimColumns(entries []store.ClaimedEntry) store.Args {
	var columns [5][]int64
	for _, e := range entries {
		for i, value := range [...]int64{e.Target, e.DueAt, e.Seq, e.Lease, e.Attempts} {
			columns[i] = append(columns[i], value)
		}
	}
	return store.Args{columns[0], columns[1], columns[2], columns[3], columns[4]}
}

func (*engine) MarkSending(tx *store.Tx, entries []store.ClaimedEntry, marked func(i int, sentAt int64)) error {
	const mark = `
		UPDATE queue q SET sending = TRUE, sent_at = CASE WHEN unknown THEN sent_at ELSE $6 END
		FROM unnest($1::int8[], $2::int8[], $3::int8[], $4::int8[], $5::int8[])
			WITH ORDINALITY AS h (target, due_at, task, lease, attempts, n)
		WHERE q.target = h.target AND q.due_at = h.due_at AND q.task = h.task AND q.lease = h.lease AND q.attempts = h.attempts
		RETURNING h.n, q.sent_at`
	tx.QueryLater(mark, append(claimColumns(entries), tx.Now()), func(row store.Row) error {
		var n, sentAt int64
		if err := row.Scan(&n, &sentAt); err != nil {
			return err
		}
		marked(int(n-1), sentAt)
		return nil
	})
	return nil
}

func (*engine) Settle(tx *store.Tx, entries []store.ClaimedEntry) ([]bool, error) {
	const settle = `
		DELETE FROM queue q
		USING unnest($1::int8[], $2::int8[], $3::int8[], $4::int8[], $5::int8[])
			WITH ORDINALITY AS h (target, due_at, task, lease, attempts, n)
		WHERE q.target = h.target AND q.due_at = h.due_at AND q.task = h.task AND q.lease = h.lease AND q.attempts = h.attempts
		RETURNING h.n`
	deleted := make([]bool, len(entries))
	err := tx.Query(settle, claimColumns(entries), func(row store.Row) error {
		var n int64
		if err := row.Scan(&n); err != nil {
			return err
		}
		deleted[n-1] = true
		return nil
	})
	return deleted, err
}

func (*engine) LockEntries(tx *store.Tx, seqs []int64, evenClaimed bool) func(int64) bool {
	const lock = `
		SELECT q.task FROM tasks t JOIN queue q ON q.target = t.target AND q.due_at = t.due_at AND q.task = t.seq
		WHERE t.seq = ANY($1) AND (q.lease = 0 OR $2)
		ORDER BY t.seq FOR UPDATE OF q`
	locked := map[int64]bool{}
	tx.QueryLater(lock, store.Args{seqs, evenClaimed}, func(row store.Row) error {
		var seq int64
		if err := row.Scan(&seq); err != nil {
			return err
		}
		locked[seq] = true
		return nil
	})
	return func(seq int64) bool { return locked[seq] }
}

// LockExpired uses coalesce so that the planner does not choose the index by expiry.
func (*engine) LockExpired(tx *store.Tx, seqs []int64) ([]int64, error) {
	return store.Column[int64](tx, `
		SELECT q.task FROM tasks t JOIN queue q ON q.target = t.target AND q.due_at = t.due_at AND q.task = t.seq
		WHERE t.seq = ANY($1) AND coalesce(q.expires_at, 0) BETWEEN 1 AND $2 AND lease = 0 AND NOT awaiting
		FOR UPDATE OF q SKIP LOCKED`, seqs, tx.Now())
}

// AddToLedger only appends, so that writers do not wait for one another at a counter's row.
func (*engine) AddToLedger(tx *store.Tx, rows store.Args) { tx.Insert(deltasTable, rows) }

func (*engine) FoldLedger(tx *store.Tx, most int) (folded int, err error) {
	const fold = `
		WITH folded AS (
			DELETE FROM ledger_deltas WHERE id <= (SELECT max(id) FROM (SELECT id FROM ledger_deltas ORDER BY id LIMIT $1) AS oldest)
			RETURNING target, book, minute, measure, tasks, peak
		), added AS (
			INSERT INTO ledger (target, book, minute, measure, tasks, peak)
			SELECT target, book, minute, measure, sum(tasks), max(peak) FROM folded
			GROUP BY target, book, minute, measure HAVING sum(tasks) <> 0 OR max(peak) <> 0
			ON CONFLICT (target, book, minute, measure)
			DO UPDATE SET tasks = ledger.tasks + excluded.tasks, peak = greatest(ledger.peak, excluded.peak)
		)
		SELECT count(*) FROM folded`
	_, err = tx.Get(fold, store.Args{most}, &folded)
	return folded, err
}
