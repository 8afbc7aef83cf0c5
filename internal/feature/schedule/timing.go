package schedule

import (
	"math"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/calendar"
	"github.com/duly-scheduler/duly/internal/lib/cron"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

// never stands for the time of an occurrence that does not exist.
const never = math.MaxInt64

// timing is when a schedule's occurrences fall. It reads no clock and no store. Instants are Unix milliseconds.
type timing struct {
	// Either cron is set, or every, whose grid passes through origin.
	cron          *cron.Expression
	every, origin int64
	zone          *time.Location
	start, end    int64
	// days is nil if every day is a working day.
	days *calendar.Calendar
}

// readTiming reads the fields that set a schedule's times, apart from its calendar and its jitter.
func readTiming(r *field.Reader, s *Spec) timing {
	t := timing{zone: time.UTC, start: math.MinInt64 + 1, end: never - 1}
	t.every = r.Duration("every", s.Every, minInterval).Milliseconds()
	var givenZone *time.Location
	if s.Zone != "" {
		zone, err := timeparse.Zone(s.Zone)
		if err != nil {
			r.Check("zone", err)
			return t
		}
		givenZone = zone
		t.zone = zone
	} else if s.Cron != "" || s.Calendar != "" {
		r.Fail("zone", "is required with cron or calendar, since the host's never counts; give one such as Asia/Shanghai or UTC")
	}
	t.cron = readCron(r, s)
	if s.StartsAt != "" {
		start, err := timeparse.Instant(s.StartsAt, givenZone)
		r.Check("starts_at", err)
		t.start = start.UnixMilli()
		t.origin = t.start
	}
	if s.EndsAt != "" {
		end, err := timeparse.Due(s.EndsAt, givenZone)
		r.Check("ends_at", err)
		t.end = end.UnixMilli()
	}
	if r.Err() == nil && s.StartsAt != "" && t.next(t.start-1) == never {
		r.Fail("starts_at", "leaves no occurrence before the schedule ends; check it, and ends_at")
	}
	return t
}

// readCron returns nil for a schedule that has an interval instead.
func readCron(r *field.Reader, s *Spec) *cron.Expression {
	dialect := cron.Dialect(s.Dialect)
	dialectErr := field.OneOf(dialect, cron.Unix, cron.Spring, cron.Quartz)
	switch {
	case (s.Cron == "") == (s.Every == ""):
		r.Fail("cron", `give either cron, such as "0 9 * * *", or every, such as 10m`)
	case s.Cron == "" && dialect != "":
		r.Fail("dialect", "goes only with cron; remove it")
	case dialectErr != nil:
		r.Check("dialect", dialectErr)
	case s.Cron != "":
		expression, err := cron.Parse(s.Cron, dialect)
		r.Check("cron", err)
		return expression
	}
	return nil
}

// next returns the first time beyond after, whatever the calendar says of its day.
func (t *timing) next(after int64) int64 {
	at := t.nextIgnoringEnd(max(after, t.start-1))
	if at > t.end {
		return never
	}
	return at
}

func (t *timing) nextIgnoringEnd(after int64) int64 {
	if t.cron == nil {
		sinceLast := (after - t.origin) % t.every
		if sinceLast < 0 { // after lies before the origin
			sinceLast += t.every
		}
		return after - sinceLast + t.every
	}
	next, found := t.cron.Next(time.UnixMilli(after), t.zone)
	if !found {
		return never
	}
	return next.UnixMilli()
}

func (t *timing) working(at int64) bool {
	return t.days == nil || t.days.Working(time.UnixMilli(at).In(t.zone))
}

// nextRun is next for the times that fall on working days.
func (t *timing) nextRun(after int64) int64 {
	at, found := t.days.NextWorking(time.UnixMilli(after), t.zone, func(after time.Time) (time.Time, bool) {
		at := t.next(after.UnixMilli())
		return time.UnixMilli(at), at != never
	})
	if !found {
		return never
	}
	return at.UnixMilli()
}

func (t *timing) occursAt(at int64) bool { return t.next(at-1) == at && t.working(at) }

func (t *timing) businessDate(at int64) string {
	return time.UnixMilli(at).In(t.zone).Format(time.DateOnly)
}

// day returns the start of a date in the schedule's zone, and that of the next.
func (t *timing) day(date time.Time) (from, to int64) {
	from = timeparse.InZone(date, t.zone).UnixMilli()
	to = timeparse.InZone(date.AddDate(0, 0, 1), t.zone).UnixMilli()
	return from, to
}

// dayOf returns the start of the day that holds an instant, and that of the next.
func (t *timing) dayOf(at int64) (from, to int64) {
	year, month, day := time.UnixMilli(at).In(t.zone).Date()
	return t.day(time.Date(year, month, day, 0, 0, 0, 0, time.UTC))
}
