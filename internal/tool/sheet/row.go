package sheet

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

// Value is one cell. That of an absent column is zero.
type Value struct {
	// Text has no spaces around it.
	Text string
	// Time is set in a column of times.
	Time time.Time
	// DefaultZone is that of the options if Time was read in it, and otherwise nil.
	DefaultZone *time.Location
	// Midnight is the time as it was written, if that is a midnight in a column whose midnights may be days.
	// OtherTime is then the reading that was not taken: that midnight, or the end of its day.
	Midnight, OtherTime time.Time
	// JSON is the value as JSON Lines wrote it, and nil in other formats.
	JSON []byte
	// Rounded says that it looks like a long number whose last digits a spreadsheet has dropped.
	Rounded bool
}

// Row is one that could be read.
type Row struct {
	// Line is where it begins in the file, or its number in the sheet.
	Line int
	// Values are in the order of the shape's columns. The next row overwrites them.
	Values []Value

	cells  []cell
	layout layout
	// apart says that an empty row stands above it.
	apart bool
	// joined are the cells that gave a date its time of day.
	joined []clockPlace
}

// Header returns what the file calls one of the shape's columns, or nothing if it lacks it. One made of two is like "Date + Time".
func (r Row) Header(column int) (header string) {
	if place := r.layout.places[column]; place >= 0 {
		header = r.layout.headers[place]
	}
	for _, c := range r.joined {
		if c.column == column {
			header += " + " + r.layout.headers[c.place]
		}
	}
	return header
}

// NoteHeaders adds the header of each column that holds something to those read so far, by the column's name.
func (r Row) NoteHeaders(shape Shape, read map[string]string) {
	for i := range shape.Columns {
		if r.Values[i].Text == "" {
			continue
		}
		// A date may have a time of day beside it only in a later row.
		name := shape.Columns[i].Name
		header := r.Header(i)
		if noted := read[name]; noted == "" || strings.HasPrefix(header, noted+" + ") {
			read[name] = header
		}
	}
}

// Others yields the cells that hold something in the columns that the caller did not declare, by header.
// A column without one is called by its number, as in "column 4".
func (r Row) Others() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for i, c := range r.cells {
			isJoined := slices.ContainsFunc(r.joined, func(c clockPlace) bool { return c.place == i })
			if slices.Contains(r.layout.places, i) || isJoined || trim(c.text) == "" {
				continue
			}
			var header string
			if i < len(r.layout.headers) {
				header = r.layout.headers[i]
			}
			if header == "" {
				header = fmt.Sprint("column ", i+1)
			}
			value := c.value()
			value.Text = Unguard(value.Text)
			if !yield(header, value) {
				return
			}
		}
	}
}

// Rows yields each row, or a [*BadRow] in its place. Any other error is the last thing that it yields.
// Totals, signatures and notes are not yielded: [Table.Source] names them.
// It may be ranged over again, so that a caller can check a whole file before acting on it.
func (t *Table) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		values := make([]Value, len(t.shape.Columns))
		t.source.LeftOut, t.source.LeftOutCount = nil, 0
		around := leaver{table: t}
		for row, err := range t.placed() {
			if err == nil {
				clear(values)
				row.Values = values
				err = t.fill(&row)
			}
			_, bad := errors.AsType[*BadRow](err)
			if bad && t.isOnlyNumbered(row) {
				continue
			}
			if (err == nil || bad) && around.leaves(row, bad) {
				t.source.noteLeftOut(row)
				continue
			}
			if !yield(row, err) || (err != nil && !bad) {
				return
			}
		}
	}
}

// isOnlyNumbered finds the rows of a form that were numbered in advance, and never filled in.
// A line of JSON that is cut short after its number only looks like one.
func (t *Table) isOnlyNumbered(row Row) bool {
	place := -1
	if t.shape.NumbersRows != nil {
		place = slices.IndexFunc(row.layout.headers, t.shape.NumbersRows)
	}
	if place < 0 || place >= len(row.cells) || row.cells[place].json != nil || !allDigits(trim(row.cells[place].text)) {
		return false
	}
	return record{cells: row.cells[:place]}.empty() && record{cells: row.cells[place+1:]}.empty()
}

// placed yields the rows beneath the header, with their layout and without their values.
func (t *Table) placed() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		l := t.layout
		var mismatch error
		var before record
		for r, err := range t.records {
			apart := !r.follows(before)
			before = r
			if err == nil && (r.line <= max(t.source.HeaderLine, t.source.HeaderEndLine) || t.repeatsHeader(r)) {
				continue
			}
			switch {
			case err != nil || !r.flaw.IsZero():
			case r.names == nil:
				r.flaw = t.tooWide(r)
				r.gather(t.twins)
			default:
				if l.places == nil || !slices.Equal(r.names, l.headers) {
					l, _, mismatch = t.match(r.names)
				}
				if mismatch != nil {
					r.flaw = i18n.Of(mismatch)
				}
			}
			if !r.flaw.IsZero() {
				err = t.badRow(r.line, r.flaw)
			}
			if !yield(Row{Line: r.line, cells: r.cells, layout: l, apart: apart}, err) {
				return
			}
		}
	}
}

