package reminder

import (
	"context"
	"math"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
)

const pruneChunk = 200

// pruneCursor is where Prune has got to in the index of reminders.
type pruneCursor struct {
	policy int64
	state  string
	task.Position
}

// Prune removes a chunk of the reminders that were due, and last changed, more than retention ago, and whose tasks have all been pruned.
// It goes round them a few at each step, and reports whether there may be more.
func (s *Service) Prune(ctx context.Context, retention time.Duration) (more bool, err error) {
	at := &s.prunedUpTo
	var old []task.Position
	var bare []int64
	err = s.DB.Read(ctx, func(tx *store.Tx) error {
		cutoff := tx.Now() - retention.Milliseconds()
		for range pruneChunk {
			if positionsOf(tx, &old, listFilter{}, at.policy, at.state, at.At, at.Seq, cutoff, pruneChunk); tx.Flush() != nil || len(old) > 0 {
				break
			}
			from := *at
			*at = pruneCursor{Position: task.First}
			found, err := tx.Get(`SELECT policy, state FROM reminders WHERE (policy, state, due_at) > ($1, $2, $3) ORDER BY policy, state, due_at LIMIT 1`,
				store.Args{from.policy, from.state, int64(math.MaxInt64)}, &at.policy, &at.state)
			if !found {
				return err
			}
		}
		var err error
		bare, err = withoutTasks(tx, old, cutoff, "")
		return err
	})
	if err != nil || len(old) == 0 {
		return false, err
	}
	if at.Position = old[len(old)-1]; len(bare) == 0 {
		return false, nil
	}
	return true, s.DB.Write(ctx, func(tx *store.Tx) error {
		bare, err := withoutTasks(tx, old, tx.Now()-retention.Milliseconds(), ` ORDER BY seq {for update skip locked}`)
		bare = append([]int64{}, bare...)
		tx.Exec(`DELETE FROM reminders WHERE seq {in $1}`, bare)
		tx.Exec(`DELETE FROM reminder_people WHERE seq {in $1}`, bare)
		return err
	})
}

func withoutTasks(tx *store.Tx, among []task.Position, cutoff int64, lock string) (bare []int64, err error) {
	seqs := make([]int64, len(among))
	for i, p := range among {
		seqs[i] = p.Seq
	}
	rows, err := loadReminders(tx, `seq {in $1} AND updated_at < $2`+lock, seqs, cutoff)
	left := make([][]int64, len(rows))
	for i, r := range rows {
		task.Between(tx, r.namespace, planPrefix(r.seq, 0), planPrefix(r.seq, r.plan+1), 1, &left[i])
	}
	if err != nil || tx.Flush() != nil {
		return nil, err
	}
	for i, r := range rows {
		if len(left[i]) == 0 {
			bare = append(bare, r.seq)
		}
	}
	return bare, nil
}
