package target_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	httptarget "github.com/duly-scheduler/duly/internal/connector/target/http"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/wire"
)

var kind = target.Kind{Types: map[string]func() target.Settings{"http": httptarget.New}}

const everything = `{"type": "http", "url": "http://lin:hunter2@127.0.0.1/a?token=hunter3", "method": "PUT",
	"headers": {"X-Token": "Bearer hunter4"}, "secret": ["whsec_hunter55", "whsec_hunter66"], "rate": "5/s", "concurrency": 2,
	"timeout": "1s", "retry": {"attempts": 3}, "idempotent": false, "completion": {"within": "1h"}, "preview": true,
	"guard": {"url": "http://lin:hunter7@127.0.0.1/g", "headers": {"X-Key": "hunter8"}},
	"then": [{"target": "next", "when": "result.ok", "after": "1m", "payload": {"n": 9007199254740993, "id": "{{ id }}"}}]}`

func with(fields string) string { return `{"type": "http", "url": "http://127.0.0.1", ` + fields + `}` }

func TestCheckNamesTheField(t *testing.T) {
	for document, want := range map[string]string{
		`{"type": "ftp"}`:  "type: must be http",
		`{"type": "http"}`: "url: ",
		with(`"timeot": "1s"`): "timeot: is not a known field; " +
			"use url, method, headers, secret, success, proxy, tls, rate",
		with(`"method": "HEAD"`):                                    "method: ",
		with(`"secret": 7`):                                         "secret: must be text",
		with(`"secret": "********"`):                                "secret: is masked",
		with(`"secret": "${secret.NONE}"`):                          "secret: the server has no secret NONE",
		with(`"rate": "fast"`):                                      "rate: ",
		with(`"concurrency": 0`):                                    "concurrency: ",
		with(`"timeout": "0s"`):                                     "timeout: ",
		with(`"retry": {"attempts": 1001}`):                         "retry.attempts: ",
		with(`"guard": {}`):                                         "guard.url: ",
		with(`"completion": {}`):                                    "completion.within: ",
		with(`"preview": "result.ok"`):                              "preview: ",
		with(`"then": [{}]`):                                        "then[0].target: ",
		with(`"then": [{"target": "a", "payload": "{{ id"}]`):       "then[0].payload: ",
		with(`"then": [{"target": "a", "payload": "${secret.A}"}]`): "then[0].payload: cannot use a secret",
	} {
		if _, _, err := kind.Check("default", []byte(document), nil); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", document, err, want)
		}
	}
}

func TestShowHidesEverySecret(t *testing.T) {
	checked, references, err := kind.Check("default", []byte(everything), nil)
	if err != nil || len(references) != 1 || references[0].Name != "next" {
		t.Fatalf("got %v, %v", references, err)
	}
	if shown, err := kind.Show(checked); strings.Contains(string(shown), "hunter") || !strings.Contains(string(shown), "9007199254740993") {
		t.Errorf("got %s, %v", shown, err)
	}
}

func FuzzSavingWhatWasShownChangesNothing(f *testing.F) {
	for _, seed := range []string{
		everything, with(`"preview": "false"`), with(`"then": [{"target": "a", "payload": null}]`), `null`, `{}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, document string) {
		checked, _, err := kind.Check("default", []byte(document), nil)
		if err != nil {
			return
		}
		shown, err := kind.Show(checked)
		if err != nil {
			t.Fatal(err)
		}
		if again, _, err := kind.Check("default", shown, checked); string(again) != string(checked) {
			t.Errorf("%s became %s, %v", checked, again, err)
		}
	})
}

// connect returns a connection whose receiver and guard both give one answer.
func connect(t *testing.T, status int, body string) *target.Connection {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	document := fmt.Appendf(nil, `{"type": "http", "url": %q, "headers": {"A": "Bearer hunter2"}, "guard": {"url": %[1]q}}`, server.URL)
	connection, err := kind.Connect(&target.Target{Definition: &catalog.Definition{Namespace: "default", Document: document}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(connection.Close)
	return connection
}

func TestAReplyIsMadeFitToStore(t *testing.T) {
	for _, c := range []struct {
		status               int
		body, detail, result string
	}{
		{200, " { \"n\": 9007199254740993 }\n", "HTTP 200", `{ "n": 9007199254740993 }`},
		{200, "\ufeff{}", "HTTP 200", `{}`},
		{200, `{"echo": "hunter2"}`, "HTTP 200", `{"echo": "********"}`},
		{200, `OK`, "HTTP 200", ""},
		{200, `"\u0000"`, "HTTP 200", `"\u0000"`},
		{200, "\"\xff\"", "HTTP 200", ""},
		{200, strings.Repeat("[", 65) + strings.Repeat("]", 65), "HTTP 200", ""},
		{500, "a\x00b\xff\nBearer hunter2", "HTTP 500: a b\ufffd ********", ""},
		{500, strings.Repeat("时", 200), "HTTP 500: " + strings.Repeat("时", 163) + "…", ""},
	} {
		if got := connect(t, c.status, c.body).Send(t.Context(), target.Delivery{}); got.Detail.String() != c.detail ||
			string(got.Result) != c.result {
			t.Errorf("%q: got %q and %q", c.body, got.Detail, got.Result)
		}
	}
}

func TestAGuardThatFailsIsNeitherYesNorNo(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		want   wire.Outcome
	}{
		{200, `{"proceed": true}`, ""},
		{200, "\ufeff" + `{"proceed": true, "other": 1}`, ""},
		{200, `{"proceed": false, "reason": "paid"}`, wire.OutcomeSkipped},
		{200, `{}`, wire.OutcomeFailed},
		{200, `{"code": 500, "msg": "no database", "proceed": false}`, wire.OutcomeFailed},
		{200, `{"code": 404, "msg": "no such order", "success": true, "proceed": false}`, wire.OutcomeSkipped},
		{200, `{"proceed": "no"}`, wire.OutcomeFailed},
		{410, `{"proceed": false}`, wire.OutcomeFailed},
	} {
		connection := connect(t, c.status, c.body)
		if proceed, got := connection.Ask(t.Context(), connection.Guard(), wire.Task{}, target.Delivery{}); got.Kind != c.want ||
			proceed != (c.want == "") {
			t.Errorf("%d %s: got %v, %+v", c.status, c.body, proceed, got)
		}
	}
}
