package imported

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/likeness"
	"github.com/duly-scheduler/duly/wire"
)

// shownRunes is how much of a value a change shows.
const shownRunes = 200

// fields are a row's values by name, as texts that are equal if the values are. An empty one is the same as none.
type fields map[string]string

// addJSON adds each member of an object as a field of its own, such as data.Amount. Other JSON is one field.
func (f fields) addJSON(name string, value []byte) {
	if len(value) == 0 {
		return
	}
	members, isObject := membersOf(value)
	if !isObject {
		f[name] = compact(value)
		return
	}
	for _, m := range members {
		f[name+"."+m.key] = compact(m.value)
	}
}

// take sets a field to the sheet's value, if that is taken.
func take[V any](changes []wire.FieldChange, name string, field *V, sheet V) {
	if takes(changes, name) {
		*field = sheet
	}
}

func isTaken(change wire.FieldChange) bool {
	return change.Outcome == wire.FieldTaken || change.Outcome == wire.FieldOverwritten
}

// takes reports whether the sheet's value of a field is taken.
func takes(changes []wire.FieldChange, name string) bool {
	return slices.ContainsFunc(changes, func(change wire.FieldChange) bool { return change.Field == name && isTaken(change) })
}

// differing names the fields that have other values, in order.
func differing(sheet, present fields) (names []string) {
	for name, value := range sheet {
		if value != present[name] {
			names = append(names, name)
		}
	}
	for name, value := range present {
		if _, inSheet := sheet[name]; !inSheet && value != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// compare lists the fields in which a row differs from what is stored. What the sheet said last time shows which side has changed.
func compare(sheet, present fields, last marks, overwrite bool) (changes []wire.FieldChange) {
	for _, name := range differing(sheet, present) {
		change := wire.FieldChange{Field: name, Old: shownValue(name, present[name]), New: shownValue(name, sheet[name])}
		lastSaid := last.of(name)
		switch {
		case lastSaid == likeness.Hash(sheet[name]): // it has changed only in Duly
			change.Outcome = wire.FieldKept
		case lastSaid == likeness.Hash(present[name]): // it has changed only in the sheet
			change.Outcome = wire.FieldTaken
		case overwrite:
			change.Outcome = wire.FieldOverwritten
		default:
			change.Outcome = wire.FieldConflict
		}
		changes = append(changes, change)
	}
	return changes
}

// shownValue is a field's value as a change shows it.
func shownValue(name, value string) string {
	isMember := strings.Contains(name, ".")
	if isMember {
		return shownMember(value)
	}
	return shorten(value)
}

// shownMember takes the quotes off a member of a JSON object, if it is a string.
func shownMember(value string) string {
	if strings.HasPrefix(value, `"`) {
		unquoted, _ := jsontext.AppendUnquote(nil, value) // half a character becomes U+FFFD
		value = string(unquoted)
	}
	return shorten(value)
}

func shorten(value string) string {
	count := 0
	for at := range value {
		if count == shownRunes {
			return value[:at] + "…"
		}
		count++
	}
	return value
}
