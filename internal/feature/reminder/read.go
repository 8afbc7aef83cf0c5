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

// notSent is false for a message that its recipient may have. A quick one acts before the send has been settled.
// Of a task that waits for the one that carries it, it assumes that that has been sent.
func notSent(t *task.Record) bool {
	if t.End == "" {
		return !t.Sending && !t.Unknown && !t.Awaiting && t.Terms.Leader == ""
	}
	return t.End != wire.Delivered && t.End != wire.Unconfirmed
}

// sentAmong returns those of one reminder's tasks whose messages their recipients may have.
func sentAmong(tx *store.Tx, tasks []*task.Record) (sent []*task.Record, err error) {
	for _, t := range tasks {
		leaders := []*task.Record{t}
		if t.End == "" && t.Terms.Leader != "" {
			if leaders, err = task.Named(tx, t.Namespace, []string{t.Terms.Leader}); err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(leaders, notSent) {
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
		seen, err := sentAmong(w.tx, slices.DeleteFunc(tasks[r.seq], func(t *task.Record) bool { return stepOf(t).To != given.Contact }))
		if err != nil {
			return err
		}
		return w.recordReadings(map[int64]*reminder{r.seq: r}, seen, given.Clicked)
	})
}

// ReadInbox marks a person's messages as read, and the steps that they carried.
func (s *Service) ReadInbox(ctx context.Context, actor audit.Actor, contact string, given wire.InboxReading) error {
	if len(given.IDs) > wire.MaxPageSize {
		return problem.Field("ids", "may list %d messages at most; split the list", wire.MaxPageSize)
	}
	return s.write(ctx, store.Ordinary, actor, func(w *work) error {
		messages, err := inbox.Unread(w.tx, actor.Namespace, contact, given)
		if err != nil {
			return err
		}
		var ids, steps []string
		for _, m := range messages {
			if ids = append(ids, m.ID); strings.HasPrefix(m.Task, idPrefix) {
				steps = append(steps, m.Task)
			}
		}
		tasks, err := task.Named(w.tx, actor.Namespace, steps)
		if err == nil {
			err = w.readMessages(tasks)
		}
		inbox.MarkRead(w.tx, ids)
		return err
	})
}

// readMessages is read for all the steps that these tasks' messages carried.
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

// recordReadings records readings of tasks whose reminders are locked, and withdraws the fallbacks that those make needless.
func (w *work) recordReadings(reminders map[int64]*reminder, tasks []*task.Record, clicked bool) error {
	var deliveries []string
	changed := map[int64]*reminder{}
	for _, t := range tasks {
		p, err := w.currentPolicy(t.Owner)
		if err != nil {
			return err
		}
		if r := reminders[stepOf(t).Reminder]; r != nil && p.tracks() {
			// A digest stays unread in the inbox until it is read as a whole.
			if len(t.Terms.Members) == 0 || slices.ContainsFunc(tasks, func(member *task.Record) bool { return member.IsMemberOf(t) }) {
				deliveries = append(deliveries, t.DeliveryID.String())
			}
			outdated, err := r.isOutdated(w.tx, t)
			if err != nil {
				return err
			}
			if w.noteReading(r, t, clicked, outdated) {
				changed[r.seq] = r
			}
		}
	}
	inbox.MarkRead(w.tx, deliveries)
	rows := slices.Collect(maps.Values(changed))
	theirs, err := tasksOf(w.tx, rows, 0)
	if err != nil {
		return err
	}
	for _, r := range rows {
		r.save(w.tx)
	}
	return w.withdraw(slices.Concat(slices.Collect(maps.Values(theirs))...), changed)
}

// noteReading reports whether it was news. One who reads an outdated message has not seen the reminder as it is now.
func (w *work) noteReading(r *reminder, t *task.Record, clicked, outdated bool) bool {
	step, now := stepOf(t), w.tx.Now()
	before := r.Readings[readingKey(step)]
	after := before
	if after.ReadAt == 0 {
		after.ReadAt = now
		w.tally(t.Owner, step, countRead, 1)
	}
	if after.ClickedAt == 0 && clicked {
		after.ClickedAt = now
		w.tally(t.Owner, step, countClicked, 1)
	}
	if r.Readings == nil {
		r.Readings = map[string]reading{}
	}
	r.Readings[readingKey(step)] = after
	if after != before && !outdated {
		r.updatePerson(step.To, func(c *personActivity) { c.SeenAt = now })
	}
	return after != before
}

func (a *activity) forgetReadingsBefore(plan int64) {
	maps.DeleteFunc(a.Readings, func(key string, _ reading) bool {
		var its int64
		_, _ = fmt.Sscanf(key, "%d:", &its) // written by readingKey
		return its < plan
	})
}
