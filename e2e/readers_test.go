package e2e

import (
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

// storedText is all that a backup of the store holds.
func (n *node) storedText() string {
	n.site.t.Helper()
	return unzipBackup(n.site.t, n.get("/v1/backup").body)
}

// unzipBackup adds to a backup's text all that it holds in base64.
func unzipBackup(t *testing.T, backup string) string {
	t.Helper()
	unzipped, err := gzip.NewReader(strings.NewReader(backup))
	must(t, err)
	text, err := io.ReadAll(unzipped)
	must(t, err)
	for _, quoted := range regexp.MustCompile(`"[A-Za-z0-9+/]{16,}=*"`).FindAllString(string(text), -1) {
		blob, _ := base64.StdEncoding.DecodeString(strings.Trim(quoted, `"`)) // other text may look like one
		text = append(text, blob...)
	}
	return string(text)
}

func TestALinkIsShownOnlyToWhoeverMayUseIt(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start()
		n.call(http.StatusCreated, "PUT /v1/contacts/lin", `{"zone": "UTC"}`)
		n.policy("renewal", atOnce, `"body": "Finish it at {{ link }} today"`)
		n.await(n.remind("unseen", "renewal", `"lin"`).Steps[0].Task, wire.Delivered)
		n.as(n.newToken("colleague", wire.Viewer)).inbox("lin", "")
		n.duly("inbox", "lin", "--peek")
		equal(t, "unread after a colleague's look", n.reminder("unseen").InboxUnread, true)
		n.call(http.StatusOK, "POST /v1/reminders/unseen/cancel", "")
		link := n.told("a").Link
		token := path.Base(link)
		for _, role := range []wire.Role{wire.Viewer, wire.Editor} {
			m := n.as(n.newToken(string(role), role)).inbox("lin", "")[0]
			equal(t, "the link of a "+string(role), m.Link, "")
			contains(t, m.Body, "/r/******** today")
		}
		host := n.as(n.newToken("host", wire.Producer))
		equal(t, "the link of one who peeks", host.inbox("lin", "peek=true")[0].Link, "")
		equal(t, "the body that the host gets", host.inbox("lin", "")[0].Body, "Finish it at "+link+" today")
		stored := n.storedText()
		contains(t, stored, "Finish it at")
		lacks(t, stored, token)
		_, sealed, _ := strings.Cut(stored[strings.LastIndex(stored, "Finish it at http"):], "/r/")
		n.follow(link).call(http.StatusNotFound, "GET /r/"+sealed[:len(token)], "")
		n.follow(host.inbox("lin", "")[0].Link).press("verb=done")
		equal(t, "who finished it", n.reminder("a").FinishedBy, "lin")

		n.call(http.StatusNoContent, "DELETE /v1/contacts/lin", "")
		page := n.follow(link).call(http.StatusGone, "GET /r/"+token, "").body
		contains(t, page, "no longer with you", "已不再由您处理")
		lacks(t, page, "erp.example")
	})
}

