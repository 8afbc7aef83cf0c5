package reminder

import (
	"cmp"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

// priorTasks holds a locked reminder's tasks as they were before a change.
type priorTasks struct {
	// policy is the version that the reminder followed.
	policy *policy
	// tasks has the newest first.
	tasks []*task.Record
	// slots and open are keyed by task number.
	slots map[int64]int
	open  map[int64]bool
}

// readPriorTasks begins a change that keeps the due time. It must be called before anything in the reminder is changed.
// If the reminder has no histories yet, it gives it some.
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
	prior := &priorTasks{policy: followed, tasks: tasks, slots: slots, open: map[int64]bool{}}
	for _, t := range tasks {
		prior.open[t.Seq] = t.End == ""
	}
	if len(r.Histories) > 0 {
		return prior, nil
	}
	return prior, w.reconstructHistories(r, prior)
}

// reconstructHistories is for a reminder that has not changed since it was set, or since release 1.0.0.
// Its older tasks may have been pruned, so this works out its first plan again, and then corrects that by the tasks that are left.
func (w *work) reconstructHistories(r *reminder, prior *priorTasks) error {
	r.Histories = map[string]history{}
	// If the calendar has been deleted since, every day counts as a working day.
	days, _ := w.calendars.Find(r.namespace, prior.policy.Calendar)
	for i, to := range r.everyone() {
		zone, err := w.plannedZone(r, to, prior.tasks)
		if err != nil {
			return err
		}
		hours := allowedHours{zone, prior.policy.quiet, days}
		onlyEscalated := i >= len(r.To)
		steps := prior.policy.planSteps(r.dueAt, hours, onlyEscalated)
		steps = fit(steps, r.dueAt, r.createdAt, hours, history{}, 0)
		r.Histories[to.Name] = r.presumedHistory(to.Name, steps, w.tx.Now())
	}
	for _, t := range prior.tasks {
		slot, hasSlot := prior.slots[t.Seq]
		if !hasSlot {
			continue
		}
		step := stepOf(t)
		past := r.Histories[step.To]
		stillPlanned := step.Version == r.version && (r.state == wire.ReminderOpen || past.state(slot) == slotUnplanned)
		if stillPlanned || cameDue(t) {
			past.set(slot, slotUsed)
		}
		r.Histories[step.To] = past
	}
	return nil
}

// presumedHistory returns a person's history as the reminder alone tells it. steps are those that were planned when it was set.
func (r *reminder) presumedHistory(name string, steps []plannedStep, now int64) history {
	finished := r.state != wire.ReminderOpen
	snoozedUntil := r.People[name].SnoozedUntil
	var past history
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

// updateHistories records what became of the tasks. It must be called after the change has withdrawn those that it does not want.
func (prior *priorTasks) updateHistories(r *reminder) {
	type personSlot struct {
		to   string
		slot int
	}
	seen := map[personSlot]bool{}
	for _, t := range prior.tasks {
		step := stepOf(t)
		if step.Fallback {
			continue
		}
		past := r.Histories[step.To]
		used := cameDue(t) || t.Unknown
		if used {
			past.ToldAt = max(past.ToldAt, min(step.At, t.DueAt))
		}
		if slot, found := prior.currentSlot(r, t); found {
			// The newest task of a slot decides, unless an older one has used the slot.
			key := personSlot{step.To, slot}
			isNewest := !seen[key]
			seen[key] = true
			switch {
			case used:
				past.set(slot, slotUsed)
			case isNewest && t.End == wire.Skipped:
				past.set(slot, slotSkipped)
			case isNewest && (prior.open[t.Seq] || untouched(t)):
				past.set(slot, slotOwed)
			}
		}
		r.Histories[step.To] = past
	}
}

// currentSlot returns a task's slot, if the task still tells the state of that slot.
func (prior *priorTasks) currentSlot(r *reminder, t *task.Record) (slot int, found bool) {
	step := stepOf(t)
	slot, found = prior.slots[t.Seq]
	// The history has followed an older version's task through each edit since, so it knows better than the task's slot does.
	older := step.Version != r.version || step.Plan < r.Histories[step.To].CreditedPlan
	ofEarlierSnooze := slot == snoozeEndSlot && step.Plan < r.People[step.To].SnoozePlan
	return slot, found && !older && !ofEarlierSnooze
}

// untouched reports whether a task was never changed by a caller, and never tried. If it is cancelled, its reminder withdrew it.
func untouched(t *task.Record) bool { return t.Version == 1 && t.Attempts == 0 }
