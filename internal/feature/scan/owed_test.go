package scan

import (
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
	"github.com/duly-scheduler/duly/wire"
)

const (
	callsByCoach = `"action": {"digest": {"via": "t", "to": "{{ item.coach }}", "title": "{{ business_date }}", "line": "{{ key }}"}}`
	callAsTask   = `"action": {"target": "t", "payload": "{{ item.coach }} {{ business_date }}"}`
)

func on(day int) wire.ScanRunRequest { return wire.ScanRunRequest{BusinessDate: march(day)} }

func TestAChangeAfterAnEditOfPerIsNotLost(t *testing.T) {
	for name, rule := range map[string]string{
		"when":  `"query": "SELECT * FROM m", "when": "item.next_call == today"`,
		"query": `"query": "SELECT * FROM m WHERE next_call = :today"`,
		"range": `"query": "SELECT * FROM m", "when": "item.next_call <= today && item.next_call > today - duration('1d')"`,
	} {
		t.Run(name, func(t *testing.T) {
			eachCRM(t, func(_ *testing.T, w *world, db *userdbtest.Database) {
				db.Run("CREATE TABLE m (id INTEGER PRIMARY KEY, next_call DATE)",
					"INSERT INTO m VALUES (1, '2027-03-20'), (2, '2027-03-21'), (3, '2027-03-20')")
				save := func(repeat string) {
					w.Must(w.try(wire.KindScan, "s", `"source": "crm", "zone": "UTC", "key": "id", `+rule+`, `+repeat+keyAsTask))
				}
				save("")
				w.runFor(20, "1", "3")
				save(`"repeat": {"per": "change"}, `)
				db.Run("UPDATE m SET next_call = '2027-03-21' WHERE id = 3")
				if name == "range" {
					db.Run("DELETE FROM m WHERE id = 3")
					w.runFor(21, "2")
				} else {
					w.runFor(21, "2", "3")
				}
				db.Run("UPDATE m SET next_call = '2027-03-22' WHERE id = 1")
				w.runFor(22, "1")
				w.runFor(22)
				w.runFor(21)
			})
		})
	}
}

func TestALineAfterAnEditOfPerIsNotLost(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.scan(`"when": "item.due == today", ` + callsByCoach)
		w.put("a", row{"due": march(20), "coach": "lin"})
		w.runFor(20, "lin|2027-03-20|- a")
		w.scan(`"when": "item.due == today", "repeat": {"per": "change"}, ` + callsByCoach)
		w.runFor(21)
		w.put("a", row{"due": march(22), "coach": "lin"})
		w.runFor(22, "lin|2027-03-22|- a")
	})
}

func TestALineThatFailedForADateStaysOwed(t *testing.T) {
	for name, finds := range map[string]bool{"asked for one item": true, "only listed": false} {
		t.Run(name, func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				w.traits.Finds = finds
				w.scan(`"when": "item.due == today", ` + callsByCoach)
				w.put("a", row{"due": march(7), "coach": nil})
				w.put("moved", row{"due": march(7), "coach": nil})
				w.run("complete 2 2 0 0 2 0", on(7))
				w.put("moved", row{"due": march(20), "coach": "wu"})
				r := w.run("complete 3 1 0 0 1 0", on(8))
				failure := w.findings(wire.FindingQuery{Run: r.ID})[0].Error
				if !strings.Contains(failure, "--business-date 2027-03-07") ||
					!strings.Contains(failure, "item.coach") || w.alerting() != 1 {
					t.Fatal(failure, w.alerting())
				}
				w.expectExplained("a", "--business-date 2027-03-07")
				w.put("a", row{"due": march(7), "coach": "lin"})
				w.run("complete 3 1 1 0 0 0", on(9))
				w.expectSent("lin|2027-03-07|- a")
				w.runFor(10)
				w.runFor(7)
			})
		})
	}
}

func TestATaskThatFailedForADateIsMendedByALaterRun(t *testing.T) {
	for name, outcome := range map[string]wire.Outcome{"retried": wire.OutcomeFailed, "dead": wire.OutcomeRefused} {
		for _, per := range []string{"match", "change"} {
			t.Run(name+" per "+per, func(t *testing.T) {
				eachCRM(t, func(_ *testing.T, w *world, db *userdbtest.Database) {
					db.Run("CREATE TABLE m (id INTEGER PRIMARY KEY, next_call DATE, coach VARCHAR(9))",
						"INSERT INTO m VALUES (1, '2027-03-07', '')")
					w.Must(w.try(wire.KindScan, "s",
						`"source": "crm", "zone": "UTC", "key": "id", "query": "SELECT * FROM m WHERE next_call = :today",
						"repeat": {"per": "`+per+`"}, `+callAsTask))
					w.answer(outcome)
					w.run("complete 1 1 0 0 1 0", on(7))
					w.run("complete 1 1 0 0 1 0", on(8))
					db.Run("UPDATE m SET coach = 'lin'")
					w.answer(wire.OutcomeAccepted)
					w.forgetSent()
					w.clock.Step(-time.Second) // no retry comes due before the run
					w.run("complete 1 1 1 0 0 0", on(9))
					w.expectSent("lin 2027-03-07")
					w.runFor(10)
				})
			})
		}
	}
}

func TestAFailingTaskThatIsWithdrawnWasNotCreated(t *testing.T) {
	for name, outcome := range map[string]wire.Outcome{"retried": wire.OutcomeFailed, "dead": wire.OutcomeRefused} {
		t.Run(name, func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				w.scan(`"when": "item.due == today", ` + callAsTask)
				w.put("a", row{"due": march(7), "coach": ""})
				w.answer(outcome)
				r := w.run("complete 1 1 0 0 1 0", on(7))
				w.put("a", row{"due": march(20), "coach": "lin"})
				_, err := w.Tasks.Replay(t.Context(), w.Caller, wire.Bulk{Filter: wire.Filter{Scan: "s"}})
				w.Must(err)
				w.clock.Step(time.Hour)
				w.expectRun("complete 1 1 0 0 1 0")
				w.expectFailure(r.ID, "a", "given up: withdrawn")
			})
		})
	}
}

func TestAFindingSaysThatACancelHolds(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(closeOrders)
		w.fill("a")
		w.order("a", "1h")
		w.did(w.Tasks.CancelForGood(t.Context(), w.Call("order-a")))
		w.run("complete 1 1 0 1 0 0")
		if f := w.findings(wire.FindingQuery{})[0]; !strings.Contains(f.Reason, "that cancel holds") {
			t.Fatalf("%+v", f)
		}
	})
}
