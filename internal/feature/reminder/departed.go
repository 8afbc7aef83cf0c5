package reminder

import (
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/wire"
)

// handover is what a reminder remembers of a deleted contact, the leaver.
// It keeps an imported row that still names them from putting them back on the reminder.
type handover struct {
	Leaver    string            `json:"leaver"`
	Addresses map[string]string `json:"addresses,omitempty"`
	// Beside holds the addresses that the reminder's data had at the time.
	// An import pairs a name that is no contact's with one of those, and that person is still the leaver.
	Beside []map[string]string `json:"beside,omitempty"`
	// Heir has no name if nobody took the leaver's place.
	Heir recipient `json:"heir,omitzero"`
}

// addressesIn finds people's addresses in the strings of a JSON object, such as an imported row's other columns.
func addressesIn(data []byte) (found []map[string]string) {
	var members map[string]any
	_ = json.Unmarshal(data, &members) // other JSON has no columns
	for _, member := range members {
		text, _ := member.(string)
		list, _, _ := new(people.Directory).Read("data", text) // a text that lists no people has no addresses
		for _, person := range list {
			if person.Contact != nil {
				found = append(found, person.Contact.Addresses)
			}
		}
	}
	return found
}

// isOf reports whether a person is the leaver, and the leaver has not been defined again. directory has today's contacts.
func (h handover) isOf(person wire.Recipient, directory *people.Directory) bool {
	if _, isBack := directory.Find(h.Leaver); isBack {
		return false
	}
	// A person with both the address and the name of a present contact is that contact.
	if owner, found := directory.Owner(person); found && people.Loosely(owner) == people.Loosely(person.Name) {
		return false
	}
	hasAddress := func(addresses map[string]string) bool { return people.HasAddressOf(person, addresses) }
	if hasAddress(h.Addresses) {
		return true
	}
	if people.Loosely(person.Name) != people.Loosely(h.Leaver) {
		return false
	}
	onlyNamed := person.Contact == nil || len(person.Contact.Addresses) == 0
	return onlyNamed || slices.ContainsFunc(h.Beside, hasAddress)
}

// Departures tells what has become of the deleted contacts of one reminder. The zero value knows of none.
type Departures struct {
	handovers []handover
	directory *people.Directory
}

// IsEmpty reports whether there are no departures.
func (d Departures) IsEmpty() bool { return len(d.handovers) == 0 }

func (d Departures) of(person wire.Recipient) (_ handover, departed bool) {
	for _, h := range d.handovers {
		if h.isOf(person, d.directory) {
			return h, true
		}
	}
	return handover{}, false
}

// Leaver returns the name of the deleted contact whom a person stands for.
func (d Departures) Leaver(person wire.Recipient) (name string, departed bool) {
	h, departed := d.of(person)
	return h.Leaver, departed
}

// Replace returns the lists with each deleted contact's heir in their place. If nobody would be left, it returns them unchanged.
func (d Departures) Replace(to, escalateTo []wire.Recipient) (newTo, newEscalateTo []wire.Recipient) {
	newTo, newEscalateTo = withHeirs(to, escalateTo, d.directory, func(person wire.Recipient) (recipient, bool) {
		h, departed := d.of(person)
		return h.Heir, departed
	})
	if len(newTo) == 0 {
		return to, escalateTo
	}
	return newTo, newEscalateTo
}

// heirFinder reports whether a person has left, and returns their heir. The heir has no name if there is none.
type heirFinder func(wire.Recipient) (heir recipient, departed bool)

// withHeirs replaces the people who have left. If nobody is left in to, the people in escalateTo take over.
func withHeirs(to, escalateTo []wire.Recipient, directory *people.Directory, heirOf heirFinder) (newTo, newEscalateTo []wire.Recipient) {
	everyone := slices.Concat(to, escalateTo)
	// An heir whom the reminder already describes in place stays as described there.
	asListed := func(heir recipient) wire.Recipient {
		for _, person := range everyone {
			if owner, found := directory.Owner(person); found && heir == (recipient{Name: owner}) {
				return person
			}
		}
		return wire.Recipient(heir)
	}
	replaceIn := func(list []wire.Recipient) (replaced []wire.Recipient) {
		for _, person := range list {
			heir, departed := heirOf(person)
			if !departed {
				replaced = append(replaced, person)
			} else if heir.Name != "" {
				replaced = append(replaced, asListed(heir))
			}
		}
		return replaced
	}
	newTo = replaceIn(to)
	newEscalateTo = replaceIn(escalateTo)
	if len(newTo) == 0 {
		return newEscalateTo, nil
	}
	return newTo, newEscalateTo
}
