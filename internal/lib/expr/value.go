package expr

import (
	"bytes"
	"encoding/json"
	"strconv"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// maxJSONValues bounds the memory of a variable, since each small object takes hundreds of bytes.
const maxJSONValues = 1_000_000

// lenient takes what other programs write: repeated names, of which the last counts, and bytes that are not UTF-8.
var lenient = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// ReadJSON is FromJSON for text that may be larger than a payload, such as a source's reply.
func ReadJSON(data []byte) (any, error) {
	if len(data) > 2*maxJSONValues && hasTooManyValues(data) { // each value takes two bytes at least
		return nil, i18n.Errorf("the JSON has more than %d values; ask for fewer items or fields", maxJSONValues)
	}
	return FromJSON(data), nil
}

func hasTooManyValues(data []byte) bool {
	in := jsontext.NewDecoder(bytes.NewBuffer(data), lenient)
	for values := 0; values <= maxJSONValues; {
		token, err := in.ReadToken()
		if err != nil {
			return false
		}
		parent, members := in.StackIndex(in.StackDepth())
		isName := parent == '{' && members%2 == 1
		if !isName && token.Kind() != ']' && token.Kind() != '}' {
			values++
		}
	}
	return true
}

// FromJSON turns JSON into a variable's value; anything else is nil. Whole numbers become ints and others floats,
// except that a number which neither can hold keeps its digits, and can be passed on but not computed with.
func FromJSON(data []byte) any {
	value, err := readValue(jsontext.NewDecoder(bytes.NewBuffer(data), lenient))
	if err != nil {
		return nil
	}
	return value
}

func readValue(in *jsontext.Decoder) (any, error) {
	token, err := in.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return readMembers(in)
	case '[':
		return readItems(in)
	case '"':
		return token.String(), nil
	case '0':
		return numberOf(token.String()), nil
	case 't', 'f':
		return token.Bool(), nil
	default:
		return nil, nil
	}
}

// readMembers reads the rest of an object that has been opened.
func readMembers(in *jsontext.Decoder) (any, error) {
	members := map[string]any{}
	for {
		token, err := in.ReadToken()
		if err != nil || token.Kind() == '}' {
			return members, err
		}
		name := token.String()
		members[name], err = readValue(in)
		if err != nil {
			return nil, err
		}
	}
}

// readItems reads the rest of a list that has been opened.
func readItems(in *jsontext.Decoder) (any, error) {
	items := []any{}
	for in.PeekKind() != ']' {
		item, err := readValue(in)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := in.ReadToken()
	return items, err
}

func numberOf(digits string) any {
	if whole, err := strconv.Atoi(digits); err == nil {
		return whole
	}
	const exactDigits = 15
	float, err := strconv.ParseFloat(digits, 64)
	if err == nil && (len(digits) <= exactDigits || strconv.FormatFloat(float, 'f', -1, 64) == digits) {
		return float
	}
	return json.Number(digits)
}

// unquoted gives a JSON string's own text, nothing for null, and any other value as it is.
func unquoted(value jsontext.Value) []byte {
	switch value.Kind() {
	case '"':
		text, _ := jsontext.AppendUnquote(nil, bytes.TrimSpace(value)) // it replaces what is not UTF-8
		return text
	case 'n':
		return nil
	default:
		return value
	}
}

var errTooLarge = i18n.Errorf("the result is larger than a payload may be; make it smaller")

// ToJSON writes a value, with its times and durations as the API does.
func ToJSON(value any) ([]byte, error) {
	room := wire.MaxPayloadBytes
	simple := plainValue(value, &room)
	if room < 0 {
		return nil, errTooLarge
	}
	text, err := wire.Marshal(simple)
	if len(text) > wire.MaxPayloadBytes {
		return nil, errTooLarge
	}
	return text, err
}

// plainValue writes times and durations as the API does. It stops when the value has used up its room,
// which a small expression can do by repeating a large one.
func plainValue(value any, room *int) any {
	*room--
	if *room < 0 {
		return nil
	}
	switch value := value.(type) {
	case string:
		*room -= len(value)
	case json.Number:
		*room -= len(value)
	case Date:
		return value.String()
	case time.Time:
		return wire.Time{Time: value}.String()
	case time.Duration:
		return string(wire.DurationOf(value))
	case []any:
		items := make([]any, len(value))
		for i := 0; i < len(value) && *room >= 0; i++ {
			items[i] = plainValue(value[i], room)
		}
		return items
	case map[string]any:
		members := make(map[string]any, len(value))
		for key, item := range value {
			*room -= len(key)
			members[key] = plainValue(item, room)
		}
		return members
	}
	return value
}
