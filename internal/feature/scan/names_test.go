package scan

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/connector/source/files"
	"github.com/duly-scheduler/duly/internal/connector/source/sql"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// eachCRM gives a world whose source crm is a real database, with the customers 1, who is open, and 2, who is closed.
func eachCRM(t *testing.T, test func(t *testing.T, w *world, db *userdbtest.Database)) {
	t.Helper()
	t.Parallel()
	userdbtest.Each(t, func(t *testing.T, db *userdbtest.Database) {
		w := newWorld(t, storetest.SQLite)
		if db.Folder == "" {
			db.Folder = t.TempDir()
		}
		w.sources.Host.Folders = []string{db.Folder}
		w.sources.Types["postgres"], w.sources.Types["mysql"], w.sources.Types["sqlite"] = sql.Postgres, sql.MySQL, sql.SQLite
		db.Run("CREATE TABLE customers (id INTEGER PRIMARY KEY, status VARCHAR(20), score INTEGER)",
			"INSERT INTO customers VALUES (1, 'open', 3), (2, 'closed', 9)")
		_, _, err := w.Catalog.Save(t.Context(), w.Caller.Actor, catalog.Key{Kind: wire.KindSource, Name: "crm"},
			db.Document(map[string]any{"zone": nil}), 0)
		w.Must(err)
		test(t, w, db)
	})
}

const ofCustomers = `"source": "crm", "key": "id", "query": "SELECT * FROM customers", `

func expectRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func (w *world) expectStopped(because string) {
	w.T.Helper()
	if r := w.run("none 0 0 0 0 0 0"); r.State != wire.Dead || !strings.Contains(r.StoppedBecause, because) {
		w.T.Fatalf("the run is %s because %q, want %q", r.State, r.StoppedBecause, because)
	}
}

func TestAColumnThatTheQueryLacksIsRefusedAtOnce(t *testing.T) {
	eachCRM(t, func(t *testing.T, w *world, _ *userdbtest.Database) {
		const task = `, "action": {"target": "t"}`
		for setting, members := range map[string]string{
			"when":               `"when": "item.staus != 'closed'"` + task,
			"level":              `"level": "item['staus'] ?? 'low'"` + task,
			"link":               `"link": "previous?.staus"` + task,
			"action.payload":     `"action": {"target": "t", "payload": {"a": ["{{ item?.staus }}"]}}`,
			"action.labels.k":    `"action": {"target": "t", "labels": {"k": "{{ item.staus }}"}}`,
			"action.digest.line": `"action": {"digest": {"via": "t", "line": "is {{ item.staus }}"}}`,
		} {
			const rest = ".staus, which the query does not have; did you mean status? It has: id, status, score"
			err := w.try(wire.KindScan, "s", ofCustomers+members)
			expectRefusal(t, err, setting+": names ")
			expectRefusal(t, err, rest)
			_, err = w.scans.Try(t.Context(), "default", wire.ScanTrial{Document: []byte("{" + ofCustomers + members + "}")})
			expectRefusal(t, err, rest)
		}
		_, err := w.scans.find(t.Context(), "default", "s")
		expectRefusal(t, err, `"s"`)
	})
}

func TestAnApplyAsksTheSourceThatItBrings(t *testing.T) {
	eachCRM(t, func(t *testing.T, w *world, db *userdbtest.Database) {
		for _, dryRun := range []bool{true, false} {
			request := wire.Apply{DryRun: dryRun}
			request.Documents = append(request.Documents, db.Document(map[string]any{"kind": "Source", "name": "new"}),
				[]byte(`{"kind": "Scan", "name": "s", "source": "new", "key": "id", "query": "SELECT id FROM customers WHERE :shards = 1",
					"when": "item.score > 1", "action": {"target": "t"}}`))
			_, err := w.Catalog.Apply(t.Context(), w.Caller.Actor, request)
			expectRefusal(t, err, "documents[1].when: names item.score, which the query does not have; it has: id")
		}
		_, err := w.Catalog.Get(t.Context(), "default", catalog.Key{Kind: wire.KindSource, Name: "new"})
		expectRefusal(t, err, `"new"`)
	})
}

func TestARunFailsAsAWholeOnAColumnThatHasGone(t *testing.T) {
	eachCRM(t, func(_ *testing.T, w *world, db *userdbtest.Database) {
		w.Must(w.try(wire.KindScan, "s", ofCustomers+`"when": "item.status == 'open'",
			"action": {"target": "t", "payload": "{{ key }}", "after": "1h"}`))
		w.run("complete 2 1 1 0 0 0")
		db.Run("ALTER TABLE customers RENAME COLUMN status TO state")
		const because = "when: names item.status, which the query does not have; did you mean state?"
		w.expectStopped(because)
		w.expectExplained("1", because)

		// The look before the send must not take the customer for finished either.
		w.clock.Step(time.Hour)
		w.settle()
		w.expectSent()
		db.Run("ALTER TABLE customers RENAME COLUMN state TO status")
		w.clock.Step(time.Hour)
		w.settle()
		w.expectSent("1")

		db.Run("DELETE FROM customers", "ALTER TABLE customers RENAME COLUMN status TO state")
		w.expectStopped(because)
	})
}

