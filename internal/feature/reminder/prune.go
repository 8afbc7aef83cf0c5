package reminder

import (
	"context"
	"math"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
)

const pruneChunk = 200

// pruneCursor is how far Prune has got in the index of reminders.
type pruneCursor struct {
	policy int64
	state  string
	task.Position
}

// Prune removes a chunk of old reminders: those that were due, and last changed, more than retention ago, and have no tasks left.
// Each call goes on where the last one stopped. It reports whether there may be more.
func (s *Service) Prune(ctx context.Context, retention time.Duration) (more bool, err error) {
	var old []task.Position
	var prunable []int64
	err = s.DB.Read(ctx, func(tx *store.Tx) (err error) {
		cutoff := tx.Now() - retention.Milliseconds()
		old, err = s.prunedUpTo.nextOld(tx, cutoff)
		if err != nil || len(old) == 0 {
			return err
		}
		prunable, err = prunableAmong(tx, old, cutoff, noLock)
		return err
	})
	if err != nil || len(old) == 0 {
		return false, err
	}
	s.prunedUpTo.Position = old[len(old)-1]
	if len(prunable) == 0 {
		return false, nil
	}
	return true, s.DB.Write(ctx, func(tx *store.Tx) error {
		// A reminder may have been changed since the read, so they are checked again under their locks.
		cutoff := tx.Now() - retention.Milliseconds()
		seqs, err := prunableAmong(tx, old, cutoff, ` ORDER BY seq {for update skip locked}`)
		if err != nil || len(seqs) == 0 {
			return err
		}
		tx.Exec(`DELETE FROM reminders WHERE seq {in $1}`, seqs)
		tx.Exec(`DELETE FROM reminder_people WHERE seq {in $1}`, seqs)
		return nil
	})
}

// nextOld returns the next chunk of reminders that were due before cutoff.
// It moves the cursor past each policy and state that has no more of them, and back to the start after the last.
func (c *pruneCursor) nextOld(tx *store.Tx, cutoff int64) ([]task.Position, error) {
	const nextPolicyAndState = `
		SELECT policy, state FROM reminders
		WHERE (policy, state, due_at) > ($1, $2, $3)
		ORDER BY policy, state, due_at LIMIT 1`
	var old []task.Position
	for range pruneChunk {
		positionsOf(tx, &old, listFilter{}, c.policy, c.state, c.At, c.Seq, cutoff, pruneChunk)
		if err := tx.Flush(); err != nil {
			return nil, err
		}
		if len(old) > 0 {
			return old, nil
		}
		after := store.Args{c.policy, c.state, int64(math.MaxInt64)}
		*c = pruneCursor{Position: task.First}
		found, err := tx.Get(nextPolicyAndState, after, &c.policy, &c.state)
		if err != nil || !found {
			return nil, err
		}
	}
	return nil, nil
}

// prunableAmong returns the numbers of those of these reminders that have not changed since cutoff, and have no tasks left.
func prunableAmong(tx *store.Tx, among []task.Position, cutoff int64, lock string) (prunable []int64, err error) {
	rows, err := loadReminders(tx, `seq {in $1} AND updated_at < $2`+lock, seqsAt(among), cutoff)
	if err != nil {
		return nil, err
	}
	tasksLeft := make([][]int64, len(rows))
	for i, r := range rows {
		task.FindByIDRange(tx, r.namespace, planPrefix(r.seq, 0), planPrefix(r.seq, r.plan+1), 1, &tasksLeft[i])
	}
	if err := tx.Flush(); err != nil {
		return nil, err
	}
	for i, r := range rows {
		if len(tasksLeft[i]) == 0 {
			prunable = append(prunable, r.seq)
		}
	}
	return prunable, nil
}
