package wording

import "time"

const day = 24 * time.Hour

// lastHours is how close to the end of a due day a message starts to count the hours, and no longer says "today".
const lastHours = 6 * time.Hour

// Deadline says when the reminder is due. For a day, it gives the date and its zone, and no time.
func (w Writer) Deadline(f *Facts) string {
	if f.DayIn == nil {
		return w.When(f.Due)
	}
	return w.Day(f.Due.In(f.DayIn))
}

// TimeLeft says how far off the due time is, or how long ago it was. From another day to a due day, it counts whole days.
func (w Writer) TimeLeft(f *Facts) string {
	if days, counted := f.daysLeft(); counted && days != 0 {
		return w.Span(time.Duration(days) * day)
	}
	return w.Span(f.left())
}

func (f *Facts) dueToday() bool {
	days, counted := f.daysLeft()
	return counted && days == 0 && f.left() > lastHours
}

// isReadersDay reports whether the reminder is due on a day that ends at the reader's own midnight.
func (f *Facts) isReadersDay() bool {
	if f.DayIn == nil {
		return false
	}
	_, daysOffset := f.Due.In(f.DayIn).Zone()
	_, readersOffset := f.Due.Zone()
	return daysOffset == readersOffset
}

// daysLeft counts the days of the calendar until a due day. It counts only if that day is the reader's.
func (f *Facts) daysLeft() (days int, counted bool) {
	if !f.isReadersDay() {
		return 0, false
	}
	dateOf := func(t time.Time) time.Time { return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC) }
	return int(dateOf(f.Due).Sub(dateOf(f.Now)) / day), true
}
