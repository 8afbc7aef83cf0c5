package scan

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const withReaders = `"readers": "item.readers", `

// tellings are the three actions, each of which tells an item's owner its title.
var tellings = map[string]string{
	"task": `"repeat": {"per": "item"}, "action": {"target": "t", "labels": {"about": "{{ item.title }}"},
		"payload": {"to": "{{ item.owner }}", "title": "{{ item.title }}"}}`,
	"digest": `"repeat": {"per": "item"}, "action": {"digest": {"via": "t", "to": "{{ item.owner }}",
		"title": "T", "line": "{{ item.title }}"}}`,
	"reminder": `"action": {"reminder": {"policy": "p", "due_at": "2027-03-01T06:00:00Z",
		"to": "{{ item.owner }}", "title": "{{ item.title }}", "data": "{{ item }}"}}`,
}

// eachTelling has the items a and b, for ann and bob. Only ann may read hers.
func eachTelling(t *testing.T, test func(t *testing.T, w *world, action string)) {
	t.Parallel()
	for name, action := range tellings {
		t.Run(name, func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				w.Must(w.try(wire.KindContact, "ann", ``))
				w.Must(w.try(wire.KindContact, "bob", ``))
				w.Must(w.try(wire.KindPolicy, "p", `"via": "t", "steps": [{"before": "1d"}]`))
				w.put("a", row{"title": "Salaries", "owner": "ann", "readers": "ann"})
				w.put("b", row{"title": "Layoffs", "owner": "bob", "readers": "ann"})
				test(t, w, action)
			})
		})
	}
}

func (w *world) holdSends(held bool) {
	w.T.Helper()
	change := w.Catalog.Resume
	if held {
		change = w.Catalog.Pause
	}
	_, err := change(w.T.Context(), w.Caller.Actor, catalog.Key{Kind: wire.KindTarget, Name: "t"}, "")
	w.Must(err)
}

// expectTold compares who has been sent anything since the last call.
func (w *world) expectTold(want string) {
	w.T.Helper()
	w.settle()
	var got []string
	w.edit(func() {
		for _, name := range []string{"ann", "bob"} {
			for _, d := range w.sent {
				var message struct {
					To string `json:"to"`
				}
				if json.Unmarshal(d.Payload, &message) == nil && message.To == name {
					got = append(got, name)
				}
			}
		}
		w.sent = nil
	})
	if strings.Join(got, " ") != want {
		w.T.Fatalf("told %q, want %q", got, want)
	}
}

func (w *world) resendAll() {
	w.T.Helper()
	tasks, err := w.Tasks.List(w.T.Context(), "default", wire.Filter{Target: "t"}, wire.Page{})
	w.Must(err)
	for _, t := range tasks.Items {
		_, err := w.Tasks.Resend(w.T.Context(), task.Call{Caller: w.Caller, ID: t.ID})
		w.Must(err)
	}
}

func (w *world) delete(dryRun bool) wire.ScanLeftovers {
	w.T.Helper()
	n, err := w.scans.Delete(w.T.Context(), w.Catalog, w.Caller.Actor, "s", 0, dryRun)
	w.Must(err)
	return n
}

func TestAddedReadersHoldBeforeAnyRunHasReadThem(t *testing.T) {
	eachTelling(t, func(_ *testing.T, w *world, action string) {
		w.holdSends(true)
		w.scan(action)
		w.run("complete 2 2 2 0 0 0")
		w.scan(withReaders + action)
		w.holdSends(false)
		w.expectTold("ann")
	})
}

func TestAReaderIsKnownByTheirAddress(t *testing.T) {
	eachTelling(t, func(t *testing.T, w *world, action string) {
		w.Must(w.try(wire.KindContact, "ann", `"addresses": {"email": "ann@example.com"}`))
		w.put("a", row{"title": "Salaries", "owner": "ann", "readers": "ann@example.com"})
		w.scan(withReaders + action)
		_, _, err := w.scans.Run(t.Context(), w.Caller.Actor, "s", wire.ScanRunRequest{})
		w.Must(err)
		w.expectTold("ann")
	})
}

func TestAddedReadersHoldForReplaysAndResends(t *testing.T) {
	eachTelling(t, func(t *testing.T, w *world, action string) {
		w.edit(func() { w.outcome = wire.OutcomeRefused })
		w.scan(action)
		_, _, err := w.scans.Run(t.Context(), w.Caller.Actor, "s", wire.ScanRunRequest{})
		w.Must(err)
		w.expectTold("ann bob")
		w.edit(func() { w.outcome = wire.OutcomeAccepted })
		w.scan(withReaders + action)
		_, err = w.Tasks.Replay(t.Context(), w.Caller, wire.Bulk{Filter: wire.Filter{Target: "t"}})
		w.Must(err)
		w.expectTold("ann")
		w.resendAll()
		w.expectTold("ann")
		w.delete(false)
		w.resendAll()
		w.expectTold("")
	})
}

