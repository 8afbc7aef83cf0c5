package scan

import (
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/wire"
)

func TestAnItemThatIsNotListedIsAskedFor(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.traits = source.Traits{Finds: true}
		w.Define("t", `"paused": true`)
		w.scan(dueOnes)
		w.fill("a b c")
		w.run("complete 3 3 3 0 0 0")
		w.put("a", row{"hidden": "broken"})
		w.put("b", row{"hidden": "unlisted", "due": true})
		w.run("complete 1 2 0 2 1 0")
		w.fill("d")
		w.run("complete 2 2 1 1 1 1")
	})
}

func TestOddTextStopsNoRun(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.scan(dueOnes + `, "level": "item.level", "repeat": {"per": "level"}`)
		w.put("a", row{"due": true, "level": "x\xff\x00", "k\xfe": 1, "k\xff": 2})
		w.put("b\xff", row{"due": true})
		w.run("complete 2 1 1 0 1 0")
		w.run("complete 2 1 0 1 1 0")
		w.expectSent("a")
	})
}

func TestAWaitingTaskGoesWhenAccessDoes(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.traits = source.Traits{Finds: true}
		w.Define("t", `"paused": true`)
		w.scan(`"when": "change != 'unchanged'", "repeat": {"per": "change"},
			"action": {"target": "t", "payload": "{{ key }} {{ change }} {{ item.text }}"}`)
		for _, key := range []string{"a", "b", "c"} {
			w.put(key, row{"text": "secret"})
		}
		w.run("complete 3 3 3 0 0 0")
		first := w.findings(wire.FindingQuery{Key: "a"})[0].Task
		w.put("a", row{"hidden": true})
		w.run("complete 2 1 1 0 0 1")
		w.put("b", row{"hidden": true})
		w.Define("t", `"paused": false`)
		w.settle()
		if w.expectSent("a hidden ", "c added secret"); w.Expect(first, wire.Cancelled).Payload != nil {
			t.Fatal(w.Get(first))
		}
	})
}

func TestAnUnknownOutcomeIsNeitherWithdrawnNorLetPastTheReaders(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Define("t", `"retry": {"backoff": "1m"}`)
		w.scan(`"when": "item.due", "readers": "item.reader", "repeat": {"per": "item"},
			"action": {"target": "t", "payload": {"to": "ann", "title": "{{ key }}"}}`)
		w.put("a", row{"due": true, "reader": "ann"})
		w.put("b", row{"due": true, "reader": "ann"})
		w.edit(func() { w.outcome = wire.OutcomeUnknown })
		w.run("complete 2 2 0 0 2 0")
		w.edit(func() { w.outcome, w.sent = wire.OutcomeAccepted, nil })
		w.put("a", row{"due": false, "reader": "ann"})
		w.put("b", row{"due": true, "reader": "bob"})
		w.run("complete 2 1 0 0 1 0")
		w.clock.Step(time.Hour)
		w.settle()
		w.expectSent("ann|a|")
		w.put("a", row{"due": true, "reader": "ann"})
		w.run("complete 2 2 0 2 0 0")
	})
}

func TestADroppedLineComesBackAndABadOneHoldsNoneUp(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Define("t", `"paused": true`)
		w.scan(`"when": "item.due", "action": {"digest": {"via": "t", "title": "T", "line": "{{ key }}"}}`)
		w.fill("a b c")
		w.run("complete 3 3 3 0 0 0")
		w.put("a", row{"due": false})
		w.put("b", row{"due": "bad"})
		w.Define("t", `"paused": false`)
		w.settle()
		w.expectSent("|T|- b\n- c")
		w.fill("a b")
		w.run("complete 3 3 1 2 0 0")
		w.expectSent("|T (supplement)|- a")
	})
}

func TestAReplacedActionIsNotSentAgain(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.scan(`"changes": {"column": "v"}, "level": "item.v", "repeat": {"per": "level"},
			"action": {"target": "t", "payload": "{{ key }}{{ level }}"}`)
		w.put("a", row{"v": 1})
		w.put("b", row{"v": 1})
		w.edit(func() { w.outcome = wire.OutcomeRefused })
		w.run("complete 2 2 0 0 2 0")
		w.edit(func() { w.outcome, w.sent = wire.OutcomeAccepted, nil })
		w.put("a", row{"v": 2})
		w.run("complete 1 1 1 0 0 0")
		w.expectSent("a2", "b1")
	})
}

func TestChangingTheShardsToAndFroDeletesNothing(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(`"page_size": 1, "when": "change == 'deleted'", "action": {"target": "t", "payload": "{{ key }}"}`)
		w.fill("a b c d e f g h i")
		for _, shards := range []string{"2", "3", "2", "2"} {
			w.Must(w.try(wire.KindSchedule, "often", `"every": "1h", "scan": "s", "shards": `+shards))
			w.edit(func() {
				w.before = func(after string) error {
					if shards == "3" && after != "" {
						return source.ErrCannotFind
					}
					return nil
				}
			})
			w.clock.Step(time.Hour)
			for range 2 {
				w.Must(w.schedules.Tick(t.Context()))
			}
			w.settle()
		}
		if w.expectSent(); w.last().ID != 4 {
			t.Fatal(w.last())
		}
	})
}

func TestADismissedActionIsNotDoneAfresh(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(`"action": {"target": "t", "payload": "{{ key }}"}`)
		w.put("a", row{"v": 1})
		w.edit(func() { w.outcome = wire.OutcomeRefused })
		w.run("complete 1 1 0 0 1 0")
		w.expectSent("a")
		got, err := w.Tasks.CancelAll(t.Context(), w.Caller, wire.Bulk{Filter: wire.Filter{Target: "t", State: wire.Strings{"dead"}}})
		if w.Must(err); got.Matched != 1 {
			t.Fatalf("got %+v", got)
		}
		w.run("complete 1 1 0 1 0 0")
		w.expectSent()
	})
}

func TestAReminderReachesOnlyWhoMayStillReadItsItem(t *testing.T) {
	t.Parallel()
	for name, digest := range map[string]string{"alone": ``, "in a digest": `, "digest": {"window": "1m"}`} {
		t.Run(name, func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				w.Must(w.try(wire.KindContact, "lin", ``))
				w.Must(w.try(wire.KindPolicy, "p", `"via": "t", "steps": [{"before": "23h"}]`+digest))
				w.scan(`"readers": "item.reader",
					"action": {"reminder": {"policy": "p", "due_at": "2027-03-02T00:00:00Z", "to": "lin", "title": "page-{{ key }}"}}`)
				for _, key := range []string{"a", "b", "c", "d"} {
					w.put(key, row{"reader": "lin"})
				}
				w.run("complete 4 4 4 0 0 0")
				w.put("a", row{"reader": "bob"})
				w.put("c", row{"hidden": true})
				w.put("d", row{"hidden": "broken"})
				w.clock.Step(time.Hour + 2*time.Minute)
				w.settle()
				states := map[string]wire.State{"a": wire.Skipped, "b": wire.Delivered, "c": wire.Skipped, "d": wire.Scheduled}
				for key, want := range states {
					r, err := w.scans.Reminders.Get(t.Context(), "default", "s:"+key)
					if w.Must(err); r.Steps[0].State != want {
						t.Errorf("the step about %s is %+v, want %s", key, r.Steps[0], want)
					}
				}
				w.edit(func() {
					if len(w.sent) != 1 || strings.Contains(strings.ReplaceAll(string(w.sent[0].Payload), "page-b", ""), "page-") {
						t.Errorf("sent %+v, want one message, about b alone", w.sent)
					}
				})
			})
		})
	}
}
