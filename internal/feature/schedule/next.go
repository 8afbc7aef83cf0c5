package schedule

import (
	"cmp"
	"context"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	defaultNextRuns = 10
	maxNextRuns     = 100
	// calendarSample is how many schedules with a calendar are considered.
	// They wake on days off too, so the next run of each has to be worked out.
	calendarSample = 100
)

// NextRuns lists the schedules that come due soonest. One that is in trouble, or was edited a moment ago, is left out.
func (s *Service) NextRuns(ctx context.Context, namespace string, query wire.NextRunQuery) (wire.List[wire.NextRun], error) {
	limit := cmp.Or(query.Limit, defaultNextRuns)
	if limit > maxNextRuns {
		return wire.List[wire.NextRun]{}, problem.Field("limit", "must be from 1 to %d", maxNextRuns)
	}
	var runs []wire.NextRun
	err := s.db.Read(ctx, func(tx *store.Tx) error {
		withoutCalendar, err := nextToWake(tx, namespace, `calendar = ''`, limit)
		if err != nil {
			return err
		}
		withCalendar, err := nextOnWorkingDays(tx, namespace)
		if err != nil {
			return err
		}
		runs = append([]wire.NextRun{}, withoutCalendar...)
		runs = append(runs, withCalendar...)
		return nil
	})
	if err != nil {
		return wire.List[wire.NextRun]{}, err
	}
	slices.SortStableFunc(runs, func(a, b wire.NextRun) int { return a.At.Compare(b.At.Time) })
	return wire.List[wire.NextRun]{Items: runs[:min(len(runs), limit)]}, nil
}

// nextOnWorkingDays returns the next runs of the schedules with a calendar that wake soonest.
func nextOnWorkingDays(tx *store.Tx, namespace string) ([]wire.NextRun, error) {
	wakes, err := nextToWake(tx, namespace, `calendar <> ''`, calendarSample)
	if err != nil {
		return nil, err
	}
	planner := newPlanner(tx)
	var runs []wire.NextRun
	for _, wake := range wakes {
		d, err := catalog.Find(tx, namespace, keyOf(wake.Schedule))
		if err != nil {
			return nil, err
		}
		if d == nil {
			continue
		}
		p, err := planner.compile(d)
		if err != nil {
			continue // it cannot run, and its warning says so
		}
		plannedAt := wake.At.UnixMilli() - p.delay
		if next := p.due(p.nextRun(plannedAt - 1)); next != never {
			runs = append(runs, wire.NextRun{Schedule: d.Name, At: wire.UnixMilli(next)})
		}
	}
	return runs, nil
}

// nextToWake returns when each of the schedules that a condition picks is next ticked, soonest first.
func nextToWake(tx *store.Tx, namespace, condition string, limit int) ([]wire.NextRun, error) {
	query := `
		SELECT (SELECT name FROM definitions WHERE id = s.id), next_at FROM schedules s
		WHERE next_at > 0 AND next_at < $2 AND namespace = $1 AND trouble = '' AND ` + condition + `
		ORDER BY next_at LIMIT $3`
	var found []wire.NextRun
	err := tx.Query(query, store.Args{namespace, int64(never), limit}, func(row store.Row) error {
		var name string
		var at int64
		if err := row.Scan(&name, &at); err != nil {
			return err
		}
		found = append(found, wire.NextRun{Schedule: name, At: wire.UnixMilli(at)})
		return nil
	})
	return found, err
}
