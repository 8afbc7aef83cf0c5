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

// An action that updates its own row does so within these margins of when it was made, by the database's clock.
const (
	touchedBefore = 5 * time.Second
	touchedAfter  = 5 * time.Minute
)

// A number is taken for a Unix time only between these years.
const (
	year2001 = 1_000_000_000
	year2096 = 4_000_000_000
)

// lastChangeName matches the names that frameworks give to the column which every write sets.
var lastChangeName = regexp.MustCompile(
	`(?i)^((last|gmt|date|time)_?)?(updated?|modified|modify|changed)(_?(at|on|time|date|ts))?$|^mtime$`)

// isLastChange reports whether a field only says when its item was last written.
func (s *scan) isLastChange(path string) bool {
	if s.Changes != nil && strings.EqualFold(s.Changes.Column, path) {
		return true
	}
	lastName := path[strings.LastIndex(path, ".")+1:]
	return lastChangeName.MatchString(lastName)
}

// datesOf returns the item's dates and times that the rule looks at, as text. A missing one is empty.
func (s *session) datesOf(v *verdict) map[string]string {
	nested := map[string]any{}
	for _, path := range s.rule.nested {
		nested[path], _ = expr.Lookup(v.Fields, path)
	}
	var dates map[string]string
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

// dateText writes a day as a date, and a time in RFC 3339. A number counts as a Unix time only if the rule compares it with the time.
func (s *session) dateText(value any, comparedWithTime bool) (text string, isDate bool) {
	if date, isDate := expr.AsDate(value); isDate {
		return date.String(), true
	}
	switch value := value.(type) {
	case nil:
		return "", true
	case time.Time:
		return value.Format(time.RFC3339Nano), true
	case string:
		// Most text is not a time, and parsing it would be slow to fail.
		if len(value) < len(time.DateOnly) || value[len("2006")] != '-' {
			return "", false
		}
		t, err := expr.Time(value, cmp.Or(s.location, time.UTC))
		return t.Format(time.RFC3339Nano), err == nil
	case int:
		seconds := int64(value)
		if seconds > year2096 {
			seconds /= 1000 // It counts milliseconds.
		}
		if comparedWithTime && seconds > year2001 && seconds < year2096 {
			return time.Unix(seconds, 0).UTC().Format(time.RFC3339Nano), true
		}
	}
	return "", false
}

// movedDate returns the name of one of the item's dates that has moved since it last matched, or "". dates is what datesOf gives now.
func (s *session) movedDate(env *environment, v *verdict, dates map[string]string) string {
	for _, name := range slices.Sorted(maps.Keys(dates)) {
		before, wasKnown := v.was.Parts[name]
		after := dates[name]
		if wasKnown && after != "" && !sameDate(before, after) && !s.wasSetByAction(env, v, after) {
			fieldName, _, _ := strings.Cut(name, " ") // This undoes partName.
			return fieldName
		}
	}
	return ""
}

// sameDate also accepts the same time of day in another zone, and a day in place of a time on that day.
// Editing a source's zone or a column's type makes such differences.
func sameDate(before, after string) bool {
	first, firstErr := time.Parse(time.RFC3339Nano, before)
	second, secondErr := time.Parse(time.RFC3339Nano, after)
	switch {
	case firstErr == nil && secondErr == nil:
		const wallTime = "2006-01-02 15:04:05.999999999"
		return first.Equal(second) || first.Format(wallTime) == second.Format(wallTime)
	case firstErr == nil:
		return first.Format(time.DateOnly) == after
	case secondErr == nil:
		return second.Format(time.DateOnly) == before
	}
	return before == after
}

// wasSetByAction reports whether a time is so close to the item's last action that the action has most likely written it.
func (s *session) wasSetByAction(env *environment, v *verdict, text string) bool {
	t, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		return false
	}
	actedAt := time.UnixMilli(v.was.ActedAt)
	isNearAction := t.After(actedAt.Add(-touchedBefore)) && t.Before(actedAt.Add(s.after+touchedAfter))
	isPast := t.Before(time.UnixMilli(env.now).Add(touchedBefore))
	return isNearAction && isPast
}

// wasOnlyTouched reports whether an item has changed only in times that a write sets.
func (s *session) wasOnlyTouched(env *environment, v *verdict) bool {
	names := changedFields(v)
	if v.finding.Change != changed || len(names) == 0 || len(v.Fields) != len(v.previous) {
		return false
	}
	for _, name := range names {
		if s.isLastChange(name) {
			continue
		}
		text, isDate := s.dateText(v.Fields[name], false)
		if !isDate || !s.wasSetByAction(env, v, text) {
			return false
		}
	}
	return true
}
