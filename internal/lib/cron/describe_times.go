package cron

import (
	"fmt"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// mostWindows is the most stretches of the day that are given by their first and last times.
const mostWindows = 3

const onlyZero set = 1

// pace has the phrases for a step of one unit, and of several.
type pace struct{ one, several i18n.Phrase }

var (
	secondPace = pace{one: "cron|Every second", several: "cron|Every %d seconds"}
	minutePace = pace{one: "cron|Every minute", several: "cron|Every %d minutes"}
	hourPace   = pace{one: "cron|Every hour", several: "cron|Every %d hours"}
)

func (p pace) every(step int) i18n.Text {
	if step == 1 {
		return i18n.Say(p.one)
	}
	return i18n.Say(p.several, step)
}

// describeTimes begins the description with the times of day, either one by one or as a pace such as "Every 5 minutes".
func (e *Expression) describeTimes() (text i18n.Text, isPace bool) {
	hours := e.hours.members()
	minutes := e.minutes.members()
	perHour := e.minutes.count() * e.seconds.count()
	hourStep := stepOf(hours)
	onTheHour := e.minutes == onlyZero && e.seconds == onlyZero
	switch {
	case perHour*len(hours) <= mostListed, perHour == 1 && hourStep == 0:
		return i18n.Say("cron|At %s", allOf(e.clocks())), false
	case onTheHour && evenStep(e.hours, 24) > 0:
		return hourPace.every(hourStep), true
	case perHour == 1 && len(hours) < 24:
		return during(hourPace.every(hourStep), e.window(hours)), true
	case len(hours) == 1 && e.seconds.count() == 1 && stepOf(minutes) > 0:
		return during(minutePace.every(stepOf(minutes)), e.window(hours)), true
	case len(hours) == 1 && len(runsOf(minutes)) == 1 && evenStep(e.seconds, 60) > 0:
		return during(secondPace.every(evenStep(e.seconds, 60)), e.window(hours)), true
	case len(hours) == 24:
		return e.withinTheHour(), true
	}
	return during(e.withinTheHour(), e.describeHours(hours)), true
}

func during(pace, hours i18n.Text) i18n.Text { return i18n.Say("cronpace|%s %s", pace, hours) }

func (e *Expression) describeHours(hours []int) i18n.Text {
	runs := runsOf(hours)
	if len(runs) > mostWindows {
		return i18n.Say("cron|during hours %s", listOf(hours, figure))
	}
	var windows []i18n.Text
	for _, run := range runs {
		windows = append(windows, e.window(run))
	}
	return allOf(windows)
}

// window gives the first and the last time in these hours.
func (e *Expression) window(hours []int) i18n.Text {
	first := e.clock(hours[0], e.minutes.first(), e.seconds.first())
	last := e.clock(hours[len(hours)-1], e.minutes.last(), e.seconds.last())
	return i18n.Say("cron|from %s to %s", first, last)
}

// withinTheHour says the minutes and the seconds.
func (e *Expression) withinTheHour() i18n.Text {
	minuteStep := evenStep(e.minutes, 60)
	secondStep := evenStep(e.seconds, 60)
	minutes := numbered(e.minutes, "cron|minute %s", "cron|minutes %s")
	seconds := numbered(e.seconds, "cron|second %s", "cron|seconds %s")
	switch {
	case e.seconds == onlyZero && minuteStep > 0:
		return minutePace.every(minuteStep)
	case e.seconds == onlyZero:
		return i18n.Say("cron|At %s of every hour", minutes)
	case minuteStep == 1 && secondStep > 0:
		return secondPace.every(secondStep)
	case minuteStep == 1:
		return i18n.Say("cron|At %s of every minute", seconds)
	case secondStep == 1:
		return i18n.Say("cron|At every second of %s of every hour", minutes)
	}
	return i18n.Say("cron|At %s of %s of every hour", seconds, minutes)
}

func numbered(values set, one, several i18n.Phrase) i18n.Text {
	figures := listOf(values.members(), figure)
	if values.count() == 1 {
		return i18n.Say(one, figures)
	}
	return i18n.Say(several, figures)
}

// evenStep returns the step of values that start at 0 and keep it into the next cycle, and 0 for any others.
// So */7 is not called "every 7 minutes", since only 4 pass from :56 to :00.
func evenStep(values set, cycle int) int {
	if values.count() < 2 || !values.has(0) {
		return 0
	}
	return stepOf(append(values.members(), cycle))
}

func (e *Expression) clocks() []i18n.Text {
	var clocks []i18n.Text
	for hour := range e.hours.all {
		for minute := range e.minutes.all {
			for second := range e.seconds.all {
				clocks = append(clocks, i18n.Verbatim(e.clock(hour, minute, second)))
			}
		}
	}
	return clocks
}

// clock leaves out seconds that are always zero.
func (e *Expression) clock(hour, minute, second int) string {
	if e.seconds == onlyZero {
		return fmt.Sprintf("%02d:%02d", hour, minute)
	}
	return fmt.Sprintf("%02d:%02d:%02d", hour, minute, second)
}
