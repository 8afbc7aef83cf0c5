package parameter

import (
	"bytes"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/schema"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/store"
)

// Kind is the catalog's kind for parameters.
type Kind struct{}

// Check is part of catalog.Kind.
func (Kind) Check(_ string, document, _ []byte) ([]byte, []catalog.Reference, error) {
	given, _, err := read(document)
	if err != nil {
		return nil, nil, err
	}
	checked, err := strictjson.Merge(given)
	return checked, nil, err
}

// Show is part of catalog.Kind.
func (Kind) Show(document []byte) ([]byte, error) { return document, nil }

// Applied has nothing to do: tasks that exist keep their times.
func (Kind) Applied(*store.Tx, *catalog.Definition, *catalog.Definition) error { return nil }

// Reserved lets editors change only the values and the description. It is part of catalog.Reserver.
func (Kind) Reserved(before, after []byte) i18n.Text {
	switch {
	case before == nil:
		return i18n.Say("right|create a parameter")
	case after == nil:
		return i18n.Say("right|delete a parameter")
	}
	old, _, _ := read(before) // both have been checked
	current, _, _ := read(after)
	// Bounds are compared by value, so that 24h equals 1d. One that is left out parses to nil.
	same := func(oldBound, newBound jsontext.Value) bool {
		oldValue, _ := old.Type.parse(oldBound)
		newValue, _ := old.Type.parse(newBound)
		return oldValue == newValue
	}
	if old.Type != current.Type || !same(old.Min, current.Min) || !same(old.Max, current.Max) {
		return i18n.Say("right|change a parameter's type, min or max")
	}
	return i18n.Text{}
}

// Describe gives the old and the new value of all that has changed. It is part of catalog.Describer.
func (Kind) Describe(before, after []byte) i18n.Text {
	old, _, _ := read(before) // both have been checked
	current, _, _ := read(after)
	var changes []i18n.Text
	note := func(name string, from, to jsontext.Value) {
		switch {
		case bytes.Equal(from, to):
		case from == nil:
			changes = append(changes, i18n.Say("parameter|%s set to %s", name, current.Type.show(to)))
		case to == nil:
			changes = append(changes, i18n.Say("parameter|%s removed (it was %s)", name, old.Type.show(from)))
		default:
			changes = append(changes, i18n.Say("parameter|%s from %s to %s", name, old.Type.show(from), current.Type.show(to)))
		}
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(old.Values)), maps.Keys(current.Values))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		note("values."+key, old.Values[key], current.Values[key])
	}
	note("type", jsontext.Value(old.Type), jsontext.Value(current.Type))
	note("min", old.Min, current.Min)
	note("max", old.Max, current.Max)
	return i18n.Join("parameter|%s, %s", changes...)
}

// Schema is part of catalog.Kind.
//
// English only: a schema, like the OpenAPI document that has it, is a reference for programmers.
func (Kind) Schema(_ schema.Registry, header map[string]*schema.Schema) *schema.Schema {
	anyOf := func(description string, types ...string) *schema.Schema {
		described := &schema.Schema{Description: description}
		for _, t := range types {
			described.AnyOf = append(described.AnyOf, &schema.Schema{Type: t})
		}
		return described
	}
	var names []any
	for _, t := range slices.Concat(types, slices.Sorted(maps.Keys(aliases))) {
		names = append(names, string(t))
	}
	value := anyOf("", schema.TypeString, schema.TypeNumber, schema.TypeBoolean)
	properties := map[string]*schema.Schema{
		"type": {Type: schema.TypeString, Enum: names, Extensions: map[string]any{"x-aliases": aliases}},
		"values": {
			Type: schema.TypeObject, Description: "A value for each key. The default stands for every other key.",
			Properties: map[string]*schema.Schema{defaultKey: value}, Required: []string{defaultKey}, AdditionalProperties: value,
		},
		"min":         anyOf("The least that a value may be.", schema.TypeString, schema.TypeNumber),
		"max":         anyOf("The most that a value may be.", schema.TypeString, schema.TypeNumber),
		"description": {Type: schema.TypeString, Description: "What it is for."},
	}
	maps.Copy(properties, header)
	return &schema.Schema{
		Type:                 schema.TypeObject,
		Properties:           properties,
		Required:             []string{"type", "values"},
		AdditionalProperties: false,
	}
}
