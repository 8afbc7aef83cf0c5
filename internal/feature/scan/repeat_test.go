package scan

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
	"github.com/duly-scheduler/duly/wire"
)

// runFor runs the scan for a day of March 2027, and compares what it sends. It wants no item to fail.
func (w *world) runFor(day int, sent ...string) {
	w.T.Helper()
	w.clock.Step(time.Second)
	_, _, err := w.scans.Run(w.T.Context(), w.Caller.Actor, "s", wire.ScanRunRequest{BusinessDate: march(day)})
	w.Must(err)
	w.settle()
	if r := w.last(); r.Coverage != wire.CoverageComplete || r.Failed != 0 || r.Created != int64(len(sent)) {
		w.T.Fatalf("want %q from %+v\n%+v", sent, r, w.findings(wire.FindingQuery{Run: r.ID}))
	}
	w.expectSent(sent...)
}

func march(day int) string { return fmt.Sprintf("2027-03-%02d", day) }

func TestTheDefaultActsAgainOnAnItemThatMatchesAnew(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.scan(dueOnes)
		w.fill("gone stays stops")
		w.runFor(1, "gone", "stays", "stops")
		w.put("gone", nil)
		w.put("stops", row{"due": false})
		w.put("stays", row{"due": true, "note": "edited"})
		w.runFor(1)
		w.fill("gone stops")
		w.runFor(1, "gone", "stops")
		w.runFor(2)
	})
}

func TestTheDefaultFollowsADateButNotTheDays(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.scan(`"when": "item.due <= today + duration('3d') && item.due >= today", ` + keyAsTask)
		w.put("a", row{"due": march(10), "born": march(1)})
		w.runFor(6)
		w.runFor(7, "a")
		w.runFor(8)
		w.put("a", row{"due": march(10), "born": march(2)})
		w.runFor(3) // it does not match then, which is no stop
		w.runFor(9)
		w.put("a", row{"due": march(11)})
		w.runFor(9, "a")
		w.runFor(12)
		for _, day := range []int{8, 9, 10, 11, 13} {
			w.runFor(day)
		}
		w.put("a", row{"due": march(15)})
		w.runFor(13, "a")
	})
}

func TestTheDefaultFollowsATimeWithinAField(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.scan(`"when": "date(item.fields.due) < now", ` + keyAsTask)
		due := func(at string) { w.put("a", row{"fields": row{"due": at}}) }
		due("2027-02-01T09:00:00+08:00")
		w.runFor(1, "a")
		due("2027-02-01T01:00:00Z")
		w.runFor(1)
		due("2027-02-20T01:00:00Z")
		w.runFor(1, "a")
	})
}

func TestARuleThatPicksTheDayActsOnceForEach(t *testing.T) {
	for name, rule := range map[string]string{
		"today":  `"when": "item.open && item.due == today"`,
		"text":   `"when": "business_date == item.due"`,
		"a list": `"when": "business_date in [item.due]"`,
		"a var":  `"vars": {"day": "{{ today + duration('0d') }}"}, "when": "item.due == vars.day"`,
	} {
		t.Run(name, func(t *testing.T) {
			eachWorld(t, func(_ *testing.T, w *world) {
				w.scan(rule + `, ` + keyAsTask)
				due := func(day int) { w.put("a", row{"open": true, "due": march(day)}) }
				due(5)
				w.runFor(5, "a")
				due(6)
				w.runFor(5)
				w.runFor(6, "a")
				due(5)
				w.runFor(5)
				due(4)
				w.runFor(4, "a")
				w.runFor(4)
			})
		})
	}
}

