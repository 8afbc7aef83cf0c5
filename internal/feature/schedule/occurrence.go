package schedule

import (
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// plannedTime finds the run that a call by hand means. Such a run takes the planned time of an occurrence where it can.
// With a time of its own, it would leave that occurrence for a backfill or a replay to deliver again.
func (r *request) plannedTime(wanted wire.ScheduleRunRequest) (int64, error) {
	switch {
	case wanted.BusinessDate != "" && wanted.PlannedAt != "":
		return 0, problem.Field("planned_at", "cannot stand beside business_date; give one of the two")
	case wanted.BusinessDate != "":
		return r.timeOn(wanted.BusinessDate)
	case wanted.PlannedAt != "":
		at, err := timeparse.Instant(wanted.PlannedAt, r.zone)
		if err != nil {
			return 0, problem.Field("planned_at", "%s", err)
		}
		return at.UnixMilli(), nil
	}
	return r.timeNow()
}

// timeNow returns today's latest occurrence. If there is none, or it has been delivered, it returns a time for an extra run.
func (r *request) timeNow() (int64, error) {
	today := r.businessDate(r.tx.Now())
	underWay, err := r.manualUnderWay(today)
	if err != nil {
		return 0, err
	}
	if underWay != 0 {
		return underWay, nil
	}
	from, to := r.dayOf(r.tx.Now())
	latest, err := r.lastRecorded(from, to)
	if err != nil {
		return 0, err
	}
	// If today had a run at a time which the schedule no longer has, the new times do not count for today.
	if latest == 0 || r.occursAt(latest) {
		latest = max(latest, r.lastPassed(from, to))
	}
	if latest == 0 {
		return r.freeTime()
	}
	past, err := r.history(latest, latest+1)
	if err != nil {
		return 0, err
	}
	rows := past.runs[latest]
	if len(rows) == 0 || slices.ContainsFunc(rows, func(shard *run) bool { return shard.state != wire.Delivered }) {
		return latest, nil
	}
	return r.freeTime()
}

// timeOn returns a day's last occurrence: a recorded one, or else one that has passed. Without either it returns the time of
// the day's last extra run, or else the day's start. Two requests for one day therefore mean the same run.
func (r *request) timeOn(businessDate string) (int64, error) {
	date, err := time.Parse(time.DateOnly, businessDate)
	if err != nil || date.Year() < 1971 {
		return 0, problem.Field("business_date", "%s is not a date from 1971 on; write it like 2027-03-01", problem.Quote(businessDate))
	}
	from, to := r.day(date)
	if from > r.tx.Now() {
		return 0, problem.Field("business_date", "has not begun in %s; to run the schedule now, leave it out", r.zone)
	}
	underWay, err := r.manualUnderWay(businessDate)
	if err != nil {
		return 0, err
	}
	if underWay != 0 {
		return underWay, nil
	}
	recorded, err := r.lastRecorded(from, to)
	if err != nil {
		return 0, err
	}
	if recorded != 0 {
		return recorded, nil
	}
	if passed := r.lastPassed(from, to); passed != 0 {
		return passed, nil
	}
	var last int64
	_, err = r.tx.Get(`SELECT coalesce(max(planned_at), $2) FROM runs WHERE schedule = $1 AND planned_at >= $2 AND planned_at < $3`,
		store.Args{r.ID, from, to}, &last)
	return last, err
}

// manualUnderWay returns the planned time of an open run by hand for a business date, or 0.
func (r *request) manualUnderWay(businessDate string) (int64, error) {
	var at int64
	_, err := r.tx.Get(`
		SELECT planned_at FROM runs
		WHERE schedule = $1 AND state = '' AND cause = $2 AND business_date = $3
		ORDER BY schedule, held, cause LIMIT 1`,
		store.Args{r.ID, string(wire.TriggerManual), businessDate}, &at)
	return at, err
}

// lastRecorded returns the last recorded occurrence in a window, or 0.
func (r *request) lastRecorded(from, to int64) (int64, error) {
	var last int64
	_, err := r.tx.Get(`
		SELECT planned_at FROM runs
		WHERE schedule = $1 AND planned_at >= $2 AND planned_at < $3 AND NOT extra
		ORDER BY planned_at DESC LIMIT 1`,
		store.Args{r.ID, from, to}, &last)
	if err != nil {
		return 0, err
	}
	ranges, err := r.rangesIn(from, to)
	if err != nil {
		return 0, err
	}
	for _, span := range ranges {
		for _, at := range span.between(from, to) {
			last = max(last, at)
		}
	}
	return last, nil
}

// lastPassed returns the last occurrence in a window that the schedule has reached, recorded or not, or 0.
func (r *request) lastPassed(from, to int64) int64 {
	limit := min(to-1, r.row.position)
	if r.nextRun(from-1) > limit {
		return 0
	}
	// Occurrences can only be found forwards. So search for the earliest time that has none between it and the limit.
	low, high := from, limit
	for low < high {
		middle := low + (high-low)/2
		if r.nextRun(middle) > limit {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

// freeTime returns the present, or the nearest instant before it that no other run has.
func (r *request) freeTime() (int64, error) {
	for at := r.tx.Now(); ; at-- {
		taken, err := r.tx.Get(`SELECT shard FROM runs WHERE `+thisShard, store.Args{r.ID, at, int64(0)}, new(int64))
		if err != nil {
			return 0, err
		}
		if !taken && !r.occursAt(at) {
			return at, nil
		}
	}
}
