package reminder

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/linktoken"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

var (
	errBadLink = problem.NotFound("this link is not valid; check that all of it was copied")
	errOldLink = problem.New(http.StatusGone, "this link has expired; use the one in a newer message")
	// errOutdated is for a message that was about another due time.
	errOutdated = problem.Conflict("the reminder has a new due time, and this link was for an earlier one; use the one in a newer message")

	snoozeLengths = []time.Duration{10 * time.Minute, time.Hour, 4 * time.Hour, day}
)

// resolve returns the step that a token was made for. lock is empty, or forUpdate.
func (l linkSigner) resolve(tx *store.Tx, token, lock string) (messageItem, linkClaims, error) {
	numbers, ok := linktoken.Read(token)
	t := claimsOf(numbers)
	if !ok {
		return messageItem{}, t, errBadLink
	}
	rows, err := loadReminders(tx, `seq = $1`+lock, t.step.Reminder)
	if err != nil || len(rows) == 0 {
		return messageItem{}, t, cmp.Or(err, errOldLink)
	}
	if err := l.verify(tx, rows[0], t, token); err != nil {
		return messageItem{}, t, err
	}
	if tx.Now() >= t.expiresAt.UnixMilli() {
		return messageItem{}, t, errOldLink
	}
	tasks, err := task.Named(tx, rows[0].namespace, []string{taskID(&t.step)})
	if err != nil || len(tasks) == 0 {
		return messageItem{}, t, cmp.Or(err, errOldLink)
	}
	return messageItem{tasks[0], rows[0]}, t, nil
}

// View shows what a link leads to, and records nothing.
func (s *Service) View(ctx context.Context, token string) (view View, err error) {
	var shown []messageItem
	err = s.DB.Read(ctx, func(tx *store.Tx) error {
		own, t, err := s.links.resolve(tx, token, "")
		if err != nil {
			return err
		}
		items := []messageItem{own}
		if t.wholeMessage {
			if items, err = itemsOf(tx, []*task.Record{own.task}); err != nil {
				return err
			}
		}
		policies, err := s.policies.Current(tx)
		if err != nil {
			return err
		}
		name, p := stepOf(own.task).To, policies.ByID(own.task.Owner)
		known, err := findContacts(tx, own.namespace, []string{name})
		to, _, _ := own.recipient(name)
		language := policies.Locale(own.namespace).LanguageOr(cmp.Or(known.of(to), new(wire.Contact)).Language)
		view = View{Language: string(language), Tracking: p.tracks()}
		view.DisplayName = cmp.Or(known.of(to), new(wire.Contact)).DisplayName
		now := p.hoursOf(stepOf(own.task)).local(tx.Now())
		for _, it := range items {
			if it.reminder == nil || (it.task.Seq != own.task.Seq && notSent(it.task)) {
				continue
			}
			if theirs, err := s.isStillTheirs(tx, it, t); err != nil {
				return err
			} else if !theirs {
				continue
			}
			line := it.view(language, now)
			if line.Outdated, err = it.isOutdated(tx, it.task); err != nil {
				return err
			}
			line.Token = s.links.sign(it.reminder, linkClaims{step: *stepOf(it.task), expiresAt: t.expiresAt})
			view.Items, shown = append(view.Items, line), append(shown, it)
		}
		return err
	})
	if err == nil {
		view.Items, err = s.onlyReadable(ctx, view.Items, shown)
	}
	if err != nil || len(view.Items) == 0 {
		return View{}, cmp.Or[error](err, errNotTheirs)
	}
	return view, nil
}

func (it messageItem) view(language i18n.Language, now time.Time) ViewItem {
	facts := &i18n.Facts{Due: time.UnixMilli(it.dueAt).In(now.Location()), DayIn: it.dayIn(), Now: now}
	shown := ViewItem{
		State: it.state, Title: it.Title, URL: it.URL,
		Due: language.Deadline(facts), Overdue: now.After(facts.Due), TimeLeft: language.TimeLeft(facts),
	}
	if snooze, running := it.snoozeOf(stepOf(it.task).To, now.UnixMilli()); running {
		shown.SnoozedUntil = language.When(snooze.Until.In(now.Location()))
		if !snooze.LastStepAt.IsZero() {
			shown.LastStepAt = language.When(snooze.LastStepAt.In(now.Location()))
		}
	}
	for _, length := range it.snoozes(now.UnixMilli()) {
		shown.Snoozes = append(shown.Snoozes, SnoozeChoice{length, language.Span(length)})
	}
	return shown
}

// snoozes are the lengths on offer. None lets a person sleep through the due time.
func (r *reminder) snoozes(now int64) []time.Duration {
	return slices.DeleteFunc(slices.Clone(snoozeLengths), func(length time.Duration) bool {
		return r.state != wire.ReminderOpen || (now < r.dueAt && now+length.Milliseconds() >= r.dueAt)
	})
}

// Act does what a recipient asks on a link's page.
func (s *Service) Act(ctx context.Context, token string, action Action) error {
	// Whoever has no valid link must cost the writer nothing.
	view, err := s.View(ctx, token)
	if err != nil {
		return err
	}
	return s.write(ctx, store.Ordinary, audit.Actor{}, func(w *work) error {
		own, t, err := s.links.resolve(w.tx, token, forUpdate)
		if err != nil {
			return err
		}
		if action.Verb == VerbRead && t.wholeMessage && len(own.task.Terms.Members) > 0 {
			return w.readMessages([]*task.Record{own.task})
		}
		to, _, listed := own.recipient(stepOf(own.task).To)
		// A digest's link may show others of its reminders, and no longer the first.
		ownToken := s.links.sign(own.reminder, linkClaims{step: t.step, expiresAt: t.expiresAt})
		if !listed || !slices.ContainsFunc(view.Items, func(it ViewItem) bool { return it.Token == ownToken }) {
			return errNotTheirs
		}
		outdated, err := own.isOutdated(w.tx, own.task)
		if err != nil {
			return err
		}
		if outdated && (action.Verb == VerbDone || action.Verb == VerbSnooze) {
			return errOutdated
		}
		w.actor = audit.Actor{Namespace: own.namespace, Name: to.Name, As: wire.Acting{Kind: wire.ActorContact}}
		if err := w.recordReadings(map[int64]*reminder{own.seq: own.reminder}, []*task.Record{own.task}, action.Verb == VerbOpen); err != nil {
			return err
		}
		if err := w.flush(); err != nil {
			return err
		}
		switch action.Verb {
		case VerbDone:
			return w.finish(own.reminder, wire.ReminderDone, own.task)
		case VerbSnooze:
			if !slices.Contains(own.snoozes(w.tx.Now()), action.For) {
				return problem.Conflict("that snooze is not on offer; load the page again")
			}
			return w.snooze(own.reminder, []recipient{to}, w.tx.Now()+action.For.Milliseconds())
		case VerbRead, VerbOpen:
		}
		return nil
	})
}
