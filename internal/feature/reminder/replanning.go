package reminder

import (
	"cmp"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// reasonStepRemoved is for a waiting step that the new plan does not have.
var reasonStepRemoved = i18n.Say("its step was taken out of the plan")

// replanning is a locked reminder and its next plan. That plan replaces the waiting steps of the people whom it covers.
type replanning struct {
	*reminder
	next *plan
	// change, unless it is nil, changes the reminder itself. It is called once the reminder's history has been read.
	change func()
	// newDueTime says that the due time changes, so nothing that has happened so far counts.
	newDueTime bool
	// successors, if there are any, take over the steps that were waiting for the leavers.
	leavers, successors []string
	// toDayEnd says that the due time moves from the start of its day, where release 1.0.0 put a scan's date, to the end.
	toDayEnd bool

	// prior is nil if newDueTime is true.
	prior *priorTasks
	// unheard are the messages that the new plan sends again, since nobody has seen them.
	unheard []*task.Record
}

// replan replaces reminders' plans. A finished reminder gets no tasks: it only carries its histories over to the new plan's policy.
func (w *work) replan(replans []replanning) error {
	if len(replans) == 0 {
		return nil
	}
	tasks, err := w.beginPlans(replans)
	if err != nil {
		return err
	}
	bySeq := map[int64]*replanning{}
	for i, r := range replans {
		bySeq[r.seq] = &replans[i]
	}
	err = w.endTasks(tasks, func(t *task.Record) (wire.State, i18n.Text) { return w.replacement(bySeq[stepOf(t).Reminder], t) })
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

// beginPlans calls beginPlan for each reminder, and returns all their tasks. It writes only what their change functions write.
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

// beginPlan changes the reminder in memory, far enough that it can tell which of its tasks are still wanted.
func (w *work) beginPlan(r *replanning, tasks []*task.Record) (err error) {
	if r.newDueTime {
		r.People = nil
		r.Histories = map[string]history{}
		r.DuePlan = 0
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
	newPolicy := r.policy != r.next.ID
	if newPolicy && !r.newDueTime {
		r.DuePlan = cmp.Or(r.DuePlan, r.firstPlan)
	}
	if newPolicy || r.newDueTime {
		r.firstPlan = r.plan
		r.forgetReadingsBefore(r.plan - plansShown)
	}
	return nil
}

// replacement returns how a task ends to make way for the new plan, and why. The state is empty for a task that goes on.
func (w *work) replacement(r *replanning, t *task.Record) (wire.State, i18n.Text) {
	old := stepOf(t)
	person := slices.IndexFunc(r.next.recipients, func(to recipientPlan) bool { return to.Name == old.To })
	// A step that has come due, or may have been sent, goes on for as long as the reminder still wants it.
	underWay := old.Fallback || old.At <= w.tx.Now() || t.Unknown
	if r.newDueTime || person < 0 || underWay {
		return r.withdrawal(t.Terms)
	}
	slot, hasSlot := r.prior.slots[t.Seq]
	origins := w.slotOrigins(r.prior.policy, r.next.policy)
	continued := slices.ContainsFunc(r.next.recipients[person].steps, func(next plannedStep) bool { return origins[next.slot] == slot })
	if hasSlot && (continued || slot == snoozeEndSlot) {
		return wire.Cancelled, codeReplanned.Text()
	}
	return wire.Cancelled, reasonStepRemoved
}

// completePlan makes the new plan's tasks, and saves the reminder. The old plan's tasks must have been withdrawn.
func (w *work) completePlan(r *replanning) error {
	if !r.newDueTime {
		w.carryOverHistories(r)
	}
	if r.toDayEnd {
		for _, to := range r.next.recipients {
			r.Histories[to.Name] = r.Histories[to.Name].creditedByTime(to, r.plan, w.tx.Now())
		}
	}
	r.policy = r.next.ID
	r.version = r.next.Version
	r.shape = r.next.shape
	if r.state == wire.ReminderOpen {
		if err := w.makeTasks(r.reminder, r.next); err != nil {
			return err
		}
	}
	w.saveChanged(r.reminder)
	return nil
}

// carryOverHistories brings the histories up to date, and then puts them in the slots of the next plan's policy.
func (w *work) carryOverHistories(r *replanning) {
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
