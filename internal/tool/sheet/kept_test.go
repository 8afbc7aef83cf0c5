package sheet

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
)

// ledgerShape is like that of a reminder import.
var ledgerShape = Shape{NumbersRows: func(header string) bool { return header == "序号" }, Columns: []Column{
	{Name: "id", Kind: ID, Aliases: []string{"编号"}, Guesses: []string{"合同编号"}},
	{Name: "title", Required: true, Aliases: []string{"合同名称", "contract name"}, Guesses: []string{"name", "名称", "合同", "contract"}},
	{Name: "due", Kind: Due, Required: true, MidnightsAreDays: true, Aliases: []string{"到期日期", "有效期", "due date"},
		Guesses: []string{"日期", "date"}, Clocks: []string{"time"}},
	{Name: "to", Required: true, Aliases: []string{"负责人", "owner"}, Guesses: []string{"邮箱", "email"}},
	{Name: "zone", Kind: Zone, Aliases: []string{"时区"}},
}}

// readLedger describes each row, with its due time in UTC, and then each row that was left out.
func readLedger(t *testing.T, content string, options Options) string {
	t.Helper()
	table, err := Open(t.Context(), strings.NewReader(content), ledgerShape, options)
	if err != nil {
		return "refused: " + err.Error()
	}
	defer table.Close()
	var lines []string
	for row, err := range table.Rows() {
		if err != nil {
			lines = append(lines, fmt.Sprint("bad ", row.Line))
			continue
		}
		line := fmt.Sprintf("%s|%s|%s", row.Values[1].Text, row.Values[2].Time.Format(time.DateTime), row.Values[3].Text)
		for header, value := range row.Others() {
			line += "|" + header + "=" + value.Text
		}
		lines = append(lines, line)
	}
	for _, row := range table.Source().LeftOut {
		lines = append(lines, fmt.Sprint("left out ", row.Line))
	}
	if days := table.Source().Days; days != "" {
		lines = append(lines, "days in "+days)
	}
	return strings.Join(lines, "\n")
}

func equal(t *testing.T, about, got string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, strings.Split(got, "\n")); diff != "" {
		t.Errorf("%s\n%s", about, diff)
	}
}

// merged saves lines of cells as a workbook, with the ranges merged.
func merged(t *testing.T, lines string, ranges ...string) string {
	t.Helper()
	f := excelize.NewFile()
	for i, line := range strings.Split(lines, "\n") {
		must(t, f.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), new(strings.Split(line, ","))))
	}
	for _, cells := range ranges {
		first, last, _ := strings.Cut(cells, ":")
		must(t, f.MergeCell("Sheet1", first, last))
	}
	return saved(t, f)
}

const lease = "租约|2036-06-10 15:59:59|张三"

func TestMergedCells(t *testing.T) {
	content := merged(t, `title,due,to,zone,部门
a,2036-06-10 09:00,lin,America/New_York,销售
b,2036-06-10 09:00
小计
c,2036-06-10 09:00,wu

tall,2036-06-10 09:00,wu

nobody,2036-06-10 09:00
请于月底前核对`, "C2:C3", "D2:D4", "E2:E5", "A7:A8", "B7:B8", "C7:C8", "A10:E10")
	equal(t, "down a column", readLedger(t, content, shanghai),
		"a|2036-06-10 13:00:00|lin|部门=销售", "b|2036-06-10 13:00:00|lin|部门=销售", "c|2036-06-10 01:00:00|wu|部门=销售",
		"tall|2036-06-10 01:00:00|wu", "bad 9", "left out 4", "left out 10")

	content = merged(t, "title,,due,,to,,标签\na,,2036-06-10,09:00,lin,wu,x,y", "A1:B1", "A2:B2", "C1:D1", "E1:F1", "G1:H1")
	equal(t, "across a header", readLedger(t, content, shanghai), "a|2036-06-10 01:00:00|lin, wu|标签=x, y")
}