func TestNoRecordKeepsALinkThatWasSent(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start()
		r := newReceiver(t, func(w http.ResponseWriter, d delivery) {
			w.Header().Set("Content-Type", "application/json")
			switch {
			case strings.Contains(d.body, "refused"):
				w.WriteHeader(http.StatusUnprocessableEntity)
			case strings.Contains(d.body, "later"):
				w.WriteHeader(http.StatusAccepted)
			}
			_, link, _ := strings.Cut(d.body, `"link":`)
			link, _, _ = strings.Cut(link, ",")
			_, _ = fmt.Fprintf(w, `{"echo": %s}`, strings.ReplaceAll(link, "/", `\/`))
		})
		n.target("next", r.url)
		n.target("echo", r.url, `"then": [{"target": "next"}]`)
		n.target("slow", r.url, `"completion": {"within": "1h"}`)
		n.call(http.StatusCreated, "PUT /v1/contacts/lin", `{"zone": "UTC"}`)
		n.policy("echo", atOnce, `"via": "echo"`)
		n.policy("slow", atOnce, `"via": "slow"`)
		n.policy("preview", atOnce, `"via": "echo", "preview": true`)
		linkIn := func(d delivery) string { return decode[wire.Message](reply{t: t, body: d.body}).Link }

		step := n.remind("taken", "echo", `"lin"`).Steps[0].Task
		contains(t, string(n.await(step, wire.Delivered).Result), `r\/********`)
		links := []string{linkIn(r.await(step, 1))}
		followUp := n.await(n.taskIDs("target=next")[0], wire.Delivered)
		equal(t, "the link that a follow-up sends", linkIn(r.await(followUp.ID, 1)), links[0])

		step = n.remind("refused", "echo", `"lin"`).Steps[0].Task
		contains(t, n.await(step, wire.Dead).Reason, "********")
		links = append(links, linkIn(r.await(step, 1)))

		step = n.remind("later", "slow", `"lin"`).Steps[0].Task
		links = append(links, linkIn(r.await(step, 1)))
		n.call(http.StatusOK, "POST "+taskPath(step)+"/complete", `{"ok": true, "result": `+r.await(step, 1).body+`}`)

		contains(t, string(n.await(n.remind("shown", "preview", `"lin"`).Steps[0].Task, wire.Previewed).Result), `/r/********"`)
		for _, link := range links {
			lacks(t, n.get("/v1/tasks").body+n.storedText()+n.output(), path.Base(link))
		}
	})
}

// restrictedPages serves the pages pay, whose title is Salaries, and trip. The first has a state, which is ada, nobody or hidden.
func restrictedPages(t *testing.T, state *atomic.Value) string {
	state.Store("ada")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pages := map[string]string{
			"/pay":  fmt.Sprintf(`{"id": "pay", "title": "Salaries", "readers": %q, "hidden": %t}`, state.Load(), state.Load() == "hidden"),
			"/trip": `{"id": "trip", "title": "Travel", "readers": "ada", "hidden": false}`,
		}
		pages["/all"] = "[" + pages["/pay"] + "," + pages["/trip"] + "]"
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(pages[r.URL.Path]))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// scanRestricted runs a scan with readers for each kind of action. All three tell ada, in her inbox.
func (n *node) scanRestricted(url string) {
	n.site.t.Helper()
	n.call(http.StatusCreated, "PUT /v1/contacts/ada", `{"zone": "UTC"}`)
	n.call(http.StatusCreated, "PUT /v1/sources/wiki", fmt.Sprintf(`{"type": "http", "url": %q}`, url))
	n.call(http.StatusCreated, "PUT /v1/targets/note", `{"type": "inbox", "then": [{"target": "inbox"}]}`)
	n.policy("review", `"steps": [{"before": "365d"}, {"overdue": "1d"}]`)
	for name, action := range map[string]string{
		"tasks": `"target": "note", "id": "note-{{ key }}", "labels": {"about": "{{ item.title }}"}, "payload": {"to": "ada", ` +
			`"title": "{{ item.title }}"}`,
		"digests": `"digest": {"via": "inbox", "to": "ada", "line": "{{ item.title }}"}`,
		"reminders": `"reminder": {"id": "{{ key }}", "policy": "review", "due_at": "` + nextMonth().Format("2006-01-02") +
			`", "zone": "UTC", "to": "ada", "title": "{{ item.title }}", "data": "{{ item }}"}`,
	} {
		n.call(http.StatusCreated, "PUT /v1/scans/"+name, `{"source": "wiki", "key": "id", "readers": "item.readers",
			"request": {"path": "/all", "items": "body", "item": "/{{ key }}", "hidden": "item.hidden"}, "action": {`+action+`}}`)
		n.scanOnce(name)
	}
	eventually(n.site.t, "ada's messages", func() bool { return len(n.taskIDs("state=delivered&target=inbox")) == 5 })
}

