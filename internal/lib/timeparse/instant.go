package timeparse

import (
	"regexp"
	"strconv"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

var instantForm = regexp.MustCompile(
	`^(\d{4})-(\d\d)-(\d\d)(?:[Tt ](\d\d?):(\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?([Zz]|[+-]\d\d:\d\d)?)?$`)

// Instant reads RFC 3339, or a wall time in a zone, which may be nil. A date alone is the start of that day.
// The result is rounded up to the millisecond, so that it is never earlier than what was asked for.
func Instant[S ~string](text S, zone *time.Location) (time.Time, error) {
	return instant(string(text), zone, false)
}

// Due is Instant for a due time: a date alone is the last millisecond of that day.
func Due[S ~string](text S, zone *time.Location) (time.Time, error) {
	return instant(string(text), zone, true)
}

func instant(text string, zone *time.Location, endOfDay bool) (time.Time, error) {
	t, err := time.Parse(time.RFC3339Nano, text)
	if _, offset := t.Zone(); err != nil || offset >= 24*3600 || offset <= -24*3600 {
		t, err = byParts(text, zone, endOfDay)
		if err != nil {
			return time.Time{}, err
		}
	}
	t = t.Add(time.Millisecond - 1).Truncate(time.Millisecond).UTC()
	if t.Year() < 1 || t.Year() > 9999 { // a reply that held it would not be RFC 3339
		return time.Time{}, i18n.Errorf("%s is outside the years 1 to 9999 in UTC; check the year", problem.Quote(text))
	}
	return t, nil
}

func byParts(text string, zone *time.Location, endOfDay bool) (time.Time, error) {
	parts := instantForm.FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}, i18n.Errorf("%s is not a time; write it like 2027-03-01T09:00:00+08:00, or like 2027-03-01 09:00 with a zone",
			problem.Quote(text))
	}
	year := number(parts[1])
	month := number(parts[2])
	date := number(parts[3])
	hour := number(parts[4])
	minute := number(parts[5])
	second := number(parts[6])
	nanosecond := number((parts[7] + "000000000")[:9])
	wall := time.Date(year, time.Month(month), date, 0, 0, 0, 0, time.UTC)
	if int(wall.Month()) != month || wall.Day() != date {
		return time.Time{}, i18n.Errorf("%s is not a date in the calendar; check the month and the day", problem.Quote(text))
	}
	if hour > 23 || minute > 59 || second > 59 {
		return time.Time{}, i18n.Errorf("%s is not a time of day; those run from 00:00:00 to 23:59:59", problem.Quote(text))
	}
	wall = time.Date(year, time.Month(month), date, hour, minute, second, nanosecond, time.UTC)

	switch offset := parts[8]; {
	case len(offset) == 1:
		return wall, nil
	case offset != "":
		hours := number(offset[1:3])
		minutes := number(offset[4:])
		if hours > 23 || minutes > 59 {
			return time.Time{}, i18n.Errorf("%s has an offset that no zone has; write one like +08:00", problem.Quote(text))
		}
		ahead := time.Duration(hours*60+minutes) * time.Minute
		if offset[0] == '-' {
			ahead = -ahead
		}
		return wall.Add(-ahead), nil
	case zone == nil:
		return time.Time{}, i18n.Errorf("%s is a wall time without a zone; add a zone such as Asia/Shanghai, or an offset such as +08:00",
			problem.Quote(text))
	case endOfDay && parts[4] == "":
		return InZone(wall.Add(day), zone).Add(-time.Millisecond), nil
	}
	return InZone(wall, zone), nil
}

// number reads digits; none at all are 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// IsWall reports whether text has the form of a date or a time without an offset, and so needs a zone.
func IsWall[S ~string](text S) bool {
	if _, err := time.Parse(time.RFC3339, string(text)); err == nil { // as most are, which spares them the pattern
		return false
	}
	parts := instantForm.FindStringSubmatch(string(text))
	return parts != nil && parts[8] == ""
}
