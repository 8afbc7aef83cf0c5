package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

func hasFields(t *testing.T, object map[string]any, names ...string) {
	t.Helper()
	for _, name := range names {
		if object[name] == nil {
			t.Errorf("%s is missing from %v", name, slices.Sorted(maps.Keys(object)))
		}
	}
}

func TestAReminderAndItsMessageHaveTheirDocumentedShape(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n, hook := s.start(), newReceiver(t, nil)
		n.target("hook", hook.url)
		n.policy("renewal", `"via": "hook"`, atOnce)
		request := fmt.Sprintf(`{"policy": "renewal", "due_at": %q, "zone": "Europe/Paris", "to": [{"name": "wu", "language": "zh"}],
			"escalate_to": [{"name": "boss"}], "title": "Lease", "url": "https://erp.example/12", "data": {"n": 9007199254740993}}`,
			nextMonth().Format("2006-01-02"))
		contains(t, n.call(http.StatusOK, "PUT /v1/reminders/lease?dry_run=true", request).body, `"steps":[{`)
		n.call(http.StatusNotFound, "GET /v1/reminders/lease", "")

		task := decode[wire.Reminder](n.call(http.StatusCreated, "PUT /v1/reminders/lease", request)).Steps[0].Task
		n.await(task, wire.Delivered)
		message := hook.await(task, 1).body
		hasFields(t, decode[map[string]any](reply{t: t, body: message}), "reminder", "to", "title", "body", "link", "due_at")
		contains(t, message, "Europe/Paris", "到期", "9007199254740993")

		n.call(http.StatusOK, "POST /v1/reminders/lease/read", `{"contact": "wu"}`)
		n.call(http.StatusOK, "POST /v1/reminders/lease/done", "")
		n.call(http.StatusOK, "PUT /v1/reminders/lease", request)
		shown := decode[struct {
			State string
			Steps []map[string]any
		}](n.get("/v1/reminders/lease"))
		equal(t, "its state, when it is set again unchanged", shown.State, "done")
		hasFields(t, shown.Steps[0], "at", "to", "via", "fallback", "state", "read_at", "task")
		funnel := decode[struct{ Steps []map[string]any }](n.get("/v1/policies/renewal/funnel"))
		hasFields(t, funnel.Steps[0], "due", "delivered", "read", "clicked", "done")
	})
}

func TestAnUnknownFieldOfAnInlineContactIsRefusedByName(t *testing.T) {
	t.Parallel()
	n := newSite(t, storetest.SQLite).start()
	n.policy("renewal", atOnce)
	request := reminderJSON("lease", "renewal", nextMonth(), `{"name": "wu", "timezone": "Europe/Paris"}`)
	contains(t, n.call(http.StatusUnprocessableEntity, "PUT /v1/reminders/lease", request).body, "to[0].timezone")
	contains(t, n.call(http.StatusUnprocessableEntity, "POST /v1/reminders/batch", `{"reminders": [`+request+`]}`).body,
		"reminders[0].to[0].timezone")
	n.call(http.StatusNotFound, "GET /v1/reminders/lease", "")
}

func TestTheInboxListsAndMarksAPersonsMessages(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start()
		n.defineLadder()
		lease := n.told("lease")
		n.told("visa")
		n.add("note", "inbox", "0s",
			`"payload": {"to": "lin", "title": "Backup failed", "body": "The disk is full.", "url": "https://ops.example/1"}`)
		n.add("for-nobody", "inbox", "0s", `"payload": {"title": "Backup failed"}`)
		n.await("note", wire.Delivered)
		n.await("for-nobody", wire.Dead)

		reminders := func(query string) []string {
			return each(n.inbox("lin", query), func(m wire.InboxMessage) string { return m.Reminder })
		}
		equal(t, "newest first", reminders(""), []string{"", "visa", "lease"})
		note := n.inbox("lin", "")[0]
		equal(t, "the plain task", []string{note.Task, note.Title, note.Body, note.URL}, []string{
			"note", "Backup failed", "The disk is full.", "https://ops.example/1",
		})
		equal(t, "another person's", n.inbox("wu", ""), nil)

		n.call(http.StatusNoContent, "POST /v1/inbox/wu/read", `{"ids": ["`+note.ID+`"]}`)
		n.call(http.StatusNoContent, "POST /v1/inbox/lin/read", `{"ids": ["`+lease.ID+`"]}`)
		equal(t, "unread", reminders("unread=true"), []string{"", "visa"})
		equal(t, "whether lease and visa are unread", []bool{
			n.reminder("lease").Steps[0].ReadAt.IsZero(), n.reminder("visa").Steps[0].ReadAt.IsZero(),
		}, []bool{false, true})
		n.call(http.StatusNoContent, "POST /v1/inbox/lin/read", "")
		equal(t, "unread", reminders("unread=true"), nil)
		hasFields(t, decode[struct{ Items []map[string]any }](n.get("/v1/inbox/lin")).Items[1], "id", "reminder", "title", "body", "link",
			"url", "due_at", "sent_at", "read_at")
	})
}
