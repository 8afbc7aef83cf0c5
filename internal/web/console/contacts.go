package console

import (
	"cmp"
	"slices"

	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/wire"
)

// A contact's page has room for so many.
const shownReminders, shownMessages = 10, 20

type contactRow struct {
	wire.Header
	wire.Contact
}

func newContactRow(d wire.Definition) contactRow {
	return contactRow{d.Header, fieldsOf[wire.Contact](d.Document)}
}

// Called is what to call a recipient. A contact who cannot be read goes by their name.
func (v *visit) Called(to wire.Recipient) string {
	if to.Contact != nil {
		return people.Shown(to)
	}
	if called, known := v.called[to.Name]; known {
		return called
	}
	if v.called == nil {
		v.called = map[string]string{}
	}
	v.called[to.Name] = to.Name
	if d, err := v.api.Definition(v.ctx, wire.KindContact, to.Name); err == nil {
		v.called[to.Name] = cmp.Or(newContactRow(d).DisplayName, to.Name)
	}
	return v.called[to.Name]
}

// calledIn is Called for the name that a step has.
func (v *visit) calledIn(r wire.Reminder, name string) string {
	for _, to := range slices.Concat(r.To, r.EscalateTo) {
		if to.Name == name {
			return v.Called(to)
		}
	}
	return name
}

// remindersOf leaves out those that are for a namesake in place, who has another address.
func (v *visit) remindersOf(contact wire.Definition, query wire.ReminderQuery) (wire.List[reminderRow], error) {
	addresses := newContactRow(contact).Addresses
	isContact := func(to wire.Recipient) bool {
		return to == wire.Recipient{Name: contact.Name} || people.HasAddressOf(to, addresses)
	}
	query.Contact = contact.Name
	found, err := v.findReminders(query, wire.Page{Limit: shownReminders})
	found.Items = slices.DeleteFunc(found.Items, func(r reminderRow) bool {
		return !slices.ContainsFunc(slices.Concat(r.To, r.EscalateTo), isContact)
	})
	return found, err
}

func listContacts(v *visit) error { return showRows(v, "contacts", wire.KindContact, newContactRow) }

type contactPage struct {
	contactRow
	Reminders wire.List[reminderRow]
	Inbox     wire.List[wire.InboxMessage]
}

func showContact(v *visit) error {
	d, err := v.api.Definition(v.ctx, wire.KindContact, v.name())
	if err != nil {
		return err
	}
	reminders, err := v.remindersOf(d, wire.ReminderQuery{From: v.lately()})
	if err != nil {
		return err
	}
	messages, err := v.api.Inbox(v.ctx, d.Name, wire.InboxQuery{Peek: true}, wire.Page{Limit: shownMessages, Cursor: v.query("cursor")})
	if err != nil {
		return err
	}
	return v.show("contact", d.Name, contactPage{newContactRow(d), reminders, messages})
}
