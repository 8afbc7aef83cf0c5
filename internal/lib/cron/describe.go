package cron

import (
	"regexp"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// mostListed is the most values that are spelt out where a pattern could stand for them.
const mostListed = 6

// Chinese sets figures off with spaces. A phrase cannot know what will stand beside it, so they are added at the end.
var (
	hanThenDigit = regexp.MustCompile(`(\p{Han})(\d)`)
	digitThenHan = regexp.MustCompile(`(\d)(\p{Han})`)
)

// Describe says the expression in words, in Chinese for "zh" and otherwise in English.
func (e *Expression) Describe(language string) string {
	words := i18n.Language(language).Words(e.Description())
	words = hanThenDigit.ReplaceAllString(words, "$1 $2")
	return digitThenHan.ReplaceAllString(words, "$1 $2")
}

// Description is Describe in no language yet, for an error that quotes it.
func (e *Expression) Description() i18n.Text {
	text, isPace := e.describeTimes()
	switch {
	case !isPace:
		text = i18n.Say("crontime|%s %s", text, e.describeDays())
	case !e.matchesEveryDay() || !e.matchesEveryMonth():
		text = i18n.Say("cronpace|%s, %s", text, e.describeDays())
	}
	if !e.years.every() {
		text = i18n.Say("cron|%s, in %s", text, listOf(e.years.members(), yearName))
	}
	return text
}

func listOf(values []int, name func(int) i18n.Text) i18n.Text { return allOf(itemsOf(values, name)) }

// itemsOf names values, and shortens those that follow a pattern.
func itemsOf(values []int, name func(int) i18n.Text) []i18n.Text {
	if stepOf(values) > 1 && len(values) > mostListed {
		start := withCommas(itemsOf(values[:3], name))
		return []i18n.Text{i18n.Say("cron|%s … %s", start, name(values[len(values)-1]))}
	}
	var items []i18n.Text
	for _, run := range runsOf(values) {
		if len(run) > 2 {
			items = append(items, i18n.Say("cron|%s to %s", name(run[0]), name(run[len(run)-1])))
			continue
		}
		for _, value := range run {
			items = append(items, name(value))
		}
	}
	return items
}

func withCommas(items []i18n.Text) i18n.Text { return i18n.Join("list|%s, %s", items...) }

// allOf gives "a, b and c".
func allOf(items []i18n.Text) i18n.Text {
	if len(items) < 2 {
		return withCommas(items)
	}
	last := len(items) - 1
	return i18n.Say("cron|%s and %s", withCommas(items[:last]), items[last])
}

// anyOf gives "a, b or c".
func anyOf(items []i18n.Text) i18n.Text {
	if len(items) < 2 {
		return withCommas(items)
	}
	last := len(items) - 1
	return i18n.Say("cron|%s or %s", withCommas(items[:last]), items[last])
}

// stepOf returns the distance between evenly spaced values, and 0 for any others.
func stepOf(values []int) int {
	if len(values) < 2 {
		return 0
	}
	step := values[1] - values[0]
	for i := 2; i < len(values); i++ {
		if values[i]-values[i-1] != step {
			return 0
		}
	}
	return step
}

// runsOf cuts ascending values wherever they skip one.
func runsOf(values []int) [][]int {
	var runs [][]int
	start := 0
	for i, value := range values {
		if i+1 == len(values) || values[i+1] != value+1 {
			runs = append(runs, values[start:i+1])
			start = i + 1
		}
	}
	return runs
}
