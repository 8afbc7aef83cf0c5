package scan

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const dueOnes = `"when": "item.due", "action": {"target": "t", "payload": "{{ item.id }}"}`

func TestAnItemIsActedOnOnceAndABadOneHarmsNoOther(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(dueOnes + `, "link": "'https://x/' + key"`)
		w.fill("a b")
		w.put("c", row{"due": "perhaps"})
		w.put("d", row{"due": false})
		if r := w.run("complete 4 2 2 0 1 0"); r.Delivery != (wire.ScanDelivery{Due: 2, Delivered: 2}) || r.BusinessDate != "2027-03-01" {
			t.Fatalf("%+v", r)
		}
		w.expectSent("a", "b")
		f := w.findings(wire.FindingQuery{Key: "a"})
		if len(f) != 1 || f[0].Link != "https://x/a" || string(f[0].Values) != `{"due":true,"id":"a"}` || f[0].Version != 1 {
			t.Fatalf("%+v", f)
		}
		w.expectExplained("a", "is delivered. It matches, but is de-duplicated")
		w.expectExplained("c", "failed on it: when: the condition is neither")
		w.expectExplained("d", "not been acted on. It does not match")
		w.expectExplained("z", "does not list it")

		w.clock.Step(40 * day)
		_, err := w.Tasks.Prune(t.Context(), day)
		w.Must(err)
		_, err = w.scans.Prune(t.Context(), day)
		if w.Must(err); len(w.findings(wire.FindingQuery{})) != 0 {
			t.Fatal("the findings were not pruned")
		}
		w.fill("c")
		w.run("complete 4 3 1 2 0 0")
		w.expectSent("c")
	})
}

func TestRepeats(t *testing.T) {
	// Each step is a wait, the row's level, and the row's other field.
	steps := []struct {
		wait        time.Duration
		level, note string
	}{
		{0, "low", ""}, {time.Hour, "low", ""}, {time.Hour, "low", "edited"},
		{time.Hour, "high", "edited"}, {day, "high", "edited"}, {2*day - time.Minute, "high", "edited"},
	}
	for repeat, want := range map[string]string{
		`"per": "item"`: "100000", `"per": "level"`: "100100", `"per": "level", "every": "3d"`: "100101",
		`"per": "change"`: "101100", `"per": "day"`: "100011", `"per": "run"`: "111111",
	} {
		t.Run(repeat, func(t *testing.T) {
			eachWorld(t, func(_ *testing.T, w *world) {
				w.scan(dueOnes + `, "level": "item.level", "repeat": {` + repeat + `}`)
				for i, step := range steps {
					w.clock.Step(step.wait)
					w.put("a", row{"due": true, "level": step.level, "note": step.note})
					w.run(fmt.Sprintf("complete 1 1 %c %c 0 0", want[i], want[i]^1))
				}
			})
		})
	}
}

func TestARunThatIsCutShortIsFinishedByTheNext(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(`"page_size": 2, "when": "item.due", "repeat": {"per": "day"},
			"action": {"target": "t", "payload": "{{ key }} {{ business_date }}"}`)
		w.fill("a b c d e f g h i j")
		w.failAfter("")
		w.run("none 0 0 0 0 0 0")
		w.failAfter("d")
		if r := w.run("partial 4 4 4 0 0 0"); r.State != wire.Dead || !strings.Contains(r.StoppedBecause, "page 3: the page is broken") {
			t.Fatalf("%+v", r)
		}
		w.failAfter("h")
		w.run("partial 4 4 4 0 0 0")
		w.edit(func() { w.before, w.sent = nil, nil })
		w.clock.Step(day)
		for _, key := range strings.Fields("a b c d e f g") {
			w.put(key, nil)
		}
		if !w.run("complete 5 5 5 0 0 0").Resumed {
			t.Fatal("it does not say that it went on")
		}
		w.expectSent("h 2027-03-02", "i 2027-03-01", "i 2027-03-02", "j 2027-03-01", "j 2027-03-02")
		w.run("complete 3 3 0 3 0 0", wire.ScanRunRequest{BusinessDate: "2027-03-01"})
	})
}

