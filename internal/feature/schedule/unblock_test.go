package schedule

import (
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// claimFrom is claim for any target.
func (w *world) claimFrom(target int64) (claimed []*task.Record) {
	w.T.Helper()
	w.Must(w.DB.Write(w.T.Context(), func(tx *store.Tx) (err error) {
		claim := task.Claim{Queue: task.Queue{Target: target, Priority: 1}, From: task.First, Claimant: anyone, Tasks: 1000, Bytes: 1 << 20}
		claimed, err = claim.Take(tx)
		return err
	}))
	if len(claimed) == 0 {
		w.T.Fatal("nothing is due")
	}
	return claimed
}

// putOff has a claimed task fail, and wait an hour for its retry.
func (w *world) putOff(r *task.Record, outcome wire.Outcome) {
	w.T.Helper()
	next := task.Entry{RunAt: w.DB.Now() + time.Hour.Milliseconds(), Tries: r.Tries + 1, Unknown: outcome == wire.OutcomeUnknown}
	step := task.Step{Entry: next, Attempt: &task.Attempt{StartedAt: w.DB.Now(), Node: "a", Outcome: outcome, Sent: true}}
	w.withJournal(func(j *task.Journal) error { return j.Settle([]task.Settlement{{Record: r, Step: step}}) })
}

const deadTarget = 2

// pointAtDeadTarget gives the schedule a second version, and returns its first run as claimed.
func (w *world) pointAtDeadTarget(members string) *task.Record {
	w.Define("dead")
	w.save(members)
	w.Must(w.try(wire.KindSchedule, "s", `"target": "dead", `+members))
	w.after(time.Minute)
	return w.claimFrom(deadTarget)[0]
}

func (w *world) rollBack() {
	w.T.Helper()
	_, err := w.Catalog.Rollback(w.T.Context(), w.Caller.Actor, keyOf("s"), 0, 0)
	w.Must(err)
	w.after(0)
}

func TestRunsThatWaitForADeadTargetFollowARollback(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.putOff(w.pointAtDeadTarget(`"every": "1m", "overlap": "queue", "retry": {"backoff": "1h"}`), wire.OutcomeFailed)
		w.after(time.Minute)
		w.rollBack()
		w.expectDrained("00:01 00:02")
		w.after(time.Minute)
		w.expectDrained("00:03")
		w.expectRuns("00:01 delivered, 00:02 delivered, 00:03 delivered")
		if version := w.runs()[0].Version; version != 3 {
			t.Errorf("the first run says that it used version %d", version)
		}
	})
}

func TestARunThatWasBeingSentAtTheRollbackFollowsItToo(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		sending := w.pointAtDeadTarget(`"every": "1m"`)
		w.rollBack()
		w.putOff(sending, wire.OutcomeFailed)
		w.after(time.Minute)
		w.expectDrained("00:01")
	})
}

func TestARunThatMayHaveArrivedIsNotSentElsewhereUnasked(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.putOff(w.pointAtDeadTarget(`"every": "1m", "overlap": "queue"`), wire.OutcomeUnknown)
		w.after(time.Minute)
		w.rollBack()
		w.expectDrained("00:02")
		w.expectRuns("00:01 unconfirmed, 00:02 delivered")
	})
}

func TestAFailingRunTakesAMendedPayload(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"every": "1m", "payload": "wrong"`)
		w.after(time.Minute)
		failed := w.claimFrom(1)[0]
		w.putOff(failed, wire.OutcomeFailed)
		w.save(`"every": "1m", "payload": "right"`)
		w.after(0)
		if again := w.claimFrom(1)[0]; string(again.Payload) != `"right"` || again.DeliveryID == failed.DeliveryID {
			t.Errorf("got %+v", again)
		}
	})
}

func TestARetryNeverWaitsBeyondTheNextOccurrence(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.save(`"every": "1m"`)
		w.after(time.Minute)
		w.putOff(w.claimFrom(1)[0], wire.OutcomeFailed)
		w.after(59 * time.Second)
		w.expectDrained("")
		w.after(time.Second)
		w.expectDrained("00:01")
	})
}

func TestAnEditOfATargetEndsItsTasksBackoff(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.save(`"every": "1d"`)
		w.after(24 * time.Hour)
		w.putOff(w.claimFrom(1)[0], wire.OutcomeFailed)
		w.Add(wire.NewTask{Target: "t", After: "30m"})
		w.expectDrained("")
		w.Define("t", `"timeout": "5s"`)
		w.expectDrained("00:00")
	})
}
