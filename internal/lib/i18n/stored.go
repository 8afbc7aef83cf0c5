package i18n

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A text is stored as its code and its arguments, such as {"duly":"task.cancelled","args":["bob"]}. An argument is a string
// or another such object. In a column, verbatim words stand as they are.

// storedPrefix begins a stored text that has a code.
const storedPrefix = `{"duly":`

type storedText struct {
	Code Code   `json:"duly"`
	Args []Text `json:"args,omitempty"`
}

// Stored returns the text as a column holds it. FromStored reads that.
func (t Text) Stored() string {
	if t.isVerbatim() && !strings.HasPrefix(t.verbatim, storedPrefix) {
		return t.verbatim
	}
	if t.isVerbatim() {
		t = Say("%s", t) // words from outside must not pass for Duly's own
	}
	encoded, _ := json.Marshal(t, jsontext.AllowInvalidUTF8(true)) // it is all strings
	return string(encoded)
}

// FromStored undoes Stored.
func FromStored(column string) Text {
	var t Text
	if !strings.HasPrefix(column, storedPrefix) || json.Unmarshal([]byte(column), &t) != nil {
		return Verbatim(column)
	}
	return t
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
		return fmt.Errorf("a text cannot be read from %T", column)
	}
	return nil
}

// MarshalJSON writes a text that is stored within a document.
func (t Text) MarshalJSON() ([]byte, error) {
	return json.Marshal(t.toStore(), jsontext.AllowInvalidUTF8(true))
}

func (t Text) toStore() any {
	switch {
	case t.isVerbatim():
		return t.verbatim
	case t.code != "":
		return storedText{Code: t.code, Args: t.args}
	case !t.phrase.HasWords():
		return storedText{Code: codeFormat, Args: append([]Text{Verbatim(string(t.phrase))}, t.args...)}
	}
	code, listed := loadCatalog().codes[t.phrase]
	if !listed {
		return t.String()
	}
	return storedText{Code: code, Args: t.args}
}

// UnmarshalJSON undoes MarshalJSON.
func (t *Text) UnmarshalJSON(data []byte) error {
	*t = Text{}
	if jsontext.Value(data).Kind() != '{' {
		return json.Unmarshal(data, &t.verbatim)
	}
	var stored storedText
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	switch {
	case stored.Code == "", len(stored.Args) == 0 && (stored.Code == codeFormat || stored.Code == codeValue):
		return fmt.Errorf("%s is no stored text", data)
	case stored.Code == codeFormat:
		t.phrase, t.args = Phrase(stored.Args[0].verbatim), stored.Args[1:]
	default:
		t.code, t.args = stored.Code, stored.Args
	}
	return nil
}
