package reminder

import (
	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Heirs tells who took the places of a namespace's deleted contacts. The zero value knows of none.
type Heirs struct {
	leavers  people.Directory
	byLeaver map[string]wire.Recipient
}

// saveHeir records who took a contact's place. It applies to this version of the contact, so it lapses if they are defined again.
func saveHeir(tx *store.Tx, leaver *catalog.Definition, heir recipient) error {
	text, err := wire.Marshal(wire.Recipient(heir))
	if err != nil {
		return err
	}
	tx.Exec(`
		INSERT INTO heirs (contact, version, heir) VALUES ($1, $2, $3)
		{on conflict (contact) update} version = $2, heir = $3`,
		leaver.ID, leaver.Version, string(text))
	return nil
}

// ReadHeirs returns the heirs of a namespace's deleted contacts.
func ReadHeirs(tx *store.Tx, namespace string) (Heirs, error) {
	const query = `
		SELECT d.name, v.document, h.heir FROM heirs h
		JOIN definitions d ON d.id = h.contact AND d.version = h.version
		JOIN definition_versions v ON v.definition = h.contact AND v.version = h.version
		WHERE d.namespace = $1 AND d.deleted`
	h := Heirs{byLeaver: map[string]wire.Recipient{}}
	err := tx.Query(query, store.Args{namespace}, func(row store.Row) error {
		var name, document, heirText string
		if err := row.Scan(&name, &document, &heirText); err != nil {
			return err
		}
		var leaver wire.Contact
		if err := json.Unmarshal([]byte(document), &leaver); err != nil {
			return err
		}
		var heir wire.Recipient
		if err := json.Unmarshal([]byte(heirText), &heir); err != nil {
			return err
		}
		h.leavers.AddContact(name, leaver.Addresses)
		h.byLeaver[name] = heir
		return nil
	})
	return h, err
}

// Successor returns who has a person's place now. That is the same person, unless they are a deleted contact. contacts are today's.
func (h *Heirs) Successor(person wire.Recipient, contacts *people.Directory) wire.Recipient {
	for range len(h.byLeaver) { // an heir may have left too
		_, isCurrent := contacts.Identify(person)
		leaver, hasLeft := h.leavers.Identify(person)
		if isCurrent || !hasLeft {
			break
		}
		person = h.byLeaver[leaver]
	}
	return person
}