func TestAHeaderOfTwoRows(t *testing.T) {
	for _, c := range []struct {
		lines, others string
		ranges        []string
	}{
		{"合同信息,,负责人,金额\n合同名称,到期日期,,\n租约,2036-06-10,张三,5", "|金额=5", []string{"A1:B1", "C1:C2", "D1:D2"}},
		{"合同名称,到期日期,负责人,金额,\n,,,含税,不含税\n租约,2036-06-10,张三,5,4", "|含税=5|不含税=4", []string{"A1:A2", "B1:B2", "C1:C2", "D1:E1"}},
		{"台账\n合同,,到期日期,负责人,\n编号,名称,,部门,姓名\nC-1,租约,2036-06-10,销售,张三", "|部门=销售", []string{"A1:E1", "A2:B2", "C2:C3", "D2:E2"}},
		{"合同名称,有效期,,负责人\n,起,止,\n租约,2035-06-11,2036-06-10,张三", "|起=2035-06-11", []string{"A1:A2", "B1:C1", "D1:D2"}},
		{"Contract,Start,Due,Owner\nname,date,date,\n租约,2035-06-11,2036-06-10,张三", "|Start date=2035-06-11", nil},
		{"合同名称,到期日期,负责人\nTitle,Due date,Owner\n租约,2036-06-10,张三", "", nil},
		{"合同名称,到期日期,负责人\n必填,YYYY-MM-DD,必填\n租约,2036-06-10,张三", "", nil},
		{"基本,,人员,\n合同名称,到期日期,负责人,部门\n租约,2036-06-10,张三,销售", "|部门=销售", []string{"A1:B1", "C1:D1"}},
	} {
		equal(t, c.lines, readLedger(t, c.lines, shanghai), lease+c.others)
		equal(t, "xlsx of "+c.lines, readLedger(t, merged(t, c.lines, c.ranges...), shanghai), lease+c.others)
	}
	for _, unfinished := range []string{"租约,,张三,,", "租约,not required,张三", "租约,年 月 日,张三", "租约,,,,备注", "租约,待定,张三,甲,乙"} {
		equal(t, unfinished, readLedger(t, "合同名称,到期日期,负责人,金额,\n"+unfinished, shanghai), "bad 2")
	}
}

func TestWhatIsNoPartOfTheTableIsNamed(t *testing.T) {
	const table = "合同名称,到期日期,负责人,金额\n租约,2036-06-10,张三\n"
	for _, footer := range []string{
		"合计,,,12000", "合  计：,3份,—,\"12,000.00\"", ",,总计,12000", "销售部小计,,,5", "Total,,,$5", "Grand Total,,,5", "共1条", "Sales subtotal,,,5",
		"制表人：张三", "制表人：张三,,审核人：李四", "制表人,2036-01-02,张三", "Prepared by: Lin,2036-01-02,Wu", "制表：张三,,审核：李四", "日期：,2036-01-02",
		"注：金额含税", "备注：,金额含税", "* Amounts include tax", "# checked", "以上合同均已归档", "(1 row)", "----,----", "Sent from my iPhone", "```",
		",,,12000",
		"Generated at Mon Sep 15 09:00:00 UTC 2036 by Lin using Jira",
	} {
		equal(t, footer, readLedger(t, table+footer, shanghai), lease, "left out 3")
	}
	equal(t, "units", readLedger(t, "合同名称,到期日期,负责人,金额\n,,,万元\n租约,2036-06-10,张三", shanghai), lease, "left out 2")
	equal(t, "notes", readLedger(t, table+"合计,,,5\n说明：\n1. 金额含税\n\nAsk Lin first", shanghai),
		lease, "left out 3", "left out 4", "left out 5", "left out 7")
}

func TestARowOfTheTableIsNeverLeftOut(t *testing.T) {
	const table = "合同名称,到期日期,负责人,金额\n租约,2036-06-10,张三\n"
	for _, row := range []string{
		"消防年检", "消防年检,,李四", ",2036-06-10", "Total,,lin", "Total Energies,,,5", "合计,2036-06-10,,5", "Note: renew,,lin",
		"Budget total,soon,lin", "消防年检,,,5",
	} {
		equal(t, row, readLedger(t, table+row, shanghai), lease, "bad 3")
	}
	equal(t, "a number", readLedger(t, "序号,合同名称,到期日期,负责人,金额\n7,,,,5", shanghai), "bad 2")
	equal(t, "an id", readLedger(t, table+"\nC-19\n\n消防年检,,李四", shanghai), lease, "bad 4", "bad 6")
	equal(t, "after a subtotal", readLedger(t, table+"小计,,,5\n消防年检", shanghai), lease, "bad 4", "left out 3")
	equal(t, "whole rows", readLedger(t, table+"Total,2036-06-10,lin\n审批人,2036-06-10,lin", shanghai),
		lease, "Total|2036-06-10 15:59:59|lin", "审批人|2036-06-10 15:59:59|lin")
}

