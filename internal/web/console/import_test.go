package console_test

import (
	"bytes"
	"html"
	"mime/multipart"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

// upload sends a form with a file, unless that is empty.
func (v *visitor) upload(place, file string, fields ...string) page {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for i := 0; i < len(fields); i += 2 {
		_ = form.WriteField(fields[i], fields[i+1])
	}
	if file != "" {
		must(must(form.CreateFormFile("file", "<script>.csv")).Write([]byte(file)))
	}
	_ = form.Close()
	request := must(http.NewRequest(http.MethodPost, v.url+place, &body))
	request.Header.Set("Content-Type", form.FormDataContentType())
	return v.send(request)
}

var keptField = regexp.MustCompile(`name="(kept|kept_name|confirm)" value="([^"]*)"`)

// confirmation is what the page's confirming button sends, beside these fields.
func (p page) confirmation(fields ...string) []string {
	for _, match := range keptField.FindAllStringSubmatch(p.body, -1) {
		fields = append(fields, match[1], html.UnescapeString(match[2]))
	}
	return fields
}

func TestAFileIsCheckedAndThenImported(t *testing.T) {
	s := start(t)
	s.apply(`{"kind": "Policy", "name": "renewal", "steps": [{"before": "7d"}]}`, `{"kind": "Contact", "name": "lin"}`)
	const place = "/reminders/import"
	const file = "Name,Due date,Owner,<script>\nLease,2099-03-31,lin,x\nOld,2020-01-01,wu@example.com,\nRent,2099-03-31,<script>,\n"
	stored := func(want int) {
		t.Helper()
		if got := must(s.api.Reminders(t.Context(), wire.ReminderQuery{}, wire.Page{})).Items; len(got) != want {
			t.Fatalf("%d are stored, want %d", len(got), want)
		}
	}
	producer, viewer := s.as(wire.Producer), s.as(wire.Viewer)
	producer.get("/reminders").is(200, `href="reminders/import"`)
	producer.get(place).is(200, "up to 10 MiB")
	refused := producer.upload(place, file).is(422, `there is no column "policy"`)
	checked := producer.upload(place, "", refused.confirmation("default", "renewal")...).
		is(200, "Due date → Due", `there is no contact "<script>"`, "1 row will count as missed", "Skip the bad rows, and import 2 rows")
	if strings.Contains(checked.body, "<script>") {
		t.Error("the file's text became markup")
	}
	viewer.get("/reminders").is(200).lacks("reminders/import")
	viewer.upload(place, "", checked.confirmation("default", "renewal")...).is(403)
	// What was confirmed is not what this other file would do.
	producer.upload(place, "id,due,to\na,2099-01-01,lin\n", checked.confirmation("default", "renewal")...).is(200, "Import 1 row")
	stored(0)

	producer.upload(place, "", checked.confirmation("default", "renewal")...).is(200, "Stored 0 of 2", "2 rows were imported.", "</html>")
	stored(2)
	producer.with("duly_language", "zh").upload(place, file, "default", "renewal").is(200, "没有需要导入的行", `联系人 "<script>" 不存在`)
}

func TestAnImportWarnsOfWhoCannotBeReached(t *testing.T) {
	s := start(t)
	s.apply(`{"kind": "Target", "name": "mail", "type": "email", "host": "127.0.0.1", "from": "duly@example.com", "preview": true}`,
		`{"kind": "Policy", "name": "renewal", "via": "mail", "steps": [{"before": "7d"}]}`)
	const place, file = "/reminders/import", "id,due,to\na,2099-01-01,13800138000\n"
	producer := s.as(wire.Producer)
	producer.upload(place, file, "default", "renewal").
		is(200, "1 row will not reach everyone.", `Line 2: "13800138000" has no email address`)
	producer.with("duly_language", "zh").upload(place, file, "default", "renewal").
		is(200, "1 行有人将收不到提醒", `"13800138000" 没有目标 "mail" 可用的 email 地址`)
}

func TestAnImportSkipsThePastAndWarnsOfARoundedNumber(t *testing.T) {
	s := start(t)
	s.apply(`{"kind": "Policy", "name": "renewal", "steps": [{"before": "7d"}]}`)
	const place, file = "/reminders/import", "id,due,to,合同号码\nold,2020-01-01,13800138000,\nnew,2099-01-01,13800138000,1.23E+17\n"
	producer, fields := s.as(wire.Producer), []string{"default", "renewal", "skip_past", "true"}
	producer.with("duly_language", "zh").upload(place, file, fields...).is(200, "1 行已过到期时间", `<code>合同号码</code> "1.23E+17" 已被转成数字`)
	checked := s.as(wire.Producer).upload(place, file, fields...).
		is(200, "1 row is in the past, and is left out.", "1 row will keep a number that may have lost digits.", "Import 1 row",
			"There is no title column")
	s.as(wire.Producer).upload(place, "", checked.confirmation(fields...)...).is(200, "1 row was imported.")
	if got := must(s.api.Reminders(t.Context(), wire.ReminderQuery{}, wire.Page{})).Items; len(got) != 1 || got[0].ID != "new" {
		t.Errorf("stored %+v", got)
	}
}

func TestAFileIsRefusedInChinese(t *testing.T) {
	producer := start(t).as(wire.Producer).with("duly_language", "zh")
	for file, want := range map[string]string{
		"何事,何时,何人\n":                          "中填写 title=表头。还缺少：due_at, to",
		"id,due,to\na,01/03/2099,lin\n":       `第 2 行：due_at："01/03/2099" 有不止一种读法，整列也无法判断；请在“日期顺序”中选择 dmy 或 mdy<`,
		"id,due,to\na,2099-03-01,M\xfcller\n": "第 2 行：该文件不是 UTF-8 文本；请另存为",
		"id,到期日,截止日,to\n":                     `"到期日" 和 "截止日" 都可能是 due_at 列`,
		"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1":    "这是旧版 .xls",
	} {
		producer.upload("/reminders/import", file, "default", "renewal").is(422, want)
	}
}

func TestAnUploadIsHeldToItsLimit(t *testing.T) {
	producer := start(t).as(wire.Producer)
	producer.upload("/tasks/import", strings.Repeat("x", 10<<20+1), "default", "orders").
		is(413, "The file is over 10 MiB", `value="orders"`)
	producer.upload("/tasks/import", "").is(422, "Choose a file.")
	// This is more than any other form may be.
	producer.upload("/tasks/import", "id,after\n"+strings.Repeat(strings.Repeat(" ", 1<<19)+"\n", 5)+"a,1h\n", "default", "none").
		is(200, `there is no target "none"`)
}
