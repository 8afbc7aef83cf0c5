package userdb

import (
	"cmp"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// ErrNoZone says that a time cannot be read without the source's zone.
var ErrNoZone = i18n.Errorf("holds times without a zone; give the source a zone, such as zone: UTC")

// noTime reports whether text is one of the ways in which databases say "never".
func noTime(text string) bool {
	if text == "" || strings.HasSuffix(text, "infinity") {
		return true
	}
	// MySQL can keep a date whose month or day is zero.
	return len(text) >= len(time.DateOnly) && (text[4:8] == "-00-" || text[7:10] == "-00")
}

// Time reads a cell's text as a time, whatever the column's type.
func (c *Column) Time(text string) (time.Time, error) {
	t, zoned, ok := parseTime(text, cmp.Or(c.zone, time.UTC))
	switch {
	case !ok:
		return t, i18n.Errorf("holds %s, which is not a time such as 2027-03-01 09:00:00", problem.Quote(text))
	case !zoned && c.zone == nil:
		return t, ErrNoZone
	case c.inUTC:
		return t.UTC(), nil
	}
	return t.In(cmp.Or(c.zone, time.UTC)), nil
}

// date reads a DATE. In SQLite one may hold anything: drivers write a date as its midnight, and any other time stays a time.
func (c *Column) date(text string) (any, error) {
	t, _, ok := parseTime(text, time.UTC)
	if ok && isMidnight(t) {
		return expr.DateOf(t, c.zone), nil
	}
	return c.Time(text)
}

func isMidnight(t time.Time) bool {
	hour, minute, second := t.Clock()
	return hour+minute+second+t.Nanosecond() == 0
}

// parseTime leaves a time that has an offset in that offset.
func parseTime(text string, zone *time.Location) (_ time.Time, zoned, ok bool) {
	if len(text) <= len(time.DateOnly) {
		t, err := time.ParseInLocation(time.DateOnly, text, zone)
		return t, false, err == nil
	}
	end := len(time.DateOnly) + 1
	for end < len(text) && (isDigit(text[end]) || text[end] == ':' || text[end] == '.') {
		end++
	}
	layout := time.DateTime
	if text[len(time.DateOnly)] == 'T' {
		layout = "2006-01-02T15:04:05"
	}
	if end == len("2006-01-02 15:04") {
		layout = layout[:end]
	}
	// Go's own way of writing a time goes on after the offset.
	offset, _, _ := strings.Cut(strings.TrimPrefix(text[end:], " "), " ")
	if strings.HasSuffix(text, " BC") {
		return time.Time{}, false, false
	}
	if offset != "" {
		zone = parseOffset(offset)
		if zone == nil {
			return time.Time{}, false, false
		}
	}
	t, err := time.ParseInLocation(layout, text[:end], zone)
	return t, offset != "", err == nil
}

// parseOffset reads Z, +08, +0800, +08:00 or +08:05:43. It gives nil for anything else.
func parseOffset(text string) *time.Location {
	if text == "Z" || text == "UTC" || text == "+00" {
		return time.UTC
	}
	digits := strings.ReplaceAll(text[1:], ":", "")
	seconds := 0
	for unit := 3600; len(digits) >= 2 && isDigit(digits[0]) && isDigit(digits[1]); unit /= 60 {
		seconds += unit * int(10*(digits[0]-'0')+digits[1]-'0')
		digits = digits[2:]
	}
	switch {
	case digits == "" && text[0] == '+':
		return time.FixedZone("", seconds)
	case digits == "" && text[0] == '-':
		return time.FixedZone("", -seconds)
	}
	return nil
}

// From returns an argument that no cell at or after t is less than. Where times are kept as text they
// are compared as text, so it is written as the sample, another cell of the column, is.
func (c *Column) From(t time.Time, sample string) any {
	switch {
	case c.kind == instant:
		return Instant(t)
	case c.kind == day && c.zone == nil && c.dialect != SQLite: // as a time it would depend on the session's zone
		return t.UTC().Add(24*time.Hour - time.Nanosecond).Format(time.DateOnly)
	case (c.kind == wall || c.kind == day) && c.dialect != SQLite:
		return lowestOnClock(t, cmp.Or(c.zone, time.UTC))
	}
	zone := cmp.Or(c.zone, time.UTC)
	like, zoned, _ := parseTime(sample, zone)
	text := lowestOnClock(t, zone).In(zone).Format(time.DateTime)
	if zoned {
		text = c.lowestWithOffset(t, like)
	}
	if strings.IndexByte(sample, 'T') == len(time.DateOnly) {
		text = strings.Replace(text, " ", "T", 1)
	}
	return text[:min(len(text), len(sample))]
}

// lowestWithOffset is From for text that carries offsets, which daylight saving may change from one row to the next.
func (c *Column) lowestWithOffset(t, sample time.Time) string {
	text := t.In(sample.Location()).Format(time.DateTime)
	if c.zone != nil {
		_, offset := sample.Zone()
		if _, zoneOffset := sample.In(c.zone).Zone(); zoneOffset == offset {
			return min(text, lowestOnClock(t, c.zone).In(c.zone).Format(time.DateTime))
		}
	}
	if _, offset := sample.Zone(); offset == 0 {
		return text
	}
	// The writer's zone is unknown, so its clocks may go back at any time.
	return t.Add(-time.Hour).In(sample.Location()).Format(time.DateTime)
}

// lowestOnClock is the instant, at or after t, at which a zone's clocks read least. That is t, unless they are about to go back past it.
func lowestOnClock(t time.Time, zone *time.Location) time.Time {
	_, change := t.In(zone).ZoneBounds()
	if change.IsZero() {
		return t
	}
	_, before := t.In(zone).Zone()
	_, after := change.In(zone).Zone()
	if change.Sub(t) < time.Duration(before-after)*time.Second {
		return change
	}
	return t
}

// presentOffset is the fixed zone that agrees with another now.
func presentOffset(zone *time.Location) *time.Location {
	_, seconds := time.Now().In(zone).Zone()
	return time.FixedZone("", seconds)
}
