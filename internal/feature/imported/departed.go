package imported

import (
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/lib/likeness"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/wire"
)

// allowForDepartures keeps a contact's deletion from looking like a change of the row.
//
// Once a contact is deleted, the importer reads that name as a person in place, with the address beside it, though the sheet is unchanged.
// And the stored reminder has whoever took the contact's place. This undoes both differences, in the row's fields and in present.
func allowForDepartures(row *sheetRow[wire.NewReminder], departures reminder.Departures, present fields, last marks) {
	if departures.IsEmpty() {
		return
	}
	// The request has been checked, so its people can be read.
	to, _ := people.Split("to", row.request.To)
	escalateTo, _ := people.Split("escalate_to", row.request.EscalateTo)
	newTo, newEscalateTo := departures.Replace(to, escalateTo)

	row.fields = maps.Clone(row.fields) // a transaction that is tried again uses the same row
	readAsContacts(row, "to", to, departures, last)
	readAsContacts(row, "escalate_to", escalateTo, departures, last)

	newTo = named(newTo, nil)
	newEscalateTo = named(newEscalateTo, newTo)
	onlyHandedOver := peopleText(newTo) == present["to"] && peopleText(newEscalateTo) == present["escalate_to"]
	if onlyHandedOver {
		present["to"] = row.fields["to"]
		present["escalate_to"] = row.fields["escalate_to"]
	}
}

// readAsContacts notes the deleted contacts in one field of a row. If the field seems to have changed, it spells them as contacts again.
func readAsContacts(row *sheetRow[wire.NewReminder], field string, list []wire.Recipient, departures reminder.Departures, last marks) {
	asContacts := slices.Clone(list)
	for i, person := range list {
		if name, departed := departures.Leaver(person); departed {
			asContacts[i] = wire.Recipient{Name: name}
			row.departed = append(row.departed, person.Name)
		}
	}
	seemsChanged := last.of(field) != likeness.Hash(row.fields[field])
	if seemsChanged && !slices.Equal(asContacts, list) {
		row.fields[field] = peopleText(named(asContacts, nil))
	}
}

// named gives people as a reminder keeps them: each with a name, and without those who are listed already.
func named(list, listed []wire.Recipient) (kept []wire.Recipient) {
	for _, person := range list {
		person.Name = people.Name(person)
		isListed := slices.ContainsFunc(slices.Concat(listed, kept), func(other wire.Recipient) bool { return other.Name == person.Name })
		if !isListed {
			kept = append(kept, person)
		}
	}
	return kept
}
