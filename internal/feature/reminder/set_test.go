package reminder

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/wire"
)

const threeSteps = `"via": "chat", "steps": [{"before": "3d"}, {"before": "1d"}, {"before": "1h"}]`

func TestALadderIsClimbedInEachPersonsZoneAndLanguage(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Must(w.try(wire.KindContact, "lin", `"zone": "Asia/Shanghai", "language": "zh"`))
		w.policy(`"via": "chat", "steps": [{"before": "2d", "at": "09:00"}, {"before": "4h", "via": "mail"},
			{"overdue": "1d", "every": "1d", "times": 2, "escalate": true}]`)
		r := forLin("a", "05 12:00")
		r.EscalateTo = []wire.Recipient{{Contact: &wire.Contact{Zone: "UTC", Addresses: map[string]string{"email": "b@example.com"}}}}
		w.set(r)
		w.runTo("05 11:00")
		first := w.expectSent("03 01:00 chat lin", "05 08:00 mail lin")[1]
		if first.Reminder != "a" || !first.DueAt.Equal(march("05 12:00")) || !strings.Contains(first.Body, "4 小时") ||
			!strings.Contains(first.Body, "Asia/Shanghai") || !strings.HasSuffix(first.Body, first.Link) ||
			!strings.HasPrefix(first.Link, "https://duly.example/r/") {
			t.Fatalf("%+v", first.Message)
		}
		w.expectFunnel("1 1 0 0 0 0", "1 1 0 0 0 0", "0 0 0 0 0 0")
		w.runTo("20 00:00")
		for _, s := range w.expectSent("06 12:00 chat b@example.com", "06 12:00 chat lin",
			"07 12:00 chat b@example.com", "07 12:00 chat lin") {
			if s.To != "lin" && !strings.Contains(s.Body, "lin") {
				t.Errorf("an escalation does not say whose it is: %s", s.Body)
			}
		}
	})
}

func TestOnlyTheNewTimesAreSent(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(threeSteps)
		var batch wire.ReminderBatch
		for i := range 300 {
			batch.Reminders = append(batch.Reminders, forLin(fmt.Sprint(i), "05 12:00"))
		}
		result, err := w.reminders.SetBatch(t.Context(), w.Caller.Actor, batch)
		if err != nil || result.Created != 300 {
			t.Fatal(result, err)
		}
		for i := range 150 {
			w.finish(fmt.Sprint(i), wire.ReminderCancelled)
			batch.Reminders[150+i].DueAt = wire.At(march("10 12:00"))
		}
		result, err = w.reminders.SetBatch(t.Context(), w.Caller.Actor, batch)
		if result != (wire.ReminderBatchResult{Updated: 150, Existing: 150}) {
			t.Fatal(result, err)
		}
		w.runTo("20 00:00")
		got := map[string]int{}
		for _, s := range w.takeSent() {
			got[s.at.Format("02 15:04")]++
		}
		if fmt.Sprint(got) != "map[07 12:00:150 09 12:00:150 10 11:00:150]" {
			t.Fatal(got)
		}
		w.expectSteps("0", "02 12:00 chat cancelled", "04 12:00 chat cancelled", "05 11:00 chat cancelled")
		w.expectSteps("299", "07 12:00 chat delivered", "09 12:00 chat delivered", "10 11:00 chat delivered")
		w.expectFunnel("150 150 0 0 0 0", "150 150 0 0 0 0", "150 150 0 0 0 0")
	})
}

func TestAnEditThatKeepsTheDueTimeRepeatsNothing(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(`"via": "chat", "fallback": {"via": "mail", "unread_for": "30m"}, "steps": [{"before": "1d"}, {"overdue": "1h"}]`)
		r := forLin("a", "05 12:00")
		w.set(r)
		w.runTo("04 12:10")
		w.expectSent("04 12:00 chat lin")
		r.Title, r.To = "New words", wire.To("lin", "boss")
		w.set(r)
		w.runTo("04 12:35")
		if s := w.expectSent("04 12:10 chat boss", "04 12:30 mail lin")[1]; s.About != "New words" {
			t.Fatal(s.About)
		}
		r.To = wire.To("lin")
		w.set(r)
		w.runTo("05 13:10")
		w.expectSent("05 13:00 chat lin")

		w.finish("a", wire.ReminderDone)
		if w.set(r).State != wire.ReminderDone {
			t.Fatal("the same request opened it again")
		}
		r.DueAt = wire.At(march("09 12:00"))
		if again := w.set(r); again.State != wire.ReminderOpen || len(again.Steps) != 2 || len(again.EarlierSteps) != 4 {
			t.Fatalf("%+v", again)
		}
	})
}

