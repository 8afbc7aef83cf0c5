package task

import "github.com/duly-scheduler/duly/internal/store"

// Untried is a due task that has not been attempted since it was made or replayed.
type Untried struct {
	Queue Queue
	// Place is its position in that queue.
	Place Position
	DueAt int64
}

// untried selects the untried tasks of the target $4 at the time $5. The coalesce makes the planner use the index by due time.
const untried = `
	SELECT priority, run_at, task, due_at FROM queue q
	WHERE target = $4 AND due_at <= $5 AND coalesce(run_at, 0) <= $5 AND (attempts = 0 OR sent_at = 0) AND ` + claimable

// NewestUntried returns the untried task that came due last, or nil.
func NewestUntried(tx *store.Tx, by Claimant, target int64) (*Untried, error) {
	return findUntried(tx, target, untried+` ORDER BY due_at DESC, task DESC LIMIT 1`, by.args(tx, target, tx.Now()))
}

// NthUntried returns the nth untried task after a position, in order of due time and counting from 1. It is nil if there are fewer.
func NthUntried(tx *store.Tx, by Claimant, target int64, after Position, n int) (*Untried, error) {
	return findUntried(tx, target, untried+` AND (due_at, task) > ($6, $7) ORDER BY due_at, task LIMIT 1 OFFSET $8`,
		by.args(tx, target, tx.Now(), after.At, after.Seq, n-1))
}

func findUntried(tx *store.Tx, target int64, query string, args store.Args) (*Untried, error) {
	u := &Untried{Queue: Queue{Target: target}}
	found, err := tx.Get(query, args, &u.Queue.Priority, &u.Place.At, &u.Place.Seq, &u.DueAt)
	if err != nil || !found {
		return nil, err
	}
	return u, nil
}
