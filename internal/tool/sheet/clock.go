package sheet

import (
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// clockPlace is a cell that may hold the time of day for a column of dates.
type clockPlace struct {
	column, place int
	// rival says that its header could be that of the column itself, so that it is never just another cell.
	rival bool
}

// headedAs finds the headers that are among the names, whatever their remarks.
func (t *Table) headedAs(headers, names []string) []int {
	if names == nil {
		return nil
	}
	return t.unmapped(headers, func(header string) bool { return t.isAmong(unremarked(header), names...) })
}

// pairWithClocks notes a column's clocks and returns its other candidates, so that "Date" and "Time" are a pair.
func (t *Table) pairWithClocks(l *layout, column int, found []int) []int {
	clocks := t.headedAs(l.headers, t.shape.Columns[column].Clocks)
	if len(found) == 1 && slices.Contains(clocks, found[0]) {
		found = append(found, t.headedAs(l.headers, t.shape.Columns[column].Dates)...)
	}
	dates := slices.DeleteFunc(slices.Clone(found), func(place int) bool { return slices.Contains(clocks, place) })
	if len(dates) != 1 {
		dates = found
	}
	for _, place := range clocks {
		if !slices.Contains(dates, place) {
			l.clocks = append(l.clocks, clockPlace{column, place, slices.Contains(found, place)})
		}
	}
	return dates
}

// joinClock returns the time of day that another cell gives to a date alone, or nothing.
func (t *Table) joinClock(row *Row, column int) (clock written, err error) {
	for _, c := range row.layout.clocks {
		if c.column != column || c.place >= len(row.cells) {
			continue
		}
		date, ok := parseWritten(t.timeText(row.cell(column)))
		header := row.layout.headers[c.place]
		text := trim(row.cells[c.place].text)
		// Exports often write a date as its midnight.
		alone := date.clock == "" || date.atMidnight()
		if !ok || text == "" || (!alone && !c.rival) {
			continue
		}
		w, ok := parseWritten("2000-01-01 " + text)
		isSpan := ok && (strings.Contains(w.clock, "-") || allDigits(strings.Replace(text, ".", "", 1))) // as in 9:00-10:00 and 1.5
		if whole, dated := parseWritten(t.timeText(row.cells[c.place])); !ok && dated && c.rival && alone {
			if whole.date != date.date {
				return clock, i18n.Errorf("%s under %s has another date; choose one column with --column %s=HEADER, or make them agree",
					problem.Quote(text), problem.Quote(header), t.shape.Columns[column].Name)
			}
			w, ok = whole, true
		}
		var fault i18n.Text
		switch {
		case !alone || clock.clock != "":
			fault = i18n.Say("%s under %s is a second time for the row; keep one", problem.Quote(text), problem.Quote(header))
		case namesZone(header):
			fault = i18n.Say("%s under %s may be in the zone that its header names; move that from the header to --zone",
				problem.Quote(text), problem.Quote(header))
		case !ok || w.clock == "" || isSpan:
			fault = i18n.Say("%s under %s is not a time of day for the date; write it like 09:00", problem.Quote(text),
				problem.Quote(header))
		default:
			clock = w
			row.joined = append(row.joined, c)
			continue
		}
		return clock, i18n.Errorf("%s, or give that column another header to have it kept as text", fault)
	}
	return clock, nil
}
