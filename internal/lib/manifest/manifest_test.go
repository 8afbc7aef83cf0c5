package manifest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

func read(text string) (*Set, error) { return Read("f.yaml", strings.NewReader(text)) }

func joined(set *Set) string {
	var documents [][]byte
	for _, d := range set.Documents() {
		documents = append(documents, d)
	}
	return string(bytes.Join(documents, []byte(" ")))
}

func asUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

var readable = []struct{ name, text, want string }{
	{"key order", "z: 1\na: [x, {c: 2, b: 3}]", `{"z":1,"a":["x",{"c":2,"b":3}]}`},
	{"times", "a: 09:00\nb: 2027-03-01\nc: 2027-03-01 09:00:00\nd: 2027-02-30T01:00:00+08:00",
		`{"a":"09:00","b":"2027-03-01","c":"2027-03-01 09:00:00","d":"2027-02-30T01:00:00+08:00"}`},
	{"numbers", "a: [9007199254740993, 1.10, -0, 1e400]", `{"a":[9007199254740993,1.10,-0,1e400]}`},
	{"not numbers", "a: [007, 0x1F, +8613800000000, 1_000, .inf, '1', !!str 2]",
		`{"a":["007","0x1F","+8613800000000","1_000",".inf","1","2"]}`},
	{"words", "a: [True, false, ~, no, on, 'true']\nb:\n1: x", `{"a":[true,false,null,"no","on","true"],"b":null,"1":"x"}`},
	{"blocks", "a: |\n  1\nb: >-\n  <x>\n  & y", `{"a":"1\n","b":"<x> & y"}`},
	{"aliases", "a: &x {k: 1}\nb: *x", `{"a":{"k":1},"b":{"k":1}}`},
	{"merges", "a: &x {k: 1, m: 1}\nb: &y {m: 2, n: 2}\nc: {<<: [*x, *y], k: 3, '<<x': 4}",
		`{"a":{"k":1,"m":1},"b":{"m":2,"n":2},"c":{"m":1,"n":2,"k":3,"<<x":4}}`},
	{"empty documents", "---\n# none\n---\na: 1\n---\n---\nb: 2\n...\n", `{"a":1} {"b":2}`},
	{"BOM and CRLF", "\ufeffa: |\r\n  x\r\n  y\r\n", `{"a":"x\ny\n"}`},
	{"UTF-16LE", asUTF16("a: 订单😀\r\n", binary.LittleEndian), `{"a":"订单😀"}`},
	{"UTF-16BE", asUTF16("a: 订单😀\r\n", binary.BigEndian), `{"a":"订单😀"}`},
	{"JSON", "\t{\n\t\"a\":\"\\ud83d\\ude00 \\/ \\\\ud83d\\\\ude00\",\"b\":1\n}", `{"a":"😀 / \\ud83d\\ude00","b":1}`},
	{"deepest", "a: " + strings.Repeat("[", 63) + strings.Repeat("]", 63),
		`{"a":` + strings.Repeat("[", 63) + strings.Repeat("]", 63) + "}"},
}

func TestRead(t *testing.T) {
	for _, test := range readable {
		if set, err := read(test.text); err != nil {
			t.Errorf("%s: %v", test.name, err)
		} else if got := joined(set); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.name, got, test.want)
		}
	}
}

// bomb nests ten levels of ten aliases each, in the given form.
func bomb(form string) string {
	text := "l0: &l0 {k: v}\n"
	for i := 1; i <= 10; i++ {
		text += fmt.Sprintf("l%d: &l%d "+form+"\n", i, i, strings.Repeat(fmt.Sprintf("*l%d, ", i-1), 10))
	}
	return text
}

