package console_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// shop defines the target orders, whose receiver answers with the status that is returned. Its guard always agrees.
func (s *site) shop() *atomic.Int64 {
	var status atomic.Int64
	status.Store(http.StatusOK)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/guard" {
			w.WriteHeader(int(status.Load()))
		}
		_, _ = fmt.Fprint(w, `{"proceed": true}`)
	}))
	s.t.Cleanup(receiver.Close)
	s.apply(fmt.Sprintf(`{"kind": "Target", "name": "orders", "type": "http", "url": %q, "guard": {"url": "%[1]s/guard"}}`, receiver.URL))
	return &status
}

// until asks for a page again and again, as its script does, until it has a text.
func (v *visitor) until(place, text string) page {
	v.t.Helper()
	for tick, end := time.Tick(20*time.Millisecond), time.After(time.Minute); ; {
		if p := v.get(place); strings.Contains(p.body, text) {
			return p
		}
		select {
		case <-tick:
		case <-end:
			return v.get(place).is(http.StatusOK, text)
		}
	}
}

// linkTo returns the place of the first link that matches.
func (p page) linkTo(pattern string) string {
	p.t.Helper()
	match := regexp.MustCompile(`(?:href|action)="(` + pattern + `[^"]*)"`).FindStringSubmatch(p.body)
	if match == nil {
		p.t.Fatalf("%s has no link to %s", p.place, pattern)
	}
	return "/" + strings.NewReplacer("&amp;", "&", "&#43;", "+").Replace(match[1])
}

func TestATaskIsMadeEditedAndCancelled(t *testing.T) {
	s := start(t)
	s.shop()
	v := s.as(wire.Producer).with("duly_zone", "Asia/Shanghai")
	const id, place = "../a b?<i>", "?id=..%2Fa+b%3F%3Ci%3E"
	form := []string{"id", id, "target", "order", "at", "2090-03-01 09:00", "payload", "{\"n\":\r\n 1.0}", "labels", "shop: a\r\n"}
	v.post("/new/task", form...).is(422, `value="order"`, `name="target" required aria-invalid`, "2090-03-01 09:00")
	form[3] = "orders"
	made := v.post("/new/task", form...).is(200, "The task is made.", "Made by producer", "2090-03-01 09:00:00 <small>UTC+8")
	if strings.Contains(made.body, "<i>") {
		t.Error("the id became markup")
	}
	v.get("/search?q=shop:a").is(200, id)
	v.get("/search?q="+url.QueryEscape(id)).is(200, "What happened")
	v.get("/search?q=nothing").is(200, "Nothing has that id")

	must(s.api.EditTask(t.Context(), id, wire.TaskEdit{At: "2090-03-01T01:00:00.250Z"}))
	edit := []string{
		"version", "1", "target", "orders", "at", "2090-03-01 09:00:00", "payload", "{\"n\":\r\n 1.0}",
		"labels", "shop:a", "priority", "high",
	}
	v.post("/task/edit"+place, edit...).is(412, "Someone else has changed this", `value="high" selected`)
	edit[1] = "2"
	v.post("/task/edit"+place, edit...).is(200, "Edited by producer")
	task := must(s.api.Task(t.Context(), id))
	if task.DueAt.String() != "2090-03-01T01:00:00.250Z" || string(task.Payload) != "{\"n\":\n 1.0}" || task.Priority != wire.High {
		t.Errorf("the task is %+v", task)
	}
	s.as(wire.Viewer).get("/task" + place).lacks("Run now")
	s.as(wire.Editor).post("/task/cancel" + place).is(403)
	v.post("/task/cancel"+place).is(200, "Cancelled by producer", "It was withdrawn.")
	v.post("/task/run"+place).is(200, "That was not done")
	v.get("/task").is(404)
}

