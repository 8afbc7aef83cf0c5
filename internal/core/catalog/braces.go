package catalog

import (
	"bytes"

	"github.com/duly-scheduler/duly/internal/lib/expr"
)

// newTemplates names the fields whose braces were escaped before a change, and are a template after it.
// The upgrade from release 1.0.0 escaped them, so applying a file from that release undoes the escape.
func newTemplates(field string, before, after []byte) ([]string, error) {
	escape := []byte(expr.EscapedBraces)
	if !bytes.Contains(before, escape) {
		return nil, nil
	}
	if !isObject(before) || !isObject(after) {
		if bytes.Contains(after, []byte("{{")) && !bytes.Contains(after, escape) {
			return []string{field}, nil
		}
		return nil, nil
	}
	var m merger
	membersBefore := m.members(before)
	membersAfter := m.members(after)
	if m.err != nil {
		return nil, m.err
	}
	var fields []string
	for _, name := range namesIn(membersBefore, membersAfter) {
		within, err := newTemplates(memberField(field, name), membersBefore[name], membersAfter[name])
		if err != nil {
			return nil, err
		}
		fields = append(fields, within...)
	}
	return fields, nil
}
