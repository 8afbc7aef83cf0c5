package migrations_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/engines"
	"github.com/duly-scheduler/duly/internal/store/storetest"
)

func TestARangeToSundayHoldsFromTheUpgradeOn(t *testing.T) {
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		address := kind(t)
		old, err := engines.Open(t.Context(), address, store.Options{Format: 6})
		if err != nil {
			t.Fatal(err)
		}
		err = old.Write(t.Context(), func(tx *store.Tx) error {
			for id, versions := range [][]string{
				{"0 9 * * mon,SAT-SUN"}, {"0 9 1 * 5-0"}, {"0 9 * * 1,6-0", "0 9 * * 6-7"}, {"0 9 * * sun-sun,0-6"}, {"0 0 9 ? * SAT-SUN"},
			} {
				tx.Exec(`INSERT INTO definitions (id, namespace, kind, name, version, deleted, revision) VALUES ($1, 'default', `+
					`'Schedule', $2, $3, FALSE, 0)`,
					int64(id+1), fmt.Sprint(id), int64(len(versions)))
				for i, cron := range versions {
					tx.Exec(`INSERT INTO definition_versions (definition, version, document, saved_at, saved_by) VALUES ($1, $2, `+
						`$3, 1, 'lin')`,
						int64(id+1), int64(i+1), fmt.Sprintf(`{"cron":%q}`, cron))
				}
			}
			return nil
		})
		if closeErr := old.Close(); err != nil || closeErr != nil {
			t.Fatal(err, closeErr)
		}

		var got []string
		err = storetest.Open(t, address, new(storetest.Clock)).Read(t.Context(), func(tx *store.Tx) (err error) {
			got, err = store.Column[string](tx, `
				SELECT d.name || CASE WHEN d.version = v.version THEN ' current ' ELSE ' earlier ' END || v.saved_by || ' ' || v.document
				FROM definitions d JOIN definition_versions v ON v.definition = d.id ORDER BY d.id, v.version`)
			return err
		})
		want := []string{
			`0 earlier lin {"cron":"0 9 * * mon"}`, `0 current Duly {"cron":"0 9 * * mon,SAT-SUN"}`,
			`1 earlier lin {"cron":"0 9 1 * *"}`, `1 current Duly {"cron":"0 9 1 * 5-0"}`,
			`2 earlier lin {"cron":"0 9 * * 1"}`, `2 current lin {"cron":"0 9 * * 6-7"}`,
			`3 current lin {"cron":"0 9 * * sun-sun,0-6"}`, `4 current lin {"cron":"0 0 9 ? * SAT-SUN"}`,
		}
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%v\n%s", err, diff)
		}
	})
}
