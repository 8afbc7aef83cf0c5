package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/wire"
)

const awkwardPayload = "{ \"n\":9007199254740993,\n\t\"html\" : \"<&>\", \"price\": 1.10, \"name\": \"林\\u00e9\" }"

func TestADeliveryIsSignedAndExact(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		const trace = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
		r := newReceiver(t, func(w http.ResponseWriter, _ delivery) { _, _ = io.WriteString(w, `{"receipt":9007199254740993}`) })
		n := s.start()
		n.target("hook", r.url, `"headers": {"X-Team": "bookings"}`)
		task := n.with("traceparent", trace).add("a b/c+d", "hook", "300ms", `"payload": `+awkwardPayload)

		d := r.await(task.ID, 1)
		equal(t, "body", d.body, awkwardPayload)
		for name, want := range map[string]string{
			"Content-Type": "application/json", "Webhook-Id": task.DeliveryID, "Idempotency-Key": strconv.Quote(task.DeliveryID),
			"Duly-Task-Id": "a%20b%2Fc%2Bd", "Duly-Due-At": task.DueAt.String(), "Duly-Attempt": "1", "Traceparent": trace,
			"X-Team": "bookings",
		} {
			equal(t, name, d.header.Get(name), want)
		}
		task = n.await(task.ID, wire.Delivered)
		equal(t, "payload", string(task.Payload), awkwardPayload)
		equal(t, "result", string(task.Result), `{"receipt":9007199254740993}`)
		contains(t, n.get("/v1/tasks").body, awkwardPayload)
		contains(t, n.duly("task", "get", task.ID, "--json"), "9007199254740993", "<&>")
	})
}

func TestCreateEditAndReplace(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		r, n := newReceiver(t, nil), s.start()
		n.target("hook", r.url)
		n.add("a", "hook", "1h")
		n.call(409, "POST /v1/tasks", taskJSON("a", "hook", "2h"))

		unedited := n.with("If-Match", n.get("/v1/tasks/a").header.Get("ETag"))
		unedited.call(200, "PATCH /v1/tasks/a", `{"at": "2099-03-01 09:00", "zone": "Asia/Shanghai"}`)
		unedited.call(412, "PATCH /v1/tasks/a", `{"after": "0s"}`)
		unedited.call(412, "POST /v1/tasks/a/cancel", "")
		repeated := decode[wire.Task](n.call(200, "POST /v1/tasks", taskJSON("a", "hook", "1h")))
		equal(t, "due time", repeated.DueAt.String(), "2099-03-01T01:00:00.000Z")

		n.call(200, "POST /v1/tasks/a/run", "")
		first := n.await("a", wire.Delivered)
		for _, action := range []string{"cancel", "run", "retry"} {
			n.call(409, "POST /v1/tasks/a/"+action, "")
			n.call(404, "POST /v1/tasks/missing/"+action, "")
		}
		n.call(409, "PATCH /v1/tasks/a", `{"after": "1h"}`)
		n.call(200, "POST /v1/tasks/a/resend", "")
		if r.await("a", 2).id == first.DeliveryID {
			t.Error("a resend kept the delivery id")
		}
		n.await("a", wire.Delivered)
		n.call(200, "PUT /v1/tasks/a", `{"target": "hook", "after": "0s", "payload": 2}`)
		equal(t, "the rebooked payload", r.await("a", 3).body, "2")
		equal(t, "attempts", len(n.await("a", wire.Delivered).Attempts), 3)
		n.call(201, "PUT /v1/tasks/b", `{"target": "hook", "after": "1h"}`)

		n.call(409, "POST /v1/tasks/batch", batchJSON(taskJSON("c", "hook", "1h"), taskJSON("a", "hook", "3h")))
		batch := n.call(200, "POST /v1/tasks/batch", batchJSON(taskJSON("c", "hook", "1h"), taskJSON("a", "hook", "1h")))
		equal(t, "batch", decode[wire.TaskBatchResult](batch), wire.TaskBatchResult{Created: 1, Existing: 1})
		equal(t, "Allow", n.call(405, "DELETE /v1/tasks/a", "").header.Get("Allow"), "GET, PUT, PATCH")
	})
}

