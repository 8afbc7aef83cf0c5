package i18n

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/plain"
)

// A text is stored as its code and its arguments, such as {"duly":"task.cancelled","args":["bob"]}. An argument is a string
// or another such object. In a column, verbatim words stand as they are.

// storedPrefix begins a stored text that has a code.
const storedPrefix = `{"duly":`

type storedText struct {
	Code Code  `json:"duly"`
	Args []any `json:"args,omitempty"`
}

// Stored returns the text as a column holds it. FromStored reads that.
func (t Text) Stored() string {
	if t.isVerbatim() && !strings.HasPrefix(t.verbatim, storedPrefix) {
		return t.verbatim
	}
	if t.isVerbatim() {
		t = Say("%s", t) // words from outside must not pass for Duly's own
	}
	encoded, _ := json.Marshal(t.toJSON(), jsontext.AllowInvalidUTF8(true)) // it is all strings
	return string(encoded)
}

// FromStored undoes Stored.
func FromStored(column string) Text {
	if !strings.HasPrefix(column, storedPrefix) {
		return Verbatim(column)
	}
	var decoded any
	if err := json.Unmarshal([]byte(column), &decoded); err != nil {
		return Verbatim(column)
	}
	return fromJSON(decoded)
}

// Scan reads a column that Stored wrote.
func (t *Text) Scan(column any) error {
	switch column := column.(type) {
	case nil:
		*t = Text{}
	case string:
		*t = FromStored(column)
	case []byte:
		*t = FromStored(string(column))
	default:
		// English only: it is a fault of the program.
		return fmt.Errorf("a text cannot be read from %T", column)
	}
	return nil
}

// MarshalText lets a stored JSON document hold a text, as a string in the form of a column.
func (t Text) MarshalText() ([]byte, error) { return []byte(plain.Storable(t.Stored())), nil }

// UnmarshalText undoes MarshalText.
func (t *Text) UnmarshalText(data []byte) error {
	*t = FromStored(string(data))
	return nil
}

// toJSON returns a string or a storedText.
func (t Text) toJSON() any {
	if t.isVerbatim() {
		return t.verbatim
	}
	stored := storedText{Code: t.code}
	switch {
	case t.code != "":
	case t.phrase.HasWords():
		stored.Code = loadCatalog().codes[t.phrase]
	default:
		stored = storedText{Code: codeFormat, Args: []any{string(t.phrase)}}
	}
	if stored.Code == "" {
		return t.String()
	}
	for _, arg := range t.args {
		stored.Args = append(stored.Args, arg.toJSON())
	}
	return stored
}

// fromJSON undoes toJSON, given what that was decoded to.
func fromJSON(decoded any) Text {
	object, isObject := decoded.(map[string]any)
	if !isObject {
		words, _ := decoded.(string)
		return Verbatim(words)
	}
	code, _ := object["duly"].(string)
	args, _ := object["args"].([]any)
	t := Text{code: Code(code)}
	for _, arg := range args {
		t.args = append(t.args, fromJSON(arg))
	}
	if t.code == codeFormat && len(t.args) > 0 {
		return Text{phrase: Phrase(t.args[0].verbatim), args: t.args[1:]}
	}
	return t
}
