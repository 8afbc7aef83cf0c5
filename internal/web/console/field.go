package console

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/duly-scheduler/duly/wire"
)

// field is one input of a form, as the template "field" draws it. A template builds it in a chain:
//
//	{{template "field" (field "at" (t "When")).Required.Hint (t "…")}}
type field struct {
	Name, Label, Value, Fault string
	// Type is an input's, or select or textarea.
	Type, Help, Example string
	Options             []option
	Needed, Monospace   bool
	Autocomplete        string
	Rows                int
	v                   *visit
}

type option struct{ Value, Label string }

// Field has the value that the form has, and the fault that the API found under its name or beneath it.
func (v *visit) Field(name, label string) field {
	f := field{Name: name, Label: label, Value: v.form.Get(name), Type: "text", v: v}
	var faults []string
	for _, e := range v.faults() {
		if rest, own := strings.CutPrefix(e.Field, name); own && rest == "" {
			faults = append(faults, v.Localized(e.Message))
		} else if own && (rest[0] == '.' || rest[0] == '[') {
			faults = append(faults, e.Field+": "+v.Localized(e.Message))
		}
	}
	f.Fault = strings.Join(faults, "; ")
	return f
}

func (v *visit) faults() []wire.FieldError {
	if v.refusal == nil {
		return nil
	}
	return v.refusal.Errors
}

// Refusal is why the form was not taken, or nil.
func (v *visit) Refusal() *wire.Problem { return v.refusal }

// Hint adds a line of help.
func (f field) Hint(text string) field { f.Help = text; return f }

// Like gives an example, which shows while the field is empty.
func (f field) Like(example string) field { f.Example = example; return f }

// Fill tells the browser what it may fill in, such as username or off.
func (f field) Fill(autocomplete string) field { f.Autocomplete = autocomplete; return f }

// Required marks it so.
func (f field) Required() field { f.Needed = true; return f }

// As gives it another type, such as password or checkbox.
func (f field) As(kind string) field { f.Type = kind; return f }

// Code makes it a box of so many lines, for JSON or YAML.
func (f field) Code(rows int) field { f.Type, f.Rows, f.Monospace = "textarea", rows, true; return f }

// Lines makes it a box of so many lines, for prose.
func (f field) Lines(rows int) field { f.Type, f.Rows = "textarea", rows; return f }

// Suggest offers names to pick from, and takes any other too.
func (f field) Suggest(names []string) field {
	for _, name := range names {
		f.Options = append(f.Options, option{name, name})
	}
	return f
}

// Choose makes it a choice among a slice of options, or of the API's fixed values. An empty none, such as "Any", is left out.
func (f field) Choose(none string, values any) field {
	if f.Type = "select"; none != "" {
		f.Options = []option{{"", none}}
	}
	known := f.Value == ""
	for _, value := range reflect.ValueOf(values).Seq2() {
		o, isOption := value.Interface().(option)
		if !isOption {
			o = option{fmt.Sprint(value.Interface()), f.v.Word(value.Interface())}
		}
		f.Options, known = append(f.Options, o), known || o.Value == f.Value
	}
	if !known { // a link may carry a value that the list lacks, and sending the form must not change it
		f.Options = append(f.Options, option{f.Value, f.Value})
	}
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
