package scan

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/expr"
)

// An action that touches its row does so within these of when it was made, by the database's clock.
const (
	touchedBefore = 5 * time.Second
	touchedAfter  = 5 * time.Minute
)

// lastChangeName matches what frameworks call the column that every write sets.
var lastChangeName = regexp.MustCompile(`(?i)^((last|gmt|date|time)_?)?(updated?|modified|modify|changed)(_?(at|on|time|date|ts))?$|^mtime$`)

// isLastChange reports that a field only says when its item was last written.
func (s *scan) isLastChange(name string) bool {
	last := name[strings.LastIndex(name, ".")+1:]
	return (s.Changes != nil && strings.EqualFold(s.Changes.Column, name)) || lastChangeName.MatchString(last)
}

// datesOf gives the dates and times that the rule looks at, as text. One that is missing is empty.
func (s *session) datesOf(v *verdict) (dates map[string]string) {
	nested := map[string]any{}
	for _, path := range s.rule.nested {
		nested[path], _ = expr.Lookup(v.Fields, path)
	}
	for _, fields := range []map[string]any{v.Fields, v.Compared, nested} {
		for name, value := range fields {
			lower := strings.ToLower(name)
			if !slices.Contains(s.rule.Named, lower) || slices.Contains(s.rule.Moving, lower) || s.isLastChange(name) {
				continue
			}
			text, isDate := s.dateText(value, slices.Contains(s.rule.Timed, lower))
			if !isDate {
				continue
			}
			if dates == nil {
				dates = map[string]string{}
			}
			dates[s.partName(name)] = text
		}
	}
	return dates
}

// dateText writes a day as such, and a time in RFC 3339. A number is a Unix time only where it is compared with the time.
func (s *session) dateText(value any, timed bool) (text string, isDate bool) {
	if date, isDate := expr.AsDate(value); isDate {
		return date.String(), true
	}
	const year2001, year2096 = 1_000_000_000, 4_000_000_000
	switch value := value.(type) {
	case nil:
		return "", true
	case time.Time:
		return value.Format(time.RFC3339Nano), true
	case string:
		if len(value) < len(time.DateOnly) || value[4] != '-' { // most text is no time, and is slow to fail as one
			return "", false
		}
		t, err := expr.Time(value, cmp.Or(s.location, time.UTC))
		return t.Format(time.RFC3339Nano), err == nil
	case int:
		if value > year2096 {
			value /= 1000
		}
		return time.Unix(int64(value), 0).UTC().Format(time.RFC3339Nano), timed && value > year2001 && value < year2096
	}
	return "", false
}

// movedDate names a date of the item's that has moved since it was last seen to match, or is empty.
func (s *session) movedDate(o *outlook, v *verdict) string {
	for _, name := range slices.Sorted(maps.Keys(v.parts)) {
		before, watched := v.was.Parts[name]
		if after := v.parts[name]; watched && after != "" && !sameDate(before, after) && !s.setByAction(o, v, after) {
			field, _, _ := strings.Cut(name, " ")
			return field
		}
	}
	return ""
}

// sameDate also takes the same time of day in another zone, and a day for its midnight, which is what edits of a source or a column make.
func sameDate(before, after string) bool {
	first, firstErr := time.Parse(time.RFC3339Nano, before)
	second, secondErr := time.Parse(time.RFC3339Nano, after)
	switch {
	case firstErr == nil && secondErr == nil:
		const wall = "2006-01-02 15:04:05.999999999"
		return first.Equal(second) || first.Format(wall) == second.Format(wall)
	case firstErr == nil:
		return first.Format(time.DateOnly) == after
	case secondErr == nil:
		return second.Format(time.DateOnly) == before
	}
	return before == after
}

// setByAction reports that a time is that of the item's last action, which has most likely written it.
func (s *session) setByAction(o *outlook, v *verdict, text string) bool {
	t, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		return false
	}
	made := time.UnixMilli(v.was.ActedAt)
	return t.After(made.Add(-touchedBefore)) && t.Before(made.Add(s.after+touchedAfter)) && t.Before(time.UnixMilli(o.now).Add(touchedBefore))
}

// onlyTouched reports that an item has changed only in the time of its last change.
func (s *session) onlyTouched(o *outlook, v *verdict) bool {
	names := changedFields(v)
	if v.finding.Change != changed || len(names) == 0 || len(v.Fields) != len(v.previous) {
		return false
	}
	for _, name := range names {
		text, isDate := s.dateText(v.Fields[name], false)
		if !s.isLastChange(name) && (!isDate || !s.setByAction(o, v, text)) {
			return false
		}
	}
	return true
}
