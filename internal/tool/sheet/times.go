package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

// DateOrder says how to read a date such as 01/03/2027.
type DateOrder string

// The orders. YearFirst matters only where the year has two digits.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

// DateOrders lists every order.
func DateOrders() []DateOrder { return []DateOrder{DayFirst, MonthFirst, YearFirst} }

// columnError is a fault of a whole column, which ends the reading.
type columnError struct{ error }

func (c columnError) Unwrap() error { return c.error }

func (t *Table) timeText(c cell) string {
	// A date cell that lost its format is still a count of days. A smaller number is more likely a year or a mistake.
	if c.number >= 10_000 && c.number < 100_000 && !strings.Contains(c.text, "-") {
		return t.workbook.date(c.number, false)
	}
	return trim(c.text)
}

// fillTime reads a column of times, with the time of day that another cell may give it.
func (t *Table) fillTime(column int, row *Row, value *Value, zone *time.Location) error {
	clock, err := t.joinClock(row, column)
	if err != nil {
		return err
	}
	value.Time, err = t.readTime(column, row.cell(column), clock, zone)
	if err != nil || clock.clock != "" || !t.shape.Columns[column].MidnightsAreDays {
		return err
	}
	return t.readMidnight(column, row, value, zone)
}

// readTime puts the time of day of clock, if it has one, in place of the cell's own.
func (t *Table) readTime(column int, c cell, clock written, zone *time.Location) (time.Time, error) {
	text := t.timeText(c)
	if at, ok := plainWallTime(text, zone); ok && clock.clock == "" {
		return at, nil
	} else if len(text) > 10 && text[10] == 'T' && clock.clock == "" {
		if at, err := timeparse.Instant(text, zone); err == nil {
			return at, nil
		}
	}
	w, ok := parseWritten(text)
	if !ok {
		return time.Time{}, whyNoTime(text, c.value())
	}
	if clock.clock != "" {
		text += clock.clock
		w.clock = clock.clock
		w.zone = clock.zone
	}
	return t.resolve(column, text, w, zone)
}

// whyNoTime explains a cell whose text cannot be read as a time.
func whyNoTime(text string, value Value) error {
	whole, _, _ := strings.Cut(text, ".")
	switch {
	case len(whole) == 5 && allDigits(whole):
		return i18n.Errorf("%s looks like a spreadsheet's count of days, which may start in 1900 or 1904; "+
			"give the workbook itself, or export the column formatted as dates", problem.Quote(text))
	case value.Rounded:
		return value.Loss()
	}
	return i18n.Errorf("%s is not a date and time; write it like 2027-03-01 09:00 or 2027-03-01T09:00:00+08:00", problem.Quote(text))
}

// resolve makes an instant of the parts of text.
func (t *Table) resolve(column int, text string, w written, zone *time.Location) (time.Time, error) {
	read, due := timeparse.Instant[string], t.shape.Columns[column].Kind == Due
	if due {
		read = timeparse.Due[string]
	}
	date := w.date
	if w.unordered {
		order, err := t.dateOrder(column)
		if err != nil {
			return time.Time{}, columnError{err}
		}
		date = w.in(order)
	}
	offset, endsDay := cutEndOfDay(w.clock)
	if endsDay && isInCalendar(date) {
		next := time.Date(date[0], time.Month(date[1]), date[2]+1, 0, 0, 0, 0, time.UTC)
		date, w.clock = [3]int{next.Year(), int(next.Month()), next.Day()}, " 00:00:00"+offset
	}
	plain := fmt.Sprintf("%04d-%02d-%02d%s", date[0], date[1], date[2], w.clock)
	if strings.Contains(w.zone, "/") {
		named, err := timeparse.Zone(w.zone)
		if err != nil {
			return time.Time{}, err
		}
		zone = named
	} else if w.zone != "" {
		offset, ok := offsetOf(w.zone, plain, zone)
		if !ok {
			return time.Time{}, i18n.Errorf("%s has the abbreviation %s, which may stand for several zones; "+
				"give the zone that used it then, as in --zone Asia/Shanghai, or write an offset", problem.Quote(text),
				strings.ToUpper(w.zone))
		}
		plain += offset
	}
	if at, ok := plainWallTime(plain, zone); ok && !endsDay {
		return at, nil
	}
	at, err := read(plain, zone)
	if err == nil && endsDay && due { // it is due on that day, from which a reminder counts its steps
		return at.Add(-time.Millisecond), nil
	} else if err == nil {
		return at, nil
	}
	if _, err := read(plain, time.UTC); err == nil && zone == nil {
		return at, i18n.Errorf("%s names no zone; say whose clocks it was read from, as in --zone Asia/Shanghai", problem.Quote(text))
	}
	// The error quotes the time as it was rewritten here. The user must see it as it stands in the file.
	asWritten := func(words string) string { return strings.Replace(words, problem.Quote(plain), problem.Quote(text), 1) }
	return at, i18n.Of(err).Map(asWritten).Err()
}

