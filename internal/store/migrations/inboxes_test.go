package migrations_test

import (
	"fmt"
	"testing"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/engines"
	"github.com/duly-scheduler/duly/internal/store/storetest"
)

func TestReleasedMessagesMoveToTheirOwnInboxes(t *testing.T) {
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		address := kind(t)
		old, err := engines.Open(t.Context(), address, store.Options{Format: 6})
		if err != nil {
			t.Fatal(err)
		}
		err = old.Write(t.Context(), func(tx *store.Tx) error {
			for id, content := range map[string]string{
				"a": `{"to":[{"name":"张伟","contact":{"addresses":{"email":"A@example.com","phone":"1"}}}],"title":"a"}`,
				"b": `{"to":[{"name":"lin"}],"escalate_to":[{"name":"张伟","contact":{"addresses":{"phone":"13800138000"}}}],"title":"b"}`,
			} {
				tx.Exec(`INSERT INTO reminders (policy, version, due_at, plan, first_plan, shape, created_at, updated_at,
					namespace, id, state, updated_by, content, activity) VALUES (1, 1, 1, 1, 1, 1, 1, 1, 'default', $1, 'open',
					'', $2, '')`, id, content)
			}
			for i, m := range [][2]string{{"张伟", "a"}, {"张伟", "b"}, {"lin", "b"}, {"张伟", "pruned"}, {"张伟", ""}, {"former", "a"}} {
				tx.Exec(`INSERT INTO inbox (sent_at, read_at, namespace, contact, delivery_id, message) VALUES (1, 0, `+
					`'default', $1, $2, $3)`,
					m[0], fmt.Sprint(i), fmt.Sprintf(`{"reminder":%q,"title":"x"}`, m[1]))
			}
			return nil
		})
		if closeErr := old.Close(); err != nil || closeErr != nil {
			t.Fatal(err, closeErr)
		}

		var inboxes []string
		err = storetest.Open(t, address, new(storetest.Clock)).Read(t.Context(), func(tx *store.Tx) (err error) {
			inboxes, err = store.Column[string](tx, `SELECT contact FROM inbox ORDER BY delivery_id`)
			return err
		})
		const want = `["张伟 <a@example.com>" "张伟 <13800138000>" "lin" "张伟" "张伟" "former"]`
		if got := fmt.Sprintf("%q", inboxes); got != want || err != nil {
			t.Errorf("got %s and %v, want %s", got, err, want)
		}
	})
}
