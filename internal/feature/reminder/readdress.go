package reminder

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/inbox"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/wire"
)

// Within a reminder, a person is known by their name. This file handles a person whose addresses change.

func (to recipient) id() string { return people.ID(wire.Recipient(to)) }

// inboxOf returns the id of a recipient's inbox. It is empty for a name that the reminder no longer lists.
func (c *content) inboxOf(name string) string {
	to, _, _ := c.recipient(name)
	return to.id()
}

// readdress handles the people described in place whom an upsert changes or removes. It records where their messages went.
// A person who stays on the reminder keeps the messages in their inbox, and the fallbacks that wait for them.
func (w *work) readdress(u *upsert) error {
	r := u.row
	var changed []recipient
	for _, was := range r.everyone() {
		to, _, _ := u.recipient(was.Name)
		inPlace := was.Contact != nil || to.Contact != nil
		if inPlace && fingerprint(was) != fingerprint(to) {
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
		to, _, stays := u.recipient(was.Name)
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

// moveMessages moves a person's delivered messages to their new inbox. A digest stays, since it is also about other reminders.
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

// ungroupFallbacks makes waiting fallbacks go alone. In a digest, they would join the reminders of whoever has the old addresses.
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
