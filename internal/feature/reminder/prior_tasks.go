package reminder

import (
	"cmp"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

// priorTasks is a locked reminder's tasks as they stood before a change.
type priorTasks struct {
	policy *policy
	// tasks has the newest first.
	tasks []*task.Record
	// slots and open are by the task's number.
	slots map[int64]int
	open  map[int64]bool
}

// readPriorTasks begins a change that keeps the due time. It comes before anything in the reminder is changed, and gives it histories if it has none.
func (w *work) readPriorTasks(r *reminder, tasks []*task.Record) (*priorTasks, error) {
	followed, err := w.version(w.tx, r.policy, r.version)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(tasks, func(a, b *task.Record) int {
		return cmp.Or(cmp.Compare(stepOf(b).Plan, stepOf(a).Plan), cmp.Compare(stepOf(b).Number, stepOf(a).Number))
	})
	slots, err := w.slotsOf(r, followed, tasks)
	if err != nil {
		return nil, err
	}
	c := &priorTasks{policy: followed, tasks: tasks, slots: slots, open: map[int64]bool{}}
	for _, t := range tasks {
		c.open[t.Seq] = t.End == ""
	}
	if len(r.Histories) > 0 {
		return c, nil
	}
	return c, w.reconstructHistories(r, c)
}

// reconstructHistories gives histories to a reminder that has not changed since it was set, or since release 1.0.0. Its older tasks may have been pruned.
func (w *work) reconstructHistories(r *reminder, c *priorTasks) error {
	r.Histories = map[string]history{}
	// A calendar that has been deleted since leaves every day a working day.
	days, _ := w.calendars.Find(r.namespace, c.policy.Calendar)
	for i, to := range r.everyone() {
		zone, err := w.plannedZone(r, to, c.tasks)
		if err != nil {
			return err
		}
		h := allowedHours{zone, c.policy.quiet, days}
		planned := c.policy.planSteps(r.dueAt, h, i >= len(r.To))
		r.Histories[to.Name] = r.presumedHistory(to.Name, fit(planned, r.dueAt, r.createdAt, h, history{}, 0), w.tx.Now())
	}
	for _, t := range c.tasks {
		slot, placed := c.slots[t.Seq]
		if !placed {
			continue
		}
		name := stepOf(t).To
		past := r.Histories[name]
		planned := stepOf(t).Version == r.version && (r.state == wire.ReminderOpen || past.state(slot) == slotUnplanned)
		if planned || cameDue(t) {
			past.set(slot, slotUsed)
		}
		r.Histories[name] = past
	}
	return nil
}

// presumedHistory is a person's history if none of the tasks is left that were made of these rungs when the reminder was set.
func (r *reminder) presumedHistory(name string, steps []plannedStep, now int64) (past history) {
	finished, snoozedUntil := r.state != wire.ReminderOpen, r.People[name].SnoozedUntil
	past.set(snoozeEndSlot, slotUsed)
	if finished && snoozedUntil > r.updatedAt {
		past.set(snoozeEndSlot, slotOwed)
	}
	for _, step := range steps {
		switch {
		case step.end == wire.Skipped:
			past.set(step.slot, slotSkipped)
		case finished && step.at > r.updatedAt:
			past.set(step.slot, slotOwed)
		case now < step.at && step.at <= snoozedUntil:
			past.set(step.slot, slotSkipped)
		default:
			past.set(step.slot, slotUsed)
		}
	}
	return past
}

// plannedZone is the zone of a person's newest task, or else the one that they have now.
func (w *work) plannedZone(r *reminder, to recipient, tasks []*task.Record) (*time.Location, error) {
	for _, t := range tasks {
		if stepOf(t).To == to.Name {
			return timeparse.Zone(cmp.Or(stepOf(t).Zone, "UTC"))
		}
	}
	known, err := findContacts(w.tx, r.namespace, []string{to.Name})
	if err != nil {
		return nil, err
	}
	contact := cmp.Or(known.of(to), new(wire.Contact))
	return timeparse.Zone(cmp.Or(contact.Zone, r.Zone, "UTC"))
}

// updateHistories brings the histories up to date with the tasks, once all that the change withdraws have ended.
func (c *priorTasks) updateHistories(r *reminder) {
	type place struct {
		to   string
		slot int
	}
	judged := map[place]bool{}
	for _, t := range c.tasks {
		step := stepOf(t)
		if step.Fallback {
			continue
		}
		past := r.Histories[step.To]
		gone := cameDue(t) || t.Unknown
		if gone {
			past.ToldAt = max(past.ToldAt, min(step.At, t.DueAt))
		}
		slot, placed := c.slots[t.Seq]
		// The history has followed an older version's task through each edit since, which tells more than its slot does.
		older := step.Version != r.version || step.Plan < past.CreditedPlan
		earlierSnooze := slot == snoozeEndSlot && step.Plan < r.People[step.To].SnoozePlan
		placed = placed && !older && !earlierSnooze
		switch {
		case !placed:
		case gone:
			past.set(slot, slotUsed)
		case judged[place{step.To, slot}]:
		case t.End == wire.Skipped:
			past.set(slot, slotSkipped)
		case c.open[t.Seq] || untouched(t):
			past.set(slot, slotOwed)
		}
		if placed {
			judged[place{step.To, slot}] = true
		}
		r.Histories[step.To] = past
	}
}

// untouched reports that no caller has changed a task, and that it was never tried. If it is cancelled, its reminder withdrew it.
func untouched(t *task.Record) bool { return t.Version == 1 && t.Attempts == 0 }
