package reminder

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// steps saves the policy p with these steps, by chat.
func (w *world) steps(list string) {
	w.T.Helper()
	w.policy(`"via": "chat", "steps": [` + list + `]`)
}

func (w *world) replan() {
	w.T.Helper()
	result, err := w.reminders.Replan(w.T.Context(), w.Caller.Actor, "p", false)
	if err != nil || result.Failed > 0 {
		w.T.Fatal(result, err)
	}
}

func (w *world) reopen() wire.Reminder {
	w.T.Helper()
	shown, err := w.reminders.Reopen(w.T.Context(), w.Caller.Actor, "a")
	w.Must(err)
	return shown
}

// pruneTasks removes every task that has ended.
func (w *world) pruneTasks() {
	w.T.Helper()
	for more := true; more; {
		var err error
		more, err = w.Tasks.Prune(w.T.Context(), -time.Second)
		w.Must(err)
	}
}

func TestEditedStepsAreMatchedByOffsetAndThenInOrderOfTime(t *testing.T) {
	timings := func(list string) []timing {
		var steps []string
		for step := range strings.SplitSeq(list, ", ") {
			offset, at, _ := strings.Cut(step, " at ")
			side := "before"
			if late, overdue := strings.CutPrefix(offset, "+"); overdue {
				side, offset = "overdue", late
			}
			steps = append(steps, `{"`+side+`": "`+offset+`", "at": "`+at+`"}`)
		}
		return compiled(`"steps": [` + strings.Join(steps, ",") + `]`).stepTimings()
	}
	for _, c := range []struct {
		before, after string
		origins       []int
	}{
		{"7d, 1d", "1d, 14d, 7d", []int{1, unmatched, 0}},
		{"1d at 09:00, 1h", "1d at 09:03, 2h", []int{0, 1}},
		{"1d at 09:00, 1d at 15:00", "1d at 15:00, 1d at 16:00", []int{1, 0}},
		{"7d, 1d", "14d, 6d, 1d", []int{unmatched, 0, 1}},
		{"10d, 7d", "14d, 10d", []int{1, 0}},
		{"3d, 1d, 1h", "4d, 2h", []int{0, 2}},
		{"1d, 0s", "1d, +3m", []int{0, 1}},
		{"7d, 1d", "1d, +1d", []int{1, unmatched}},
	} {
		if got := matchEdit(timings(c.before), timings(c.after)).origins; !slices.Equal(got, c.origins) {
			t.Errorf("from %s to %s: got %v, want %v", c.before, c.after, got, c.origins)
		}
	}
}

func TestASentStepStaysSentWhenItIsMoved(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.steps(`{"before": "3d", "at": "09:00"}, {"before": "1d", "at": "09:00"}`)
		w.set(forLin("replanned", "05 12:00"))
		put := forLin("put", "05 12:00")
		w.set(put)
		w.runTo("02 09:01")
		w.expectSent("02 09:00 chat lin", "02 09:00 chat lin")

		w.steps(`{"before": "3d", "at": "09:03"}, {"before": "1d", "at": "09:00"}`)
		put.Title = "Other words"
		w.set(put)
		w.replan()
		w.expectSteps("put", "02 09:00 chat delivered", "04 09:00 chat scheduled")
		w.pruneTasks()
		w.Must(w.try(wire.KindContact, "lin", `"zone": "America/New_York"`))
		w.replan()
		w.runTo("06 00:00")
		w.expectSent("04 14:00 chat lin", "04 14:00 chat lin")
	})
}

