package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

type badRequest struct {
	route, body string
	status      int
	// names is what the problem must mention: the field, if one is at fault.
	names string
}

func nested(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }
func quoted(size int) string   { return `"` + strings.Repeat("x", size-2) + `"` }

func labels(count int) string {
	var pairs []string
	for i := range count {
		pairs = append(pairs, fmt.Sprintf(`"k%d": "v"`, i))
	}
	return `"labels": {` + strings.Join(pairs, ",") + "}"
}

func badRequests() []badRequest {
	const create, batch, edit, save = "POST /v1/tasks", "POST /v1/tasks/batch", "PATCH /v1/tasks/kept", "PUT /v1/targets/bad"
	with := func(field string) string { return `{"target": "hook", "after": "1h", ` + field + "}" }
	timed := func(fields string) string { return `{"target": "hook", ` + fields + "}" }
	target := func(field string) string { return `{"type": "http", "url": "http://127.0.0.1:9000", ` + field + "}" }
	good := taskJSON("beside-a-bad-one", "hook", "1h")
	return []badRequest{
		{create, with(`"id": "a\u0000"`), 422, "id"},
		{create, with(`"id": "a\n"`), 422, "id"},
		{create, with("\"id\": \"a\xff\""), 400, "id"},
		{create, with(`"id": "duly:mine"`), 422, "id"},
		{create, with(`"id": ` + quoted(wire.MaxIDBytes+3)), 422, "id"},
		{create, with("\"payload\": \"\xc3\x28\""), 400, "payload"},
		{create, with(`"labels": {"a": "\ud800"}`), 400, "labels.a"},
		{create, with(`"payload": ` + quoted(wire.MaxPayloadBytes+1)), 413, "payload"},
		{create, with(`"payload": ` + quoted(1<<20)), 413, "payload"},
		{create, with(`"payload": ` + nested(wire.MaxJSONDepth+1)), 422, "payload"},
		{create, with(`"payload": ` + nested(20_000)), 422, "payload"},
		{create, with(labels(wire.MaxLabels + 1)), 422, "labels"},
		{create, with(`"labels": {"a\u0000": "b"}`), 422, "labels"},
		{create, with(`"labels": {"a": 1}`), 422, "labels.a"},
		{create, with(`"priority": "urgent"`), 422, "priority"},
		{create, with(`"expires_after": "-1s"`), 422, "expires_after"},
		{create, with(`"colour": "red"`), 422, "colour"},
		{create, with(`"after": "2h"`), 400, "after"},
		{create, with(`"at": "2099-01-01T00:00:00Z"`), 422, "after"},
		{create, timed(`"at": "2099-02-30T09:00:00Z"`), 422, "at:"},
		{create, timed(`"at": "2099-02-30 09:00", "zone": "UTC"`), 422, "at:"},
		{create, timed(`"at": "2099-03-01 09:00"`), 422, "zone"},
		{create, timed(`"at": "2099-03-01 09:00", "zone": "Mars/Olympus"`), 422, "zone"},
		{create, timed(`"at": "2099-03-01 09:00", "zone": "Local"`), 422, "zone"},
		{create, timed(`"at": "9999-01-01T00:00:00Z"`), 422, "at:"},
		{create, timed(`"after": "9223372036854775808s"`), 422, "after"},
		{create, timed(`"after": "40000d"`), 422, "after"},
		{create, timed(`"after": 60`), 422, "after"},
		{create, `{"target": "nowhere", "after": "1h"}`, 422, "target"},
		{create, "", 422, "target"},
		{create, "null", 422, "target"},
		{create, "[]", 400, "object"},
		{create, `{"target": `, 400, "JSON"},
		{create, good + good, 400, "JSON"},
		{batch, batchJSON(good, timed(`"at": "tomorrow"`)), 422, "tasks[1].at"},
		{batch, batchJSON(good, taskJSON("b", "nowhere", "1h")), 422, "tasks[1].target"},
		{batch, batchJSON(slices.Repeat([]string{timed(`"after": "1h"`)}, wire.MaxBatchTasks+1)...), 413, "tasks"},
		{batch, batchJSON(with(`"payload": ` + quoted(wire.MaxBatchBytes))), 413, "32 MiB"},
		{edit, "{}", 422, "empty"},
		{edit, `{"target": "nowhere"}`, 422, "target"},
		{"PUT /v1/tasks/one", taskJSON("another", "hook", "1h"), 422, "id"},
		{"GET /v1/tasks/a%00", "", 422, "id"},
		{"GET /v1/tasks/a%FF", "", 422, "id"},
		{"GET /v1/tasks?limit=1001", "", 422, "limit"},
		{"GET /v1/tasks?cursor=nonsense", "", 422, "cursor"},
		{"GET /v1/tasks?state=asleep", "", 422, "state"},
		{"GET /v1/tasks?label=a:%00", "", 422, "label"},
		{"GET /v1/tasks?stat=dead", "", 400, "stat"},
		{"GET /v1/ledger?from=2099-02-30T00:00:00Z", "", 422, "from"},
		{"GET /v1/audit?name=%FF", "", 422, "name"},
		{"GET /v1/nothing", "", 404, "route"},
		{"POST //v1/tasks", good, 404, "slash"},
		{"PUT /v1/tasks//kept", timed(`"after": "1h"`), 404, "slash"},
		{"POST /v1/cancellations", `{"dry_run": false}`, 422, "filter"},
		{"POST /v1/cancellations", `{"state": [], "label": [], "zone": "UTC"}`, 422, "filter"},
		{"POST /v1/replays", "{}", 422, "filter"},
		{"POST /v1/tasks/kept/resolve", `{"as": "fine"}`, 422, "as:"},
		{"POST /v1/tasks/kept/complete", "{}", 422, "ok"},
		{"POST /v1/tokens", `{"name": "x", "role": "root"}`, 422, "role"},
		{"POST /v1/namespaces", `{"name": "../x"}`, 422, "name"},
		{"POST /v1/apply", `{"documents": [null]}`, 422, "documents[0]"},
		{save, `{"type": "pigeon"}`, 422, "type"},
		{save, target(`"rate": "fast"`), 422, "rate"},
		{save, target(`"concurrency": 0`), 422, "concurrency"},
		{save, target(`"retry": {"attempts": 9007199254740993}`), 422, "retry.attempts"},
		{save, target(`"retry": {"tries": 3}`), 422, "retry.tries"},
		{save, target(`"headers": {"X-A": "a\r\nb"}`), 422, "headers.X-A"},
		{save, target(`"secret": "${secret.MISSING}"`), 422, "DULY_SECRET_MISSING"},
		{save, target(`"secret": "********"`), 422, "secret"},
		{save, target(`"preview": "1 +"`), 422, "preview"},
		{save, target(`"then": [{"target": "bad"}]`), 422, "then[0].target"},
	}
}

