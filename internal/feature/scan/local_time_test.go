package scan

import (
	"fmt"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// earlyCall is 07:30 on 3 March in Shanghai.
var earlyCall = time.Date(2027, 3, 2, 23, 30, 0, 0, time.UTC)

func TestPeopleReadLocalTimesAndProgramsUTC(t *testing.T) {
	eachZonelessWorld(t, func(_ *testing.T, w *world) {
		date, _ := expr.ParseDate("2027-03-03", nil)
		w.put("a", row{"at": earlyCall, "text": "2027-03-02T23:30:05Z", "day": date})
		w.scan(`"zone": "Asia/Shanghai", "action": {"digest": {"via": "t", "title": "T",
			"line": "{{ item.at }}, {{ item.text }}, {{ item.at.Format('15:04') }}, {{ item.day.Unix() - item.at.Unix() }}"}}`)
		w.run("complete 1 1 1 0 0 0")
		w.expectSent("|T|- 2027-03-03 07:30, 2027-03-03 07:30:05, 07:30, -27000")
		w.scan(`"zone": "Asia/Shanghai", "repeat": {"per": "run"}, "action": {"target": "t", "payload": "{{ item.at }}"}`)
		w.run("complete 1 1 1 0 0 0")
		w.expectSent("2027-03-02T23:30:00.000Z")
	})
}

func TestAPolicysWordsHaveTheRecipientsTime(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Must(w.try(wire.KindContact, "lin", `"zone": "Asia/Tokyo"`))
		w.Must(w.try(wire.KindPolicy, "p", `"via": "t", "title": "{{ title }}",
			"body": "{{ due_at }}, {{ data.at }}", "steps": [{"before": "2d"}]`))
		w.put("a", row{"at": earlyCall})
		w.scan(`"zone": "Asia/Shanghai", "action": {"reminder": {"policy": "p", "due_at": "{{ item.at }}", "to": "lin",
			"title": "{{ item.at }}", "data": {"at": "{{ item.at }}"}}}`)
		w.run("complete 1 1 1 0 0 0")
		w.expectSent("lin|2027-03-03 07:30|2027-03-03 08:30, 2027-03-03 08:30")
	})
}

func TestATitleThatTheUpgradeRewordsRepeatsNothing(t *testing.T) {
	for _, state := range []wire.ReminderState{wire.ReminderOpen, wire.ReminderDone} {
		t.Run(string(state), func(t *testing.T) {
			eachWorld(t, func(_ *testing.T, w *world) {
				const released = "2027-03-01T00:30:00.000Z"
				const remind = `"zone": "Asia/Shanghai",
					"action": {"reminder": {"policy": "p", "due_at": "{{ item.at }}", "to": "lin", "title": %q}}`
				w.remindOfContracts()
				w.putContract("", 1, true)
				w.scan(fmt.Sprintf(remind, released))
				w.run("complete 1 1 1 0 0 0")
				w.expectContract(wire.ReminderOpen, released)
				w.expectSent("lin|2027-03-01 08:30|1")
				if state == wire.ReminderDone {
					w.finishContract(state)
				}
				w.Must(w.DB.Write(w.T.Context(), func(tx *store.Tx) error {
					tx.Exec(`UPDATE scan_items SET recall = '{"former":true,' || substr(recall, 2)`)
					return nil
				}))
				w.scan(fmt.Sprintf(remind, "{{ item.at }}"))
				for range 2 {
					w.run("complete 1 1 0 1 0 0")
					w.expectContract(state, "2027-03-01 08:30")
					w.expectSent()
				}
			})
		})
	}
}

func ofQuery(query string) string {
	return fmt.Sprintf(`"source": "crm", "key": "id", "zone": "Asia/Shanghai", "query": %q,
		"action": {"target": "t", "payload": "{{ key }} {{ item }}"}`, query)
}

