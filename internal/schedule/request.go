package schedule

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/audit"
	"github.com/duly-scheduler/duly/internal/catalog"
	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

// request is a caller's work on one schedule, which it holds.
type request struct {
	*maker
	order
	actor audit.Actor
	row   *progress
}

// work first ticks the schedule, so that the request sees every occurrence that has come due.
func (s *Service) work(ctx context.Context, actor audit.Actor, name string, fn func(*request) error) error {
	const mostTicks = 8
	return s.db.Write(ctx, func(tx *store.Tx) error {
		j, err := s.tasks.Begin(tx)
		if err != nil {
			return err
		}
		d, err := catalog.FindLive(tx, actor.Namespace, keyOf(name))
		if err != nil {
			return err
		}
		rows, err := lockSchedules(tx, `id = $1 FOR UPDATE`, d.ID)
		if err != nil {
			return err
		}
		r := &request{maker: newMaker(j), actor: actor, row: rows[0]}
		for i := 0; err == nil && (i == 0 || (i < mostTicks && r.row.nextAt <= tx.Now())); i++ {
			err = r.tick(rows)
		}
		if err == nil {
			d, err = catalog.FindLive(tx, actor.Namespace, keyOf(name)) // as it is under the lock
		}
		if err == nil {
			r.plan, err = r.compile(d)
		}
		if err == nil {
			r.target, err = j.TargetNamed(d.Namespace, r.Target)
		}
		if err != nil {
			return err
		}
		r.by = actor.Name
		return fn(r)
	})
}

func (r *request) log(action, detail string) {
	audit.Record(r.tx, r.actor, wire.AuditEntry{Action: action, Kind: string(wire.KindSchedule), Name: r.Name, Version: r.Version, Detail: detail})
}

// Run runs a schedule now, or runs an earlier run again. If that is under way, it is returned as it is.
func (s *Service) Run(ctx context.Context, actor audit.Actor, name string, wanted wire.RunRequest) (shown wire.Run, created bool, err error) {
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

func (r *request) plannedTime(wanted wire.RunRequest) (int64, error) {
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

// Backfill queues the runs in a window that have not been delivered.
func (s *Service) Backfill(ctx context.Context, actor audit.Actor, name string, wanted wire.Backfill) (result wire.BackfillResult, err error) {
	if wanted.From == "" || wanted.To == "" {
		return result, problem.Field("from", "is required, and so is to; give the window of the runs' planned times")
	}
	err = s.work(ctx, actor, name, func(r *request) error {
		from, to, err := readWindow(wanted.From, wanted.To, wanted.Zone, r.zone)
		if err != nil {
			return err
		}
		if from <= 0 {
			return problem.Field("from", "is not after 1970 began; check the year")
		}
		if from <= r.row.forgotten {
			return problem.Field("from", "reaches runs that have been pruned, which may have been delivered; start after %s, or run each day by its business_date",
				wire.UnixMilli(r.row.forgotten))
		}
		past, err := r.history(from, to)
		if err == nil {
			err = r.addUnrecorded(past, from, min(to-1, r.row.position))
		}
		if err != nil {
			return err
		}
		var times []int64
		tasks := 0
		result = wire.BackfillResult{}
		undelivered := inState(wire.Dead, wire.Expired, wire.Skipped, wire.Cancelled, wire.Previewed)
		for _, at := range slices.Sorted(maps.Keys(past.runs)) {
			switch rows := past.runs[at]; {
			case slices.ContainsFunc(rows, inState(wire.Unconfirmed)):
				result.Unconfirmed++
			case !slices.ContainsFunc(rows, inState("")) && (len(rows) == 0 || slices.ContainsFunc(rows, undelivered)):
				times, tasks = append(times, at), tasks+max(len(rows), r.order.shards)
			default:
				result.Existing++
			}
		}
		if tasks > maxBackfill || tasks*len(r.Payload) > wire.MaxBatchBytes {
			return errWindowTooWide
		}
		if result.Created = len(times); wanted.DryRun || len(times) == 0 {
			return nil
		}
		r.cause, r.held = wire.TriggerBackfill, true
		r.log("backfill", fmt.Sprintf("%d runs from %s to %s", len(times), wire.UnixMilli(from), wire.UnixMilli(to)))
		return r.redo(past, times, "backfill", undelivered)
	})
	return result, err
}
