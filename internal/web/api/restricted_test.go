package api_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// waitUntilDead returns the task as the admin reads it.
func (n *node) waitUntilDead(id string) wire.Task {
	n.t.Helper()
	for range 1500 {
		if task, err := n.admin.Task(n.t.Context(), id); err == nil && task.State == wire.Dead {
			return task
		}
		time.Sleep(20 * time.Millisecond)
	}
	n.t.Fatalf("the task %s is not dead", id)
	return wire.Task{}
}

func TestWhatAScanWithReadersFoundIsForOperators(t *testing.T) {
	n := start(t)
	outside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/hook" {
			http.Error(w, "hush is refused", http.StatusUnprocessableEntity)
			return
		}
		_, _ = io.WriteString(w, `[{"id": "1", "text": "hush", "owner": "lin"}]`)
	}))
	defer outside.Close()
	n.call("PUT /v1/sources/wiki", `{"type": "http", "url": "`+outside.URL+`"}`).is(http.StatusCreated)
	n.call("PUT /v1/targets/hook", `{"type": "http", "url": "`+outside.URL+`/hook"}`).is(http.StatusCreated)
	n.call("PUT /v1/scans/watch", `{"source": "wiki", "request": {"path": "/pages", "items": "body"}, "key": "id",
		"readers": "[item.owner]",
		"action": {"target": "hook", "id": "page-{{ item.id }}",
		"payload": {"to": "lin", "text": "{{ item.text }}"}}}`).is(http.StatusCreated)
	must(n.admin.RunScan(t.Context(), "watch", wire.ScanRunRequest{}))

	whole := n.waitUntilDead("page-1")
	if whole.Restricted || whole.ReasonCode == "" || !strings.Contains(whole.Reason, "hush") {
		t.Errorf("the admin reads %+v", whole)
	}
	producer := "Bearer " + n.tokenOf(wire.Producer)
	for _, request := range []string{"GET /v1/tasks/page-1", "GET /v1/tasks?target=hook"} {
		body := n.call(request, "", "Authorization", producer).is(http.StatusOK).body
		if !strings.Contains(body, `"restricted":true`) || strings.Contains(body, "hush") || strings.Contains(body, `_code"`) {
			t.Errorf("%s gives a producer %s", request, body)
		}
	}
	n.call("GET /v1/scans/watch/findings", "", "Authorization", producer).isRefused(http.StatusForbidden, "restricted.findings")
	n.call("PATCH /v1/tasks/page-1", `{"target": "inbox"}`, "Authorization", producer).isRefused(http.StatusForbidden, "restricted.task")
}
