package compat

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/manifest"
	"github.com/duly-scheduler/duly/wire"
)

// The tests of earlier samples go by these values and by the ids below, so add, and do not change.
const (
	user, password = "lin", "four plain words here"
	waitingID      = "订单 7/waiting"
	waitingPayload = `{"big": 9007199254740993,  "text": "<林> & \u00e9"}`
	waitingRequest = `{"id": "` + waitingID + `", "target": "orders", "after": "3d", "labels": {"shop": "北京"}, "priority": "high",
		"expires_after": "30d", "payload": ` + waitingPayload + `}`
)

// fill makes every kind of record through the API, and returns the node with the clock stopped and work still open.
func fill(t *testing.T, db string) (node, *receiver, sample) {
	began := time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)
	s, r := sample{At: began.Add(210 * time.Minute)}, newReceiver(t)
	n := startNode(t, db, r, stoppedAt(began))
	n.define()
	s.Token, s.Session = n.admitPeople()
	n.as(s.Token).setWork()
	n.stop()

	n = startNode(t, db, r, stoppedAt(s.At))
	n.endTasks()
	n.answerReminders()
	n.importRows()
	n.renewToken(r)
	for _, scan := range []string{"customers", "pages"} {
		n.call("POST /v1/scans/"+scan+"/run", "{}")
		n.awaitScan(scan, 1)
	}
	for _, schedule := range []string{"hourly", "daily"} {
		n.awaitRunAfter(schedule, began)
	}
	r.ailing.Store(true)
	n.leaveWorkHalfDone()
	n.eventually("the alert to be told", func() bool { return n.heldUp().ToldVia != "" })
	n.call("POST /v1/alerts/held-up/acknowledge", "{}")
	n.call("GET /v1/backup", "")
	return n, r, s
}

func (n node) define() {
	set, err := manifest.Load("testdata/definitions.yaml")
	must(n.t, err)
	n.apply(set.Documents())
	n.call("PUT /v1/parameters/order_timeout", `{"type": "duration", "values": {"default": "3d"}}`)
	n.call("PUT /v1/contacts/former", `{"zone": "Europe/London"}`)
	n.call("DELETE /v1/contacts/former?hand_to=heir@example.com", "")
	n.call("POST /v1/namespaces", `{"name": "other"}`)
	n.in("other").call("PUT /v1/contacts/ada", `{"zone": "Europe/London"}`)
	n.in("other").call("POST /v1/tasks",
		`{"id": "waiting", "target": "inbox", "after": "1d", "payload": {"title": "Hello", "body": "Ada", "to": "ada"}}`)
}

func (n node) apply(documents []json.RawMessage) []wire.Applied {
	n.t.Helper()
	body, err := json.Marshal(wire.Apply{Documents: documents})
	must(n.t, err)
	return ask[wire.List[wire.Applied]](n, "POST /v1/apply", string(body)).Items
}

func (n node) admitPeople() (token, session string) {
	revoked := ask[wire.Token](n, "POST /v1/tokens", `{"name": "former", "role": "viewer"}`)
	n.call("DELETE /v1/tokens/"+revoked.ID, "")
	n.call("POST /v1/users", fmt.Sprintf(`{"name": %q, "role": "operator", "password": %q}`, user, password))
	n.signIn(user, "a wrong guess")
	return ask[wire.Token](n, "POST /v1/tokens", `{"name": "shop", "role": "producer"}`).Token, n.signIn(user, password)
}

// renewToken has a refresh token replaced. The receiver is no mail server, so the message itself fails.
func (n node) renewToken(r *receiver) {
	port := r.url[strings.LastIndexByte(r.url, ':')+1:]
	n.call("PUT /v1/targets/outlook",
		`{"type": "email", "host": "127.0.0.1", "port": `+port+`, "tls": "implicit", "from": "duly@example.com",
		"oauth": {"provider": "microsoft", "client_id": "duly", "refresh_token": "written-out", "token_url": "${secret.RECEIVER}/token"}}`)
	n.call("POST /v1/targets/outlook/test", `{"to": "lin@example.com"}`)
}

