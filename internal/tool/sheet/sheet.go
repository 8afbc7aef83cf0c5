// Package sheet reads tables as people save them: CSV, TSV, xlsx and JSON Lines, told apart by their content.
// It also writes them. It streams, so its memory does not grow with the number of rows.
package sheet

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/textfile"
)

// The limits of a file.
const (
	MaxFileBytes     = 1 << 30
	MaxWorkbookBytes = 64 << 20
	MaxRowBytes      = textfile.MaxLineBytes
	MaxColumns       = 1000
)

// zipStart begins every workbook.
const zipStart = "PK\x03\x04"

// Kind says how a column's values are read.
type Kind int

// The kinds of column.
const (
	Text Kind = iota
	ID        // text that a spreadsheet must not have rounded
	Time      // a date alone is the start of its day
	Due       // a date alone is the end of its day
	Zone      // the IANA zone of its row's wall times
)

// Column is one that the caller knows.
type Column struct {
	Name string
	// Aliases are other headers for it. Case, width, spaces and punctuation do not count.
	Aliases []string
	// Guesses are headers that count only where it has neither its name nor an alias.
	Guesses []string
	// Fallbacks are tried in turn, and only for a required column that has no other header and nothing to stand in for it.
	Fallbacks [][]string
	// Clocks are the headers of a column that holds the time of day, where this one has a date alone.
	Clocks []string
	// Dates are the headers of a column that holds the date, where this one was found under one of its Clocks.
	Dates []string
	Kind  Kind
	// Required says that the column must be there, with a value in every row.
	Required bool
	// Unless names the columns that can stand in for a required one.
	Unless []string
	// Remedy is what else to do where a required one is missing, such as "give --target NAME".
	Remedy i18n.Text
	// MidnightsAreDays says that a Due column whose times are all midnights holds days, as trackers export them.
	MidnightsAreDays bool
	// OwnIfRepeated says that a header which stands over several columns is the file's own, and not this column.
	OwnIfRepeated bool
}

// Options are what the user says about a file.
type Options struct {
	// Headers gives the header of a column, by the column's name.
	Headers  map[string]string
	Sheet    string
	Encoding string
	Zone     *time.Location
	// DefaultZone, unless it is nil, is that of the times which cannot be read without one, in rows that have no other.
	DefaultZone *time.Location
	DateOrder   DateOrder
	Midnight    Midnight
}

// Shape is what the caller expects of a file.
type Shape struct {
	Columns []Column
	// Headerless allows a file without a header, that holds just the required columns, in order.
	Headerless bool
	// NumbersRows, unless it is nil, knows the header of a column that only counts the rows. A row with nothing else is empty.
	NumbersRows func(header string) bool
}

// BadRow is a row that cannot be read. The rows after it still can.
type BadRow struct {
	Line int `json:"line"`
	// Cause is in the language of the context that the table was opened with.
	Cause string `json:"cause"`
}

// Text implements i18n.Speaker.
func (b *BadRow) Text() i18n.Text { return onLine(b.Line, i18n.Verbatim(b.Cause)) }

func (b *BadRow) Error() string { return b.Text().String() }

func onLine(line int, text i18n.Text) i18n.Text { return i18n.Say("line %d: %s", line, text) }

// Source says which part of a file is read, and how.
type Source struct {
	Sheet string `json:"sheet,omitempty"`
	// HeaderLine is 0 if there is no header.
	HeaderLine int `json:"header_line,omitempty"`
	// UnreadSheets are the other visible ones that hold something, unless the user chose the sheet.
	UnreadSheets []string `json:"unread_sheets,omitempty"`
	// HeaderEndLine is set if the header has two rows.
	HeaderEndLine int `json:"header_end_line,omitempty"`
	// LeftOut are the first of the LeftOutCount rows beneath the header that are no part of the table.
	LeftOut      []LeftOutRow `json:"left_out,omitempty"`
	LeftOutCount int          `json:"left_out_count,omitempty"`
	// Days is the header of the column whose midnights were read as days.
	Days string `json:"days,omitempty"`
	// Times is that of a column which could have held days, and whose midnights were read as times.
	Times string `json:"times,omitempty"`
}

// cell is one value, as its format holds it.
type cell struct {
	text string
	// number is a workbook's stored number, or 0.
	number float64
	json   []byte
	// across counts the cells to its right that it is merged with.
	across int
	// copied says that it has the value of a cell above, with which it is merged.
	copied bool
}

// isFilled reports whether it has a value of its own.
func (c cell) isFilled() bool { return !c.copied && trim(c.text) != "" }

// record is a row that is not empty, before its columns are known.
type record struct {
	line int
	// extraLines are those that it takes after the first.
	extraLines int
	cells      []cell
	// names are the cells' own headers, in JSON Lines.
	names []string
	// flaw says why the row could not be split into cells.
	flaw i18n.Text
}

// records reads a file from its start each time that it is ranged over. An error ends it.
type records = iter.Seq2[record, error]

// Table is an open file. It is not safe for concurrent use.
type Table struct {
	shape   Shape
	options Options
	// language is that of whoever reads the causes of bad rows.
	language i18n.Language
	records  records
	layout   layout
	header   header
	twins    []twin
	source   Source
	workbook *workbook
	// owned is the file, if the table is to close it.
	owned *File
	// orders holds each column's order of day and month, once a date has needed it.
	orders map[int]DateOrder
	// days says of each column whether it holds days, once a midnight has needed that.
	days   map[int]bool
	folded map[string]string
}

// Open finds the format and the header. Anything but a regular file is first copied to a temporary one.
func Open(ctx context.Context, r io.Reader, shape Shape, options Options) (*Table, error) {
	file, err := Hold(r)
	if err != nil {
		return nil, err
	}
	t, err := file.Open(ctx, shape, options)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	t.owned = file
	return t, nil
}

// Open finds the format and the header. The table can be read until the file is closed.
func (f *File) Open(ctx context.Context, shape Shape, options Options) (*Table, error) {
	t := &Table{
		shape: shape, options: options, language: i18n.Reader(ctx),
		orders: map[int]DateOrder{}, days: map[int]bool{}, folded: map[string]string{},
	}
	if err := t.open(ctx, io.NewSectionReader(f.content, 0, f.content.Size())); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Table) open(ctx context.Context, file *io.SectionReader) error {
	if err := t.checkHeaders(); err != nil {
		return err
	}
	if file.Size() > MaxFileBytes {
		return i18n.Errorf("the file is larger than the limit of %d GiB; split it", MaxFileBytes>>30)
	}
	start := make([]byte, 1024)
	n, err := file.ReadAt(start, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	start = start[:n]
	switch {
	case bytes.HasPrefix(start, []byte(zipStart)):
		return t.openWorkbook(ctx, file)
	case bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")):
		return i18n.Errorf("this is an old .xls workbook, or one encrypted with a password; save it as .xlsx without a password, or as CSV")
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		return i18n.Errorf("the file is compressed with gzip; unpack it first")
	case t.options.Sheet != "":
		return i18n.Errorf("the file is not a workbook, so it has no sheets; leave out --sheet")
	}
	return t.openText(ctx, file)
}

// Source says where the rows come from. What was left out, or read as days, is known once the rows have been read.
func (t *Table) Source() Source { return t.source }

// Close removes the temporary file that Open made. It does not close what Open was given.
func (t *Table) Close() error {
	if t.owned == nil {
		return nil
	}
	return t.owned.Close()
}
