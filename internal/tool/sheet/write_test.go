package sheet

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
)

func contentOf(headers []string, rows ...[]any) Content {
	return Content{Headers: headers, Rows: func(yield func([]any, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	}}
}

func writtenAs(t *testing.T, content Content, format Format) []byte {
	t.Helper()
	var file bytes.Buffer
	if _, err := content.Write(&file, format, shanghai.Zone); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

var awkwardPieces = []string{
	"=", "+", "-", "@", "＝", "'", "'", `"`, ",", ";", "|", "，", "\t", "\n", " ", "0", "007", "123456789012345678", "1e5", ".", "a", "订单",
	"😀",
	"<", "&amp;", "]]>", "_x0041", "_", "\x01", "\uffff", `\`, "{", "sep=", "SUM(A1)",
}

// spelledOut is what becomes in a workbook of the pieces that excelize cannot write.
var spelledOut = strings.NewReplacer("\x01", `\u0001`, "\uffff", `\uffff`, "_x0041_x", `_x0041_\u0078`)

func awkwardText(random *rand.Rand) string {
	var text strings.Builder
	for range random.IntN(6) {
		text.WriteString(awkwardPieces[random.IntN(len(awkwardPieces))])
	}
	return text.String()
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ids := []string{
		"007", "0", "123456789012345678", "-5", "=1+1", "'=1+1", "+8613800000000", "1.10", "1e5", "1e+5", "1.23E+17", "1,5E3", "'1e+5",
		"3-1", "订单,1",
	}
	var rows [][]any
	for i := range 3000 {
		payload, _ := json.Marshal([]any{awkwardText(random) + "\r\ufffd", []string{awkwardText(random)}, -i}[i%3])
		rows = append(rows, []any{ids[i%len(ids)], time.UnixMilli(random.Int64N(4e12)), awkwardText(random), json.RawMessage(payload)})
	}
	shape := Shape{Columns: []Column{{Name: "id", Kind: ID, Required: true}, {Name: "at", Kind: Time}, {Name: "text"}, {Name: "payload"}}}
	for _, format := range Formats() {
		table, err := Open(t.Context(), bytes.NewReader(writtenAs(t, contentOf([]string{"id", "at", "text", "payload"}, rows...), format)),
			shape, Options{})
		if err != nil {
			t.Fatal(format, err)
		}
		n := 0
		for row, err := range table.Rows() {
			if err != nil {
				t.Fatalf("%s: %q: %v", format, rows[n], err)
			}
			payload := row.Values[3].Text
			if format == JSONLines {
				payload = string(row.Values[3].JSON)
			}
			got := []any{row.Values[0].Text, row.Values[1].Time, row.Values[2].Text, payload}
			// The reader drops the space around any value.
			want := []any{
				rows[n][0], rows[n][1], strings.TrimSpace(rows[n][2].(string)), escapeReplacement(string(rows[n][3].(json.RawMessage))),
			}
			if format == XLSX {
				want[2], want[3] = spelledOut.Replace(want[2].(string)), spelledOut.Replace(want[3].(string))
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("%s, row %d:\n%s", format, n, diff)
			}
			n++
		}
		if err := table.Close(); err != nil || n != len(rows) {
			t.Errorf("%s gave back %d of %d rows, %v", format, n, len(rows), err)
		}
	}
}

func TestOtherReadersFindNoFormula(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	rows := [][]any{{"\r=1"}, {"a\r\nb\ufffd"}, {`=HYPERLINK("x")`}}
	for range 500 {
		rows = append(rows, []any{awkwardText(random) + "z"})
	}
	content := contentOf([]string{"text"}, rows...)
	records, err := csv.NewReader(bytes.NewReader(writtenAs(t, content, CSV))).ReadAll()
	if err != nil || len(records) != len(rows)+1 {
		t.Fatal(len(records), err)
	}
	for _, record := range records {
		if strings.IndexAny(strings.TrimLeft(record[0], " "), "=+-@＝") == 0 || strings.IndexAny(record[0], "\t\r\n") == 0 {
			t.Errorf("%q could be run", record[0])
		}
		if regexp.MustCompile(`[;\t\r\n][ \t"]*[-=+@＝]`).MatchString(record[0]) {
			t.Errorf("%q could be run where it is cut into cells", record[0])
		}
	}
	book, err := excelize.OpenReader(bytes.NewReader(writtenAs(t, content, XLSX)))
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	for i, row := range rows {
		place, _ := excelize.CoordinatesToCellName(1, i+2)
		text, _ := book.GetCellValue("Duly", place)
		if kind, err := book.GetCellType("Duly", place); kind != excelize.CellTypeInlineString ||
			text != spelledOut.Replace(row[0].(string)) {
			t.Errorf("%q became %q, of type %v, %v", row[0], text, kind, err)
		}
	}
}

func TestHowValuesAreWritten(t *testing.T) {
	content := contentOf([]string{"id", "at", "n", "ok", "payload"},
		[]any{"007", time.Date(2027, 3, 1, 1, 0, 0, 0, time.UTC), int64(0), false, json.RawMessage("{\"单\":\n9007199254740993}")},
		[]any{"123456789012345678", time.Time{}, nil, true, json.RawMessage(nil)},
		[]any{"1042", "2027-03-01", int64(12), "a;b", json.RawMessage("-1")})
	for format, want := range map[Format]string{
		CSV: "\ufeffid,at,n,ok,payload\r\n'007,2027-03-01T09:00:00.000+08:00,0,false,\"{\"\"单\"\":\n9007199254740993}\"\r\n" +
			"'123456789012345678,,,true,\r\n1042,2027-03-01,12,a;b,'-1\r\n",
		JSONLines: `{"id":"007","at":"2027-03-01T09:00:00.000+08:00","n":0,"ok":false,"payload":{"单": 9007199254740993}}
{"id":"123456789012345678","ok":true}
{"id":"1042","at":"2027-03-01","n":12,"ok":"a;b","payload":-1}
`,
	} {
		if diff := cmp.Diff(want, string(writtenAs(t, content, format))); diff != "" {
			t.Errorf("%s:\n%s", format, diff)
		}
	}
}

func TestAWorkbookRefusesWhatItCannotHold(t *testing.T) {
	for text, fits := range map[string]bool{
		strings.Repeat("单", 32_767): true, strings.Repeat("a", 32_768): false, strings.Repeat("😀", 16_384): false,
	} {
		_, err := contentOf([]string{"id", "payload"}, []any{"big", text}).Write(io.Discard, XLSX, time.UTC)
		if fits != (err == nil) || !fits && (!errors.Is(err, ErrTooLarge) ||
			!strings.Contains(err.Error(), `the payload of "big" has more; export it as CSV`)) {
			t.Errorf("%d bytes: %v", len(text), err)
		}
	}
	file := excelize.NewFile()
	defer file.Close()
	w, err := startWorkbook(file, io.Discard, []string{"id"})
	if err != nil {
		t.Fatal(err)
	}
	w.(*workbookWriter).rows = 1_048_575
	if errs := []error{w.row(nil), w.row(nil)}; slices.IndexFunc(errs, func(err error) bool { return errors.Is(err, ErrTooLarge) }) != 1 {
		t.Errorf("the last row that fits, and the next: %v", errs)
	}
}