func TestAWaitingStepThatMovesIntoThePastGoesOutNow(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.steps(`{"before": "7d"}, {"before": "3d"}, {"before": "1d"}`)
		w.set(forLin("a", "11 12:00"))
		w.steps(`{"before": "14d"}, {"before": "1d"}`)
		w.replan()
		w.settle()
		steps := w.expectSteps("a", "01 00:00 chat delivered", "08 12:00 chat cancelled", "10 12:00 chat scheduled")
		if steps[1].Reason != reasonStepRemoved.String() {
			t.Error(steps[1].Reason)
		}
		w.steps(`{"before": "20d"}, {"before": "14d"}, {"before": "1d"}`)
		w.replan()
		w.expectSteps("a", "19 12:00 chat skipped", "01 00:00 chat delivered", "08 12:00 chat cancelled", "10 12:00 chat scheduled")
		w.runTo("12 00:00")
		w.expectSent("01 00:00 chat lin", "10 12:00 chat lin")
		w.expectFunnel("0 0 0 0 0 0", "1 1 0 0 0 0", "1 1 0 0 0 0")
	})
}

func TestAStepThatWasCancelledByHandStaysCancelled(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(threeSteps)
		step := w.set(forLin("a", "05 12:00")).Steps[1]
		_, err := w.Tasks.Cancel(t.Context(), w.Call(step.Task))
		w.Must(err)
		w.steps(`{"before": "3d"}, {"before": "1d"}, {"before": "2h"}`)
		w.replan()
		w.runTo("06 00:00")
		w.expectSent("02 12:00 chat lin", "05 10:00 chat lin")
	})
}

func TestAnotherPolicyOrZoneRepeatsNothing(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.steps(`{"before": "3d", "at": "09:00"}, {"before": "1d", "at": "09:00"}`)
		w.Must(w.try(wire.KindPolicy, "q", `"via": "mail", "steps": [{"before": "3d", "at": "15:00"}, {"before": "2d", "at": "09:00"}]`))
		r := wire.NewReminder{ID: "a", Policy: "p", DueAt: "2027-03-05", Zone: "UTC", Title: "Lease"}
		r.To = []wire.Recipient{{Name: "Wu", Contact: &wire.Contact{}}}
		w.set(r)
		w.runTo("02 10:00")
		token := w.expectSent("02 09:00 chat Wu")[0].token()
		r.Zone = "America/New_York"
		w.set(r)
		w.runTo("02 15:00")
		r.Policy = "q"
		w.set(r)
		w.runTo("04 00:00")
		w.expectSent("03 14:00 mail Wu")
		w.Must(w.reminders.Act(t.Context(), token, Action{Verb: VerbDone}))
	})
}

func TestTheFunnelFollowsEachStepThroughEdits(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.steps(`{"before": "3d"}, {"before": "1d"}`)
		w.setEach("04 12:00", "04 12:00", "02 12:00")
		w.runTo("02 00:00")
		w.expectFunnel("2 2 0 0 0 0", "1 1 0 0 0 0")
		w.steps(`{"before": "7d"}, {"before": "25h"}, {"before": "3d"}`)
		w.expectFunnel("0 0 0 0 0 0", "1 1 0 0 0 0", "2 2 0 0 0 0")
		w.set(forLin("d", "09 12:00"))
		w.runTo("04 00:00")
		w.expectFunnel("1 1 0 0 0 0", "3 3 0 0 0 0", "2 2 0 0 0 0")

		w.steps(`{"before": "25h"}, {"before": "3d"}`)
		w.expectFunnel("3 3 0 0 0 0", "2 2 0 0 0 0", "1 1 0 0 0 0")
		funnel, err := w.reminders.Funnel(t.Context(), "default", "p", wire.FunnelQuery{})
		if err != nil || funnel.Steps[2].Name != "no longer in the policy" {
			t.Fatal(funnel, err)
		}
		w.steps(`{"before": "7d"}, {"before": "25h"}, {"before": "3d"}`)
		w.expectFunnel("1 1 0 0 0 0", "3 3 0 0 0 0", "2 2 0 0 0 0")
	})
}

