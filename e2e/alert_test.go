//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/feature/alert"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// alertLease has alerts evaluated every second.
const alertLease = "--lease=3s"

// alertRoute is an http target that alerts go through.
type alertRoute struct{ *receiver }

func (c caller) newAlertRoute(name string, script func(http.ResponseWriter, delivery)) alertRoute {
	c.t.Helper()
	route := alertRoute{newReceiver(c.t, script)}
	route.lead.Store(int64(24 * time.Hour))
	c.target(name, route.url)
	return route
}

// routeAlertsToChat sends all of a namespace's alerts to a route that accepts them.
func (c caller) routeAlertsToChat() alertRoute {
	c.t.Helper()
	chat := c.newAlertRoute("chat", nil)
	c.call(http.StatusCreated, "PUT /v1/alerts/default", `{"via": "chat"}`)
	return chat
}

// about returns an alert's messages so far.
func (r alertRoute) about(alert string) []wire.AlertMessage {
	return each(r.got("duly:alert:"+alert), func(d delivery) (m wire.AlertMessage) {
		must(r.t, json.Unmarshal([]byte(d.body), &m))
		return m
	})
}

func (r alertRoute) titles(alert string) []string {
	return each(r.about(alert), func(m wire.AlertMessage) string { return m.Title })
}

// nth waits for an alert's nth message.
func (r alertRoute) nth(alert string, nth int) wire.AlertMessage {
	r.t.Helper()
	r.await("duly:alert:"+alert, nth)
	return r.about(alert)[nth-1]
}

func (c caller) alertFirings(alert string) []wire.Firing {
	c.t.Helper()
	return slices.DeleteFunc(decode[wire.Status](c.get("/v1/status")).Alerts, func(f wire.Firing) bool { return f.Name != alert })
}

func (c caller) alertSubjects(alert string) []string {
	c.t.Helper()
	return each(c.alertFirings(alert), func(f wire.Firing) string { return f.Subject.Name })
}

// awaitAlert waits for a firing whose JSON holds a text.
func (c caller) awaitAlert(alert, text string) (found wire.Firing) {
	c.t.Helper()
	eventually(c.t, fmt.Sprintf("%s to fire with %s", alert, text), func() bool {
		return slices.ContainsFunc(c.alertFirings(alert), func(f wire.Firing) bool {
			shown, err := json.Marshal(f)
			must(c.t, err)
			found = f
			return strings.Contains(string(shown), text)
		})
	})
	return found
}

// provokeMissedAlert defines the target orders, which refuses everything, and has a task die there.
func (c caller) provokeMissedAlert() {
	c.t.Helper()
	c.target("orders", newReceiver(c.t, func(w http.ResponseWriter, _ delivery) { w.WriteHeader(http.StatusUnprocessableEntity) }).url)
	c.add("lost", "orders", "0s")
}

// obeyAlert runs the command that a firing gives.
func (n *node) obeyAlert(f wire.Firing) string {
	n.site.t.Helper()
	return n.duly(strings.Fields(f.Command)[1:]...)
}

