package reminder

import (
	"cmp"
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

const (
	defaultSnooze = time.Hour
	maxSnooze     = 366 * day
	// maxSnoozes bounds the tasks that the holder of a link can cause.
	maxSnoozes = 100
)

// Snooze keeps a reminder quiet for a while, and then sends it again.
func (s *Service) Snooze(ctx context.Context, actor audit.Actor, id string, wanted wire.Snooze) (wire.Reminder, error) {
	return s.change(ctx, actor, id, func(w *work, r *reminder) error {
		policies, err := w.allPolicies()
		if err != nil {
			return err
		}
		until, err := snoozeEnd(wanted, cmp.Or(r.Zone, policies.Locale(r.namespace).ZoneName()), w.tx.Now())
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
	return w.replan([]replanning{{reminder: r, next: next, change: func() { r.noteSnooze(people, until) }}})
}

// noteSnooze owes each of these people a message at its end, which the next plan makes.
func (r *reminder) noteSnooze(people []recipient, until int64) {
	for _, to := range people {
		r.updatePerson(to.Name, func(c *personActivity) { c.SnoozedUntil, c.SnoozePlan, c.Snoozes = until, r.plan+1, c.Snoozes+1 })
		past := r.Histories[to.Name]
		past.set(snoozeEndSlot, slotOwed)
		r.Histories[to.Name] = past
	}
}

// runningSnoozes lists those that have yet to end.
func (r *reminder) runningSnoozes(now int64) (snoozes []wire.RunningSnooze) {
	for _, to := range r.everyone() {
		if snooze, running := r.snoozeOf(to.Name, now); running {
			snoozes = append(snoozes, snooze)
		}
	}
	return snoozes
}

func (r *reminder) snoozeOf(name string, now int64) (snooze wire.RunningSnooze, running bool) {
	until := r.People[name].SnoozedUntil
	snooze = wire.RunningSnooze{Contact: name, Until: wire.UnixMilli(until), PastDue: now < r.dueAt && r.dueAt <= until}
	if lastAt := r.Histories[name].LastAt; now <= lastAt && lastAt < until {
		snooze.LastStepAt = wire.UnixMilli(lastAt)
	}
	return snooze, until > now && r.state == wire.ReminderOpen
}
