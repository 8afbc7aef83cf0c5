package console

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/duly-scheduler/duly/internal/web/editor"
	"github.com/duly-scheduler/duly/wire"
)

// field is one input of a form, as the template "field" draws it. A template builds it in a chain:
//
//	{{template "field" (field "at" (t "When")).Required.Hint (t "…")}}
type field struct {
	editor.Input
	v *visit
}

type option struct{ Value, Label string }

// Field has the value that the form has, and the faults that the API found under its name or beneath it.
func (v *visit) Field(name, label string) field {
	return field{editor.NewInput(name, label, v.form, v.faults()), v}
}

// faults are those of the refusal, with their times in the visitor's zone.
func (v *visit) faults() []wire.FieldError {
	if v.refusal == nil {
		return nil
	}
	faults := slices.Clone(v.refusal.Errors)
	for i := range faults {
		faults[i].Message = v.Localized(faults[i].Message)
	}
	return faults
}

// Refusal is why the form was not taken, or nil.
func (v *visit) Refusal() *wire.Problem { return v.refusal }

// Hint adds a line of help.
func (f field) Hint(text string) field {
	f.Help = text
	return f
}

// Like gives an example, which shows while the field is empty.
func (f field) Like(example string) field {
	f.Example = example
	return f
}

// Fill tells the browser what it may fill in, such as username or off.
func (f field) Fill(autocomplete string) field {
	f.Autocomplete = autocomplete
	return f
}

// Required marks it so.
func (f field) Required() field {
	f.Needed = true
	return f
}

// As gives it another type, such as password or checkbox.
func (f field) As(kind string) field {
	f.Type = kind
	return f
}

// Code makes it a box of so many lines, for JSON or YAML.
func (f field) Code(rows int) field {
	f.Monospace = true
	return f.Lines(rows)
}

// Lines makes it a box of so many lines, for prose.
func (f field) Lines(rows int) field {
	f.SetBox(rows)
	return f
}

// Suggest offers names to pick from, and takes any other too.
func (f field) Suggest(names []string) field {
	f.SetSuggestions(names)
	return f
}

// Choose makes it a choice among a slice of options, or of the API's fixed values. none labels the empty choice, as "Any" does.
func (f field) Choose(none string, values any) field {
	var options []editor.Option
	for _, value := range reflect.ValueOf(values).Seq2() {
		o, isOption := value.Interface().(option)
		if !isOption {
			o = option{fmt.Sprint(value.Interface()), f.v.Word(value.Interface())}
		}
		options = append(options, editor.Option(o))
	}
	f.SetChoices(none, options)
	return f
}

// names lists the first thousand definitions of a kind, to suggest. A failure only leaves the field without them.
func (v *visit) names(kind wire.Kind) (names []string) {
	list, _ := v.api.Definitions(v.ctx, kind, wire.Page{Limit: wire.MaxPageSize})
	for _, d := range list.Items {
		names = append(names, d.Name)
	}
	return names
}
