package editor

import (
	"bytes"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// A form names each input as the API names its field, such as steps[0].at. A group, a list or a row that is there
// however empty has a mark under its own name. A map's row has two inputs.
const (
	present   = "true"
	pairKey   = ".key"
	pairValue = ".value"
	maxRows   = 300
	// exactValue ends the name of a hidden input. That keeps a value which the visible input cannot hold exactly, until it is edited.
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

// AddRow adds an empty row to a list or a map, and returns its name.
func AddRow(form url.Values, list string) string {
	row := rowName(list, len(rowsIn(form, list)))
	form.Set(row, present)
	return row
}

// AddRequiredRows gives a new form the rows that its definition cannot do without.
func AddRequiredRows(form url.Values, s *Shape) {
	for _, name := range s.Required {
		inner := s.Properties[name]
		switch inner.layout() {
		case asRows:
			AddRow(form, name)
		case asPairs:
			for _, key := range inner.Required {
				row := AddRow(form, name)
				form.Set(row+pairKey, key)
			}
		}
	}
}

// WithoutRow removes a row, and moves up those that follow it.
func WithoutRow(form url.Values, row string) url.Values {
	bracket := strings.LastIndexByte(row, '[')
	if bracket < 0 {
		return form
	}
	list := row[:bracket]
	removed, err := strconv.Atoi(strings.TrimSuffix(row[bracket+1:], "]"))
	if err != nil {
		return form
	}
	kept := url.Values{}
	for name, values := range form {
		inList, isRow := strings.CutPrefix(name, list+"[")
		digits, rest, _ := strings.Cut(inList, "]")
		index, _ := strconv.Atoi(digits)
		switch {
		case !isRow || index < removed:
			kept[name] = values
		case index > removed:
			kept[rowName(list, index-1)+rest] = values
		}
	}
	return kept
}

// Fill writes a document into a new form. It fails if the form would lose any of it.
func Fill(s *Shape, document []byte) (url.Values, error) {
	form := url.Values{}
	if err := fill(form, s, "", document); err != nil {
		return nil, err
	}
	return form, nil
}

func fill(form url.Values, s *Shape, name string, value jsontext.Value) error {
	if value.Kind() == 'n' && !s.takesAnything() {
		return nil
	}
	switch s.layout() {
	case asInput:
		fitsAsText := !s.isCheckbox() && value.Kind() != '{' && value.Kind() != '['
		if !s.takes(value) && !fitsAsText {
			return errMisfit(name)
		}
		fillInput(form, s, name, value)
		return nil
	case asRows:
		return fillRows(form, s, name, value)
	default:
		return fillMembers(form, s, name, value)
	}
}

func errMisfit(name string) error {
	return problem.Field(name, "does not fit in the form; correct it, or go on in YAML")
}

func fillRows(form url.Values, s *Shape, name string, value jsontext.Value) error {
	var items []jsontext.Value
	if json.Unmarshal(value, &items, lenient) != nil || len(items) > maxRows {
		return errMisfit(name)
	}
	if len(items) == 0 {
		form.Set(name, present)
	}
	var errs []error
	for _, item := range items {
		row := AddRow(form, name)
		errs = append(errs, fill(form, s.Items, row, item))
	}
	return problem.Join(errs...)
}

// fillMembers writes an object, as a group or as the rows of a map.
func fillMembers(form url.Values, s *Shape, name string, value jsontext.Value) error {
	var members map[string]jsontext.Value
	if json.Unmarshal(value, &members, lenient) != nil || len(members) > maxRows {
		return errMisfit(name)
	}
	if len(members) == 0 && name != "" {
		form.Set(name, present)
	}
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(members)) {
		inner := s.Properties[key]
		isOneLine := key == PlainLines(key) && !strings.Contains(key, "\n")
		switch {
		case s.layout() == asPairs && isOneLine:
			row := AddRow(form, name)
			form.Set(row+pairKey, key)
			fillInput(form, s.Others, row+pairValue, members[key])
		case inner == nil:
			errs = append(errs, problem.Field(fieldName(name, key), "is not a field of the form; correct or remove it"))
		case !inner.ReadOnly:
			errs = append(errs, fill(form, inner, fieldName(name, key), members[key]))
		}
	}
	return problem.Join(errs...)
}

func fillInput(form url.Values, s *Shape, name string, value jsontext.Value) {
	text := s.textOf(value)
	form.Set(name, text)
	read, err := s.valueOf(text)
	readsBack := err == nil && bytes.Equal(read, value)
	if s.takes(value) && !readsBack {
		form.Set(name+exactValue, string(value))
	}
}

// Read turns a form back into a document.
func Read(kind wire.Kind, s *Shape, form url.Values) ([]byte, error) {
	r := reader{form: form}
	document := r.value(s, string(kind), "")
	return document, problem.Join(r.errs...)
}

// reader goes on after a fault, so that all of them can be shown at once.
type reader struct {
	form url.Values
	errs []error
}

// value returns nil for what is left empty.
func (r *reader) value(s *Shape, scope, name string) jsontext.Value {
	switch s.layout() {
	case asGroup:
		return r.enclose(name, "{", r.group(s, scope, name), "}")
	case asPairs:
		return r.enclose(name, "{", r.pairs(s, name), "}")
	case asRows:
		var items [][]byte
		for _, row := range rowsIn(r.form, name) {
			items = append(items, r.value(s.Items, scope, row))
		}
		return r.enclose(name, "[", items, "]")
	default:
		return r.input(s, name, name)
	}
}

// enclose makes an object or a list of its parts. One without parts is nil, unless the form marks it as present.
func (r *reader) enclose(name, opening string, parts [][]byte, closing string) jsontext.Value {
	if parts == nil && !r.form.Has(name) {
		return nil
	}
	return slices.Concat([]byte(opening), bytes.Join(parts, []byte(",")), []byte(closing))
}

func member(key string, value jsontext.Value) []byte {
	return slices.Concat(jsonText(key), []byte(":"), value)
}

func (r *reader) group(s *Shape, scope, name string) (members [][]byte) {
	for _, key := range slices.Concat(s.fields(scope)) {
		if value := r.value(s.Properties[key], key, fieldName(name, key)); value != nil {
			members = append(members, member(key, value))
		}
	}
	return members
}

func (r *reader) pairs(s *Shape, name string) (members [][]byte) {
	seen := map[string]bool{}
	for _, row := range rowsIn(r.form, name) {
		key := r.form.Get(row + pairKey)
		value := r.input(s.Others, row+pairValue, fieldName(name, key))
		switch {
		case key == "" && value == nil:
			continue
		case key == "":
			r.errs = append(r.errs, problem.Field(name, "has a value without a name; name it, or remove it"))
		case seen[key]:
			r.errs = append(r.errs, problem.Field(fieldName(name, key), "is given twice; keep one"))
		}
		seen[key] = true
		if value == nil {
			value = jsonText("")
		}
		members = append(members, member(key, value))
	}
	return members
}

// input reads the input of a name, and reports its faults under a field. The two differ in a map's row.
func (r *reader) input(s *Shape, name, field string) jsontext.Value {
	text := PlainLines(r.form.Get(name))
	exact := jsontext.Value(strings.TrimSpace(r.form.Get(name + exactValue)))
	if exact.IsValid(lenient) && s.textOf(exact) == text {
		return exact
	}
	value, err := s.valueOf(text)
	if err != nil {
		r.errs = append(r.errs, problem.Field(field, "is not JSON: %s", err))
	}
	return value
}
