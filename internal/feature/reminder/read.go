package reminder

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/inbox"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// notSent reports whether a task's recipient cannot have its message. A quick reader acts before the send has been recorded,
// so a task that is being sent may have arrived. So may a digest's member, since this does not look at its leader.
func notSent(t *task.Record) bool {
	if t.End == "" {
		return !t.Sending && !t.Unknown && !t.Awaiting && t.Terms.Leader == ""
	}
	return t.End != wire.Delivered && t.End != wire.Unconfirmed
}

// sentAmong returns those of one reminder's tasks whose messages may have arrived. A waiting member is judged by its leader.
func sentAmong(tx *store.Tx, tasks []*task.Record) (sent []*task.Record, err error) {
	for _, t := range tasks {
		senders := []*task.Record{t}
		if t.End == "" && t.Terms.Leader != "" {
			senders, err = task.LoadByIDs(tx, t.Namespace, []string{t.Terms.Leader})
			if err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(senders, notSent) {
			sent = append(sent, t)
		}
	}
	return sent, nil
}

// Read records that a person has seen the messages sent to them so far.
func (s *Service) Read(ctx context.Context, actor audit.Actor, id string, given wire.ReminderReading) (wire.Reminder, error) {
	return s.change(ctx, actor, id, func(w *work, r *reminder) error {
		if _, _, listed := r.recipient(given.Contact); !listed {
			return notARecipient(given.Contact)
		}
		tasks, err := tasksOf(w.tx, []*reminder{r}, 0)
		if err != nil {
			return err
		}
		theirs := slices.DeleteFunc(tasks[r.seq], func(t *task.Record) bool { return stepOf(t).To != given.Contact })
		seen, err := sentAmong(w.tx, theirs)
		if err != nil {
			return err
		}
		return w.recordReadings(map[int64]*reminder{r.seq: r}, seen, given.Clicked)
	})
}

// ReadInbox marks messages in a person's inbox as read, and with them the steps that they carried.
func (s *Service) ReadInbox(ctx context.Context, actor audit.Actor, contact string, given wire.InboxReading) error {
	if len(given.IDs) > wire.MaxPageSize {
		return problem.Field("ids", "may list %d messages at most; split the list", wire.MaxPageSize)
	}
	return s.write(ctx, store.Ordinary, actor, func(w *work) error {
		messages, err := inbox.Unread(w.tx, actor.Namespace, contact, given)
		if err != nil {
			return err
		}
		var messageIDs, taskIDs []string
		for _, m := range messages {
			messageIDs = append(messageIDs, m.ID)
			if strings.HasPrefix(m.Task, idPrefix) {
				taskIDs = append(taskIDs, m.Task)
			}
		}
		tasks, err := task.LoadByIDs(w.tx, actor.Namespace, taskIDs)
		if err != nil {
			return err
		}
		if err := w.readMessages(tasks); err != nil {
			return err
		}
		inbox.MarkRead(w.tx, messageIDs)
		return nil
	})
}

// readMessages records a reading of each step that these tasks' messages carried, including the members of digests.
func (w *work) readMessages(messages []*task.Record) error {
	tasks, err := task.WithMembers(w.tx, messages)
	if err != nil {
		return err
	}
	reminders, err := remindersOf(w.tx, tasks, forUpdate)
	if err != nil {
		return err
	}
	return w.recordReadings(reminders, slices.DeleteFunc(tasks, notSent), false)
}

// recordReadings records that these tasks' messages were read, and withdraws the fallbacks that are no longer needed.
// Their reminders must be locked.
func (w *work) recordReadings(reminders map[int64]*reminder, tasks []*task.Record, clicked bool) error {
	var deliveries []string
	changed := map[int64]*reminder{}
	for _, t := range tasks {
		p, err := w.currentPolicy(t.Owner)
		if err != nil {
			return err
		}
		r := reminders[stepOf(t).Reminder]
		if r == nil || !p.tracks() {
			continue
		}
		// A digest stays unread in the inbox until it is read as a whole.
		isMember := func(other *task.Record) bool { return other.IsMemberOf(t) }
		if len(t.Terms.Members) == 0 || slices.ContainsFunc(tasks, isMember) {
			deliveries = append(deliveries, t.DeliveryID.String())
		}
		outdated, err := r.isOutdated(w.tx, t)
		if err != nil {
			return err
		}
		isNew := w.noteReading(r, t, clicked, outdated)
		if isNew {
			changed[r.seq] = r
		}
	}
	inbox.MarkRead(w.tx, deliveries)

	rows := slices.Collect(maps.Values(changed))
	tasksByReminder, err := tasksOf(w.tx, rows, 0)
	if err != nil {
		return err
	}
	var all []*task.Record
	for _, r := range rows {
		r.save(w.tx)
		all = append(all, tasksByReminder[r.seq]...)
	}
	return w.withdraw(all, changed)
}

// noteReading records a reading in the reminder and in the funnel, and reports whether anything was new.
func (w *work) noteReading(r *reminder, t *task.Record, clicked, outdated bool) (isNew bool) {
	step := stepOf(t)
	now := w.tx.Now()
	key := readingKey(step)
	seen := r.Readings[key]
	if seen.ReadAt == 0 {
		seen.ReadAt = now
		w.tally(t.Owner, step, countRead, 1)
		isNew = true
	}
	if seen.ClickedAt == 0 && clicked {
		seen.ClickedAt = now
		w.tally(t.Owner, step, countClicked, 1)
		isNew = true
	}
	if r.Readings == nil {
		r.Readings = map[string]reading{}
	}
	r.Readings[key] = seen
	// A person who reads an outdated message has not seen the reminder as it is now.
	if isNew && !outdated {
		r.updatePerson(step.To, func(person *personActivity) { person.SeenAt = now })
	}
	return isNew
}

func (a *activity) forgetReadingsBefore(plan int64) {
	maps.DeleteFunc(a.Readings, func(key string, _ reading) bool {
		var readPlan int64
		_, _ = fmt.Sscanf(key, "%d:", &readPlan) // readingKey wrote it.
		return readPlan < plan
	})
}
