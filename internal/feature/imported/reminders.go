package imported

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/lib/likeness"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// CheckReminders says what StoreReminders would do with each row.
func (s *Service) CheckReminders(
	ctx context.Context, caller task.Caller, rules wire.ImportRules, rows []wire.NewReminder,
) (wire.ImportCheck, error) {
	return checkRows(ctx, s.DB, reminders{s}, caller, rules, rows)
}

// StoreReminders stores rows of an import, all or none.
func (s *Service) StoreReminders(
	ctx context.Context, caller task.Caller, name string, rules wire.ImportRules, rows []wire.NewReminder,
) (wire.ImportResult, error) {
	people := 0
	for _, row := range rows {
		people += len(row.To) + len(row.EscalateTo)
	}
	if people > wire.MaxImportPeople {
		return wire.ImportResult{}, problem.FieldStatus(http.StatusRequestEntityTooLarge, "reminders",
			"list more than %d people in all; split the request", wire.MaxImportPeople)
	}
	return storeRows(ctx, s, storeRequest[wire.NewReminder]{kind: reminders{s}, caller: caller, name: name, rules: rules}, rows)
}

// reminders implements kind for sheets of reminders.
type reminders struct{ *Service }

func (reminders) name() wire.ImportKind            { return wire.ImportOfReminders }
func (reminders) id(r wire.NewReminder) string     { return r.ID }
func (reminders) goesTo(r wire.NewReminder) string { return r.Policy }

func requestOf(r wire.Reminder) wire.NewReminder {
	return wire.NewReminder{
		ID: r.ID, Policy: r.Policy, DueAt: wire.At(r.DueAt.Time), Zone: r.Zone,
		To: r.To, EscalateTo: r.EscalateTo, Title: r.Title, URL: r.URL, Data: r.Data,
	}
}

func reminderFields(r wire.Reminder) fields {
	f := fields{
		"policy": r.Policy, "due_at": r.DueAt.String(), "zone": r.Zone, "title": r.Title, "url": r.URL,
		"to": peopleText(r.To), "escalate_to": peopleText(r.EscalateTo),
	}
	f.addJSON("data", r.Data)
	return f
}

// peopleText is like: lin, Wu Li <wu@example.com>.
func peopleText(people []wire.Recipient) string {
	texts := make([]string, len(people))
	for i, person := range people {
		texts[i] = person.Name
		if person.Contact == nil {
			continue
		}
		details := detailsOf(person.Contact)
		if details != person.Name {
			texts[i] += " <" + details + ">"
		}
	}
	return strings.Join(texts, ", ")
}

func detailsOf(contact *wire.Contact) string {
	var details []string
	for _, kind := range slices.Sorted(maps.Keys(contact.Addresses)) {
		if kind == "email" || kind == "phone" {
			details = append(details, contact.Addresses[kind])
		} else {
			details = append(details, kind+":"+contact.Addresses[kind])
		}
	}
	details = append(details, contact.DisplayName, contact.Zone, contact.Language)
	return strings.Join(slices.DeleteFunc(details, func(detail string) bool { return detail == "" }), " ")
}

func (k reminders) read(given wire.NewReminder) (sheetRow[wire.NewReminder], error) {
	r, err := k.Reminders.AsStored(given)
	if err != nil {
		return sheetRow[wire.NewReminder]{}, err
	}
	return newSheetRow(given, reminderFields(r), likeness.OfReminder(given, r.DueAt.UnixMilli())), nil
}

func (k reminders) find(tx *store.Tx, j *task.Journal, namespace string, ids []string) (map[string]*record, error) {
	lock := j != nil
	found, err := k.Reminders.Find(tx, namespace, ids, lock)
	if err != nil {
		return nil, err
	}
	byID := make(map[string]*record, len(found))
	for _, r := range found {
		one := &record{
			state:     string(r.State),
			open:      r.State == wire.ReminderOpen,
			title:     r.Title,
			dueAt:     r.DueAt.UnixMilli(),
			createdAt: r.CreatedAt.UnixMilli(),
			likeness:  likeness.OfReminder(requestOf(r.Reminder), r.DueAt.UnixMilli()),
			reminder:  r,
		}
		if r.State == wire.ReminderCancelled {
			one.cancelledAt = r.UpdatedAt.UnixMilli()
		}
		byID[r.ID] = one
	}
	return byID, nil
}

