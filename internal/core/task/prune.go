package task

import (
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const pruneChunk = 100

// Prune removes a chunk of the tasks that ended more than retention ago, and reports whether there may be more.
// Unconfirmed ones wait for their verdict. The ledger keeps its totals.
func (s *Service) Prune(ctx context.Context, retention time.Duration) (more bool, err error) {
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		cutoff := tx.Now() - retention.Milliseconds()
		// 5 is the code of the state unconfirmed. It is written out so that the planner can use the partial index.
		old, err := store.Column[int64](tx, `
			SELECT task FROM endings WHERE state <> 5 AND finished_at < $1
			ORDER BY finished_at LIMIT $2`, cutoff, pruneChunk)
		if err != nil {
			return err
		}
		more = len(old) == pruneChunk
		if len(old) == 0 {
			return nil
		}
		return deleteEnded(tx, old, cutoff)
	})
	return more, err
}

// deleteEnded checks each task again once it is locked, since it may have been retried meanwhile.
func deleteEnded(tx *store.Tx, candidates []int64, cutoff int64) error {
	records, err := lock(tx, withoutData, candidates, false)
	if err != nil {
		return err
	}
	seqs := []int64{}
	for _, r := range records {
		if r.End != "" && r.End != wire.Unconfirmed && r.FinishedAt < cutoff {
			seqs = append(seqs, r.Seq)
			unindexLabels(tx, r)
		}
	}
	tx.Exec(`DELETE FROM attempts WHERE task {in $1}`, seqs)
	tx.Exec(`DELETE FROM task_changes WHERE task {in $1}`, seqs)
	tx.Exec(`DELETE FROM endings WHERE task {in $1}`, seqs)
	tx.Exec(`DELETE FROM tasks WHERE seq {in $1}`, seqs)
	return nil
}
