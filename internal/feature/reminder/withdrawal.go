package reminder

import (
	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// codeReplanned is the reason of a task whose place a newer plan has taken. A reminder's steps leave such tasks out.
const codeReplanned i18n.Code = "reminder.replanned"

// wasReplanned reports whether a task ended only because of a newer plan.
// It is false if the reason goes on to say more, such as that the task may have been delivered.
func wasReplanned(t *task.Record) bool {
	return t.Reason.Code() == codeReplanned && t.Reason.Equal(codeReplanned.Text())
}

func reasonSnoozed(until int64) i18n.Text {
	return i18n.Say("snoozed until %s", wire.UnixMilli(until).String())
}

// withdrawal returns how a task ends if its reminder no longer wants it, and why. The state is empty for a task that is wanted.
// The reminder is nil if it has been pruned.
func (r *reminder) withdrawal(terms *task.Terms) (wire.State, i18n.Text) {
	if r == nil {
		return wire.Cancelled, i18n.Say("its reminder has been pruned")
	}
	step := stepIn(terms)
	person := r.People[step.To]
	switch {
	case step.Plan < r.firstPlan:
		return wire.Cancelled, codeReplanned.Text()
	case r.state != wire.ReminderOpen:
		return wire.Cancelled, i18n.Say("the reminder was marked %s by %s", i18n.Value(r.state), audit.SignerLabel(r.ended().By))
	case !r.isStillFor(terms):
		return wire.Cancelled, i18n.Say("the reminder is no longer for this person")
	case step.Plan < person.SnoozePlan:
		return wire.Cancelled, reasonSnoozed(person.SnoozedUntil)
	case step.Fallback && r.hasSeen(step):
		return wire.Skipped, i18n.Say("the reminder had been read")
	}
	return "", i18n.Text{}
}

// isStillFor reports whether a task's person is still on the reminder. For a task that may join a digest, the name is not enough.
func (r *reminder) isStillFor(terms *task.Terms) bool {
	to, _, listed := r.recipient(stepIn(terms).To)
	if !listed {
		return false
	}
	mayJoinDigest := terms.Group != "" && !terms.Alone
	return !mayJoinDigest || terms.Group == fingerprint(to)
}

// withdraw ends those of these tasks that their reminders no longer want.
func (w *work) withdraw(tasks []*task.Record, reminders map[int64]*reminder) error {
	return w.endTasks(tasks, func(t *task.Record) (wire.State, i18n.Text) { return reminders[stepOf(t).Reminder].withdrawal(t.Terms) })
}

// endTasks ends those of these tasks that are waiting, and for which why returns a state. It updates the given records too.
func (w *work) endTasks(tasks []*task.Record, why func(*task.Record) (wire.State, i18n.Text)) error {
	var seqs []int64
	given := map[int64]*task.Record{}
	for _, t := range tasks {
		if t.End != "" {
			continue
		}
		if state, _ := why(t); state != "" {
			seqs = append(seqs, t.Seq)
			given[t.Seq] = t
		}
	}
	waiting, err := w.journal.LockWaiting(seqs)
	if err != nil {
		return err
	}
	for _, t := range waiting {
		state, reason := why(t)
		if t.Unknown {
			reason = i18n.Join("%s; %s", reason, i18n.Say("the outcome of an earlier attempt is unknown, so it may have been delivered"))
		}
		w.journal.End(t, state, reason)
		given[t.Seq].Ending = t.Ending
		w.events = append(w.events, task.Event{Record: t})
	}
	return nil
}
