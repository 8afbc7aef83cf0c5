package sheet

import (
	"archive/zip"
	"compress/flate"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/duly-scheduler/duly/internal/problem"
)

// What Excel holds. It counts a cell in UTF-16.
const (
	maxSheetRows  = 1 << 20
	maxCellLength = 32_767
)

const (
	officeSchemas = "http://schemas.openxmlformats.org/"
	sheetSchema   = officeSchemas + "spreadsheetml/2006/main"
	linkSchema    = officeSchemas + "officeDocument/2006/relationships"
	linksStart    = `<Relationships xmlns="` + officeSchemas + `package/2006/relationships">`
	partType      = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

// The styles of cells. Text stays text when it is edited.
const (
	textStyle = iota + 1
	headerStyle
	// quotedStyle is that of text which was typed after an apostrophe.
	quotedStyle
)

// workbookParts ends with the start of the only sheet.
var workbookParts = []struct{ name, content string }{
	{"[Content_Types].xml", `<Types xmlns="` + officeSchemas + `package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>` +
		`<Override PartName="/xl/workbook.xml" ContentType="` + partType + `sheet.main+xml"/>` +
		`<Override PartName="/xl/styles.xml" ContentType="` + partType + `styles+xml"/>` +
		`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + partType + `worksheet+xml"/></Types>`},
	{"_rels/.rels", linksStart + `<Relationship Id="rId1" Type="` + linkSchema + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
	{"xl/workbook.xml", `<workbook xmlns="` + sheetSchema + `" xmlns:r="` + linkSchema + `">` +
		`<bookViews><workbookView/></bookViews><sheets><sheet name="Duly" sheetId="1" r:id="rId1"/></sheets></workbook>`},
	{"xl/_rels/workbook.xml.rels", linksStart + `<Relationship Id="rId1" Type="` + linkSchema + `/worksheet" Target="worksheets/sheet1.xml"/>` +
		`<Relationship Id="rId2" Type="` + linkSchema + `/styles" Target="styles.xml"/></Relationships>`},
	{"xl/styles.xml", `<styleSheet xmlns="` + sheetSchema + `">` +
		`<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border/></borders><cellStyleXfs count="1"><xf numFmtId="0" fontId="0"/></cellStyleXfs>` +
		`<cellXfs count="4"><xf numFmtId="0" fontId="0" xfId="0"/><xf numFmtId="49" fontId="0" xfId="0" applyNumberFormat="1"/>` +
		`<xf numFmtId="49" fontId="1" xfId="0" applyNumberFormat="1" applyFont="1"/>` +
		`<xf numFmtId="49" fontId="0" xfId="0" applyNumberFormat="1" quotePrefix="1"/></cellXfs>` +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`},
	{"xl/worksheets/sheet1.xml", `<worksheet xmlns="` + sheetSchema + `">` +
		`<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>` +
		`<sheetFormatPr defaultColWidth="26" defaultRowHeight="15"/><sheetData>`},
}

// workbookWriter writes xlsx itself, because excelize spools a sheet to disk, and cuts a long cell without a word.
type workbookWriter struct {
	archive *zip.Writer
	sheet   io.Writer
	headers []string
	rows    int
	line    []byte
}

func startWorkbook(out io.Writer, headers []string) (_ rowWriter, err error) {
	w := &workbookWriter{archive: zip.NewWriter(out), headers: headers}
	w.archive.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) { return flate.NewWriter(out, flate.BestSpeed) })
	for _, part := range workbookParts {
		if w.sheet, err = w.archive.Create(part.name); err != nil {
			return nil, err
		}
		if _, err = io.WriteString(w.sheet, xml.Header+part.content); err != nil {
			return nil, err
		}
	}
	return w, w.row(headerEntries(headers))
}

func (w *workbookWriter) row(entries []entry) error {
	if w.rows++; w.rows > maxSheetRows {
		return fmt.Errorf("%w: a sheet holds %d rows under its header; export it as CSV or JSON Lines, or narrow the filter", ErrTooLarge, maxSheetRows-1)
	}
	row := strconv.Itoa(w.rows)
	line := fmt.Appendf(w.line[:0], `<row r="%s">`, row)
	for i, e := range entries {
		switch place := columnLetters(i) + row; {
		case e.text == "":
		case e.as == asNumber && len(e.text) <= exactDigits:
			line = fmt.Appendf(line, `<c r="%s"><v>%s</v></c>`, place, e.text)
		case len(e.text) > maxCellLength && len(utf16.Encode([]rune(e.text))) > maxCellLength:
			return fmt.Errorf("%w: a cell holds %d characters, and the %s of %s has more; export it as CSV or JSON Lines",
				ErrTooLarge, maxCellLength, w.headers[i], problem.Quote(entries[0].text))
		default:
			line = fmt.Appendf(line, `<c r="%s" s="%d" t="inlineStr"><is><t xml:space="preserve">%s</t></is></c>`, place, w.styleOf(e.text), escapeCell(e.text))
		}
	}
	line = append(line, "</row>"...)
	w.line = line
	_, err := w.sheet.Write(w.line)
	return err
}

func (w *workbookWriter) styleOf(text string) int {
	switch {
	case w.rows == 1:
		return headerStyle
	case isScientific(text):
		return quotedStyle
	}
	return textStyle
}

func (w *workbookWriter) end() error {
	if _, err := io.WriteString(w.sheet, "</sheetData></worksheet>"); err != nil {
		return err
	}
	return w.archive.Close()
}

// columnLetters counts from 0.
func columnLetters(i int) string {
	if i < 26 {
		return string(rune('A' + i))
	}
	return columnLetters(i/26-1) + columnLetters(i%26)
}

var escapeStart = regexp.MustCompile(`^_x[0-9A-Fa-f]{4}`)

// escapeCell writes what XML cannot hold as _xHHHH_, and so also an underscore that could be taken for the start of that.
func escapeCell(text string) string {
	var out strings.Builder
	for i, r := range text {
		switch {
		case r == '&' || r == '<' || r == '>' || r == '\r':
			fmt.Fprintf(&out, "&#%d;", r)
		case r < ' ' && r != '\t' && r != '\n', r == 0xfffe, r == 0xffff, r == '_' && escapeStart.MatchString(text[i:]):
			fmt.Fprintf(&out, "_x%04X_", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
