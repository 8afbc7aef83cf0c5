package reminder

import (
	"fmt"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// reasonReplanned also tells the tasks that a reminder's steps leave out.
const reasonReplanned = "the reminder was planned anew"

// withdrawal says why a task no longer stands, or gives empty strings.
func (r *reminder) withdrawal(terms *task.Terms) (wire.State, string) {
	step := stepIn(terms)
	if r == nil {
		return wire.Cancelled, "its reminder has been pruned"
	}
	to, _, listed := r.recipient(step.To)
	switch person := r.People[step.To]; {
	case step.Plan < r.firstPlan:
		return wire.Cancelled, reasonReplanned
	case r.state != wire.ReminderOpen:
		return wire.Cancelled, fmt.Sprintf("the reminder was marked %s by %s", r.state, audit.Label(r.ended().By))
	case !listed || (terms.Group != "" && !terms.Alone && terms.Group != fingerprint(to)):
		return wire.Cancelled, "the reminder is no longer for this person"
	case step.Plan < person.SnoozePlan:
		return wire.Cancelled, "snoozed until " + wire.UnixMilli(person.SnoozedUntil).String()
	case step.Fallback && (person.SeenAt >= step.At || r.Readings[readingKey(step)].ReadAt != 0):
		return wire.Skipped, "the reminder had been read"
	}
	return "", ""
}

// withdraw ends those of these tasks that their reminders no longer want.
func (w *work) withdraw(tasks []*task.Record, reminders map[int64]*reminder) error {
	return w.endTasks(tasks, func(t *task.Record) (wire.State, string) { return reminders[stepOf(t).Reminder].withdrawal(t.Terms) })
}

// endTasks ends those of these tasks that are waiting, and that why gives a state for. The records show it too.
func (w *work) endTasks(tasks []*task.Record, why func(*task.Record) (wire.State, string)) error {
	var seqs []int64
	given := map[int64]*task.Record{}
	for _, t := range tasks {
		if state, _ := why(t); state != "" && t.End == "" {
			seqs, given[t.Seq] = append(seqs, t.Seq), t
		}
	}
	waiting, err := w.journal.LockWaiting(seqs)
	if err != nil {
		return err
	}
	for _, t := range waiting {
		state, reason := why(t)
		if t.Unknown {
			reason += "; the outcome of an earlier attempt is unknown, so it may have been delivered"
		}
		w.journal.End(t, state, i18n.TODO(reason))
		given[t.Seq].Ending = t.Ending
		w.events = append(w.events, task.Event{Record: t})
	}
	return nil
}
