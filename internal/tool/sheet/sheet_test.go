package sheet

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

var testShape = Shape{Headerless: true, Columns: []Column{
	{Name: "id", Kind: ID, Required: true, Aliases: []string{"order id", "task id", "订单号"}},
	{Name: "time", Kind: Time, Required: true, Aliases: []string{"sent at", "时间"}},
	{Name: "zone", Kind: Zone},
	{Name: "due", Kind: Due, Aliases: []string{"due date", "due time"}, Guesses: []string{"date"}, Clocks: []string{"时刻", "due time"}},
}}

var shanghai = Options{Zone: time.FixedZone("", 8*3600)}

// read describes each row or error on a line of its own.
func read(t *testing.T, content string, options Options) string {
	t.Helper()
	table, err := Open(t.Context(), strings.NewReader(content), testShape, options)
	if err != nil {
		return "refused: " + err.Error()
	}
	defer table.Close()
	var lines []string
	for row, err := range table.Rows() {
		if _, bad := errors.AsType[*BadRow](err); bad {
			lines = append(lines, err.Error())
			continue
		} else if err != nil {
			return "refused: " + err.Error()
		}
		line := row.Values[0].Text + " " + row.Values[1].Time.Format(time.RFC3339Nano)
		if due := row.Values[3].Time; !due.IsZero() {
			line += " due " + due.Format(time.RFC3339Nano)
		}
		for header, value := range row.Others() {
			line += fmt.Sprintf(" %s=%q%s", header, value.Text, value.JSON)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func holds(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%s", part, got)
		}
	}
}

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	const clean = "id,time\n007,2027-03-01 09:00\n订单二,2027-03-13 21:30\n"
	const want = "007 2027-03-01T01:00:00Z\n订单二 2027-03-13T13:30:00Z"
	encoded := func(e encoding.Encoding) string {
		text, err := e.NewEncoder().String(clean)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, content := range map[string]string{
		"clean":            clean,
		"BOM":              "\ufeff" + clean,
		"UTF-16":           encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"curly quotes":     with("2027-03-01 09:00", "“March 1, 2027 9:00”", "2027-03-13 21:30", "‘2027-03-13 21:30’"),
		"pasted":           with("2027-03-01 ", "\u200e2027\u200e–03‑01\u00a0\u200b"),
		"CR CR LF":         with("\n", "\r\r\n"),
		"trailing commas":  with("00\n", "00,,\n"),
		"markdown":         "| id | time |\n|---|---|\n| 007 | 2027-03-01 09:00 |\n| 订单二 | 2027-03-13 21:30 |\n",
		"CRLF":             with("\n", "\r\n"),
		"CR":               with("\n", "\r"),
		"semicolons":       with(",", ";"),
		"tabs":             with(",", "\t"),
		"full-width":       with(",", "，", ":", "：", "2027", "２０２７"),
		"sep":              "sep=^\n" + with(",", "^"),
		"title":            "Sent, March\n\n" + with(",", ";"),
		"empty rows":       with("\n", "\n\n , \n"),
		"empty columns":    with("\n", ",,\n"),
		"headers":          with("id,time", " Order_ID , SENT AT"),
		"Chinese headers":  with("id,time", "订单号,时间"),
		"no header":        with("id,time\n", ""),
		"joined":           with("订单二", "\ufeffid,time\n订单二"),
		"quotes":           with("007", ` "007" `),
		"guarded zeros":    with("007", `="007"`),
		"day first":        with("2027-03-01", "01/03/2027", "2027-03-13", "13/03/2027"),
		"month first":      with("2027-03-01", "3/1/27", "2027-03-13", "3/13/27"),
		"JSON Lines":       `{"id":"007","time":1803862800}` + "\n\n" + `{"Sent At":"2027-03-13 21:30","id":"订单二","zone":null}`,
		"no final newline": strings.TrimSpace(clean),
	} {
		if got := read(t, content, shanghai); got != want {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestTimes(t *testing.T) {
	for want, texts := range map[string][]string{
		"2027-03-01T01:00:00Z": {
			"2027/3/1 9:00", "2027.3.1 9:00:00", "2027年3月1日 9时", "2027年3月1日（星期一）上午9点00分", "2027-03-01 9:00\u202fAM",
			"1803862800", "1803862800000", "2027-03-01T01:00:00Z", "2027-03-01 01:00:00 UTC", "2027-03-01 09:00:00 +0800 CST",
			"Mon, 01 Mar 2027 01:00:00 GMT", "March 1, 2027 9am", "01-Mar-27 09:00", "01/Mar/27 9:00 AM", "Mar-01-2027 09:00",
			"20270301090000", "20270301T010000Z",
		},
		"2027-03-01T01:00:00.123Z": {"2027-03-01 09:00:00.123+08", "2027-03-01 09:00:00,123", "1803862800123", "1803862800.123"},
		"2027-03-01T13:00:00Z":     {"2027/3/1 下午9:00", "2027/3/1 9:00 p.m."},
		"2027-03-01T04:00:00Z":     {"2027/3/1 12:00 PM", "2027/3/1 中午12点"},
		"2027-02-28T16:00:00Z":     {"2027年3月1日", "2027/3/1 12:00 AM", "20270301"},
		"2027-06-15T07:30:00Z":     {"27年6月15日 下午3点半", "2027年6月15日15时半"},
		"is not a date and time":   {"1 Foo 2027", "09:00", "soon", "2027/3/1 13:00 AM", "2027-03-01 9"},
		"has the abbreviation CST": {"2027/3/1 9:00 CST"},
		"was turned into a number": {"1.80386E+12"},
		"2027-03-31T16:00:00Z":     {"2027-03-31 24:00", "2027年3月31日24时", "2027-03-31T24:00:00.000+08:00"},
		"not a date in the cal":    {"2027/2/30", "2027/2/30 24:00"},
		"count of days":            {"46447.375"},
		"is not a time of day":     {"2027/3/1 25:00", "2027/3/1 24:01", "2027/3/1 24:00:00.001"},
	} {
		for _, text := range texts {
			if got := read(t, "id\ttime\na\t"+text, shanghai); !strings.Contains(got, want) {
				t.Errorf("%s: got %s, want %s", text, got, want)
			}
		}
	}
}

func TestZones(t *testing.T) {
	holds(t, read(t, `id,time,zone,due
gap,2027/3/28 2:30,Europe/Berlin,
twice,2027/10/31 2:30,Europe/Berlin,2027年11月1日
none,2027/3/1 9:00,,
wrong,2027/3/1 9:00,Mars,`, Options{}),
		"gap 2027-03-28T01:00:00Z", "twice 2027-10-31T00:30:00Z due 2027-11-01T22:59:59.999Z",
		`line 4: time: "2027/3/1 9:00" names no zone`, `line 5: zone: "Mars"`)
}

func TestDateOrder(t *testing.T) {
	const unclear = "id,time\na,01/03/2027\nb,02/03/2027\n"
	holds(t, read(t, unclear, shanghai), "refused: line 2", "--date-order dmy or mdy")
	holds(t, read(t, unclear, Options{Zone: time.UTC, DateOrder: MonthFirst}), "a 2027-01-03T")
	holds(t, read(t, unclear+"c,13/03/2027\nd,03/14/2027", shanghai), "refused: line 5", "on line 4")
	holds(t, read(t, "id,time\na,27/03/01", shanghai), "--date-order dmy or ymd")
	holds(t, read(t, "id,time\na,03/03/2027", Options{Zone: time.UTC}), "a 2027-03-03T")
}

func TestBadRowsDoNotStopTheReading(t *testing.T) {
	holds(t, read(t, `id,time,note
1.23E+17,2027-03-01,
a,2027-03-01,"two
lines, ""quoted"""
b,2027-03-01,one,two
c,2027-03-01
d,2027-03-01,"never closed
e,2027-03-01,5" disk
,never,
1e234567,2027-03-01,`, Options{Zone: time.UTC}),
		`line 2: id: "1.23E+17" was turned into a number`, `note="two\nlines, \"quoted\""`, "line 5: it has 4 cells",
		"\nc 2027-03-01T00:00:00Z\n",
		"line 7: the quote that opens column 3", `e 2027-03-01T00:00:00Z note="5\" disk"`, "line 9: id: it is empty", `time: "never"`,
		"1e234567 2027")
	holds(t, read(t, "id,time\n甲,1803862800\n乙,1803862800\n\ufffd,1803862800", Options{}), "乙 2027",
		"line 4: it has characters that were lost")
}

func TestJSONLines(t *testing.T) {
	holds(t, read(t, `{"id": 9007199254740993, "time": 1803862800, "data": {"a": [1, 2]}}
{"id": "b"
{"id": "c"}
{"id": "d", "id": "e", "time": 1803862800}
{"id": {}, "time": 1803862800}
{"id": "f", "time": 1803862800}`, Options{}),
		"9007199254740993 2027", `"{"a": [1, 2]}`, "line 2: it is not one JSON object", `line 3: there is no column "time"`,
		"line 4: it is not one", "line 5: id:", "f 2027")
}

func TestOptions(t *testing.T) {
	holds(t, read(t, "id,Ref No,time\n1,a,1803862800", Options{Headers: map[string]string{"id": "ref no"}}),
		`a 2027-03-01T01:00:00Z id="1"`)
	holds(t, read(t, "id,time\nM\xfcller,1803862800", Options{Encoding: "windows-1252"}), "Müller")
	holds(t, read(t, "id,time\n", Options{Headers: map[string]string{"id": "ref"}}), `no column "ref"`)
	holds(t, read(t, "id,time\n", Options{Headers: map[string]string{"colour": "ref"}}), "choose id, time")
}

func TestRefusedFiles(t *testing.T) {
	for content, want := range map[string]string{
		"":                                 "is empty",
		"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": "old .xls",
		"PK\x03\x04cut short":              "damaged",
		`[{"id": 1}]`:                      "jq",
		"<html>":                           "HTML",
		"Title\nid,time,ID\n":              `line 2: both "id" and "ID"`,
		"id,time,time\n":                   "columns 2 and 3 are both",
		"order id,task id,time\n":          "--column id=HEADER",
		"ref;time\na;b\n":                  `line 1: there is no column "id" among "ref", "time"`,
		"id,time\nM\xfcller,1803862800":    "line 2: the file is not UTF-8 text",
		"i\x00d\x00\n\x00":                 "line 1: the file is not UTF-8 text",
		"id,time\n\xb6\xa9,1803862800":     "Chinese Excel needs --encoding gb18030",

		"id,time\n" + strings.Repeat("x", MaxRowBytes+1): "line 2 is longer than",
	} {
		holds(t, read(t, content, Options{}), "refused: ", want)
	}
}

func TestOnlyTitlesAreSkipped(t *testing.T) {
	const table = "id,time,note\nc,2027-03-03,\n"
	holds(t, read(t, "ref,when,note\na,2027-03-01,x\nb,2027-03-02,y\n"+table, shanghai), "refused: line 2 looks like data",
		"header on line 4")
	for _, title := range []string{"2026/12/25", "日期：,2026/12/25", "id:,time:,2026/12/25"} {
		if got := read(t, title+"\n"+table, shanghai); got != "c 2027-03-02T16:00:00Z" {
			t.Errorf("%s: %s", title, got)
		}
	}
	holds(t, read(t, "id,time,2026/12/25\n", shanghai), `refused: line 1: it holds the date "2026/12/25"`)
}

func TestRemarksInHeaders(t *testing.T) {
	const row = "\na,2027-03-01 09:00\n"
	for _, header := range []string{"时间（必填）", "Sent at (local time)", "time [YYYY-MM-DD HH:MM]", "时间【以合同为准】*"} {
		holds(t, read(t, "id,"+header+row, shanghai), "a 2027-03-01T01:00:00Z")
	}
	for _, header := range []string{"time (UTC)", "时间（北京时间）", "time (+08:00)", "time (PST)", "time (Europe/Berlin)", "time (New York)"} {
		holds(t, read(t, "id,"+header+row, shanghai), "refused: ", "seems to name a zone")
		holds(t, read(t, "id,"+header+row, Options{Zone: time.UTC, Headers: map[string]string{"time": header}}), "a 2027-03-01T09:00:00Z")
	}
	holds(t, read(t, "id (old),order id,time\n1,a,1803862800", shanghai), `a 2027-03-01T01:00:00Z id (old)="1"`)
	holds(t, read(t, "id,time,Date,Insurance due date\n", shanghai), `both "Date" and "Insurance due date"`)
}

func TestATimeOfDayBesideADate(t *testing.T) {
	for _, c := range [][3]string{
		{"due,时刻", "2027-03-01,09:00", "due 2027-03-01T01:00:00Z\n"},
		{"due,时刻", "2027-03-01 00:00:00,下午3点半", "due 2027-03-01T07:30:00Z\n"},
		{"due date,due time", "13/03/2027,9:00 PM", "due 2027-03-13T13:00:00Z\n"},
		{"due,时刻", "2027-03-01,", "due 2027-03-01T15:59:59.999Z\n"},
		{"due,时刻", "2027-03-01 10:00,09:00", `due 2027-03-01T02:00:00Z 时刻="09:00"`},
		{"due,时刻", "2027-03-01,9:00-10:00", "is not a time of day"},
		{"due,时刻", "2027-03-01,1.5", "is not a time of day"},
		{"due,时刻", "2027-03-01,25:00", "is not a time of day"},
		{"due date,due time", "2027-03-01,2027-03-02 09:00", "has another date; choose one column with --column due=HEADER"},
		{"due date,due time", "2027-03-01,2027/3/1 9:00", "due 2027-03-01T01:00:00Z\n"},
		{"due,时刻", "2027-03-01,24:00", "due 2027-03-01T15:59:59.999Z\n"},
		{"due date,due time", "2027-03-01 10:00,09:00", "is a second time"},
		{"due,时刻,due time", "2027-03-01,09:00,10:00", "is a second time"},
		{"due,时刻 (UTC)", "2027-03-01,09:00", "the zone that its header names"},
	} {
		holds(t, read(t, "id,time,"+c[0]+"\na,1803862800,"+c[1], shanghai)+"\n", c[2])
	}
}

func TestDueAt24IsDueOnThatDay(t *testing.T) {
	for _, due := range []string{
		"2027-12-31", "2027-12-31 24:00", "2027年12月31日24时", "2027年12月31日24时止", "2027年12月31日 晚上24点整", "31/12/2027 24:00:00",
		"2027-12-31T24:00+08:00",
	} {
		holds(t, read(t, "id,time,due\na,1803862800,"+due, shanghai), "due 2027-12-31T15:59:59.999Z")
	}
	holds(t, read(t, "id,time,due\na,1803862800,2027-12-31 24:00", Options{}), `"2027-12-31 24:00" names no zone`)
}

func TestAnApostropheSaysThatANumberIsMeant(t *testing.T) {
	holds(t, read(t, "id,time,note\n'1e+5,1803862800,'1.5E+03\n1e+5,1803862800,", Options{}), `1e+5 2027-03-01T01:00:00Z note="1.5E+03"`,
		`line 3: id: "1e+5" was turned`)
	holds(t, read(t, `{"id": "1.23E+17", "time": 1803862800}`+"\n"+`{"id": 1.23E+17, "time": 1803862800}`, Options{}),
		`line 1: id: "1.23E+17" was turned`, `line 2: id: "1.23E+17" was turned`)
}
