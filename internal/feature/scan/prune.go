package scan

import (
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/store"
)

const (
	pruneChunk = 200
	// keptAtLeast is the least that findings and runs are kept, since waiting digests are worded from them.
	keptAtLeast = 7 * day
	// forgetAfter is how long an item that is gone is remembered.
	forgetAfter = 400 * day
)

// Prune removes a chunk of the old findings, runs and items, and reports whether there may be more.
func (s *Service) Prune(ctx context.Context, retention time.Duration) (more bool, err error) {
	var old expiredRows
	err = s.DB.Read(ctx, func(tx *store.Tx) error { return old.load(tx, retention) })
	if err != nil || len(old.findings)+len(old.runTimes)+len(old.items) == 0 {
		return false, err
	}
	return true, s.DB.Write(ctx, old.remove)
}

// expiredRows is one chunk of what is to be pruned. Runs are picked by the times at which they were made.
type expiredRows struct {
	findings, runTimes, items []int64
}

func (e *expiredRows) load(tx *store.Tx, retention time.Duration) (err error) {
	cutoff := tx.Now() - max(retention, keptAtLeast).Milliseconds()
	e.findings, err = store.Column[int64](tx, `
		SELECT seq FROM (SELECT seq, found_at FROM findings ORDER BY seq LIMIT $1) AS oldest
		WHERE found_at < $2`, pruneChunk, cutoff)
	if err != nil {
		return err
	}
	e.runTimes, err = store.Column[int64](tx, `
		SELECT created_at FROM scan_runs WHERE created_at < $2
		ORDER BY created_at LIMIT $1`, pruneChunk, cutoff)
	if err != nil {
		return err
	}
	goneBefore := tx.Now() - max(retention, forgetAfter).Milliseconds()
	e.items, err = store.Column[int64](tx, `
		SELECT seq FROM scan_items WHERE gone_at > 0 AND gone_at < $2
		ORDER BY gone_at LIMIT $1`, pruneChunk, goneBefore)
	return err
}

func (e *expiredRows) remove(tx *store.Tx) error {
	if len(e.findings) > 0 {
		tx.Exec(`DELETE FROM findings WHERE seq {in $1}`, e.findings)
	}
	if len(e.runTimes) > 0 {
		tx.Exec(`DELETE FROM scan_runs WHERE created_at {in $1}`, e.runTimes)
	}
	for _, seq := range e.items {
		tx.Exec(`DELETE FROM judgements WHERE (key, scan) = (SELECT key, abs(memory) FROM scan_items WHERE seq = $1)`, seq)
	}
	if len(e.items) > 0 {
		// An item may have come back since it was picked.
		tx.Exec(`DELETE FROM scan_items WHERE seq {in $1} AND gone_at + 0 > 0`, e.items)
	}
	return nil
}
