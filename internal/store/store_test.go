package store_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/engines"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var namespaces = store.NewTable("namespaces", "name text, created_at int8", "")

func names(t *testing.T, db *store.DB) (found []string) {
	t.Helper()
	err := db.Read(t.Context(), func(tx *store.Tx) (err error) {
		found, err = store.Column[string](tx, `SELECT name FROM namespaces ORDER BY name`)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestAFailingWriteHarmsNoOther(t *testing.T) {
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		db := storetest.Open(t, kind(t), nil)
		refusal := errors.New("no")
		var want []string
		var group sync.WaitGroup
		for i := range 120 {
			name := fmt.Sprintf("n%03d", i)
			if i%4 == 0 {
				want = append(want, name)
			}
			group.Go(func() {
				committed := false
				err := db.Write(t.Context(), func(tx *store.Tx) error {
					tx.OnCommit(func() { committed = true })
					if i%4 == 1 {
						return refusal
					}
					tx.Insert(namespaces, store.Args{name, int64(0)})
					switch i % 4 {
					case 2:
						return refusal
					case 3:
						tx.Insert(namespaces, store.Args{name, int64(0)})
					}
					return nil
				})
				if good := i%4 == 0; (err == nil) != good || committed != good || errors.Is(err, store.ErrUnavailable) {
					t.Errorf("write %d: committed %t, error %v", i, committed, err)
				}
			})
		}
		group.Wait()
		if got := names(t, db); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestAMergerSharesWritesAndRetriesThemSingly(t *testing.T) {
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		db := storetest.Open(t, kind(t), nil)
		largest := 0
		merger := store.NewMerger(db, store.Ordinary, func(tx *store.Tx, names []string) error {
			largest = max(largest, len(names))
			for _, name := range names {
				tx.Insert(namespaces, store.Args{name, int64(0)})
			}
			return nil
		})
		errs := make([]error, 100)
		var group sync.WaitGroup
		for i := range errs {
			group.Go(func() { errs[i] = merger.Write(fmt.Sprint(i%90), 100) })
		}
		group.Wait()
		failed := len(slices.DeleteFunc(errs, func(err error) bool { return err == nil }))
		if stored := len(names(t, db)); stored != 90 || failed != 10 || largest < 2 {
			t.Errorf("%d stored and %d failed, in groups of up to %d", stored, failed, largest)
		}
	})
}

func TestInsertTakesAnyNumberOfRows(t *testing.T) {
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		db := storetest.Open(t, kind(t), nil)
		var rows store.Args
		for i := range 71 {
			rows = append(rows, fmt.Sprintf("'$%d", i), int64(9007199254740993))
		}
		var found []int64
		err := db.Write(t.Context(), func(tx *store.Tx) (err error) {
			tx.Insert(namespaces, rows)
			found, err = store.Column[int64](tx, `SELECT created_at FROM namespaces WHERE name {in $1} {for update}`,
				[]string{"'$0", "'$70", "x"})
			return err
		})
		if err != nil || len(names(t, db)) != 71 || !slices.Equal(found, []int64{9007199254740993, 9007199254740993}) {
			t.Error(found, err)
		}
	})
}

func TestCommitsAreSynced(t *testing.T) {
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		address, query, want := kind(t), `SELECT CAST(synchronous AS TEXT) FROM pragma_synchronous`, "2"
		if strings.HasPrefix(address, "postgres") {
			address, query, want = address+"&synchronous_commit=off", `SELECT current_setting('synchronous_commit')`, "on"
		}
		var got string
		err := storetest.Open(t, address, nil).Write(t.Context(), func(tx *store.Tx) error {
			_, err := tx.Get(query, nil, &got)
			return err
		})
		if err != nil || got != want {
			t.Errorf("got %q, want %q: %v", got, want, err)
		}
	})
}

func TestAStoreFromANewerVersionIsRefused(t *testing.T) {
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		address := kind(t)
		db, err := engines.Open(t.Context(), address, store.Options{})
		if err != nil {
			t.Fatal(err)
		}
		err = errors.Join(db.Write(t.Context(), func(tx *store.Tx) error {
			tx.Exec(`INSERT INTO duly_migrations (version_id, is_applied) VALUES (9999, TRUE)`)
			return nil
		}), db.Close())
		if err != nil {
			t.Fatal(err)
		}
		if _, err := engines.Open(t.Context(), address, store.Options{}); err == nil || !strings.Contains(err.Error(), "newer version") {
			t.Errorf("got %v", err)
		}
	})
}

func TestWhatCannotBeAStoreIsRefusedWithARemedy(t *testing.T) {
	dir := t.TempDir()
	inUse, foreign, text := filepath.Join(dir, "a b?#%.db"), filepath.Join(dir, "shop.db"), filepath.Join(dir, "notes.txt")
	storetest.Open(t, inUse, nil)
	other, err := sql.Open("sqlite", foreign)
	if err == nil {
		_, err = other.ExecContext(t.Context(), `CREATE TABLE orders (id)`)
	}
	err = errors.Join(err, other.Close(), os.Symlink(inUse, filepath.Join(dir, "link")), os.WriteFile(text, []byte("some notes"), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]string{
		inUse: "in use", filepath.Join(dir, "link"): "in use", foreign: "another program's", text: "not a database",
		dir: "is a folder", filepath.Join(dir, "no", "such.db"): "a folder that exists", "mysql://u:hunter2@h/d": "postgres://",
		"postgres://u:hunter2@h:port/d": "cannot be read",
	} {
		_, err := engines.Open(t.Context(), address, store.Options{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", address, err, want)
		}
	}
}

func TestNodesStartTogetherAndHearEachOther(t *testing.T) {
	address := storetest.Postgres(t)
	nodes, errs := make([]*store.DB, 4), make([]error, 4)
	var group sync.WaitGroup
	for i := range nodes {
		group.Go(func() { nodes[i], errs[i] = engines.Open(t.Context(), address, store.Options{}) })
	}
	group.Wait()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
	for _, db := range nodes {
		defer db.Close()
	}
	heard := make(chan store.Signal, 1000)
	nodes[1].Listen(store.TopicDue, func(s store.Signal) { heard <- s })
	want := store.Signal{Topic: store.TopicDue, Key: 7, Value: -5}
	// Signals are lost until the other node is listening.
	for range 500 {
		if err := nodes[0].Write(t.Context(), func(tx *store.Tx) error { tx.Signal(want); return nil }); err != nil {
			t.Fatal(err)
		}
		select {
		case got := <-heard:
			if got != want {
				t.Errorf("got %+v", got)
			}
			return
		case <-time.After(50 * time.Millisecond):
		}
	}
	t.Error("no signal came")
}

func FuzzCursors(f *testing.F) {
	f.Add("")
	f.Add("!!")
	f.Add(store.Cursor("名字"))
	f.Add(store.Cursor("a\x00"))
	f.Add(store.Cursor(7))
	f.Fuzz(func(t *testing.T, cursor string) {
		var key, again string
		if _, err := store.ReadPage(wire.Page{Cursor: cursor}, &key); err != nil {
			if p, ok := errors.AsType[*wire.Problem](err); !ok || p.Errors[0].Field != "cursor" {
				t.Fatalf("got %v", err)
			}
			return
		}
		_, err := store.ReadPage(wire.Page{Cursor: store.Cursor(key)}, &again)
		if err != nil || again != key || strings.Contains(key, "\x00") {
			t.Fatalf("%q became %q: %v", key, again, err)
		}
	})
}
