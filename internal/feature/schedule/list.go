package schedule

import (
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// A page ends early once it reaches either of these limits, though never inside a run.
const (
	pageRows  = 4096
	pageBytes = 8 << 20
)

func keyOf(name string) catalog.Key { return catalog.Key{Kind: wire.KindSchedule, Name: name} }

// Runs lists a schedule's runs, newest first. Those of a deleted schedule can still be listed.
func (s *Service) Runs(
	ctx context.Context, namespace, name string, query wire.ScheduleRunQuery, page wire.Page,
) (wire.List[wire.ScheduleRun], error) {
	var list wire.List[wire.ScheduleRun]
	before := int64(never)
	size, err := store.ReadPage(page, &before)
	if err != nil {
		return list, err
	}
	err = s.db.Read(ctx, func(tx *store.Tx) error {
		d, err := catalog.Find(tx, namespace, keyOf(name))
		if err != nil {
			return err
		}
		if d == nil {
			return catalog.Missing(keyOf(name))
		}
		zone, shards := time.UTC, 1
		if p, err := compile(d); err == nil {
			zone, shards = p.zone, p.shards
		}
		from, to, err := field.Window(query.From, query.To, query.Zone, zone)
		if err != nil {
			return err
		}
		rows, more, err := loadPage(tx, d.ID, from, min(to, before), size, min(size*shards, pageRows))
		if err != nil {
			return err
		}
		if more {
			list.Next = store.Cursor(rows[len(rows)-1].plannedAt)
		}
		list.Items, err = showRuns(tx, d, rows)
		return err
	})
	return list, err
}

// loadPage returns the rows of whole runs, newest first, and reports whether more follow.
func loadPage(tx *store.Tx, schedule, from, to int64, maxRuns, maxRows int) (rows []*run, more bool, err error) {
	const condition = `schedule = $1 AND planned_at >= $2 AND planned_at < $3 ORDER BY planned_at DESC, shard DESC LIMIT $4`
	limit := maxRows + maxShards + 1 // enough to finish the last run, and to see the next
	runs, bytes := 0, 0
	err = eachRun(tx, withResult, condition, store.Args{schedule, from, to, limit}, func(r *run) error {
		startsRun := len(rows) == 0 || rows[len(rows)-1].plannedAt != r.plannedAt
		if startsRun {
			more = runs == maxRuns || len(rows) >= maxRows || bytes >= pageBytes
			if more {
				return store.ErrStop
			}
			runs++
		}
		rows = append(rows, r)
		bytes += len(r.result)
		return nil
	})
	return rows, more, err
}
