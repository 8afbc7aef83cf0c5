package editor

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// A box grows with its text, between these numbers of lines.
const minBoxRows, maxBoxRows = 3, 16

// Part is an input, or a group of parts, as a template draws it.
type Part struct {
	Input
	Layout string
	// Parts are a group's first fields, or a list's rows. More are the fields that fold away.
	Parts, More []Part
	// Key is the first input of a map's row.
	Key *Input
	// Exact is the hidden input beside this one. It has a value only if this one cannot hold its own exactly.
	Exact Input
	// Switch is the checkbox that keeps a group though it is empty.
	Switch *Input
	// Hidden is for what the person's role may not change.
	Wide, Filled, Hidden bool
}

// NextRow is the name that a row added to this list would have.
func (p Part) NextRow() string { return rowName(p.Name, len(p.Parts)) }

// Drawing lays out a form for one person.
type Drawing struct {
	Language i18n.Language
	Form     url.Values
	// Faults are in the person's language already.
	Faults  []wire.FieldError
	IsAdmin bool
	// Fixed are the fields that have no input, since they cannot be changed.
	Fixed []string
	// Zones and Names give what to suggest for a time zone, and for a definition of a kind. Names is asked once for each kind.
	Zones []string
	Names func(wire.Kind) []string

	names map[wire.Kind][]string
}

// Draw lays out the whole form.
func (d *Drawing) Draw(kind wire.Kind, s *Shape) Part {
	d.names = map[wire.Kind][]string{}
	return d.part(s, string(kind), "", "", note{})
}

func (d *Drawing) newInput(name, label string) Input { return NewInput(name, label, d.Form, d.Faults) }

func (d *Drawing) part(s *Shape, scope, name, label string, n note) Part {
	if s.layout() == asInput {
		return d.input(s, name, label, n)
	}
	p := Part{Layout: s.layout()}
	p.Input = Input{Name: name, Label: label, Help: n.help(d.Language), Value: d.Form.Get(name), Fault: d.ownFault(name)}
	switch p.Layout {
	case asGroup:
		d.addFields(&p, s, scope)
		isRow := strings.HasSuffix(name, "]")
		if n.As == "switch" || (p.Value == present && !isRow) {
			label := d.Language.Say("Use it, even with nothing filled in below")
			p.Switch = &Input{Name: name, Label: label, Value: p.Value, Type: "checkbox"}
		}
	case asRows:
		for i, row := range rowsIn(d.Form, name) {
			p.Parts = append(p.Parts, d.part(s.Items, scope, row, strconv.Itoa(i+1), note{}))
		}
	case asPairs:
		for _, row := range rowsIn(d.Form, name) {
			p.Parts = append(p.Parts, d.pair(s.Others, name, row))
		}
	}
	p.Filled = p.Value != "" || p.Fault != "" || slices.ContainsFunc(p.Parts, func(inner Part) bool { return inner.Filled })
	return p
}

// ownFault leaves out the faults beneath a group or a list, which their own inputs show.
func (d *Drawing) ownFault(name string) string {
	var own []string
	for _, fault := range d.Faults {
		if fault.Field == name {
			own = append(own, fault.Message)
		}
	}
	return strings.Join(own, "; ")
}

// addFields folds away only what is empty, so that all that a definition says is in sight.
func (d *Drawing) addFields(group *Part, s *Shape, scope string) {
	first, rest := s.fields(scope)
	for _, key := range slices.Concat(first, rest) {
		name := fieldName(group.Name, key)
		if slices.Contains(d.Fixed, name) {
			continue
		}
		n := noteOn(scope, key, s.Properties[key])
		inner := d.part(s.Properties[key], key, name, n.label(d.Language), n)
		inner.Needed = name == "name" || slices.Contains(s.Required, key)
		inner.Hidden = n.Admin && !d.IsAdmin && inner.Fault == ""
		if inner.Filled || slices.Contains(first, key) {
			group.Parts = append(group.Parts, inner)
		} else if !inner.Hidden {
			group.More = append(group.More, inner)
		}
	}
}

func (d *Drawing) pair(s *Shape, list, row string) Part {
	key := d.newInput(row+pairKey, d.Language.Say("Name"))
	value := d.input(s, row+pairValue, d.Language.Say("Value"), note{As: "line"})
	if key.Value != "" {
		value.Fault = d.newInput(fieldName(list, key.Value), "").Fault
	}
	return Part{Input: Input{Name: row}, Key: &key, Parts: []Part{value}, Filled: true}
}

func (d *Drawing) input(s *Shape, name, label string, n note) Part {
	in := d.newInput(name, label)
	in.Help = n.help(d.Language)
	in.Value = PlainLines(in.Value)
	d.chooseType(&in, s, n)

	example := n.Like
	if n.As == "duration" && in.Type == "text" {
		example = cmp.Or(example, "30s, 5m, 2h, 1d")
	}
	if example != "" {
		in.Example = d.Language.Say("such as %s", example)
	}
	if strings.Contains(in.Value, wire.Masked) {
		in.addHelp(d.Language.Say("The stars stand for a saved secret. Leave them to keep it."))
	}
	exact := name + exactValue
	return Part{
		Input:  in,
		Layout: asInput,
		Exact:  Input{Name: exact, Value: d.Form.Get(exact)},
		Wide:   in.Type == "textarea" || n.As == "line",
		Filled: in.Value != "" || in.Fault != "" || d.Form.Has(exact),
	}
}

// chooseType makes an input a checkbox, a select, a box, or a line with suggestions.
func (d *Drawing) chooseType(in *Input, s *Shape, n note) {
	rows := min(max(strings.Count(in.Value, "\n")+2, minBoxRows), maxBoxRows)
	switch {
	case s.isCheckbox():
		in.Type = "checkbox"
	case s.is("boolean"):
		in.SetChoices(d.Language.Say("Default"), []Option{{"true", d.Language.Say("Yes")}, {"false", d.Language.Say("No")}})
	case s.Enum != nil:
		var options []Option
		for _, choice := range s.choices() {
			options = append(options, Option{choice, d.Language.Say(choicePhrase(choice))})
		}
		in.SetChoices("—", options)
	case s.Items != nil:
		in.SetBox(rows)
		in.Monospace = true
		in.addHelp(d.Language.Say("One on each line."))
	case n.As == "prose":
		in.SetBox(rows)
	case n.As == "code", strings.Contains(in.Value, "\n"):
		in.SetBox(rows)
		in.Monospace = true
	case n.As == "zone":
		in.SetSuggestions(d.Zones)
	case wire.Kind(n.As).Collection() != "":
		in.SetSuggestions(d.namesOf(wire.Kind(n.As)))
	}
}

// choices lists the values of an enum, without its aliases.
func (s *Shape) choices() (choices []string) {
	for _, value := range s.Enum {
		if text := fmt.Sprint(value); s.Aliases[text] == "" {
			choices = append(choices, text)
		}
	}
	return choices
}

func (d *Drawing) namesOf(kind wire.Kind) []string {
	if _, known := d.names[kind]; !known {
		d.names[kind] = d.Names(kind)
	}
	return d.names[kind]
}