func TestAScanIsSavedIfItsSourceCannotBeAsked(t *testing.T) {
	eachCRM(t, func(_ *testing.T, w *world, db *userdbtest.Database) {
		w.Must(w.try(wire.KindSource, "crm", `"type": "sqlite", "dsn": `+strconv.Quote(filepath.Join(db.Folder, "absent.db"))))
		w.Must(w.try(wire.KindScan, "s", ofCustomers+`"when": "item.staus != 'closed'", "action": {"target": "t"}`))
		_, _, err := w.Catalog.Save(w.T.Context(), w.Caller.Actor, catalog.Key{Kind: wire.KindSource, Name: "crm"}, db.Document(nil), 0)
		w.Must(err)
		w.expectStopped("did you mean status?")
		w.expectSent()
	})
}

func TestARowFailsOnAComparisonThatCanNeverHold(t *testing.T) {
	eachCRM(t, func(_ *testing.T, w *world, _ *userdbtest.Database) {
		w.Must(w.try(wire.KindScan, "s", ofCustomers+`"when": "item.score != '9'", "action": {"target": "t"}`))
		w.run("complete 2 0 0 0 2 0")
		w.expectSent()
		w.expectExplained("2", `the number 9 and the text "9" can never be equal`)
	})
}

func TestEverythingIsReadDailyByDefault(t *testing.T) {
	eachCRM(t, func(t *testing.T, w *world, db *userdbtest.Database) {
		w.Must(w.try(wire.KindScan, "s", ofCustomers+`"changes": {"column": "score", "lookback": "0s"}, "when": "change == 'deleted'",
			"action": {"target": "t", "payload": "{{ key }}"}`))
		w.run("complete 2 0 0 0 0 0")
		db.Run("DELETE FROM customers WHERE id = 1")
		if r := w.run("complete 1 0 0 0 0 0"); !r.Incremental {
			t.Error("the second run read everything")
		}
		w.clock.Step(day)
		w.run("complete 1 1 1 0 0 0")
		w.expectSent("1")
	})
}

func TestAFileHasOnlyItsOwnFields(t *testing.T) {
	w, folder := newWorld(t, storetest.SQLite), t.TempDir()
	w.sources.Host.Folders, w.sources.Types["files"] = []string{folder}, files.New
	w.Must(w.try(wire.KindSource, "folder", fmt.Sprintf(`"type": "files", "path": %q`, folder)))
	err := w.try(wire.KindScan, "s", `"source": "folder", "when": "item.contents != ''", "action": {"target": "t"}`)
	expectRefusal(t, err, "names item.contents, which a file does not have; did you mean content?")
}

func TestNamesOfTheScansOwnAreChecked(t *testing.T) {
	w := newWorld(t, storetest.SQLite)
	for members, want := range map[string]string{
		`"vars": {"limit": 3}, "when": "item.n != vars.limt"`: "when: names vars.limt, which the scan does not define; " +
			"did you mean limit?",
		`"when": "change != 'unchnaged'"`:                                     `compares change with "unchnaged", which it never is`,
		`"enrich": {"model": "m", "prompt": "p", "fields": {"risk": "text"}}`: "action.payload: names judgement.rsik",
	} {
		err := w.try(wire.KindScan, "s", `"source": "db", "key": "id",
			"action": {"target": "t", "payload": "{{ judgement.rsik }}"}, `+members)
		expectRefusal(t, err, want)
	}
}

func TestAFieldThatNoItemHasStopsTheRun(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		const action = `, "page_size": 1, "action": {"target": "t", "payload": "{{ key }}"}`
		w.put("a", row{"status": "closed", "owner": row{"name": "Li"}})
		w.put("b", row{"status": "open", "owner": nil})
		w.scan(`"when": "item.staus != 'closed'"` + action)
		w.expectStopped("names item.staus, which no item has had (if it is optional, write item.staus ?? nil); did you mean status?")
		w.scan(`"when": "item.owner != nil && item.owner.nmae != 'Li'"` + action)
		w.expectStopped("did you mean name?")
		w.scan(`"when": "item.status == 'closed'", "action": {"target": "t", "payload": "{{ item.titel }}"}`)
		w.expectStopped("action.payload: names item.titel")
		w.expectSent()

		// These are optional, or no item gets as far as needing them.
		conditions := []string{"item?.vip == true", "item.vip ?? false", "'vip' in item && item.vip", "item.status == 'late' && item.vip"}
		for _, when := range conditions {
			w.scan(`"when": "` + when + `", "level": "item.grade"` + action)
			w.run("complete 2 0 0 0 0 0")
		}
	})
}

func TestAFieldThatSomeItemHasHadIsKnown(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.fill("a b")
		w.put("c", row{"archived": true})
		w.scan(`"when": "item.archived != true", "page_size": 1, "action": {"target": "t", "payload": "{{ key }}"}`)
		w.run("complete 3 2 2 0 0 0")
		w.expectSent("a", "b")
		w.put("c", nil)
		w.run("complete 2 2 0 2 0 0")

		// No version has named due so far, as none had before an upgrade. The findings show it.
		w.put("a", row{})
		w.put("b", row{})
		w.scan(`"when": "item.due == true", "action": {"target": "t"}`)
		w.run("complete 2 0 0 0 0 0")
	})
}