func TestBadInputIsNamedAndHarmsNobody(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start()
		n.target("hook", newReceiver(t, nil).url)
		kept := n.add("kept", "hook", "1h")
		// The server refuses an oversized body unread, which a client still writing it could take for a broken connection.
		polite := n.with("Expect", "100-continue")
		requests := badRequests()
		for i, bad := range requests {
			var bystander sync.WaitGroup
			bystander.Go(func() {
				if r, err := n.try("POST /v1/tasks", taskJSON(fmt.Sprint("good-", i), "hook", "1h")); err != nil || r.status != 201 {
					t.Errorf("a good request beside %s: %v, %s", bad.route, err, r.body)
				}
			})
			r, err := polite.try(bad.route, bad.body)
			bystander.Wait()
			if err != nil || r.status != bad.status || r.header.Get("Content-Type") != "application/problem+json" ||
				!strings.Contains(decode[wire.Problem](r).Detail, bad.names) {
				t.Errorf("%s %.100q: want %d naming %q, got %d %.300s (%v)",
					bad.route, bad.body, bad.status, bad.names, r.status, r.body, err)
			}
		}
		equal(t, "tasks", len(n.taskIDs("state=scheduled")), len(requests)+1)
		equal(t, "the task that was there", n.task("kept"), kept)
		equal(t, "audit entries", len(list[wire.AuditEntry](n.caller, "/v1/audit?")), 1)
		lacks(t, n.output(), `"level":"ERROR"`)
	})
}

func TestInputAtTheLimitsIsAccepted(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		r, n := newReceiver(t, nil), s.start()
		n.target("hook", r.url)
		n.add("large", "hook", "0s", `"payload": `+quoted(wire.MaxPayloadBytes), labels(wire.MaxLabels))
		equal(t, "bytes", len(r.await("large", 1).body), wire.MaxPayloadBytes)
		tasks := slices.Repeat([]string{`{"target": "hook", "after": "36500d"}`}, wire.MaxBatchTasks)
		tasks[0] = taskJSON("deep", "hook", "1h", `"payload": `+nested(wire.MaxJSONDepth))
		equal(t, "created", decode[wire.TaskBatchResult](n.call(200, "POST /v1/tasks/batch", batchJSON(tasks...))).Created,
			wire.MaxBatchTasks)
	})
}