func TestTheRuleMayBeInTheQuery(t *testing.T) {
	for _, query := range []string{
		"SELECT id FROM calls WHERE next_call = :business_date",
		"SELECT id FROM calls c WHERE c.next_call <= :business_date",
		"SELECT id, next_call AS due FROM calls WHERE next_call <= :today",
		"SELECT * FROM (SELECT * FROM calls WHERE next_call <= :business_date) AS c",
	} {
		t.Run(query, func(t *testing.T) {
			eachCRM(t, func(t *testing.T, w *world, db *userdbtest.Database) {
				db.Run("CREATE TABLE calls (id INTEGER PRIMARY KEY, next_call DATE, born DATE)",
					"INSERT INTO calls VALUES (1, '2027-03-05', NULL), (2, '2027-03-05', NULL)")
				w.Must(w.try(wire.KindScan, "s", `"source": "crm", "zone": "UTC", "key": "id", "query": "`+query+`", `+keyAsTask))
				w.runFor(5, "1", "2")
				db.Run("UPDATE calls SET next_call = '2027-03-06' WHERE id = 1", "UPDATE calls SET born = '2000-01-01'")
				w.runFor(6, "1")
				w.runFor(4)
				w.runFor(5)
				w.runFor(6)
				w.runFor(7)
				if values := string(w.findings(wire.FindingQuery{})[0].Values); strings.Contains(values, "duly") {
					t.Fatal(values)
				}
			})
		})
	}
}

func TestAnActionThatTouchesItsRowDoesNotLoop(t *testing.T) {
	for _, c := range []struct{ field, when string }{
		{"updated_at", "item.updated_at > now - duration('1d')"},
		{"seen", "item.seen > now - duration('1d')"},
		{"updated_at", "change != 'unchanged'"},
	} {
		t.Run(c.when, func(t *testing.T) {
			eachWorld(t, func(_ *testing.T, w *world) {
				touch := func() { w.put("a", row{c.field: time.UnixMilli(w.DB.Now())}) }
				w.scan(`"when": "` + c.when + `", ` + keyAsTask)
				touch()
				w.runFor(1, "a")
				touch()
				w.clock.Step(time.Hour)
				w.runFor(1)
				w.runFor(1)
			})
		})
	}
}

func TestTheDefaultActsOnEachEventOfARuleOverChanges(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.scan(`"when": "change == 'changed'", ` + keyAsTask)
		w.put("a", row{"status": "open"})
		w.runFor(1)
		for _, status := range []string{"review", "closed"} {
			w.put("a", row{"status": status})
			w.runFor(1, "a")
		}
		w.runFor(1)
	})
}

func TestNoChangeOfPerRepeatsAnything(t *testing.T) {
	pers := []string{"match", "item", "level", "change", "day"}
	for _, first := range append(pers, "run") {
		t.Run(first, func(t *testing.T) {
			eachWorld(t, func(_ *testing.T, w *world) {
				repeat := func(per string) {
					w.scan(`"when": "item.due <= today", "level": "item.level", "repeat": {"per": "` + per + `"}, ` + keyAsTask)
				}
				for i, second := range pers {
					key := fmt.Sprint(i)
					repeat(first)
					w.edit(func() { clear(w.rows) })
					w.put(key, row{"due": march(1), "level": "low"})
					w.runFor(9, key)
					repeat(second)
					w.runFor(9)
					w.runFor(9)
				}
				w.runFor(10, "4")
			})
		})
	}
}

func TestAnEditOfLevelRepeatsNothingAndHidesNoRise(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		grade := func(level string) { w.scan(`"level": "` + level + `", "repeat": {"per": "level"}, ` + keyAsTask) }
		grade("item.n > 3 ? 'high' : 'low'")
		w.put("rises", row{"n": 1})
		w.put("stays", row{"n": 1})
		w.runFor(1, "rises", "stays")
		grade("item.n > 3 ? 'major' : 'minor'")
		w.put("rises", row{"n": 5})
		w.runFor(1, "rises")
		w.runFor(1)
		w.put("stays", row{"n": 5})
		w.runFor(1, "stays")
	})
}

func TestAnEarlierDateDoesNotChangeALevel(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.scan(`"level": "item.due < today ? 'late' : 'soon'", "repeat": {"per": "level"}, ` + keyAsTask)
		w.put("a", row{"due": march(5)})
		w.runFor(4, "a")
		w.runFor(6, "a")
		w.runFor(4)
		w.runFor(7)
	})
}

