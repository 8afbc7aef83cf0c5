package reminder

import (
	"fmt"
	"net/http"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

func refuseWhileReminded(tx *store.Tx, contact *catalog.Definition) error {
	l, err := newLeaver(tx, contact)
	if err != nil {
		return err
	}
	open := 0
	err = l.eachOpen(tx, "", func(rows []*reminder) error {
		open += len(rows)
		return nil
	})
	if err != nil || open == 0 {
		return err
	}
	return &wire.Problem{
		Type: wire.ProblemHasReminders, Title: http.StatusText(http.StatusConflict), Status: http.StatusConflict,
		Detail: fmt.Sprintf("the contact %s is on open reminders, %d in all; hand them to someone else with hand_to (--hand-to), "+
			"or cancel them with cancel_reminders (--cancel-reminders)", problem.Quote(l.name), open),
	}
}

// Release takes a contact off their open reminders, in the transaction that is about to delete them.
func (s *Service) Release(tx *store.Tx, actor audit.Actor, contact string, wanted wire.ContactDeletion) (done wire.ReleasedReminders, err error) {
	if wanted == (wire.ContactDeletion{}) {
		return done, nil
	}
	if wanted.HandTo != "" && wanted.CancelReminders {
		return done, problem.Field("cancel_reminders", "cannot stand beside hand_to; give one of the two")
	}
	d, err := catalog.FindLive(tx, actor.Namespace, catalog.Key{Kind: wire.KindContact, Name: contact})
	if err != nil {
		return done, err
	}
	l, err := newLeaver(tx, d)
	if err != nil {
		return done, err
	}
	j, err := s.Tasks.Begin(tx)
	if err != nil {
		return done, err
	}
	w := s.newWork(j, actor)
	var heir recipient
	if wanted.HandTo != "" {
		if heir, err = l.findHeir(wanted.HandTo); err != nil {
			return done, err
		}
		if err := saveHeir(tx, d, heir); err != nil {
			return done, err
		}
	}
	err = l.eachOpen(tx, forUpdate, func(rows []*reminder) error {
		if err := w.release(rows, l, heir); err != nil {
			return err
		}
		w.countReleased(rows, &done)
		return w.flush()
	})
	audit.Record(tx, actor, releaseEntry(contact, wanted, done))
	return done, err
}

func releaseEntry(contact string, wanted wire.ContactDeletion, done wire.ReleasedReminders) audit.Entry {
	entry := audit.Entry{Action: "release", Kind: string(wire.KindContact), Name: contact}
	entry.Detail = i18n.TODO(fmt.Sprintf("reminders changed: %d; cancelled: %d", done.Changed, done.Cancelled))
	if wanted.HandTo != "" {
		entry.Detail = i18n.TODO(fmt.Sprintf("reminders handed to %s: %d", wanted.HandTo, done.Changed))
	}
	return entry
}

// countReleased comes before the new plans' tasks are flushed.
func (w *work) countReleased(rows []*reminder, done *wire.ReleasedReminders) {
	for _, r := range rows {
		if r.state == wire.ReminderOpen {
			done.Changed++
		} else {
			done.Cancelled++
		}
	}
	for _, t := range w.newTasks {
		if t.End == "" && stepIn(&t.Terms).At <= w.tx.Now() {
			done.AtOnce++
		}
	}
}

func (l *leaver) findHeir(written string) (heir recipient, err error) {
	const field = "hand_to"
	list, unknown, err := l.directory.Read(field, written)
	switch {
	case err != nil:
		return heir, err
	case len(list) != 1:
		return heir, problem.Field(field, "must be one person")
	case len(unknown) > 0:
		return heir, problem.Field(field, "there is no contact %s; name another, or give an address", problem.Quote(unknown[0]))
	case people.Name(list[0]) == l.name || l.is(recipient(list[0])):
		return heir, problem.Field(field, "is the contact who is being deleted; name someone else")
	}
	return recipient{Name: people.Name(list[0]), Contact: list[0].Contact}, people.Check(field, list[0])
}

// release gives the leaver's place to the heir. Without one, it cancels the reminders that nobody else is on.
func (w *work) release(rows []*reminder, l *leaver, heir recipient) error {
	names := []string{heir.Name}
	for _, r := range rows {
		names = r.definedNames(names)
	}
	known, err := findContacts(w.tx, w.actor.Namespace, names)
	if err != nil {
		return err
	}
	// Release 1.0.0 left deleted contacts on their reminders. Those must not keep this one from leaving.
	for _, name := range names {
		if known[name] == nil {
			known[name] = &wire.Contact{Zone: "UTC"}
		}
	}
	var replans []replanning
	for _, r := range rows {
		if heir.Name == "" && len(r.everyone()) == len(l.namesOn(r)) {
			if err := w.finish(r, wire.ReminderCancelled, nil); err != nil {
				return err
			}
			continue
		}
		next, err := w.planHandover(r, l, heir, known)
		if err != nil {
			return problem.Under("reminder "+problem.Quote(r.id), err)
		}
		replans = append(replans, next)
	}
	return w.replan(replans)
}

// planHandover keeps to the version of the policy that the reminder follows, so nothing changes for its other recipients.
func (w *work) planHandover(r *reminder, l *leaver, heir recipient, known contacts) (replanning, error) {
	changed := request{content: r.content}
	to, escalateTo := withHeirs(onWire(r.To), onWire(r.EscalateTo), l.directory, func(person wire.Recipient) (recipient, bool) {
		return heir, l.is(recipient(person))
	})
	if err := changed.setPeople(to, escalateTo); err != nil {
		return replanning{}, err
	}
	if err := changed.encode(); err != nil {
		return replanning{}, err
	}
	p, err := w.version(w.tx, r.policy, r.version)
	if err != nil {
		return replanning{}, err
	}
	next, err := w.planFor(p, r.dueAt, &changed.content, known)
	if err != nil {
		return replanning{}, err
	}
	return replanning{reminder: r, next: next, leavers: l.namesOn(r), successors: r.successorsIn(&changed.content), change: func() {
		r.content, r.contentText, r.Handovers = changed.content, changed.contentText, l.handovers(r, heir)
	}}, nil
}

// handovers are those of a reminder once the leaver has gone, who may have been an heir too.
func (l *leaver) handovers(r *reminder, heir recipient) []handover {
	all := []handover{{Leaver: l.name, Addresses: l.addresses, Beside: addressesIn(r.Data), Heir: heir}}
	for _, earlier := range r.Handovers {
		if l.is(earlier.Heir) {
			earlier.Heir = heir
		}
		if earlier.Leaver != l.name {
			all = append(all, earlier)
		}
	}
	return all
}

// successorsIn names those who get steps in the next content that they did not get in this one.
func (c *content) successorsIn(next *content) (names []string) {
	for _, to := range next.everyone() {
		_, wasOnlyEscalated, wasListed := c.recipient(to.Name)
		_, onlyEscalated, _ := next.recipient(to.Name)
		if !wasListed || (wasOnlyEscalated && !onlyEscalated) {
			names = append(names, to.Name)
		}
	}
	return names
}
