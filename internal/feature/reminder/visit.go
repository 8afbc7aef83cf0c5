package reminder

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/reminder/wording"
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

// resolve verifies a token, and returns the step that it was made for. lock is noLock or forUpdate.
func (l linkSigner) resolve(tx *store.Tx, token, lock string) (messageItem, linkClaims, error) {
	numbers, ok := linktoken.Read(token)
	if !ok {
		return messageItem{}, linkClaims{}, errBadLink
	}
	claims := claimsOf(numbers)
	rows, err := loadReminders(tx, `seq = $1`+lock, claims.step.Reminder)
	if err != nil {
		return messageItem{}, claims, err
	}
	if len(rows) == 0 {
		return messageItem{}, claims, errOldLink
	}
	r := rows[0]
	if err := l.verify(tx, r, claims, token); err != nil {
		return messageItem{}, claims, err
	}
	if tx.Now() >= claims.expiresAt.UnixMilli() {
		return messageItem{}, claims, errOldLink
	}
	tasks, err := task.LoadByIDs(tx, r.namespace, []string{taskID(&claims.step)})
	if err != nil {
		return messageItem{}, claims, err
	}
	if len(tasks) == 0 {
		return messageItem{}, claims, errOldLink
	}
	return messageItem{task: tasks[0], reminder: r}, claims, nil
}

// View shows what a link leads to, and records nothing.
func (s *Service) View(ctx context.Context, token string) (View, error) {
	var view View
	var items []messageItem
	err := s.DB.Read(ctx, func(tx *store.Tx) (err error) {
		view, items, err = s.readView(tx, token)
		return err
	})
	if err != nil {
		return View{}, err
	}
	view.Items, err = s.onlyReadable(ctx, view.Items, items)
	if err != nil {
		return View{}, err
	}
	if len(view.Items) == 0 {
		return View{}, errNotTheirs
	}
	return view, nil
}

// readView returns a link's page, and the item behind each of its lines.
func (s *Service) readView(tx *store.Tx, token string) (View, []messageItem, error) {
	own, claims, err := s.links.resolve(tx, token, noLock)
	if err != nil {
		return View{}, nil, err
	}
	items, err := s.itemsShown(tx, own, claims)
	if err != nil {
		return View{}, nil, err
	}
	policies, err := s.policies.Current(tx)
	if err != nil {
		return View{}, nil, err
	}
	step := stepOf(own.task)
	known, err := findContacts(tx, own.namespace, []string{step.To})
	if err != nil {
		return View{}, nil, err
	}
	to, _, _ := own.recipient(step.To)
	contact := cmp.Or(known.of(to), new(wire.Contact))
	language := policies.Locale(own.namespace).LanguageOr(contact.Language)
	p := policies.ByID(own.task.Owner)
	now := p.hoursOf(step).local(tx.Now())

	view := View{Language: string(language), DisplayName: contact.DisplayName, Tracking: p.tracks()}
	for _, it := range items {
		line := it.view(language, now)
		line.Token = s.links.sign(it.reminder, linkClaims{step: *stepOf(it.task), expiresAt: claims.expiresAt})
		line.Outdated, err = it.isOutdated(tx, it.task)
		if err != nil {
			return View{}, nil, err
		}
		view.Items = append(view.Items, line)
	}
	return view, items, nil
}

// itemsShown returns the items that a link covers, that were sent, and whose reminders are still for its person.
func (s *Service) itemsShown(tx *store.Tx, own messageItem, claims linkClaims) (shown []messageItem, err error) {
	items := []messageItem{own}
	if claims.wholeMessage {
		items, err = itemsOf(tx, []*task.Record{own.task})
		if err != nil {
			return nil, err
		}
	}
	for _, it := range items {
		isMember := it.task.Seq != own.task.Seq
		if it.reminder == nil || (isMember && notSent(it.task)) {
			continue
		}
		theirs, err := s.isStillTheirs(tx, it, claims)
		if err != nil {
			return nil, err
		}
		if theirs {
			shown = append(shown, it)
		}
	}
	return shown, nil
}

