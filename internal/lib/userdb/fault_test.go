package userdb_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/userdb"
	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
)

func makeOrders(server *testDB) {
	server.Run("CREATE TABLE orders (id INTEGER PRIMARY KEY, amount INTEGER NOT NULL CHECK (amount > 0))",
		"INSERT INTO orders VALUES (1, 5), (2, 5)")
}

func TestErrorsAreSortedAlikeInEveryDatabase(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, server *testDB) {
		makeOrders(server)
		db := open(t, server, userdb.Options{Writable: true})
		for _, c := range []struct {
			sql       string
			fault     userdb.Fault
			isMistake bool
		}{
			{"INSERT INTO orders VALUES (1, 5)", userdb.Duplicate, false},
			{"INSERT INTO orders VALUES (3, NULL)", userdb.BadData, false},
			{"INSERT INTO orders VALUES (3, 0)", userdb.BadData, false},
			{"INSERT INTO orders VALUES ('three', 5)", userdb.BadData, false},
			{"DELETE FROM missing", userdb.NoTable, true},
			{"UPDATE orders SET missing = 1", userdb.Other, true},
			{"UPDATE orders SET WHERE", userdb.Other, true},
		} {
			_, err := write(t, db, c.sql, nil)
			if err == nil || userdb.FaultOf(err) != c.fault || userdb.IsMistake(err) != c.isMistake {
				t.Errorf("%s: fault %d, mistake %t: %v", c.sql, userdb.FaultOf(err), userdb.IsMistake(err), err)
			}
		}
	})
}

func TestALockedRowIsContention(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, server *testDB) {
		t.Parallel()
		makeOrders(server)
		const update = "UPDATE orders SET amount = 6 WHERE id = 1"
		holder, err := server.Begin()
		must(t, err)
		defer func() { _ = holder.Rollback() }()
		_, err = holder.Exec(update)
		must(t, err)

		db := open(t, server, userdb.Options{Writable: true})
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second) // a lock is waited for during half of this
		defer cancel()
		err = db.Write(ctx, func(tx userdb.Tx) error {
			_, err := tx.Exec(ctx, db.Query(update))
			return err
		})
		if fault := userdb.FaultOf(err); fault != userdb.Contended || !fault.OfRows() {
			t.Errorf("fault %d: %v", fault, err)
		}
	})
}

func TestAWriteIsAllOrNothingAndCountsMatchedRows(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, server *testDB) {
		makeOrders(server)
		db := open(t, server, userdb.Options{Writable: true})
		givenUp := errors.New("given up")
		err := db.Write(t.Context(), func(tx userdb.Tx) error {
			_, err := tx.Exec(t.Context(), db.Query("DELETE FROM orders"))
			must(t, err)
			return givenUp
		})
		if !errors.Is(err, givenUp) {
			t.Errorf("got %v", err)
		}
		for sql, want := range map[string]int64{
			"UPDATE orders SET amount = 5":       2, // although it changes neither
			"SELECT id FROM orders WHERE id = 1": 1,
			"DELETE FROM orders WHERE id = 3":    0,
		} {
			if got, err := write(t, db, sql, nil); got != want || err != nil {
				t.Errorf("%s counts %d, %v", sql, got, err)
			}
		}
	})
}

func TestOnlyAWriteToAWritableSourceChangesRows(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, server *testDB) {
		makeOrders(server)
		if _, err := write(t, open(t, server, userdb.Options{}), "DELETE FROM orders", nil); !errors.Is(err, userdb.ErrReadOnly) {
			t.Errorf("a write to a read-only source gives %v", err)
		}
		db := open(t, server, userdb.Options{Writable: true})
		if _, err := db.Read(t.Context(), db.Query("DELETE FROM orders"), 0); err == nil {
			t.Error("a read may delete")
		}
		if left := server.Int("SELECT COUNT(*) FROM orders"); left != 2 {
			t.Errorf("%d rows are left", left)
		}
	})
}

func TestASlowQueryIsStoppedAndTheNextOneRuns(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, server *testDB) {
		db := open(t, server, userdb.Options{})
		const count = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000000) SELECT COUNT(*) FROM n"
		slow := server.Pick("SELECT pg_sleep(5)", "SELECT 1 FROM (SELECT 1 AS a UNION SELECT 2) t WHERE SLEEP(5) = a", count)
		if _, err := db.Read(t.Context(), db.Query(slow), 50*time.Millisecond); !errors.Is(err, userdb.ErrTimeout) {
			t.Errorf("got %v", err)
		}
		if got := firstColumn(t, db, "SELECT 7", nil); len(got) != 1 || got[0] != 7 {
			t.Errorf("got %v", got)
		}
	})
}

func TestTheStoreIsNoSource(t *testing.T) {
	for name, create := range map[string]func(testing.TB) *testDB{"sqlite": userdbtest.SQLite, "postgres": userdbtest.Postgres} {
		t.Run(name, func(t *testing.T) {
			server := create(t)
			server.Run("CREATE TABLE installation (id TEXT)", "INSERT INTO installation VALUES ('store-1')")
			for storeID, want := range map[string]error{"store-1": userdb.ErrOwnStore, "store-2": nil} {
				db := open(t, server, userdb.Options{StoreID: storeID})
				if _, err := db.Read(t.Context(), db.Query("SELECT 1"), 0); !errors.Is(err, want) {
					t.Errorf("%s: got %v, want %v", storeID, err, want)
				}
			}
		})
	}
}

func TestNoSQLiteFileIsCreated(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing.db")
	db := open(t, &testDB{Type: "sqlite", DSN: path}, userdb.Options{Writable: true})
	if _, err := write(t, db, "SELECT 1", nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the file: %v", err)
	}
}
