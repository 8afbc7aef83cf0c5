package schedule

import (
	"context"
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

var undelivered = inState(wire.Dead, wire.Expired, wire.Skipped, wire.Cancelled, wire.Previewed)

// Backfill queues the runs in a window that have not been delivered.
func (s *Service) Backfill(ctx context.Context, actor audit.Actor, name string, wanted wire.Backfill) (wire.BackfillResult, error) {
	var result wire.BackfillResult
	if wanted.From == "" || wanted.To == "" {
		return result, problem.Field("from", "is required, and so is to; give the window of the runs' planned times")
	}
	err := s.withSchedule(ctx, actor, name, func(r *request) (err error) {
		result, err = r.backfill(wanted)
		return err
	})
	return result, err
}

func (r *request) backfill(wanted wire.Backfill) (wire.BackfillResult, error) {
	from, to, err := r.backfillWindow(wanted)
	if err != nil {
		return wire.BackfillResult{}, err
	}
	past, err := r.history(from, to)
	if err != nil {
		return wire.BackfillResult{}, err
	}
	if err := r.addUnrecorded(past, from, min(to-1, r.row.position)); err != nil {
		return wire.BackfillResult{}, err
	}
	if err := r.dropMadeUp(past, from, to); err != nil {
		return wire.BackfillResult{}, err
	}
	times, result, err := r.pickUndelivered(past)
	if err != nil {
		return wire.BackfillResult{}, err
	}
	if wanted.DryRun || len(times) == 0 {
		return result, nil
	}
	r.trigger = wire.TriggerBackfill
	r.held = true
	r.audit("backfill", i18n.Say("%d runs from %s to %s", len(times), wire.UnixMilli(from), wire.UnixMilli(to)))
	return result, r.redo(past, times, "backfill", undelivered)
}

func (r *request) backfillWindow(wanted wire.Backfill) (from, to int64, err error) {
	from, to, err = field.Window(wanted.From, wanted.To, wanted.Zone, r.zone)
	if err != nil {
		return 0, 0, err
	}
	if from <= 0 {
		return 0, 0, problem.Field("from", "is not after 1970 began; check the year")
	}
	if from <= r.row.prunedThrough {
		return 0, 0, problem.Field("from",
			"reaches runs that have been pruned, which may have been delivered; start after %s, or run each day by its business_date",
			wire.UnixMilli(r.row.prunedThrough))
	}
	return from, to, nil
}

// pickUndelivered returns the planned times of the runs to make, in order. The result also counts those that are left alone.
func (r *request) pickUndelivered(past history) ([]int64, wire.BackfillResult, error) {
	var times []int64
	var result wire.BackfillResult
	tasks := 0
	for _, at := range slices.Sorted(maps.Keys(past.runs)) {
		rows := past.runs[at]
		open := slices.ContainsFunc(rows, (*run).isOpen)
		missing := len(rows) == 0 || slices.ContainsFunc(rows, undelivered)
		switch {
		case slices.ContainsFunc(rows, inState(wire.Unconfirmed)):
			result.Unconfirmed++
		case missing && !open:
			result.Created++
			times = append(times, at)
			tasks += max(len(rows), r.order.shards)
		default:
			result.Existing++
		}
	}
	if tasks > maxBackfill || tasks*len(r.Payload) > wire.MaxBatchBytes {
		return nil, wire.BackfillResult{}, errWindowTooWide
	}
	return times, result, nil
}

// addUnrecorded adds the occurrences up to last that have no rows: those from before the schedule was made, or from a pause.
// It leaves out a day that had a run at a time which the schedule no longer has. Otherwise moving 09:00 to 10:00 would run that day twice.
func (r *request) addUnrecorded(past history, from, last int64) error {
	neighbours, err := r.runsNextToWindow(from, last+1)
	if err != nil {
		return err
	}
	coveredDays := map[string]bool{}
	for at, rows := range past.runs {
		if !rows[0].extra && !r.occursAt(at) {
			coveredDays[r.businessDate(at)] = true
		}
	}
	for _, row := range neighbours {
		if !r.occursAt(row.plannedAt) {
			coveredDays[row.businessDate] = true
		}
	}
	examined := 0
	for at := r.nextRun(from - 1); at <= last; at = r.nextRun(at) {
		examined++
		if examined > maxBackfill {
			return errWindowTooWide
		}
		if past.runs[at] == nil && !coveredDays[r.businessDate(at)] {
			past.runs[at] = nil // a key without rows
		}
	}
	return nil
}

// runsNextToWindow returns the recorded occurrences just before a window and just after it, if they share a day with its ends.
func (r *request) runsNextToWindow(from, to int64) ([]*run, error) {
	const between = `schedule = $1 AND planned_at >= $2 AND planned_at < $3 AND NOT extra ORDER BY planned_at`
	dayStart, _ := r.dayOf(from)
	before, err := loadRuns(r.tx, withoutResult, between+` DESC LIMIT 1`, r.ID, dayStart, from)
	if err != nil {
		return nil, err
	}
	_, dayEnd := r.dayOf(to - 1)
	after, err := loadRuns(r.tx, withoutResult, between+` LIMIT 1`, r.ID, to, dayEnd)
	if err != nil {
		return nil, err
	}
	return append(before, after...), nil
}

// dropMadeUp leaves out each undelivered occurrence that an extra run followed on its day, before the next was due.
// The extra run counts in its place. The exception is an undelivered extra run beyond the window, since then neither would be made.
func (r *request) dropMadeUp(past history, from, to int64) error {
	_, dayEnd := r.dayOf(min(to-1, r.tx.Now()))
	extras, err := loadRuns(r.tx, withoutResult,
		`schedule = $1 AND planned_at >= $2 AND planned_at < $3 AND extra AND shard = 0`, r.ID, from, dayEnd)
	if err != nil {
		return err
	}
	for _, extra := range extras {
		dayStart, _ := r.dayOf(extra.plannedAt)
		at := r.lastPassed(dayStart, extra.plannedAt)
		rows := past.runs[at]
		missing := len(rows) == 0 || (!rows[0].extra && slices.ContainsFunc(rows, undelivered))
		extraCounts := extra.plannedAt < to || !undelivered(extra)
		if missing && extraCounts {
			delete(past.runs, at)
		}
	}
	return nil
}
