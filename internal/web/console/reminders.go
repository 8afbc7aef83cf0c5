package console

import (
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/wire"
)

// remindersPerPage is small, since each one's steps take a call of their own.
const remindersPerPage = 25

func (c *console) routeReminders() {
	c.handle("GET /reminders", listReminders)
	c.handle("GET /reminder", showReminder)
	c.handle("POST /reminder/{name}", finishReminder)
	c.handle("GET /reminder/snooze", showSnooze)
	c.handle("POST /reminder/snooze", snoozeReminder)
	c.handle("GET /policies", listPolicies)
	c.handle("GET /policies/{name}", showPolicy)
	c.handle("GET /policies/{name}/replan", confirmReplan)
	c.handle("POST /policies/{name}/replan", replanPolicy)
	c.handle("GET /contacts", listContacts)
	c.handle("GET /contacts/{name}", showContact)
}

type reminderRow struct {
	wire.Reminder
	// Strip is its first few messages.
	Strip  []wire.ReminderStep
	Missed int
}

func (v *visit) findReminders(query wire.ReminderQuery, page wire.Page) (rows wire.List[reminderRow], err error) {
	const stripLength = 12
	list, err := v.api.Reminders(v.ctx, query, page)
	rows.Next = list.Next
	for _, r := range list.Items {
		whole, err := v.api.Reminder(v.ctx, r.ID)
		if err != nil && statusOf(err) != 404 { // it may have been pruned since
			return rows, err
		}
		row := reminderRow{Reminder: r, Strip: slices.Clone(whole.Steps[:min(len(whole.Steps), stripLength)])}
		for _, step := range whole.Steps {
			if outstanding(whole, step) {
				row.Missed++
			}
		}
		rows.Items = append(rows.Items, row)
	}
	return rows, err
}

type reminderList struct {
	wire.List[reminderRow]
	Policies []string
	States   []wire.ReminderState
}

// lately is where a list of reminders begins unless it is told, since it would otherwise begin with the oldest that is kept.
func (v *visit) lately() wire.Instant { return wire.At(v.stepsAway(v.Now, wire.StepDay, -7)) }

func listReminders(v *visit) (err error) {
	if v.Value("contact")+v.Value("state")+v.Value("import") == "" {
		v.suggest("from", string(v.lately()))
	}
	query := wire.ReminderQuery{
		Policy: v.Value("policy"), Contact: v.Value("contact"), State: wire.ReminderState(v.Value("state")),
		From: v.instant("from"), Zone: v.Zone.String(),
	}
	query.Import = v.Value("import")
	page := reminderList{
		Policies: v.names(wire.KindPolicy), States: []wire.ReminderState{wire.ReminderOpen, wire.ReminderDone, wire.ReminderCancelled},
	}
	page.List, err = v.findReminders(query, wire.Page{Limit: remindersPerPage, Cursor: v.query("cursor")})
	if err != nil && (!isClientError(err) || !v.refused(err) || v.refusal.Errors == nil) {
		return err
	}
	return v.show("reminders", v.T("Reminders"), page)
}

// Person is the place that tells about a recipient. One who was described in place has no page of their own.
func (v *visit) Person(to wire.Recipient) string {
	if to.Contact != nil {
		return v.Link("reminders", "contact", to.Name)
	}
	return v.Definition(wire.KindContact, to.Name)
}

// Distinction is what tells a recipient from others who are called the same, where Called does not show it.
func (v *visit) Distinction(to wire.Recipient) string {
	id := people.ID(to)
	if to.Contact != nil && len(to.Contact.Addresses) == 0 {
		id = to.Name
	}
	if rest, alike := strings.CutPrefix(id+" ", v.Called(to)+" "); alike {
		return strings.TrimSpace(rest)
	}
	return id
}

// FromDue says how far from the due time something is.
func (p preferences) FromDue(offset time.Duration) string {
	switch {
	case offset <= -time.Second:
		return p.T("%s before", p.Language.Span(offset))
	case offset >= time.Second:
		return p.T("%s after", p.Language.Span(offset))
	}
	return p.T("At the due time")
}
