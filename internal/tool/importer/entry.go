package importer

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"iter"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	plaintext "github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

// entry is a row as a request, or with a cause a bad row.
type entry[T any] struct {
	// row is its place among the file's rows, from 0.
	row, line int
	// cause is in the job's language.
	cause   string
	request T
	// check is what the server says of it, if it was sent.
	check *wire.RowCheck

	id string
	// derived says that the id is made of what the row says, and keyed that it is from a key column.
	derived, keyed bool
	title          string
	likeness       wire.Likeness
	due            time.Time
	// other, unless it is nil, is how the row may have been read before. tookOther says that the two have changed places.
	other     *otherReading[T]
	tookOther bool
	// past says that it is left out, whatever else may be wrong with it.
	past bool
	// unreadable says that the table refused it, and repeated that an earlier row has its id.
	unreadable, repeated bool

	// unknown are the names in it that no contact has. If the server refuses the row, unknownCause says so.
	unknown      []string
	unknownCause i18n.Text
	// toMake are the names in it that are to become contacts.
	toMake []string
	// rounded and otherAddress are warnings.
	rounded, otherAddress i18n.Text
	// weight is about its size in bytes.
	weight int
}

// otherReading is a reminder with its midnight read the other way, or a task without the columns that release 1.0.0 dropped.
type otherReading[T any] struct {
	request  T
	likeness wire.Likeness
}

func (e *entry[T]) isSent() bool { return e.cause == "" && !e.past }

func (e *entry[T]) isDueBefore(t time.Time) bool { return !e.due.IsZero() && e.due.Before(t) }

// roundedWarning only warns, since 1.23E+17 may be a measurement.
func roundedWarning(header string, value sheet.Value) i18n.Text {
	return i18n.Say("%s: %s", header, value.Loss())
}

// open completes a job that has its kind, its client and its options.
func open[T any](ctx context.Context, j *job[T], file io.Reader, shape sheet.Shape) (Import, error) {
	if name := j.options.Name; !plaintext.IsLine(name, wire.MaxImportNameBytes) {
		return nil, problem.Field("name", "must be %d bytes at most, without control characters", wire.MaxImportNameBytes)
	}
	held, err := sheet.Hold(file)
	if err != nil {
		return nil, err
	}
	j.ctx = ctx
	j.language = i18n.Reader(ctx)
	j.file = held
	j.shape = shape
	j.seed = maphash.MakeSeed()
	if err := j.listImports(); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	if err := j.guessReading(); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

// entries reads the file from its start, and notes its columns unless that is nil. An error ends it.
func (j *job[T]) entries(columns *Columns) iter.Seq2[entry[T], error] {
	return func(yield func(entry[T], error) bool) {
		place := 0
		for row, err := range j.table.Rows() {
			var e entry[T]
			if bad, ok := errors.AsType[*sheet.BadRow](err); ok {
				e = j.unreadableEntry(row, bad)
				err = nil
			} else if err == nil {
				e = j.entryOf(row, columns)
			}
			e.row, e.line = place, row.Line
			if id, found := j.origin.ids[int32(place)]; found {
				e.id = id
				e.request = j.withID(e.request, id)
				e.derived = true
			}
			if !yield(e, err) {
				return
			}
			place++
		}
	}
}

// unreadableEntry has what can be told of a row that the table refused, so that the row is not taken for one that has gone.
func (j *job[T]) unreadableEntry(row sheet.Row, bad *sheet.BadRow) entry[T] {
	e := entry[T]{cause: bad.Cause, unreadable: true}
	if row.Values == nil {
		return e
	}
	partly, _ := j.read(row, nil) // it is bad already
	e.title = partly.title
	e.likeness = partly.likeness
	e.keyed = partly.keyed
	if !partly.derived && !strings.HasPrefix(partly.id, "#") { // a formula's error is no id
		e.id = partly.id
	}
	return e
}

func (j *job[T]) entryOf(row sheet.Row, columns *Columns) entry[T] {
	e, fault := j.read(row, columns)
	columns.noteRead(j.shape, row)
	for i := range row.Values {
		value := &row.Values[i]
		if value.Text == "" {
			continue
		}
		if value.Rounded && e.rounded.IsZero() {
			e.rounded = roundedWarning(j.shape.Columns[i].Name, *value)
		}
		e.weight += len(value.Text)
		if err := checkCharacters(j.shape.Columns[i].Name, *value); err != nil {
			fault = err
		}
	}
	e.past = e.isDueBefore(j.options.SkipBefore)
	if fault != nil && !e.past {
		e.cause = j.language.Words(i18n.Of(fault))
	}
	return e
}

// takeOther has a row's two readings change places.
func (j *job[T]) takeOther(e *entry[T]) {
	taken := *e.other
	e.other = &otherReading[T]{request: e.request, likeness: e.likeness}
	e.request = j.withID(taken.request, e.id)
	e.likeness = taken.likeness
	e.tookOther = !e.tookOther
}

// deriveID names a row that has no id by what it says, so that it is the same row wherever it stands and however the file is saved.
// These ids are stored, so what goes into them must never change.
func deriveID(parts ...string) string {
	var text []byte
	for _, part := range parts {
		part = norm.NFC.String(part)
		text = fmt.Appendf(text, "%d:%s", len(part), part)
	}
	sum := sha256.Sum256(text)
	return wire.DerivedRowPrefix + hex.EncodeToString(sum[:8])
}