// presumedMarks goes by what has happened to the reminder. One that nobody has touched is as its row made it.
func (reminders) presumedMarks(r *record) marks {
	present := marksOf(reminderFields(r.reminder.Reminder))
	if !r.reminder.Touched {
		return present
	}
	presumed := marks{{everyField, unknownMark}}
	if !r.reminder.Moved {
		presumed = presumed.with(keyOf("due_at"), present.of("due_at"))
		presumed = presumed.with(keyOf("policy"), present.of("policy"))
	}
	return presumed
}

// untouched is always false, since a reminder keeps no hash of its request. Its fields have to be compared.
func (reminders) untouched(wire.NewReminder, known) bool { return false }

func (k reminders) baseline(row *sheetRow[wire.NewReminder], stored known) (present fields, last marks) {
	present = reminderFields(stored.record.reminder.Reminder)
	if row.fields["zone"] == "" { // the sheet leaves it to the namespace
		present["zone"] = ""
	}
	if stored.memory != nil {
		last = decodeMarks(stored.memory.marks)
	} else {
		last = k.presumedMarks(stored.record)
	}
	allowForDepartures(row, stored.record.reminder.Departures, present, last)
	return present, last
}

func (reminders) merge(row wire.NewReminder, r *record, changes []wire.FieldChange) wire.NewReminder {
	merged := requestOf(r.reminder.Reminder)
	take(changes, "policy", &merged.Policy, row.Policy)
	take(changes, "due_at", &merged.DueAt, row.DueAt)
	take(changes, "zone", &merged.Zone, row.Zone)
	take(changes, "to", &merged.To, row.To)
	take(changes, "escalate_to", &merged.EscalateTo, row.EscalateTo)
	take(changes, "title", &merged.Title, row.Title)
	take(changes, "url", &merged.URL, row.URL)
	merged.Data = mergeJSON("data", merged.Data, row.Data, changes)
	return merged
}

// afterEnd lets a done reminder take its row's changes, though only a new due time opens it again.
// One that a person cancelled takes nothing, unless the row has a later date, which makes it a new occasion.
func (reminders) afterEnd(row *sheetRow[wire.NewReminder], r *record, changes []wire.FieldChange) (taken, reopens bool) {
	moved := takes(changes, "due_at")
	if r.reminder.State == wire.ReminderDone {
		return true, moved
	}
	later := moved && row.likeness.When > r.dueAt
	return later, later
}

// isSameRow holds for the same thing with no later date, and for a reworded one with the same date and people.
func (reminders) isSameRow(row *sheetRow[wire.NewReminder], m *memory) bool {
	now, then := row.likeness, m.likeness
	if now.What == then.What {
		return now.When <= then.When
	}
	return now.When == then.When && now.Who == then.Who
}

func (k reminders) preview(ctx context.Context, caller task.Caller, steps []*step[wire.NewReminder]) (wire.BatchCheck, error) {
	return k.Reminders.CheckAll(ctx, caller.Actor, requestsOf(steps))
}

func requestsOf(steps []*step[wire.NewReminder]) []*reminder.SetRequest {
	requests := make([]*reminder.SetRequest, len(steps))
	for i, s := range steps {
		requests[i] = &reminder.SetRequest{NewReminder: s.request, Reopen: s.record != nil && s.dropped()}
		if s.record != nil && rereadsMidnight(s.request, s.record.dueAt) {
			requests[i].FormerDueAt = s.record.dueAt
		}
	}
	return requests
}

func (k reminders) write(j *task.Journal, caller task.Caller, steps []*step[wire.NewReminder]) error {
	requests := requestsOf(steps)
	if err := k.Reminders.SetAll(j, caller.Actor, requests); err != nil {
		return err
	}
	for i, setRequest := range requests {
		if setRequest.Err != nil {
			return steps[i].refusal(k.name(), setRequest.Err)
		}
	}
	return nil
}

func (k reminders) cancel(j *task.Journal, caller task.Caller, byID map[string]*record) error {
	states := make(map[string]wire.ReminderState, len(byID))
	for id := range byID {
		states[id] = wire.ReminderCancelled
	}
	_, err := k.Reminders.FinishAll(j, caller.Actor, states)
	return err
}