func TestOnlyANewDueTimeOrReopenOpensADoneReminder(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(threeSteps)
		w.Must(w.try(wire.KindPolicy, "q", threeSteps))
		r := forLin("a", "05 12:00")
		w.set(r)
		w.runTo("02 13:00")
		token := w.expectSent("02 12:00 chat lin")[0].token()
		w.Must(w.reminders.Act(t.Context(), token, Action{Verb: VerbDone}))
		for _, change := range []func(){
			func() { r.Title = "New words" }, func() { r.To = wire.To("lin", "boss") }, func() { r.Policy = "q" },
			func() { r.Policy, r.To = "p", wire.To("lin") },
		} {
			change()
			batch := wire.ReminderBatch{Reminders: []wire.NewReminder{r}}
			check, err := w.reminders.CheckBatch(t.Context(), w.Caller.Actor, batch)
			if w.Must(err); check.Items[0].Effect != wire.Updated || check.Items[0].Reopens || check.Items[0].AtOnce {
				t.Fatalf("%+v", check)
			}
			_, err = w.reminders.SetBatch(t.Context(), w.Caller.Actor, batch)
			w.Must(err)
			shown := w.get("a")
			if shown.State != wire.ReminderDone || shown.FinishedBy != "lin" ||
				shown.Title != r.Title || shown.Policy != r.Policy || w.Ledger().Open != 0 {
				t.Fatalf("%+v", shown)
			}
		}
		w.expectFunnel("1 1 1 0 1 0", "0 0 0 0 0 0", "0 0 0 0 0 0")

		w.pruneTasks()
		if shown := w.reopen(); shown.State != wire.ReminderOpen || shown.FinishedBy != "" || len(w.reopen().Steps) != 2 {
			t.Fatalf("%+v", shown)
		}
		w.expectFunnel("1 1 1 0 0 0", "0 0 0 0 0 0", "0 0 0 0 0 0")
		w.finish("a", wire.ReminderDone)
		w.runTo("04 18:00")
		w.reopen()
		w.runTo("06 00:00")
		w.expectSent("04 18:00 chat lin", "05 11:00 chat lin")

		w.finish("a", wire.ReminderDone)
		r.DueAt = wire.At(march("20 12:00"))
		if shown := w.set(r); shown.State != wire.ReminderOpen || len(shown.Steps) != 3 {
			t.Fatalf("%+v", shown)
		}
	})
}

func TestAPutReopensACancelledReminderAndRepeatsNothing(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.policy(threeSteps)
		r := forLin("a", "05 12:00")
		w.set(r)
		w.runTo("02 13:00")
		w.finish("a", wire.ReminderCancelled)
		r.Title = "New words"
		w.set(r)
		w.expectSteps("a", "02 12:00 chat delivered", "04 12:00 chat scheduled", "05 11:00 chat scheduled")
		w.runTo("05 11:30")
		w.finish("a", wire.ReminderCancelled)
		r.Title = "Newer words"
		w.set(r)
		w.runTo("06 00:00")
		w.expectSent("02 12:00 chat lin", "04 12:00 chat lin", "05 11:00 chat lin")
	})
}

func TestALinkActsOnlyOnTheDueTimeOfItsMessage(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(`"via": "chat", "fallback": {"via": "mail", "unread_for": "30m"}, ` +
			`"steps": [{"before": "2d", "via": "inbox"}, {"before": "1d"}]`)
		w.set(forLin("a", "04 12:00"))
		w.runTo("03 12:10")
		token := w.expectSent("02 12:30 mail lin", "03 12:00 chat lin")[1].token()
		w.set(forLin("a", "10 12:00"))
		w.runTo("08 12:10")

		view, err := w.reminders.View(t.Context(), token)
		if err != nil || !view.Items[0].Outdated {
			t.Fatal(view, err)
		}
		expectProblem(t, w.reminders.Act(t.Context(), token, Action{Verb: VerbDone}), 409, "new due time")
		expectProblem(t, w.reminders.Act(t.Context(), token, Action{VerbSnooze, time.Hour}), 409, "new due time")
		w.Must(w.reminders.Act(t.Context(), token, Action{Verb: VerbRead}))
		messages, err := w.box.List(t.Context(), "default", "lin", wire.InboxQuery{}, wire.Page{})
		w.Must(err)
		w.Must(w.reminders.ReadInbox(t.Context(), w.Caller.Actor, "lin", wire.InboxReading{IDs: []string{messages.Items[1].ID}}))
		w.runTo("09 12:10")
		w.Must(w.reminders.Act(t.Context(), w.expectSent("08 12:30 mail lin", "09 12:00 chat lin")[1].token(), Action{Verb: VerbDone}))
	})
}

