package editor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/calendar"
	"github.com/duly-scheduler/duly/wire"
)

// formPart is an input, or a group of parts, as the template "form-part" draws it.
type formPart struct {
	field
	Layout string
	// Parts are a group's first fields, or a list's rows. More are the fields that fold away.
	Parts, More []formPart
	// Key is the first input of a map's row.
	Key *field
	// Exact is the hidden input beside this one.
	Exact option
	// Switch is the checkbox that keeps a group though it is empty.
	Switch *field
	// Hidden is for what the visitor's role may not change.
	Wide, Filled, Hidden bool
}

// Input is for the template "field".
func (p formPart) Input() field { return p.field }

// NextRow is the name that a row added to this list would have.
func (p formPart) NextRow() string { return rowName(p.Name, len(p.Parts)) }

// drawing lays out the form that a visit holds.
type drawing struct {
	v *visit
	// fixed are the fields that are only carried along.
	fixed []string
	names map[wire.Kind][]string
}

func (d *drawing) part(s *shape, scope, name string, note fieldNote) formPart {
	if s.layout() == asInput {
		return d.input(s, name, note)
	}
	v := d.v
	p := formPart{Layout: s.layout(), field: field{Name: name, Label: v.noteLabel(note), Help: v.noteHelp(note), Value: v.form.Get(name)}}
	for _, fault := range v.faults() {
		if fault.Field == name {
			p.Fault = strings.TrimPrefix(p.Fault+"; "+v.Localized(fault.Message), "; ")
		}
	}
	if p.Layout == asGroup {
		d.group(&p, s, scope)
		if note.As == "switch" || p.Value == present && !strings.HasSuffix(name, "]") {
			p.Switch = new(v.Field(name, v.T("Use it, even with nothing filled in below")).As("checkbox"))
			p.Switch.Fault = ""
		}
	}
	for i, row := range rowsIn(v.form, name) {
		switch p.Layout {
		case asRows:
			p.Parts = append(p.Parts, d.part(s.Items, scope, row, fieldNote{En: fmt.Sprint(i + 1)}))
		case asPairs:
			p.Parts = append(p.Parts, d.pair(s.Others, name, row))
		}
	}
	p.Filled = p.Value != "" || p.Fault != "" || slices.ContainsFunc(p.Parts, func(inner formPart) bool { return inner.Filled })
	return p
}

// group folds away only what is empty, so that all that a definition says is in sight.
func (d *drawing) group(p *formPart, s *shape, scope string) {
	first, rest := s.fields(scope)
	for _, key := range slices.Concat(first, rest) {
		name, note := fieldName(p.Name, key), noteOn(scope, key, s.Properties[key])
		if slices.Contains(d.fixed, name) {
			continue
		}
		inner := d.part(s.Properties[key], key, name, note)
		inner.Needed = name == "name" || slices.Contains(s.Required, key)
		inner.Hidden = note.Admin && !d.v.May("administer") && inner.Fault == ""
		if inner.Filled || slices.Contains(first, key) {
			p.Parts = append(p.Parts, inner)
		} else if !inner.Hidden {
			p.More = append(p.More, inner)
		}
	}
}

func (d *drawing) pair(s *shape, list, row string) formPart {
	key := d.v.Field(row+pairKey, d.v.T("Name"))
	value := d.input(s, row+pairValue, fieldNote{En: d.v.T("Value"), As: "line"})
	if key.Value != "" {
		value.Fault = d.v.Field(fieldName(list, key.Value), "").Fault
	}
	return formPart{field: field{Name: row}, Key: &key, Parts: []formPart{value}, Filled: true}
}

func (d *drawing) input(s *shape, name string, note fieldNote) formPart {
	v := d.v
	f := v.Field(name, v.noteLabel(note)).Hint(v.noteHelp(note))
	f.Value = plainLines.Replace(f.Value)
	lines := min(strings.Count(f.Value, "\n")+2, 16)
	switch kind := wire.Kind(note.As); {
	case s.isCheckbox():
		f = f.As("checkbox")
	case s.is("boolean"):
		f = f.Choose(v.T("Default"), []option{{"true", v.T("Yes")}, {"false", v.T("No")}})
	case s.Enum != nil:
		var options []option
		for _, value := range s.Enum {
			if text := fmt.Sprint(value); s.Aliases[text] == "" {
				options = append(options, option{text, v.either(text, fieldWords().Choices[text])})
			}
		}
		f = f.Choose("—", options)
	case s.Items != nil:
		f = f.Code(max(lines, 3)).Hint(strings.TrimSpace(f.Help + " " + v.T("One on each line.")))
	case note.As == "prose":
		f = f.Lines(max(lines, 3))
	case note.As == "code", strings.Contains(f.Value, "\n"):
		f = f.Code(max(lines, 3))
	case note.As == "duration":
		note.Like = cmp.Or(note.Like, "30s, 5m, 2h, 1d")
	case note.As == "zone":
		f = f.Suggest(commonZones)
	case kind.Collection() != "":
		f = f.Suggest(d.namesOf(kind))
	}
	if note.Like != "" {
		f.Example = v.T("such as %s", note.Like)
	}
	if strings.Contains(f.Value, wire.Masked) {
		f.Help = strings.TrimSpace(f.Help + " " + v.T("The stars stand for a saved secret. Leave them to keep it."))
	}
	return formPart{
		field: f, Layout: asInput, Exact: option{Value: v.form.Get(name + exactValue), Label: name + exactValue},
		Wide: f.Type == "textarea" || note.As == "line", Filled: f.Value != "" || f.Fault != "" || v.form.Has(name+exactValue),
	}
}

func (d *drawing) namesOf(kind wire.Kind) []string {
	if _, known := d.names[kind]; !known {
		if d.names[kind] = d.v.names(kind); kind == wire.KindCalendar {
			d.names[kind] = append(d.names[kind], calendar.China)
		}
	}
	return d.names[kind]
}
