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

// Stored returns the text as a column holds it. FromStored reads that.
func (t Text) Stored() string {
	if t.phrase.HasWords() && t.Code() == "" {
		t = Verbatim(t.String()) // The catalog has no code for it.
	}
	if t.isVerbatim() && !strings.HasPrefix(t.verbatim, storedPrefix) {
		return t.verbatim
	}
	if t.isVerbatim() {
		t = Say("%s", t) // Words from outside must not pass for Duly's own.
	}
	const usualBytes = 128
	return string(t.appendJSON(make([]byte, 0, usualBytes)))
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

// appendJSON writes a string or an object. It runs for every attempt, so it does without reflection.
func (t Text) appendJSON(out []byte) []byte {
	code, args := t.code, t.args
	switch {
	case t.isVerbatim():
		return appendString(out, t.verbatim)
	case code != "":
	case t.phrase.HasWords():
		code = loadCatalog().codes[t.phrase]
	default:
		code = codeFormat
		args = append([]Text{Verbatim(string(t.phrase))}, args...)
	}
	if code == "" {
		return appendString(out, t.String())
	}
	out = append(out, storedPrefix...)
	out = appendString(out, string(code))
	if len(args) == 0 {
		return append(out, '}')
	}
	out = append(out, `,"args":[`...)
	for i, arg := range args {
		if i > 0 {
			out = append(out, ',')
		}
		out = arg.appendJSON(out)
	}
	return append(out, "]}"...)
}

func appendString(out []byte, words string) []byte {
	out, _ = jsontext.AppendQuote(out, words) // Its only error is for invalid UTF-8, which it replaces.
	return out
}

// fromJSON undoes appendJSON, given what that was decoded to.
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
