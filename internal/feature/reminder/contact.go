package reminder

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/lib/schema"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// ContactKind is the catalog's kind for contacts.
type ContactKind struct{}

// Check is part of catalog.Kind.
func (ContactKind) Check(_ string, document, _ []byte) ([]byte, []catalog.Reference, error) {
	var contact wire.Contact
	if err := strictjson.Decode(document, &contact); err != nil {
		return nil, nil, err
	}
	if err := people.CheckContact(&contact); err != nil {
		return nil, nil, err
	}
	checked, err := strictjson.Merge(contact)
	return checked, nil, err
}

// Show is part of catalog.Kind.
func (ContactKind) Show(document []byte) ([]byte, error) { return document, nil }

// Applied refuses to delete a contact who has open reminders. An edit needs nothing: each message reads its contact as it is sent.
func (ContactKind) Applied(tx *store.Tx, before, after *catalog.Definition) error {
	if after != nil {
		return nil
	}
	return refuseWhileReminded(tx, before)
}

// Schema is part of catalog.Kind.
func (ContactKind) Schema(registry schema.Registry, header map[string]*schema.Schema) *schema.Schema {
	return catalog.StructSchema[wire.Contact](registry, header)
}

// contacts holds defined contacts by name.
type contacts map[string]*wire.Contact

func findContacts(tx *store.Tx, namespace string, names []string) (contacts, error) {
	if len(names) == 0 {
		return nil, nil
	}
	slices.Sort(names)
	definitions, err := catalog.ByNames(tx, namespace, wire.KindContact, slices.Compact(names))
	if err != nil {
		return nil, err
	}
	found := make(contacts, len(definitions))
	for _, d := range definitions {
		contact := new(wire.Contact)
		if err := json.Unmarshal(d.Document, contact); err != nil {
			return nil, err
		}
		found[d.Name] = contact
	}
	return found, nil
}

// of returns a recipient's contact, or nil if the recipient is only a name and no contact has that name.
func (c contacts) of(to recipient) *wire.Contact {
	if to.Contact != nil {
		return to.Contact
	}
	return c[to.Name]
}

// displayName is what messages call a recipient.
func (c contacts) displayName(to recipient) string {
	return people.Shown(wire.Recipient{Name: to.Name, Contact: c.of(to)})
}

func (c contacts) hasAll(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return c[name] == nil })
}

// FindContact returns a defined contact, or nil.
func FindContact(ctx context.Context, db *store.DB, namespace, name string) (contact *wire.Contact, err error) {
	err = db.Read(ctx, func(tx *store.Tx) (err error) {
		contact, err = ReadContact(tx, namespace, name)
		return err
	})
	return contact, err
}

// ReadContact is FindContact within a transaction.
func ReadContact(tx *store.Tx, namespace, name string) (*wire.Contact, error) {
	found, err := findContacts(tx, namespace, []string{name})
	if err != nil {
		return nil, err
	}
	return found[name], nil
}

// canAddress reports whether a target needs no address, or finds one that it can use among these.
func canAddress(t *target.Target, addresses map[string]string) bool {
	return t.Vendor == nil || t.Vendor.Needs == nil || t.Vendor.Needs.IsAmong(addresses)
}
