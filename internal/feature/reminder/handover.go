package reminder

import (
	"net/http"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// refuseWhileReminded refuses to delete a contact who is on open reminders.
func refuseWhileReminded(tx *store.Tx, contact *catalog.Definition) error {
	l, err := newLeaver(tx, contact)
	if err != nil {
		return err
	}
	open := 0
	err = l.eachOpen(tx, noLock, func(rows []*reminder) error {
		open += len(rows)
		return nil
	})
	if err != nil || open == 0 {
		return err
	}
	return &problem.Problem{
		Type:   wire.ProblemHasReminders,
		Status: http.StatusConflict,
		Detail: i18n.Say("the contact %s is on open reminders, %d in all; hand them to someone else with hand_to (--hand-to), "+
			"or cancel them with cancel_reminders (--cancel-reminders)", problem.Quote(l.name), open),
	}
}

// RemoveContact takes a contact off their open reminders, in the transaction that is about to delete the contact.
func (s *Service) RemoveContact(
	tx *store.Tx, actor audit.Actor, contact string, wanted wire.ContactDeletion,
) (wire.ReleasedReminders, error) {
	var done wire.ReleasedReminders
	if wanted == (wire.ContactDeletion{}) {
		return done, nil
	}
	if wanted.HandTo != "" && wanted.CancelReminders {
		return done, problem.Field("cancel_reminders", "cannot stand beside hand_to; give one of the two")
	}
	definition, err := catalog.FindLive(tx, actor.Namespace, catalog.Key{Kind: wire.KindContact, Name: contact})
	if err != nil {
		return done, err
	}
	l, err := newLeaver(tx, definition)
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
		heir, err = l.findHeir(wanted.HandTo)
		if err != nil {
			return done, err
		}
		if err := saveHeir(tx, definition, heir); err != nil {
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
	if err != nil {
		return done, err
	}
	audit.Record(tx, actor, releaseEntry(contact, wanted, done))
	return done, nil
}

func releaseEntry(contact string, wanted wire.ContactDeletion, done wire.ReleasedReminders) audit.Entry {
	entry := audit.Entry{Action: "release", Kind: string(wire.KindContact), Name: contact}
	if wanted.HandTo != "" {
		entry.Detail = i18n.Say("reminders handed to %s: %d", wanted.HandTo, done.Changed)
	} else {
		entry.Detail = i18n.Say("reminders changed: %d; cancelled: %d", done.Changed, done.Cancelled)
	}
	return entry
}

// countReleased adds a chunk to the totals. It must be called before flush, which forgets the new tasks.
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

// findHeir reads the person whom a caller has named in hand_to.
func (l *leaver) findHeir(written string) (recipient, error) {
	const field = "hand_to"
	list, unknown, err := l.directory.Read(field, written)
	if err != nil {
		return recipient{}, err
	}
	if len(list) != 1 {
		return recipient{}, problem.Field(field, "must be one person")
	}
	if len(unknown) > 0 {
		return recipient{}, problem.Field(field, "there is no contact %s; name another, or give an address", problem.Quote(unknown[0]))
	}
	heir := list[0]
	if people.Name(heir) == l.name || l.is(recipient(heir)) {
		return recipient{}, problem.Field(field, "is the contact who is being deleted; name someone else")
	}
	if err := people.Check(field, heir); err != nil {
		return recipient{}, err
	}
	return recipient{Name: people.Name(heir), Contact: heir.Contact}, nil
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

// planHandover plans a reminder without the leaver. It keeps the reminder's version of the policy, so nothing changes for the others.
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
	return replanning{
		reminder:   r,
		next:       next,
		leavers:    l.namesOn(r),
		successors: r.successorsIn(&changed.content),
		change: func() {
			r.Handovers = l.handovers(r, heir)
			r.setContent(&changed)
		},
	}, nil
}

// handovers returns a reminder's handovers with the leaver's added. If the leaver was someone's heir, the new heir takes over that too.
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

// successorsIn names the people who get steps under the next content that they did not get under this one.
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
