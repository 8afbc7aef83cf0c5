package scan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/engines"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// releasedScan is a scan as 1.0.0 stored it, less its closing brace and its tuning.
const releasedScan = `{"source":"db","key":"id","changes":{"column":"v","full_every":"30d"},"when":"item.due == today",` +
	`"action":{"target":"t","id":"order-{{ key }}","payload":"<{{ key }}>"}`

// releasedStore fills a store of the first release's format. Its scan came from a file, and a person then changed its page size.
// It has acted on the item done for 5 March, and has seen the callers' tasks of the others, which were then skipped and cancelled.
func releasedStore(t testing.TB, address string) string {
	db, err := engines.Open(t.Context(), address, store.Options{Format: 6})
	if err != nil {
		t.Fatal(err)
	}
	now := new(storetest.Clock).Now().UnixMilli()
	err = db.Write(t.Context(), func(tx *store.Tx) error {
		define := func(id int64, kind, name string, documents ...string) {
			tx.Exec(`INSERT INTO definitions (id, namespace, kind, name, version, deleted, revision)
				VALUES ($1, 'default', $2, $3, $4, FALSE, 1)`,
				id, kind, name, int64(len(documents)))
			for i, document := range documents {
				tx.Exec(`INSERT INTO definition_versions VALUES ($1, $2, $3, $4, 'ada')`, id, int64(i+1), document, now)
			}
		}
		define(100, "Target", "t", `{"type":"test","own_name":"t"}`)
		define(101, "Source", "db", `{"type":"table","zone":"UTC"}`)
		define(102, "Scan", "s", releasedScan+`}`, releasedScan+`,"page_size":7}`)
		define(103, "Target", "scan:s", `{"type":"scan"}`)
		tx.Exec(`UPDATE installation SET catalog_revision = 1`)
		tx.Exec(`INSERT INTO scans VALUES (102, 1)`)
		tx.Exec(`INSERT INTO scan_positions VALUES (102, '0/1', $1)`,
			fmt.Sprintf(`{"fingerprint":"%s 1","since":"0","full_at":%d,"complete_at":%[2]d,"saved_at":%[2]d}`,
				hashOf([]byte(releasedScan+"}")), now))
		tx.Exec(`INSERT INTO scan_runs VALUES (102, 1, 0, $1, '', $2)`,
			now, fmt.Sprintf(`{"request":{"business_date":"2027-03-05"},"shards":1,"finished_at":%d}`, now))
		for key, state := range map[string]int64{"done": 1, "skipped": 2, "cancelled": 3} {
			tx.Exec(`INSERT INTO scan_items (memory, gone_at, failing, key, shard, recall) VALUES (102, 0, FALSE, $1, '0/1', $2)`,
				key, fmt.Sprintf(`{"matched":true,"acts":1,"acted_at":%d,"marks":[""],"task":"order-%s"}`, now, key))
			tx.Exec(`INSERT INTO findings (scan, run, found_at, key, decision, finding) VALUES (102, 1, $1, $2, 'created', '{}')`, now, key)
			tx.Exec(`INSERT INTO tasks (seq, target, due_at, expires_after, created_at, timed_at, owner, version, booking, priority,
				namespace, id, delivery_id, request_hash, created_by, traceparent, labels, terms)
				VALUES ($1, 100, $2, 0, $2, $2, 0, 1, 1, 1, 'default', $3, $4, $4, '', '', '', '')`,
				9000+state, now, "order-"+key, make([]byte, 16))
			tx.Exec(`INSERT INTO endings (task, target, due_at, finished_at, attempts, state, reason) VALUES ($1, 100, $2, $2, 0, $3, '')`,
				9000+state, now, state)
		}
		return nil
	})
	if closeErr := db.Close(); err != nil || closeErr != nil {
		t.Fatal(err, closeErr)
	}
	return address
}

func TestAReleasedScanGoesOnAsItDid(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		w := newWorld(t, func(t testing.TB) string { return releasedStore(t, kind(t)) })
		for _, key := range strings.Fields("done skipped cancelled") {
			w.put(key, row{"due": march(5), "v": 1})
		}
		w.Must(w.DB.Read(t.Context(), func(tx *store.Tx) error {
			migrated, err := catalog.Version(tx, 102, 2)
			if err != nil {
				return err
			}
			positions, err := loadPositions(tx, 102)
			if p := positions["0/1"]; err == nil && (p.Fingerprint != compile(migrated).fingerprint+" 1" || p.Since != "0") {
				t.Errorf("its position was lost: %+v", p)
			}
			return err
		}))
		// The release did not keep the date of its last full reading, so the first run reads everything.
		w.run("complete 3 3 0 3 0 0", wire.ScanRunRequest{BusinessDate: march(5)})

		file := wire.Apply{Documents: []json.RawMessage{[]byte(`{"kind":"Scan","name":"s",` + releasedScan[1:] + `}`)}}
		applied, err := w.Catalog.Apply(t.Context(), w.Caller.Actor, file)
		w.Must(err)
		if !slices.Equal(applied[0].Kept, []string{"page_size", "repeat"}) || applied[0].Effect != wire.Unchanged {
			t.Fatalf("the file that it came from has changed it: %+v", applied[0])
		}
		w.Must(w.DB.Read(t.Context(), func(tx *store.Tx) error {
			first, err := catalog.Version(tx, 102, 1)
			if err == nil && compile(first).per != perItem {
				t.Errorf("its first version is %s", first.Document)
			}
			return err
		}))

		file.Force = true
		_, err = w.Catalog.Apply(t.Context(), w.Caller.Actor, file)
		w.Must(err)
		w.clock.Step(time.Hour)
		w.runFor(5)
		if found := w.findings(wire.FindingQuery{Run: w.last().ID}); len(found) != 0 {
			t.Fatalf("it did not know the date that it had acted for: %+v", found)
		}
	})
}
