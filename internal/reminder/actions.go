package reminder

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/audit"
	"github.com/duly-scheduler/duly/internal/field"
	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/task"
	"github.com/duly-scheduler/duly/internal/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

const (
	defaultSnooze = time.Hour
	maxSnooze     = 366 * day
	// maxSnoozes bounds the tasks that the holder of a link can cause.
	maxSnoozes = 100
)

// change locks a reminder, changes it, and returns it as it then stands.
func (s *Service) change(ctx context.Context, actor audit.Actor, id string, fn func(*work, *reminder) error) (shown wire.Reminder, err error) {
	err = s.write(ctx, store.Ordinary, actor, func(w *work) error {
		r, err := findReminder(w.tx, actor.Namespace, id, forUpdate)
		if err != nil {
			return err
		}
		if err := fn(w, r); err != nil {
			return err
		}
		shown, err = w.show(r)
		return err
	})
	return shown, err
}

// Finish marks a reminder done or cancelled, and stops every step that has not started.
func (s *Service) Finish(ctx context.Context, actor audit.Actor, id string, state wire.ReminderState) (wire.Reminder, error) {
	return s.change(ctx, actor, id, func(w *work, r *reminder) error { return w.finish(r, state, nil) })
}

// finish credits done to a task, or else to the last one that was sent.
func (w *work) finish(r *reminder, state wire.ReminderState, credited *task.Record) error {
	if r.state == state {
		return nil
	} else if r.state != wire.ReminderOpen {
		return notOpen(r)
	}
	tasks, err := tasksOf(w.tx, []*reminder{r}, 0)
	if err != nil {
		return err
	}
	sent, err := sentAmong(w.tx, tasks[r.seq])
	if err != nil {
		return err
	}
	if credited == nil && len(sent) > 0 {
		credited = slices.MaxFunc(sent, func(a, b *task.Record) int { return cmp.Compare(a.Terms.Rung.At, b.Terms.Rung.At) })
	}
	if state == wire.ReminderDone && credited != nil {
		w.tally(credited.Owner, credited.Terms.Rung, countDone, 1)
	}
	r.state = state
	w.touch(r)
	return w.withdraw(tasks[r.seq], map[int64]*reminder{r.seq: r})
}

func notOpen(r *reminder) error {
	return problem.Conflict("the reminder %s was marked %s by %s; set it with a change to open it again", problem.Quote(r.id), r.state, r.updatedBy)
}

// Snooze keeps a reminder quiet for a while, and then sends it again.
func (s *Service) Snooze(ctx context.Context, actor audit.Actor, id string, wanted wire.Snooze) (wire.Reminder, error) {
	return s.change(ctx, actor, id, func(w *work, r *reminder) error {
		until, err := snoozeEnd(wanted, r.Zone, w.tx.Now())
		if err != nil {
			return err
		}
		people := r.To
		if wanted.Contact != "" {
			to, _, listed := r.recipient(wanted.Contact)
			if people = []recipient{to}; !listed {
				return notARecipient(wanted.Contact)
			}
		}
		return w.snooze(r, people, until)
	})
}

func notARecipient(name string) error {
	return problem.Field("contact", "%s is not among the reminder's recipients; give a name that its steps show", problem.Quote(name))
}

func snoozeEnd(wanted wire.Snooze, zone string, now int64) (until int64, err error) {
	var r field.Reader
	name := "for"
	until = now + cmp.Or(r.Duration(name, wanted.For, time.Millisecond), defaultSnooze).Milliseconds()
	if wanted.Until != "" {
		at, err := timeparse.Instant(wanted.Until, r.Zone("zone", cmp.Or(wanted.Zone, zone)))
		name, until = "until", at.UnixMilli()
		if r.Check(name, err); wanted.For != "" {
			r.Fail("for", "cannot stand beside until; give one of the two")
		}
	}
	if r.Err() == nil && (until <= now || until > now+maxSnooze.Milliseconds()) {
		r.Fail(name, "must end in the coming year; to stop the reminder for good, cancel it")
	}
	return until, r.Err()
}

// snooze plans these people's ladders anew, by the version of the policy that the reminder follows.
func (w *work) snooze(r *reminder, people []recipient, until int64) error {
	if r.state != wire.ReminderOpen {
		return notOpen(r)
	}
	only := content{Zone: r.Zone}
	for _, to := range people {
		if r.People[to.Name].Snoozes >= maxSnoozes {
			return problem.Conflict("%s has snoozed this reminder %d times; finish it, or move its due time", problem.Quote(to.Name), maxSnoozes)
		}
		r.note(to.Name, func(c *conduct) { c.SnoozedUntil, c.SnoozePlan, c.Snoozes = until, r.plan+1, c.Snoozes+1 })
		if _, onlyEscalated, _ := r.recipient(to.Name); onlyEscalated {
			only.EscalateTo = append(only.EscalateTo, to)
		} else {
			only.To = append(only.To, to)
		}
	}
	p, err := w.version(w.tx, r.policy, r.version)
	if err != nil {
		return err
	}
	known, err := findContacts(w.tx, r.namespace, only.definedNames(nil))
	if err != nil {
		return err
	}
	next, err := w.planFor(p, r.dueAt, &only, known)
	if err != nil {
		return err
	}
	next.shape = r.shape
	return w.replan([]replanning{{reminder: r, next: next}})
}
