package cron

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// maxLength leaves room to list every second, minute, hour and day.
const maxLength = 1024

// macros are written as Unix's fields.
var macros = map[string]string{
	"@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *", "@monthly": "0 0 1 * *", "@weekly": "0 0 * * 0",
	"@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@hourly": "0 * * * *",
}

// Parse reads an expression. It refuses one that can never fire and, when no dialect is given,
// one that Spring and Quartz both take but read differently.
func Parse(text string, dialect Dialect) (*Expression, error) {
	if dialect != "" && dialect != Unix && dialect != Spring && dialect != Quartz {
		return nil, i18n.Errorf("%s is not a dialect; choose unix, spring or quartz", problem.Quote(dialect))
	}
	if err := checkCharacters(text); err != nil {
		return nil, err
	}
	fields := strings.Fields(text)
	switch {
	case len(fields) == 0:
		return nil, i18n.Errorf(`the expression is empty; give one such as "0 9 * * *", for 09:00 every day`)
	case strings.HasPrefix(fields[0], "CRON_TZ=") || strings.HasPrefix(fields[0], "TZ="):
		_, zone, _ := strings.Cut(fields[0], "=")
		return nil, i18n.Errorf("the zone is not part of the expression; remove the prefix, and give %s as the zone", problem.Quote(zone))
	case fields[0][0] == '@':
		return readMacro(fields, dialect)
	case dialect == "":
		return infer(fields)
	}
	return read(fields, dialect)
}

func checkCharacters(text string) error {
	if len(text) > maxLength {
		return i18n.Errorf("the expression is longer than %d bytes; shorten its lists with ranges and steps", maxLength)
	}
	for _, r := range text {
		// Any kind of space parts fields, since one that is not ASCII cannot be seen to be wrong.
		if r >= ' ' && r <= '~' || unicode.IsSpace(r) {
			continue
		}
		if r >= '！' && r <= '～' {
			return i18n.Errorf("%q is a full-width character; switch the input method to English and type %q", string(r), string(r-'！'+'!'))
		}
		return i18n.Errorf("%q (%U) has no meaning here; use ASCII digits, letters and * , - / ? #", string(r), r)
	}
	return nil
}

func readMacro(fields []string, dialect Dialect) (*Expression, error) {
	name := strings.ToLower(fields[0])
	expansion, known := macros[name]
	switch {
	case name == "@reboot":
		return nil, i18n.Errorf("@reboot names no time; run such work from the host's service manager")
	case name == "@every":
		interval := cmp.Or(strings.Join(fields[1:], ""), "10m")
		return nil, i18n.Errorf("@every is an interval, not cron; give the schedule %s in place of cron", problem.Quote("every: "+interval))
	case !known:
		return nil, i18n.Errorf("%s is not a macro; choose @hourly, @daily, @weekly, @monthly or @yearly", problem.Quote(fields[0]))
	case len(fields) > 1:
		return nil, i18n.Errorf("%s stands alone; remove what follows it", name)
	case dialect == Quartz:
		return nil, i18n.Errorf("quartz has no macros such as %s; write the fields out, or leave out the dialect", name)
	}
	return read(strings.Fields(expansion), Unix)
}

// infer picks the dialect by the number of fields. Six may be Spring's or Quartz's.
func infer(fields []string) (*Expression, error) {
	switch len(fields) {
	case 5:
		return read(fields, Unix)
	case 6:
		return readSix(fields)
	case 7:
		return read(fields, Quartz)
	}
	return nil, i18n.Errorf("expected 5 fields (%s), 6 with a second first, or 7 with a year last, but found %d; "+
		"put spaces between fields and none within one", unixLayout, len(fields))
}

func readSix(fields []string) (*Expression, error) {
	spring, springErr := read(fields, Spring)
	if fields[3] != "?" && fields[5] != "?" {
		return spring, springErr
	}
	quartz, quartzErr := read(fields, Quartz)
	switch {
	case springErr != nil:
		return quartz, quartzErr
	case quartzErr != nil || *spring == *quartz:
		return spring, nil
	}
	return nil, i18n.Errorf(`the dialects differ: Spring reads this as "%s", and Quartz as "%s"; set the dialect to spring or quartz`,
		spring.Description(), quartz.Description())
}

var unixLayout = i18n.Say("minute, hour, day of month, month, day of week")

func checkCount(count int, dialect Dialect) error {
	switch {
	case dialect == Unix && count != 5:
		return i18n.Errorf("unix takes 5 fields (%s), not %d; correct them or change the dialect", unixLayout, count)
	case dialect == Spring && count != 6:
		return i18n.Errorf("spring takes 6 fields (second, %s), not %d; correct them or change the dialect", unixLayout, count)
	case dialect == Quartz && count != 6 && count != 7:
		return i18n.Errorf("quartz takes 6 or 7 fields (second, %s, and perhaps year), not %d; correct them or change the dialect",
			unixLayout, count)
	}
	return nil
}

// read reads the fields by one dialect's rules.
func read(fields []string, dialect Dialect) (*Expression, error) {
	if err := checkCount(len(fields), dialect); err != nil {
		return nil, err
	}
	text := [7]string{"0", 6: "*"}
	if dialect == Unix {
		copy(text[1:], fields)
	} else {
		copy(text[:], fields)
	}
	second, minute, hour, date, month, weekday, year := text[0], text[1], text[2], text[3], text[4], text[5], text[6]

	r := reader{dialect: dialect}
	e := &Expression{
		seconds:   r.numbers(&secondField, second),
		minutes:   r.numbers(&minuteField, minute),
		hours:     r.numbers(&hourField, hour),
		dates:     r.dates(date),
		months:    r.numbers(&monthField, month),
		weekdays:  r.weekdays(weekday),
		years:     r.years(year),
		eitherDay: dialect == Unix && date[0] != '*' && weekday[0] != '*',
		fixed:     minute[0] != '*' && hour[0] != '*',
	}
	switch {
	case r.err != nil:
		return nil, r.err
	case dialect == Quartz && (date == "?") == (weekday == "?"):
		return nil, i18n.Errorf("quartz needs ? in exactly one of day of month and day of week; put it in the one that does not matter")
	case e.fires():
		return e, nil
	case r.backward != nil:
		return nil, i18n.Errorf("the expression can never fire: %w", r.backward)
	}
	return nil, i18n.Errorf("the expression can never fire, since no date fits it; check the day against the month and the year")
}

func (e *Expression) fires() bool {
	_, ok := e.nextWall(0)
	return ok && e.hours != 0 && e.minutes != 0
}

// Ranges tells of those ranges in a Unix expression that not every cron reads as Duly does.
type Ranges struct {
	// ToSunday is one such as sat-sun, or empty.
	ToSunday string
	// Backward describes one that matches nothing, or is nil.
	Backward error
}

// OddRanges finds them in an expression of five fields.
func OddRanges(text string) Ranges {
	r := reader{dialect: Unix}
	if fields := strings.Fields(text); len(fields) == 5 {
		for i, f := range []*field{&minuteField, &hourField, &dateField, &monthField, &unixWeekday} {
			r.numbers(f, fields[i])
		}
	}
	return Ranges{ToSunday: r.toSunday, Backward: r.backward}
}