func TestAnyTextIsAnID(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		r, n := newReceiver(t, nil), s.start()
		n.target("hook", r.url)
		duly := client.New(n.url, adminToken)
		for _, id := range []string{
			"a/b", "a//b/", "100%", "%2F", " two words ", "预约-42", ".", "..", "../x", "batch", "x/cancel", "?#&+", "{id}", `'"\`,
			strings.Repeat("x", wire.MaxIDBytes), "//", "/",
		} {
			n.call(201, "PUT "+taskPath(id), `{"target": "hook", "after": "1h"}`)
			equal(t, "id", n.task(id).ID, id)
			_, err := duly.EditTask(t.Context(), id, wire.TaskEdit{After: "2h"})
			must(t, err)
			_, err = duly.RunTask(t.Context(), id)
			must(t, err)
			r.await(id, 1)
		}
	})
}

func TestListsAndBulkCancellation(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		r, n := newReceiver(t, nil), s.start()
		n.target("even", r.url)
		n.target("odd", r.url)
		for i, id := range strings.Split("abcde", "") {
			n.call(201, "PUT /v1/tasks/"+id,
				fmt.Sprintf(`{"target": %q, "at": "2099-01-0%dT00:00:00Z", "labels": {"shop": "s:%d", "all": "yes"}}`,
					[]string{"even", "odd"}[i%2], i+1, i/3))
		}
		matched := func(body string) int {
			return decode[wire.BulkResult](n.call(200, "POST /v1/cancellations", body)).Matched
		}
		equal(t, "dry run", matched(`{"label": "all:yes", "dry_run": true}`), 5)
		equal(t, "cancelled", matched(`{"target": "odd", "label": "shop:s:0"}`), 1)
		for query, want := range map[string]string{
			"limit=1": "abcde", "limit=5": "abcde", "target=even&limit=2": "ace", "state=cancelled": "b", "state=scheduled&limit=2": "acde",
			"label=shop:s:1&label=all:yes&limit=1": "de", "label=shop:s": "",
			"from=2099-01-02T00:00:00Z&to=2099-01-04T08:00:00+08:00": "bc", "from=2099-01-04%2008:00&zone=Asia/Shanghai": "de",
		} {
			equal(t, query, strings.Join(n.taskIDs(query), ""), want)
		}
		equal(t, "an empty list", n.get("/v1/tasks?state=dead").body, `{"items":[]}`+"\n")
		ledger := decode[wire.Ledger](n.get("/v1/ledger?from=2099-01-01T00:00:00Z&to=2099-02-01T00:00:00Z"))
		equal(t, "due, open and cancelled", []int64{ledger.Due, ledger.Open, ledger.Cancelled}, []int64{5, 4, 1})
	})
}

func TestOutcomesAndTheirRemedies(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		// A task's payload is the status that its first request gets; 0 drops the connection.
		r := newReceiver(t, func(w http.ResponseWriter, d delivery) {
			if status, _ := strconv.Atoi(d.body); d.nth == 1 && status == 0 {
				panic(http.ErrAbortHandler)
			} else if d.nth == 1 {
				w.WriteHeader(status)
				_, _ = io.WriteString(w, "not text: \x00\xff")
			}
		})
		guard := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"proceed": false, "reason": "paid"}`)
		}))
		defer guard.Close()
		n := s.start()
		n.target("next", r.url, `"rate": "50/s"`)
		n.target("hook", r.url, `"retry": {"backoff": "10ms"}`, `"idempotent": false`, `"completion": {"within": "1h"}`,
			`"then": [{"target": "next", "when": "id == 'accepted'", "payload": 200}]`)
		n.target("guarded", r.url, `"guard": {"url": "`+guard.URL+`"}`)
		n.target("paused", r.url, `"paused": true`)
		n.target("preview", r.url, `"preview": true`)
		for _, c := range []struct {
			id, target, payload string
			ends                wire.State
		}{
			{"failed", "hook", "500", wire.Delivered}, {"throttled", "hook", "429", wire.Delivered},
			{"refused", "hook", "410", wire.Dead}, {"replayed", "hook", "422", wire.Dead}, {"lost", "hook", "0", wire.Unconfirmed},
			{"accepted", "hook", "202", wire.Running}, {"needless", "guarded", "200", wire.Skipped},
			{"held", "preview", "200", wire.Previewed},
		} {
			n.add(c.id, c.target, "0s", `"payload": `+c.payload)
			n.await(c.id, c.ends)
		}
		n.add("late", "paused", "0s", `"expires_after": "50ms"`)
		n.await("late", wire.Expired)
		contains(t, n.task("needless").Reason, "paid")
		equal(t, "the retry's id", r.await("failed", 2).id, r.await("failed", 1).id)

		eventually(t, "the 202 to be recorded", func() bool { return len(n.task("accepted").Attempts) == 1 })
		n.call(409, "POST /v1/tasks/accepted/cancel", "")
		n.call(200, "POST /v1/tasks/accepted/complete", `{"ok": true, "result": 7}`)
		equal(t, "follow-ups", len(n.taskIDs("target=next")), 1)
		n.call(200, "POST /v1/tasks/lost/resolve", `{"as": "retry"}`)
		n.call(200, "POST /v1/tasks/refused/retry", "")
		equal(t, "replayed", decode[wire.BulkResult](n.call(200, "POST /v1/replays", `{"state": "dead"}`)).Matched, 1)
		for _, id := range []string{"accepted", "lost", "refused", "replayed"} {
			equal(t, "the delivery id of "+id, n.await(id, wire.Delivered).DeliveryID, r.await(id, 1).id)
		}
		ledger := decode[wire.Ledger](n.get("/v1/ledger?target=hook"))
		equal(t, "due and delivered", []int64{ledger.Due, ledger.Delivered}, []int64{6, 6})
	})
}
