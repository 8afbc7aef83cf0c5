package sheet

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// A real workbook unpacks to some ten times its size. One that is small and unpacks to far more would only keep the reader busy.
const (
	maxUnpackRatio = 100
	// harmlessUnpackBytes is taken whatever the ratio.
	harmlessUnpackBytes = 32 << 20
)

// workbook reads xlsx itself, because excelize holds a whole sheet in memory to say which cells are merged, or are numbers.
// docs/files.md has the measurement.
type workbook struct {
	parts  map[string]*zip.File
	sheets []worksheet
	// formats holds the number format of each style.
	formats []numberFormat
	// shared is the table of strings, end to end. The nth runs from bounds[n] to bounds[n+1].
	shared strings.Builder
	bounds []int32
	// epoch is day 0 of its date cells.
	epoch time.Time
}

type worksheet struct {
	name, part string
	hidden     bool
}

func unreadable(err error) error {
	return i18n.Errorf("the workbook is damaged, or is not xlsx (%w); save it again as .xlsx or CSV", err)
}

func (t *Table) openWorkbook(ctx context.Context, file *io.SectionReader) error {
	if file.Size() > MaxWorkbookBytes {
		return i18n.Errorf("the workbook is larger than the limit of %d MiB; save it as CSV", MaxWorkbookBytes>>20)
	}
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return unreadable(err)
	}
	t.workbook = &workbook{parts: map[string]*zip.File{}, bounds: []int32{0}}
	var unpacked uint64
	for _, part := range archive.File {
		// archive/zip holds each part to the size that it states.
		unpacked += min(part.UncompressedSize64, MaxFileBytes+1)
		if unpacked > MaxFileBytes {
			return i18n.Errorf("the workbook unpacks to more than the limit of %d GiB; save it as CSV", MaxFileBytes>>30)
		}
		t.workbook.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	if unpacked > max(harmlessUnpackBytes, maxUnpackRatio*uint64(file.Size())) {
		return i18n.Errorf("the workbook unpacks to more than the limit of %d times its size; save it as CSV", maxUnpackRatio)
	}
	if err := t.workbook.readIndex(ctx); errors.Is(err, errTooMuchText) {
		return err
	} else if err != nil {
		return unreadable(err)
	}
	return t.findSheet(ctx)
}

func (w *workbook) open(name string) (io.ReadCloser, error) {
	part, ok := w.parts[strings.ToLower(name)]
	if !ok {
		return nil, i18n.Errorf("it has no part %s", problem.Quote(name))
	}
	return part.Open()
}

func (t *Table) openSheet(ctx context.Context, sheet worksheet) error {
	merges, err := t.workbook.merges(ctx, sheet.part)
	if errors.Is(err, errTooManyMerges) {
		return err
	} else if err != nil {
		return unreadable(err)
	}
	return t.findHeader([]records{t.workbook.records(ctx, sheet.part, merges)})
}

// oneOnEachLine is errors.Join for errors that are to be translated.
func oneOnEachLine(errs []error) error {
	joined := errs[0]
	for _, err := range errs[1:] {
		joined = i18n.Errorf("%w\n%w", joined, err)
	}
	return joined
}

// findSheet takes the sheet that was asked for, or else the only visible one that has the columns.
func (t *Table) findSheet(ctx context.Context) error {
	asked := t.options.Sheet
	var names, fitting, unread []string
	var failures []error
	for _, sheet := range t.workbook.sheets {
		names = append(names, sheet.name)
		if !strings.EqualFold(sheet.name, asked) && (asked != "" || sheet.hidden) {
			continue
		}
		if err := t.openSheet(ctx, sheet); err != nil {
			if !errors.Is(err, errNoRows) {
				unread = append(unread, sheet.name)
			}
			failures = append(failures, i18n.Errorf("sheet %s: %w", problem.Quote(sheet.name), err))
		} else {
			fitting = append(fitting, sheet.name)
		}
	}
	switch {
	case len(fitting) == 1:
		t.source.Sheet, t.source.UnreadSheets = fitting[0], unread
		return nil
	case len(fitting) > 1:
		return i18n.Errorf("several sheets have the columns; give --sheet one of %s", problem.Choices(fitting))
	case len(failures) > 0:
		return oneOnEachLine(failures)
	case asked != "":
		return i18n.Errorf("there is no sheet %s; give --sheet one of %s", problem.Quote(asked), problem.Choices(names))
	}
	return unreadable(i18n.Errorf("it has no visible sheet"))
}
