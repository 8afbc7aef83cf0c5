package sql

import (
	"context"
	"errors"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/userdb"
)

// scanZone is the scan's zone where the server would go by UTC in its place, and else nil.
func (r *reader) scanZone(ask source.Pass) *time.Location {
	now, _ := ask.Vars["now"].(time.Time)
	if !r.db.LacksZone() || now.Location().String() == "UTC" {
		return nil
	}
	return now.Location()
}

// dayZone is the zone in which a bound date begins, if the server has to be told.
// A query that also uses the time stays in UTC, since its columns without a zone are compared with that in UTC.
func (r *reader) dayZone(ask source.Pass) *time.Location {
	zone := r.scanZone(ask)
	if zone == nil {
		return nil
	}
	dates, times := r.statement.Moments(valuesOf(ask))
	if len(dates) == 0 || len(times) > 0 || r.statement.ReadsClock() {
		return nil
	}
	return zone
}

// CheckQuery implements source.Checker.
func (r *reader) CheckQuery(ctx context.Context, ask source.Pass) (wrong, err error) {
	empty, err := r.empty(ctx, ask)
	if userdb.IsMistake(err) {
		return problem.Field("query", "is refused by the database: %s; correct it, or first make what it names", err), nil
	}
	if err != nil {
		return nil, err
	}
	if _, wrong := r.layoutOf(empty); wrong != nil {
		return problem.Field("query", "%s", wrong), nil
	}
	for _, column := range empty.Columns[:len(empty.Columns)-len(r.compared)] {
		if column.NeedsZone() {
			return problem.Field("query", "the column %s %w", column.Name, userdb.ErrNoZone), nil
		}
	}
	if r.scanZone(ask) == nil || r.dayZone(ask) != nil {
		return nil, nil
	}
	dates, _ := r.statement.Moments(valuesOf(ask))
	comparisons, err := r.db.Comparisons(ctx, r.statement, valuesOf(ask), dates)
	for _, c := range comparisons {
		if c.HoldsInstants() {
			return problem.Field("query", "compares %s with a date, which would begin in UTC; give the source a zone", c.Name), nil
		}
	}
	return nil, err
}

// CheckComparisons implements source.Checker.
func (r *reader) CheckComparisons(ctx context.Context, ask source.Pass) (wrong, err error) {
	ctx, cancel := context.WithTimeout(ctx, r.query.Timeout)
	defer cancel()
	err = r.db.CheckNumbers(ctx, r.statement, valuesOf(ask))
	if errors.Is(err, userdb.ErrNumbersAsTime) {
		return problem.Field("query", `%s: in vars, "{{ now.Unix() }}"`, err), nil
	}
	return nil, err
}
