package scan

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const closeOrders = `"when": "item.due", "action": {"target": "t", "id": "order-{{ key }}", "payload": "{{ key }}"}`

func (w *world) answer(outcome wire.Outcome) { w.edit(func() { w.outcome = outcome }) }

// order makes the shop's own task for an order.
func (w *world) order(key string, after wire.Duration) {
	w.T.Helper()
	w.Add(wire.NewTask{ID: "order-" + key, Target: "t", After: after, Payload: json.RawMessage(`"own"`),
		Labels: map[string]string{"key": key}})
}

// did fails the test if a call on a task has.
func (w *world) did(_ wire.Task, err error) {
	w.T.Helper()
	w.Must(err)
}

func (w *world) forgetSent() { w.edit(func() { w.sent = nil }) }

// alerting is how many items the alert on the scan counts.
func (w *world) alerting() (failed int64) {
	w.T.Helper()
	w.Must(w.DB.Read(w.T.Context(), func(tx *store.Tx) error {
		all, err := w.scans.Freshness(tx, "default")
		for _, f := range all {
			failed += f.Failed
		}
		return err
	}))
	return failed
}

func (w *world) expectFailure(run int64, key, words string) {
	w.T.Helper()
	found := w.findings(wire.FindingQuery{Run: run, Decision: wire.DecisionFailed})
	if len(found) != 1 || found[0].Key != key || found[0].Decision != wire.DecisionFailed || found[0].Task == "" ||
		!strings.Contains(found[0].Error, words) {
		w.T.Fatalf("want %s to fail with %q: %+v", key, words, found)
	}
}

func TestAScanTakesUpWhatACallerGaveUpButNotWhatAPersonDid(t *testing.T) {
	for _, per := range []string{"match", "item"} {
		t.Run(per, func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				ctx := t.Context()
				w.scan(closeOrders + `, "repeat": {"per": "` + per + `"}`)
				w.fill("bulk dismissed later person rollback skipped unwanted")
				for _, key := range strings.Fields("bulk later person rollback") {
					w.order(key, "1h")
				}
				w.answer(wire.OutcomeRefused)
				w.order("dismissed", "0s")
				w.settle()
				w.answer(wire.OutcomeSkipped)
				w.order("skipped", "0s")
				w.order("unwanted", "0s")
				w.settle()
				w.answer(wire.OutcomeAccepted)
				w.forgetSent()
				for _, key := range strings.Fields("dismissed later rollback") {
					w.did(w.Tasks.Cancel(ctx, w.Call("order-"+key)))
				}
				for _, key := range strings.Fields("later person unwanted") {
					w.did(w.Tasks.CancelForGood(ctx, w.Call("order-"+key)))
				}
				_, err := w.Tasks.CancelAll(ctx, w.Caller, wire.Bulk{Filter: wire.Filter{Label: []string{"key:bulk"}}})
				w.Must(err)
				if r := w.run("complete 7 7 2 5 0 0"); r.Delivery != (wire.ScanDelivery{Due: 2, Delivered: 2}) {
					t.Fatalf("%+v", r)
				}
				w.expectSent("rollback", "skipped")
				w.run("complete 7 7 0 7 0 0")

				w.clock.Step(40 * day)
				_, err = w.Tasks.Prune(ctx, day)
				w.Must(err)
				w.run("complete 7 7 0 7 0 0")
			})
		})
	}
}

func TestATaskThatWasSeenWaitingIsTakenUpOnceItIsCancelled(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(closeOrders)
		w.fill("a")
		w.order("a", "1h")
		w.run("complete 1 1 0 1 0 0")
		// The run has read the order before the payment cancels its task.
		w.edit(func() {
			w.before = func(string) error {
				w.clock.Step(time.Second)
				_, err := w.Tasks.Cancel(t.Context(), w.Call("order-a"))
				return err
			}
		})
		w.run("complete 1 1 0 1 0 0")
		w.failAfter("none")
		w.clock.Step(40 * day)
		_, err := w.Tasks.Prune(t.Context(), day)
		w.Must(err)
		w.run("complete 1 1 1 0 0 0")
		w.expectSent("a")
	})
}

func TestAnyCancelOfTheScansOwnTaskHolds(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(`"action": {"target": "t", "id": "order-{{ key }}", "after": "1h"}`)
		w.fill("a")
		w.run("complete 1 1 1 0 0 0")
		w.did(w.Tasks.Cancel(t.Context(), w.Call("order-a")))
		w.run("complete 1 1 0 1 0 0")
	})
}

