package cron

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// field says what one field of an expression may hold.
type field struct {
	// place begins an error about the field.
	place       i18n.Phrase
	least, most int
	// first and last are the values that * stands for.
	first, last int
	// names stand for the values from least on.
	names []string
}

var (
	monthNames   = strings.Fields("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC")
	weekdayNames = strings.Fields("SUN MON TUE WED THU FRI SAT")

	secondField = field{place: "cron|in the second", most: 59, last: 59}
	minuteField = field{place: "cron|in the minute", most: 59, last: 59}
	hourField   = field{place: "cron|in the hour", most: 23, last: 23}
	dateField   = field{place: "cron|in the day of month", least: 1, most: 31, first: 1, last: 31}
	monthField  = field{place: "cron|in the month", least: 1, most: 12, first: 1, last: 12, names: monthNames}
	yearField   = field{place: "cron|in the year", least: firstYear, most: lastYear, first: firstYear, last: lastYear}

	unixWeekday   = field{place: "cron|in the day of week", most: 7, last: 6, names: weekdayNames}
	springWeekday = field{place: "cron|in the day of week", most: 7, first: 1, last: 7, names: weekdayNames}
	quartzWeekday = field{place: "cron|in the day of week", least: 1, most: 7, first: 1, last: 7, names: weekdayNames}
)

// reader reads fields by one dialect's rules. It keeps the first error and goes on with harmless values.
type reader struct {
	dialect Dialect
	err     error
	// backward tells of a range that matched nothing. Unix allows those, so it matters only if nothing else matches.
	backward error
	// toSunday is a range that ends in Sunday's lower number.
	toSunday string
}

func (r *reader) failf(f *field, phrase i18n.Phrase, args ...any) {
	if r.err == nil {
		r.err = f.errorf(phrase, args...)
	}
}

// errorf makes an error that names the field. The fault is the first argument, so that the error has its code.
func (f *field) errorf(phrase i18n.Phrase, args ...any) error {
	return i18n.Errorf("cronplace|%[2]s, %[1]s", i18n.Say(phrase, args...), i18n.Say(f.place))
}

// numbers reads a field that has no special forms.
func (r *reader) numbers(f *field, text string) set {
	var values set
	for item := range strings.SplitSeq(text, ",") {
		r.item(f, item, values.add)
	}
	return values
}

func (r *reader) years(text string) years {
	var values years
	if text != "*" {
		for item := range strings.SplitSeq(text, ",") {
			r.item(&yearField, item, values.add)
		}
	}
	return values
}

// item reads one member of a list: *, a value or a range, with or without a step.
func (r *reader) item(f *field, text string, add func(int)) {
	base, stepText, stepped := strings.Cut(text, "/")
	from, to, ranged := strings.Cut(base, "-")
	first, last := f.first, f.last
	step := 1
	switch {
	case base == "*", base == "" && stepped && r.dialect == Quartz:
	case ranged:
		first = r.value(f, from)
		last = r.value(f, to)
		if f == &springWeekday && first == 7 {
			first = 0
		}
		if (f == &unixWeekday || f == &springWeekday) && first > 0 && last == 0 { // it ends in Sunday, which is also 7
			last = 7
			r.toSunday = base
		}
	case stepped:
		first = r.value(f, base)
		last = max(first, last)
	default:
		first = r.value(f, base)
		last = first
	}
	if stepped {
		step = r.step(f, stepText, ranged)
	}
	cycle := f.most - f.least + 1
	if last < first && r.wraps(f, base, first, last) {
		last += cycle
	}
	for n := first; n <= last; n += step {
		if n > f.most {
			add(n - cycle)
		} else {
			add(n)
		}
	}
}

// wraps says whether a backward range goes round the end of its field.
func (r *reader) wraps(f *field, text string, first, last int) bool {
	switch {
	case f == &yearField:
		r.failf(f, "%s runs backwards; write %s", problem.Quote(text), fmt.Sprintf("%d-%d", last, first))
	case r.dialect == Quartz:
		return true
	case r.dialect == Spring:
		r.failf(f, "%s runs backwards; write %s", problem.Quote(text), f.forwards(first, last))
	default:
		r.backward = f.errorf("%s runs backwards and matches nothing; write %s", problem.Quote(text), f.forwards(first, last))
	}
	return false
}

// forwards rewrites a backward range.
func (f *field) forwards(first, last int) string {
	return fmt.Sprintf("%d-%d,%d-%d", first, f.most, f.least, last)
}

func (r *reader) step(f *field, text string, ranged bool) int {
	step, ok := number(text)
	switch {
	case !ok || step == 0:
		r.failf(f, "%s is not a step; after / give a whole number from 1, as in */5", problem.Quote(text))
	case r.dialect == Quartz && !ranged && step > f.most:
		r.failf(f, "the step %d is more than quartz's %d; put the step in a larger field, or use every in place of cron", step, f.most)
	}
	return max(step, 1)
}

// value reads a number or a name.
func (r *reader) value(f *field, text string) int {
	if n, ok := number(text); ok && n >= f.least && n <= f.most {
		return n
	}
	switch i := slices.Index(f.names, strings.ToUpper(text)); {
	case i == 0 && f == &springWeekday:
		return 7
	case i >= 0:
		return f.least + i
	case text == "?":
		r.failf(f, "? is not allowed: only spring and quartz have it, alone in a day field; write *")
	case text == "":
		r.failf(f, "a value is missing; give %s", f.choices())
	default:
		r.failf(f, "%s is not allowed; give %s", problem.Quote(text), f.choices())
	}
	return f.least
}

func (f *field) choices() i18n.Text {
	if f.names == nil {
		return i18n.Say("cron|%d to %d", f.least, f.most)
	}
	return i18n.Say("cron|%d to %d, or %s to %s", f.least, f.most, f.names[0], f.names[len(f.names)-1])
}

// number reads digits, without a sign, and few enough that sums cannot overflow.
func number(text string) (int, bool) {
	n, err := strconv.ParseUint(text, 10, 30)
	return int(n), err == nil
}
