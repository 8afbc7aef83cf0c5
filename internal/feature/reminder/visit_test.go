package reminder

import (
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/wire"
)

func TestALinkLetsItsRecipientAct(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(withFallback)
		r := forLin("a", "05 12:00")
		r.URL = "https://shop.example/a"
		w.set(r)
		w.runTo("05 08:10")
		token := w.takeSent()[0].token()
		view, err := w.reminders.View(t.Context(), token)
		w.Must(err)
		if len(token) > 35 || view.Items[0].URL != r.URL || view.Items[0].TimeLeft != "3 hours 50 minutes" ||
			len(view.Items[0].Snoozes) != 2 {
			t.Fatalf("%s %+v", token, view)
		}
		w.expectFunnel("1 1 0 0 0 0")

		act := func(action Action) error { return w.reminders.Act(t.Context(), view.Items[0].Token, action) }
		w.Must(act(Action{Verb: VerbOpen}))
		w.Must(act(Action{Verb: VerbOpen}))
		step := w.expectSteps("a", "05 08:00 chat delivered", "05 08:30 mail skipped")[0]
		if !step.ReadAt.Equal(w.now()) || !step.ClickedAt.Equal(w.now()) {
			t.Fatalf("%+v", step)
		}
		expectProblem(t, act(Action{VerbSnooze, day}), 409, "not on offer")
		w.Must(act(Action{VerbSnooze, time.Hour}))
		w.runTo("05 09:20")
		w.expectSent("05 09:10 chat lin")
		w.Must(act(Action{Verb: VerbDone}))
		w.runTo("06 00:00")
		w.expectSent()
		if w.expectFunnel("1 1 1 1 1 0", "1 1 0 0 0 0"); w.get("a").UpdatedAs.Label(w.get("a").UpdatedBy) != "lin (contact)" {
			t.Fatal(w.get("a"))
		}
	})
}

func TestOnlyAWholeFreshLinkWorks(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(`"via": "chat", "steps": [{"before": "4h"}]`)
		both := forLin("a", "01 01:00")
		both.To = wire.To("lin", "boss")
		w.set(both)
		w.set(forLin("b", "01 01:00"))
		w.settle()
		tokens := map[string]string{}
		for _, s := range w.takeSent() {
			tokens[s.Reminder+s.To] = s.token()
		}
		token := tokens["alin"]
		forged := []string{"", token[:len(token)-1], token + "A", "%00", strings.Repeat("_", 4000)}
		for i := range token {
			forged = append(forged, token[:i]+string(token[i]^1)+token[i+1:], token[:i]+string(token[i]^2)+token[i+1:])
		}
		for _, bad := range forged {
			if w.reminders.Act(t.Context(), bad, Action{Verb: VerbDone}) == nil {
				t.Fatalf("%q passes for %q", bad, token)
			}
		}
		w.set(forLin("a", "01 01:00"))
		expectProblem(t, w.reminders.Act(t.Context(), tokens["aboss"], Action{Verb: VerbDone}), 410, "no longer")
		w.clock.Step(linkLifetime - time.Hour)
		w.Must(w.reminders.Act(t.Context(), token, Action{Verb: VerbRead}))
		w.clock.Step(time.Hour)
		expectProblem(t, w.reminders.Act(t.Context(), token, Action{Verb: VerbDone}), 410, "expired")
	})
}

func TestWithoutTrackingNoReadIsRecorded(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(withFallback + `, "tracking": false`)
		w.set(forLin("a", "01 01:00"))
		w.settle()
		token := w.takeSent()[0].token()
		w.Must(w.reminders.Act(t.Context(), token, Action{Verb: VerbOpen}))
		shown, err := w.reminders.Read(t.Context(), w.Caller.Actor, "a", wire.ReminderReading{Contact: "lin"})
		if err != nil || !shown.Steps[0].ReadAt.IsZero() {
			t.Fatal(shown, err)
		}
		w.Must(w.reminders.Act(t.Context(), token, Action{Verb: VerbDone}))
		w.expectFunnel("1 1 0 0 1 0")
	})
}

func TestTheInbox(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(`"fallback": {"via": "mail", "unread_for": "30m"}, "steps": [{"before": "4h"}]`)
		w.setEach("05 12:00", "05 12:01", "05 12:02")
		w.runTo("05 08:10")
		list := func(contact string, unread bool, want string) []wire.InboxMessage {
			t.Helper()
			found, err := w.box.List(t.Context(), "default", contact, wire.InboxQuery{Unread: unread}, wire.Page{})
			got := ""
			for _, m := range found.Items {
				got += m.Reminder
			}
			if err != nil || got != want {
				t.Fatalf("%s has %q, want %q; %v", contact, got, want, err)
			}
			return found.Items
		}
		list("boss", false, "")
		messages := list("lin", true, "cba")
		w.Must(w.reminders.ReadInbox(t.Context(), w.Caller.Actor, "boss", wire.InboxReading{IDs: []string{messages[1].ID}}))
		w.Must(w.reminders.ReadInbox(t.Context(), w.Caller.Actor, "lin", wire.InboxReading{IDs: []string{messages[0].ID}}))
		_, err := w.reminders.Read(t.Context(), w.Caller.Actor, "a", wire.ReminderReading{Contact: "lin"})
		w.Must(err)
		list("lin", true, "b")
		w.runTo("06 00:00")
		w.expectSent("05 08:31 mail lin")
		w.Must(w.reminders.ReadInbox(t.Context(), w.Caller.Actor, "lin", wire.InboxReading{}))
		list("lin", true, "")
		w.expectFunnel("3 3 3 0 0 1")

		_, err = w.box.Prune(t.Context(), w.now().Sub(march("05 08:01")))
		w.Must(err)
		list("lin", false, "cb")
		key := catalog.Key{Kind: wire.KindTarget, Name: "inbox"}
		expectProblem(t, w.Catalog.Delete(t.Context(), w.Caller.Actor, key, 0), 409, "always exists")
	})
}

func TestTheFunnelCountsNoStepBeforeItsTime(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.policy(`"via": "chat", "steps": [{"before": "50s"}, {"before": "20s"}]`)
		w.set(forLin("a", "01 00:01"))
		w.clock.Step(15 * time.Second)
		w.settle()
		w.expectFunnel("1 1 0 0 0 0", "0 0 0 0 0 0")
	})
}
