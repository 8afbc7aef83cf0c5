package console

import (
	"cmp"

	"github.com/duly-scheduler/duly/internal/wording"
	"github.com/duly-scheduler/duly/wire"
)

// A contact's page has room for so many.
const shownReminders, shownMessages = 10, 20

type contactRow struct {
	wire.Header
	wire.Contact
}

func newContactRow(d wire.Definition) contactRow {
	return contactRow{d.Header, fieldsOf[wire.Contact](d)}
}

// Speaks is the name of their language, in that language.
func (c contactRow) Speaks() string {
	if language, _ := wording.Parse(c.Language); language == wording.Chinese {
		return "简体中文"
	}
	return "English"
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
	reminders, remindersErr := v.findReminders(wire.ReminderQuery{Contact: d.Name, From: v.lately()}, wire.Page{Limit: shownReminders})
	messages, err := v.api.Inbox(v.ctx, d.Name, wire.InboxQuery{}, wire.Page{Limit: shownMessages, Cursor: v.query("cursor")})
	if err := cmp.Or(remindersErr, err); err != nil {
		return err
	}
	return v.show("contact", d.Name, contactPage{newContactRow(d), reminders, messages})
}
