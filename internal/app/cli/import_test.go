package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/lib/manifest"
)

// newImportServer is a mock server to which nothing has been imported.
func newImportServer(t *testing.T, replies map[string]string) *mockServer {
	for _, line := range []string{
		"GET /v1/imports?kind=tasks&limit=1000", "GET /v1/imports?kind=reminders&limit=1000", "POST /v1/imports/search",
	} {
		replies[line] = `{"items": []}`
	}
	replies["POST /v1/imports"] = `{}`
	return newMockServer(t, replies)
}

func TestAnImportStoresOnlyWhatWasAskedFor(t *testing.T) {
	const file, bad = "Ref,after,note\na,0s,x\nb,,y\n", `line 3: at: it is empty; fill it in, or remove the row`
	for _, c := range []struct {
		flags          string
		status         int
		stores         bool
		stdout, stderr string
	}{
		{
			"", 1, false, "Read \"Ref\" as id.\nKept in the payload: note.\n",
			bad + "\nduly: 1 of 2 rows cannot be imported, so nothing was stored",
		},
		{
			"--json", 1, false,
			`{"bad_rows":[{"line":3,"cause":"at: it is empty; fill it in, or remove the row"}],"changes":[],"gone_rows":[],` +
				`"import":{"name":"sheet","new":true},"rows":2,"created":1,`, "nothing was stored",
		},
		{
			"--skip-bad-rows --dry-run", 0, false, "1 task will be sent at once, since the time for that has passed.\nNothing was stored.",
			bad,
		},
		{"--skip-bad-rows", 0, true, "2 rows: 1 new task, 1 bad and skipped.", "1 task will be sent at once"},
		{"--skip-bad-rows --json", 0, true, `"stored":1,"cancelled":0,"contacts_made":0,"dry_run":false}`, "1 task will be sent at once"},
	} {
		server := newImportServer(t, map[string]string{
			"POST /v1/imports/tasks/check":      `{"items": [{"effect": "created", "at_once": true}]}`,
			"POST /v1/imports/tasks?name=sheet": `{"created": 1}`,
		})
		got := invoke(strings.TrimSpace("task import - --target orders --column id=Ref "+c.flags), file)
		stored := server.last().line == "POST /v1/imports/tasks?name=sheet"
		if got.status != c.status || stored != c.stores || !strings.Contains(got.stdout, c.stdout) ||
			!strings.Contains(got.stderr, c.stderr) {
			t.Errorf("%s: stored %t, %+v", c.flags, stored, got)
		}
	}
}

func TestSkipPastIsOfferedOnlyWhereItHelps(t *testing.T) {
	newImportServer(t, map[string]string{
		"GET /v1/contacts?limit=1000":      `{"items": []}`,
		"POST /v1/imports/reminders/check": `{"items": [{"effect": "created", "at_once": true}]}`,
	})
	for due, helps := range map[string]bool{"2020-01-01": true, "2099-01-01": false} {
		got := invoke("reminder import - --policy p --zone UTC --dry-run", "id,due,to\na,"+due+",13800138000\n")
		if !strings.Contains(got.stdout, "will be sent at once") || strings.Contains(got.stdout, "--skip-past") != helps {
			t.Errorf("%s: %+v", due, got)
		}
	}
}

func TestAnImportSkipsThePastAndWarnsOfWhoCannotBeReached(t *testing.T) {
	newImportServer(t, map[string]string{
		"GET /v1/contacts?limit=1000": `{"items": []}`, "POST /v1/imports/reminders?name=sheet": `{"created": 1}`,
		"POST /v1/imports/reminders/check": `{"items": [{"effect": "created", "unreachable": "no address"}]}`,
	})
	got := invoke("reminder import - --policy p --zone UTC --skip-past", "id,due,to\na,2020-01-01,13800138000\nb,2099-01-01,13800138000\n")
	if got.status != exitOK || !strings.Contains(got.stdout, "2 rows: 1 new reminder, 1 in the past and skipped.") ||
		!strings.Contains(got.stdout, "There is no title column") ||
		!strings.Contains(got.stderr, "1 reminder will not reach everyone. The first is on line 3: no address.") {
		t.Errorf("%+v", got)
	}
}

func TestAnImportWarnsOfARoundedNumber(t *testing.T) {
	newImportServer(t, map[string]string{
		"POST /v1/imports/tasks/check": `{"items": [{"effect": "created"}]}`, "POST /v1/imports/tasks?name=sheet": `{"created": 1}`,
	})
	got := invoke("task import - --target orders", "id,after,order\na,1h,1.23E+17\n")
	if got.status != exitOK || !strings.Contains(got.stderr,
		`1 task will keep a number that may have lost digits. The first is on line 2: order: "1.23E+17" was turned`) {
		t.Errorf("%+v", got)
	}
}

func TestMissingContactsComeAsOneCommand(t *testing.T) {
	const refused = `{"errors": [{"field": "to", "message": "there is no such contact"}]}`
	newImportServer(t, map[string]string{
		"GET /v1/contacts?limit=1000": `{"items": []}`, "POST /v1/imports/reminders/check": `{"items": [` + refused + "," + refused + `]}`,
	})
	names := []string{"张　伟", "007", "Wu Li", `O'Neil "$HOME": duly x`, "a\nEND\nb\u3000\u202e"}
	to, _ := json.Marshal(names)
	got := invoke("reminder import - --policy p --zone UTC --namespace team",
		fmt.Sprintf(`{"id": "a", "due": "2099-01-01", "to": %s}`+"\n"+`{"id": "b", "due": "2099-01-01", "to": %[1]s}`, to))
	_, rest, _ := strings.Cut(got.stderr, "\nduly apply -f - --namespace team <<'END'\n")
	text, _, _ := strings.Cut(rest, "\nEND\n")
	set, err := manifest.Read("stdin", strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v: %+v", err, got)
	}
	var defined []string
	for _, document := range set.Documents() {
		var contact struct{ Kind, Name string }
		if json.Unmarshal(document, &contact) == nil && contact.Kind == "Contact" {
			defined = append(defined, contact.Name)
		}
	}
	if got.status != exitFailure || !slices.Equal(defined, []string{"张伟", "007", "Wu Li", "a", "END", "b"}) ||
		strings.Count(got.stderr, "No contact can be called") != 1 {
		t.Errorf("defines %q: %+v", defined, got)
	}
}

func TestASignalIsCalledAnInterruption(t *testing.T) {
	ctx, signal := context.WithCancelCause(t.Context())
	signal(errors.New("interrupt signal received"))
	cmd := new(cobra.Command)
	cmd.SetContext(ctx)
	for _, cause := range []error{ctx.Err(), context.Cause(ctx)} {
		var stderr strings.Builder
		status := (&app{stderr: &stderr}).exit(cmd, failure{fmt.Errorf("a.csv: %w", cause)})
		if status != exitFailure || stderr.String() != "duly: a.csv: interrupted\n" {
			t.Errorf("%d %q", status, stderr.String())
		}
	}
}
