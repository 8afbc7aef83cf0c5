package schedule

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/audit"
	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

// Run runs a schedule now, or runs an earlier run again. If that is under way, it is returned as it is.
func (s *Service) Run(ctx context.Context, actor audit.Actor, name string, wanted wire.ScheduleRunRequest) (shown wire.ScheduleRun, created bool, err error) {
	err = s.work(ctx, actor, name, func(r *request) error {
		at, err := r.plannedTime(wanted)
		if err != nil {
			return err
		}
		past, err := r.history(at, at+1)
		if err != nil {
			return err
		}
		if wanted.PlannedAt != "" && past.runs[at] == nil {
			return problem.Field("planned_at", "is not that of a run on record; see them with: duly schedule runs %s", r.Name)
		}
		if created = !slices.ContainsFunc(past.runs[at], inState("")); created {
			r.cause, r.held = wire.TriggerManual, r.Overlap != overlapAllow
			r.log("run", "planned at "+wire.UnixMilli(at).String())
			if err := r.redo(past, []int64{at}, "run", func(*run) bool { return true }); err != nil {
				return err
			}
		}
		rows, err := loadRuns(r.tx, withResult, `schedule = $1 AND planned_at = $2`, r.ID, at)
		if err != nil || len(rows) == 0 {
			return cmp.Or(err, problem.Conflict("that run's task is still open, though the run has been pruned; wait for it to end"))
		}
		runs, err := show(r.tx, r.Definition, rows)
		shown = runs[0]
		return err
	})
	return shown, created, err
}

func inState(states ...wire.State) func(*run) bool {
	return func(r *run) bool { return slices.Contains(states, r.state) }
}

func (r *request) plannedTime(wanted wire.ScheduleRunRequest) (int64, error) {
	switch {
	case wanted.BusinessDate != "" && wanted.PlannedAt != "":
		return 0, problem.Field("planned_at", "cannot stand beside business_date; give one of the two")
	case wanted.BusinessDate != "":
		return r.lastOn(wanted.BusinessDate)
	case wanted.PlannedAt != "":
		at, err := timeparse.Instant(wanted.PlannedAt, r.zone)
		if err != nil {
			return 0, problem.Field("planned_at", "%s", err)
		}
		return at.UnixMilli(), nil
	}
	at := r.tx.Now()
	underWay, err := r.tx.Get(`SELECT planned_at FROM runs WHERE schedule = $1 AND state = '' AND cause = $2 AND business_date = $3
		ORDER BY schedule, held, cause LIMIT 1`, store.Args{r.ID, string(wire.TriggerManual), r.businessDate(at)}, &at)
	// A new run must not take the instant of another.
	for taken := !underWay; taken && err == nil; {
		if taken, err = r.tx.Get(`SELECT shard FROM runs WHERE `+thisShard, store.Args{r.ID, at, int64(0)}, new(int64)); taken || r.occursAt(at) {
			at, taken = at-1, true
		}
	}
	return at, err
}

// lastOn returns the planned time of a day's last run: one on record, or else an occurrence that has passed.
// A day with neither gets a run that is planned at its start, so that two requests for it are one.
func (r *request) lastOn(businessDate string) (int64, error) {
	date, err := time.Parse(time.DateOnly, businessDate)
	if err != nil || date.Year() < 1971 {
		return 0, problem.Field("business_date", "%s is not a date from 1971 on; write it like 2027-03-01", problem.Quote(businessDate))
	}
	from, to := r.day(date)
	if from > r.tx.Now() {
		return 0, problem.Field("business_date", "has not begun in %s; to run the schedule now, leave it out", r.zone)
	}
	last := int64(0)
	_, _ = r.tx.Get(`SELECT coalesce(max(planned_at), 0) FROM runs WHERE schedule = $1 AND planned_at >= $2 AND planned_at < $3`,
		store.Args{r.ID, from, to}, &last) // its error is the next one's too
	ranges, err := r.rangesIn(from, to)
	for _, span := range ranges {
		for _, at := range span.occurrences() {
			if at >= from && at < to {
				last = max(last, at)
			}
		}
	}
	if last != 0 {
		return last, err
	}
	// The last occurrence is the least time after which there is none.
	to = min(to-1, r.row.position)
	low, high := from, to
	for low < high {
		if middle := low + (high-low)/2; r.nextRun(middle) > to {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low, err
}