func TestAPolicysEditWaitsForAReplan(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(threeSteps)
		for i := range replanChunk + 1 {
			w.set(forLin(fmt.Sprint(i), "05 12:00"))
		}
		gone := forLin("gone", "25 12:00")
		gone.To = wire.To("boss")
		w.set(gone)
		w.abandon("boss")
		w.runTo("03 00:00")
		w.policy(`"via": "mail", "steps": [{"before": "4d"}, {"before": "2h"}]`)
		for _, c := range []struct {
			dryRun    bool
			replanned int
			last      []string
		}{
			{true, replanChunk + 1, []string{"04 12:00 chat scheduled", "05 11:00 chat scheduled"}},
			{false, replanChunk + 1, []string{"04 12:00 chat cancelled", "05 10:00 mail scheduled"}},
			{false, 0, []string{"04 12:00 chat cancelled", "05 10:00 mail scheduled"}},
		} {
			result, err := w.reminders.Replan(t.Context(), w.Caller.Actor, "p", c.dryRun)
			if err != nil || result.Replanned != c.replanned || result.Failed != 1 ||
				!strings.Contains(result.Failures[0], `no contact "boss"`) {
				t.Fatal(result, err)
			}
			w.expectSteps("7", append([]string{"02 12:00 chat delivered"}, c.last...)...)
		}
		key := catalog.Key{Kind: wire.KindPolicy, Name: "p"}
		expectProblem(t, w.Catalog.Delete(t.Context(), w.Caller.Actor, key, 0), 409, "steps waiting")
		w.runTo("23 00:00")
		w.expectSteps("gone", "22 12:00 chat dead", "24 12:00 chat scheduled", "25 11:00 chat scheduled")
	})
}

func TestSnooze(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(threeSteps + `, "fallback": {"via": "mail", "unread_for": "30m"}`)
		w.set(forLin("a", "05 12:00"))
		w.runTo("02 12:10")
		snooze := func(wanted wire.Snooze) error {
			_, err := w.reminders.Snooze(t.Context(), w.Caller.Actor, "a", wanted)
			return err
		}
		w.Must(snooze(wire.Snooze{Until: "2027-03-05 09:00", Zone: "UTC"}))
		w.expectSteps("a", "02 12:00 chat delivered", "02 12:30 mail cancelled", "04 12:00 chat skipped",
			"05 09:00 chat scheduled", "05 11:00 chat scheduled")
		w.Must(snooze(wire.Snooze{Contact: "lin"})) // a shorter one brings the step back
		w.runTo("04 12:10")
		w.expectSent("02 12:00 chat lin", "02 13:10 chat lin", "02 13:40 mail lin", "04 12:00 chat lin")
		w.expectFunnel("1 1 0 0 0 0", "1 1 0 0 0 0", "0 0 0 0 0 0", "1 1 0 0 0 1")
		expectProblem(t, snooze(wire.Snooze{Contact: "boss"}), 422, "not among")
		expectProblem(t, snooze(wire.Snooze{Until: "2020-01-01T00:00:00Z"}), 422, "in the coming year")
		w.finish("a", wire.ReminderDone)
		expectProblem(t, snooze(wire.Snooze{}), 409, "marked done")
	})
}

func TestBadRemindersAreRefusedWhole(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(`"quiet_hours": "22:00-08:00", ` + threeSteps)
		inline := func(name string, c wire.Contact) wire.Recipient { return wire.Recipient{Name: name, Contact: &c} }
		for want, spoil := range map[string]func(*wire.NewReminder){
			"policy: there is no policy":  func(r *wire.NewReminder) { r.Policy = "q" },
			"due_at: \"2027-03-05\" is a": func(r *wire.NewReminder) { r.DueAt = "2027-03-05" },
			"title: must say":             func(r *wire.NewReminder) { r.Title = " \n" },
			"url: must be an http":        func(r *wire.NewReminder) { r.URL = "javascript:alert(1)" },
			"to: is required":             func(r *wire.NewReminder) { r.To = nil },
			"to[1]: there is no contact":  func(r *wire.NewReminder) { r.To = wire.To("lin", "nobody") },
			"to[0]: \"x\" has no zone":    func(r *wire.NewReminder) { r.To[0] = inline("x", wire.Contact{}) },
			"to[0]: needs a name":         func(r *wire.NewReminder) { r.To[0] = inline("", wire.Contact{}) },
			"to[0].language: must be":     func(r *wire.NewReminder) { r.To[0] = inline("x", wire.Contact{Language: "xx"}) },
			"to[1]: is another person":    func(r *wire.NewReminder) { r.To = append(r.To, inline("lin", wire.Contact{})) },
			"id: \"a\" is in the batch":   func(r *wire.NewReminder) { r.ID = "a" },
		} {
			bad := forLin("b", "05 12:00")
			spoil(&bad)
			_, err := w.reminders.SetBatch(t.Context(), w.Caller.Actor,
				wire.ReminderBatch{Reminders: []wire.NewReminder{forLin("a", "05 12:00"), bad}})
			expectProblem(t, err, 422, "reminders[1]."+want)
		}
		large := forLin("a", "05 12:00")
		large.Data = json.RawMessage(`"` + strings.Repeat("x", wire.MaxReminderDataBytes) + `"`)
		_, _, err := w.reminders.Set(t.Context(), w.Caller.Actor, "a", large, false)
		expectProblem(t, err, 413, "data")
		plan, created, err := w.reminders.Set(t.Context(), w.Caller.Actor, "a", forLin("a", "05 12:00"), true)
		if err != nil || created || len(plan.Steps) != 3 || w.Ledger().Due != 0 {
			t.Fatal(plan, err, w.Ledger())
		}
		_, err = w.reminders.Get(t.Context(), "default", "a")
		expectProblem(t, err, 404, "no reminder")
	})
}

