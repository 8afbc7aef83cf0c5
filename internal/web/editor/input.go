package editor

import (
	"net/url"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/wire"
)

// Input is one input of a form, as a template draws it.
type Input struct {
	Name, Label, Value, Fault string
	// Type is that of an HTML input, or select or textarea.
	Type, Help, Example string
	Options             []Option
	Needed, Monospace   bool
	Autocomplete        string
	Rows                int
}

// Option is one choice of a select, or one suggestion for a text.
type Option struct{ Value, Label string }

// NewInput has the value that the form has, and the faults that were found under its name or beneath it.
func NewInput(name, label string, form url.Values, faults []wire.FieldError) Input {
	var own []string
	for _, fault := range faults {
		switch {
		case fault.Field == name:
			own = append(own, fault.Message)
		case strings.HasPrefix(fault.Field, name+".") || strings.HasPrefix(fault.Field, name+"["):
			own = append(own, fault.Field+": "+fault.Message)
		}
	}
	return Input{Name: name, Label: label, Value: form.Get(name), Fault: strings.Join(own, "; "), Type: "text"}
}

// SetBox makes it a box of so many lines.
func (in *Input) SetBox(rows int) {
	in.Type = "textarea"
	in.Rows = rows
}

// SetSuggestions offers names to pick from. Any other can still be typed.
func (in *Input) SetSuggestions(names []string) {
	for _, name := range names {
		in.Options = append(in.Options, Option{name, name})
	}
}

// SetChoices makes it a select. none is the label of the empty choice, which is left out if it has none.
func (in *Input) SetChoices(none string, options []Option) {
	in.Type = "select"
	if none != "" {
		in.Options = []Option{{"", none}}
	}
	in.Options = append(in.Options, options...)
	// A link may carry a value that the list lacks, and sending the form must not change it.
	isListed := slices.ContainsFunc(options, func(o Option) bool { return o.Value == in.Value })
	if in.Value != "" && !isListed {
		in.Options = append(in.Options, Option{in.Value, in.Value})
	}
}

func (in *Input) addHelp(sentence string) { in.Help = strings.TrimSpace(in.Help + " " + sentence) }
