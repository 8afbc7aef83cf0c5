package reminder

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/inbox"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/wire"
)

// Within a reminder the name is the person. This file follows one whose addresses change.

func (to recipient) id() string { return people.ID(wire.Recipient(to)) }

// inboxOf is empty for a name that the reminder no longer lists.
func (c *content) inboxOf(name string) string {
	to, _, _ := c.recipient(name)
	return to.id()
}

// readdress follows each person whom a setting describes anew, or takes off in place. It notes where their messages went.
// One who stays keeps the messages in their inbox, and the fallbacks that wait for them.
func (w *work) readdress(s *upsert) error {
	r := s.row
	var changed []recipient
	for _, was := range r.everyone() {
		to, _, _ := s.recipient(was.Name)
		if (was.Contact != nil || to.Contact != nil) && fingerprint(was) != fingerprint(to) {
			changed = append(changed, was)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	tasks, err := tasksOf(w.tx, []*reminder{r}, plansShown)
	if err != nil {
		return err
	}
	if err := r.noteSentTo(w.tx, tasks[r.seq], changed); err != nil {
		return err
	}
	for _, was := range changed {
		to, _, stays := s.recipient(was.Name)
		if !stays {
			continue
		}
		theirs := slices.DeleteFunc(slices.Clone(tasks[r.seq]), func(t *task.Record) bool { return stepOf(t).To != to.Name })
		if err := w.moveMessages(r, to, theirs); err != nil {
			return err
		}
		if err := w.ungroupFallbacks(theirs); err != nil {
			return err
		}
	}
	return nil
}

// moveMessages leaves a digest where it is, since that is also about other reminders.
func (w *work) moveMessages(r *reminder, to recipient, tasks []*task.Record) error {
	var sent []string
	for _, t := range tasks {
		if t.End == wire.Delivered && len(t.Terms.Members) == 0 {
			sent = append(sent, t.ID)
		}
	}
	if len(sent) == 0 || r.inboxOf(to.Name) == to.id() {
		return nil
	}
	return inbox.Move(w.tx, r.namespace, sent, r.inboxOf(to.Name), to.id())
}

// ungroupFallbacks lets each go alone. In a digest it would go with the reminders of whoever has the old addresses.
func (w *work) ungroupFallbacks(tasks []*task.Record) error {
	var seqs []int64
	for _, t := range tasks {
		if t.End == "" && stepOf(t).Fallback && t.Terms.Group != "" {
			seqs = append(seqs, t.Seq)
		}
	}
	fallbacks, err := w.journal.LockWaiting(seqs)
	if err != nil || len(fallbacks) == 0 {
		return err
	}
	for _, t := range fallbacks {
		if !t.Held() && len(t.Terms.Members) == 0 {
			w.journal.SetBatch(t, task.Batch{Alone: true})
		}
	}
	return w.journal.Write()
}
