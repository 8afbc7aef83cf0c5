package schedule

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// replayChunk is how many tasks one transaction of a replay makes, unless a single run has more.
const replayChunk = 100

// dismissChunk is how many runs one transaction dismisses. They make one range, and no tasks.
const dismissChunk = 2000

// passedOver is the condition that a row of runs is a range which expired, for the targets $2, and reaches into the times from $3 up to $4.
const passedOver = `through > 0 AND through >= $3 AND planned_at < $4 AND state = 'expired' AND target {in $2}`

// ReplayUnmade implements task.Replayer: it backfills, or dismisses, the runs that were passed over in ranges.
// A run that has been made is cut out of its range, so a replay that was cut short goes on where it stopped.
func (s *Service) ReplayUnmade(ctx context.Context, actor audit.Actor, wanted task.Unmade) (tasks int, err error) {
	var names []string
	err = s.db.Read(ctx, func(tx *store.Tx) error {
		var ids []int64
		ids, names, err = passingOver(tx, actor.Namespace, wanted)
		if err == nil && actor.Scope != nil && !wanted.Dismiss {
			ids, names, err = sendingWithin(tx, actor.Scope, ids)
		}
		if tasks = 0; err != nil || !wanted.DryRun || len(ids) == 0 {
			return err
		}
		return eachRun(tx, withoutResult, `schedule {in $1} AND `+passedOver, store.Args{ids, wanted.Targets, wanted.From, wanted.To}, func(span *run) error {
			tasks += len(span.between(wanted.From, wanted.To)) * int(span.shards)
			return nil
		})
	})
	for i := 0; i < len(names) && err == nil && !wanted.DryRun; i++ {
		var made int
		made, err = s.replay(ctx, actor, names[i], wanted)
		tasks += made
	}
	return tasks, err
}

// passingOver finds the schedules with ranges that may be wanted. Deleted ones are left as they are.
func passingOver(tx *store.Tx, namespace string, wanted task.Unmade) (ids []int64, names []string, err error) {
	err = tx.Query(`
		SELECT id, name FROM definitions d WHERE namespace = $1 AND kind = $5 AND NOT deleted AND ($6 = '' OR name = $6)
			AND (SELECT TRUE FROM runs WHERE schedule = d.id AND `+passedOver+` ORDER BY schedule, through LIMIT 1) ORDER BY name`,
		store.Args{namespace, wanted.Targets, wanted.From, wanted.To, string(wire.KindSchedule), wanted.Name}, func(row store.Row) error {
			ids, names = append(ids, 0), append(names, "")
			return row.Scan(&ids[len(ids)-1], &names[len(names)-1])
		})
	return ids, names, err
}

// sendingWithin keeps the schedules whose present target is in a scope, since that is where their replayed runs would go.
func sendingWithin(tx *store.Tx, within *scope.Scope, among []int64) (ids []int64, names []string, err error) {
	if len(among) == 0 {
		return nil, nil, nil
	}
	schedules, err := catalog.ByIDs(tx, among)
	for _, d := range schedules {
		if p, fault := compile(d); fault == nil && within.Has(wire.KindTarget, p.Target) {
			ids, names = append(ids, d.ID), append(names, d.Name)
		}
	}
	return ids, names, err
}

func (s *Service) replay(ctx context.Context, actor audit.Actor, name string, wanted task.Unmade) (tasks int, err error) {
	action := "replay"
	if wanted.Dismiss {
		action = "cancel"
	}
	for wanted.From < wanted.To {
		var made int
		var next int64
		err := s.work(ctx, actor, name, func(r *request) (err error) {
			if made, next, err = r.replayFirst(wanted); tasks == 0 && made > 0 {
				r.log(action, "the runs that were passed over before "+wire.UnixMilli(wanted.To).String())
			}
			return err
		})
		if p, ok := errors.AsType[*wire.Problem](err); ok && p.Status == http.StatusNotFound {
			break // it has been deleted meanwhile
		}
		if err != nil {
			return tasks, fmt.Errorf("%s what the schedule %s passed over: %w", action, name, err)
		}
		tasks, wanted.From = tasks+made, next
	}
	return tasks, nil
}

// replayFirst makes a chunk of the earliest runs that are wanted, and returns the time from which to go on.
func (r *request) replayFirst(wanted task.Unmade) (tasks int, next int64, err error) {
	spans, err := loadRuns(r.tx, withoutResult, `schedule = $1 AND `+passedOver+` ORDER BY schedule, through LIMIT 1`,
		r.ID, wanted.Targets, wanted.From, wanted.To)
	if err != nil || len(spans) == 0 {
		return 0, wanted.To, err
	}
	times := spans[0].between(wanted.From, wanted.To)
	if len(times) == 0 { // the window lies between two occurrences
		return 0, wanted.To, nil
	}
	runs := min(replayChunk, maxRunBytes/max(1, len(r.Payload))) / r.order.shards
	if wanted.Dismiss {
		runs = dismissChunk
	}
	times = times[:min(len(times), max(1, runs))]
	next = times[len(times)-1] + 1
	past, err := r.history(times[0], next)
	if err != nil {
		return 0, next, err
	}
	times = slices.DeleteFunc(times, func(at int64) bool { return !past.runs[at][0].isRange() })
	if wanted.Dismiss {
		return len(times) * int(spans[0].shards), next, r.dismiss(spans[0], times)
	}
	r.cause, r.held = wire.TriggerBackfill, true
	return len(times) * int(spans[0].shards), next, r.redo(past, times, "replay", inState(wire.Expired))
}

// dismiss moves these occurrences out of their range, into one that is cancelled.
func (r *request) dismiss(span *run, times []int64) error {
	if len(times) == 0 {
		return nil
	}
	dismissed, ending := span.spanning(times, &r.timing), task.Ending{End: span.state, Reason: i18n.TODO(span.reason)}.Dismissed(r.actor.Label())
	dismissed.state, dismissed.reason = ending.End, ending.Reason.TODO()
	for _, at := range times {
		r.journal.Count(r.ID, span.target, at, span.ending(), -span.shards)
		r.journal.Count(r.ID, span.target, at, dismissed.ending(), span.shards)
	}
	r.cutOut(span, times)
	r.ranges = append(r.ranges, dismissed)
	return r.write([]*progress{r.row})
}

// between returns a range's occurrences from one time up to another.
func (r *run) between(from, to int64) []int64 {
	return slices.DeleteFunc(r.occurrences(), func(at int64) bool { return at < from || at >= to })
}