func TestABudgetStopsARunInGoodOrder(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(dueOnes + `, "page_size": 2, "budget": {"items": 4}`)
		w.fill("a b c d e f g h")
		if r := w.run("partial 4 4 4 0 0 0"); r.State != wire.Delivered || !strings.Contains(r.StoppedBecause, "budget of 4 items") {
			t.Fatalf("%+v", r)
		}
		w.run("complete 4 4 4 0 0 0")
	})
}

func TestAScanBacksUpCallersAndMendsWhatWasMissed(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(`"action": {"target": "t", "id": "close:{{ key }}", "payload": "{{ key }} {{ item.due }}"}`)
		w.fill("a b c")
		w.Add(wire.NewTask{ID: "close:a", Target: "t", Payload: json.RawMessage(`"own a"`)})
		w.settle()
		w.edit(func() { w.outcome = wire.OutcomeRefused })
		w.Add(wire.NewTask{ID: "close:b", Target: "t", Payload: json.RawMessage(`"own b"`)})
		w.settle()
		if r := w.run("complete 3 3 0 1 2 0"); r.Delivery != (wire.ScanDelivery{Due: 2, Dead: 2}) {
			t.Fatalf("%+v", r)
		}
		w.expectSent("b true", "c true", "own a", "own b")
		w.edit(func() { w.outcome = wire.OutcomeAccepted })
		w.put("c", row{"due": "mended"})
		w.run("complete 3 3 2 1 0 0")
		w.expectSent("b true", "c mended")
		w.run("complete 3 3 0 3 0 0")
		own, err := w.Tasks.Ledger(t.Context(), "default", nil, wire.LedgerQuery{Scan: "s"})
		if err != nil || own.Due != 1 || own.Delivered != 1 {
			t.Fatal(own, err)
		}
	})
}

func TestAnActionIsWithdrawnOnlyIfItsItemIsFinished(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("t", `"paused": true`)
		w.scan(`"when": "item.due && item.day == business_date", "repeat": {"per": "item"},
			"action": {"target": "t", "payload": "{{ key }}"}`)
		for _, key := range strings.Fields("aged finished gone late") {
			w.put(key, row{"due": true, "day": "2027-03-01"})
		}
		w.run("complete 4 4 4 0 0 0")
		w.clock.Step(day)
		w.put("finished", row{"due": false})
		w.put("gone", nil)
		w.run("complete 3 0 0 0 0 2")
		w.put("late", row{"due": false})
		w.Define("t", `"paused": false`)
		w.settle()
		w.expectSent("aged")
		for _, key := range strings.Fields("aged finished late") {
			w.put(key, row{"due": true, "day": "2027-03-02"})
		}
		w.run("complete 3 3 2 1 0 0")
		w.expectSent("finished", "late")
		runs, err := w.scans.Runs(t.Context(), "default", "s", wire.Page{})
		if err != nil || runs.Items[2].Delivery != (wire.ScanDelivery{Due: 4, Delivered: 1, Skipped: 1, Cancelled: 2}) {
			t.Fatal(runs, err)
		}
	})
}

func TestAnUnchangedItemCostsNoWrite(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(`"when": "change != 'unchanged'", "repeat": {"per": "change"}, "action": {"target": "t", "payload": "{{ key }}"}`)
		w.fill("a b c")
		w.run("complete 3 3 3 0 0 0")
		// Any write would put the shard's name back.
		stored := func(sql string) (rows int64) {
			w.Must(w.DB.Write(t.Context(), func(tx *store.Tx) (err error) {
				rows, err = tx.Affect(sql)
				return err
			}))
			return rows
		}
		stored(`UPDATE scan_items SET failing = TRUE`)
		w.put("b", row{"due": false})
		w.run("complete 3 1 1 0 0 0")
		if untouched := stored(`UPDATE scan_items SET failing = FALSE WHERE failing`); untouched != 2 {
			t.Fatal(untouched)
		}
	})
}

