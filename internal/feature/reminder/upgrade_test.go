package reminder

import (
	"fmt"
	"testing"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

func TestAReminderThatAnEarlierReleaseFinishedReopensWithoutRepeats(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.policy(threeSteps)
		r := forLin("a", "05 12:00")
		w.set(r)
		w.runTo("02 13:00")
		w.finish("a", wire.ReminderDone)
		w.dropHistories()
		w.pruneTasks()
		w.runTo("04 13:00")
		r.Title = "New words"
		w.set(r)
		w.steps(`{"before": "4h"}, {"before": "1d"}, {"before": "1h"}`)
		w.reopen()
		w.runTo("06 00:00")
		w.expectSent("02 12:00 chat lin", "04 13:00 chat lin", "05 11:00 chat lin")
	})
}

func TestMovingToTheEndOfTheDayIsNoNewDueTime(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.steps(`{"before": "2d", "at": "09:00"}, {"before": "1d", "at": "09:00"}, {"before": "0d", "at": "09:00"}`)
		var requests []*SetRequest
		for _, id := range []string{"open", "done"} {
			r := forLin(id, "05 00:00")
			r.Zone = "UTC"
			w.set(r)
			r.DueAt = "2027-03-05"
			requests = append(requests, &SetRequest{NewReminder: r, FromScan: true, FormerDueAt: march("05 00:00").UnixMilli()})
		}
		w.finish("done", wire.ReminderDone)
		w.runTo("04 10:00")
		token := w.expectSent("03 09:00 chat lin", "04 09:00 chat lin")[0].token()
		w.dropHistories()

		w.Must(w.DB.Write(t.Context(), func(tx *store.Tx) error {
			j, err := w.Tasks.Begin(tx)
			w.Must(err)
			return w.reminders.SetAll(j, w.Caller.Actor, requests)
		}))
		if requests[0].Changed || requests[1].Changed || w.get("done").State != wire.ReminderDone {
			t.Fatal(requests[0], requests[1], w.get("done"))
		}
		w.runTo("06 00:00")
		w.expectSent("05 09:00 chat lin")
		w.Must(w.reminders.Act(t.Context(), token, Action{Verb: VerbDone}))
	})
}

func TestVersionsThatWereCountedByPlaceKeepTheirLines(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.steps(`{"before": "3d"}`)
		w.steps(`{"before": "7d"}, {"before": "3d"}`)
		w.steps(`{"before": "14d"}, {"before": "7d"}, {"before": "3d"}`)
		w.Must(w.DB.Write(t.Context(), func(tx *store.Tx) error {
			policies, err := w.reminders.policies.Current(tx)
			w.Must(err)
			p := policies.In("default")["p"]
			store.MarkName(fmt.Sprint("funnel by place ", p.ID)).Write(tx, store.Mark{Value: 2})
			l, err := w.reminders.linesOf(tx, p)
			if err == nil && fmt.Sprint(l.ofStep) != "[0 3 1 2]" {
				t.Errorf("the lines are %v", l.ofStep)
			}
			return err
		}))
	})
}

func TestTheStepOnTheDayOutlastsLaterChanges(t *testing.T) {
	const edited = `{"before": "14d", "at": "09:00"}, {"before": "3d", "at": "09:00"}, {"before": "0d", "at": "09:00"}`
	for name, c := range map[string]struct {
		before, after func(*world)
		want          string
	}{
		"a replan":          {after: func(w *world) { w.steps(edited); w.replan() }, want: "05 09:00 chat lin"},
		"done and reopened": {after: func(w *world) { w.finish("a", wire.ReminderDone); w.reopen() }, want: "05 09:38 chat lin"},
		"a replan before the first scan": {want: "05 09:00 chat lin", before: func(w *world) {
			w.steps(`{"before": "1d", "at": "09:00"}, {"before": "0d", "at": "09:00"}`)
			w.replan()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				w.steps(`{"before": "1d", "at": "09:38"}, {"before": "0d", "at": "09:38"}`)
				r := forLin("a", "05 00:00")
				r.Zone = "UTC"
				w.set(r)
				w.runTo("04 10:00")
				w.expectSent("04 09:38 chat lin")
				w.dropHistories()
				if c.before != nil {
					c.before(w)
				}
				r.DueAt = "2027-03-05"
				w.Must(w.DB.Write(t.Context(), func(tx *store.Tx) error {
					j, err := w.Tasks.Begin(tx)
					w.Must(err)
					setRequest := &SetRequest{NewReminder: r, FromScan: true, FormerDueAt: march("05 00:00").UnixMilli()}
					return w.reminders.SetAll(j, w.Caller.Actor, []*SetRequest{setRequest})
				}))
				if c.after != nil {
					c.after(w)
				}
				w.runTo("06 00:00")
				w.expectSent(c.want)
			})
		})
	}
}

func TestAStoredReasonLosesItsStepNumber(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.steps(`{"before": "0d", "at": "09:00"}, {"before": "1d", "at": "09:00"}`)
		skipped := w.set(forLin("a", "05 02:00")).Steps[0].Task
		w.Must(w.DB.Write(t.Context(), func(tx *store.Tx) error {
			tx.Exec(`UPDATE endings SET reason = $2 WHERE task = (SELECT seq FROM tasks WHERE id = $1)`,
				skipped, codeFallsTogetherWithStep.Text("4"))
			return nil
		}))
		if got := w.Get(skipped).Reason; got != "it falls together with step 4" {
			t.Errorf("the task says %q", got)
		}
		got := w.get("a").Steps[0]
		if got.Reason != "it falls together with a later step" || got.ReasonCode != "reminder.falls_together" {
			t.Errorf("the step is %+v", got)
		}
	})
}
