package imported

import (
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// endedRowsKept is how long after its last import a sheet's rows are remembered, once what they made has been pruned.
	// It is over a year, since some sheets are imported once a year.
	endedRowsKept = 400 * 24 * time.Hour
	// sweepAgain is the wait before an old sheet is looked at again, if some of its rows still have their records.
	sweepAgain = 30 * 24 * time.Hour
	pruneChunk = 500
)

// selectSweepDue finds the import that has waited longest to be swept.
const selectSweepDue = `SELECT id, kind, swept_to FROM imports WHERE kept_until < $1 ORDER BY kept_until LIMIT 1`

// Prune forgets a chunk of the rows of a sheet that is no longer imported, if what they made has been pruned.
// It reports whether there may be more.
func (s *Service) Prune(ctx context.Context, _ time.Duration) (more bool, err error) {
	var anyDue bool
	err = s.DB.Read(ctx, func(tx *store.Tx) (err error) {
		anyDue, err = tx.Get(selectSweepDue, store.Args{tx.Now()}, new(int64), new(string), new(int64))
		return err
	})
	if err != nil || !anyDue {
		return false, err
	}
	return true, s.DB.Write(ctx, s.sweepChunk)
}

// sweepChunk goes through one import's rows in order. swept_to keeps its place from one chunk to the next.
func (s *Service) sweepChunk(tx *store.Tx) error {
	var number, sweptTo int64
	var kind string
	found, err := tx.Get(selectSweepDue+` {for update}`, store.Args{tx.Now()}, &number, &kind, &sweptTo)
	if err != nil || !found {
		return err
	}
	// The kind goes into a statement as a table's name, so it must be a known one.
	if _, err := s.recordsOf(wire.ImportKind(kind)); err != nil {
		return err
	}
	seqs, err := store.Column[int64](tx, `SELECT seq FROM imported_rows WHERE import_id = $1 AND seq > $2 ORDER BY seq LIMIT $3`,
		number, sweptTo, pruneChunk)
	if err != nil {
		return err
	}
	if len(seqs) == 0 {
		tx.Exec(`UPDATE imports SET kept_until = $2, swept_to = 0 WHERE id = $1`, number, tx.Now()+sweepAgain.Milliseconds())
		tx.Exec(`DELETE FROM imports WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM imported_rows WHERE import_id = $1)`, number)
		return nil
	}
	// A row goes if its record has gone, or another record has taken the id.
	tx.Exec(`
		DELETE FROM imported_rows WHERE seq {in $1} AND created_at <>
			coalesce((SELECT t.created_at FROM `+kind+` t WHERE t.namespace = imported_rows.namespace AND t.id = imported_rows.id), -1)`,
		seqs)
	tx.Exec(`UPDATE imports SET swept_to = $2 WHERE id = $1`, number, seqs[len(seqs)-1])
	return nil
}
