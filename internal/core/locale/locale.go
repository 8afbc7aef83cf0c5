// Package locale keeps each namespace's default language and zone.
package locale

import (
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/internal/store"
)

// Locale has the language and the zone that are used where none is given. The zero value has neither.
type Locale struct {
	// Language is empty unless it has been set.
	Language i18n.Language
	// Zone is nil unless it has been set.
	Zone *time.Location
}

// ZoneName is empty unless a zone has been set.
func (l Locale) ZoneName() string {
	if l.Zone == nil {
		return ""
	}
	return l.Zone.String()
}

// LanguageOr returns the language that a tag names, or without one the namespace's, or else English.
func (l Locale) LanguageOr(tag string) i18n.Language {
	if tag == "" {
		tag = string(l.Language)
	}
	language, _ := i18n.Parse(tag) // tags are checked when they are saved
	return language
}

// Of reads a namespace's locale in a transaction of its own.
func Of(ctx context.Context, db *store.DB, namespace string) (Locale, error) {
	var found Locale
	err := db.Read(ctx, func(tx *store.Tx) (err error) {
		found, err = Read(tx, namespace)
		return err
	})
	return found, err
}

// Read returns a namespace's locale, with one query. A catalog's snapshot gives it without a query.
func Read(tx *store.Tx, namespace string) (Locale, error) {
	var language, zone string
	_, err := tx.Get(`SELECT language, zone FROM namespaces WHERE name = $1`, store.Args{namespace}, &language, &zone)
	if err != nil {
		return Locale{}, err
	}
	return parse(language, zone), nil
}

// All returns the locales that have been set, by namespace.
func All(tx *store.Tx) (map[string]Locale, error) {
	all := map[string]Locale{}
	err := tx.Query(`SELECT name, language, zone FROM namespaces WHERE language <> '' OR zone <> ''`, nil, func(row store.Row) error {
		var name, language, zone string
		if err := row.Scan(&name, &language, &zone); err != nil {
			return err
		}
		all[name] = parse(language, zone)
		return nil
	})
	return all, err
}

// Save stores a namespace's locale. It advances the catalog's revision, which is how every node's snapshots learn of it.
// The caller holds store.LockCatalog.
func Save(tx *store.Tx, namespace string, l Locale) {
	tx.Exec(`UPDATE namespaces SET language = $1, zone = $2 WHERE name = $3`, string(l.Language), l.ZoneName(), namespace)
	tx.KeepOutOfCaches()
	tx.Exec(`UPDATE installation SET catalog_revision = catalog_revision + 1`)
	tx.Signal(store.Signal{Topic: store.TopicCatalog})
}

// parse leaves out a zone that this node does not know, so that one namespace's cannot stop the others.
func parse(language, zoneName string) Locale {
	zone, _ := timeparse.Zone(zoneName)
	return Locale{Language: i18n.Language(language), Zone: zone}
}
