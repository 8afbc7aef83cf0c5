package migrations_test

import (
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/storetest"
)

func TestWhatAnOlderNodeWritesInARollingUpgradeIsTakenAsMeant(t *testing.T) {
	var got []string
	err := storetest.Open(t, storetest.Postgres(t), nil).Write(t.Context(), func(tx *store.Tx) (err error) {
		tx.Exec(`INSERT INTO definitions (id, namespace, kind, name, version, deleted, revision) VALUES (7, 'default', 'Policy', 'p', ` +
			`1, FALSE, 0)`)
		tx.Exec(`
			INSERT INTO tasks (namespace, id, target, due_at, expires_after, priority, labels, delivery_id, request_hash, traceparent,
				version, booking, created_at, created_by, timed_at, owner, terms)
			VALUES ('default', 'a', 1, 0, 0, 1, '', '', '', '', 1, 1, 0, '', 0, 7, '')`)
		tx.Exec(`INSERT INTO ledger_deltas (target, minute, measure, tasks, peak) VALUES (7, 0, 0, 1, 0), ($1, 0, 0, 2, 0), `+
			`(-7, 0, 0, 3, 0)`,
			int64(1<<40+7))
		got, err = store.Column[string](tx, `
			SELECT owner_kind FROM tasks UNION ALL (SELECT concat_ws(' ', target, book, tasks) FROM ledger_deltas ORDER BY id)`)
		return err
	})
	if want := "Policy; 7 0 1; 7 1 2; 7 2 3"; err != nil || strings.Join(got, "; ") != want {
		t.Errorf("got %q and %v, want %s", got, err, want)
	}
}