func TestRacingCallersLeaveOneLadder(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(threeSteps)
		var callers sync.WaitGroup
		for i := range 8 {
			callers.Go(func() {
				_, _, err := w.reminders.Set(t.Context(), w.Caller.Actor, "a", forLin("a", fmt.Sprintf("1%d 12:00", i)), false)
				if err != nil {
					t.Error(err)
				}
			})
		}
		callers.Wait()
		if l, r := w.Ledger(), w.get("a"); l.Open != 3 || l.Cancelled != 21 || !r.Steps[2].At.Equal(r.DueAt.Add(-time.Hour)) {
			t.Fatalf("%+v %+v", l, r)
		}
	})
}

func TestListAndPrune(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(threeSteps)
		w.Must(w.try(wire.KindPolicy, "q", `"via": "chat", "steps": [{"overdue": "20d"}]`))
		for i, policy := range []string{"p", "q", "p", "p"} {
			r := forLin(fmt.Sprint(i), fmt.Sprintf("0%d 12:00", 5+i))
			r.Policy = policy
			w.set(r)
		}
		w.finish("2", wire.ReminderDone)
		expectListed := func(query wire.ReminderQuery, want string) {
			t.Helper()
			got := ""
			for page := (wire.Page{Limit: 1}); ; {
				list, err := w.reminders.List(t.Context(), "default", nil, query, page)
				w.Must(err)
				for _, r := range list.Items {
					got += r.ID
				}
				if page.Cursor = list.Next; list.Next == "" {
					break
				}
			}
			if got != want {
				t.Fatalf("%+v lists %q, want %q", query, got, want)
			}
		}
		expectListed(wire.ReminderQuery{}, "0123")
		expectListed(wire.ReminderQuery{Policy: "p", State: "open"}, "03")
		expectListed(wire.ReminderQuery{From: "2027-03-06 12:00", To: "2027-03-08 12:00", Zone: "UTC"}, "12")
		expectListed(wire.ReminderQuery{Contact: "lin"}, "0123")
		expectListed(wire.ReminderQuery{Contact: "lin", Policy: "p", State: "done"}, "2")
		expectListed(wire.ReminderQuery{Contact: "boss"}, "")
		handedOver := forLin("3", "09 12:00")
		handedOver.To, handedOver.EscalateTo = []wire.Recipient{{Name: "Wu", Contact: &wire.Contact{Zone: "UTC"}}}, wire.To("boss")
		w.set(handedOver)
		expectListed(wire.ReminderQuery{Contact: "lin"}, "012")
		expectListed(wire.ReminderQuery{Contact: "Wu", From: "2027-03-09T00:00:00Z"}, "3")
		expectListed(wire.ReminderQuery{Contact: "boss", State: "open"}, "3")

		w.runTo("18 00:00")
		_, err := w.Tasks.Prune(t.Context(), 10*day)
		w.Must(err)
		for range 8 {
			_, err := w.reminders.Prune(t.Context(), 10*day)
			w.Must(err)
		}
		expectListed(wire.ReminderQuery{}, "13")
		expectListed(wire.ReminderQuery{Contact: "lin"}, "1")
	})
}

func TestAReplanLosesNoSnoozeAndRepeatsNoEarlyStep(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(`"via": "chat", "quiet_hours": "22:00-08:00", "fallback": {"via": "mail", "unread_for": "30m"}, ` +
			`"steps": [{"before": "2d"}]`)
		snoozed, early := forLin("snoozed", "05 12:00"), forLin("early", "09 12:00")
		w.set(snoozed)
		step := w.set(early).Steps[0]
		w.runTo("03 21:00")
		_, err := w.Tasks.Run(t.Context(), w.Call(step.Task))
		w.Must(err)
		w.settle()
		_, err = w.reminders.Read(t.Context(), w.Caller.Actor, "early", wire.ReminderReading{Contact: "lin"})
		w.Must(err)
		_, err = w.reminders.Snooze(t.Context(), w.Caller.Actor, "snoozed", wire.Snooze{For: "2h"})
		w.Must(err)
		w.runTo("04 02:00")
		w.expectSent("03 12:00 chat lin", "03 12:30 mail lin", "03 21:00 chat lin")
		for _, r := range []wire.NewReminder{snoozed, early} {
			r.EscalateTo = wire.To("boss")
			w.set(r)
		}
		w.runTo("10 00:00")
		w.expectSent("04 08:00 chat lin", "04 08:30 mail lin")
	})
}
