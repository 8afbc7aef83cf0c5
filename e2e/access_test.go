package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestRoles(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start()
		const calendar = `{"kind": "Calendar", "name": "x"}`
		routes := []struct {
			roles  []wire.Role
			routes []string // a body may follow the path
		}{
			{wire.Roles(), []string{
				"GET /v1/tasks", "GET /v1/tasks/x", "GET /v1/ledger", "GET /v1/targets", "GET /v1/targets/x/versions", "GET /v1/audit",
				"GET /v1/namespace",
				"GET /v1/schedules", "GET /v1/schedules/x", "GET /v1/schedules/x/runs", "POST /v1/schedule-trials", "GET /v1/calendars",
				"GET /v1/reminders", "GET /v1/reminders/x", "GET /v1/inbox/x", "GET /v1/policies", "GET /v1/policies/x/funnel",
				"GET /v1/contacts",
				"GET /v1/sources", "GET /v1/scans", "GET /v1/scans/x/runs", "GET /v1/scans/x/findings", "GET /v1/scans/x/explain?key=1",
				"GET /v1/models", "GET /v1/parameters",
			}},
			{[]wire.Role{wire.Producer, wire.Operator, wire.Admin}, []string{
				"POST /v1/tasks", "POST /v1/tasks/batch", "POST /v1/tasks/batch/check", "PUT /v1/tasks/x", "PATCH /v1/tasks/x",
				"POST /v1/tasks/x/cancel",
				"POST /v1/tasks/x/run", "POST /v1/tasks/x/retry", "POST /v1/tasks/x/resend", "POST /v1/tasks/x/complete",
				"PUT /v1/reminders/x", "POST /v1/reminders/batch", "POST /v1/reminders/batch/check", "POST /v1/reminders/x/done",
				"POST /v1/reminders/x/cancel",
				"POST /v1/reminders/x/snooze", "POST /v1/reminders/x/read", "POST /v1/inbox/x/read",
			}},
			{[]wire.Role{wire.Operator, wire.Admin}, []string{
				"POST /v1/replays", "POST /v1/cancellations", "POST /v1/resolutions",
				"POST /v1/tasks/x/resolve", "POST /v1/targets/x/pause", "POST /v1/targets/x/resume",
				"POST /v1/schedules/x/run", "POST /v1/schedules/x/backfill", "POST /v1/schedules/x/pause", "POST /v1/schedules/x/resume",
				"POST /v1/scans/x/run",
			}},
			{[]wire.Role{wire.Editor, wire.Operator, wire.Admin}, []string{
				"PUT /v1/calendars/x", "DELETE /v1/calendars/x", "POST /v1/calendars/x/rollback",
				`POST /v1/apply {"documents": [` + calendar + `]}`,
				"PUT /v1/policies/x", "DELETE /v1/policies/x", "POST /v1/policies/x/rollback", "POST /v1/policies/x/replan",
				"POST /v1/policy-trials",
				"PUT /v1/contacts/x", "DELETE /v1/contacts/x",
			}},
			{[]wire.Role{wire.Admin}, []string{
				"PUT /v1/targets/x", "DELETE /v1/targets/x", "POST /v1/targets/x/rollback", "PUT /v1/schedules/x",
				"DELETE /v1/schedules/x", "POST /v1/schedules/x/rollback",
				`POST /v1/apply {"documents": [` + calendar + `, {"kind": "Schedule", "name": "x"}]}`,
				`POST /v1/apply {"documents": [{"kind": "Target", "name": "x"}]}`,
				"PUT /v1/sources/x", "DELETE /v1/sources/x", "PUT /v1/scans/x", "DELETE /v1/scans/x", "POST /v1/scans/x/rollback",
				"POST /v1/scan-trials",
				"PUT /v1/models/x", "DELETE /v1/models/x", `POST /v1/apply {"documents": [{"kind": "Scan", "name": "x"}]}`,
				"GET /v1/tokens", "POST /v1/tokens", "DELETE /v1/tokens/x", "GET /v1/namespaces", "POST /v1/namespaces",
				"PATCH /v1/namespace", "GET /debug/pprof/heap",
				"GET /v1/users", "POST /v1/users", "GET /v1/users/x", "PATCH /v1/users/x", "DELETE /v1/users/x", "POST /v1/sign-in-links",
			}},
		}
		for _, role := range wire.Roles() {
			token := n.newToken(string(role), role)
			for _, group := range routes {
				for _, request := range group.routes {
					route, body := request, ""
					if i := strings.Index(request, " {"); i >= 0 {
						route, body = request[:i], request[i:]
					}
					r, err := n.as(token).try(route, body)
					must(t, err)
					if r.status == 401 || r.status >= 500 || (r.status != 403) != slices.Contains(group.roles, role) {
						t.Errorf("%s as %s: %d %s", request, role, r.status, r.body)
					}
					n.as("").call(401, route, "")
				}
			}
			lacks(t, n.get("/v1/tokens").body+n.get("/v1/audit").body+n.output(), token)
			n.call(204, "DELETE /v1/tokens/"+string(role), "")
			n.as(token).call(401, "GET /v1/tasks", "")
		}
		for _, path := range []string{"/healthz", "/readyz", "/openapi.json"} {
			n.as("").get(path)
		}
	})
}