func TestARepeatedColumnKeepsItsValues(t *testing.T) {
	const jira = "title,Labels,due,Labels,to,Labels\na,legal,2036-06-10,urgent,lin,\nb,,2036-06-10,,lin,q3\nc,,2036-06-10,,lin"
	equal(t, jira, readLedger(t, jira, shanghai),
		"a|2036-06-10 15:59:59|lin|Labels=legal, urgent", "b|2036-06-10 15:59:59|lin|Labels=q3", "c|2036-06-10 15:59:59|lin")
	holds(t, readLedger(t, jira, Options{Headers: map[string]string{"id": "Labels"}}),
		`refused: line 1: columns 2 and 4 are both headed "Labels"`)
}

func TestQuotes(t *testing.T) {
	const content = `title,due,to,note
5" disk,2036-06-10,lin,"two

lines"
"open,2036-06-10,lin
"a" ,2036-06-10,"lin" ,"x"
“双十一”活动,2036-06-10,“lin, wu”,“a, b”
"b" c,2036-06-10,lin
d,2036-06-10,lin,"open`
	equal(t, content, readLedger(t, content, shanghai), `5" disk|2036-06-10 15:59:59|lin|note=two`, "", "lines", "bad 5",
		"a|2036-06-10 15:59:59|lin|note=x", "“双十一”活动|2036-06-10 15:59:59|lin, wu|note=a, b", "bad 8", "bad 9")

	rows := MaxRowBytes/len("b,2036-06-10,lin\n") + 100
	got := readLedger(t, "title,due,to\n\"a,2036-06-10,lin\n"+strings.Repeat("b,2036-06-10,lin\n", rows), shanghai)
	if !strings.HasPrefix(got, "bad 2\n") || strings.Count(got, "|lin") != rows {
		t.Errorf("after an open quote, %d of %d rows were read", strings.Count(got, "|lin"), rows)
	}
}

func TestAColumnOfMidnightsHoldsDays(t *testing.T) {
	const days = "title,due,to\na,10/Jun/36 12:00 AM,lin\nb,2036-06-10 00:00:00.000,lin\nc,2036-06-10,lin\n"
	const end, start = "|2036-06-10 15:59:59|lin", "|2036-06-09 16:00:00|lin"
	const timed, offset = "d,2036-06-10 09:00,lin", "d,2036-06-10T00:00:00+08:00,lin"
	equal(t, "days", readLedger(t, days, shanghai), "a"+end, "b"+end, "c"+end, "days in due")
	equal(t, "a time", readLedger(t, days+timed, shanghai), "a"+start, "b"+start, "c"+end, "d|2036-06-10 01:00:00|lin")
	equal(t, "an offset", readLedger(t, days+offset, shanghai), "a"+start, "b"+start, "c"+end, "d"+start)
	equal(t, "as times", readLedger(t, days, Options{Zone: shanghai.Zone, Midnight: AsTime}), "a"+start, "b"+start, "c"+end)
	equal(t, "as days", readLedger(t, days+offset, Options{Zone: shanghai.Zone, Midnight: AsDay}), "a"+end, "b"+end, "c"+end, "d"+start,
		"days in due")
	equal(t, "beside a clock", readLedger(t, "title,due,to,time\na,2036-06-10 00:00,lin,00:00\nb,2036-06-10 00:00,lin", shanghai),
		"a"+start, "b"+end, "days in due")
	equal(t, "a midnight that is skipped", readLedger(t, "title,due,to,zone\na,2026-09-06 00:00,lin,America/Santiago", Options{}),
		"a|2026-09-07 02:59:59|lin", "days in due")
	holds(t, read(t, "id,time,due\na,1803862800,2036-06-10 00:00", shanghai), "due 2036-06-09T16:00:00Z") // a task's midnight is a time
}