// offsetOf finds what an abbreviation such as CST stands for, if it is the one that the zone uses at that wall time.
func offsetOf(abbreviation, wall string, zone *time.Location) (string, bool) {
	if zone == nil {
		return "", false
	}
	abbreviation = strings.ToUpper(abbreviation)
	at, err := time.ParseInLocation(time.DateTime+" MST", wall+" "+abbreviation, zone)
	if err != nil {
		return "", false
	}
	used, _ := at.In(zone).Zone()
	return at.Format("-07:00"), used == abbreviation
}

// cutEndOfDay reports whether a clock is 24:00, and returns what follows that.
func cutEndOfDay(clock string) (offset string, found bool) {
	offset, found = strings.CutPrefix(clock, " 24:00:00")
	offset = strings.TrimLeft(offset, ".0")
	return offset, found && (offset == "" || !isDigit(offset[0]))
}

func isInCalendar(date [3]int) bool {
	day := time.Date(date[0], time.Month(date[1]), date[2], 0, 0, 0, 0, time.UTC)
	return int(day.Month()) == date[1] && day.Day() == date[2]
}

// plainWallTime is a fast path for the commonest form.
func plainWallTime(text string, zone *time.Location) (time.Time, bool) {
	if zone == nil || len(text) != len(time.DateTime) || text[0] != '2' {
		return time.Time{}, false
	}
	wall, err := time.Parse(time.DateTime, text)
	return timeparse.InZone(wall, zone), err == nil
}

// in returns the year, month and day of an unordered date.
func (w written) in(order DateOrder) [3]int {
	switch order {
	case DayFirst:
		return [3]int{fullYear(w.date[2]), w.date[1], w.date[0]}
	case MonthFirst:
		return [3]int{fullYear(w.date[2]), w.date[0], w.date[1]}
	default:
		return [3]int{fullYear(w.date[0]), w.date[1], w.date[2]}
	}
}

func (w written) fits(order DateOrder) bool {
	return (order != YearFirst || w.shortYear) && isInCalendar(w.in(order))
}

func (t *Table) dateOrder(column int) (order DateOrder, err error) {
	order = cmp.Or(t.options.DateOrder, t.orders[column])
	if order == "" {
		order, err = t.settleOrder(column)
		t.orders[column] = order
	}
	return order, err
}

// settleOrder reads a whole column, to find the one order that all its dates fit.
func (t *Table) settleOrder(column int) (DateOrder, error) {
	possible := DateOrders()
	// doubt is the first date that has several readings, and proof the last that ruled an order out.
	var doubt, proof i18n.Text
	var lastDate string
	for row, err := range t.placed() {
		if _, bad := errors.AsType[*BadRow](err); bad {
			continue
		} else if err != nil {
			return "", err
		}
		text := t.timeText(row.cell(column))
		if lastDate != "" && strings.HasPrefix(text, lastDate) { // it would tell nothing new
			continue
		}
		w, ok := parseWritten(text)
		if ok {
			lastDate = digitDate.FindString(text) + " "
		}
		if !ok || !w.unordered || !slices.ContainsFunc(DateOrders(), w.fits) {
			continue
		}
		where := func() i18n.Text {
			return onLine(row.Line, i18n.Say("%s: %s", t.shape.Columns[column].Name, problem.Quote(text)))
		}
		before := len(possible)
		possible = slices.DeleteFunc(possible, func(order DateOrder) bool { return !w.fits(order) })
		switch {
		case len(possible) == 0:
			return "", i18n.Errorf("%s has day and month in another order than %s; "+
				"write them all alike, or give --date-order to list those that differ", where(), proof)
		case len(possible) < before:
			proof = i18n.Say("%s on line %d", problem.Quote(text), row.Line)
		}
		if doubt.IsZero() && slices.ContainsFunc(possible, func(order DateOrder) bool { return w.in(order) != w.in(possible[0]) }) {
			doubt = where()
		}
	}
	if len(possible) > 1 && !doubt.IsZero() {
		return "", i18n.Errorf("%s can be read as more than one date, and nothing in its column tells which; give --date-order %s",
			doubt, problem.Choices(possible))
	}
	return possible[0], nil
}
