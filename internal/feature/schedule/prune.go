package schedule

import (
	"context"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// keptRuns is how many of a schedule's newest runs are never pruned.
	// A daily schedule then shows a year, and a backfill knows what was delivered.
	keptRuns = 400
	// One call of Prune looks at pruneSchedules schedules, and removes up to pruneRows rows of one of them.
	pruneSchedules = 200
	pruneRows      = 1000
)

// Prune removes a chunk of the runs that were planned more than retention ago, and reports whether there may be more.
// It goes round all schedules, a few at each call. Open and unconfirmed runs stay.
func (s *Service) Prune(ctx context.Context, retention time.Duration) (more bool, err error) {
	var found pruneSearch
	err = s.db.Read(ctx, func(tx *store.Tx) (err error) {
		found, err = findPrunable(tx, s.pruneCursor, tx.Now()-retention.Milliseconds())
		return err
	})
	if err != nil || found.before == 0 {
		s.pruneCursor = found.schedule
		if found.examined < pruneSchedules {
			s.pruneCursor = 0 // the round is over
		}
		return false, err
	}
	var unfinished bool
	err = s.db.Write(ctx, func(tx *store.Tx) (err error) {
		unfinished, err = prune(tx, found.schedule, found.before)
		return err
	})
	s.pruneCursor = found.schedule
	if unfinished {
		s.pruneCursor-- // the next call starts with this schedule again
	}
	return true, err
}

// pruneSearch is where findPrunable stopped.
type pruneSearch struct {
	examined int
	// schedule is the last one that it examined. Its runs that were planned before before can be pruned; 0 means none.
	schedule, before int64
}

// findPrunable examines the schedules after an id in order, until one has runs to prune.
func findPrunable(tx *store.Tx, afterID, cutoff int64) (pruneSearch, error) {
	// The EXISTS saves counting back through the kept runs of a schedule that has no old ones.
	const query = `
		SELECT id,
			coalesce((SELECT min(planned_at) FROM runs WHERE schedule = s.id AND planned_at > s.forgotten), $2),
			coalesce((
				SELECT planned_at FROM runs
				WHERE schedule = s.id AND shard = 0
					AND EXISTS (SELECT 1 FROM runs o WHERE o.schedule = s.id AND o.planned_at > s.forgotten AND o.planned_at < $2)
				ORDER BY planned_at DESC LIMIT 1 OFFSET $3
			), 0)
		FROM schedules s WHERE id > $1 ORDER BY id LIMIT $4`
	var found pruneSearch
	err := tx.Query(query, store.Args{afterID, cutoff, keptRuns - 1, pruneSchedules}, func(row store.Row) error {
		var oldest, oldestKept int64
		if err := row.Scan(&found.schedule, &oldest, &oldestKept); err != nil {
			return err
		}
		found.examined++
		if before := min(oldestKept, cutoff); oldest < before {
			found.before = before
			return store.ErrStop
		}
		return nil
	})
	return found, err
}

// prune removes a chunk of one schedule's runs. It leaves a schedule that another transaction has locked for the next round.
func prune(tx *store.Tx, schedule, before int64) (unfinished bool, err error) {
	locked, err := lockSchedules(tx, `id = $1 {for update skip locked}`, schedule)
	if err != nil || len(locked) == 0 {
		return false, err
	}
	rows, err := loadRuns(tx, withoutResult,
		`schedule = $1 AND planned_at > $2 AND planned_at < $3 ORDER BY planned_at, shard LIMIT $4`,
		schedule, locked[0].prunedThrough, before, pruneRows)
	if err != nil {
		return false, err
	}
	unfinished = len(rows) == pruneRows
	if unfinished {
		// The last run may have more shards than were read, so it is left for the next chunk.
		lastRun := rows[len(rows)-1].plannedAt
		rows = slices.DeleteFunc(rows, func(r *run) bool { return r.plannedAt == lastRun })
	}
	if len(rows) == 0 {
		return false, nil
	}
	kept := []int64{}
	var prunedThrough int64
	for _, r := range rows {
		prunedThrough = max(prunedThrough, r.plannedAt, r.through)
		if r.isOpen() || r.state == wire.Unconfirmed {
			kept = append(kept, r.plannedAt)
		}
	}
	tx.Exec(`DELETE FROM runs WHERE schedule = $1 AND planned_at >= $2 AND planned_at <= $3 AND NOT (planned_at {in $4})`,
		schedule, rows[0].plannedAt, rows[len(rows)-1].plannedAt, kept)
	tx.Exec(`UPDATE schedules SET forgotten = $2 WHERE id = $1`, schedule, prunedThrough)
	return unfinished, nil
}