func (it messageItem) view(language i18n.Language, now time.Time) ViewItem {
	zone := now.Location()
	facts := &wording.Facts{Due: time.UnixMilli(it.dueAt).In(zone), DayIn: it.dayIn(), Now: now}
	shown := ViewItem{
		State:    it.state,
		Title:    it.Title,
		URL:      it.URL,
		Due:      wording.In(language).Deadline(facts),
		Overdue:  now.After(facts.Due),
		TimeLeft: wording.In(language).TimeLeft(facts),
	}
	if snooze, running := it.snoozeOf(stepOf(it.task).To, now.UnixMilli()); running {
		shown.SnoozedUntil = language.When(snooze.Until.In(zone))
		if !snooze.LastStepAt.IsZero() {
			shown.LastStepAt = language.When(snooze.LastStepAt.In(zone))
		}
	}
	for _, length := range it.snoozesOnOffer(now.UnixMilli()) {
		shown.Snoozes = append(shown.Snoozes, SnoozeChoice{For: length, Name: language.Span(length)})
	}
	return shown
}

// snoozesOnOffer returns the lengths of snooze that the page offers. None of them lets a person sleep through the due time.
func (r *reminder) snoozesOnOffer(now int64) (lengths []time.Duration) {
	if r.state != wire.ReminderOpen {
		return nil
	}
	for _, length := range snoozeLengths {
		if now >= r.dueAt || now+length.Milliseconds() < r.dueAt {
			lengths = append(lengths, length)
		}
	}
	return lengths
}

// Act does what a recipient asks on a link's page.
func (s *Service) Act(ctx context.Context, token string, action Action) error {
	// The link is checked in a read first, so that a request without a valid link never takes up the writer.
	view, err := s.View(ctx, token)
	if err != nil {
		return err
	}
	return s.write(ctx, store.Ordinary, audit.Actor{}, func(w *work) error {
		own, claims, err := s.links.resolve(w.tx, token, forUpdate)
		if err != nil {
			return err
		}
		isDigest := claims.wholeMessage && len(own.task.Terms.Members) > 0
		if isDigest && action.Verb == VerbRead {
			return w.readMessages([]*task.Record{own.task})
		}
		// A digest's page may still show its other reminders when it no longer shows the link's own.
		ownToken := s.links.sign(own.reminder, linkClaims{step: claims.step, expiresAt: claims.expiresAt})
		isShown := slices.ContainsFunc(view.Items, func(it ViewItem) bool { return it.Token == ownToken })
		to, _, listed := own.recipient(stepOf(own.task).To)
		if !isShown || !listed {
			return errNotTheirs
		}
		return w.act(own, to, action)
	})
}

// act records that a person has read an item, and then does what they ask. Its reminder must be locked.
func (w *work) act(it messageItem, to recipient, action Action) error {
	outdated, err := it.isOutdated(w.tx, it.task)
	if err != nil {
		return err
	}
	if outdated && (action.Verb == VerbDone || action.Verb == VerbSnooze) {
		return errOutdated
	}
	w.actor = audit.Actor{Namespace: it.namespace, Name: to.Name, As: wire.Acting{Kind: wire.ActorContact}}
	clicked := action.Verb == VerbOpen
	if err := w.recordReadings(map[int64]*reminder{it.seq: it.reminder}, []*task.Record{it.task}, clicked); err != nil {
		return err
	}
	if err := w.flush(); err != nil {
		return err
	}
	switch action.Verb {
	case VerbDone:
		return w.finish(it.reminder, wire.ReminderDone, it.task)
	case VerbSnooze:
		if !slices.Contains(it.snoozesOnOffer(w.tx.Now()), action.For) {
			return problem.Conflict("that snooze is not on offer; load the page again")
		}
		return w.snooze(it.reminder, []recipient{to}, w.tx.Now()+action.For.Milliseconds())
	case VerbRead, VerbOpen:
	}
	return nil
}
