package sheet

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// WorkbookWriteBytes is about the memory that writing a workbook takes. The rest of its sheet waits in a temporary file.
const WorkbookWriteBytes = 2 * excelize.StreamChunkSize

const writtenSheet = "Duly"

// unwritable finds what excelize would lose: a character that XML cannot hold, or the middle of two of xlsx's escapes that overlap.
var unwritable = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]|_x[[:xdigit:]]{4}_x`)

// writable spells those as JSON does, so that a payload keeps its meaning.
func writable(text string) string {
	// Every cell comes here, and few get as far as the pattern.
	if !strings.Contains(text, "_x") && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r >= 0xfffe }) {
		return text
	}
	return unwritable.ReplaceAllStringFunc(text, func(found string) string {
		last, size := utf8.DecodeLastRuneInString(found)
		return fmt.Sprintf(`%s\u%04x`, found[:len(found)-size], last)
	})
}

type workbookWriter struct {
	file    *excelize.File
	sheet   *excelize.StreamWriter
	headers []string
	rows    int
	// textStyle keeps a cell text when it is edited. quotedStyle is that of text which was typed after an apostrophe.
	textStyle, headerStyle, quotedStyle int
}

func startWorkbook(file *excelize.File, out io.Writer, headers []string) (rowWriter, error) {
	// Left to itself, excelize would gather the whole archive in memory.
	file.SetZipWriter(func(io.Writer) excelize.ZipWriter { return zip.NewWriter(out) })
	if err := file.SetSheetName(file.GetSheetName(0), writtenSheet); err != nil {
		return nil, err
	}
	const textFormat = 49
	textStyle, textErr := file.NewStyle(&excelize.Style{NumFmt: textFormat})
	headerStyle, headerErr := file.NewStyle(&excelize.Style{NumFmt: textFormat, Font: &excelize.Font{Bold: true}})
	quotedStyle, quotedErr := file.NewStyle(&excelize.Style{NumFmt: textFormat, Alignment: &excelize.Alignment{Horizontal: "left"}})
	sheet, sheetErr := file.NewStreamWriter(writtenSheet)
	if err := errors.Join(textErr, headerErr, quotedErr, sheetErr); err != nil {
		return nil, err
	}
	file.Styles.CellXfs.Xf[quotedStyle].QuotePrefix = new(true)
	if err := sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return nil, err
	}
	if err := sheet.SetColWidth(1, len(headers), 26); err != nil {
		return nil, err
	}
	w := &workbookWriter{
		file: file, sheet: sheet, headers: headers, textStyle: textStyle, headerStyle: headerStyle, quotedStyle: quotedStyle,
	}
	return w, w.row(headerEntries(headers))
}

// row refuses what excelize would cut without a word.
func (w *workbookWriter) row(entries []entry) error {
	w.rows++
	if w.rows > excelize.TotalRows {
		return i18n.Errorf("%w: a sheet holds %d rows under its header; export it as CSV or JSON Lines, or narrow the filter",
			ErrTooLarge, excelize.TotalRows-1)
	}
	cells := make([]any, len(entries))
	for i, e := range entries {
		e.text = writable(e.text)
		switch {
		case e.text == "":
		case w.rows == 1:
			cells[i] = excelize.Cell{StyleID: w.headerStyle, Value: e.text}
		case e.as == asNumber && len(e.text) <= exactDigits:
			cells[i], _ = strconv.ParseInt(e.text, 10, 64) // it was made of one
		case len(e.text) > excelize.TotalCellChars && len(utf16.Encode([]rune(e.text))) > excelize.TotalCellChars:
			return i18n.Errorf("%w: a cell holds %d characters, and the %s of %s has more; export it as CSV or JSON Lines",
				ErrTooLarge, excelize.TotalCellChars, w.headers[i], problem.Quote(entries[0].text))
		case isScientific(e.text):
			cells[i] = excelize.Cell{StyleID: w.quotedStyle, Value: e.text}
		default:
			cells[i] = excelize.Cell{StyleID: w.textStyle, Value: e.text}
		}
	}
	return w.sheet.SetRow("A"+strconv.Itoa(w.rows), cells)
}

func (w *workbookWriter) end() error {
	if err := w.sheet.Flush(); err != nil {
		return err
	}
	return w.file.Write(io.Discard) // the archive goes to the writer that it was given at the start
}
