package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// atOnce are the steps of a policy whose one message is sent as soon as a reminder is set.
const atOnce = `"steps": [{"before": "365d"}]`

// policy defines a policy. Each setting is a JSON member.
func (c caller) policy(name string, settings ...string) {
	c.t.Helper()
	c.call(http.StatusCreated, "PUT /v1/policies/"+name, "{"+strings.Join(settings, ", ")+"}")
}

// defineLadder defines the contact lin, and the policy renewal, which writes to the inbox at once and again when it is overdue.
func (c caller) defineLadder() {
	c.t.Helper()
	c.call(http.StatusCreated, "PUT /v1/contacts/lin", `{"zone": "Asia/Shanghai"}`)
	c.policy("renewal", `"steps": [{"before": "365d"}, {"overdue": "1d"}]`)
}

// reminderJSON has the id for a title. to is a name in quotes, or an object.
func reminderJSON(id, policy string, due time.Time, to string) string {
	return fmt.Sprintf(`{"id": %q, "policy": %q, "due_at": %q, "to": [%s], "title": %[1]q, "url": "https://erp.example/%[1]s"}`,
		id, policy, due.UTC().Format(time.RFC3339), to)
}

func nextMonth() time.Time { return time.Now().AddDate(0, 1, 0) }

// remind sets a reminder that is due next month.
func (c caller) remind(id, policy, to string) wire.Reminder {
	c.t.Helper()
	return decode[wire.Reminder](c.call(http.StatusCreated, "PUT /v1/reminders/"+id, reminderJSON(id, policy, nextMonth(), to)))
}

func (c caller) remindAll(reminders []string) wire.ReminderBatchResult {
	c.t.Helper()
	return decode[wire.ReminderBatchResult](c.call(http.StatusOK, "POST /v1/reminders/batch",
		`{"reminders": [`+strings.Join(reminders, ",")+"]}"))
}

func (c caller) reminder(id string) wire.Reminder {
	c.t.Helper()
	return decode[wire.Reminder](c.get("/v1/reminders/" + id))
}

// inbox lists a person's messages, two to a page.
func (c caller) inbox(contact, query string) []wire.InboxMessage {
	c.t.Helper()
	return list[wire.InboxMessage](c, "/v1/inbox/"+contact+"?limit=2&"+query)
}

// told sets a reminder for the contact and by the policy of defineLadder, and returns its message.
func (c caller) told(id string) wire.InboxMessage {
	c.t.Helper()
	c.await(c.remind(id, "renewal", `"lin"`).Steps[0].Task, wire.Delivered)
	return c.inbox("lin", "")[0]
}

// linkPage is the page behind a link, as a recipient reaches it: without a token.
type linkPage struct {
	caller
	path string
}

// follow takes a link to this node, as the proxy at its public URL would.
func (c caller) follow(link string) linkPage {
	c.t.Helper()
	_, token, found := strings.Cut(link, "/r/")
	if !found {
		c.t.Fatalf("%q is no link", link)
	}
	c.header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	return linkPage{c, "/r/" + token}
}

// press posts the form of the page's first reminder, with fields such as "verb=done".
func (p linkPage) press(fields string) reply {
	p.t.Helper()
	item := regexp.MustCompile(`name="item" value="([^"]+)"`).FindStringSubmatch(p.get(p.path).body)
	if item == nil {
		p.t.Fatalf("the page %s has no form", p.path)
	}
	return p.call(http.StatusSeeOther, "POST "+p.path, fields+"&item="+url.QueryEscape(item[1]))
}
