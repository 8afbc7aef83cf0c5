package imported

import (
	"bytes"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/wire"
)

// maxMembers is the size beyond which an object counts as one field.
const maxMembers = 100

// allowHalfPairs lets a payload hold half of a surrogate pair, as the API does.
var allowHalfPairs = jsontext.AllowInvalidUTF8(true)

// member is a part of an object. Its value lies within the object's text.
type member struct {
	key   string
	value []byte
}

// object is a JSON text that is being taken apart. That takes half as long as decoding it into a map.
type object struct {
	text    []byte
	members []member
}

// English only: membersOf never passes it on.
var errOneField = errors.New("the value is no object, or too large a one")

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (o *object) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '{' {
		return errOneField
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for decoder.PeekKind() != '}' {
		if len(o.members) == maxMembers {
			return errOneField
		}
		name, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		key := name.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		// The decoder's value is valid only until its next read, so the same bytes are taken from the text.
		end := int(decoder.InputOffset())
		o.members = append(o.members, member{key: key, value: o.text[end-len(value) : end]})
	}
	_, err := decoder.ReadToken()
	return err
}

// membersOf takes an object apart. One that is empty, or has more than maxMembers, does not count as an object.
func membersOf(value []byte) (members []member, isObject bool) {
	const usualMembers = 4
	o := object{text: value, members: make([]member, 0, usualMembers)}
	err := json.Unmarshal(value, &o, allowHalfPairs)
	if err != nil || len(o.members) == 0 {
		return nil, false
	}
	return o.members, true
}

func membersByKey(value []byte) (byKey map[string]jsontext.Value, isObject bool) {
	members, isObject := membersOf(value)
	byKey = make(map[string]jsontext.Value, len(members))
	for _, m := range members {
		byKey[m.key] = m.value
	}
	return byKey, isObject
}

// compact gives equal JSON values the same text, however they were spaced and escaped.
func compact(value []byte) string {
	isText := value[0] == '"' && value[len(value)-1] == '"'
	isSpaced := !isText && bytes.ContainsAny(value, " \t\r\n")
	if !isSpaced && bytes.IndexByte(value, '\\') < 0 {
		return string(value)
	}
	formatted, err := jsontext.AppendFormat(nil, value, allowHalfPairs)
	if err != nil {
		return string(value)
	}
	return string(formatted)
}

// mergeJSON lays the members that are taken from the sheet over the present value of the field name.
// If that comes to the sheet's value, it is the sheet's byte for byte.
func mergeJSON(name string, present, sheet []byte, changes []wire.FieldChange) []byte {
	var taken []string
	anyKept := false
	for _, change := range changes {
		key, isMember := strings.CutPrefix(change.Field, name+".")
		isWhole := change.Field == name
		if !isMember && !isWhole {
			continue
		}
		switch {
		case !isTaken(change):
			anyKept = true
		case isWhole:
			return sheet
		default:
			taken = append(taken, key)
		}
	}
	if len(taken) == 0 {
		return present
	}
	merged, isObject := membersByKey(present)
	if !anyKept || !isObject {
		return sheet
	}
	ofSheet, _ := membersByKey(sheet)
	for _, key := range taken {
		if value, has := ofSheet[key]; has {
			merged[key] = value
		} else {
			delete(merged, key)
		}
	}
	text, _ := json.Marshal(merged, json.Deterministic(true), allowHalfPairs) // each member has just been read as JSON
	return text
}
