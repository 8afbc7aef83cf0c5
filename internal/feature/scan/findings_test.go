package scan

import (
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Where nearly all findings have one decision, a planner sees no gain in that index; a list of the failed would then read them all.
func TestFindingsAreListedInAnIndexsOrder(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		var rows store.Args
		for i := range int64(300) {
			rows = append(rows, int64(1), i/10, i, "k", "created", "{}")
		}
		for decision, index := range map[string]string{"failed": "findings_by_decision", "": "findings_by_run"} {
			var plan string
			w.Must(w.DB.Write(t.Context(), func(tx *store.Tx) error {
				tx.Insert(store.NewTable("findings", `scan int8, run int8, found_at int8, key text, decision text, finding text`, ""), rows)
				tx.Exec(`ANALYZE findings`)
				var line string
				explain, columns := "EXPLAIN ", []any{&line}
				if !tx.Shared() {
					explain, columns = "EXPLAIN QUERY PLAN ", []any{new(int), new(int), new(int), &line}
				}
				where := findingsPage(wire.FindingQuery{Decision: wire.Decision(decision)})
				return tx.Query(explain+`SELECT finding FROM findings WHERE `+where,
					store.Args{int64(1), int64(99), int64(99), int64(0), decision, "", 5}, func(row store.Row) error {
						err := row.Scan(columns...)
						plan += line + "\n"
						return err
					})
			}))
			if !strings.Contains(plan, index) || strings.Contains(plan, "B-TREE") || strings.Contains(plan, "Sort") {
				t.Errorf("for the decision %q the plan is:\n%s", decision, plan)
			}
		}
	})
}