func TestAddedReadersHoldForFallbacksAndRemindersDigests(t *testing.T) {
	for _, digest := range []string{``, `"digest": {"window": "1m"}, `} {
		t.Run(digest, func(t *testing.T) {
			eachWorld(t, func(_ *testing.T, w *world) {
				w.Define("other")
				w.Must(w.try(wire.KindContact, "bob", ``))
				w.Must(w.try(wire.KindPolicy, "p",
					digest+`"via": "t", "fallback": {"via": "other", "unread_for": "30m"}, "steps": [{"before": "5h"}]`))
				w.put("a", row{"title": "Salaries", "owner": "bob", "readers": "ann"})
				w.put("b", row{"title": "Travel", "owner": "bob", "readers": "bob"})
				w.scan(tellings["reminder"])
				w.run("complete 2 2 2 0 0 0")
				w.clock.Step(62 * time.Minute)
				w.settle()
				w.edit(func() { w.sent = nil })
				w.scan(withReaders + tellings["reminder"])
				w.clock.Step(40 * time.Minute)
				w.settle()
				if len(w.sent) != 1 || w.sent[0].Target != "other" || strings.Contains(string(w.sent[0].Payload), "Salaries") {
					w.T.Fatalf("sent %v", w.sent)
				}
			})
		})
	}
}

func TestWhereTheSourceCannotBeAskedAddedReadersWaitForARun(t *testing.T) {
	eachTelling(t, func(t *testing.T, w *world, action string) {
		w.traits.Finds = false
		w.holdSends(true)
		w.scan(action)
		w.run("complete 2 2 2 0 0 0")
		w.scan(withReaders + action)
		w.holdSends(false)
		w.expectTold("")
		_, _, err := w.scans.Run(t.Context(), w.Caller.Actor, "s", wire.ScanRunRequest{})
		w.Must(err)
		w.settle()
		w.clock.Step(10 * time.Minute)
		w.expectTold("ann")
	})
}

func TestDeletingAScanCancelsItsWorkUntilItIsBroughtBack(t *testing.T) {
	eachTelling(t, func(t *testing.T, w *world, action string) {
		w.holdSends(true)
		w.scan(action)
		w.run("complete 2 2 2 0 0 0")
		want := wire.ScanLeftovers{Tasks: 2}
		if action == tellings["reminder"] {
			want = wire.ScanLeftovers{Reminders: 2}
		}
		counted, again, cancelled := w.delete(true), w.delete(true), w.delete(false)
		if counted != want || again != want || cancelled != want {
			t.Fatal(counted, again, cancelled)
		}
		w.holdSends(false)
		w.expectTold("")
		w.scan(action)
		for _, told := range []string{"ann bob", ""} {
			_, _, err := w.scans.Run(t.Context(), w.Caller.Actor, "s", wire.ScanRunRequest{})
			w.Must(err)
			w.expectTold(told)
		}
	})
}

func TestDeletingAScanGoesThroughManyChunks(t *testing.T) {
	const items = 2*cancelChunk + 1
	eachTelling(t, func(t *testing.T, w *world, action string) {
		for i := range items - 2 {
			w.put(fmt.Sprint(i), row{"title": "x", "owner": fmt.Sprint(i, "@example.com")})
		}
		w.holdSends(true)
		w.scan(action)
		w.run(fmt.Sprint("complete ", items, items, items, 0, 0, 0))
		if n := w.delete(false); n.Tasks+n.Reminders != items || w.count(`SELECT count(*) FROM queue`) != 0 {
			t.Fatal(n)
		}
	})
}

func TestDeletingAScanFindsTasksThatWaitForARetry(t *testing.T) {
	const items = 2*cancelChunk + 1
	eachWorld(t, func(t *testing.T, w *world) {
		for i := range items {
			w.put(fmt.Sprint(i), row{"title": "x", "owner": "ann"})
		}
		w.holdSends(true)
		w.scan(tellings["task"])
		w.run(fmt.Sprint("complete ", items, items, items, 0, 0, 0))
		w.Must(w.DB.Write(t.Context(), func(tx *store.Tx) error { // as a failed attempt leaves them
			tx.Exec(`UPDATE queue SET run_at = run_at + 60000`)
			return nil
		}))
		if n := w.delete(false); n.Tasks != items {
			t.Fatal(n)
		}
	})
}

func (w *world) count(query string) (n int) {
	w.T.Helper()
	w.Must(w.DB.Read(w.T.Context(), func(tx *store.Tx) error {
		_, err := tx.Get(query, nil, &n)
		return err
	}))
	return n
}

func TestAScanThatCannotBeDeletedLosesNothing(t *testing.T) {
	eachTelling(t, func(t *testing.T, w *world, action string) {
		w.holdSends(true)
		w.scan(action)
		w.run("complete 2 2 2 0 0 0")
		w.Must(w.try(wire.KindSchedule, "daily", `"cron": "0 9 * * *", "zone": "UTC", "scan": "s"`))
		_, err := w.scans.Delete(t.Context(), w.Catalog, w.Caller.Actor, "s", 0, false)
		if err == nil || !strings.Contains(err.Error(), "daily") {
			t.Fatal(err)
		}
		w.holdSends(false)
		w.expectTold("ann bob")
	})
}

func TestDeletingAScanDropsTheLinesThatARunSetAside(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(`"action": {"digest": {"via": "t", "line": "{{ key }}"}}`)
		w.fill("a")
		w.run("complete 1 1 1 0 0 0")
		w.Must(w.DB.Write(t.Context(), func(tx *store.Tx) error { // as a run leaves them whose node has died
			tx.Exec(`INSERT INTO digest_lines (memory, recipient, finding) SELECT scan, '', seq FROM findings`)
			return nil
		}))
		counted, dropped := w.delete(true), w.delete(false)
		if counted.Lines != 1 || dropped != counted || w.count(`SELECT count(*) FROM digest_lines`) != 0 {
			t.Fatal(counted, dropped)
		}
	})
}
