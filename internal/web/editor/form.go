package editor

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// A form names each input as the API names its field, such as steps[0].at. A group, a list or a row that is there
// however empty has a mark under its own name. A map's row has two inputs.
const (
	present   = "true"
	pairKey   = ".key"
	pairValue = ".value"
	maxRows   = 300
	// exactValue ends the name of a hidden input with the value that another cannot hold exactly. It stands until that is edited.
	exactValue = "~exact"
)

func fieldName(parent, key string) string { return strings.TrimPrefix(parent+"."+key, ".") }

func rowName(list string, i int) string { return fmt.Sprintf("%s[%d]", list, i) }

func rowsIn(form url.Values, list string) (rows []string) {
	for form.Has(rowName(list, len(rows))) {
		rows = append(rows, rowName(list, len(rows)))
	}
	return rows
}

func addRow(form url.Values, list string) string {
	row := rowName(list, len(rowsIn(form, list)))
	form.Set(row, present)
	return row
}

// withoutRow moves up the rows that follow it.
func withoutRow(form url.Values, row string) url.Values {
	open := strings.LastIndexByte(row, '[')
	removed, err := strconv.Atoi(strings.TrimSuffix(row[open+1:], "]"))
	if open < 0 || err != nil {
		return form
	}
	kept := url.Values{}
	for name, values := range form {
		inList, isRow := strings.CutPrefix(name, row[:open+1])
		digits, rest, _ := strings.Cut(inList, "]")
		if i, _ := strconv.Atoi(digits); !isRow || i < removed {
			kept[name] = values
		} else if i > removed {
			kept[rowName(row[:open], i-1)+rest] = values
		}
	}
	return kept
}

// spread writes a value into a form. It fails if the form would lose any of it.
func (v *visit) spread(form url.Values, s *shape, name string, value json.RawMessage) error {
	if string(value) == "null" && !s.takesAnything() {
		return nil
	}
	misfit := problem.Field(name, "%s", v.T("does not fit in the form; correct it, or go on in YAML"))
	var members map[string]json.RawMessage
	var items []json.RawMessage
	switch s.layout() {
	case asInput:
		if !s.takes(value) && (s.isCheckbox() || value[0] == '{' || value[0] == '[') {
			return misfit
		}
		spreadInput(form, s, name, value)
		return nil
	case asRows:
		if json.Unmarshal(value, &items) != nil || len(items) > maxRows {
			return misfit
		}
	default:
		if json.Unmarshal(value, &members) != nil || len(members) > maxRows {
			return misfit
		}
	}
	if len(items)+len(members) == 0 && name != "" {
		form.Set(name, present)
	}
	var errs []error
	for _, item := range items {
		errs = append(errs, v.spread(form, s.Items, addRow(form, name), item))
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		switch inner := s.Properties[key]; {
		case s.layout() == asPairs && key == plainLines.Replace(key) && !strings.Contains(key, "\n"):
			row := addRow(form, name)
			form.Set(row+pairKey, key)
			spreadInput(form, s.Others, row+pairValue, members[key])
		case inner == nil:
			errs = append(errs, problem.Field(fieldName(name, key), "%s", v.T("is not a field of the form; correct or remove it")))
		case !inner.ReadOnly:
			errs = append(errs, v.spread(form, inner, fieldName(name, key), members[key]))
		}
	}
	return problem.Join(errs...)
}

func spreadInput(form url.Values, s *shape, name string, value json.RawMessage) {
	text := s.textOf(value)
	form.Set(name, text)
	if read, err := s.valueOf(text); s.takes(value) && (err != nil || !bytes.Equal(read, value)) {
		form.Set(name+exactValue, string(value))
	}
}

// gathering reads a form back into a document.
type gathering struct {
	v    *visit
	errs []error
}

// value is nil for what is left empty.
func (g *gathering) value(s *shape, scope, name string) json.RawMessage {
	var parts [][]byte
	brackets := "{}"
	member := func(key string, value json.RawMessage) {
		parts = append(parts, slices.Concat(jsonText(key), []byte(":"), value))
	}
	switch s.layout() {
	case asInput:
		return g.input(s, name, name)
	case asGroup:
		for _, key := range slices.Concat(s.fields(scope)) {
			if value := g.value(s.Properties[key], key, fieldName(name, key)); value != nil {
				member(key, value)
			}
		}
	case asRows:
		brackets = "[]"
		for _, row := range rowsIn(g.v.form, name) {
			parts = append(parts, g.value(s.Items, scope, row))
		}
	case asPairs:
		seen := map[string]bool{}
		for _, row := range rowsIn(g.v.form, name) {
			key := g.v.form.Get(row + pairKey)
			value := g.input(s.Others, row+pairValue, fieldName(name, key))
			switch {
			case key == "" && value == nil:
				continue
			case key == "":
				g.errs = append(g.errs, problem.Field(name, "%s", g.v.T("has a value without a name; name it, or remove it")))
			case seen[key]:
				g.errs = append(g.errs, problem.Field(fieldName(name, key), "%s", g.v.T("is given twice; keep one")))
			}
			seen[key] = true
			member(key, json.RawMessage(cmp.Or(string(value), `""`)))
		}
	}
	if parts == nil && !g.v.form.Has(name) {
		return nil
	}
	return slices.Concat([]byte(brackets[:1]), bytes.Join(parts, []byte(",")), []byte(brackets[1:]))
}

func (g *gathering) input(s *shape, name, field string) json.RawMessage {
	text := plainLines.Replace(g.v.form.Get(name))
	if exact := json.RawMessage(g.v.Value(name + exactValue)); json.Valid(exact) && s.textOf(exact) == text {
		return exact
	}
	value, err := s.valueOf(text)
	if err != nil {
		g.errs = append(g.errs, problem.Field(field, "%s", g.v.T("is not JSON: %s", err)))
	}
	return value
}