func TestReadingOnlyChanges(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		err := w.try(wire.KindScan, "s", `"source": "db", "when": "item.at < now", "changes": {"column": "v"}, "action": {"target": "t"}`)
		if !strings.Contains(fmt.Sprint(err), "changes.full_every: is required") {
			t.Fatal(err)
		}
		w.Must(w.try(wire.KindParameter, "grace", `"type": "duration", "values": {"default": "1h"}`))
		w.scan(`"when": "item.at + param('grace') < now", "changes": {"column": "v", "full_every": "1d"},
			"action": {"target": "t", "payload": "{{ key }}"}`)
		start := time.UnixMilli(w.DB.Now())
		w.put("untouched", row{"at": start, "v": 1})
		w.put("bad", row{"v": 1})
		w.run("complete 2 0 0 0 1 0")
		w.clock.Step(2 * time.Hour)
		w.put("new", row{"at": start, "v": 2})
		w.put("bad", row{"at": start, "v": 1})
		if !w.run("complete 2 2 2 0 0 0").Incremental {
			t.Fatal("it read everything")
		}
		w.run("complete 0 0 0 0 0 0")
		w.clock.Step(day)
		w.run("complete 3 3 1 2 0 0")
		w.expectSent("bad", "new", "untouched")
		err = w.Catalog.Delete(t.Context(), w.Caller.Actor, catalog.Key{Kind: wire.KindParameter, Name: "grace"}, 0)
		if tasktest.Status(err) != 409 {
			t.Fatal(err)
		}
	})
}

func TestAPreviewAndADryRunUseNothingUp(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		const scan = `"changes": {"column": "v"}, "action": {"target": "t", "id": "x:{{ key }}", "payload": "{{ key }}"}`
		w.fill("a b")
		trial, err := w.scans.Try(t.Context(), "default", wire.ScanTrial{Document: []byte(`{"name": "s", "source": "db", ` + scan + `}`)})
		if err != nil || trial.Created != 2 ||
			string(trial.Findings[0].Action) != `{"id":"x:a","target":"t","after":"0s","payload":"a"}` || w.Ledger().Due != 0 {
			t.Fatalf("%+v %v", trial, err)
		}
		w.scan(scan + `, "preview": true`)
		r := w.run("complete 2 2 2 0 0 0")
		if r.Delivery.Previewed != 2 || string(w.Get(w.findings(wire.FindingQuery{Key: "a"})[0].Task).Payload) != `"a"` {
			t.Fatalf("%+v", r)
		}
		w.expectSent()
		w.scan(scan)
		w.run("complete 2 2 2 0 0 0")
		w.expectSent("a", "b")
	})
}

func TestAReminderFollowsItsRow(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Must(w.try(wire.KindContact, "lin", ``))
		w.Must(w.try(wire.KindPolicy, "p", `"via": "t", "steps": [{"before": "1h"}]`))
		w.scan(`"page_size": 1, "action": {"reminder": {"policy": "p", "due_at": "{{ item.at }}",
			"to": "{{ item.owner }}", "title": "{{ key }}", "gone": "done"}}`)
		put := func(key, owner string, days int) {
			w.put(key, row{"owner": owner, "at": time.Date(2027, 3, days, 0, 0, 0, 0, time.UTC)})
		}
		expect := func(id, want string) {
			t.Helper()
			if r, err := w.scans.Reminders.Get(t.Context(), "default", id); fmt.Sprint(r.State, r.DueAt.Day()) != want {
				t.Fatal(r, err)
			}
		}
		put("a", "lin", 5)
		put("b", "lin", 5)
		put("c", "nobody", 5)
		w.run("complete 3 3 2 0 1 0")
		put("b", "lin", 9)
		put("c", "lin", 5)
		w.put("a", nil)
		w.failAfter("b")
		w.run("partial 1 1 0 0 0 0, updated 1")
		expect("s:a", "open5")
		expect("s:b", "open9")
		w.failAfter("none")
		w.run("complete 1 1 1 0 0 1")
		expect("s:a", "done5")
		put("a", "lin", 5)
		w.run("complete 3 3 0 3 0 0")
		expect("s:a", "done5")
		put("a", "lin", 6)
		w.run("complete 3 3 0 2 0 0, updated 1")
		expect("s:a", "open6")

		w.edit(func() { clear(w.rows) })
		if r := w.run("partial 0 0 0 0 0 0"); !strings.Contains(r.StoppedBecause, "suddenly empty") {
			t.Fatalf("%+v", r)
		}
		w.run("complete 0 0 0 0 0 3")
	})
}

