package task

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/store"
)

// Queue is the open tasks of one target and one priority, in order of run time.
type Queue struct{ Target, Priority int64 }

// key packs the queue into one number, for a signal. queueOf unpacks that.
func (q Queue) key() int64 { return q.Target*int64(Priorities) + q.Priority }

func queueOf(key int64) Queue {
	return Queue{Target: key / int64(Priorities), Priority: key % int64(Priorities)}
}

// OnQueued calls fn whenever tasks have entered a queue, with the earliest of their run times.
// The call may be lost for tasks that enter through another node.
func OnQueued(db *store.DB, fn func(q Queue, runAt int64)) {
	db.Listen(store.TopicDue, func(s store.Signal) {
		fn(queueOf(s.Key), s.Value)
	})
}

// preferFor is how long a task waits for the node that it prefers, in milliseconds.
const preferFor = 2000

// Claimant has the facts about a node that decide which tasks it may take.
type Claimant struct {
	Lease int64
	// Words are its name and its labels.
	Words []string
}

// claimable is the condition that a claimant may take the row q of the queue. Claimant.args fills in $1 to $3.
const claimable = `q.lease = 0 AND (q.nodes = '' OR {shares q.nodes $1}) AND (q.prefer = 0 OR q.prefer = $2 OR q.run_at <= $3)`

func (c Claimant) args(tx *store.Tx, more ...any) store.Args {
	return append(store.Args{c.Words, c.Lease, tx.Now() - preferFor}, more...)
}

// EachQueueHead calls fn with the earliest run time of the tasks that are free for a claimant, in each of these targets' queues.
func EachQueueHead(tx *store.Tx, by Claimant, targets []int64, fn func(q Queue, runAt int64)) error {
	// The bound on run_at lets PostgreSQL use its partial index. From version 17 on, IS NOT NULL would not.
	const isCandidate = `target = d.id AND ` + claimable + ` AND run_at > -9223372036854775807`
	return tx.Query(`
		SELECT id,
			(SELECT run_at FROM queue q WHERE priority = 0 AND `+isCandidate+` ORDER BY run_at LIMIT 1),
			(SELECT run_at FROM queue q WHERE priority = 1 AND `+isCandidate+` ORDER BY run_at LIMIT 1),
			(SELECT run_at FROM queue q WHERE priority = 2 AND `+isCandidate+` ORDER BY run_at LIMIT 1)
		FROM definitions d WHERE id {in $4}`, by.args(tx, targets),
		func(row store.Row) error {
			var id int64
			var runAt [Priorities]*int64
			if err := row.Scan(&id, &runAt[0], &runAt[1], &runAt[2]); err != nil {
				return err
			}
			for priority, at := range runAt {
				if at != nil {
					fn(Queue{id, int64(priority)}, *at)
				}
			}
			return nil
		})
}

// Advance moves *next up to the first free task at or beyond it, or to Last, by the time of the commit.
func (q Queue) Advance(tx *store.Tx, by Claimant, next *Position) {
	from := *next
	*next = Last
	// PostgreSQL does not infer the index's predicate from a comparison of rows, and would sort the target's whole queue.
	tx.QueryLater(`
		SELECT run_at, task FROM queue q WHERE target = $4 AND priority = $5 AND (run_at, task) >= ($6, $7) AND `+claimable+`
		AND run_at >= $6 ORDER BY run_at, task LIMIT 1`, by.args(tx, q.Target, q.Priority, from.At, from.Seq),
		func(row store.Row) error { return row.Scan(&next.At, &next.Seq) })
}

// Claim asks for the first due tasks of a queue.
type Claim struct {
	Queue
	// From lets the claim skip the rows that earlier claims took. PostgreSQL keeps those while any old transaction is open.
	From Position
	Claimant
	// Sending marks the tasks as possibly sent from the start, which saves a commit before each send.
	// Those that expire within safeFromExpiry are not marked so: after a crash they would end unconfirmed, though never sent.
	Sending bool
	// Tasks is how many to take at most. It also stops once their payloads have reached Bytes.
	Tasks, Bytes int
}

// safeFromExpiry, in milliseconds, is ample time for a node that has crashed to be replaced.
const safeFromExpiry = 3_600_000

// Take leases the tasks that a claim asks for, and returns them in order.
func (c Claim) Take(tx *store.Tx) ([]*Record, error) {
	now := tx.Now()
	request := store.ClaimRequest{
		Target: c.Target, Priority: c.Priority, FromRunAt: c.From.At, FromSeq: c.From.Seq,
		Lease: c.Lease, Words: c.Words, PreferredUntil: now - preferFor,
		Sending: c.Sending, SafeAfter: now + safeFromExpiry,
		Tasks: c.Tasks, Bytes: c.Bytes,
	}
	var records []*Record
	err := tx.Queue().Claim(tx, request, func(row store.Row) (store.ClaimedRow, error) {
		r := &Record{Entry: Entry{Lease: c.Lease}}
		if err := r.scan(row, &r.Attempts, &r.RunAt, &r.ExpiresAt, &r.Tries, &r.Unknown, &r.Awaiting, &r.SentAt); err != nil {
			return store.ClaimedRow{}, err
		}
		r.Sending = c.Sending && (r.ExpiresAt == 0 || r.ExpiresAt > request.SafeAfter)
		if !r.Unknown {
			r.SentAt = now
		}
		records = append(records, r)
		return store.ClaimedRow{RunAt: r.RunAt, Seq: r.Seq, PayloadBytes: len(r.Payload)}, nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(records, func(a, b *Record) int { return a.Position().Compare(b.Position()) })
	return records, nil
}

// Position returns an open task's place in its queue.
func (r *Record) Position() Position { return Position{r.RunAt, r.Seq} }
