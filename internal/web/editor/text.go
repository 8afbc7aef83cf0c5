package editor

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/duly-scheduler/duly/wire"
)

// shortJSON is the most bytes of JSON that an input shows on one line.
const shortJSON = 40

// lenient takes all that a person may have typed. The API says what is wrong with it.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

var plainLines = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\ufffd")

// PlainLines gives text the same form before and after it has been through a browser, which changes line endings and NUL.
func PlainLines(text string) string { return plainLines.Replace(text) }

// Indent lays JSON out over lines. Anything else is returned as it is.
func Indent(value []byte) string {
	indented := jsontext.Value(bytes.Clone(value))
	if err := indented.Indent(jsontext.WithIndent("  ")); err != nil {
		return string(value)
	}
	return string(indented)
}

// Compact reads JSON that a person has typed. Its errors are worded as version 1 words them, without the library's name.
func Compact(text string) (jsontext.Value, error) {
	var compact bytes.Buffer
	err := jsonv1.Compact(&compact, []byte(text))
	return compact.Bytes(), err
}

func jsonText(text string) jsontext.Value {
	quoted, _ := wire.Marshal(text) // any text can be written
	return quoted
}

func jsonList(items []jsontext.Value) jsontext.Value {
	list, _ := wire.Marshal(items) // each is valid
	return list
}

// textOf returns what an input shows for a value. A string loses its quotes, and a list has an item on each line,
// if they can be read back so. Anything else is shown as JSON.
func (s *Shape) textOf(value jsontext.Value) string {
	var text string
	var items []jsontext.Value
	switch {
	case value.Kind() == '"' && json.Unmarshal(value, &text, lenient) == nil:
		if !s.takesAnything() || s.readsAsText(text) {
			return PlainLines(text)
		}
	case s.Items != nil && json.Unmarshal(value, &items, lenient) == nil:
		lines := make([]string, len(items))
		for i, item := range items {
			lines[i] = s.Items.textOf(item)
		}
		text = strings.Join(lines, "\n")
		if read, _ := s.valueOf(text); bytes.Equal(read, value) {
			return text
		}
	}
	if len(value) > shortJSON {
		return Indent(value)
	}
	return string(value)
}

// readsAsText reports whether text without quotes would be read back as a string.
func (s *Shape) readsAsText(text string) bool {
	read, _ := s.valueOf(text)
	return read.Kind() == '"' && !jsontext.Value(text).IsValid(lenient)
}

// valueOf reads an input: nothing if it is empty, JSON where the shape takes that, and else text.
// Its error is for text that begins as an object or a list, and is not one.
func (s *Shape) valueOf(text string) (jsontext.Value, error) {
	trimmed := strings.TrimSpace(text)
	if text == "" || (trimmed == "" && !s.is("string")) {
		return nil, nil
	}
	value, err := Compact(text)
	switch {
	case err == nil && s.takes(value) && (value.Kind() != '"' || s.takesAnything()):
		return value, nil
	case s.Items != nil:
		return s.Items.listOf(text), nil
	case err != nil && beginsAsJSON(trimmed) && s.takes(jsontext.Value(trimmed)):
		return jsonText(text), err
	}
	return jsonText(text), nil
}

// listOf reads an item from each line that is not blank.
func (s *Shape) listOf(text string) jsontext.Value {
	var items []jsontext.Value
	for line := range strings.SplitSeq(text, "\n") {
		if strings.TrimSpace(line) != "" {
			item, _ := s.valueOf(line) // an item that is not JSON is taken as text
			items = append(items, item)
		}
	}
	return jsonList(items)
}

// beginsAsJSON reports whether text begins as an object or a list, and not as a template.
func beginsAsJSON(text string) bool {
	return strings.IndexAny(text, "{[") == 0 && !strings.HasPrefix(text, "{{")
}
