package llm

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/schema"
)

// The types of a field, beside a list of words.
const (
	typeText    = "text"
	typeNumber  = "number"
	typeInteger = "integer"
	typeBoolean = "boolean"
	typeQuote   = "quote"
)

const (
	maxFields    = 32
	maxWords     = 100
	maxWordBytes = 100
)

var (
	typeNames = []string{typeText, typeNumber, typeInteger, typeBoolean, typeQuote}
	// A name must be able to follow "judgement." in an expression.
	validName = regexp.MustCompile(`^[\pL_][\pL\pN_]{0,63}$`)
)

// Fields is the shape of an answer. JSON gives it as an object from name to type, or as a list of the names of text fields.
type Fields map[string]Type

// Type is what one field may hold. JSON gives it as a name, or as a list of words.
type Type struct {
	// Name is text, number, integer, boolean or quote. It is empty if there are Words.
	Name string
	// Words are the only values that are allowed.
	Words []string
}

// UnmarshalJSON reads either form.
func (f *Fields) UnmarshalJSON(data []byte) error {
	if err := f.decode(data); err != nil {
		return i18n.Errorf("must be a list of names, or an object that gives each name a type or a list of words, " +
			"such as {risk: [low, high], why: text}")
	}
	return nil
}

func (f *Fields) decode(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*map[string]Type)(f))
	}
	var names []string
	if err := json.Unmarshal(data, &names); err != nil {
		return err
	}
	*f = make(Fields, len(names))
	for _, name := range names {
		(*f)[name] = Type{Name: typeText}
	}
	return nil
}

// MarshalJSON writes an object, in order of names.
func (f Fields) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]Type(f), json.Deterministic(true))
}

// UnmarshalJSON reads a name or a list of words.
func (t *Type) UnmarshalJSON(data []byte) error {
	*t = Type{}
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, &t.Words)
	}
	if err := json.Unmarshal(data, &t.Name); err != nil {
		return err
	}
	if t.Name == "string" {
		t.Name = typeText
	}
	return nil
}

// MarshalJSON writes the name or the words.
func (t Type) MarshalJSON() ([]byte, error) {
	if t.Words != nil {
		return json.Marshal(t.Words)
	}
	return json.Marshal(t.Name)
}

// Schema implements schema.Provider.
func (Fields) Schema(schema.Registry) *schema.Schema {
	texts := &schema.Schema{Type: schema.TypeArray, Items: &schema.Schema{Type: schema.TypeString}}
	name := &schema.Schema{Type: schema.TypeString, Enum: []any{typeText, "string", typeNumber, typeInteger, typeBoolean, typeQuote}}
	return &schema.Schema{OneOf: []*schema.Schema{
		{Type: schema.TypeObject, AdditionalProperties: &schema.Schema{OneOf: []*schema.Schema{name, texts}}}, texts,
	}}
}

// Check returns the faults as one problem, under "fields".
func (f Fields) Check() error {
	if len(f) == 0 || len(f) > maxFields {
		return problem.Field("fields",
			"must name 1 to %d things for the model to answer, such as {risk: [low, high], why: text}", maxFields)
	}
	var r field.Reader
	for _, name := range f.names() {
		t := f[name]
		switch {
		case !validName.MatchString(name):
			r.Fail("fields", "the name %s must be 1 to 64 letters, digits or underscores, and not start with a digit", problem.Quote(name))
		case t.Words == nil && !slices.Contains(typeNames, t.Name):
			r.Fail("fields."+name, "must be a list of allowed words, or %s", problem.Choices(typeNames))
		case t.Words != nil && (len(t.Words) == 0 || len(t.Words) > maxWords || slices.ContainsFunc(t.Words, isInvalidWord)):
			r.Fail("fields."+name, "must list 1 to %d words, each of 1 to %d bytes", maxWords, maxWordBytes)
		}
	}
	return r.Err()
}

func isInvalidWord(word string) bool { return word == "" || len(word) > maxWordBytes }

func (f Fields) names() []string { return slices.Sorted(maps.Keys(f)) }

// jsonType is the type's name in JSON Schema.
func (t Type) jsonType() string {
	if t.Name == typeText || t.Name == typeQuote {
		return "string"
	}
	return cmp.Or(t.Name, "string")
}