func TestNamespacesAreApart(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		s.env = append(s.env, "DULY_SECRET_OURS="+signingKey, "DULY_SECRET__TEAM_B__KEY="+signingKey)
		ours, theirs, n := newReceiver(t, nil), newReceiver(t, nil), s.start()
		n.in("team-b").call(404, "GET /v1/tasks", "")
		n.call(201, "POST /v1/namespaces", `{"name": "team-b"}`)
		n.call(200, "POST /v1/namespaces", `{"name": "team-b"}`)
		team := n.as(n.in("team-b").newToken("lead", wire.Admin)).in("team-b")
		n.target("hook", ours.url)
		n.add("same-id", "hook", "1h", `"labels": {"k": "v"}`)
		n.newToken("our-token", wire.Viewer)

		team.in("default").call(403, "GET /v1/tasks", "")
		team.call(403, "POST /v1/namespaces", `{"name": "team-c"}`)
		for _, route := range []string{
			"GET /v1/tasks/same-id", "POST /v1/tasks/same-id/cancel", "GET /v1/targets/hook", "DELETE /v1/tokens/our-token",
		} {
			team.call(404, route, "")
		}
		team.call(422, "POST /v1/tasks", taskJSON("x", "hook", "0s"))
		team.call(422, "PUT /v1/targets/hook", `{"type": "http", "url": "`+theirs.url+`", "secret": "${secret.OURS}"}`)
		lacks(t, team.get("/v1/audit").body+team.get("/v1/tokens").body+team.get("/v1/tasks?label=k:v").body, "hook", "our-token")

		team.target("hook", theirs.url)
		team.add("same-id", "hook", "0s")
		team.await("same-id", wire.Delivered)
		team.call(200, "POST /v1/cancellations", `{"label": "k:v"}`)
		equal(t, "their requests and ours", []int{len(theirs.got("same-id")), len(ours.got("same-id"))}, []int{1, 0})
		equal(t, "our task", n.task("same-id").State, wire.Scheduled)
		equal(t, "our deliveries", decode[wire.Ledger](n.get("/v1/ledger")).Delivered, 0)
	})
}

func TestNamespacesHaveTheirOwnRemindersAndInboxes(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start()
		n.defineLadder()
		ours := n.told("lease")
		n.call(201, "POST /v1/namespaces", `{"name": "team-b"}`)
		team := n.as(n.in("team-b").newToken("lead", wire.Admin)).in("team-b")

		team.get("/v1/targets/inbox")
		for _, route := range []string{
			"GET /v1/reminders/lease", "POST /v1/reminders/lease/done", "GET /v1/policies/renewal/funnel", "GET /v1/contacts/lin",
		} {
			team.call(404, route, "")
		}
		team.call(422, "PUT /v1/reminders/lease", reminderJSON("lease", "renewal", nextMonth(), `{"name": "lin"}`))
		lacks(t, team.get("/v1/reminders").body+team.get("/v1/inbox/lin").body, "lease")
		team.call(204, "POST /v1/inbox/lin/read", `{"ids": ["`+ours.ID+`"]}`)

		team.defineLadder()
		team.follow(team.told("lease").Link).press("verb=done")
		equal(t, "their reminder and ours", []wire.ReminderState{team.reminder("lease").State, n.reminder("lease").State},
			[]wire.ReminderState{"done", "open"})
		equal(t, "their messages", len(team.inbox("lin", "")), 1)
		equal(t, "our messages", n.inbox("lin", ""), []wire.InboxMessage{ours})
	})
}