func TestAScopedAlertCountsAndMendsOnlyItsOwnTasks(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		var mended atomic.Bool
		hook := newReceiver(t, func(w http.ResponseWriter, _ delivery) {
			if !mended.Load() {
				w.WriteHeader(http.StatusUnprocessableEntity)
			}
		})
		n := s.start(alertLease)
		chat := n.routeAlertsToChat()
		n.scanListing(newPagedListing(t, nil), hook, `"when": "item.id <= 3", `+taskPerItem)
		n.policy("leases", `"via": "hook"`, atOnce)
		n.call(http.StatusCreated, "PUT /v1/schedules/report", `{"target": "hook", "every": "30d"}`)
		scopes := []struct {
			kind, name string
			dead       int
		}{{"Policy", "leases", 2}, {"Schedule", "report", 1}, {"Scan", "late", 3}}

		n.add("of-nobody", "hook", "0s")
		n.remind("lease-1", "leases", `"lin"`)
		n.remind("lease-2", "leases", `"lin"`)
		n.duly("schedule", "run", "report")
		n.scanOnce("late")
		n.awaitAlert("missed", "Target hook: 7 missed")
		for _, scope := range scopes {
			n.call(http.StatusCreated, "PUT /v1/alerts/"+scope.name, fmt.Sprintf(`{"metric": "missed", %q: %q}`,
				strings.ToLower(scope.kind), scope.name))
		}

		mended.Store(true)
		for _, scope := range scopes {
			told := chat.nth(scope.name, 1)
			contains(t, told.Body, fmt.Sprintf("%s %s: %d missed in the last 1 day (%[3]d dead).", scope.kind, scope.name, scope.dead))
			link, err := url.Parse(told.URL)
			must(t, err)
			equal(t, "the tasks behind "+told.URL, len(n.taskIDs(link.RawQuery)), scope.dead)
		}
		for _, scope := range scopes {
			n.obeyAlert(chat.nth(scope.name, 1).Firings[0])
		}
		for _, scope := range scopes {
			equal(t, "the next message", chat.nth(scope.name, 2).Title, fmt.Sprintf("[Cleared] Duly %s: %s %[1]s", scope.name, scope.kind))
		}
		equal(t, "what is still dead", n.taskIDs("state=dead"), []string{"of-nobody"})
	})
}

func TestAnAlertThatReachesNobodySaysSo(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start(alertLease)
		contains(t, n.duly("status"), "nobody is being told of any alert", "duly alert route TARGET")
		contains(t, n.command("alert", "test").exits(1), "duly alert route TARGET")
		n.provokeMissedAlert()
		n.prints(`"level":"ERROR","msg":"alert firing, and nobody is being told"[^\n]*"alert":"missed"[^\n]*Target orders: 1 missed`)
		equal(t, "untold", n.awaitAlert("missed", "orders").Untold, alert.NoRoute)
		contains(t, n.duly("status"), "Target orders: 1 missed", "nobody is being told")
		n.duly("watch", "--once")

		n.newAlertRoute("chat", func(w http.ResponseWriter, _ delivery) { w.WriteHeader(http.StatusForbidden) })
		n.duly("alert", "route", "chat")
		contains(t, n.awaitAlert("missed", `"untold":"chat: `).Untold, "403")
		contains(t, n.duly("status"), "403")
		contains(t, n.command("watch", "--once").exits(1), "Target orders: 1 missed", "No route accepts its message", "403")
		contains(t, n.command("alert", "test").exits(1), "403", "chat did not accept")

		n.duly("alert", "ack", "missed")
		n.duly("watch", "--once")
	})
}

func TestAnAlertIsRoutedTestedAcknowledgedAndPausedByCommand(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start(alertLease)
		chat, mail := n.newAlertRoute("chat", nil), n.newAlertRoute("mail", nil)
		n.call(http.StatusCreated, "PUT /v1/alerts/default", `{"repeat": "1s"}`)
		contains(t, n.command("alert", "route", "nowhere").exits(1), `no Target "nowhere"`)
		contains(t, n.duly("alert", "route", "chat", "--fallback", "mail", "--owner", "Payments"), "chat, or else mail")
		lacks(t, n.duly("status"), "nobody is being told")
		n.duly("alert", "test")
		equal(t, "the trials", append(chat.titles("default"), mail.titles("default")...),
			[]string{"[Test] Duly default", "[Test] Duly default"})
		contains(t, n.command("alert", "ack", "missed").exits(1), "is not firing")

		// The witness's repeats show that the other's have come due.
		n.call(http.StatusCreated, "PUT /v1/alerts/witness", `{"metric": "missed"}`)
		awaitRepeats := func(count int) { chat.nth("witness", len(chat.about("witness"))+count) }
		n.provokeMissedAlert()
		contains(t, chat.nth("missed", 2).Body, "Target orders: 1 missed", "Owner: Payments", n.url+"/runbooks/missed",
			"until: duly alert ack missed")
		if sent := chat.got("duly:alert:missed"); sent[0].id == sent[1].id {
			t.Error("a repeat has the first message's id, so a receiver would drop it")
		}
		contains(t, n.duly("alert", "ack", "missed"), "acknowledged for 1 subject")
		before := len(chat.about("missed"))
		if awaitRepeats(4); len(chat.about("missed")) > before+1 { // one may have been under way
			t.Error("it repeats though it is acknowledged")
		}

		before = len(chat.about("missed"))
		n.duly("alert", "pause", "missed")
		equal(t, "what fires while it is off", n.alertSubjects("missed"), nil)
		awaitRepeats(1)
		n.duly("alert", "resume", "missed")
		equal(t, "the first message since it was paused", chat.nth("missed", before+1).Title, "[Firing] Duly missed: Target orders")
		equal(t, "messages by the second route", mail.titles("missed"), nil)
	})
}

