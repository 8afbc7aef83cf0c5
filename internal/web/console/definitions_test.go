package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

// escapes wants no element that a user's text made.
func (p page) escapes() {
	p.t.Helper()
	if strings.Contains(p.body, "<script>") {
		p.t.Errorf("markup got into %s", p.place)
	}
}

func refusingReceiver(t *testing.T) string {
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "<script>no such order", http.StatusBadRequest)
	}))
	t.Cleanup(receiver.Close)
	return receiver.URL
}

func TestATargetIsShownWithoutItsSecretsAndTested(t *testing.T) {
	s := start(t)
	operator, viewer := s.as(wire.Operator), s.as(wire.Viewer)
	viewer.get("/targets").is(http.StatusOK, "Add a target for your own service")
	viewer.get("/sources").is(http.StatusOK, "No sources yet")
	viewer.get("/models").is(http.StatusOK, "No models yet")
	url := refusingReceiver(t)
	s.apply(fmt.Sprintf(`{"kind": "Target", "name": "orders", "type": "http", "url": "%s/?token=hush-hush",
		"headers": {"X-Key": "hush-hush"}, "paused": true,
		"then": [{"target": "inbox", "payload": {"title": "<script>\""}}]}`, url),
		fmt.Sprintf(`{"kind": "Source", "name": "crm", "type": "http", "url": "%s/crm", "headers": {"X-Key": "hush-hush"}}`, url),
		fmt.Sprintf(`{"kind": "Model", "name": "judge", "url": "%s/v1", "model": "<script>", "api_key": "hush-hush"}`, url))
	must(s.api.CreateTask(t.Context(), wire.NewTask{Target: "orders", After: "0s"}))

	operator.get("/targets").is(http.StatusOK, `action="targets/orders/resume"`, `action="targets/inbox/pause"`, `target=orders`)
	operator.get("/targets/orders").is(http.StatusOK, "1 waiting", "headers.X-Key", "secret, and not shown",
		"then[0].target", `href="targets/inbox"`, "Send a test").lacks("hush-hush").escapes()
	operator.get("/targets/inbox").is(http.StatusOK, "See its tasks").lacks("1 waiting")
	operator.post("/targets/orders").is(http.StatusOK, "Test message: refused", "<script>no such order").escapes()
	operator.post("/targets/inbox", "to", "lin").is(http.StatusOK, "Test message: accepted", `value="lin"`)
	operator.get("/targets/none").is(http.StatusNotFound)
	viewer.get("/targets/orders").is(http.StatusOK, "paused").lacks("Send a test", `role="switch"`)
	viewer.post("/targets/orders").is(http.StatusForbidden)
	for place, text := range map[string]string{
		"/sources": url + "/crm", "/sources/crm": "secret, and not shown", "/models": "<script>", "/models/judge": "api_key",
	} {
		viewer.get(place).is(http.StatusOK, text).lacks("hush-hush").escapes()
	}
}

