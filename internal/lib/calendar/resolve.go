package calendar

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

const maxLayers = 8

// ErrUnknown says that a calendar is neither defined nor built in.
var ErrUnknown = i18n.Errorf("no such calendar")

// Resolve builds the named calendar, with those that it extends. lookUp returns nil, nil for a name that the user
// has not defined. A definition under a built-in's name extends that built-in, which adds a year for all who use it.
func Resolve(name string, lookUp func(name string) (*Spec, error)) (*Calendar, error) {
	return resolve([]string{name}, lookUp)
}

// resolve builds the last calendar in a chain where each extends the next.
func resolve(chain []string, lookUp func(name string) (*Spec, error)) (*Calendar, error) {
	name := chain[len(chain)-1]
	spec, err := lookUp(name)
	if err != nil {
		return nil, err
	}
	builtIn := BuiltIn(name)
	switch {
	case spec == nil && builtIn == nil:
		return nil, i18n.Errorf("%w: %s", ErrUnknown, problem.Quote(name))
	case spec == nil:
		return builtIn, nil
	case builtIn != nil && spec.Extends != "" && spec.Extends != name:
		return nil, problem.Field("extends",
			"%s always extends the built-in calendar of that name; leave this out, or choose another name", name)
	case builtIn != nil:
		return spec.over(builtIn)
	case spec.Extends == "":
		return spec.over(plain())
	case slices.Contains(chain, spec.Extends):
		return nil, problem.Field("extends", "goes in a circle: %s", describeChain(append(chain, spec.Extends)))
	case len(chain) == maxLayers:
		return nil, problem.Field("extends", "makes a chain of more than %d calendars; merge some", maxLayers)
	}
	base, err := resolve(append(chain, spec.Extends), lookUp)
	if err != nil {
		return nil, err
	}
	return spec.over(base)
}

func describeChain(chain []string) i18n.Text {
	names := make([]i18n.Text, len(chain))
	for i, name := range chain {
		names[i] = i18n.Verbatim(name)
	}
	return i18n.Join("%s extends %s", names...)
}
