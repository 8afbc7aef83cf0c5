package scan

import (
	"testing"

	"github.com/duly-scheduler/duly/internal/store"
)

// The rest of the upgrade is tested in compat, on stores that release 1.0.0 wrote.
func TestAKeyThatWasABooleanKeepsItsMemory(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(`"action": {"target": "t", "payload": "{{ key }}"}`)
		w.edit(func() { w.rows = map[string]row{"true": {"id": true}} })
		w.run("complete 1 1 1 0 0 0")
		w.expectSent("true")
		w.Must(w.DB.Write(t.Context(), func(tx *store.Tx) error {
			tx.Exec(`UPDATE scan_items SET recall = '{"former":true,' || substr(recall, 2)`)
			return nil
		}))
		w.edit(func() { w.rows = map[string]row{"0": {"id": 0}, "1": {"id": 1}} })
		w.run("complete 2 2 1 1 0 0")
		w.run("complete 2 2 0 2 0 0")
		w.expectSent("0")
	})
}