func TestAnAdminRoutesTheAlerts(t *testing.T) {
	s := start(t)
	admin, operator := s.as(wire.Admin), s.as(wire.Operator)
	s.apply(fmt.Sprintf(`{"kind": "Target", "name": "chat", "type": "http", "url": %q}`, refusingReceiver(t)),
		`{"kind": "Alert", "name": "own", "metric": "backlog", "threshold": 5, "target": "chat", "except": ["<script>"],
			"runbook": "https://wiki.example.com/a"}`)
	operator.get("/alerts").is(http.StatusOK, "Nobody is being told.",
		"under 95% of what was expected in the last 5 minutes, for 1 minute.",
		"Target chat has over 5 tasks due and not ended, apart from a passing flood that its rate will reach in time (except <script>).",
		`href="runbooks/missed"`, `href="https://wiki.example.com/a"`, `href="checklist"`).
		lacks(`name="via"`, "Send a test", "%!").escapes()
	operator.post("/alerts", "via", "chat").is(http.StatusForbidden)
	admin.post("/alerts", "version", "0", "via", "nowhere", "owner", "Lin").
		is(http.StatusUnprocessableEntity, `name="via" required aria-invalid="true"`, `value="nowhere"`, `value="Lin"`)
	admin.post("/alerts", "version", "0", "via", "chat").is(http.StatusOK, "Send a test").lacks("Nobody is being told.")

	s.apply(`{"kind": "Alert", "name": "default", "via": "chat", "repeat": "2h"}`)
	route := []string{"via", "chat", "fallback", "inbox", "to", "lin", "owner", `<script>"`}
	admin.post("/alerts", append(route, "version", "0")...).is(http.StatusPreconditionFailed, `name="version" value="2"`, `value="lin"`).
		escapes()
	admin.post("/alerts", append(route, "version", "2")...).is(http.StatusOK).escapes()
	s.stores(wire.KindAlert, "default", `"repeat":"2h"`, `"fallback":"inbox"`)

	operator.post("/alerts/missed/test").
		is(http.StatusOK, "notice bad", "chat refused", "no such order", "inbox accepted", "has missed a task in the last 1 day").escapes()
	back := operator.post("/alerts/missed/acknowledge", "next", "alerts/missed").
		is(http.StatusOK, "That was not done")
	if back.place != "/alerts/missed" {
		t.Errorf("ended at %s", back.place)
	}
	operator.get("/alerts/default").is(http.StatusOK, "It watches nothing").lacks(`role="switch"`).escapes()
	operator.with("duly_language", "zh").get("/alerts").is(http.StatusOK, "某个目标最近 5 分钟的送达率低于 95%，持续 1 分钟。").lacks("%!")
}

func TestACalendarShowsItsYear(t *testing.T) {
	s := start(t)
	viewer := s.as(wire.Viewer)
	s.apply(`{"kind": "Calendar", "name": "shop", "extends": "cn-workdays", "holidays": ["2025-03-03"]}`)
	viewer.get("/calendars").is(http.StatusOK, `href="calendars/cn-workdays"`, "built in", `href="calendars/shop"`)
	viewer.get("/calendars/cn-workdays?year=2025").is(http.StatusOK, "248 working days", `title="weekend worked">26<`).
		lacks("/versions", "does not know")
	viewer.get("/calendars/shop?year=2025").is(http.StatusOK, "247 working days", "calendars/shop/versions")
	viewer.get("/calendars/shop?year=2400").is(http.StatusOK, "does not know the holidays of 2400")
	viewer.get("/calendars/shop?year=soon").is(http.StatusBadRequest, "Give a year")
	viewer.get("/calendars/none").is(http.StatusNotFound)
}

func TestTheAuditLogIsInWords(t *testing.T) {
	s := start(t)
	s.apply(`{"kind": "Parameter", "name": "note", "type": "text", "values": {"default": "a, b from c to d", "old": "x"}}`)
	s.apply(`{"kind": "Parameter", "name": "note", "type": "text", "values": {"default": "<script>", "new": "y"}}`)
	must(s.api.PauseTarget(t.Context(), "inbox"))
	must(s.api.CreateTask(t.Context(), wire.NewTask{Target: "inbox", After: "1h", Payload: []byte(`{"to": "lin", "title": "Hello"}`)}))
	must(s.api.CancelTasks(t.Context(), wire.Bulk{Filter: wire.Filter{Target: "inbox"}}))
	viewer := s.as(wire.Viewer)
	viewer.get("/audit").is(http.StatusOK, `changed parameter <a href="parameters/note">`,
		`href="parameters/note/versions">version 2`, "paused target", "created token", "Role: viewer",
		`values.default from "a, b from c to d" to "<script>", values.new set to "y", values.old removed (it was "x")`,
		`<a href="tasks?target=inbox">tasks in bulk`).
		lacks(`href="access`).escapes()
	viewer.get("/audit?kind=Target").is(http.StatusOK, "paused target").lacks("changed parameter")
	viewer.get("/audit?name=note").is(http.StatusOK, "changed parameter").lacks("paused target")
	viewer.get("/audit?kind=Target&name=note").is(http.StatusOK, "No entry matches")
	viewer.with("duly_language", "zh").get("/audit").is(http.StatusOK, "修改了参数", `old 已删除（原为 "x"）`, "角色：查看者", "取消了").lacks("%!")
}
