package scan

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/core/locale"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// addressee is the person that a digest is for.
type addressee struct {
	// envelope is their message without its words. A channel looks up a contact's addresses itself.
	envelope wire.Message
	// language is their own, or else the namespace's.
	language i18n.Language
}

// addresseeOf finds the person with an ID, first in the digest's findings and then among the contacts. Any other ID is an address.
func (s *scan) addresseeOf(tx *store.Tx, id string, findings []finding) (addressee, error) {
	envelope, contact, err := s.envelopeFor(tx, id, findings)
	if err != nil {
		return addressee{}, err
	}
	defaults, err := locale.Read(tx, s.Namespace)
	if err != nil {
		return addressee{}, err
	}
	envelope.DisplayName = contact.DisplayName
	return addressee{envelope: envelope, language: defaults.LanguageOr(contact.Language)}, nil
}

// envelopeFor addresses a message, and returns what is known of the person. The contact is empty for a bare address.
func (s *scan) envelopeFor(tx *store.Tx, id string, findings []finding) (wire.Message, *wire.Contact, error) {
	if person, found := describedIn(findings, id); found {
		return wire.Message{To: people.Name(person), Inbox: id, Addresses: person.Contact.Addresses}, person.Contact, nil
	}
	envelope := wire.Message{To: id}
	contact, err := reminder.ReadContact(tx, s.Namespace, id)
	if err != nil || contact != nil {
		return envelope, contact, err
	}
	// Say that it is an email address. A channel would take an address without a kind for one of its own kind.
	if person, isAddress := people.Address(id); isAddress && person.Contact.Addresses["email"] != "" {
		envelope.Addresses = person.Contact.Addresses
	}
	return envelope, new(wire.Contact), nil
}

// describedIn returns the person as the newest of the findings describes them.
func describedIn(findings []finding, id string) (wire.Recipient, bool) {
	for _, f := range slices.Backward(findings) {
		for _, person := range f.People {
			if people.ID(person) == id {
				return person, true
			}
		}
	}
	return wire.Recipient{}, false
}
