package catalog

import (
	"maps"
	"reflect"
	"slices"

	"github.com/duly-scheduler/duly/internal/lib/schema"
	"github.com/duly-scheduler/duly/wire"
)

// Schema describes the documents of a kind, header included.
//
// English only: a schema, like the OpenAPI document that has it, is a reference for programmers.
func Schema(name wire.Kind, kind Kind, registry schema.Registry) *schema.Schema {
	header := map[string]*schema.Schema{
		"kind":        {Type: schema.TypeString, Enum: []any{string(name)}},
		"name":        {Type: schema.TypeString, Description: "1 to 100 letters, digits, dots, hyphens or underscores."},
		"version":     {Type: schema.TypeInteger, ReadOnly: true},
		"updated_at":  {Type: schema.TypeString, Format: "date-time", ReadOnly: true},
		"updated_by":  {Type: schema.TypeString, ReadOnly: true},
		"updated_as":  StatusSchema[wire.Acting](registry),
		"rolled_back": StatusSchema[wire.RolledBack](registry),
	}
	header["updated_as"].Description = "What updated_by acted as."
	header["rolled_back"].Description = "Only in the answer to a rollback."
	if name == wire.KindContact {
		header["name"].Description = "1 to 100 letters, digits, single spaces or the marks . _ - ' · ( )."
	}
	if _, ok := kind.(Pausable); ok {
		header["pause"] = StatusSchema[wire.Pause](registry)
	}
	return kind.Schema(registry, header)
}

// StructSchema is Kind.Schema for a kind whose documents are one struct.
func StructSchema[T any](registry schema.Registry, header map[string]*schema.Schema) *schema.Schema {
	described := schema.FromType(registry, reflect.TypeFor[T]())
	maps.Copy(described.Properties, header)
	return described
}

// TypesSchema is Kind.Schema for a kind whose documents have the fields of Common, and the settings of one of several types.
func TypesSchema[Common, Settings any](
	registry schema.Registry, header map[string]*schema.Schema, types map[string]func() Settings,
) *schema.Schema {
	var described schema.Schema
	for _, name := range slices.Sorted(maps.Keys(types)) {
		ofType := schema.FromType(registry, reflect.TypeOf(types[name]()).Elem())
		maps.Copy(ofType.Properties, header)
		maps.Copy(ofType.Properties, schema.FromType(registry, reflect.TypeFor[Common]()).Properties)
		ofType.Title = name
		ofType.Required = append(ofType.Required, "type")
		ofType.Properties["type"] = &schema.Schema{Type: schema.TypeString, Enum: []any{name}}
		described.OneOf = append(described.OneOf, ofType)
	}
	return &described
}

// StatusSchema describes the status that a Reporter adds to the header.
func StatusSchema[T any](registry schema.Registry) *schema.Schema {
	described := schema.FromType(registry, reflect.TypeFor[T]())
	described.ReadOnly = true
	return described
}

// JSONSchema is Schema as a document of its own, for editors.
func JSONSchema(name wire.Kind, kind Kind) ([]byte, error) {
	registry := schema.NewRegistry("#/$defs/")
	described := Schema(name, kind, registry)
	described.Title = string(name)
	described.Extensions = map[string]any{"$schema": "https://json-schema.org/draft/2020-12/schema", "$defs": registry.Map()}
	return wire.Marshal(described)
}
