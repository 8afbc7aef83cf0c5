package sheet

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saved(t *testing.T, f *excelize.File, options ...excelize.Options) string {
	t.Helper()
	var content bytes.Buffer
	must(t, f.Write(&content, options...))
	return content.String()
}

func TestWorkbookCells(t *testing.T) {
	for _, is1904 := range []bool{false, true} {
		f := excelize.NewFile()
		must(t, f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &is1904}))
		at := time.Date(2027, 3, 1, 9, 0, 7, 0, time.UTC)
		for place, row := range map[string][]any{
			"B1": {"March"}, "B3": {"订单号", "时间"}, "B4": {42, at}, "B5": {"123456789012345678", "2027/3/1 9:00"},
			"B6": {1234567890123450, at}, "B7": {1234567890123450, at}, "B8": {123456789012345, 1803862800}, "B10": {1234567, at},
			"B11": {"x", 0.375},
		} {
			must(t, f.SetSheetRow("Sheet1", place, &row))
		}
		for place, style := range map[string]*excelize.Style{
			"B4": {CustomNumFmt: new("000000")}, "B7": {NumFmt: 1}, "B8": {NumFmt: 11}, "B10": {NumFmt: 4},
		} {
			id, err := f.NewStyle(style)
			must(t, err)
			must(t, f.SetCellStyle("Sheet1", place, place, id))
		}
		holds(t, read(t, saved(t, f), shanghai),
			"000042 2027-03-01T01:00:07Z", "123456789012345678 2027-03-01T01:00:00Z", "line 6: id:", "line 7: id:",
			"123456789012345 2027-03-01T01:00:00Z", "\n1234567 2027", "line 11: time:")
	}
}

func TestWorkbookCellsAtTheEdge(t *testing.T) {
	f := excelize.NewFile()
	for place, row := range map[string][]any{
		"A1": {"id", "time", "due", "时刻"}, "A2": {"a", 1803862800, "2027-03-31", 1}, "A3": {"1.23E+17", 1803862800},
	} {
		must(t, f.SetSheetRow("Sheet1", place, &row))
	}
	for place, format := range map[string]int{"D2": 46, "A3": 49} { // [h]:mm:ss, and text
		id, err := f.NewStyle(&excelize.Style{NumFmt: format})
		must(t, err)
		must(t, f.SetCellStyle("Sheet1", place, place, id))
	}
	holds(t, read(t, saved(t, f), shanghai), "due 2027-03-31T15:59:59.999Z", `line 3: id: "1.23E+17" was turned`)
}

func TestChoosingASheet(t *testing.T) {
	f := excelize.NewFile()
	add := func(name string) {
		_, err := f.NewSheet(name)
		must(t, err)
		must(t, f.SetSheetRow(name, "A1", &[]any{"id", "time"}))
		must(t, f.SetSheetRow(name, "A2", &[]any{name, 1803862800}))
	}
	add("March")
	holds(t, read(t, saved(t, f), Options{}), "March 2027")
	add("April")
	holds(t, read(t, saved(t, f), Options{}), "--sheet one of March or April")
	holds(t, read(t, saved(t, f), Options{Sheet: "april"}), "April 2027")
	holds(t, read(t, saved(t, f), Options{Sheet: "May"}), `no sheet "May"`)
	holds(t, read(t, saved(t, f, excelize.Options{Password: "secret"}), Options{}), "password")
}

func TestAWorkbookThatUnpacksHugely(t *testing.T) {
	for size, want := range map[uint64]string{MaxFileBytes + 1: "the limit of 1 GiB", harmlessUnpackBytes + 1: "100 times its size"} {
		var content bytes.Buffer
		archive := zip.NewWriter(&content)
		_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", Method: zip.Deflate, UncompressedSize64: size})
		must(t, err)
		must(t, archive.Close())
		holds(t, read(t, content.String(), Options{}), "unpacks to more than", want)
	}
}

// tampered saves a workbook of two rows, with each of its parts changed.
func tampered(t *testing.T, change func(part string) string) string {
	t.Helper()
	f := excelize.NewFile()
	must(t, f.SetSheetRow("Sheet1", "A1", &[]any{"a", 1803862800}))
	must(t, f.SetSheetRow("Sheet1", "A2", &[]any{"b", 1803862800}))
	whole := saved(t, f)
	from, err := zip.NewReader(strings.NewReader(whole), int64(len(whole)))
	must(t, err)
	var content bytes.Buffer
	to := zip.NewWriter(&content)
	for _, part := range from.File {
		r, err := part.Open()
		must(t, err)
		data, err := io.ReadAll(r)
		must(t, err)
		w, err := to.Create(part.Name)
		must(t, err)
		_, err = io.WriteString(w, change(string(data)))
		must(t, err)
	}
	must(t, to.Close())
	return content.String()
}

func TestASheetThatIsCutShort(t *testing.T) {
	holds(t, read(t, tampered(t, func(part string) string {
		part, _, _ = strings.Cut(part, `<row r="2"`)
		return part
	}), Options{}), "refused: ", "damaged")
}

func TestAWorkbookWithEndlessStyles(t *testing.T) {
	holds(t, read(t, tampered(t, func(part string) string {
		return strings.Replace(part, "</cellXfs>", strings.Repeat("<xf/>", maxIndexEntries)+"</cellXfs>", 1)
	}), Options{}), "refused: ", "xl/styles.xml lists more than")
}

func TestSheetsThatAreNotReadAreNamed(t *testing.T) {
	f := excelize.NewFile() // its Sheet1 stays empty
	for _, name := range []string{"March", "Notes", "Hidden"} {
		_, err := f.NewSheet(name)
		must(t, err)
		must(t, f.SetCellValue(name, "A1", name))
	}
	must(t, f.SetSheetRow("March", "A3", &[]any{"id", "time"}))
	must(t, f.SetSheetVisible("Hidden", false))
	for asked, want := range map[string]string{"": "{March 3 [Notes]}", "march": "{March 3 []}"} {
		table, err := Open(t.Context(), strings.NewReader(saved(t, f)), testShape, Options{Sheet: asked})
		must(t, err)
		source := table.Source()
		holds(t, fmt.Sprintf("{%s %d %v}", source.Sheet, source.HeaderLine, source.UnreadSheets), want)
		must(t, table.Close())
	}
}
