package storetest

import (
	"testing"

	"github.com/duly-scheduler/duly/internal/store"
)

// Checkpoint copies a store's rows. rewind puts them back and begins an era, like a failover that loses all later commits.
// A store can have one checkpoint.
func Checkpoint(t testing.TB, db *store.DB) (rewind func()) {
	t.Helper()
	eachTable := func(change func(*store.Tx, store.TableSchema)) {
		t.Helper()
		err := db.WriteAs(t.Context(), store.Solitary, func(tx *store.Tx) error {
			tables, err := tx.Tables()
			if err != nil {
				return err
			}
			for _, table := range tables {
				change(tx, table)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	eachTable(func(tx *store.Tx, table store.TableSchema) {
		tx.Exec(`CREATE TABLE checkpoint_` + table.Name + ` AS SELECT * FROM ` + table.Name)
	})
	return func() {
		t.Helper()
		eachTable(func(tx *store.Tx, table store.TableSchema) {
			tx.Exec(`DELETE FROM ` + table.Name)
			tx.Exec(`INSERT INTO ` + table.Name + ` SELECT * FROM checkpoint_` + table.Name)
			tx.ResumeNumbering(table)
		})
		db.BeginEra()
	}
}
