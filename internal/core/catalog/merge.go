package catalog

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/strictjson"
)

// merger makes a three-way merge of a file and the current document. The file wins only where it has changed.
// Objects are merged member by member, but a list is one value.
type merger struct {
	// fileWins lists the fields in which the file wins though it has not changed.
	fileWins []string
	// kept gathers the fields in which the document differs from the file, and stays as it is.
	kept []string
	// err is set if a value could not be read or written.
	err error
}

// merge returns the new value of a field. baseline has the values that the file had before. A value that is left out is nil.
func (m *merger) merge(field string, file, current []byte, baseline [][]byte) []byte {
	if bytes.Equal(file, current) {
		return file
	}
	if isObject(file) && isObject(current) {
		return m.mergeObjects(field, file, current, baseline)
	}
	if !hasValue(baseline, file) || slices.Contains(m.fileWins, field) {
		return file
	}
	m.kept = append(m.kept, field)
	return current
}

func (m *merger) mergeObjects(field string, file, current []byte, baseline [][]byte) []byte {
	inFile := m.members(file)
	inCurrent := m.members(current)
	inBaseline := make([]map[string]jsontext.Value, len(baseline))
	for i, value := range baseline {
		inBaseline[i] = m.members(value)
	}
	keptBefore := len(m.kept)
	merged := map[string]jsontext.Value{}
	for _, name := range namesIn(inFile, inCurrent) {
		values := make([][]byte, len(inBaseline))
		for i, members := range inBaseline {
			values[i] = members[name]
		}
		value := m.merge(memberField(field, name), inFile[name], inCurrent[name], values)
		if value != nil {
			merged[name] = value
		}
	}
	// If the result equals one side, that side is returned as it is, since the order of members matters in a payload.
	equalsCurrent := maps.EqualFunc(merged, inCurrent, func(a, b jsontext.Value) bool { return bytes.Equal(a, b) })
	keptSome := len(m.kept) > keptBefore
	switch {
	case equalsCurrent && (keptSome || hasValue(baseline, file)):
		return current
	case !keptSome:
		return file
	}
	object, err := strictjson.Merge(merged)
	if err != nil {
		m.err = err
	}
	return object
}

// members returns none for a value that is no object.
func (m *merger) members(value []byte) (members map[string]jsontext.Value) {
	if !isObject(value) {
		return nil
	}
	if err := json.Unmarshal(value, &members); err != nil {
		m.err = err
	}
	return members
}

// memberField names a member of a field. The document itself is the empty field.
func memberField(field, name string) string { return strings.TrimPrefix(field+"."+name, ".") }

func isObject(value []byte) bool { return jsontext.Value(value).Kind() == '{' }

func hasValue(values [][]byte, value []byte) bool {
	return slices.ContainsFunc(values, func(other []byte) bool { return bytes.Equal(other, value) })
}

// namesIn returns the names of the members of two objects, in order.
func namesIn(a, b map[string]jsontext.Value) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(names)
	return slices.Compact(names)
}
