package schedule

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// replayChunk is how many tasks one transaction of a replay makes, unless a single run has more.
const replayChunk = 100

// dismissChunk is how many runs one transaction dismisses. They make one range, and no tasks.
const dismissChunk = 2000

// passedOverRange picks the ranges that expired, belong to the targets $2, and reach into the times from $3 up to $4.
const passedOverRange = `through > 0 AND through >= $3 AND planned_at < $4 AND state = 'expired' AND target {in $2}`

// ReplayUnmade implements task.Replayer. It backfills, or dismisses, the runs that were passed over in ranges.
// A run that has been made is cut out of its range, so a replay that was cut short goes on where it stopped.
func (s *Service) ReplayUnmade(ctx context.Context, actor audit.Actor, wanted task.Unmade) (tasks int, err error) {
	var schedules []scheduleRef
	err = s.db.Read(ctx, func(tx *store.Tx) (err error) {
		schedules, err = schedulesToReplay(tx, actor, wanted)
		if err != nil {
			return err
		}
		if wanted.DryRun {
			tasks, err = countPassedOver(tx, schedules, wanted)
		}
		return err
	})
	if err != nil || wanted.DryRun {
		return tasks, err
	}
	for _, schedule := range schedules {
		made, err := s.replay(ctx, actor, schedule.name, wanted)
		tasks += made
		if err != nil {
			return tasks, err
		}
	}
	return tasks, nil
}

type scheduleRef struct {
	id   int64
	name string
}

func idsOfRefs(schedules []scheduleRef) []int64 {
	ids := make([]int64, len(schedules))
	for i, schedule := range schedules {
		ids[i] = schedule.id
	}
	return ids
}

// schedulesToReplay finds the schedules with ranges that may be wanted. Deleted ones are left as they are.
func schedulesToReplay(tx *store.Tx, actor audit.Actor, wanted task.Unmade) ([]scheduleRef, error) {
	const query = `
		SELECT id, name FROM definitions d
		WHERE namespace = $1 AND kind = $5 AND NOT deleted AND ($6 = '' OR name = $6)
			AND (SELECT TRUE FROM runs WHERE schedule = d.id AND ` + passedOverRange + ` ORDER BY schedule, through LIMIT 1)
		ORDER BY name`
	args := store.Args{actor.Namespace, wanted.Targets, wanted.From, wanted.To, string(wire.KindSchedule), wanted.Name}
	var schedules []scheduleRef
	err := tx.Query(query, args, func(row store.Row) error {
		var schedule scheduleRef
		if err := row.Scan(&schedule.id, &schedule.name); err != nil {
			return err
		}
		schedules = append(schedules, schedule)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if actor.Scope == nil || wanted.Dismiss || len(schedules) == 0 {
		return schedules, nil
	}
	return sendingWithin(tx, actor.Scope, schedules)
}

// sendingWithin keeps the schedules whose present target is in a scope, since that is where their replayed runs would go.
func sendingWithin(tx *store.Tx, within *scope.Scope, schedules []scheduleRef) ([]scheduleRef, error) {
	definitions, err := catalog.ByIDs(tx, idsOfRefs(schedules))
	if err != nil {
		return nil, err
	}
	var kept []scheduleRef
	for _, d := range definitions {
		p, err := compile(d)
		if err == nil && within.Has(wire.KindTarget, p.Target) {
			kept = append(kept, scheduleRef{id: d.ID, name: d.Name})
		}
	}
	return kept, nil
}

// countPassedOver counts the tasks that a replay would make.
func countPassedOver(tx *store.Tx, schedules []scheduleRef, wanted task.Unmade) (int, error) {
	if len(schedules) == 0 {
		return 0, nil
	}
	tasks := 0
	args := store.Args{idsOfRefs(schedules), wanted.Targets, wanted.From, wanted.To}
	err := eachRun(tx, withoutResult, `schedule {in $1} AND `+passedOverRange, args, func(span *run) error {
		tasks += len(span.between(wanted.From, wanted.To)) * int(span.shards)
		return nil
	})
	return tasks, err
}

// replay works through one schedule's ranges, with a transaction for each chunk.
func (s *Service) replay(ctx context.Context, actor audit.Actor, name string, wanted task.Unmade) (tasks int, err error) {
	action := "replay"
	if wanted.Dismiss {
		action = "cancel"
	}
	for wanted.From < wanted.To {
		var made int
		var next int64
		err := s.withSchedule(ctx, actor, name, func(r *request) (err error) {
			made, next, err = r.replayFirst(wanted)
			if err != nil {
				return err
			}
			if tasks == 0 && made > 0 { // the whole replay gets one entry
				r.audit(action, i18n.Say("the runs that were passed over before %s", wire.UnixMilli(wanted.To)))
			}
			return nil
		})
		if p, ok := problem.As(err); ok && p.Status == http.StatusNotFound {
			break // it has been deleted meanwhile
		}
		if err != nil {
			// English only: a caller is shown the problem inside, and any other error goes to the log.
			return tasks, fmt.Errorf("%s what the schedule %s passed over: %w", action, name, err)
		}
		tasks += made
		wanted.From = next
	}
	return tasks, nil
}

// replayFirst makes a chunk of the earliest runs that are wanted, and returns the time from which to go on.
func (r *request) replayFirst(wanted task.Unmade) (tasks int, next int64, err error) {
	spans, err := loadRuns(r.tx, withoutResult, `schedule = $1 AND `+passedOverRange+` ORDER BY schedule, through LIMIT 1`,
		r.ID, wanted.Targets, wanted.From, wanted.To)
	if err != nil {
		return 0, 0, err
	}
	if len(spans) == 0 {
		return 0, wanted.To, nil
	}
	span := spans[0]
	times := span.between(wanted.From, wanted.To)
	if len(times) == 0 { // the window lies between two occurrences
		return 0, wanted.To, nil
	}
	times = times[:min(len(times), r.runsPerChunk(wanted))]
	next = times[len(times)-1] + 1
	past, err := r.history(times[0], next)
	if err != nil {
		return 0, 0, err
	}
	hasOwnRow := func(at int64) bool { return !past.runs[at][0].isRange() }
	times = slices.DeleteFunc(times, hasOwnRow)
	tasks = len(times) * int(span.shards)
	if wanted.Dismiss {
		return tasks, next, r.dismiss(span, times)
	}
	r.trigger = wire.TriggerBackfill
	r.held = true
	return tasks, next, r.redo(past, times, "replay", inState(wire.Expired))
}

func (r *request) runsPerChunk(wanted task.Unmade) int {
	if wanted.Dismiss {
		return dismissChunk
	}
	payloadsThatFit := maxRunBytes / max(1, len(r.Payload))
	tasks := min(replayChunk, payloadsThatFit)
	return max(1, tasks/r.order.shards)
}

// dismiss moves these occurrences out of their range, into one that is cancelled.
func (r *request) dismiss(span *run, times []int64) error {
	if len(times) == 0 {
		return nil
	}
	ending := task.Ending{End: span.state, Reason: span.reason}.Dismissed(r.actor.Label())
	dismissed := span.spanning(times, &r.timing)
	dismissed.state = ending.End
	dismissed.reason = ending.Reason
	for _, at := range times {
		r.journal.Count(r.ID, span.target, at, span.ending(), -span.shards)
		r.journal.Count(r.ID, span.target, at, dismissed.ending(), span.shards)
	}
	r.cutOut(span, times)
	r.ranges = append(r.ranges, dismissed)
	return r.write([]*scheduleRow{r.row})
}