func TestAnItemThatKeepsComingBackIsPacedAndAlertedOn(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(closeOrders)
		w.fill("a")
		w.answer(wire.OutcomeSkipped)
		w.order("a", "0s")
		w.settle()
		w.run("complete 1 1 1 0 0 0")
		w.run("complete 1 1 1 0 0 0")
		w.expectSent("a", "a", "own")
		for _, pause := range []time.Duration{5 * time.Minute, 10 * time.Minute} {
			w.clock.Step(pause - time.Minute)
			w.expectFailure(w.run("complete 1 1 0 0 1 0").ID, "a", "keeps coming back")
			w.expectSent()
			w.clock.Step(time.Minute)
			w.run("complete 1 1 0 0 1 0")
			w.expectSent("a")
			w.expectExplained("a", "keeps coming back")
			if w.alerting() != 1 {
				t.Fatal("the alert does not count it")
			}
		}
		w.did(w.Tasks.CancelForGood(t.Context(), w.Call("order-a")))
		w.clock.Step(day)
		w.run("complete 1 1 0 1 0 0")
		if w.alerting() != 0 {
			t.Fatal("the alert still counts it")
		}
	})
}

func TestADeliveredTaskIsSentAgainOnlyForANewMatch(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.scan(closeOrders)
		w.fill("callers own")
		w.order("callers", "0s")
		w.settle()
		w.run("complete 2 2 1 1 0 0")
		w.run("complete 2 2 0 2 0 0")
		w.expectSent("own", "own")
		w.edit(func() { clear(w.rows) })
		w.run("complete 0 0 0 0 0 0")
		w.fill("callers own")
		w.run("complete 2 2 2 0 0 0")
		w.expectSent("callers", "own")
		w.run("complete 2 2 0 2 0 0")
	})
}

func TestARunShowsAFailingActionAndTheNextReplacesItsPayload(t *testing.T) {
	for _, repeat := range []string{"match", "item", "change", "day"} {
		t.Run(repeat, func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				w.Define("t", `"retry": {"backoff": "1h"}`)
				w.scan(`"repeat": {"per": "` + repeat + `"},
					"action": {"target": "t", "payload": {"to": "{{ item.owner }}", "at": "{{ now }}"}}`)
				w.put("a", row{"owner": "nobody"})
				w.answer(wire.OutcomeFailed)
				first := w.run("complete 1 1 0 0 1 0")
				w.expectFailure(first.ID, "a", "its action is failing")
				w.expectFailure(w.run("complete 1 1 0 0 1 0").ID, "a", "its action is failing")
				w.expectSent("nobody||")
				w.expectExplained("a", "would replace the payload")
				if first.FailedActions != 1 || w.alerting() != 0 {
					t.Fatalf("%+v", first)
				}

				w.answer(wire.OutcomeAccepted)
				w.put("a", row{"owner": "lin"})
				if r := w.run("complete 1 1 1 0 0 0"); r.Delivery != (wire.ScanDelivery{Due: 1, Delivered: 1}) {
					t.Fatalf("%+v", r)
				}
				w.clock.Step(2 * time.Hour)
				w.run("complete 1 1 0 1 0 0")
				w.expectSent("lin||")
				runs, err := w.scans.Runs(t.Context(), "default", "s", wire.Page{})
				w.Must(err)
				if r := runs.Items[3]; r.Failed != 1 || r.Delivery.Open != 0 {
					t.Fatalf("%+v", r)
				}
			})
		})
	}
}

func TestWhatMayHaveBeenSentKeepsItsPayload(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Define("t", `"retry": {"backoff": "1h"}`)
		w.scan(`"action": {"target": "t", "payload": "{{ item.owner }}"}`)
		w.put("a", row{"owner": "ann"})
		w.answer(wire.OutcomeUnknown)
		w.run("complete 1 1 0 0 1 0")
		w.answer(wire.OutcomeAccepted)
		w.put("a", row{"owner": "lin"})
		w.run("complete 1 1 0 0 1 0")
		w.clock.Step(2 * time.Hour)
		w.settle()
		w.expectSent("ann", "ann")
		w.run("complete 1 1 0 1 0 0")
	})
}

func TestAnActionThatGetsThroughCountsAsCreated(t *testing.T) {
	actions := map[string]string{"a task": keyAsTask, "a digest": `"action": {"digest": {"via": "t", "line": "{{ key }}"}}`}
	for name, action := range actions {
		t.Run(name, func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				w.Define("t", `"retry": {"backoff": "1h"}`)
				w.scan(action)
				w.fill("a")
				w.answer(wire.OutcomeFailed)
				run := w.run("complete 1 1 0 0 1 0")
				w.answer(wire.OutcomeRefused)
				w.clock.Step(2 * time.Hour)
				w.expectRun("complete 1 1 0 0 1 0")
				w.expectFailure(run.ID, "a", "its action failed: refused for good")
				w.answer(wire.OutcomeAccepted)
				w.did(w.Tasks.Retry(t.Context(), w.Call(w.findings(wire.FindingQuery{})[0].Task)))
				w.expectRun("complete 1 1 1 0 0 0")
				if found := w.findings(wire.FindingQuery{Decision: wire.DecisionCreated}); len(found) != 1 || found[0].Error != "" {
					t.Fatalf("%+v", found)
				}
			})
		})
	}
}
