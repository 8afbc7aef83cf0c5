package scan

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/engines"
	"github.com/duly-scheduler/duly/internal/store/storetest"
)

// Migrating a new SQLite file costs more than most of these tests do. So it is done once, and each world starts from a copy.
var sqliteTemplate struct {
	sync.Mutex
	data []byte
}

// withSchema puts a migrated, empty store at the address of an SQLite file that does not exist yet. It returns the address.
func withSchema(t *testing.T, address string) string {
	t.Helper()
	if _, err := os.Stat(address); !filepath.IsAbs(address) || err == nil {
		return address
	}
	if err := os.WriteFile(address, migratedSQLite(t), 0o600); err != nil {
		t.Fatal(err)
	}
	return address
}

func migratedSQLite(t *testing.T) []byte {
	t.Helper()
	sqliteTemplate.Lock()
	defer sqliteTemplate.Unlock()
	if sqliteTemplate.data != nil {
		return sqliteTemplate.data
	}
	path := storetest.SQLite(t)
	db, err := engines.Open(t.Context(), path, store.Options{Clock: new(storetest.Clock).Now})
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