func TestAnEditOfTheRuleBringsNoItemBack(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		pick := func(when string) { w.scan(`"when": "` + when + `", ` + keyAsTask) }
		pick("item.n == 1")
		for _, key := range []string{"finished", "returns", "stays"} {
			w.put(key, row{"n": 1})
		}
		w.runFor(1, "finished", "returns", "stays")
		pick("item.n == 11")
		w.runFor(1)
		pick("item.n == 1")
		w.runFor(1)
		w.put("finished", row{"n": 2})
		w.put("returns", row{"n": 3})
		w.runFor(1)
		pick("item.n <= 2")
		w.put("returns", row{"n": 1})
		w.runFor(1, "returns")
		w.runFor(1)
	})
}

func TestOtherColumnsAreNoChange(t *testing.T) {
	for name, when := range map[string]string{"a standing rule": "true", "a rule over changes": "change != 'unchanged'"} {
		t.Run(name, func(t *testing.T) {
			eachCRM(t, func(_ *testing.T, w *world, db *userdbtest.Database) {
				read := func(columns string) {
					w.Must(w.try(wire.KindScan, "s",
						`"source": "crm", "key": "id", "query": "SELECT `+columns+` FROM customers", "when": "`+when+`",
						"repeat": {"per": "change"}, `+keyAsTask))
				}
				read("id, status")
				w.runFor(1, "1", "2")
				read("id, status, score")
				db.Run("UPDATE customers SET status = 'won' WHERE id = 1")
				w.runFor(1, "1")
				read("id, upper(status) AS status")
				w.runFor(1)
				read("*")
				w.runFor(1)
				db.Run("ALTER TABLE customers ADD COLUMN region INTEGER DEFAULT 7")
				w.runFor(1)
				db.Run("UPDATE customers SET region = 8 WHERE id = 2")
				w.runFor(1, "2")
			})
		})
	}
}

func TestBeginningToFollowChangesRepeatsNothing(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.scan(`"when": "item.due", "repeat": {"per": "change"}, ` + keyAsTask)
		w.fill("a")
		w.runFor(1, "a")
		w.scan(`"when": "item.due", "repeat": {"per": "change"}, "action": {"target": "t", "payload": "{{ key }} {{ change }}"}`)
		w.runFor(1)
		w.put("a", row{"due": true, "note": "edited"})
		w.runFor(1, "a changed")
	})
}

func TestAnotherKeyRepeatsNothing(t *testing.T) {
	eachCRM(t, func(_ *testing.T, w *world, db *userdbtest.Database) {
		by := func(key string) {
			w.Must(w.try(wire.KindScan, "s", `"source": "crm", "key": "`+key+`", "query": "SELECT * FROM customers", `+keyAsTask))
		}
		by("id")
		w.runFor(1, "1", "2")
		by("score")
		w.runFor(1)
		db.Run("INSERT INTO customers VALUES (9, 'open', 1)")
		w.runFor(1, "1")
		by("id")
		w.runFor(1)
		w.runFor(1)
	})
}

func TestOtherShardsRepeatNothing(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(dueOnes)
		w.fill("a b c d e f")
		w.runFor(1, "a", "b", "c", "d", "e", "f")
		for _, shards := range []int{3, 3, 2, 3, 1, 1, 2, 2} {
			w.clock.Step(time.Second)
			w.Must(w.try(wire.KindSchedule, "often", fmt.Sprintf(`"cron": "0 * * * *", "zone": "UTC", "scan": "s", "shards": %d`, shards)))
			w.clock.Step(time.Hour)
			for range 2 { // a tick stops at an edit
				w.Must(w.schedules.Tick(t.Context()))
			}
			if r := w.expectRun("complete 6 6 0 6 0 0"); r.Shards != shards {
				t.Fatalf("%+v", r)
			}
		}
	})
}
