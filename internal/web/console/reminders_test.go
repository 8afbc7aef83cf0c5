package console_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// dueIn is a reminder of the policy coupon.
func dueIn(d time.Duration, id string, to ...string) wire.NewReminder {
	return wire.NewReminder{ID: id, Policy: "coupon", DueAt: wire.At(time.Now().Add(d)), To: wire.To(to...), Title: "About " + id}
}

func TestSupportFindsWhyAReminderDidNotArrive(t *testing.T) {
	s := start(t)
	status := s.shop()
	status.Store(http.StatusBadRequest)
	s.apply(`{"kind": "Contact", "name": "omar"}`, `{"kind": "Contact", "name": "ada"}`,
		`{"kind": "Policy", "name": "coupon", "via": "orders", "steps": [{"before": "3d"}, {"overdue": "1d"}]}`)
	must(s.api.SetReminders(t.Context(), []wire.NewReminder{
		dueIn(time.Hour, "coupon-88", "omar"), dueIn(100*time.Hour, "coupon-89", "ada"),
	}))
	viewer, support := s.as(wire.Viewer), s.as(wire.Producer)

	place := support.until("/reminders?contact=omar", "1 did not arrive").lacks("coupon-89").linkTo(`reminder\?id=`)
	support.get(place).is(http.StatusOK, "Step 1 did not reach omar by orders", "HTTP 400", ">Retry<", "1 day after")
	viewer.get(place).is(http.StatusOK, "did not reach omar").lacks(">Retry<", "Mark as done", "Snooze")
	viewer.post("/reminder/done?id=coupon-88").is(http.StatusForbidden)
	viewer.post("/reminder/snooze?id=coupon-88", "until", "1h").is(http.StatusForbidden)

	status.Store(http.StatusOK)
	missed := must(s.api.Reminder(t.Context(), "coupon-88")).Steps[0].Task
	after := support.post("/task/retry?id="+missed, "next", place[1:]).
		is(http.StatusOK, "It is being tried again.")
	if after.place != place {
		t.Errorf("a retry led to %s, want %s", after.place, place)
	}
	support.until(place, "Not known to have been read").lacks("did not reach", ">Retry<")

	support.get("/reminders?policy=nope").is(http.StatusUnprocessableEntity, `value="nope"`, "there is no policy")
	support.post("/reminder/snooze?id=coupon-89", "until", "900d", "contact", "ada").
		is(http.StatusUnprocessableEntity, `value="900d"`, `aria-invalid`, "in the coming year")
	support.post("/reminder/snooze?id=coupon-89", "until", "2h").is(http.StatusOK, "Snoozed.", "After a snooze")
	support.post("/reminder/done?id=coupon-88").is(http.StatusOK, "Marked as done.").lacks("Cancel the reminder")
	support.post("/reminder/cancel?id=coupon-88").is(http.StatusOK, "That was not done", "marked done")
	support.post("/reminder/cancel?id=coupon-89").is(http.StatusOK, "Cancelled.")
	support.get("/reminders?state=cancelled").is(http.StatusOK, "coupon-89").lacks("coupon-88")
	support.get("/reminders?contact=%00").is(http.StatusUnprocessableEntity, "without NUL")
	support.get("/reminder").is(http.StatusNotFound)
}

func TestAnEditedPolicyIsCountedAndThenApplied(t *testing.T) {
	s := start(t)
	viewer, editor := s.as(wire.Viewer), s.as(wire.Editor)
	editor.get("/policies").is(http.StatusOK, "There is no policy yet", "duly apply -f -")
	const policy = `{"kind": "Policy", "name": "coupon", "steps": [{"before": "3d"}, {"overdue": %q, "every": "1d", "times": 2}]}`
	s.apply(`{"kind": "Contact", "name": "omar"}`, fmt.Sprintf(policy, "1d"))
	must(s.api.SetReminders(t.Context(), []wire.NewReminder{dueIn(time.Hour, "a", "omar"), dueIn(time.Hour, "b", "omar")}))
	viewer.until("/policies/coupon?period=24h", "<strong>2</strong> <small>100%").
		is(http.StatusOK, "3 days before", "1 day after, every 1 day, 2 in all").lacks("Plan them anew")

	viewer.get("/contacts/omar").is(http.StatusOK, "About a", "About b", "Unread")
	if unread := must(s.api.Inbox(t.Context(), "omar", wire.InboxQuery{Unread: true}, wire.Page{})).Items; len(unread) != 2 {
		t.Errorf("%d messages are unread after a look at the inbox, want 2", len(unread))
	}
	must(s.api.ReadReminder(t.Context(), "a", wire.ReminderReading{Contact: "omar"}))
	viewer.get("/policies/coupon").is(http.StatusOK, "<strong>1</strong> <small>50%")

	s.apply(fmt.Sprintf(policy, "5h"))
	viewer.post("/policies/coupon/replan").is(http.StatusForbidden)
	editor.get("/policies/coupon/replan").is(http.StatusOK, "Plan 2 reminders anew?")
	editor.get("/reminder?id=a").lacks("5 hours after")
	editor.post("/policies/coupon/replan").is(http.StatusOK, "2 reminders were planned anew.")
	editor.get("/reminder?id=a").is(http.StatusOK, "5 hours after")
	editor.get("/policies/coupon/replan").is(http.StatusOK, "There is nothing to plan anew", "2 open reminders follow it already.")
}

