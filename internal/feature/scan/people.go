package scan

import (
	"context"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// isReader reports whether the person with an ID is among the readers. A contact also counts if one of their addresses is.
func (s *session) isReader(id string, readers []string) bool {
	if people.IsAmong(id, readers) {
		return true
	}
	return slices.ContainsFunc(readers, func(reader string) bool {
		person, isAddress := people.Address(reader)
		if !isAddress {
			return false
		}
		name, found := s.contacts.Owner(person)
		return found && name == id
	})
}

// contactsOf returns the contacts among which a scan's people are looked up. For a digest it also returns the heirs of deleted contacts.
func (s *Service) contactsOf(ctx context.Context, sc *scan) (contacts *people.Directory, heirs reminder.Heirs, err error) {
	if sc.readers == nil && len(sc.peopleSettings()) == 0 {
		return new(people.Directory), heirs, nil
	}
	err = s.DB.Read(ctx, func(tx *store.Tx) (err error) {
		contacts, err = s.Reminders.Directory(tx, sc.Namespace)
		if err != nil || sc.Action.Digest == nil {
			return err
		}
		heirs, err = reminder.ReadHeirs(tx, sc.Namespace)
		return err
	})
	return contacts, heirs, err
}

// readersOf returns the IDs of the people who may be told of an item.
func (s *session) readersOf(vars expr.Vars) ([]string, error) {
	value, err := s.readers.Value(vars)
	if err != nil {
		return nil, err
	}
	encoded, err := expr.ToJSON(value)
	if err != nil {
		return nil, err
	}
	return s.readerIDs(encoded)
}

func (s *session) readerIDs(encoded []byte) ([]string, error) {
	readers, err := s.contacts.ReadData(encoded)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, reader := range readers {
		if name := people.Name(reader); len(name) > wire.MaxIDBytes || !plain.IsStorable(name) {
			return nil, i18n.Errorf("gives a name that is longer than %d bytes, or is not text", wire.MaxIDBytes)
		}
		ids = append(ids, people.ID(reader))
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// lostReader reports whether someone who could read the item no longer can. A name that is only spelled differently now is not lost.
func (s *session) lostReader(v *verdict) bool {
	isLost := func(id string) bool { return !slices.Contains(v.next.Readers, id) }
	return slices.ContainsFunc(v.was.Readers, func(id string) bool {
		if !isLost(id) {
			return false
		}
		encoded, _ := json.Marshal(id) // It was read from JSON, so this cannot fail.
		respelled, err := s.readerIDs(encoded)
		return err != nil || slices.ContainsFunc(respelled, isLost)
	})
}

// renderPeople renders a setting that lists people. An error fails the item.
func (s *session) renderPeople(v *verdict, setting string, d *expr.Document) []wire.Recipient {
	encoded := v.renderJSON(setting, d)
	if encoded == nil {
		return nil
	}
	list, err := s.contacts.ReadData(encoded)
	v.check(setting, err)
	return list
}

// renderRecipients is renderPeople without those who may not be told of the item.
func (s *session) renderRecipients(v *verdict, setting string, d *expr.Document) []wire.Recipient {
	list := s.renderPeople(v, setting, d)
	if s.readers == nil {
		return list
	}
	return slices.DeleteFunc(list, func(person wire.Recipient) bool { return !s.isReader(people.ID(person), v.next.Readers) })
}

// pickAddressees notes in the finding whose digests the item goes in, or whom its task is for.
func (s *session) pickAddressees(v *verdict) {
	if s.to == nil {
		v.finding.To = []string{""} // A group chat needs no name.
		return
	}
	isDigest := s.Action.Digest != nil
	byID := map[string]wire.Recipient{}
	for _, person := range s.renderPeople(v, "to", s.to) {
		v.check("to", people.Check("", person))
		if isDigest {
			person = s.digestRecipient(person)
		}
		byID[people.ID(person)] = person
	}
	if len(byID) == 0 {
		v.check("to", i18n.Errorf("names nobody, since %s is empty for this item; fill that in at the source, or give a fallback with ??",
			s.toAsWritten()))
	} else if len(byID) > 1 && s.Action.Target != "" {
		v.check("to", i18n.Errorf("names several people, whom readers cannot check in one task; use a digest"))
	}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		if v.Err != nil || (s.readers != nil && !s.isReader(id, v.next.Readers)) {
			continue
		}
		v.finding.To = append(v.finding.To, id)
		if isDigest && isDescribed(byID[id]) {
			v.finding.People = append(v.finding.People, byID[id])
		}
	}
	v.noRecipient = len(v.finding.To) == 0
}

// toAsWritten shows the setting for the recipient of a digest or a task.
func (s *scan) toAsWritten() string {
	if s.Action.Digest == nil {
		return "action.payload.to"
	}
	return string(s.Action.Digest.To)
}

// digestRecipient returns who gets a person's lines. That may be the contact who owns the address, or the heir of a deleted contact.
func (s *session) digestRecipient(person wire.Recipient) wire.Recipient {
	person = s.heirs.Successor(person, s.contacts)
	if name, found := s.contacts.Owner(person); found {
		return wire.Recipient{Name: name}
	}
	return person
}

// isDescribed reports whether more is known of a person than their ID says. It is false for a bare name or a bare address.
func isDescribed(person wire.Recipient) bool {
	c := person.Contact
	return c != nil && (person.Name != "" || len(c.Addresses) > 1 || c.Language != "" || c.DisplayName != "")
}
