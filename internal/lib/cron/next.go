package cron

import (
	"math"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

// In this file an instant is in Unix seconds, and a wall time is an instant plus its zone's offset.
const (
	secondsPerDay = 24 * 60 * 60
	// widestChange is more than any zone has moved its clocks by.
	widestChange = 2 * secondsPerDay
	// longestWait is the most years between two days of one kind: a 29 February on a given weekday, across 2100.
	longestWait = 40
	// mostPeriods ends the search for times that a zone skips year after year.
	mostPeriods = 256
	// endYear is the last that RFC 3339 can write.
	endYear = 9999
)

// Next returns, in UTC, the first time strictly after the given one. It returns false when there are no more.
//
// Where neither the minute nor the hour starts with *, a time that the zone's clocks skip fires as they jump,
// and one that they repeat fires on its first pass. Any other expression fires whenever the clocks match it.
func (e *Expression) Next(after time.Time, zone *time.Location) (time.Time, bool) {
	if e.fixed {
		return e.nextFixed(after.In(zone))
	}
	return e.nextMatch(after.Unix()+1, zone)
}

func (e *Expression) nextFixed(after time.Time) (time.Time, bool) {
	from := wallOf(after) + 1
	if start, _ := after.ZoneBounds(); !start.IsZero() {
		// What the clocks showed before they were last put back has had its first pass.
		from = max(from, wallOf(start.Add(-time.Second))+1)
	}
	for {
		wall, ok := e.nextWall(from)
		if !ok {
			return time.Time{}, false
		}
		if next := timeparse.InZone(time.Unix(wall, 0).UTC(), after.Location()); next.After(after) {
			return next, true
		}
		from = wall + 1
	}
}

// nextMatch searches the zone's periods in turn, since wall time runs evenly only within one.
func (e *Expression) nextMatch(from int64, zone *time.Location) (time.Time, bool) {
	for range mostPeriods {
		offset, end := periodAt(from, zone)
		wall, ok := e.nextWall(from + offset)
		switch instant := wall - offset; {
		case ok && instant < end:
			return time.Unix(instant, 0).UTC(), true
		case end < from+widestChange: // the clocks may go back to before where this search began
			from = end
		case ok:
			from = max(end, instant-widestChange)
		default:
			return time.Time{}, false
		}
	}
	return time.Time{}, false
}

func wallOf(t time.Time) int64 {
	_, offset := t.Zone()
	return t.Unix() + int64(offset)
}

// periodAt returns a zone's offset at an instant, and a later instant up to which it holds.
func periodAt(instant int64, zone *time.Location) (offset, end int64) {
	t := time.Unix(instant, 0).In(zone)
	offset = wallOf(t) - instant
	switch _, bound := t.ZoneBounds(); {
	case bound.IsZero():
		return offset, math.MaxInt64
	case bound.After(t):
		return offset, bound.Unix()
	default: // ZoneBounds ends a leap year a day early
		return offset, (instant/secondsPerDay + 1) * secondsPerDay
	}
}

// nextWall returns the first wall time that matches, at or after from.
func (e *Expression) nextWall(from int64) (int64, bool) {
	t := time.Unix(from, 0).UTC()
	clock, ok := e.nextClock(t.Clock())
	if !ok {
		t = t.Add(secondsPerDay * time.Second)
	}
	midnight, found := e.nextDay(t.Date())
	if !ok || midnight > from {
		clock, _ = e.nextClock(0, 0, 0)
	}
	return midnight + int64(clock), found
}

// nextClock returns the first matching second of a day, at or after the given one.
func (e *Expression) nextClock(hour, minute, second int) (int, bool) {
	for h := range e.hours.from(hour).all {
		if h > hour {
			minute, second = 0, 0
		}
		for m := range e.minutes.from(minute).all {
			if m > minute {
				second = 0
			}
			if seconds := e.seconds.from(second); seconds != 0 {
				return h*3600 + m*60 + seconds.first(), true
			}
		}
	}
	return 0, false
}

// nextDay returns the midnight that starts the first matching day, at or after the given one.
func (e *Expression) nextDay(year int, month time.Month, day int) (int64, bool) {
	last := lastYear
	if e.years.every() {
		last = min(year+longestWait, endYear)
	} else if year < firstYear {
		year = firstYear
		month = time.January
		day = 1
	}
	for ; year <= last; year, month, day = year+1, time.January, 1 {
		if !e.years.has(year) {
			continue
		}
		for m := range e.months.from(int(month)).all {
			if m > int(month) {
				day = 1
			}
			if days := e.daysIn(shapeOf(year, m)).from(day); days != 0 {
				return time.Date(year, time.Month(m), days.first(), 0, 0, 0, 0, time.UTC).Unix(), true
			}
		}
	}
	return 0, false
}
