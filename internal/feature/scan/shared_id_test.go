package scan

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/engines"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

func TestAnItemThatItsCallerFinishedMatchesAnew(t *testing.T) {
	for name, reopen := range map[string]func(*world){
		"left out by the query": func(w *world) {
			w.scan(closeOrders)
			w.run("complete 0 0 0 0 0 0")
		},
		"left out by the rule": func(w *world) {
			w.scan(closeOrders)
			w.put("a", row{"due": false})
			w.run("complete 1 0 0 0 0 0")
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachWorld(t, func(_ *testing.T, w *world) {
				w.order("a", "0s")
				w.settle()
				reopen(w)
				w.fill("a")
				w.expectExplained("a", "would now act on it: it matched again")
				w.run("complete 1 1 1 0 0 0")
				w.run("complete 1 1 0 1 0 0")
				w.expectSent("a", "own")
			})
		})
	}
}

func TestAReadingOfChangesSeesThatACallerFinishedAnItem(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.scan(closeOrders + `, "changes": {"column": "v"}`)
		w.put("a", row{"due": false, "v": 1})
		w.put("slow", row{"due": false, "v": 1})
		w.run("complete 2 0 0 0 0 0")
		w.clock.Step(time.Second)
		w.order("a", "0s")
		w.order("slow", "0s")
		w.settle()
		w.put("a", row{"due": false, "v": 2})
		w.run("complete 1 0 0 0 0 0")
		w.put("a", row{"due": true, "v": 3})
		w.put("slow", row{"due": true, "v": 3})
		w.run("complete 2 2 1 1 0 0")
		w.expectSent("a", "own", "own")
		w.put("a", row{"due": false, "v": 4})
		w.clock.Step(graceAfterDelivery)
		w.expectFailure(w.run("complete 2 1 0 0 1 0").ID, "slow", "duly task resend")
	})
}

func TestASlowEffectIsAlertedOnAndNotRepeated(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(`"when": "now - item.at > duration('5m')", "action": {"target": "t", "id": "order-{{ key }}", "payload": "{{ key }}"}`)
		w.put("a", row{"at": w.clock.Now()})
		w.order("a", "0s")
		w.settle()
		w.run("complete 1 0 0 0 0 0")
		w.clock.Step(5 * time.Minute)
		w.run("complete 1 1 0 1 0 0")
		e := w.explain("a")
		if e.Acted || !strings.Contains(e.Reason, "which the scan did not make, was delivered at 2027-03-01T00:00:00") {
			t.Fatalf("%+v", e)
		}
		w.clock.Step(graceAfterDelivery)
		w.expectFailure(w.run("complete 1 1 0 0 1 0").ID, "a", "duly task resend")
		if e := w.explain("a"); w.alerting() != 1 || strings.Count(e.Reason, "still matches") != 1 {
			t.Fatalf("%d are alerted on; %+v", w.alerting(), e)
		}
		w.expectSent("own")
		w.put("a", nil)
		w.run("complete 0 0 0 0 0 0")
		if w.alerting() != 0 {
			t.Fatal("the alert still counts it")
		}
	})
}

func TestAProgramsCancelOfTheScansTaskIsAlertedOnUntilItIsConfirmed(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(`"action": {"target": "t", "id": "order-{{ key }}", "after": "1h"}`)
		w.fill("person program")
		w.run("complete 2 2 2 0 0 0")
		w.did(w.Tasks.Cancel(t.Context(), w.Call("order-program")))
		w.did(w.Tasks.CancelForGood(t.Context(), w.Call("order-person")))
		w.clock.Step(graceAfterCancel)
		w.expectFailure(w.run("complete 2 2 0 1 1 0").ID, "program", "confirm the cancel")
		if w.alerting() != 1 {
			t.Fatal("the alert does not count it")
		}
		w.did(w.Tasks.CancelForGood(t.Context(), w.Call("order-program")))
		w.run("complete 2 2 0 2 0 0")
		w.expectSent()
	})
}

func TestExplainSaysWhoCancelledForGood(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(closeOrders)
		w.fill("a")
		w.order("a", "1h")
		w.did(w.Tasks.CancelForGood(t.Context(), w.Call("order-a")))
		w.run("complete 1 1 0 1 0 0")
		want := "It has not been acted on. Its task order-a is cancelled. It matches, but its task order-a was cancelled for good by " +
			w.Caller.Name + " at 2027-03-01T00:00:00.000Z, so the scan leaves it. " +
			"To undo that, book the task anew with duly task add --replace."
		if e := w.explain("a"); e.Acted || e.Reason != want {
			t.Fatalf("%+v", e)
		}
	})
}

func TestAMendedRowCorrectsItsCallersFailingTask(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("t", `"retry": {"backoff": "1h"}`)
		w.scan(`"action": {"target": "t", "id": "order-{{ key }}"}`)
		w.answer(wire.OutcomeFailed)
		for key, payload := range map[string]string{"a": `{ "to": "nobody" }`, "richer": `{"to": "nobody", "title": "own"}`} {
			w.put(key, row{"to": "nobody"})
			w.Add(wire.NewTask{ID: "order-" + key, Target: "t", After: "0s", Payload: json.RawMessage(payload)})
		}
		w.settle()
		w.forgetSent()
		w.run("complete 2 2 0 0 2 0")
		w.expectSent()

		w.answer(wire.OutcomeAccepted)
		w.put("a", row{"to": "lin"})
		w.put("richer", row{"to": "lin"})
		run := w.run("complete 2 2 1 0 1 0")
		w.expectFailure(run.ID, "richer", "duly task edit")
		w.expectSent("lin||")
		e := w.explain("richer")
		if run.Delivery != (wire.ScanDelivery{Due: 1, Delivered: 1}) || strings.Contains(e.Reason, "The last run failed") {
			t.Fatalf("%+v\n%+v", run, e)
		}
	})
}

func TestWhatAReleasedScanWithdrewIsStillKnownAsThat(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		w := newWorld(t, func(t testing.TB) string {
			address := releasedStore(t, kind(t))
			db, err := engines.Open(t.Context(), address, store.Options{Format: 6})
			if err != nil {
				t.Fatal(err)
			}
			err = db.Write(t.Context(), func(tx *store.Tx) error {
				tx.Exec(`UPDATE tasks SET owner = 102, terms = '{"found":{"run":1,"shards":1}}'`)
				tx.Exec(`UPDATE endings SET reason = 'withdrawn by its scan: its item is finished, or gone' WHERE state <> 1`)
				return nil
			})
			if closeErr := db.Close(); err != nil || closeErr != nil {
				t.Fatal(err, closeErr)
			}
			return address
		})
		var tasks []*task.Record
		w.Must(w.DB.Read(t.Context(), func(tx *store.Tx) (err error) {
			tasks, err = task.LoadByIDs(tx, "default", []string{"order-done", "order-skipped", "order-cancelled"})
			return err
		}))
		if len(tasks) != 3 {
			t.Fatalf("%d tasks are left", len(tasks))
		}
		for _, found := range tasks {
			if found.Withdrawn() != (found.ID != "order-done") || foundOf(found) == nil {
				t.Errorf("%s has the terms %+v", found.ID, found.Terms)
			}
		}
	})
}