func TestADateBeginsInTheScansZoneIfTheSourceHasNone(t *testing.T) {
	eachCRM(t, func(t *testing.T, w *world, db *userdbtest.Database) {
		instant := db.Pick("TIMESTAMPTZ", "TIMESTAMP NULL", "")
		if instant == "" {
			return // SQLite has no such type
		}
		at := func(t time.Time) string {
			return fmt.Sprintf(db.Pick("to_timestamp(%d)", "FROM_UNIXTIME(%d)", ""), t.Unix())
		}
		db.Run("CREATE TABLE calls (id INTEGER, at "+instant+", day DATE)",
			"INSERT INTO calls (id, at) VALUES (1, "+at(earlyCall)+"), (2, "+
				at(earlyCall.Add(-8*time.Hour))+"), (3, "+at(earlyCall.Add(24*time.Hour))+")")
		for _, condition := range []string{"CAST(at AS DATE) = :today", "at >= :business_date AND id < 3"} {
			w.Must(w.try(wire.KindScan, "s", ofQuery("SELECT id, at FROM calls WHERE "+condition)+`, "repeat": {"per": "run"}`))
			w.run("complete 1 1 1 0 0 0", wire.ScanRunRequest{BusinessDate: "2027-03-03"})
			w.expectSent(`1 {"at":"2027-03-02T23:30:00.000Z","id":1}`)
		}
		expectRefusal(t, w.try(wire.KindScan, "s", ofQuery("SELECT id FROM calls WHERE at >= :today AND at < :now")),
			"give the source a zone")
		w.Must(w.try(wire.KindScan, "s", ofQuery("SELECT id FROM calls WHERE day = :today AND at < :now")))
	})
}

func TestAQueryThatCannotWorkIsRefused(t *testing.T) {
	eachCRM(t, func(t *testing.T, w *world, db *userdbtest.Database) {
		db.Run("CREATE TABLE orders (id INTEGER, seconds BIGINT, wall " + db.Pick("TIMESTAMP", "DATETIME", "DATETIME") + ")")
		numbers := db.Pick("operator does not exist", "which holds numbers", "which holds numbers")
		for query, want := range map[string]string{
			"SELECT id, onwer FROM customers":                          "onwer",
			"SELECT id FROM custmers":                                  "custmers",
			"SELECT status FROM customers":                             "no column id for the key",
			"SELECT id FROM orders WHERE seconds < :now":               numbers,
			"SELECT o.id FROM orders o WHERE (:today >= o.seconds)":    numbers,
			"SELECT id, wall FROM orders":                              db.Pick("without a zone", "without a zone", ""),
			"SELECT id FROM orders WHERE wall < :now AND seconds > 17": "",
		} {
			err := w.try(wire.KindScan, "s", ofQuery(query))
			if want == "" {
				w.Must(err)
			} else {
				expectRefusal(t, err, want)
			}
		}
		earlier := db.Pick(":now - INTERVAL '30 minutes'", ":now - INTERVAL 30 MINUTE", "datetime(:now, '-30 minutes')")
		expectRefusal(t, w.try(wire.KindScan, "s", ofQuery("SELECT id FROM orders WHERE seconds < "+earlier)), numbers)
		cutoff := ofQuery("SELECT id FROM orders WHERE seconds < :cutoff") + `, "vars": {"cutoff": "{{ now - duration('30m') }}"}`
		expectRefusal(t, w.try(wire.KindScan, "s", cutoff), numbers)
		w.Must(w.try(wire.KindScan, "s", ofQuery("SELECT id FROM orders WHERE seconds < :until")+`, "vars": {"until": "{{ now.Unix() }}"}`))
	})
}

func TestExplainKnowsOfPreviewsAndOtherDates(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		explain := func(key, date string) (wire.Explanation, error) {
			return w.scans.Explain(t.Context(), "default", "s", wire.ExplainQuery{Key: key, BusinessDate: date})
		}
		w.putDays()
		w.Must(w.try(wire.KindScan, "s", dueToday+`, "preview": true`))
		w.run("complete 2 1 1 0 0 0")
		w.expectExplained("a", "It has not been acted on. The scan is in preview")
		w.expectExplained("a", "the preview has shown it already")
		if e, err := explain("a", ""); err != nil || e.Acted {
			t.Fatalf("a preview counts as an action: %+v, %v", e, err)
		}
		w.expectExplained("b", "does not match")
		if e, err := explain("b", "2027-03-02"); err != nil || !*e.Matches {
			t.Fatalf("it does not match on its own date: %+v, %v", e, err)
		}
		_, err := explain("b", "March")
		expectRefusal(t, err, "business_date: must be a date")
	})
}
