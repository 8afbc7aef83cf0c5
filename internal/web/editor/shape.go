package editor

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
)

// shape is as much of a JSON Schema as a form is drawn from.
type shape struct {
	Ref                string            `json:"$ref"`
	Defs               map[string]*shape `json:"$defs"`
	Type               json.RawMessage
	Title, Description string
	Enum               []any
	Aliases            map[string]string `json:"x-aliases"` // values of Enum that are saved as others
	ReadOnly           bool
	Required           []string
	Properties         map[string]*shape
	Items              *shape
	Others             *shape `json:"additionalProperties"`
	OneOf, AnyOf       []*shape
	// never is the schema false.
	never bool
}

func (s *shape) UnmarshalJSON(data []byte) error {
	type fields shape
	if data[0] != '{' {
		s.never = data[0] == 'f'
		return nil
	}
	return json.Unmarshal(data, (*fields)(s))
}

func readShape(schema []byte) (*shape, error) {
	root := new(shape)
	err := json.Unmarshal(schema, root)
	root.resolve(root.Defs)
	return root, err
}

// resolve puts in place of each reference what it refers to.
func (s *shape) resolve(defs map[string]*shape) {
	if s == nil {
		return
	}
	if def := defs[path.Base(s.Ref)]; def != nil {
		description := cmp.Or(s.Description, def.Description)
		*s = *def
		s.Description = description
	}
	for _, inner := range slices.Concat(slices.Collect(maps.Values(s.Properties)), s.OneOf, s.AnyOf, []*shape{s.Items, s.Others}) {
		inner.resolve(defs)
	}
}

// ofType is the shape of one type of a kind that has types, or nil. Any other kind has only its own.
func (s *shape) ofType(name string) *shape {
	if s.OneOf == nil {
		return s
	}
	if i := slices.IndexFunc(s.OneOf, func(one *shape) bool { return one.Title == name }); i >= 0 {
		return s.OneOf[i]
	}
	return nil
}

func (s *shape) is(jsonType string) bool { return bytes.Contains(s.Type, []byte(`"`+jsonType+`"`)) }

func (s *shape) takesAnything() bool { return s.Type == nil && s.OneOf == nil && s.AnyOf == nil }

// takes reports whether a value is of one of its types.
func (s *shape) takes(value json.RawMessage) bool {
	jsonType := cmp.Or(map[byte]string{'{': "object", '[': "array", '"': "string", 't': "boolean", 'f': "boolean", 'n': "null"}[value[0]], "number")
	return s.takesAnything() || s.is(jsonType) || (jsonType == "number" && s.is("integer")) ||
		slices.ContainsFunc(slices.Concat(s.OneOf, s.AnyOf), func(one *shape) bool { return one.takes(value) })
}

// The ways in which a form lays a shape out.
const (
	asGroup = "group" // an object's fields
	asRows  = "rows"  // a list of objects
	asPairs = "pairs" // a map
	asInput = "input" // anything else, as text
)

func (s *shape) layout() string {
	switch {
	case s.is("object") && s.Others != nil && !s.Others.never:
		return asPairs
	case s.is("object") && s.Properties != nil:
		return asGroup
	case s.Items != nil && s.Items.layout() == asGroup:
		return asRows
	}
	return asInput
}

func (s *shape) isCheckbox() bool { return s.is("boolean") && !s.is("null") }

// fields names what may be written in an object: first what most people need, in order, and then the rest.
func (s *shape) fields(scope string) (first, rest []string) {
	usual := fieldWords().First[scope]
	required := slices.DeleteFunc(slices.Clone(s.Required), func(name string) bool { return slices.Contains(usual, name) })
	writable := func(name string) bool {
		return s.Properties[name] != nil && !s.Properties[name].ReadOnly && !slices.Contains(first, name)
	}
	for _, name := range slices.Concat([]string{"kind", "name"}, required, usual) {
		if writable(name) {
			first = append(first, name)
		}
	}
	for _, inputs := range []bool{true, false} {
		for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
			if writable(name) && (s.Properties[name].layout() == asInput) == inputs {
				rest = append(rest, name)
			}
		}
	}
	return first, rest
}
