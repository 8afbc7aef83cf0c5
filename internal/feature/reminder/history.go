package reminder

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

// slotState is what has become of one slot for one person. These letters are stored.
type slotState = byte

const (
	// slotUnplanned has never been planned for them.
	slotUnplanned slotState = '-'
	// slotUsed has gone out, is going, was missed, or was cancelled by hand. It is never planned again.
	slotUsed slotState = 's'
	// slotSkipped is on record as skipped. It is planned again if its time comes to lie ahead.
	slotSkipped slotState = 'p'
	// slotOwed was withdrawn while it was waiting.
	slotOwed slotState = 'o'
)

// history is what has happened to a person under the present due time. The reminder keeps it, since it outlasts their tasks.
// A send does not write to the reminder, so a slot is noted as spent when it is planned, and becomes owed if its task is withdrawn.
type history struct {
	// Slots has a letter for each slot of the version of the policy that the reminder follows.
	Slots string `json:"fates"`
	// ToldAt is the time of their last message that came due, and LastAt that of the last one planned up to the due time.
	ToldAt int64 `json:"told_at,omitzero"`
	LastAt int64 `json:"last_at,omitzero"`
	// CreditedPlan is the plan that counted a message for another step than its task's. The slots of earlier tasks no longer tell what was sent.
	CreditedPlan int64 `json:"credited_plan,omitzero"`
}

func (past history) state(slot int) slotState {
	if slot < len(past.Slots) {
		return past.Slots[slot]
	}
	return slotUnplanned
}

func (past *history) set(slot int, f slotState) {
	fates := []byte(past.Slots)
	for len(fates) <= slot {
		fates = append(fates, slotUnplanned)
	}
	fates[slot] = f
	past.Slots = string(fates)
}

// notePlanned takes in the rungs that are about to become tasks.
func (past *history) notePlanned(steps []plannedStep, due int64) {
	past.LastAt = 0
	for _, r := range steps {
		if r.end == wire.Skipped {
			past.set(r.slot, slotSkipped)
			continue
		}
		past.set(r.slot, slotUsed)
		if r.at <= due && r.slot != snoozeEndSlot {
			past.LastAt = max(past.LastAt, r.at)
		}
	}
}

// carriedOver is the history in the slots of another version or policy.
func (past history) carriedOver(origins []int) history {
	fates := slices.Repeat([]byte{slotUnplanned}, len(origins))
	for slot, origin := range origins {
		if origin != unmatched {
			fates[slot] = past.state(origin)
		}
	}
	past.Slots = string(fates)
	return past
}

// creditedByTime counts a message for the skipped step on whose day it went out, and frees the later step that had displaced that one.
// With a due time at the start of its day, "0d at 09:00" was sent a day early, in the place of "1d at 09:00".
func (past history) creditedByTime(c recipientPlan, plan, now int64) history {
	steps := c.steps
	dayOf := func(at int64) string { return c.hours.local(at).Format(time.DateOnly) }
	displaced := slices.IndexFunc(steps, func(r plannedStep) bool {
		return r.at <= now && dayOf(r.at) == dayOf(past.ToldAt) && past.state(r.slot) == slotSkipped
	})
	early := slices.IndexFunc(steps, func(r plannedStep) bool { return r.at > now && past.state(r.slot) == slotUsed })
	if displaced >= 0 && early >= 0 && !steps[early].overdue {
		past.set(steps[displaced].slot, slotUsed)
		past.set(steps[early].slot, slotSkipped)
		past.CreditedPlan = plan
	}
	return past
}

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

// forgetUntold drops the histories of those who have been taken off the reminder before anything went out to them.
func (r *reminder) forgetUntold() {
	maps.DeleteFunc(r.Histories, func(name string, past history) bool {
		_, _, listed := r.recipient(name)
		return !listed && !past.wasTold()
	})
}

func (past history) wasTold() bool {
	for slot := snoozeEndSlot + 1; slot < len(past.Slots); slot++ {
		if past.Slots[slot] == slotUsed {
			return true
		}
	}
	return past.ToldAt != 0
}