func TestOnlyTheLastStepCallsItselfTheLast(t *testing.T) {
	for steps, want := range map[string][]string{
		`{"before": "1d", "at": "09:00"}, {"before": "0d", "at": "09:00"}, {"before": "1h"}`: {"Reminder", "Still open", "Last reminder"},
		`{"before": "0d", "at": "09:00"}, {"before": "1h"}`:                                  {"Reminder", "Last reminder"},
		`{"before": "2d"}, {"before": "0d", "at": "17:30"}, {"before": "1h"}`:                {"Reminder", "Still open", "Last reminder"},
		`{"before": "2d"}, {"before": "1h"}, {"before": "0s"}`:                               {"Reminder", "Still open", "Time is up"},
	} {
		t.Run("", func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				w.steps(steps)
				w.set(forLin("a", "05 18:00"))
				w.runTo("06 00:00")
				var got []string
				for _, s := range w.takeSent() {
					label, _, _ := strings.Cut(s.Title, ":")
					got = append(got, label)
				}
				if !slices.Equal(got, want) {
					t.Errorf("%s: got %q, want %q", steps, got, want)
				}
			})
		})
	}
}

func TestASnoozePastTheDueTimeSparesTheLastStep(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(threeSteps)
		w.set(forLin("a", "05 12:00"))
		w.runTo("02 13:00")
		token := w.takeSent()[0].token()
		shown, err := w.reminders.Snooze(t.Context(), w.Caller.Actor, "a", wire.Snooze{For: "7d"})
		w.Must(err)
		if len(shown.Snoozes) != 1 || !shown.Snoozes[0].PastDue || !shown.Snoozes[0].LastStepAt.Equal(march("05 11:00")) {
			t.Fatalf("%+v", shown.Snoozes)
		}
		w.expectSteps("a", "02 12:00 chat delivered", "04 12:00 chat skipped", "05 11:00 chat scheduled", "09 13:00 chat scheduled")
		view, err := w.reminders.View(t.Context(), token)
		if err != nil || !strings.Contains(view.Items[0].LastStepAt, "11:00") {
			t.Fatal(view, err)
		}
		w.runTo("10 00:00")
		w.expectSent("05 11:00 chat lin", "09 13:00 chat lin")
	})
}

func TestTheEndOfASnoozeGoesOutOnceWhateverTheZone(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(`"via": "chat", "quiet_hours": "22:00-08:00", "steps": [{"before": "1h"}]`)
		w.set(forLin("a", "09 12:00"))
		_, err := w.reminders.Snooze(t.Context(), w.Caller.Actor, "a", wire.Snooze{For: "1h"})
		w.Must(err)
		for _, zone := range []string{"Asia/Shanghai", "UTC"} {
			w.runTo(w.now().Add(2 * time.Hour).Format("02 15:04"))
			w.Must(w.try(wire.KindContact, "lin", `"zone": "`+zone+`"`))
			w.replan()
		}
		w.runTo("10 00:00")
		w.expectSent("01 02:00 chat lin", "09 11:00 chat lin")
	})
}

func TestASkippedStepThatIsPlannedAgainIsShownOnce(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.steps(`{"before": "1d", "at": "09:00"}, {"before": "0d", "at": "09:00"}`)
		w.set(forLin("a", "05 08:00"))
		reason := w.expectSteps("a", "04 09:00 chat skipped", "04 09:00 chat scheduled")[0].Reason
		if reason != "it falls together with a later step" {
			t.Error(reason)
		}
		w.steps(`{"before": "3d", "at": "07:00"}, {"before": "1d", "at": "07:00"}, {"before": "0d", "at": "07:00"}`)
		w.replan()
		w.expectSteps("a", "02 07:00 chat scheduled", "04 07:00 chat scheduled", "05 07:00 chat scheduled")
	})
}
