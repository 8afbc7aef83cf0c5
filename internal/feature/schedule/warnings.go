package schedule

import (
	"cmp"
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const maxWarnings = 100

// Warnings says which of a namespace's calendars and schedules need attention, in the words of the request's reader.
func Warnings(tx *store.Tx, namespace string) ([]wire.Warning, error) {
	ending, err := EndingCalendars(tx, namespace, nil, CalendarNotice)
	if err != nil {
		return nil, err
	}
	all, err := Lapses(tx, namespace, never) // runs that were passed over are left to the alerts
	if err != nil {
		return nil, err
	}
	language := i18n.Reader(tx.Context())
	warnings := []wire.Warning{}
	warn := func(kind wire.Kind, name, message string) {
		if len(warnings) < maxWarnings {
			warnings = append(warnings, wire.Warning{Kind: kind, Name: name, Message: message})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(ending)) {
		warn(wire.KindCalendar, name, language.Say("it does not cover %d, so schedules follow only its weekly pattern in that year; "+
			"apply a Calendar of this name with that year's holidays and workdays", ending[name]))
	}
	byName := func(a, b *Lapse) int { return cmp.Compare(a.Name, b.Name) }
	for _, lapse := range slices.SortedFunc(maps.Values(all), byName) {
		for _, trouble := range lapse.Troubles {
			warn(wire.KindSchedule, lapse.Name, language.Words(trouble))
		}
		if lapse.Overdue > 0 {
			warn(wire.KindSchedule, lapse.Name, language.Say(
				"its run of %s is overdue, past its deadline; look at it with: duly schedule runs %s",
				wire.UnixMilli(lapse.OverdueFrom), lapse.Name))
		}
	}
	return warnings, nil
}
