package cli

import (
	"cmp"
	stdjson "encoding/json"
	"strings"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/duly-scheduler/duly/internal/core/parameter"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/feature/scan/llm"
	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/lib/calendar"
	"github.com/duly-scheduler/duly/wire"
)

// definitionTable says how to list one kind of definition, or with an empty kind all of them.
func definitionTable(kind wire.Kind, z zone) listing[wire.Definition] {
	switch kind {
	case wire.KindSchedule:
		return listing[wire.Definition]{
			columns: []string{"NAME", "WHEN", "ZONE", "TARGET", z.heading("LAST RUN"), "STATE", z.heading("NEXT")},
			row:     func(d wire.Definition) []string { return scheduleRow(d, z) },
			empty:   noDefinitions,
		}
	case wire.KindCalendar:
		return listing[wire.Definition]{
			columns: []string{"NAME", "VERSION", z.heading("UPDATED"), "EXTENDS", "WEEKDAYS", "HOLIDAYS", "WORKDAYS"},
			row:     func(d wire.Definition) []string { return calendarRow(d, z) },
			empty:   "None is defined. " + calendar.China + " is built in; 'duly schema calendar' shows how to write your own.",
		}
	case wire.KindPolicy:
		return listing[wire.Definition]{
			columns: []string{"NAME", "VERSION", "VIA", "FALLBACK", "QUIET HOURS", "STEPS"},
			row:     policyRow,
			empty:   noDefinitions,
		}
	case wire.KindContact:
		return listing[wire.Definition]{
			columns: []string{"NAME", "ZONE", "LANGUAGE", "ADDRESSES", "DISPLAY NAME"},
			row:     contactRow,
			empty:   noDefinitions,
		}
	case wire.KindSource:
		return listing[wire.Definition]{
			columns: []string{"NAME", "VERSION", "TYPE", "ACCESS", "ZONE", "PLACE"}, row: sourceRow, empty: noDefinitions,
		}
	case wire.KindScan:
		return listing[wire.Definition]{
			columns: []string{"NAME", "VERSION", "SOURCE", "ACTION", z.heading("LAST RUN"), "STATE", z.heading("LAST COMPLETE")},
			row:     func(d wire.Definition) []string { return scanRow(d, z) },
			empty:   noDefinitions,
		}
	case wire.KindModel:
		return listing[wire.Definition]{columns: []string{"NAME", "VERSION", "MODEL", "FORMAT", "URL"}, row: modelRow, empty: noDefinitions}
	case wire.KindAlert:
		return listing[wire.Definition]{
			columns: []string{"NAME", "METRIC", "THRESHOLD", "WINDOW", "FOR", "SCOPE", "OWN ROUTE", "STATE"},
			row:     func(d wire.Definition) []string { return alertRow(d, z) },
			empty:   noDefinitions,
		}
	case wire.KindParameter:
		return listing[wire.Definition]{
			columns: []string{"NAME", "VERSION", "TYPE", "MIN", "MAX", "DEFAULT", "OTHER VALUES"},
			row:     parameterRow,
			empty:   noDefinitions,
		}
	}
	return listing[wire.Definition]{
		columns: []string{"KIND", "NAME", "VERSION", z.heading("UPDATED"), "BY", "SUMMARY"},
		row: func(d wire.Definition) []string {
			return []string{string(d.Kind), d.Name, number(d.Version), z.short(d.UpdatedAt), d.UpdatedAs.Label(d.UpdatedBy), summary(d, z)}
		},
		empty: noDefinitions,
	}
}

// fieldsOf reads from a definition the fields that a table shows.
func fieldsOf[T any](d wire.Definition) T {
	var fields T
	// With the option, a field of another shape is only left out.
	_ = json.Unmarshal(d.Document, &fields, jsonv1.ReportErrorsWithLegacySemantics(true))
	return fields
}

// ownFields returns a definition without the fields that the server sets.
func ownFields(d wire.Definition) map[string]stdjson.RawMessage {
	fields := fieldsOf[map[string]stdjson.RawMessage](d)
	for _, name := range serverFields {
		delete(fields, name)
	}
	return fields
}

type scheduleFields struct {
	schedule.Spec
	Status wire.ScheduleStatus `json:"status"`
}

func (s scheduleFields) when() string {
	return joinGiven(" ", s.Cron, prefixed("every ", string(s.Every)), prefixed("on ", s.Calendar))
}

func (s scheduleFields) calls() string { return cmp.Or(s.Target, prefixed("scan ", s.Scan)) }

