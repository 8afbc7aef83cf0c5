package console

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/calendar"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

type calendarRow struct {
	// Header has no version for a built-in calendar.
	wire.Header
	calendar.Spec
}

type calendarYear struct {
	summary
	Year, Before, After, Worked int
	Covered                     bool
	Months                      []calendarMonth
}

type calendarMonth struct {
	Month time.Month
	// Weeks begin on Monday. The days of other months have no number.
	Weeks [][7]calendarDay
}

type calendarDay struct {
	Number int
	Today  bool
	// Mark is empty for a working day from Monday to Friday; otherwise it says what the day is, and styles it.
	Mark string
}

func (c *console) routeCalendars() {
	c.handle("GET /calendars", listCalendars)
	c.handle("GET /calendars/{name}", showCalendar)
}

func listCalendars(v *visit) error {
	list, err := v.api.Definitions(v.ctx, wire.KindCalendar, v.page())
	if err != nil {
		return err
	}
	rows := wire.List[calendarRow]{Next: list.Next}
	if v.query("cursor") == "" && !slices.ContainsFunc(list.Items, func(d wire.Definition) bool { return d.Name == calendar.China }) {
		rows.Items = []calendarRow{{Header: wire.Header{Kind: wire.KindCalendar, Name: calendar.China}}}
	}
	for _, d := range list.Items {
		rows.Items = append(rows.Items, calendarRow{d.Header, fieldsOf[calendar.Spec](d.Document)})
	}
	return v.show("calendars", v.Kinds(wire.KindCalendar), rows)
}

func showCalendar(v *visit) error {
	today := v.Now.In(v.Zone)
	year, err := strconv.Atoi(cmp.Or(v.query("year"), strconv.Itoa(today.Year())))
	if err != nil || year < 1 || year > 9999 {
		return problem.New(http.StatusBadRequest, "Give a year such as 2027.")
	}
	p := calendarYear{Year: year, Before: year - 1, After: year + 1}
	p.Header = wire.Header{Kind: wire.KindCalendar, Name: v.name()}
	days, err := calendar.Resolve(p.Name, func(name string) (*calendar.Spec, error) {
		d, err := v.api.Definition(v.ctx, wire.KindCalendar, name)
		if name == p.Name {
			p.summary = summary{d.Header, v.settingsOf(d)}
		}
		return new(fieldsOf[calendar.Spec](d.Document)), err
	})
	if err != nil {
		return err
	}
	p.Covered = days.Covers(year)
	for day := time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC); day.Year() == year; day = day.AddDate(0, 0, 1) {
		p.add(day, days.Working(day), year == today.Year() && day.YearDay() == today.YearDay())
	}
	return v.show("calendar", p.Name, p)
}

func (p *calendarYear) add(day time.Time, working, today bool) {
	if day.Day() == 1 {
		p.Months = append(p.Months, calendarMonth{Month: day.Month()})
	}
	month := &p.Months[len(p.Months)-1]
	column := (int(day.Weekday()) + 6) % 7 // Monday is first
	if day.Day() == 1 || column == 0 {
		month.Weeks = append(month.Weeks, [7]calendarDay{})
	}
	shown := calendarDay{Number: day.Day(), Today: today}
	// English only: the marks are classes, which the template words as fixed values.
	switch weekend := column >= 5; {
	case working && weekend:
		shown.Mark = "weekend worked"
	case weekend:
		shown.Mark = "weekend"
	case !working:
		shown.Mark = "day off"
	}
	month.Weeks[len(month.Weeks)-1][column] = shown
	if working {
		p.Worked++
	}
}
