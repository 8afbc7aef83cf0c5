package cli

import (
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

const (
	overdueScan = `{"kind":"Scan","name":"overdue","version":2,"source":"shop","action":{"target":"todo"},
		"status":{"last_run":{"id":7,"state":"delivered","coverage":"partial","failed":1,"started_at":"2027-03-01T01:00:00.000Z"}}}`
	timeoutParameter = `{"kind":"Parameter","name":"timeout","version":3,"type":"duration","values":{"default":"30m",` +
		`"flash":"5m"},"min":"1m"}`
	judgedFinding = `{"run":7,"version":2,"key":"42","found_at":"2027-03-01T01:00:00.000Z","decision":"created","reason":"it is new",
		"values":{"title":"a"},"diff":"-x\n+\u001b[2Jy\n","judgement":{"risk":"high"},"task":"todo:42"}`
)

// expectWords runs a command line, and looks for each text in what it wrote, whatever the widths of the columns.
func expectWords(t *testing.T, line, stdin string, status int, texts ...string) {
	t.Helper()
	got := invoke(line, stdin)
	written := strings.Join(strings.Fields(got.stdout+got.stderr), " ")
	for _, text := range texts {
		if got.status != status || !strings.Contains(written, text) {
			t.Errorf("duly %s: want status %d and %q, got %d and:\n%s%s", line, status, text, got.status, got.stdout, got.stderr)
		}
	}
}

func TestScanRequests(t *testing.T) {
	server := newMockServer(t, map[string]string{"GET /v1/scans/overdue": overdueScan})
	for line, want := range map[string]string{
		"scan run overdue": `POST /v1/scans/overdue/run {}`,
		"scan run overdue --business-date 2027-03-01 --full --accept-empty": `POST /v1/scans/overdue/run {"business_date":"2027-03-01",` +
			`"full":true,"accept_empty":true}`,
		"scan run --dry-run overdue --limit 5": `POST /v1/scan-trials ` +
			`{"document":{"action":{"target":"todo"},"kind":"Scan","name":"overdue","source":"shop"},"limit":5}`,
		"scan findings overdue --run 7 --key a --decision failed": `GET /v1/scans/overdue/findings?decision=failed&key=a&run=7 `,
		"scan explain overdue a/b":                                `GET /v1/scans/overdue/explain?key=a%2Fb `,
		"task list --scan overdue":                                `GET /v1/tasks?scan=overdue `,
		"task cancel --scan overdue":                              `POST /v1/cancellations {"scan":"overdue"}`,
		"replay --scan overdue":                                   `POST /v1/replays {"scan":"overdue"}`,
		"ledger --scan overdue":                                   `GET /v1/ledger?scan=overdue `,
		"task add a --target t --after-parameter timeout:x:y": `POST /v1/tasks {"id":"a","target":"t",` +
			`"after_parameter":{"name":"timeout","key":"x:y"}}`,
	} {
		server.expectRequest(t, line, "", want)
	}
}

func TestWrongScanCallsSendNothing(t *testing.T) {
	server := newMockServer(t, nil)
	for line, want := range map[string]string{
		"scan run":                                           "NAME is missing",
		"scan run -f scan.yaml":                              "go with --dry-run",
		"scan run a --dry-run --wait":                        "for a real run",
		"scan findings a --run 0":                            "a run's id",
		"scan findings a --decision x":                       "choose created",
		"scan explain a":                                     "KEY is missing",
		"parameter set a":                                    "at least one VALUE",
		"parameter set a 1 2":                                "given twice",
		"serve --allow-files scan.go":                        "is not a folder",
		"task add --target t --after 1s --after-parameter p": "none of the others",
	} {
		expectWords(t, line, "", exitUsage, want)
	}
	if sent := server.last().line; sent != "" {
		t.Errorf("sent %s", sent)
	}
}

func TestWaitingFollowsItsOwnRun(t *testing.T) {
	newMockServer(t, map[string]string{
		"GET /v1/scans/a/findings?decision=failed&limit=10&run=7": `{"items":[{"key":"9","error":"it is broken"}]}`,
		"POST /v1/scans/a/run": `{"id":7,"state":"scheduled"}`,
		"POST /v1/scans/b/run": `{"id":7,"state":"running"}`,
		"GET /v1/scans/a/runs?limit=1000": `{"items":[{"id":8,"state":"running"},
			{"id":7,"business_date":"2027-03-01","state":"delivered","coverage":"complete","scanned":9,"matched":3,"created":2,
			"failed":1,"delivery":{"due":2,"open":2}}]}`,
		"GET /v1/scans/b/runs?limit=1000": `{"items":[{"id":7,"state":"dead","coverage":"none","stopped_because":"no such table"}]}`,
	})
	expectWords(t, "scan run a", "", exitOK, "State: scheduled", "duly scan runs a")
	expectWords(t, "scan run a --wait", "", exitOK, "9 scanned, 3 matched, 2 created, 0 deduplicated, 1 failed", "Delivery: 2 open",
		"--run 7 --decision failed")
	expectWords(t, "scan run b --wait", "", exitFailure, "run 7 is dead: no such table")
	expectWords(t, "scan runs a --all", "", exitOK, "RUN BUSINESS DATE", "7 2027-03-01 delivered complete 9 3 2 0 0 1 2 open")
}

func TestADryRunTakesOneScanFromAFile(t *testing.T) {
	const file = "kind: Source\nname: shop\n---\nkind: Scan\nname: a\nwhen: x\n"
	const two = file + "---\nkind: Scan\nname: b\n"
	server := newMockServer(t, map[string]string{"POST /v1/scan-trials": `{"coverage":"complete","scanned":5,"matched":1,"created":1,
		"findings":[{"key":"42","decision":"previewed","action":{"target":"todo"}}]}`})
	expectWords(t, "scan run --dry-run -f -", file, exitOK, `Would send: {"target":"todo"}`, "5 scanned", "nothing was stored or sent")
	expectWords(t, "scan run --dry-run -f - b", two, exitOK, "Key: 42")
	if sent := server.last().body; sent != `{"document":{"kind":"Scan","name":"b"}}` {
		t.Errorf("sent %s", sent)
	}
	expectWords(t, "scan run --dry-run -f -", two, exitFailure, "name one: a or b")
	expectWords(t, "scan run --dry-run -f - c", two, exitFailure, "no definition with kind: Scan and name: c")

	newMockServer(t,
		map[string]string{"POST /v1/scan-trials": `422 {"detail":"x","errors":[{"field":"document.when","message":"is wrong"}]}`})
	expectWords(t, "scan run --dry-run -f -", file, exitFailure, "stdin:6: when: is wrong")
}

func TestAJudgementIsShownApartFromTheFacts(t *testing.T) {
	newMockServer(t, map[string]string{
		"GET /v1/scans/a/findings": `{"items":[` + judgedFinding + `,{"key":"43","erased":true,"judgement_error":"timed out"}]}`,
		"GET /v1/scans/a/explain?key=42": `{"key":"42","acted":true,"matches":false,"reason":"it is done","values":{"n":1},` +
			`"action_error":"HTTP 500","finding":` + judgedFinding + `}`,
	})
	expectWords(t, "scan findings a", "", exitOK, `Facts: {"title":"a"}`, `-x +\x1b[2Jy`, `judgement, not a fact: {"risk":"high"}`,
		"Facts: erased", "No judgement: timed out")
	expectWords(t, "scan explain a 42", "", exitOK, "Acted on: yes Matches now: no Why: it is done", `Values now: {"n":1}`,
		"Action's error: HTTP 500", "in run 7, by version 2")
}

func TestSettingAParameterKeepsItsOtherValues(t *testing.T) {
	server := newMockServer(t, map[string]string{
		"GET /v1/parameters/timeout": timeoutParameter, "PUT /v1/parameters/timeout": `{"version":4}`,
		"GET /v1/parameters/n": `{"version":3,"type":"integer","values":{"default":9007199254740993}}`,
		"PUT /v1/parameters/n": `{"version":3}`,
	})
	for _, c := range []struct{ line, says, values string }{
		{
			"parameter set timeout 45m presale=2h", "at version 4",
			`"min":"1m","name":"timeout","type":"duration","values":{"default":"45m","flash":"5m","presale":"2h"}`,
		},
		{"parameter set n a=-5 b=five", "already has", `{"a":-5,"b":"five","default":9007199254740993}`},
	} {
		expectWords(t, c.line, "", exitOK, c.says)
		if sent := server.last(); !strings.Contains(sent.body, c.values) || sent.header.Get("If-Match") != `"3"` {
			t.Errorf("duly %s sent %s with %v", c.line, sent.body, sent.header)
		}
	}
}

func TestTablesOfScansAndWhatTheyUse(t *testing.T) {
	newMockServer(t, map[string]string{
		"GET /v1/sources":    `{"items":[{"name":"shop","version":1,"type":"postgres","writable":true,"zone":"UTC"}]}`,
		"GET /v1/models":     `{"items":[{"name":"local","version":1,"model":"small","url":"http://127.0.0.1:11434/v1"}]}`,
		"GET /v1/parameters": `{"items":[` + timeoutParameter + `]}`,
		"GET /v1/schedules":  `{"items":[{"name":"often","every":"1m","scan":"overdue"}]}`,
	})
	expectWords(t, "get sources", "", exitOK, "shop 1 postgres writable UTC")
	expectWords(t, "get models", "", exitOK, "local 1 small json_object http://127.0.0.1:11434/v1")
	expectWords(t, "get parameters", "", exitOK, "timeout 3 duration 1m 30m flash:5m")
	expectWords(t, "get schedules", "", exitOK, "every 1m scan overdue never")

	var scan wire.Definition
	if err := scan.UnmarshalJSON([]byte(overdueScan)); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(scanRow(scan, zone{}),
		"|"); got != "overdue|2|shop|task to todo|2027-03-01 01:00:00|delivered, partial, 1 failed|never" {
		t.Error(got)
	}
}

func TestAWaitShowsTheActionsThatFail(t *testing.T) {
	newMockServer(t, map[string]string{
		"POST /v1/scans/todos/run": `{"id":7,"state":"delivered","coverage":"complete","matched":1,` +
			`"created":1,"delivery":{"due":1,"open":1}}`,
		"GET /v1/scans/todos/runs?limit=1000": `{"items":[{"id":7,"state":"delivered","matched":1,"failed":1,` +
			`"delivery":{"due":1,"dead":1}}]}`,
		"GET /v1/scans/todos/findings?decision=failed&limit=10&run=7": `{"items":[{"key":"42","decision":"failed",` +
			`"error":"its action failed: owner is NULL"}]}`,
	})
	expectWords(t, "scan run todos --wait", "", 0, "0 created, 0 deduplicated, 1 failed", "42: its action failed: owner is NULL")
}
