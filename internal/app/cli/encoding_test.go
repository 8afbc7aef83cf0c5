package cli

import (
	"strings"
	"testing"
)

func TestEveryCommandReadsTextInTheEncodingThatItIsGiven(t *testing.T) {
	const order = "\xb6\xa9\xb5\xa5" // 订单 in GBK
	server := newImportServer(t, map[string]string{
		"POST /v1/apply": `{"items": []}`, "POST /v1/tasks": `{"id": "a"}`,
		"POST /v1/imports/tasks/check": `{"items": [{"effect": "created"}]}`, "POST /v1/imports/tasks?name=sheet": `{"created": 1}`,
	})
	for command, file := range map[string]string{
		"apply -f -": "kind: Contact\nname: " + order,
		"task add a --target t --after 1h --payload - --json": `"` + order + `"`,
		"task import - --target t":                            "id,after\n" + order + ",1h\n",
		"schedule import - --zone UTC":                        "@daily echo " + order,
	} {
		t.Setenv("DULY_ENCODING", "")
		if got := invoke(command, file); got.status != exitFailure ||
			!strings.Contains(got.stderr, "Chinese Excel needs --encoding gb18030") {
			t.Errorf("%s: %+v", command, got)
		}
		for variable, flag := range map[string]string{"gb18030": "", "big5": " --encoding gbk"} {
			t.Setenv("DULY_ENCODING", variable)
			got := invoke(command+flag, file)
			result := got.stdout
			if !strings.HasPrefix(command, "schedule") {
				result = server.last().body
			}
			if got.status != exitOK || !strings.Contains(result, "订单") {
				t.Errorf("DULY_ENCODING=%s %s%s: %s, %+v", variable, command, flag, result, got)
			}
		}
	}
}

func TestAnEncodingFromTheVariableIsNamed(t *testing.T) {
	server := newImportServer(t, map[string]string{"POST /v1/apply": `{"items": []}`})
	const note = "DULY_ENCODING is set, so a text file without a byte-order mark is read as gb18030. For a UTF-8 file, " +
		"give --encoding utf-8.\n"
	t.Setenv("DULY_ENCODING", "gb18030")
	got := invoke("apply -f -", "name: 王小明\n")
	if got.status != exitFailure || !strings.HasPrefix(got.stderr, note) || strings.Contains(got.stderr, "needs --encoding gb18030") {
		t.Errorf("%+v", got)
	}
	const validInBoth = "name: 合同\n"
	if got := invoke("apply -f -", validInBoth); got.status != exitOK || got.stderr != note {
		t.Errorf("%+v", got)
	}
	if got := invoke("apply -f - --encoding utf-8", validInBoth); got.stderr != "" || !strings.Contains(server.last().body, "合同") {
		t.Errorf("%+v", got)
	}
	t.Setenv("DULY_ENCODING", "utf8")
	if got := invoke("apply -f -", validInBoth); got.stderr != "" {
		t.Errorf("%+v", got)
	}
}

func TestAnImportNamesWhatItLeavesOut(t *testing.T) {
	newImportServer(t, map[string]string{"POST /v1/imports/tasks/check": `{"items": [{"effect": "created"}]}`})
	const file = "id,after,Labels,Labels\na,1h,legal,urgent\n合计,,1\n"
	for flags, want := range map[string]string{
		"--dry-run":        "Left out line 3, as a total or a note: 合计 1\nKept in the payload: Labels.\n",
		"--dry-run --json": `"left_out":[{"line":3,"text":"合计 1"}],"left_out_count":1`,
	} {
		if got := invoke("task import - --target t "+flags, file); got.status != exitOK || !strings.Contains(got.stdout, want) {
			t.Errorf("%+v", got)
		}
	}
}
