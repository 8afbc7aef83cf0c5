package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func expectOutput(t *testing.T, line, stdout, note string) {
	t.Helper()
	got := invoke(line, "")
	if got.status != exitOK || got.stdout != strings.TrimPrefix(stdout, "\n") || !strings.Contains(got.stderr, note) {
		t.Errorf("duly %s: status %d, stderr %q (want %q), stdout:\n%s\nwant:\n%s", line, got.status, got.stderr, note, got.stdout, stdout)
	}
}

func TestTableAlignsWideTextAndDisarmsControls(t *testing.T) {
	var rows table
	rows.add("ID", "NOTE")
	rows.add("订单-7", "a\x1b[2J\u009b\r\nb")
	rows.add("cafe\u0301", "\u202egnp.exe\xff")
	rows.add("x", "")
	want := "ID      NOTE\n" + `订单-7  a\x1b[2J\u009b\r\nb` + "\ncafe\u0301    " + `\u202egnp.exe\xff` + "\nx\n"
	if got := rows.flush(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestLists(t *testing.T) {
	const first = `{"items":[{"id":"order-1","target":"t","state":"dead","reason":"refused","due_at":"2027-03-01T01:00:00.000Z",` +
		`"payload":{ "a": "<b>" }}],"next":"c"}`
	newMockServer(t, map[string]string{
		"GET /v1/tasks":                     first,
		"GET /v1/tasks?limit=1000":          first,
		"GET /v1/tasks?cursor=c&limit=1000": `{"items":[{"id":"b","target":"t","state":"dead","due_at":"2027-03-02T01:00:00.000Z"}]}`,
		"GET /v1/tasks?target=none":         `{"items":[]}`,
	})
	expectOutput(t, "task list", `
ID       TARGET  STATE  DUE (UTC)            REASON
order-1  t       dead   2027-03-01 01:00:00  refused
`, "--cursor c")
	expectOutput(t, "task list --all --zone Asia/Shanghai", `
ID       TARGET  STATE  DUE (Asia/Shanghai)  REASON
order-1  t       dead   2027-03-01 09:00:00  refused
b        t       dead   2027-03-02 09:00:00
`, "")
	expectOutput(t, "task list --target none", "", "No task matches")
	expectOutput(t, "task list --target none --json", `{"items":[]}`+"\n", "")
	if got := invoke("task list --json", "").stdout; !strings.HasSuffix(got, `"payload":{ "a": "<b>" }}],"next":"c"}`+"\n") {
		t.Errorf("one page is %s", got)
	}
	if got := invoke("task list --json --all", "").stdout; !strings.Contains(got, `"<b>" }},{"id":"b"`) ||
		!strings.HasSuffix(got, "}]}\n") {
		t.Errorf("all pages are %s", got)
	}
}

func TestATasksStory(t *testing.T) {
	const task = `{"id":"a","target":"t","state":"cancelled","reason":"withdrawn","due_at":"2027-03-01T01:00:00.000Z",
		"priority":"normal","labels":{"z":"1","k":"v"},"delivery_id":"d2","version":2,"maybe_sent":true,
		"created_at":"2027-02-01T00:00:00.000Z","created_by":"shop","payload":{
			"n": 9007199254740993},
		"attempts":[{"started_at":"2027-03-01T01:00:00.004Z","duration_ms":10000,"node":"n1","delivery_id":"d1",
		"outcome":"unknown","detail":"timed out"}],
		"changes":[{"version":2,"at":"2027-03-01T01:00:11.000Z","by":"lin","action":"cancel"}]}`
	newMockServer(t, map[string]string{"GET /v1/tasks/a": task, "POST /v1/tasks/a/cancel?for_good=true": task})
	expectOutput(t, "task get a", `
ID:           a
Target:       t
State:        cancelled
Reason:       withdrawn
Due:          2027-03-01 01:00:00.000 UTC
Priority:     normal
Labels:       k:v, z:1
Delivery id:  d2
Version:      2
Created:      2027-02-01 00:00:00.000 UTC by shop
Payload:      {"n":9007199254740993}

`+maybeSentWarning+`

ATTEMPT  STARTED (UTC)            TOOK  NODE  OUTCOME  DETAIL
1        2027-03-01 01:00:00.004  10s   n1    unknown  timed out (delivery id d1)

VERSION  CHANGED (UTC)            BY   ACTION  DETAIL
2        2027-03-01 01:00:11.000  lin  cancel
`, "")
	if got := invoke("task cancel a", ""); !strings.Contains(got.stderr, maybeSentWarning) {
		t.Errorf("cancel gave no warning: %+v", got)
	}
}

func TestDefinitions(t *testing.T) {
	const (
		header = `{"kind":"Target","name":"t","updated_at":"2027-03-01T01:00:00.000Z","updated_by":"lin","type":"http",`
		v1     = header + `"version":1,"retry":{"attempts":1,"backoff":"1s"}}`
		v2     = header + `"version":2,"retry":{"attempts":2,"backoff":"1s"},"paused":true}`
	)
	newMockServer(t, map[string]string{
		"GET /v1/targets":                             `{"items":[` + v2 + `]}`,
		"GET /v1/targets?limit=1000":                  `{"items":[` + v1 + `,{"name":"u","version":1}]}`,
		"GET /v1/targets/t/versions":                  `{"items":[` + v2 + `,` + v1 + `]}`,
		"GET /v1/targets/t/versions?limit=1":          `{"items":[` + v2 + `],"next":"c"}`,
		"GET /v1/targets/t/versions?cursor=c&limit=1": `{"items":[` + v1 + `]}`,
	})
	expectOutput(t, "get Targets", `
KIND    NAME  VERSION  UPDATED (UTC)        BY   SUMMARY
Target  t     2        2027-03-01 01:00:00  lin  http (paused)
`, "")
	expectOutput(t, "get target --yaml", "kind: Target\nname: t\ntype: http\nretry:\n  attempts: 1\n  backoff: 1s\n---\nname: u\n", "")
	const newest = `
VERSION  SAVED (UTC)          BY   CHANGED
2        2027-03-01 01:00:00  lin  paused, retry.attempts
`
	expectOutput(t, "history target t", newest+"1        2027-03-01 01:00:00  lin  (created)\n", "")
	expectOutput(t, "history target t --limit 1", newest, "--cursor c")
	expectOutput(t, "history target t --json", `{"items":[`+v2+`,`+v1+"]}\n", "")
}

func TestSchemasOfSeveralKindsStayApart(t *testing.T) {
	got, err := anyOf([]wire.Kind{"A", "B"}, []json.RawMessage{[]byte(`{"$ref":"#/$defs/a"}`), []byte(`{"$ref":"#/$defs/b"}`)})
	const want = `{"anyOf":[{"$id":"A","$ref":"#/$defs/a"},{"$id":"B","$ref":"#/$defs/b"}]}`
	if err != nil || strings.Join(strings.Fields(got), "") != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestANewTokenIsAloneOnStandardOutput(t *testing.T) {
	newMockServer(t, map[string]string{"POST /v1/tokens": `{"id":"7","name":"shop","role":"producer","token":"s3cret"}`})
	expectOutput(t, "token create shop --role producer", "s3cret\n", "not shown again")
}

func TestAMissNeverShowsAs100Percent(t *testing.T) {
	for ratio, want := range map[float64]string{1: "100.00%", 0.999999: "99.99%", 0.5: "50.00%"} {
		if got := percent(ratio); got != want {
			t.Errorf("%v shows as %s, want %s", ratio, got, want)
		}
	}
}
