package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/tool/importer"
)

func TestAnImportListsWhatChangesAndWhatHasGone(t *testing.T) {
	newMockServer(t, map[string]string{
		"GET /v1/imports?kind=tasks&limit=1000": `{"items": [{"name": "orders"}]}`, "POST /v1/imports": `{}`,
		"GET /v1/imports/orders?kind=tasks": `{"rows": 2}`,
		"POST /v1/imports/tasks/check": `{"items": [{"effect": "updated", "stored": {"id": "a", "import": "orders",
			"open": true}, "changes": [
			{"field": "at", "old": "2099-03-01T23:59:59.999Z", "new": "2099-03-09T09:00:00.000Z", "outcome": "taken"}]}]}`,
		"POST /v1/imports/search":            `{"items": [{"id": "b", "open": true, "due_at": "2099-04-01T23:59:59.999Z"}]}`,
		"POST /v1/imports/tasks?name=orders": `{"updated": 1}`, "POST /v1/imports/gone": `{"cancelled": 1}`,
	})
	const command, file = "task import - --target t --zone UTC --name orders", "id,at\na,2099-03-09 09:00\n"
	got := invoke(command, file)
	for _, want := range []string{
		"at     2099-03-01  2099-03-09 09:00:00 +00:00  takes the sheet's", "b   -      2099-04-01", "and kept: 1 row",
	} {
		if got.status != exitFailure || !strings.Contains(got.stdout, want) ||
			!strings.Contains(got.stderr, "give --update to take the changes") {
			t.Errorf("no %q in %+v", want, got)
		}
	}
	var result struct {
		importer.Done
		Changes []importer.Change
		Gone    []importer.Gone `json:"gone_rows"`
		Count   int             `json:"gone"`
	}
	got = invoke(command+" --update --cancel-gone --json", file)
	err := json.Unmarshal([]byte(got.stdout), &result)
	if err != nil || result.Done != (importer.Done{Stored: 1, Cancelled: 1}) || len(result.Changes) != 1 || len(result.Gone) != 1 ||
		result.Count != 1 {
		t.Errorf("%v: %+v", err, got)
	}
}
