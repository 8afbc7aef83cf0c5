package expr

import (
	"cmp"
	"strconv"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

const day = 24 * time.Hour

var errDateHasNoZone = i18n.Errorf("a date beside a time needs a zone; give the scan a zone, such as Asia/Shanghai")

// Date is a day of the calendar. It is written 2027-03-01 everywhere, and its zone matters only beside a time.
type Date struct {
	// Time is the day's first instant, in UTC if it has no zone. It gives expressions Format, Year, Weekday and the like.
	time.Time
	zone *time.Location
}

// DateOf is the date that a time's own clock shows, as a day in a zone, which may be nil.
func DateOf(t time.Time, zone *time.Location) Date {
	year, month, date := t.Date()
	start := time.Date(year, month, date, 0, 0, 0, 0, time.UTC)
	if zone != nil {
		start = timeparse.InZone(start, zone).In(zone)
	}
	return Date{Time: start, zone: zone}
}

// ParseDate reads text such as 2027-03-01, as a day in a zone, which may be nil.
func ParseDate(text string, zone *time.Location) (_ Date, isDate bool) {
	if len(text) != len(time.DateOnly) {
		return Date{}, false
	}
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return Date{}, false
	}
	return DateOf(t, zone), true
}

// AsDate takes a Date, or text that is one: JSON and SQLite have no other way to hold a date.
func AsDate(value any) (_ Date, isDate bool) {
	switch value := value.(type) {
	case Date:
		return value, true
	case string:
		return ParseDate(value, nil)
	}
	return Date{}, false
}

// String writes the date as 2027-03-01.
func (d Date) String() string { return d.Format(time.DateOnly) }

// MarshalJSON writes the date as text.
func (d Date) MarshalJSON() ([]byte, error) { return []byte(strconv.Quote(d.String())), nil }

// AddDate counts on in the calendar.
func (d Date) AddDate(years, months, days int) Date {
	return DateOf(d.inUTC().AddDate(years, months, days), d.zone)
}

// inUTC is the same date where every day has 24 hours.
func (d Date) inUTC() time.Time { return DateOf(d.Time, nil).Time }

// OrIn gives a zone, which may be nil, to a date that has none.
func (d Date) OrIn(zone *time.Location) Date {
	if d.zone != nil || zone == nil {
		return d
	}
	return DateOf(d.Time, zone)
}

// start is the day's first instant.
func (d Date) start() (time.Time, error) {
	if d.zone == nil {
		return time.Time{}, errDateHasNoZone
	}
	return d.Time, nil
}

// plus gives a date for whole days, however long daylight saving makes them, and else a time.
func (d Date) plus(length time.Duration) (any, error) {
	if length%day == 0 {
		return d.AddDate(0, 0, int(length/day)), nil
	}
	start, err := d.start()
	return start.Add(length), err
}

// dayOf is the date on which a time falls, where this date is.
func (d Date) dayOf(t time.Time) (Date, error) {
	if d.zone == nil {
		return Date{}, errDateHasNoZone
	}
	return DateOf(t.In(d.zone), d.zone), nil
}

// dayOfText reads a date, or a time as the day on which it falls.
func (d Date) dayOfText(text string) (_ Date, isDate bool) {
	if other, isDate := ParseDate(text, d.zone); isDate {
		return other, true
	}
	zone := cmp.Or(d.zone, time.UTC)
	t, err := Time(text, zone)
	if err != nil {
		return Date{}, false
	}
	return DateOf(t.In(zone), d.zone), true
}
