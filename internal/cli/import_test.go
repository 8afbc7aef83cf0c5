package cli

import (
	"strings"
	"testing"
)

func TestAnImportStoresOnlyWhatWasAskedFor(t *testing.T) {
	const file, bad = "Ref,after,note\na,0s,x\nb,,y\n", `line 3: at: it is empty; fill it in, or remove the row`
	for _, c := range []struct {
		flags          string
		status         int
		stores         bool
		stdout, stderr string
	}{
		{"", 1, false, "Read \"Ref\" as id.\nKept in the payload: note.\n", bad + "\nduly: 1 of 2 rows cannot be imported, so nothing was stored"},
		{"--json", 1, false, `{"bad_rows":[{"line":3,"cause":"at: it is empty; fill it in, or remove the row"}],"rows":2,"created":1,`, "nothing was stored"},
		{"--skip-bad-rows --dry-run", 0, false, "1 task will be sent at once, since the time for that has passed.\nNothing was stored.", bad},
		{"--skip-bad-rows", 0, true, "2 rows: 1 new task, 1 bad and skipped.", "1 task will be sent at once"},
		{"--skip-bad-rows --json", 0, true, `"stored":1,"dry_run":false}`, "1 task will be sent at once"},
	} {
		server := newMockServer(t, map[string]string{
			"POST /v1/tasks/batch/check": `{"items": [{"effect": "created", "at_once": true}]}`, "POST /v1/tasks/batch": `{"created": 1}`,
		})
		got := invoke(strings.TrimSpace("task import - --target orders --column id=Ref "+c.flags), file)
		stored := server.last().line == "POST /v1/tasks/batch"
		if got.status != c.status || stored != c.stores || !strings.Contains(got.stdout, c.stdout) || !strings.Contains(got.stderr, c.stderr) {
			t.Errorf("%s: stored %t, %+v", c.flags, stored, got)
		}
	}
}