func TestAPolicyIsPreviewedAsItIsTyped(t *testing.T) {
	s := start(t)
	s.apply(`{"kind": "Contact", "name": "omar"}`, `{"kind": "Policy", "name": "coupon", "steps": [{"before": "3d"}]}`)
	editor := s.as(wire.Editor)
	typing := func(yaml string) page { return editor.post("/policies/coupon/edit", "do", "preview", "yaml", yaml) }
	const draft = `steps: [{before: 2d}, {before: 5h, title: "<script>x</script> {{ data.shop }} {{ time_left }}"}]`
	typing(draft).is(http.StatusOK, "For a sample reminder", "2 days before", "还有 2 天", "the template failed").lacks("/r/")

	r := dueIn(100*time.Hour, "coupon-88", "omar")
	r.Data = json.RawMessage(`{"shop": "Corner"}`)
	must(s.api.SetReminder(t.Context(), r))
	p := typing(draft).is(http.StatusOK, "About coupon-88", "</script> Corner 5 hours", "</script> Corner 5 小时").
		lacks("the template failed")
	if strings.Contains(p.body, "<script>x") {
		t.Error("the preview has a user's markup")
	}
	typing(`steps: [{before: soon}]`).is(http.StatusOK, "steps[0].before")
}

func TestMarkupInRemindersStaysText(t *testing.T) {
	s := start(t)
	const markup = `"'><script>x</script>`
	quoted := must(json.Marshal(markup))
	s.apply(fmt.Sprintf(`{"kind": "Contact", "name": "omar", "addresses": {"slack": %s}}`, quoted),
		fmt.Sprintf(`{"kind": "Policy", "name": "coupon", "title": %s, "body": %[1]s, "steps": [{"before": "3d"}]}`, quoted))
	r := dueIn(time.Hour, "id"+markup, "omar")
	r.To, r.Data, r.URL = append(r.To, wire.Recipient{Name: markup, Contact: &wire.Contact{}}), quoted, `https://example.com/?q=`+markup
	must(s.api.SetReminder(t.Context(), r))
	admin := s.as(wire.Admin)
	admin.until("/contacts/omar", "Unread")
	list := admin.get("/reminders")
	place := list.linkTo(`reminder\?id=`)
	for _, place := range []string{
		"/reminders", list.linkTo(`reminders\?contact=`), place, strings.Replace(place, "?", "/snooze?", 1),
		"/policies/coupon", "/contacts", "/contacts/omar",
	} {
		if p := admin.get(place).is(http.StatusOK, markup); strings.Contains(p.body, "<script>x") {
			t.Errorf("%s has a user's markup", place)
		}
	}
}

func TestAStepIsChangedOnlyThroughItsReminder(t *testing.T) {
	s := start(t)
	s.apply(`{"kind": "Contact", "name": "ada"}`, `{"kind": "Policy", "name": "coupon", "steps": [{"before": "3d"}, {"before": "1d"}]}`)
	step := must(s.api.SetReminder(t.Context(), dueIn(100*time.Hour, "a", "ada"))).Steps[0].Task
	viewer, support := s.as(wire.Viewer), s.as(wire.Producer)

	support.get("/task?id="+step).is(http.StatusOK, "Go to its reminder").lacks("task/edit")
	support.get("/task/edit?id="+step).is(http.StatusOK, "cannot be edited", "About a")
	support.post("/task/edit?id="+step, "at", "1h").is(http.StatusOK, "cannot be edited", "About a").lacks("Saved.")

	support.post("/reminder/snooze?id=a", "until", "7d").
		is(http.StatusOK, "which is past the due time", "The last step before it is due is still sent")
	support.post("/reminder/done?id=a").is(http.StatusOK, ">Reopen<")
	viewer.get("/reminder?id=a").lacks(">Reopen<")
	viewer.post("/reminder/reopen?id=a").is(http.StatusForbidden)
	support.post("/reminder/reopen?id=a").is(http.StatusOK, "Reopened.", "Mark as done").lacks(">Reopen<")
}