func TestWhatAScanWithReadersFoundIsForOperators(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n, state := s.start(), new(atomic.Value)
		n.scanRestricted(restrictedPages(t, state))
		roles := map[wire.Role]caller{}
		for _, role := range []wire.Role{wire.Viewer, wire.Editor, wire.Producer, wire.Operator} {
			roles[role] = n.as(n.newToken(string(role), role))
		}
		operator, producer := roles[wire.Operator], roles[wire.Producer]
		delete(roles, wire.Operator)
		for _, place := range []string{"/v1/scans/tasks/findings", "/v1/scans/tasks/explain?key=pay"} {
			contains(t, operator.get(place).body, "Salaries")
			for _, c := range roles {
				contains(t, c.call(http.StatusForbidden, "GET "+place, "").body, "readers", "operator")
			}
		}
		expectWithheld := func() {
			t.Helper()
			for _, place := range []string{
				"/v1/tasks", "/v1/tasks/note-pay", "/v1/reminders", "/v1/reminders/pay", "/v1/inbox/ada?peek=true",
			} {
				contains(t, operator.get(place).body, "Salaries")
				for _, c := range roles {
					contains(t, c.get(place).body, `"restricted":true`)
					lacks(t, c.get(place).body, "Salaries")
				}
			}
			equal(t, "what a viewer can count", roles[wire.Viewer].taskIDs(""), operator.taskIDs(""))
			equal(t, "what a label tells a viewer", roles[wire.Viewer].taskIDs("label=about:Salaries"), nil)
			lacks(t, roles[wire.Viewer].get("/v1/inbox/ada").body, "Salaries")
			contains(t, producer.get("/v1/inbox/ada").body, "Salaries")
		}
		expectWithheld()
		own := reminderJSON("pay", "review", nextMonth(), `"ada"`)
		for route, body := range map[string]string{
			"PATCH /v1/tasks/note-pay": `{"target": "inbox"}`, "PUT /v1/tasks/note-pay": taskJSON("note-pay", "inbox", "1h"),
			"POST /v1/imports/tasks/check": batchJSON(taskJSON("note-pay", "inbox", "1h")), "PUT /v1/reminders/pay": own,
			"POST /v1/reminders/batch/check":   `{"reminders": [` + own + `]}`,
			"POST /v1/imports/reminders/check": `{"reminders": [` + own + `]}`,
		} {
			contains(t, producer.call(http.StatusForbidden, route, body).body, "readers")
		}
		lacks(t, producer.call(http.StatusOK, "POST /v1/reminders/pay/snooze", "").body, "Salaries")
		producer.remind("own", "review", `"ada"`)
		equal(t, "a reminder of its own", producer.reminder("own").Restricted, false)

		contains(t, n.duly("delete", "scan", "reminders", "--dry-run"), "0 waiting tasks and 2 open reminders")
		contains(t, n.duly("delete", "scan", "reminders"), "Cancelled with it: 0 waiting tasks and 2 open reminders")
		contains(t, n.duly("delete", "scan", "tasks"), "is deleted")
		n.call(http.StatusNoContent, "DELETE /v1/scans/digests", "")
		equal(t, "their states", fmt.Sprint(n.reminder("pay").State, n.reminder("own").State),
			fmt.Sprint(wire.ReminderCancelled, wire.ReminderOpen))
		expectWithheld()
	})
}

func TestAHiddenItemLeavesNothingInTheStore(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n, state := s.start(), new(atomic.Value)
		n.scanRestricted(restrictedPages(t, state))
		var page linkPage
		for _, m := range n.inbox("ada", "") {
			if m.Reminder == "pay" {
				page = n.follow(m.Link)
			}
		}
		contains(t, page.get(page.path).body, "Salaries")
		state.Store("nobody")
		contains(t, page.call(http.StatusGone, "GET "+page.path, "").body, "no longer with you")
		contains(t, n.storedText(), "Salaries")

		state.Store("hidden")
		for _, name := range []string{"tasks", "digests", "reminders"} {
			n.scanOnce(name)
		}
		lacks(t, n.storedText()+n.get("/v1/tasks").body, "Salaries")
		page.call(http.StatusGone, "GET "+page.path, "")
		r := n.reminder("pay")
		equal(t, "its reminder", fmt.Sprint(r.State, " ", r.Title, " ", len(r.Data)), "cancelled pay 0")
		contains(t, n.get("/v1/inbox/ada").body, `- pay\n- Travel`, `"erased":true`)
	})
}