func (n node) add(id, target, fields string) {
	n.t.Helper()
	n.call("POST /v1/tasks", fmt.Sprintf(`{"id": %q, "target": %q, %s}`, id, target, fields))
}

func (n node) setWork() {
	n.call("POST /v1/tasks", waitingRequest)
	n.add("edited", "orders", `"after_parameter": {"name": "order_timeout"}`)
	n.call("PATCH /v1/tasks/edited", `{"payload": [1, 2]}`)
	n.add("expired", "held", `"after": "1m", "expires_after": "1m"`)
	n.add("held-1", "held", `"after": "1m"`)
	n.add("held-2", "held", `"after": "1m"`)
	for _, id := range []string{"lease", "snoozed", "done", "cancelled"} {
		n.call("PUT /v1/reminders/"+id, `{"policy": "renewal", "due_at": "2027-03-08 09:00", "zone": "Asia/Shanghai", "title": "续签合同",
			"to": ["lin"], "escalate_to": [{"name": "boss", "zone": "Europe/London"}], "url": "https://example.com/lease",
			"data": {"rent": 1.10}}`)
	}
}

func (n node) endTasks() {
	for state, target := range map[wire.State]string{
		wire.Delivered: "guarded", wire.Dead: "refusing", wire.Skipped: "skipping", wire.Unconfirmed: "silent", wire.Previewed: "trial",
	} {
		n.add(string(state), target, `"at": "2027-03-01T03:00:00Z", "payload": {"vip": true}`)
		n.await(string(state), state)
	}
	n.await("expired", wire.Expired)
	n.add("cancelled", "orders", `"after": "1d"`)
	n.call("POST /v1/tasks/cancelled/cancel", "")
	n.add("resent", "orders", `"after": "0s"`)
	n.await("resent", wire.Delivered)
	n.call("POST /v1/tasks/resent/resend", "")
	n.await("resent", wire.Delivered)
}

func (n node) importRows() {
	n.call("POST /v1/imports", `{"kind": "reminders", "name": "contracts"}`)
	n.call("POST /v1/imports/reminders?name=contracts",
		`{"reminders": [{"id": "imported", "policy": "renewal", "due_at": "2028-03-08T01:00:00Z", "title": "Lease", "to": ["lin"]}]}`)
}

func (n node) answerReminders() {
	for _, id := range []string{"lease", "snoozed", "done", "cancelled"} {
		n.await(n.steps(id)[0].Task, wire.Delivered)
	}
	n.call("POST /v1/reminders/snoozed/read", `{"contact": "lin", "clicked": true}`)
	n.call("POST /v1/reminders/snoozed/snooze", `{"for": "1d"}`)
	n.call("POST /v1/reminders/done/done", "")
	n.call("POST /v1/reminders/cancelled/cancel", "")
}

func (n node) steps(reminder string) []wire.ReminderStep {
	return ask[wire.Reminder](n, "GET /v1/reminders/"+reminder, "").Steps
}

// awaitRunAfter waits until a schedule's latest run is delivered, and was planned after a time.
func (n node) awaitRunAfter(schedule string, after time.Time) {
	n.t.Helper()
	n.eventually("a run of "+schedule, func() bool {
		runs := list[wire.ScheduleRun](n, "/v1/schedules/"+schedule+"/runs")
		return len(runs) > 0 && runs[0].State == wire.Delivered && runs[0].PlannedAt.After(after)
	})
}

func (n node) leaveWorkHalfDone() {
	for id, target := range map[string]string{"retrying": "flaky", "awaited": "slow"} {
		n.add(id, target, `"after": "0s"`)
		n.eventually("an attempt at "+id, func() bool { return len(n.task(id).Attempts) > 0 })
	}
	n.call("POST /v1/scans/pages/run", "{}")
	n.eventually("the first page to be read again", func() bool { return len(list[wire.Finding](n, "/v1/scans/pages/findings")) == 5 })
}

// heldUp returns the firing of the alert of that name, if there is one.
func (n node) heldUp() wire.Firing {
	firings := ask[wire.Status](n, "GET /v1/status", "").Alerts
	if i := slices.IndexFunc(firings, func(f wire.Firing) bool { return f.Name == "held-up" }); i >= 0 {
		return firings[i]
	}
	return wire.Firing{}
}