func TestErrorsNameThePlaceAndNeverTheValue(t *testing.T) {
	for _, test := range []struct{ text, want string }{
		{"# nothing\n---\n", "f.yaml: holds no definitions"},
		{"a: 1\nb: hunter2\nb: hunter2", `f.yaml:3: the key "b" is already on line 2`},
		{"a: 1\n---\nhunter2", "f.yaml:3: a definition must be a mapping"},
		{"- hunter2", "f.yaml:1: a definition must be a mapping"},
		{"a: 1\nb: hunter2: x", "f.yaml:2: not valid YAML"},
		{"a: 1\nb: \"hunter2\nc: 3\n", "that starts on line 2"},
		{"a:\n\tb: hunter2", "indent line 2 with spaces"},
		{"a:\u00a0hunter2\nb: 1", "no-break space on line 1"},
		{"a: 1\nb：hunter2\nc: 3", "full-width colon on line 2"},
		{"cron: */5 * * * *", "such as a cron expression, in quotes"},
		{"```yaml\na: hunter2\n```", "Markdown fence"},
		{"// note\n{\"a\":\"hunter2\"}", "#, not //"},
		{"// note\n{\"a\": \"hunter2\"}", "#, not //"},
		{"a: 1\nb: *hunter2", "f.yaml:2: an alias names no anchor"},
		{"a: 1\nb: !hunter2", "f.yaml:2: this tag"},
		{"a: 1\nb: !x{hunter2", "f.yaml:2: this tag"},
		{"a: 1\nb: {{ hunter2 }}", "f.yaml:2: a key must be text"},
		{"a: 1\n<<: hunter2", "f.yaml:2: << takes a mapping"},
		{"a: 1\nb: hunter2\xe9", "f.yaml:2: the file is not UTF-8"},
		{"a: \xb6\xa9\xb5\xa5", "f.yaml:1: the file is not UTF-8 text; save it as UTF-8, or name its encoding"},
		{"a: hunter2\x00", "f.yaml:1: the file is not UTF-8"},
		{"a: 1\nb: hunter2\x1b", "f.yaml:2: this line holds a control character"},
		{"a: " + strings.Repeat("[", 64) + strings.Repeat("]", 64), "f.yaml:1: nested more than 64"},
		{"a: &x [*x]", "an alias holds itself"},
		{"a: &x {<<: *x}", "an alias holds itself"},
		{bomb("[%s]"), "aliases expand to too much"},
		{bomb("{<<: [%s]}"), "aliases expand to too much"},
		{strings.Repeat("#", maxBytes+1), "more than 32 MiB"},
		{"a: 1\n---\nb: [" + strings.Repeat("0,", maxDocumentMarks+1000) + "0]", "f.yaml:3: this definition has more than"},
		{"a: " + strings.Repeat("x", maxDocumentBytes+1000), "f.yaml:1: this definition has more than 4 MiB"},
		{`{"a": "` + strings.Repeat("x", maxDocumentBytes) + `"}`, "f.yaml:1: this definition has more than 4 MiB"},
		{strings.Repeat("--- {}\n", wire.MaxApplyDocuments+1), "f.yaml:100001: there are more than 100000 definitions"},
		{strings.Repeat("---\n", maxDocuments+1), "remove the empty definitions"},
	} {
		_, err := read(test.text)
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.40q: got %v, want %q", test.text, err, test.want)
		}
	}
}

func TestEachDocumentMayHoldTheLargestPayload(t *testing.T) {
	document := "---\npayload: [" + strings.Repeat("[],", wire.MaxPayloadBytes/3-1) + "0]\n"
	if set, err := read(document + document); err != nil || len(set.Documents()) != 2 {
		t.Errorf("got %v", err)
	}
}

func TestLoadAFolder(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"b.yml": "n: 2", "c/d.JSON": `{"n": 3}`, "empty.yaml": "", "README.md": "# not: [yaml",
		".hidden.yaml": "n: 9", "..data/a.yaml": "n: 1",
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(
		os.Symlink("..data/a.yaml", filepath.Join(dir, "a.yaml")),
		os.Symlink("..", filepath.Join(dir, "c", "loop")),
	); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	set, err := Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := joined(set), `{"n":1} {"n":2} {"n":3}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	want := filepath.Join(dir, "c", "d.JSON") + ":1: n: bad"
	if got := set.Locate(problem.Field("documents[2].n", "bad")).Error(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, err := Load(t.TempDir()); err == nil {
		t.Error("an empty folder was accepted")
	}
}

func TestLocate(t *testing.T) {
	set, err := read(`kind: Target
headers: &shared
  X: a
  X.Key: b
then:
  - target: a
  - after: 1s
    target: b
guard:
  <<: *shared
---
kind: Target
retry:
  attempts: 0
`)
	if err != nil {
		t.Fatal(err)
	}
	for field, want := range map[string]string{
		"documents[0].headers.X.Key":  "f.yaml:4: headers.X.Key: bad",
		"documents[0].then[1].target": "f.yaml:8: then[1].target: bad",
		"documents[0].then[1].when":   "f.yaml:7: then[1].when: bad",
		"documents[0].then[5]":        "f.yaml:5: then[5]: bad",
		"documents[0].guard.X":        "f.yaml:3: guard.X: bad",
		"documents[1].retry.attempts": "f.yaml:14: retry.attempts: bad",
		"documents[1].retrying":       "f.yaml:12: retrying: bad",
		"documents[1]":                "f.yaml:12: bad",
		"documents[2].url":            "documents[2].url: bad",
	} {
		if got := set.Locate(problem.Field(field, "bad")).Error(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	both := set.Locate(problem.Join(problem.Field("documents[0].kind", "one"), problem.Field("documents[1].url", "two")))
	if _, ok := errors.AsType[*wire.Problem](both); !ok || both.Error() != "f.yaml:1: kind: one\nf.yaml:12: url: two" {
		t.Errorf("got %v", both)
	}
	if other := problem.Conflict("busy"); set.Locate(other).Error() != "busy" {
		t.Error("a problem without fields was changed")
	}
}

func TestALocatedFaultKeepsItsText(t *testing.T) {
	set, err := Read("f.yaml", strings.NewReader("kind: Target\nname: a\n"))
	if err != nil {
		t.Fatal(err)
	}
	_, unreadable := Read("f.yaml", strings.NewReader("a: 1\na: 2\n"))
	for _, c := range []struct {
		err     error
		code    i18n.Code
		chinese string
	}{
		{set.Locate(problem.Field("documents[0].name", "is required")), "field.required", "f.yaml:2: name：必填"},
		{unreadable, "yaml.duplicate_key", `f.yaml:2: 键 "a" 已在第 1 行出现；请删除一个，或用一行 --- 分隔不同的定义`},
	} {
		text := i18n.Of(c.err)
		if got := i18n.Chinese.Words(text); got != c.chinese || text.Code() != c.code {
			t.Errorf("got %s, with the code %s", got, text.Code())
		}
	}
}
