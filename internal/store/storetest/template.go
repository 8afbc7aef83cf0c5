package storetest

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/engines"
)

// Migrating a new SQLite file costs more than most tests do. So each test program does it once, and its tests start from a copy.
var sqliteTemplate struct {
	sync.Mutex
	data []byte
}

// Premigrate puts a migrated, empty store at the address of an SQLite file that does not exist yet. It leaves any other address alone.
func Premigrate(t testing.TB, address string) {
	t.Helper()
	if _, err := os.Stat(address); err == nil || !filepath.IsAbs(address) {
		return
	}
	if _, err := os.Stat(filepath.Dir(address)); err != nil {
		return
	}
	if err := os.WriteFile(address, migratedSQLite(t), 0o600); err != nil {
		t.Fatal(err)
	}
}

func migratedSQLite(t testing.TB) []byte {
	t.Helper()
	sqliteTemplate.Lock()
	defer sqliteTemplate.Unlock()
	if sqliteTemplate.data != nil {
		return sqliteTemplate.data
	}
	path := SQLite(t)
	db, err := engines.Open(t.Context(), path, store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// Closing moves the write-ahead log into the file.
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	sqliteTemplate.data, err = os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return sqliteTemplate.data
}