func scheduleRow(d wire.Definition, z zone) []string {
	s := fieldsOf[scheduleFields](d)
	last := "never"
	state := ""
	next := "none"
	if run := s.Status.LastRun; run != nil {
		last = z.short(run.PlannedAt)
		state = runState(*run)
	}
	switch {
	case s.Paused:
		next = joinGiven(" ", "paused", pauseText(d.Pause, z))
	case !s.Status.NextAt.IsZero():
		next = z.short(s.Status.NextAt)
	}
	return []string{d.Name, s.when(), s.Zone, s.calls(), last, state, next}
}

func calendarRow(d wire.Definition, z zone) []string {
	c := fieldsOf[calendar.Spec](d)
	if calendar.BuiltIn(d.Name) != nil {
		c.Extends = "(built in)"
	}
	weekdays := strings.Join(c.Weekdays, ",")
	if c.Weekdays == nil && c.Extends == "" {
		weekdays = "mon,tue,wed,thu,fri"
	}
	return []string{d.Name, number(d.Version), z.short(d.UpdatedAt), c.Extends, weekdays, firstOf(c.Holidays), firstOf(c.Workdays)}
}

func policyRow(d wire.Definition) []string {
	p := fieldsOf[reminder.Spec](d)
	steps := make([]string, len(p.Steps))
	for i, s := range p.Steps {
		steps[i] = stepText(s)
	}
	fallback := ""
	if p.Fallback != nil {
		fallback = joinGiven(" ", p.Fallback.Via, prefixed("after ", string(p.Fallback.UnreadFor)))
	}
	return []string{d.Name, number(d.Version), p.Via, fallback, p.QuietHours, strings.Join(steps, ", ")}
}

func stepText(s reminder.StepSpec) string {
	return joinGiven(" ",
		prefixed("before ", string(s.Before)),
		prefixed("overdue ", string(s.Overdue)),
		prefixed("at ", s.At),
		prefixed("every ", string(s.Every)))
}

func contactRow(d wire.Definition) []string {
	c := fieldsOf[wire.Contact](d)
	return []string{d.Name, c.Zone, c.Language, pairs(c.Addresses), c.DisplayName}
}

// firstOf stands for a list that is too long for a cell.
func firstOf(entries []string) string {
	if len(entries) > 1 {
		return entries[0] + " and " + number(len(entries)-1) + " more"
	}
	return strings.Join(entries, "")
}

// summary gives the few fields that tell definitions apart, and says when one is holding its tasks back.
func summary(d wire.Definition, z zone) string {
	place := fieldsOf[sourceFields](d)   // targets and models name their type and URL as sources do
	switches := fieldsOf[target.Spec](d) // and every kind is paused or previewed as a target is
	parts := []string{place.Type, place.URL}
	switch d.Kind {
	case wire.KindCalendar:
		parts = append(parts, prefixed("extends ", fieldsOf[calendar.Spec](d).Extends))
	case wire.KindSchedule:
		s := fieldsOf[scheduleFields](d)
		parts = append(parts, s.when(), prefixed("in ", s.Zone), prefixed("to ", s.calls()))
	case wire.KindPolicy:
		p := fieldsOf[reminder.Spec](d)
		parts = append(parts, counted(len(p.Steps), "step"), prefixed("via ", p.Via))
	case wire.KindContact:
		c := fieldsOf[wire.Contact](d)
		parts = append(parts, c.DisplayName, cmp.Or(c.Addresses["email"], c.Addresses["phone"]), prefixed("in ", c.Zone))
	case wire.KindSource:
		parts = append(parts, place.Path, wordIf(place.Writable, "(writable)"))
	case wire.KindScan:
		s := fieldsOf[scanFields](d)
		parts = append(parts, joinGiven(": ", prefixed("of ", s.Source), s.action()))
	case wire.KindModel:
		parts = append(parts, fieldsOf[llm.Spec](d).Model)
	case wire.KindParameter:
		p := fieldsOf[parameter.Spec](d)
		parts = append(parts, joinGiven(", ", bare(p.Values["default"]), otherValues(p)))
	case wire.KindAlert:
		f := fieldsOf[alertFields](d)
		parts = append(parts, string(f.Metric), prefixed("via ", routesText(f.Notification)))
	}
	if switches.Paused {
		parts = append(parts, "("+joinGiven(" ", "paused", pauseText(d.Pause, z))+")")
	}
	if switches.Preview != "" {
		parts = append(parts, "(preview)")
	}
	return joinGiven(" ", parts...)
}
