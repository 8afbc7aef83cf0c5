package console

import (
	"context"
	"slices"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// shownMisses is how many stand at the top of a reminder's page. Every one is in its list of messages too.
const shownMisses = 3

// reminderMessage is a step, with what its page offers for it.
type reminderMessage struct {
	wire.ReminderStep
	// Whom is what to call its recipient.
	Whom        string
	Meaning     string
	Outstanding bool
}

// Retriable is false for one that may have arrived, which its task's page asks about first.
func (m reminderMessage) Retriable() bool { return m.Outstanding && m.State != wire.Unconfirmed }

type reminderPage struct {
	wire.Reminder
	Ladder ladder
	// Before and After are its messages on either side of the due time.
	Before, After, Earlier, Misses []reminderMessage
}

func showReminder(v *visit) error {
	r, err := v.api.Reminder(v.ctx, v.query("id"))
	if err != nil {
		return v.orMissing(err)
	}
	page := reminderPage{Reminder: r, Ladder: v.newLadder(r.DueAt, v.Instant(), r.Steps)}
	for i, lane := range page.Ladder.Lanes {
		page.Ladder.Lanes[i].Name = v.calledIn(r, lane.Name)
	}
	for _, step := range r.Steps {
		m := reminderMessage{step, v.calledIn(r, step.To), v.meaning(step.State), outstanding(r, step)}
		if m.Outstanding && len(page.Misses) < shownMisses {
			page.Misses = append(page.Misses, m)
		}
		if step.At.Before(r.DueAt.Time) {
			page.Before = append(page.Before, m)
		} else {
			page.After = append(page.After, m)
		}
	}
	for _, step := range r.EarlierSteps {
		page.Earlier = append(page.Earlier, reminderMessage{ReminderStep: step, Whom: v.calledIn(r, step.To)})
	}
	return v.show("reminder", r.Title, page)
}

// outstanding reports that a step of a reminder was missed, is still wanted, and has not been made up for.
func outstanding(r wire.Reminder, step wire.ReminderStep) bool {
	return r.State == wire.ReminderOpen && !step.MadeUpFor && slices.Contains(missedStates, string(step.State))
}

func finishReminder(v *visit) error {
	action, known := map[string]struct {
		do     func(context.Context, string) (wire.Reminder, error)
		notice string
	}{
		"done": {v.api.FinishReminder, v.T("Marked as done. Nothing more is sent.")}, "cancel": {v.api.CancelReminder, v.T("Cancelled.")},
		"reopen": {v.api.ReopenReminder, v.T("Reopened. Steps that were sent are not sent again.")},
	}[v.name()]
	if !known {
		return problem.NotFound("A reminder has no such action.")
	}
	_, err := action.do(v.ctx, v.query("id"))
	return v.done(v.orMissing(err), v.Link("reminder", "id", v.query("id")), action.notice)
}

type snoozeForm struct {
	wire.Reminder
	People []option
}

func showSnooze(v *visit) error {
	r, err := v.api.Reminder(v.ctx, v.query("id"))
	if err != nil {
		return v.orMissing(err)
	}
	form := snoozeForm{Reminder: r}
	for _, to := range slices.Concat(r.To, r.EscalateTo) {
		form.People = append(form.People, option{to.Name, v.Called(to)})
	}
	v.suggest("until", "1h")
	return v.show("snooze", v.T("Snooze"), form)
}

func snoozeReminder(v *visit) error {
	snooze := wire.Snooze{Contact: v.Value("contact")}
	snooze.For, snooze.Until, snooze.Zone = v.delayOrTime("until")
	_, err := v.api.SnoozeReminder(v.ctx, v.query("id"), snooze)
	if statusOf(err) != 403 && v.refused(err) {
		for i, fault := range v.refusal.Errors {
			if fault.Field == "for" { // the form has one field for both
				v.refusal.Errors[i].Field = "until"
			}
		}
		return showSnooze(v)
	}
	return v.done(v.orMissing(err), v.Link("reminder", "id", v.query("id")), v.T("Snoozed. One message is sent when that ends."))
}
