// Package workdays keeps the calendars that users define, beside the built-in ones.
package workdays

import (
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/calendar"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/schema"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Kind is the catalog's kind for calendars.
type Kind struct{}

// Check is part of catalog.Kind.
func (Kind) Check(_ string, document, _ []byte) ([]byte, []catalog.Reference, error) {
	var spec calendar.Spec
	if err := strictjson.Decode(document, &spec); err != nil {
		return nil, nil, err
	}
	checked, err := strictjson.Merge(spec)
	if err != nil {
		return nil, nil, err
	}
	return checked, ReferTo("extends", spec.Extends), problem.Join(spec.Check())
}

// BuiltIn is part of catalog.HasBuiltIns. A calendar under a built-in's name extends it, so an empty one is the built-in itself.
func (Kind) BuiltIn(name string) []byte {
	if calendar.BuiltIn(name) == nil {
		return nil
	}
	return []byte(`{}`)
}

// Show is part of catalog.Kind.
func (Kind) Show(document []byte) ([]byte, error) { return document, nil }

// Applied refuses a calendar that does not work with those that it extends. Schedules need not be told of a change:
// they wake for each of their times, and only then ask whether its day is a working day.
func (Kind) Applied(tx *store.Tx, _, after *catalog.Definition) error {
	if after == nil {
		return nil
	}
	_, findErr := NewFinder(tx).Find(after.Namespace, after.Name)
	if findErr == nil {
		return nil
	}
	// A fault of the store is not the calendar's.
	if err := tx.Flush(); err != nil {
		return err
	}
	return problem.Field("extends", "%s", findErr)
}

// DependsOn implements catalog.Dependant.
func (Kind) DependsOn() wire.Kind { return wire.KindCalendar }

// Fits implements catalog.Dependant. A calendar that starts to extend another makes the chain longer for those that extend it.
func (k Kind) Fits(tx *store.Tx, d, _ *catalog.Definition) error { return k.Applied(tx, d, d) }

// Schema is part of catalog.Kind.
func (Kind) Schema(registry schema.Registry, header map[string]*schema.Schema) *schema.Schema {
	return catalog.StructSchema[calendar.Spec](registry, header)
}

// ReferTo gives a field's reference to a calendar. There is none for a built-in calendar, or for no name.
func ReferTo(field, name string) []catalog.Reference {
	if name == "" || calendar.BuiltIn(name) != nil {
		return nil
	}
	return []catalog.Reference{{Field: field, Key: catalog.Key{Kind: wire.KindCalendar, Name: name}}}
}

// Finder reads each calendar once within a transaction.
type Finder struct {
	tx        *store.Tx
	calendars map[calendarKey]*calendar.Calendar
}

type calendarKey struct{ namespace, name string }

// NewFinder returns one that has read none.
func NewFinder(tx *store.Tx) *Finder {
	return &Finder{tx: tx, calendars: map[calendarKey]*calendar.Calendar{}}
}

// Find returns a calendar with those that it extends, or nil for no name.
func (f *Finder) Find(namespace, name string) (*calendar.Calendar, error) {
	if name == "" {
		return nil, nil
	}
	key := calendarKey{namespace: namespace, name: name}
	if cached := f.calendars[key]; cached != nil {
		return cached, nil
	}
	found, err := calendar.Resolve(name, func(name string) (*calendar.Spec, error) { return f.readSpec(namespace, name) })
	if err != nil {
		return nil, err
	}
	f.calendars[key] = found
	return found, nil
}

// readSpec returns nil if no user's calendar has the name.
func (f *Finder) readSpec(namespace, name string) (*calendar.Spec, error) {
	d, err := catalog.Find(f.tx, namespace, catalog.Key{Kind: wire.KindCalendar, Name: name})
	if err != nil {
		return nil, err
	}
	if d == nil || d.Deleted {
		return nil, nil
	}
	var spec calendar.Spec
	if err := strictjson.Decode(d.Document, &spec); err != nil {
		return nil, err
	}
	return &spec, nil
}
