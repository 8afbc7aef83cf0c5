// Package editor makes a form from the JSON Schema of a kind of definition. Fill writes a document into the form's values,
// a Drawing lays them out, and Read turns them back into a document. The console has the pages and the templates.
package editor

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Shape is as much of a JSON Schema as a form is drawn from.
type Shape struct {
	Ref         string            `json:"$ref"`
	Defs        map[string]*Shape `json:"$defs"`
	Type        jsontext.Value    `json:"type"`
	Title       string            `json:"title"`
	Description string            `json:"description"`
	Enum        []any             `json:"enum"`
	// Aliases are the values of Enum that are saved as others.
	Aliases    map[string]string `json:"x-aliases"`
	ReadOnly   bool              `json:"readOnly"`
	Required   []string          `json:"required"`
	Properties map[string]*Shape `json:"properties"`
	Items      *Shape            `json:"items"`
	Others     *Shape            `json:"additionalProperties"`
	OneOf      []*Shape          `json:"oneOf"`
	AnyOf      []*Shape          `json:"anyOf"`
	// never is set for the schema false, which no value meets.
	never bool
}

// UnmarshalJSON also takes the schemas true and false.
func (s *Shape) UnmarshalJSON(data []byte) error {
	if kind := jsontext.Value(data).Kind(); kind != '{' {
		s.never = kind == 'f'
		return nil
	}
	type fields Shape
	return json.Unmarshal(data, (*fields)(s))
}

// ReadShape reads the schema of a kind.
func ReadShape(schema []byte) (*Shape, error) {
	root := new(Shape)
	if err := json.Unmarshal(schema, root); err != nil {
		return nil, err
	}
	root.resolve(root.Defs)
	return root, nil
}

// resolve replaces each reference by what it refers to.
func (s *Shape) resolve(defs map[string]*Shape) {
	if s == nil {
		return
	}
	if def := defs[path.Base(s.Ref)]; def != nil {
		description := cmp.Or(s.Description, def.Description)
		*s = *def
		s.Description = description
	}
	properties := slices.Collect(maps.Values(s.Properties))
	for _, inner := range slices.Concat(properties, s.OneOf, s.AnyOf, []*Shape{s.Items, s.Others}) {
		inner.resolve(defs)
	}
}

// OfType returns the shape of one of a kind's types, or nil if it has no such type. A kind without types has only its own shape.
func (s *Shape) OfType(name string) *Shape {
	if s.OneOf == nil {
		return s
	}
	for _, one := range s.OneOf {
		if one.Title == name {
			return one
		}
	}
	return nil
}

// TypeNames lists a kind's types.
func (s *Shape) TypeNames() []string {
	var names []string
	for _, one := range s.OneOf {
		names = append(names, one.Title)
	}
	return names
}

// Omit leaves a field out of the form, if there is such a field.
func (s *Shape) Omit(field string) {
	if inner := s.Properties[field]; inner != nil {
		inner.ReadOnly = true
	}
}

// ReadAsText makes the values of a map be read as text, even those that look like numbers.
func (s *Shape) ReadAsText(field string) {
	s.Properties[field].Others = &Shape{Type: jsonText("string")}
}

func (s *Shape) is(jsonType string) bool { return bytes.Contains(s.Type, []byte(`"`+jsonType+`"`)) }

func (s *Shape) takesAnything() bool { return s.Type == nil && s.OneOf == nil && s.AnyOf == nil }

// takes reports whether a value is of one of the shape's types.
func (s *Shape) takes(value jsontext.Value) bool {
	jsonType := typeOf(value)
	if s.takesAnything() || s.is(jsonType) || (jsonType == "number" && s.is("integer")) {
		return true
	}
	return slices.ContainsFunc(slices.Concat(s.OneOf, s.AnyOf), func(one *Shape) bool { return one.takes(value) })
}

// typeOf names a value's type as a schema does.
func typeOf(value jsontext.Value) string {
	switch value.Kind() {
	case '{':
		return "object"
	case '[':
		return "array"
	case '"':
		return "string"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	default:
		return "number"
	}
}

// The ways in which a form lays a shape out.
const (
	asGroup = "group" // an object's fields
	asRows  = "rows"  // a list of objects
	asPairs = "pairs" // a map
	asInput = "input" // anything else, as text
)

func (s *Shape) layout() string {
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

func (s *Shape) isCheckbox() bool { return s.is("boolean") && !s.is("null") }

// fields names what may be written in an object: first what most people need, in order, and then the rest.
// The scope is the kind, or the name of the field that holds the object.
func (s *Shape) fields(scope string) (first, rest []string) {
	usual := loadGuide().First[scope]
	required := slices.DeleteFunc(slices.Clone(s.Required), func(name string) bool { return slices.Contains(usual, name) })
	isUnplaced := func(name string) bool {
		return s.Properties[name] != nil && !s.Properties[name].ReadOnly && !slices.Contains(first, name)
	}
	for _, name := range slices.Concat([]string{"kind", "name"}, required, usual) {
		if isUnplaced(name) {
			first = append(first, name)
		}
	}
	var inputs, groups []string
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		switch {
		case !isUnplaced(name):
		case s.Properties[name].layout() == asInput:
			inputs = append(inputs, name)
		default:
			groups = append(groups, name)
		}
	}
	return first, append(inputs, groups...)
}