func TestShardsMakeOneRun(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(`"when": "change != 'unchanged'", "repeat": {"per": "change"}, "action": {"digest": {"via": "t", "line": "{{ change }}"}}`)
		w.fill("a b c d")
		w.run("complete 4 4 4 0 0 0")
		w.expectSent("|s 2027-03-01|- added\n- added\n- added\n- added")
		w.Must(w.try(wire.KindSchedule, "often", `"every": "1h", "scan": "s", "shards": 3`))
		w.put("b", nil)
		w.fill("e f")
		for _, want := range []string{"complete 5 ", "complete 5 "} {
			w.clock.Step(time.Hour)
			w.Must(w.schedules.Tick(t.Context()))
			w.settle()
			if r := w.last(); r.Shards != 3 || r.Schedule != "often" || fmt.Sprint(r.Coverage, " ", r.Scanned, " ") != want {
				t.Fatalf("%+v", r)
			}
		}
		var bodies string
		w.edit(func() {
			for _, d := range w.sent {
				bodies += string(d.Payload)
			}
		})
		if strings.Count(bodies, "added") != 2 || strings.Count(bodies, "deleted") != 1 || w.last().ID != 3 {
			t.Fatal(bodies, w.last())
		}
	})
}

func TestOneDaysRunAskedForTwiceIsOneRun(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(dueOnes + `, "repeat": {"per": "run"}`)
		w.fill("a")
		var asked sync.WaitGroup
		asked.Add(4)
		w.edit(func() { w.before = func(string) error { asked.Wait(); return nil } })
		for range 4 {
			go func() {
				defer asked.Done()
				if run, _, err := w.scans.Run(t.Context(), w.Caller.Actor, "s", wire.ScanRunRequest{}); err != nil || run.ID != 1 {
					t.Error(run, err)
				}
			}()
		}
		asked.Wait()
		w.expectRun("complete 1 1 1 0 0 0")
		w.expectSent("a")
	})
}

func TestARunThatHasLostItsTaskCommitsNothing(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(dueOnes)
		w.fill("a")
		taken := make(chan struct{})
		w.edit(func() {
			w.before = func(string) error {
				defer close(taken)
				return w.DB.Write(t.Context(), func(tx *store.Tx) error {
					tx.Exec(`UPDATE queue SET lease = lease + 1`)
					return nil
				})
			}
		})
		_, _, err := w.scans.Run(t.Context(), w.Caller.Actor, "s", wire.ScanRunRequest{})
		w.Must(err)
		<-taken
		w.node.Drain()
		if r := w.last(); r.Scanned != 0 || w.Ledger().Due != 1 {
			t.Fatal(r, w.Ledger())
		}
	})
}

func TestBadScansAreRefused(t *testing.T) {
	const task = `"source": "db", "action": {"target": "t"}, `
	for members, want := range map[string]string{
		`"source": "db", "action": {}`:                                                 "action: must be one of",
		`"source": "db", "action": {"target": "t", "digest": {}}`:                      "action: must be one of",
		task + `"when": "judgement.risk == 'high'"`:                                    "when: unknown name judgement",
		task + `"repeat": {"per": "level"}`:                                            "level: is required",
		task + `"readers": "item.owner"`:                                               "readers: needs a recipient",
		task + `"vars": {"now": 1}`:                                                    "vars.now: needs another name",
		`"action": {"target": "t", "payload": {"to": "{{ judgement.who }}"}}`:          "action.payload.to: unknown name judgement",
		`"action": {"digest": {"via": "t", "line": "x", "to": "{{ judgement.who }}"}}`: "action.digest.to: unknown name judgement",
	} {
		_, _, err := (Kind{}).Check("default", []byte("{"+members+"}"), nil)
		if tasktest.Status(err) != 422 || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", members, err, want)
		}
	}
}
