package reminder

import (
	"cmp"
	"context"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// ending is how a reminder was marked done or cancelled. It outlasts later changes that leave the reminder so.
type ending struct {
	At int64  `json:"at"`
	By string `json:"by"`
	// ByScan says that no person did it.
	ByScan bool `json:"by_scan,omitzero"`
	// Credited is where the funnel has counted it as done, if anywhere.
	Credited *funnelPlace `json:"credited,omitempty"`
}

// ended is for a reminder that is not open. Under release 1.0.0, finishing one was always its last change.
func (r *reminder) ended() *ending {
	return cmp.Or(r.Ending, &ending{At: r.updatedAt, By: r.updatedBy})
}

// Finish marks a reminder done or cancelled, and stops every step that has not started.
func (s *Service) Finish(ctx context.Context, actor audit.Actor, id string, state wire.ReminderState) (wire.Reminder, error) {
	return s.change(ctx, actor, id, func(w *work, r *reminder) error { return w.finish(r, state, nil) })
}

// finish credits done to a task, or else to the last one that was sent.
func (w *work) finish(r *reminder, state wire.ReminderState, credited *task.Record) error {
	if r.state == state {
		return nil
	} else if r.state != wire.ReminderOpen {
		return notOpen(r)
	}
	tasks, err := tasksOf(w.tx, []*reminder{r}, 0)
	if err != nil {
		return err
	}
	earlier, err := w.readPriorTasks(r, tasks[r.seq])
	if err != nil {
		return err
	}
	sent, err := sentAmong(w.tx, earlier.tasks)
	if err != nil {
		return err
	}
	if credited == nil && len(sent) > 0 {
		credited = slices.MaxFunc(sent, func(a, b *task.Record) int { return cmp.Compare(stepOf(a).At, stepOf(b).At) })
	}
	r.state, r.Ending = state, &ending{At: w.tx.Now(), By: w.actor.Signature(), ByScan: w.byScan}
	if state == wire.ReminderDone && credited != nil {
		place := placeOf(credited.Owner, stepOf(credited))
		w.tallyAt(place, countDone, 1)
		r.Ending.Credited = &place
	}
	if err := w.withdraw(earlier.tasks, map[int64]*reminder{r.seq: r}); err != nil {
		return err
	}
	earlier.updateHistories(r)
	w.saveChanged(r)
	return nil
}

func notOpen(r *reminder) error {
	return problem.Conflict("the reminder %s was marked %s by %s; reopen it first", problem.Quote(r.id), r.state, audit.Label(r.ended().By))
}

// Reopen undoes a done or a cancel. The steps that were stopped are planned again, by the policy as it is now, and none that was sent.
func (s *Service) Reopen(ctx context.Context, actor audit.Actor, id string) (wire.Reminder, error) {
	return s.change(ctx, actor, id, (*work).reopen)
}

func (w *work) reopen(r *reminder) error {
	if r.state == wire.ReminderOpen {
		return nil
	}
	p, err := w.currentPolicy(r.policy)
	if err != nil {
		return err
	}
	if p.Deleted {
		return problem.Conflict("the policy %s has been deleted; bring it back with: duly rollback policy %s", problem.Quote(p.Name), p.Name)
	}
	known, err := findContacts(w.tx, r.namespace, r.definedNames(nil))
	if err != nil {
		return err
	}
	next, err := w.planFor(p, r.dueAt, &r.content, known)
	if err != nil {
		return err
	}
	return w.replan([]replanning{{reminder: r, next: next, change: func() { w.undoEnding(r) }}})
}

// undoEnding opens a reminder for the same due time, so it was not done after all.
func (w *work) undoEnding(r *reminder) {
	if place := r.ended().Credited; place != nil {
		w.tallyAt(*place, countDone, -1)
	}
	r.state, r.Ending = wire.ReminderOpen, nil
}

// reopens reports that a setting which changes a finished reminder also opens it. What a person did holds against a scan.
func (s *upsert) reopens() bool {
	switch r := s.row; {
	case r == nil || r.state == wire.ReminderOpen:
		return false
	case !s.keepsDueTime():
		return true
	case r.state == wire.ReminderDone:
		return false
	}
	return s.wish == nil || !s.wish.FromScan || s.undoesCancel()
}

// undoesCancel reports that a wish opens a cancelled reminder even if nothing in it has changed. A scan undoes only what a scan did.
func (s *upsert) undoesCancel() bool {
	if s.wish == nil || s.row.state != wire.ReminderCancelled {
		return false
	}
	if !s.wish.FromScan {
		return s.wish.Reopen
	}
	ended := s.row.ended()
	return ended.ByScan || ended.By == s.by
}
