package dispatch

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

func TestACrashLeavesOnlyWhatWasSentUnconfirmed(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Define("t", `"idempotent": false`)
		w.AddMany("t", "a", 3)
		w.turn()
		first := w.workers[0]
		w.workers = w.workers[1:]
		first()
		w.replaceNode()
		w.after(0)
		w.Expect("a0", wire.Unconfirmed)
		w.Expect("a1", wire.Delivered)
		w.Expect("a2", wire.Delivered)
		w.expectSent(3)
	})
}

func TestAStaleNodeSendsNothingAndChangesNothing(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("t", `"retry": {"attempts": 1}`)
		w.AddMany("t", "a", 2)
		w.turn()
		first := w.workers[0]
		w.workers = w.workers[1:]
		w.always(wire.OutcomeRefused)
		first()

		stale := w.replaceNode()
		w.always(wire.OutcomeAccepted)
		w.turn()
		stale.catchUp() // while the new node holds both
		w.expectSent(1)
		w.after(0)
		got := w.Expect("a0", wire.Delivered)
		if len(got.Attempts) != 2 || got.Attempts[0].Outcome != wire.OutcomeUnknown || got.Attempts[0].Node != "a" {
			t.Errorf("attempts: %+v", got.Attempts)
		}
		if ledger := w.Ledger(); ledger.Due != 2 || ledger.Delivered != 2 {
			t.Errorf("got %+v", ledger)
		}
	})
}

// turnUnanswered commits each lane's turn, and lets the lane believe that it failed.
func (n *steppedNode) turnUnanswered() {
	for _, l := range n.d.lanes {
		t := l.beginTurn()
		n.f.Must(l.DB.Write(n.f.T.Context(), func(tx *store.Tx) error { return l.transact(tx, t) }))
		l.abandonTurn(t, errors.New("the reply was lost"))
	}
}

func TestALostCommitReplyStrandsNothingAndRepeatsNothing(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("t", `"concurrency": 4`, `"idempotent": false`)
		w.AddMany("t", "a", 20)
		w.turnUnanswered()
		w.Expect("a0", wire.Running)
		w.turn()
		w.turn()
		w.work()
		w.turnUnanswered()
		w.turnUnanswered()
		w.after(0)
		w.expectSent(20)
		if got := w.Ledger(); got.Due != 20 || got.Delivered != 20 || len(w.Get("a0").Attempts) != 1 {
			t.Errorf("got %+v", got)
		}
	})
}

func TestARunningTaskCannotBeChanged(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("t")
		w.AddMany("t", "a", 1)
		w.turn()
		_, cancelErr := w.Tasks.Cancel(t.Context(), w.Call("a0"))
		_, editErr := w.Tasks.Edit(t.Context(), w.Call("a0"), wire.TaskEdit{After: "1h"})
		_, _, replaceErr := w.Tasks.Replace(t.Context(), w.Call("a0"), wire.NewTask{Target: "t", After: "1h"})
		for _, err := range []error{cancelErr, editErr, replaceErr} {
			if tasktest.Status(err) != http.StatusConflict {
				t.Errorf("got %v", err)
			}
		}
		result, err := w.Tasks.CancelAll(t.Context(), w.Caller, wire.Bulk{Filter: wire.Filter{Target: "t"}})
		if err != nil || result != (wire.BulkResult{Running: 1}) {
			t.Error(result, err)
		}
		w.after(time.Second)
		w.Expect("a0", wire.Delivered)
	})
}

func TestACrashLeavesNoDoubtAboutATaskThatWasWaitingToBeSent(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("plain")
		w.Define("guarded", guardThat(t, func() string { return `{"proceed": false}` }))
		w.Add(wire.NewTask{ID: "brief", Target: "plain", ExpiresAfter: "1s"}, wire.NewTask{ID: "paid", Target: "guarded"})
		w.turn()
		w.replaceNode()
		w.after(time.Minute)
		w.Expect("brief", wire.Expired)
		w.Expect("paid", wire.Skipped)
	})
}

func TestACompletionCallCannotEndALaterDelivery(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("t", `"completion": {"within": "1h"}`)
		w.AddMany("t", "a", 1)
		w.after(0)
		report := wire.Completion{OK: new(true), DeliveryID: w.Get("a0").DeliveryID}
		_, err := w.Tasks.Resend(t.Context(), w.Call("a0"))
		w.Must(err)
		w.answerFully(func(target.Delivery) target.Outcome {
			return target.Outcome{Kind: wire.OutcomeAccepted, Unfinished: true}
		})
		w.turn()
		_, unsent := w.d.Complete(t.Context(), w.Call("a0"), wire.Completion{OK: new(true)})
		w.after(0)
		_, stale := w.d.Complete(t.Context(), w.Call("a0"), report)
		if tasktest.Status(unsent) != http.StatusConflict || tasktest.Status(stale) != http.StatusConflict {
			t.Error(unsent, stale)
		}
		w.Expect("a0", wire.Running)
	})
}

func TestASignalAboutAnUnknownTargetIsIgnored(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		l := w.d.lane(999)
		l.queued(0, 0)
		if err := l.turn(); err != nil || l.untilTurn() != never {
			t.Error(err, l.untilTurn())
		}
	})
}