func (t *Table) badRow(line int, cause i18n.Text) error {
	return &BadRow{Line: line, Cause: t.language.Words(cause)}
}

// repeatsHeader finds the headers of exports that were joined.
func (t *Table) repeatsHeader(r record) bool {
	same := func(a, b cell) bool { return trim(a.text) == trim(b.text) }
	return slices.ContainsFunc(t.header.rows, func(header record) bool {
		return slices.EqualFunc(r.cells[:r.width()], header.cells[:header.width()], same)
	})
}

// tooWide describes a row whose cells may have slid under the wrong headers. A workbook's cannot.
func (t *Table) tooWide(r record) i18n.Text {
	named := len(t.layout.headers)
	if t.workbook != nil || r.width() <= named {
		return i18n.Text{}
	}
	for named > 0 && t.layout.headers[named-1] == "" {
		named--
	}
	return i18n.Say("it has %d cells where %d are expected; put quotes around a value that holds the separator", r.width(), named)
}

func (r *Row) cell(column int) cell {
	if place := r.layout.places[column]; place >= 0 && place < len(r.cells) {
		return r.cells[place]
	}
	return cell{}
}

func (c Column) isTime() bool { return c.Kind == Time || c.Kind == Due }

// fill reads a row's values, and reports all that is wrong with them at once.
func (t *Table) fill(row *Row) error {
	zone := t.options.Zone
	for i := range t.shape.Columns {
		column := &t.shape.Columns[i]
		if column.Kind != Zone {
			continue
		}
		if name := bare(row.cell(i).text); name != "" {
			var err error
			zone, err = timeparse.Zone(name)
			if err != nil {
				return t.badRow(row.Line, i18n.Say("%s: %s", column.Name, err))
			}
		}
	}
	var causes []i18n.Text
	for i := range t.shape.Columns {
		column := &t.shape.Columns[i]
		if row.layout.places[i] < 0 && !column.Required {
			continue
		}
		c := row.cell(i)
		value := c.value()
		var err error
		switch {
		case value.Text == "" && column.Required && !t.standsIn(*column, func(other int) bool { return trim(row.cell(other).text) != "" }):
			err = column.withRemedy(i18n.Say("it is empty; fill it in, or remove the row"))
		case value.Text == "":
		case value.Text[0] == '#' && slices.Contains(cellErrors, value.Text):
			err = i18n.Errorf("%s is a formula's error; mend the formula", problem.Quote(value.Text))
		case column.Kind == ID:
			value.Text, err = readID(value)
		case column.Kind == Zone:
			value.Text = bare(value.Text)
		case column.isTime():
			err = t.fillTime(i, row, &value, zone)
			// A time with an offset is read as if there were no default, so that setting one changes nothing for it.
			if err != nil && zone == nil && t.options.DefaultZone != nil {
				value.DefaultZone = t.options.DefaultZone
				err = t.fillTime(i, row, &value, value.DefaultZone)
			}
		}
		if err != nil {
			if whole, ok := errors.AsType[columnError](err); ok {
				return whole
			}
			causes = append(causes, i18n.Say("%s: %s", column.Name, err))
		}
		row.Values[i] = value
	}
	if causes != nil {
		return t.badRow(row.Line, i18n.Join("causes|%s. %s", causes...))
	}
	return nil
}

var cellErrors = []string{"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}

// Unguard undoes ="007" and '007, which exports write to keep a spreadsheet from dropping the zeros.
func Unguard(text string) string {
	if len(text) > 3 && strings.HasPrefix(text, `="`) && strings.HasSuffix(text, `"`) && !strings.Contains(text[2:len(text)-1], `"`) {
		return text[2 : len(text)-1]
	} else if strings.HasPrefix(text, "'") && allDigits(text[1:]) {
		return text[1:]
	}
	return text
}

func readID(v Value) (string, error) {
	id := Unguard(v.Text)
	switch {
	case v.Rounded:
		return "", v.Loss()
	case len(v.JSON) > 0 && (v.JSON[0] == '{' || v.JSON[0] == '['):
		return "", i18n.Errorf("%s is not text or a number; give one of those", problem.Quote(id))
	case strings.ContainsFunc(id, unicode.IsControl):
		return "", i18n.Errorf("%s holds a line break or another control character; remove it", problem.Quote(id))
	}
	return id, nil
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func allDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
