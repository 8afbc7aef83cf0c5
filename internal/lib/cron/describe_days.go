package cron

import (
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

func (e *Expression) matchesEveryMonth() bool { return e.months == span(1, 12) }

// matchesEveryDay looks only at the two day fields.
func (e *Expression) matchesEveryDay() bool {
	allDates := e.dates.plain == everyDate
	allWeekdays := e.weekdays.plain == everyWeekday
	if e.eitherDay {
		return allDates || allWeekdays
	}
	return allDates && allWeekdays
}

// describeDays says the day fields and the months.
func (e *Expression) describeDays() i18n.Text {
	switch {
	case e.matchesEveryDay():
		return e.inMonths(i18n.Say("cron|every day"))
	case e.weekdays.plain == everyWeekday, e.eitherDay && e.weekdays.plain == 0:
		return e.byDate()
	case e.dates.plain == everyDate, e.eitherDay && e.dates.plain == 0:
		return e.byWeekday()
	case e.eitherDay:
		return i18n.Say("cron|%s, and also %s", e.byDate(), e.byWeekday())
	}
	return i18n.Say("cron|%s, if that is %s", e.byDate(), anyOf(e.weekdays.describe()))
}

func (e *Expression) byDate() i18n.Text { return e.ofMonths(allOf(e.dates.describe())) }

func (e *Expression) byWeekday() i18n.Text {
	days := allOf(e.weekdays.describe())
	isEveryWeek := e.weekdays == weekdays{plain: e.weekdays.plain}
	if isEveryWeek {
		return e.inMonths(i18n.Say("cron|every %s", days))
	}
	return e.ofMonths(days)
}

// ofMonths adds the months to days that come once in a month.
func (e *Expression) ofMonths(days i18n.Text) i18n.Text {
	return i18n.Say("cron|on %s of %s", days, e.describeMonths())
}

// inMonths adds the months to days that come every week, unless that is all of them.
func (e *Expression) inMonths(days i18n.Text) i18n.Text {
	if e.matchesEveryMonth() {
		return days
	}
	return i18n.Say("cron|%s in %s", days, e.describeMonths())
}

func (e *Expression) describeMonths() i18n.Text {
	if e.matchesEveryMonth() {
		return i18n.Say("cron|every month")
	}
	months := listOf(e.months.members(), monthName)
	if e.years.every() {
		return i18n.Say("cronyearly|%s", months)
	}
	return months
}

func (d dates) describe() []i18n.Text {
	the := func(dates i18n.Text) i18n.Text { return i18n.Say("cron|the %s", dates) }
	nearest := func(day i18n.Text) i18n.Text { return i18n.Say("cron|the weekday nearest %s", day) }
	beforeLast := func(days int) i18n.Text { return i18n.Say("cron|the %s-to-last day", ordinal(days+1)) }

	items := itemsOf(d.plain.members(), dateName)
	if len(items) > 0 {
		items[0] = the(items[0])
	}
	for day := range d.near.all {
		items = append(items, nearest(the(dateName(day))))
	}
	for days := range d.beforeLast.from(1).all {
		items = append(items, beforeLast(days))
	}
	for days := range d.nearBeforeLast.from(1).all {
		items = append(items, nearest(beforeLast(days)))
	}
	if d.nearBeforeLast.has(0) {
		items = append(items, i18n.Say("cron|the last weekday"))
	}
	if d.beforeLast.has(0) {
		items = append(items, i18n.Say("cron|the last day"))
	}
	return items
}

func (w weekdays) describe() []i18n.Text {
	weekly := w.plain
	// Sunday comes last, unless it starts a run, as in Sunday to Thursday.
	if weekly.has(int(time.Sunday)) && (weekly.has(int(time.Saturday)) || !weekly.has(int(time.Monday))) {
		weekly = weekly.from(1) | 1<<7
	}
	items := itemsOf(weekly.members(), weekdayName)
	for week, picked := range w.nth {
		for weekday := range picked.all {
			items = append(items, i18n.Say(nthWeekdayPhrases[week], weekdayName(weekday)))
		}
	}
	for weekday := range w.last.all {
		items = append(items, i18n.Say("cron|the last %s", weekdayName(weekday)))
	}
	return items
}
