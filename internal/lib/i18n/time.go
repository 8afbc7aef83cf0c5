package i18n

import (
	"strconv"
	"time"
)

const day = 24 * time.Hour

// unit is one in which a length of time is said.
type unit struct {
	size      time.Duration
	one, many Phrase
}

// units has the largest first.
var units = [...]unit{
	{day, "span|1 day", "span|%s days"},
	{time.Hour, "span|1 hour", "span|%s hours"},
	{time.Minute, "span|1 minute", "span|%s minutes"},
	{time.Second, "span|1 second", "span|%s seconds"},
}

// Span names the length of d in at most two units, such as "1 day 4 hours". It overstates by 1% at most.
func (l Language) Span(d time.Duration) string {
	d = roughly(d.Abs())
	for i, major := range units {
		if d < major.size {
			continue
		}
		words := l.count(d, major)
		// What is left is a whole number of seconds, so there is always a smaller unit for it.
		if rest := d % major.size; rest > 0 {
			words += " " + l.count(rest, units[i+1])
		}
		return words
	}
	return l.Fill("span|less than a second")
}

// ExactSpan is Span, and reports whether that leaves nothing out.
func (l Language) ExactSpan(d time.Duration) (words string, exact bool) {
	return l.Span(d), d > 0 && roughly(d) == d
}

// roughly drops what is too fine to mention. It rounds up a little, since every message leaves a moment after its step's time.
func roughly(d time.Duration) time.Duration {
	grain := time.Second
	switch {
	case d >= day:
		grain = time.Hour
	case d >= 10*time.Minute:
		grain = time.Minute
	}
	near := d.Round(grain)
	overflowed := near%grain != 0
	if !overflowed && near-d <= d/100 {
		return near
	}
	return d.Truncate(grain)
}

// count says how many whole units d has.
func (l Language) count(d time.Duration, u unit) string {
	n := int64(d / u.size)
	if n == 1 {
		return l.Fill(u.one)
	}
	return l.Fill(u.many, strconv.FormatInt(n, 10))
}

// When gives the date and the time of t in its own location, and names that zone.
func (l Language) When(t time.Time) string {
	clock := "15:04"
	if t.Second() != 0 {
		clock = "15:04:05"
	}
	layout := l.dateLayout()
	return layout.date(t) + layout.beforeClock + t.Format(clock) + layout.zone(t)
}

// Day is When without the time.
func (l Language) Day(t time.Time) string {
	layout := l.dateLayout()
	return layout.date(t) + layout.zone(t)
}

// dateLayout is how a language writes a date and its zone.
type dateLayout struct {
	date               func(time.Time) string
	beforeClock        string
	open, comma, close string
}

var (
	englishDates = dateLayout{date: englishDate, beforeClock: ", ", open: " (", comma: ", ", close: ")"}
	chineseDates = dateLayout{date: chineseDate, beforeClock: " ", open: "（", comma: "，", close: "）"}

	chineseWeekdays = [...]string{"周日", "周一", "周二", "周三", "周四", "周五", "周六"}
)

func englishDate(t time.Time) string { return t.Format("Mon 2 Jan 2006") }
func chineseDate(t time.Time) string {
	return t.Format("2006年1月2日") + chineseWeekdays[t.Weekday()]
}

func (l Language) dateLayout() *dateLayout {
	if l == Chinese {
		return &chineseDates
	}
	return &englishDates
}

// zone names the zone of t, in brackets.
func (d *dateLayout) zone(t time.Time) string {
	switch name := t.Location().String(); name {
	case "UTC": // Its name is its offset.
		return d.open + name + d.close
	case "", "Local": // These names tell a reader nothing.
		return d.open + "UTC" + t.Format("-07:00") + d.close
	default:
		return d.open + name + d.comma + "UTC" + t.Format("-07:00") + d.close
	}
}
