package reminder

import (
	"cmp"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/wire"
)

// reasonStepRemoved is that of a waiting step that the new plan has no place for.
const reasonStepRemoved = "its step was taken out of the plan"

// replanning is a locked reminder and its next plan, which replaces the waiting steps of the plan's own climbers.
type replanning struct {
	*reminder
	next *plan
	// change, unless it is nil, changes the reminder itself, once its history has been read.
	change func()
	// newDueTime is for a new due time, under which nothing has happened yet.
	newDueTime bool
	// successors, if any, take on the steps that were waiting for the leavers.
	leavers, successors []string
	// toDayEnd moves it from the start of its day, where release 1.0.0 put a scan's date.
	toDayEnd bool

	prior *priorTasks
	// unheard are the messages that the new plan sends again, since they have told nobody.
	unheard []*task.Record
}

// replan replaces reminders' plans. One that is finished only takes its history over to the new plan's policy.
func (w *work) replan(replans []replanning) error {
	if len(replans) == 0 {
		return nil
	}
	all, err := w.beginPlans(replans)
	if err != nil {
		return err
	}
	bySeq := map[int64]*replanning{}
	for i, r := range replans {
		bySeq[r.seq] = &replans[i]
	}
	err = w.endTasks(all, func(t *task.Record) (wire.State, string) { return w.replacement(bySeq[stepOf(t).Reminder], t) })
	if err != nil {
		return err
	}
	for i := range replans {
		if err := w.completePlan(&replans[i]); err != nil {
			return err
		}
	}
	return nil
}

// beginPlans returns the reminders' tasks. It writes nothing but what their own changes do.
func (w *work) beginPlans(replans []replanning) (all []*task.Record, err error) {
	rows := make([]*reminder, len(replans))
	for i, r := range replans {
		rows[i] = r.reminder
	}
	tasks, err := tasksOf(w.tx, rows, 0)
	if err != nil {
		return nil, err
	}
	for i, r := range replans {
		if err := w.beginPlan(&replans[i], tasks[r.seq]); err != nil {
			return nil, err
		}
		all = append(all, tasks[r.seq]...)
	}
	return all, nil
}

// beginPlan changes the reminder so far that it can tell which of its tasks still stand.
func (w *work) beginPlan(r *replanning, tasks []*task.Record) (err error) {
	if r.newDueTime {
		r.People, r.Histories, r.DuePlan = nil, map[string]history{}, 0
	} else {
		r.prior, err = w.readPriorTasks(r.reminder, tasks)
		if err != nil {
			return err
		}
		r.unheard, err = w.findUnheard(r)
		if err != nil {
			return err
		}
	}
	if r.change != nil {
		r.change()
	}
	r.plan++
	if !r.newDueTime && r.policy != r.next.ID {
		r.DuePlan = cmp.Or(r.DuePlan, r.firstPlan)
	}
	if r.newDueTime || r.policy != r.next.ID {
		r.firstPlan = r.plan
		r.forgetReadingsBefore(r.plan - plansShown)
	}
	return nil
}

// replacement says why a task gives way to the new plan, or gives empty strings. One that has come due, or may have been sent, goes on.
func (w *work) replacement(r *replanning, t *task.Record) (wire.State, string) {
	old := stepOf(t)
	climbing := slices.IndexFunc(r.next.recipients, func(c recipientPlan) bool { return c.Name == old.To })
	if r.newDueTime || climbing < 0 || old.Fallback || old.At <= w.tx.Now() || t.Unknown {
		return r.withdrawal(t.Terms)
	}
	slot, placed := r.prior.slots[t.Seq]
	origins := w.slotOrigins(r.prior.policy, r.next.policy)
	continued := slices.ContainsFunc(r.next.recipients[climbing].steps, func(next plannedStep) bool { return origins[next.slot] == slot })
	if placed && (continued || slot == snoozeEndSlot) {
		return wire.Cancelled, reasonReplanned
	}
	return wire.Cancelled, reasonStepRemoved
}

// completePlan follows the withdrawal of the old plan's tasks.
func (w *work) completePlan(r *replanning) error {
	if !r.newDueTime {
		r.prior.updateHistories(r.reminder)
		for _, name := range r.successors {
			for _, leaver := range r.leavers {
				r.Histories[name] = r.Histories[name].inheriting(r.Histories[leaver])
			}
		}
		w.oweUnheard(r)
		origins := w.slotOrigins(r.prior.policy, r.next.policy)
		for name, past := range r.Histories {
			r.Histories[name] = past.carriedOver(origins)
		}
		r.forgetUntold()
	}
	if r.toDayEnd {
		for _, c := range r.next.recipients {
			r.Histories[c.Name] = r.Histories[c.Name].creditedByTime(c, r.plan, w.tx.Now())
		}
	}
	r.policy, r.version, r.shape = r.next.ID, r.next.Version, r.next.shape
	if r.state == wire.ReminderOpen {
		if err := w.makeTasks(r.reminder, r.next); err != nil {
			return err
		}
	}
	w.saveChanged(r.reminder)
	return nil
}
