package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/core/locale"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

// setter is a flag that hands its value to a function.
type setter func(string) error

func (s setter) Set(value string) error { return s(value) }
func (setter) String() string           { return "" }
func (setter) Type() string             { return "string" }

// textFlag refuses an empty value: an unset shell variable would otherwise widen a filter without a word.
func textFlag[S ~string](cmd *cobra.Command, into *S, name, usage string) {
	cmd.Flags().Var(setter(func(value string) error {
		if value == "" {
			return errors.New("it is empty; give a value or leave the flag out")
		}
		*into = S(value)
		return nil
	}), name, usage)
	completeFlag(cmd, name, cobra.NoFileCompletions)
}

func choiceFlag[S ~string](cmd *cobra.Command, into *S, name, usage string, choices []S) {
	cmd.Flags().Var(setter(func(value string) error {
		*into = S(value)
		return checkChoice(S(value), choices)
	}), name, usage+": "+problem.Choices(choices).String())
	completeFlag(cmd, name, completeChoices(choices))
}

func checkChoice[S ~string](value S, choices []S) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("choose %s", problem.Choices(choices))
	}
	return nil
}

func (a *app) targetFlag(cmd *cobra.Command, into *string, usage string) {
	a.nameFlag(cmd, wire.KindTarget, into, usage)
}

// nameFlag adds a flag, named after a kind, that takes the name of one definition.
func (a *app) nameFlag(cmd *cobra.Command, kind wire.Kind, into *string, usage string) {
	name := strings.ToLower(string(kind))
	cmd.Flags().Var(setter(func(value string) error {
		if *into != "" || value == "" {
			return errors.New("name exactly one " + name)
		}
		*into = value
		return nil
	}), name, usage)
	completeFlag(cmd, name, a.completeNames(kind))
}

func labelFlag(cmd *cobra.Command, usage string, add func(key, value string) error) {
	cmd.Flags().Var(setter(func(label string) error {
		key, value, ok := strings.Cut(label, ":")
		if !ok || key == "" {
			return errors.New("write it as key:value")
		}
		return add(key, value)
	}), "label", usage)
	completeFlag(cmd, "label", cobra.NoFileCompletions)
}

// filterFlagNames are the flags of filterFlags that narrow the choice.
var filterFlagNames = []string{"state", "target", "schedule", "policy", "scan", "import", "label", "from", "to"}

// filterFlags adds the flags that pick tasks. Call the function that it returns once they are parsed.
func (a *app) filterFlags(cmd *cobra.Command) func() wire.Filter {
	var filter wire.Filter
	cmd.Flags().Var(setter(func(states string) error {
		for state := range strings.SplitSeq(states, ",") {
			if err := checkChoice(wire.State(state), wire.States()); err != nil {
				return err
			}
			filter.State = append(filter.State, state)
		}
		return nil
	}), "state", "only tasks in this `STATE`; repeat it, or use commas, for any of several")
	completeFlag(cmd, "state", completeChoices(wire.States()))
	a.targetFlag(cmd, &filter.Target, "only tasks for the target of this `NAME`")
	a.nameFlag(cmd, wire.KindSchedule, &filter.Schedule, "only tasks of the schedule of this `NAME`")
	a.nameFlag(cmd, wire.KindPolicy, &filter.Policy, "only the steps of the policy of this `NAME`")
	a.nameFlag(cmd, wire.KindScan, &filter.Scan, "only the actions of the scan of this `NAME`")
	textFlag(cmd, &filter.Import, "import", "only the rows of the import of this `NAME`")
	labelFlag(cmd, "only tasks with the label `KEY:VALUE`; repeat it for all of several", func(key, value string) error {
		filter.Label = append(filter.Label, key+":"+value)
		return nil
	})
	textFlag(cmd, &filter.From, "from", "only tasks due at or after this `TIME`")
	textFlag(cmd, &filter.To, "to", "only tasks due before this `TIME`")
	a.zoneFlag(cmd)
	return func() wire.Filter {
		filter.Zone = a.zone.beside(filter.From, filter.To)
		return filter
	}
}

func anyGiven(cmd *cobra.Command, flags ...string) bool {
	return slices.ContainsFunc(flags, cmd.Flags().Changed)
}

// zone is where wall times are read and times are shown. The zero value shows UTC and reads none.
type zone struct {
	// location is nil unless a flag gave it.
	location *time.Location
	// defaults, unless it is nil, gives the namespace's.
	defaults func() locale.Locale
}

// inForce is the zone that was given, or else the namespace's, or nil.
func (z zone) inForce() *time.Location {
	if z.location != nil || z.defaults == nil {
		return z.location
	}
	return z.defaults().Zone
}

func (a *app) zoneFlag(cmd *cobra.Command) {
	cmd.Flags().Var(setter(func(name string) (err error) {
		a.zone.location, err = timeparse.Zone(name)
		if err != nil {
			return errors.New("give an IANA zone, such as Asia/Shanghai or UTC")
		}
		return nil
	}), "zone", "the IANA `ZONE` of wall times, given and shown (default the namespace's; without either, times are shown in UTC)")
	completeFlag(cmd, "zone", cobra.NoFileCompletions)
}

// String names the zone. A nil location calls itself UTC.
func (z zone) String() string { return z.inForce().String() }

// beside returns the zone to send with these instants: none, unless it was given and one of them is too.
// The server itself falls back on the namespace's.
func (z zone) beside(instants ...wire.Instant) string {
	if z.location == nil || !slices.ContainsFunc(instants, func(i wire.Instant) bool { return i != "" }) {
		return ""
	}
	return z.String()
}

// heading names a column of times, with their zone.
func (z zone) heading(name string) string { return name + " (" + z.String() + ")" }

// short shows a time to the second, for a column that heading names.
func (z zone) short(t wire.Time) string { return z.format(t, time.DateTime) }

// precise is short, to the millisecond.
func (z zone) precise(t wire.Time) string { return z.format(t, time.DateTime+".000") }

// full shows a time that stands alone, and so names its zone.
func (z zone) full(t wire.Time) string {
	if t.IsZero() {
		return ""
	}
	return z.precise(t) + " " + z.String()
}

func (z zone) format(t wire.Time, layout string) string {
	return t.In(cmp.Or(z.inForce(), time.UTC)).Format(layout)
}