func TestTimesAsToolsPrintThem(t *testing.T) {
	for want, texts := range map[string][]string{
		"2036-09-15T09:00:00Z": {
			"Sep 15 09:00:00 2036 GMT", "notAfter=Sep 15 09:00:00 2036 GMT", "Not After : Sep 15 09:00:00 2036 GMT",
			"Mon Sep 15 09:00:00 UTC 2036",
			"Mon Sep 15 09:00:00 AM UTC 2036", "Mon 15 Sep 2036 09:00:00 AM UTC", "2036-09-15 09:00:00 +0000 UTC", "20360915090000Z",
			"15-SEP-36 05.00.00.000000 AM AMERICA/NEW_YORK", "2036-09-15T09:00Z[UTC]",
		},
		"2036-09-15T01:00:00Z": {
			"Mon Sep 15 09:00:00 CST 2036", "Mon Sep 15 09:00:00 +08 2036", "Mon Sep 15 09:00:00 GMT+08:00 2036",
			"Mon 15 Sep 09:00:00 CST 2036",
			"2036年 09月 15日 星期一 09:00:00 CST", "Mon Sep 15 09:00:00 2036", "Mon Sep 15 09:00:00 2036 +0800",
			"Mon Sep 15 2036 09:00:00 GMT+0800 (China Standard Time)", "Mon Sep 15 2036 09:00:00 GMT+0800 (中国标准时间)",
			"9/15/2036, 9:00:00 AM",
			"2036-09-15 09:00:00 +0800 CST m=+0.000012", "2036-09-15 09:00:00 +0800 +08", "2036-09-15T09:00+08:00[Asia/Shanghai]",
			"Sep 15, 2036, 9:00:00 AM",
			"15/Sep/36 9:00 AM", "2036-09-15T09:00:00.000+0800", "Mon 9/15/2036 9:00 AM", "Monday, September 15, 2036 9:00 AM",
			"2036/9/15 (周一) 9:00",
			"Mon, Sep 15, 2036 at 9:00\u202fAM", "Mon, 15 Sep 2036 09:00:00 +0800 (CST)", "15-SEP-36 09.00.00.000000 AM",
			"15-SEP-36 09.00.00.000000 AM +08:00",
			"15-9月 -36 09.00.00.000000 上午", "Sep 15 2036  9:00AM", "Sep 15 2036 9:00:00:000AM", "2036-09-15 09:00:00.0000000 +08:00",
			"20360915 09:00:00",
			"2036-09-15-09.00.00.000000", "15/Sep/2036:09:00:00 +0800", "203609150900", "9:00 AM 9/15/2036", "二〇三六年九月十五日 星期一 九点",
		},
		"2036-09-05T09:00:00Z": {"Sep  5 09:00:00 2036 GMT"},
		"2036-06-09T16:00:00Z": {
			"2036.6.10", "2036. 6. 10.", "2036-06-10 Tue", "2036/6/10 (Tuesday)", "2036年6月10日星期二", "二〇三六年六月十日", "10-6月-36", "2036-Jun-10",
			"10JUN2036",
			"Tuesday the 10th of June 2036", "Tue Jun 10 2036", `="2036-06-10"`,
		},
		"2036-12-20T16:00:00Z":     {"二零三六年十二月二十一日"},
		"has the abbreviation CDT": {"Mon Sep 15 09:00:00 CDT 2036"}, // Shanghai's of long ago
		"has the abbreviation PDT": {"Mon Sep 15 09:00:00 PDT 2036"},
		"is not a date and time":   {"Sep 15 09:00:00", "6月10日", "2036-06", "Tuesday", "2036-09-15 09:00 UTC CST"},
	} {
		for _, text := range texts {
			if got := read(t, "id\ttime\tzone\na\t"+text+"\tAsia/Shanghai", Options{}); !strings.Contains(got, want) {
				t.Errorf("%s: got %s, want %s", text, got, want)
			}
		}
	}
	// The abbreviation tells apart the two passes of the hour that the clocks repeat.
	holds(t, read(t, "id,time,zone\na,Sun Nov 2 01:30:00 EDT 2036,America/New_York\nb,Sun Nov 2 01:30:00 EST 2036,America/New_York",
		Options{}),
		"a 2036-11-02T05:30:00Z", "b 2036-11-02T06:30:00Z")
}