func TestAlertsKeepToRolesAndNamespaces(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		s.env = append(s.env, "DULY_SECRET__TEAM__KEY="+signingKey)
		n := s.start(alertLease)
		n.duly("namespace", "create", "team")
		team := n.in("team")
		ours, theirs := n.routeAlertsToChat(), team.routeAlertsToChat()
		team.provokeMissedAlert()
		told := theirs.nth("missed", 1)
		equal(t, "the title", told.Title, "[Firing] Duly team/missed: Target orders")
		contains(t, told.Body, "duly alert ack missed --namespace team")
		contains(t, told.URL, "namespace=team")

		equal(t, "what fires in default", n.alertSubjects("missed"), nil)
		n.call(http.StatusConflict, "POST /v1/alerts/missed/acknowledge", "{}")
		stranger := team.as(n.newToken("stranger", wire.Operator))
		stranger.call(http.StatusForbidden, "GET /v1/status", "")
		stranger.call(http.StatusForbidden, "POST /v1/alerts/missed/acknowledge", "{}")

		viewer := team.as(team.newToken("reader", wire.Viewer))
		for _, verb := range []string{"acknowledge", "test", "pause", "resume"} {
			viewer.call(http.StatusForbidden, "POST /v1/alerts/missed/"+verb, "")
		}
		equal(t, "who has acknowledged it", viewer.awaitAlert("missed", "orders").AcknowledgedBy, "")

		operator := team.newToken("on-call", wire.Operator)
		team.as(operator).call(http.StatusForbidden, "PUT /v1/alerts/default", `{}`)
		n.duly("alert", "ack", "missed", "--namespace", "team", "--token", operator)
		equal(t, "who has acknowledged it", viewer.awaitAlert("missed", "orders").AcknowledgedBy, "on-call")
		contains(t, team.get("/v1/audit").body, `"acknowledge"`)
		equal(t, "messages by default's route", ours.titles("missed"), nil)
	})
}

func TestABackupKeepsAlertsAndTheirFirings(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		flags := []string{alertLease, "--node=a", "--public-url=https://duly.example.com"}
		n := s.start(flags...)
		chat := n.routeAlertsToChat()
		n.duly("alert", "pause", "backlog")
		n.duly("delete", "alert", "lateness")
		n.provokeMissedAlert()
		n.awaitAlert("missed", `"told_via":"chat"`)
		n.duly("alert", "ack", "missed")
		alerts, firings := n.get("/v1/alerts").body, n.alertFirings("missed")
		n.duly("backup", "duly.backup")
		n.stop()

		if newRig(s).sharedStore() {
			s.db = storetest.SQLite(t)
		} else {
			s.db = storetest.Postgres(t)
		}
		s.run("duly", "restore", "duly.backup", "--db", s.db).exits(0)
		n = s.start(flags...)
		equal(t, "the alerts", n.get("/v1/alerts").body, alerts)
		equal(t, "the firings", n.alertFirings("missed"), firings)

		n.call(http.StatusOK, "PUT /v1/targets/orders", fmt.Sprintf(`{"type": "http", "url": %q, "secret": "${secret.KEY}"}`, chat.url))
		n.obeyAlert(firings[0])
		equal(t, "the second message", chat.nth("missed", 2).Title, "[Cleared] Duly missed: Target orders")
	})
}
