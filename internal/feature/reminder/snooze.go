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
		zone := cmp.Or(r.Zone, policies.Locale(r.namespace).ZoneName())
		until, err := snoozeEnd(wanted, zone, w.tx.Now())
		if err != nil {
			return err
		}
		if wanted.Contact == "" {
			return w.snooze(r, r.To, until)
		}
		to, _, listed := r.recipient(wanted.Contact)
		if !listed {
			return notARecipient(wanted.Contact)
		}
		return w.snooze(r, []recipient{to}, until)
	})
}

func notARecipient(name string) error {
	return problem.Field("contact", "%s is not among the reminder's recipients; give a name that its steps show", problem.Quote(name))
}

// snoozeEnd reads when a snooze ends, from either its length or its end.
func snoozeEnd(wanted wire.Snooze, zone string, now int64) (int64, error) {
	var r field.Reader
	given := "for"
	length := cmp.Or(r.Duration("for", wanted.For, time.Millisecond), defaultSnooze)
	until := now + length.Milliseconds()
	if wanted.Until != "" {
		given = "until"
		at, err := timeparse.Instant(wanted.Until, r.Zone("zone", cmp.Or(wanted.Zone, zone)))
		r.Check("until", err)
		until = at.UnixMilli()
		if wanted.For != "" {
			r.Fail("for", "cannot stand beside until; give one of the two")
		}
	}
	inComingYear := now < until && until <= now+maxSnooze.Milliseconds()
	if r.Err() == nil && !inComingYear {
		r.Fail(given, "must end in the coming year; to stop the reminder for good, cancel it")
	}
	return until, r.Err()
}

// snooze plans these people's steps anew, by the version of the policy that the reminder follows.
func (w *work) snooze(r *reminder, people []recipient, until int64) error {
	if r.state != wire.ReminderOpen {
		return notOpen(r)
	}
	snoozing := content{Zone: r.Zone}
	for _, to := range people {
		if r.People[to.Name].Snoozes >= maxSnoozes {
			return problem.Conflict("%s has snoozed this reminder %d times; finish it, or move its due time",
				problem.Quote(to.Name), maxSnoozes)
		}
		if _, onlyEscalated, _ := r.recipient(to.Name); onlyEscalated {
			snoozing.EscalateTo = append(snoozing.EscalateTo, to)
		} else {
			snoozing.To = append(snoozing.To, to)
		}
	}
	p, err := w.version(w.tx, r.policy, r.version)
	if err != nil {
		return err
	}
	known, err := findContacts(w.tx, r.namespace, snoozing.definedNames(nil))
	if err != nil {
		return err
	}
	next, err := w.planFor(p, r.dueAt, &snoozing, known)
	if err != nil {
		return err
	}
	// This plan covers only some of the people, so its own shape would not describe the reminder.
	next.shape = r.shape
	return w.replan([]replanning{{reminder: r, next: next, change: func() { r.noteSnooze(people, until) }}})
}

// noteSnooze records that each of these people is owed a message at the end of the snooze. The next plan makes that message.
func (r *reminder) noteSnooze(people []recipient, until int64) {
	for _, to := range people {
		r.updatePerson(to.Name, func(person *personActivity) {
			person.SnoozedUntil = until
			person.SnoozePlan = r.plan + 1
			person.Snoozes++
		})
		past := r.Histories[to.Name]
		past.set(snoozeEndSlot, slotOwed)
		r.Histories[to.Name] = past
	}
}

// runningSnoozes lists the snoozes that have not ended yet.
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
	running = until > now && r.state == wire.ReminderOpen
	return snooze, running
}
