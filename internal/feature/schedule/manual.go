package schedule

import (
	"context"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// Run runs a schedule now, or runs an earlier run again. If that run is under way, no second one is made.
func (s *Service) Run(
	ctx context.Context, actor audit.Actor, name string, wanted wire.ScheduleRunRequest,
) (shown wire.ScheduleRun, created bool, err error) {
	err = s.withSchedule(ctx, actor, name, func(r *request) error {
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
		created = !slices.ContainsFunc(past.runs[at], (*run).isOpen)
		if created {
			err = r.runByHand(past, at)
		} else {
			err = r.retryNow(at)
		}
		if err != nil {
			return err
		}
		shown, err = r.showRunAt(at)
		return err
	})
	return shown, created, err
}

func (r *request) runByHand(past history, plannedAt int64) error {
	r.trigger = wire.TriggerManual
	r.held = r.Overlap != overlapAllow
	r.audit("run", i18n.Say("planned at %s", wire.UnixMilli(plannedAt)))
	everyShard := func(*run) bool { return true }
	return r.redo(past, []int64{plannedAt}, "run", everyShard)
}

func (r *request) showRunAt(plannedAt int64) (wire.ScheduleRun, error) {
	rows, err := loadRuns(r.tx, withResult, `schedule = $1 AND planned_at = $2`, r.ID, plannedAt)
	if err != nil {
		return wire.ScheduleRun{}, err
	}
	if len(rows) == 0 {
		return wire.ScheduleRun{}, problem.Conflict("that run's task is still open, though the run has been pruned; wait for it to end")
	}
	runs, err := showRuns(r.tx, r.Definition, rows)
	if err != nil {
		return wire.ScheduleRun{}, err
	}
	return runs[0], nil
}

// retryNow ends the wait of a run's tasks for their next attempts. A held run still waits for its turn.
func (r *request) retryNow(plannedAt int64) error {
	started, err := r.lockWaiting(`schedule = $1 AND planned_at = $2 AND NOT held`, r.ID, plannedAt)
	if err != nil {
		return err
	}
	for _, t := range started {
		r.journal.Reschedule(t, min(t.RunAt, r.tx.Now()))
	}
	return r.journal.Write()
}
