package sheet

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/problem"
)

// maxIndexBytes bounds the parts that are decoded whole: the list of sheets, and the styles.
const maxIndexBytes = 16 << 20

// workbook reads xlsx itself, because excelize's stream of rows does not say which cells are numbers,
// and takes broken XML for the end of a sheet.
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
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	Link  string `xml:"id,attr"`
	part  string
}

func unreadable(err error) error {
	return fmt.Errorf("the workbook is damaged, or is not xlsx (%w); save it again as .xlsx or CSV", err)
}

func (t *Table) openWorkbook(ctx context.Context, file *io.SectionReader) error {
	if file.Size() > MaxWorkbookBytes {
		return fmt.Errorf("the workbook is larger than the limit of %d MiB; save it as CSV", MaxWorkbookBytes>>20)
	}
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return unreadable(err)
	}
	t.workbook = &workbook{parts: map[string]*zip.File{}, bounds: []int32{0}}
	var unpacked uint64
	for _, part := range archive.File {
		// archive/zip holds each part to the size that it states.
		if unpacked += min(part.UncompressedSize64, MaxFileBytes+1); unpacked > MaxFileBytes {
			return fmt.Errorf("the workbook unpacks to more than the limit of %d GiB; save it as CSV", MaxFileBytes>>30)
		}
		t.workbook.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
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
		return nil, fmt.Errorf("it has no part %s", problem.Quote(name))
	}
	return part.Open()
}

func (w *workbook) unmarshal(name string, into any) error {
	content, err := w.open(name)
	if err != nil {
		return err
	}
	defer content.Close()
	return xml.NewDecoder(io.LimitReader(content, maxIndexBytes)).Decode(into)
}

// readIndex reads all that the sheets' cells refer to.
func (w *workbook) readIndex(ctx context.Context) error {
	var book struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []worksheet `xml:"sheets>sheet"`
	}
	var links struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	err := w.unmarshal("xl/workbook.xml", &book)
	if err == nil {
		err = w.unmarshal("xl/_rels/workbook.xml.rels", &links)
	}
	parts := map[string]string{}
	var styles, shared string
	for _, link := range links.All {
		part, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			part = path.Join("xl", part)
		}
		switch path.Base(link.Type) {
		case "worksheet":
			parts[link.ID] = part
		case "styles":
			styles = part
		case "sharedStrings":
			shared = part
		}
	}
	for _, sheet := range book.Sheets {
		if sheet.part = parts[sheet.Link]; sheet.part != "" {
			w.sheets = append(w.sheets, sheet)
		}
	}
	if w.epoch = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC); book.Properties.Date1904 {
		w.epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	if err == nil && styles != "" {
		err = w.readFormats(styles)
	}
	if err == nil && w.parts[strings.ToLower(shared)] != nil {
		err = w.readShared(ctx, shared)
	}
	return err
}

// findSheet takes the sheet that was asked for, or else the only visible one that has the columns.
func (t *Table) findSheet(ctx context.Context) error {
	asked := t.options.Sheet
	var names, fitting, unread []string
	var failures []error
	for _, sheet := range t.workbook.sheets {
		names = append(names, sheet.Name)
		hidden := slices.Contains([]string{"hidden", "veryHidden"}, sheet.State)
		if !strings.EqualFold(sheet.Name, asked) && (asked != "" || hidden) {
			continue
		}
		if err := t.findHeader([]records{t.workbook.records(ctx, sheet.part)}); err != nil {
			if !errors.Is(err, errNoRows) {
				unread = append(unread, sheet.Name)
			}
			failures = append(failures, fmt.Errorf("sheet %s: %w", problem.Quote(sheet.Name), err))
		} else {
			fitting = append(fitting, sheet.Name)
		}
	}
	switch {
	case len(fitting) == 1:
		t.source.Sheet, t.source.UnreadSheets = fitting[0], unread
		return nil
	case len(fitting) > 1:
		return fmt.Errorf("several sheets have the columns; give --sheet one of %s", problem.Choices(fitting))
	case len(failures) > 0:
		return errors.Join(failures...)
	case asked != "":
		return fmt.Errorf("there is no sheet %s; give --sheet one of %s", problem.Quote(asked), problem.Choices(names))
	}
	return unreadable(errors.New("it has no visible sheet"))
}
