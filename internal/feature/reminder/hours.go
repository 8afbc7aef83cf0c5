package reminder

import (
	"errors"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/calendar"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

// searchLimit ends the search for an allowed time under a calendar that has no working day for years.
const searchLimit = 1500

// timeOfDay is what a clock shows, counted from midnight.
type timeOfDay time.Duration

func parseTimeOfDay(text string) (timeOfDay, error) {
	for _, layout := range []string{"15:04", time.TimeOnly} {
		if t, err := time.Parse(layout, strings.TrimSpace(text)); err == nil {
			return clockOf(t), nil
		}
	}
	return 0, errors.New(`must be a time of day from 00:00 to 23:59, such as "09:00"`)
}

func clockOf(t time.Time) timeOfDay {
	hour, minute, second := t.Clock()
	return timeOfDay(time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(t.Nanosecond()))
}

// on returns the instant of this time of day, so many days after the date of t in its zone.
func (c timeOfDay) on(t time.Time, days int) time.Time {
	year, month, date := t.Date()
	return timeparse.InZone(time.Date(year, month, date+days, 0, 0, 0, int(c), time.UTC), t.Location()).In(t.Location())
}

// quietHours run from from up to, but not including, to. The zero value is none.
type quietHours struct{ from, to timeOfDay }

func parseQuietHours(text string) (q quietHours, err error) {
	from, to, _ := strings.Cut(text, "-")
	var errs [2]error
	q.from, errs[0] = parseTimeOfDay(from)
	q.to, errs[1] = parseTimeOfDay(strings.Replace(to, "24:00", "00:00", 1))
	if errors.Join(errs[:]...) != nil || q.from == q.to {
		return quietHours{}, errors.New(`must be two different times of day, such as "22:00-08:00"`)
	}
	return q, nil
}

func (q quietHours) contains(c timeOfDay) bool {
	if q.from <= q.to {
		return q.from <= c && c < q.to
	}
	return c >= q.from || c < q.to
}

// allowedHours are when one person may be written to. Instants are Unix milliseconds.
type allowedHours struct {
	zone  *time.Location
	quiet quietHours
	// days is nil if every day is a working day.
	days *calendar.Calendar
}

func (h allowedHours) local(at int64) time.Time { return time.UnixMilli(at).In(h.zone) }

// nextAllowed returns at if it is allowed, and else the end of the quiet hours, or the same time on the next working day.
func (h allowedHours) nextAllowed(at int64) int64 {
	t := h.local(at)
	for range searchLimit {
		var next time.Time
		switch clock := clockOf(t); {
		case h.quiet.contains(clock) && clock < h.quiet.to:
			next = h.quiet.to.on(t, 0)
		case h.quiet.contains(clock):
			next = h.quiet.to.on(t, 1)
		case !h.days.Working(t):
			next = clock.on(t, 1)
		default:
			return t.UnixMilli()
		}
		if !next.After(t) { // the clocks were set back, and this is the second pass
			next = t.Truncate(time.Minute).Add(time.Minute)
		}
		t = next
	}
	return at
}

// previousAllowed is later in the other direction: the last minute before the quiet hours, or the same time on the last working day.
func (h allowedHours) previousAllowed(at int64) int64 {
	t := h.local(at)
	for range searchLimit {
		var next time.Time
		switch clock := clockOf(t); {
		case h.quiet.contains(clock) && clock >= h.quiet.from:
			next = h.quiet.from.on(t, 0).Add(-time.Minute)
		case h.quiet.contains(clock):
			next = h.quiet.from.on(t, -1).Add(-time.Minute)
		case !h.days.Working(t):
			next = clock.on(t, -1)
		default:
			return t.UnixMilli()
		}
		if !next.Before(t) { // the zone skipped that day
			next = t.Add(-day)
		}
		t = next
	}
	return at
}

// nextAllowedInTime is later, unless that would reach until or cross the due time: then it is at, allowed or not.
func (h allowedHours) nextAllowedInTime(at, until, due int64) int64 {
	if later := h.nextAllowed(at); later < until && (at >= due || later < due) {
		return later
	}
	return at
}
