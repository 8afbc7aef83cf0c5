package store

import "bytes"

// Queue has the operations that every task goes through. They must be fast, so each engine has its own statements for them.
// Packages task and ledger call them.
type Queue interface {
	// InsertTasks returns each row's number, or 0 for one whose id is taken.
	InsertTasks(tx *Tx, tasks NewTasks) (seqs []int64, err error)
	// Claim leases the first due tasks of a queue, and calls read for each, in any order.
	// A row has TaskColumns, the payload, and from the queue attempts, run_at, expires_at, tries, unknown, awaiting and sent_at.
	Claim(tx *Tx, claim ClaimRequest, read func(Row) (ClaimedRow, error)) error
	// MarkSending marks the entries whose claims still stand as possibly sent.
	// By the time of the commit it has called marked for each of those.
	MarkSending(tx *Tx, entries []ClaimedEntry, marked func(i int, sentAt int64)) error
	// Settle deletes from the queue the entries whose claims still stand, and reports which those were.
	Settle(tx *Tx, entries []ClaimedEntry) (deleted []bool, err error)
	// LockEntries locks the rows that these tasks have in the queue: those that no node has claimed, or with evenClaimed all.
	// By the end of the next Query, isLocked says which tasks' rows it has found.
	LockEntries(tx *Tx, seqs []int64, evenClaimed bool) (isLocked func(seq int64) bool)
	// LockExpired locks the rows of those of these tasks that are still past their expiry, and that nothing else has locked.
	LockExpired(tx *Tx, seqs []int64) (locked []int64, err error)
	// AddToLedger takes rows of LedgerColumns. It may set them aside in ledger_deltas, so that no writer waits for another's row.
	AddToLedger(tx *Tx, rows Args)
	// FoldLedger moves up to most rows from ledger_deltas into ledger, and returns how many. The caller holds LockLedger.
	FoldLedger(tx *Tx, most int) (folded int, err error)
}

// Queue returns the engine's queue operations.
func (tx *Tx) Queue() Queue { return tx.db.engine }

// TaskColumns are what is read of a row t of tasks, beside its payload.
const TaskColumns = `t.seq, t.namespace, t.id, t.target, t.due_at, t.expires_after, t.priority, t.labels,
	t.delivery_id, t.traceparent, t.version, t.booking, t.created_at, t.created_by, t.timed_at, t.owner, t.owner_kind, t.terms`

// NewTaskColumns are those of NewTasks.Rows.
const NewTaskColumns = `delivery_id bytea, namespace text, id text, target int8, due_at int8, expires_after int8, priority int8,
	payload bytea, labels text, request_hash bytea, traceparent text, version int8, booking int8,
	created_at int8, created_by text, timed_at int8, owner int8, owner_kind text, terms text`

// LedgerColumns are those of a change to the ledger. The column target holds an account, which may be an owner too.
const LedgerColumns = `target int8, book int8, minute int8, measure int8, tasks int8, peak int8`

// NewTasks are rows for the table tasks.
type NewTasks struct {
	Rows  Args
	Count int
	// AssumeFree lets a taken id fail the transaction with ErrDuplicate, where that makes the insert cheaper.
	AssumeFree bool
}

// Numbering returns a reader for rows of seq and delivery_id, which puts each number at its task's place in seqs.
func (t NewTasks) Numbering(seqs []int64) func(Row) error {
	width := len(t.Rows) / t.Count
	next := 0
	return func(row Row) error {
		var seq int64
		var deliveryID []byte
		if err := row.Scan(&seq, &deliveryID); err != nil {
			return err
		}
		// Rows usually come back in the order in which they went in, so the search starts at the last match.
		for !bytes.Equal(t.Rows[next*width].([]byte), deliveryID) {
			next = (next + 1) % t.Count
		}
		seqs[next] = seq
		return nil
	}
}

// ClaimRequest picks tasks that are due, that no node has claimed, and that the claiming node may take.
type ClaimRequest struct {
	Target, Priority int64
	// It begins at this run time and number.
	FromRunAt, FromSeq int64
	// Lease is the node's, and Words are its name and its labels.
	Lease int64
	Words []string
	// PreferredUntil is the run time after which a task that prefers another node is left to that one.
	PreferredUntil int64
	// Sending marks as possibly sent those tasks that do not expire by SafeAfter.
	Sending   bool
	SafeAfter int64
	// Tasks is how many to take at most. It also stops once their payloads have reached Bytes.
	Tasks, Bytes int
}

// ClaimedRow is what an engine may need to know of a row that it has had read.
type ClaimedRow struct {
	RunAt, Seq   int64
	PayloadBytes int
}

// ClaimedEntry is a task's row in the queue as the node that claimed it knows it.
// Attempts tells it from a later claim under the same lease.
type ClaimedEntry struct {
	Target, DueAt, Seq, Lease, Attempts int64
	// KeptSentAt, if Unknown is set, is the time that a mark leaves in sent_at.
	Unknown    bool
	KeptSentAt int64
}
