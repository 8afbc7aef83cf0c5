package reminder

import (
	"cmp"
	"context"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// ending records how a reminder was marked done or cancelled. It is kept through later changes that do not reopen the reminder.
type ending struct {
	At int64  `json:"at"`
	By string `json:"by"`
	// ByScan says that a scan did it, and not a person.
	ByScan bool `json:"by_scan,omitzero"`
	// Credited is where the funnel has counted the reminder as done, if it has.
	Credited *funnelPlace `json:"credited,omitempty"`
}

// ended returns the ending of a reminder that is not open.
// Release 1.0.0 stored none, but there a reminder's last change was always the one that finished it.
func (r *reminder) ended() *ending {
	if r.Ending != nil {
		return r.Ending
	}
	return &ending{At: r.updatedAt, By: r.updatedBy}
}

// Finish marks a reminder done or cancelled, and stops every step that has not started.
func (s *Service) Finish(ctx context.Context, actor audit.Actor, id string, state wire.ReminderState) (wire.Reminder, error) {
	return s.change(ctx, actor, id, func(w *work, r *reminder) error { return w.finish(r, state, nil) })
}

// finish marks a locked reminder done or cancelled.
// The funnel credits a done to the given task, or if that is nil, to the last one that was sent.
func (w *work) finish(r *reminder, state wire.ReminderState, credited *task.Record) error {
	if r.state == state {
		return nil
	}
	if r.state != wire.ReminderOpen {
		return notOpen(r)
	}
	tasks, err := tasksOf(w.tx, []*reminder{r}, 0)
	if err != nil {
		return err
	}
	prior, err := w.readPriorTasks(r, tasks[r.seq])
	if err != nil {
		return err
	}
	sent, err := sentAmong(w.tx, prior.tasks)
	if err != nil {
		return err
	}
	if credited == nil && len(sent) > 0 {
		credited = slices.MaxFunc(sent, func(a, b *task.Record) int { return cmp.Compare(stepOf(a).At, stepOf(b).At) })
	}

	r.state = state
	r.Ending = &ending{At: w.tx.Now(), By: w.actor.Signature(), ByScan: w.byScan}
	if state == wire.ReminderDone && credited != nil {
		place := placeOf(credited.Owner, stepOf(credited))
		w.tallyAt(place, countDone, 1)
		r.Ending.Credited = &place
	}
	if err := w.withdraw(prior.tasks, map[int64]*reminder{r.seq: r}); err != nil {
		return err
	}
	prior.updateHistories(r)
	w.saveChanged(r)
	return nil
}

func notOpen(r *reminder) error {
	return problem.Conflict("the reminder %s was marked %s by %s; reopen it first",
		problem.Quote(r.id), i18n.Value(r.state), audit.SignerLabel(r.ended().By))
}

// Reopen undoes a done or a cancel. The steps that were stopped are planned again, by the policy as it is now.
// A step that was sent is not sent again.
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
		return problem.Conflict("the policy %s has been deleted; bring it back with: duly rollback policy %s",
			problem.Quote(p.Name), p.Name)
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

// undoEnding opens a reminder again for the same due time. It was not done after all, so the funnel's count is taken back.
func (w *work) undoEnding(r *reminder) {
	if place := r.ended().Credited; place != nil {
		w.tallyAt(*place, countDone, -1)
	}
	r.state = wire.ReminderOpen
	r.Ending = nil
}

// reopens reports whether an upsert that changes a finished reminder also opens it. A scan does not undo what a person did.
func (u *upsert) reopens() bool {
	switch {
	case u.row == nil || u.row.state == wire.ReminderOpen:
		return false
	case !u.keepsDueTime():
		return true
	case u.row.state == wire.ReminderDone:
		return false
	}
	fromScan := u.setRequest != nil && u.setRequest.FromScan
	return !fromScan || u.undoesCancel()
}

// undoesCancel reports whether a request opens a cancelled reminder even if nothing in it has changed. A scan undoes only a scan's cancel.
func (u *upsert) undoesCancel() bool {
	if u.setRequest == nil || u.row.state != wire.ReminderCancelled {
		return false
	}
	if !u.setRequest.FromScan {
		return u.setRequest.Reopen
	}
	ended := u.row.ended()
	return ended.ByScan || ended.By == u.by
}
