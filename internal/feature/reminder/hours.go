package reminder

import (
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/calendar"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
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
	return 0, i18n.Errorf(`must be a time of day from 00:00 to 23:59, such as "09:00"`)
}

func clockOf(t time.Time) timeOfDay {
	hour, minute, second := t.Clock()
	return timeOfDay(time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(t.Nanosecond()))
}

// on returns the instant of this time of day, a number of days after the date of t, in the zone of t.
func (c timeOfDay) on(t time.Time, days int) time.Time {
	year, month, date := t.Date()
	wall := time.Date(year, month, date+days, 0, 0, 0, int(c), time.UTC)
	return timeparse.InZone(wall, t.Location()).In(t.Location())
}

// quietHours includes from, and excludes to. The zero value has no quiet hours.
type quietHours struct{ from, to timeOfDay }

func parseQuietHours(text string) (quietHours, error) {
	fromText, toText, _ := strings.Cut(text, "-")
	from, fromErr := parseTimeOfDay(fromText)
	to, toErr := parseTimeOfDay(strings.Replace(toText, "24:00", "00:00", 1))
	if fromErr != nil || toErr != nil || from == to {
		return quietHours{}, i18n.Errorf(`must be two different times of day, such as "22:00-08:00"`)
	}
	return quietHours{from, to}, nil
}

func (q quietHours) contains(c timeOfDay) bool {
	if q.from <= q.to {
		return q.from <= c && c < q.to
	}
	return c >= q.from || c < q.to
}

// allowedHours says when one person may be written to. Instants are Unix milliseconds.
type allowedHours struct {
	zone  *time.Location
	quiet quietHours
	// days is nil if every day is a working day.
	days *calendar.Calendar
}

func (h allowedHours) local(at int64) time.Time { return time.UnixMilli(at).In(h.zone) }

// nextAllowed returns at if it is allowed. Otherwise it moves on to the end of the quiet hours, or to the next working day.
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

// previousAllowed returns at if it is allowed.
// Otherwise it moves back to the last minute before the quiet hours, or to the previous working day.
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

// nextAllowedInTime is nextAllowed, unless waiting would let the message expire or cross the due time. Then it returns at.
func (h allowedHours) nextAllowedInTime(at, expiresAt, due int64) int64 {
	next := h.nextAllowed(at)
	crossesDue := at < due && next >= due
	if next >= expiresAt || crossesDue {
		return at
	}
	return next
}