func TestFromAnAlertToTheReplay(t *testing.T) {
	s := start(t)
	answer := s.shop()
	v := s.as(wire.Operator)
	v.get("/").is(200, "Nothing is being missed", "nobody would be told")
	answer.Store(http.StatusGone)
	for i := range 3 {
		must(s.api.CreateTask(t.Context(), wire.NewTask{
			ID: fmt.Sprint("o", i), Target: "orders", After: "0s", Payload: json.RawMessage(`{}`),
		}))
	}
	overview := v.until("/", "Target orders: 3 missed").is(200, "1 alert is firing", "nobody has been told")
	v.get("/task?id=o1").is(200, "It did not arrive", "The guard said to go ahead.", "Attempt 1: refused", "HTTP 410")
	v.get(strings.TrimPrefix(must(s.api.Status(t.Context())).Alerts[0].Link, s.url)).is(200, "o0", "o2")
	v.get("/runbooks/missed").is(200, "<h1>Tasks were missed</h1>")
	v.get("/runbooks/..%2Fembed").is(404)

	s.as(wire.Producer).post("/alerts/missed/acknowledge").is(403)
	v.post(overview.linkTo("alerts/missed/ack"), "subject", "orders").is(200, "acknowledged by operator")
	confirm := v.get(v.get(overview.linkTo(`attention\?`)).is(200, "o0").linkTo(`replay\?`)).is(200, "Replay 3 tasks?")
	s.as(wire.Viewer).post(confirm.linkTo(`replay\?`), "total", "3").is(403)
	answer.Store(http.StatusOK)
	v.until(v.post(confirm.linkTo(`replay\?`), "total", "3").is(200).place, "The replay is done")
	if ledger := must(s.api.Ledger(t.Context(), wire.LedgerQuery{})); ledger.Delivered != 3 {
		t.Errorf("the ledger is %+v", ledger)
	}
	v.get("/attention").is(200, "Nothing needs attention")
	v.get(v.until("/", "Nothing is being missed").linkTo(`tasks\?[^"]*state=delivered`)).is(200, "o0", "o1", "o2")
}

func TestAFilterThatCannotBeReadIsMarked(t *testing.T) {
	v := start(t).as(wire.Viewer)
	for _, path := range []string{"/tasks", "/attention"} {
		v.get(path+"?from=soon").is(422, `value="soon"`, `name="from" aria-invalid`)
		v.get(path+"?target=none").is(422, `name="target" aria-invalid`)
	}
}

func TestPreferencesAndNamespacesBehindAProxy(t *testing.T) {
	s := start(t)
	must(s.api.CreateNamespace(t.Context(), wire.NewNamespace{Name: "shop"}))
	proxy := httptest.NewServer(http.StripPrefix("/duly", httputil.NewSingleHostReverseProxy(must(url.Parse(s.url)))))
	t.Cleanup(proxy.Close)
	viewer := s.as(wire.Viewer)
	v := (&site{t, proxy.URL + "/duly", s.api}).stranger().with("duly_session", adminToken)

	chosen := v.post("/preferences", "language", "zh", "zone", "Asia/Kolkata", "theme", "dark", "next", "?namespace=shop")
	chosen.is(200, `lang="zh-Hans" data-theme="dark"`, "UTC+5:30", "tasks?namespace=shop", "duly --namespace shop task add")
	if chosen.place != "/duly/?namespace=shop" {
		t.Errorf("it led to %s", chosen.place)
	}
	v.get("/runbooks/backlog").is(200, `<base href="../">`, "任务积压", `href="runbooks/delivery_ratio"`)
	v.post("/preferences", "zone", "Mars/Olympus").is(200, "没有这个时区", "Asia/Kolkata")
	for _, next := range []string{"https://example.com/", "//example.com", `\\example.com`, " /x"} {
		if place := v.post("/preferences", "next", next).place; place != "/duly/" {
			t.Errorf("%q led to %s", next, place)
		}
	}
	viewer.get("/tasks?namespace=shop").is(403)
	viewer.get("/?namespace=shop").is(403)
	viewer.get("/search?q=a&namespace=shop").is(403)
}
