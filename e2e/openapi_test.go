package e2e

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/store/storetest"
)

func TestTheOpenAPIDocumentDescribesTheServer(t *testing.T) {
	t.Parallel()
	n := newSite(t, storetest.SQLite).start()
	served := n.get("/openapi.json")
	document := decode[struct {
		OpenAPI    string
		Paths      map[string]map[string]struct{ OperationID string }
		Components struct{ Schemas map[string]json.RawMessage }
	}](served)
	equal(t, "version", document.OpenAPI, "3.1.0")
	equal(t, "a known operation", document.Paths["/v1/tasks"]["post"].OperationID, "createTask")
	for _, route := range []string{
		"put /v1/reminders/{id}", "get /v1/reminders/{id}", "get /v1/reminders", "post /v1/reminders/batch",
		"post /v1/reminders/{id}/done", "post /v1/reminders/{id}/cancel", "post /v1/reminders/{id}/snooze", "post /v1/reminders/{id}/read",
		"get /v1/inbox/{contact}", "post /v1/inbox/{contact}/read", "put /v1/contacts/{name}", "post /v1/targets/{name}/test",
		"put /v1/policies/{name}", "get /v1/policies/{name}/funnel", "post /v1/policies/{name}/replan", "post /v1/policy-trials",
		"put /v1/sources/{name}", "put /v1/scans/{name}", "put /v1/models/{name}", "put /v1/parameters/{name}", "post /v1/scan-trials",
		"post /v1/scans/{name}/run", "get /v1/scans/{name}/runs", "get /v1/scans/{name}/findings", "get /v1/scans/{name}/explain",
	} {
		if method, path, _ := strings.Cut(route, " "); document.Paths[path][method].OperationID == "" {
			t.Errorf("%s is not described", route)
		}
	}

	schema := func(name string) string { return string(document.Components.Schemas[name]) }
	contains(t, schema("NewTask"), `"additionalProperties":false`, `"enum":["high"`)
	contains(t, schema("Task"), `"x-extensible-enum":["scheduled"`)
	equal(t, "a reply is closed to new fields", strings.Contains(schema("Task"), `"additionalProperties":false`), false)

	references := regexp.MustCompile(`"\$ref":"([^"]*)"`).FindAllStringSubmatch(served.body, -1)
	if references == nil {
		t.Error("the document has no references")
	}
	for _, reference := range references {
		if document.Components.Schemas[strings.TrimPrefix(reference[1], "#/components/schemas/")] == nil {
			t.Errorf("%s leads nowhere", reference[1])
		}
	}
	for path, operations := range document.Paths {
		for method := range operations {
			route := strings.ToUpper(method) + " " + path
			r, err := n.try(route, "")
			must(t, err)
			if r.status == 405 || r.status >= 500 || strings.Contains(r.body, "no such route") {
				t.Errorf("%s: %d %s", route, r.status, r.body)
			}
		}
	}
}
