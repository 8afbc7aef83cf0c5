// Package storetest gives tests an empty store of each kind, and a clock that they set.
package storetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/duly-scheduler/duly/internal/lib/keyring"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/engines"
)

// Need returns the value of an environment variable that locates a server or a program. Without it the test is
// skipped, unless DULY_TEST_ALL says that nothing may be.
func Need(t testing.TB, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" && os.Getenv("DULY_TEST_ALL") != "" {
		t.Fatalf("%s is not set", variable)
	}
	if value == "" {
		t.Skipf("skipped for want of %s; scripts/test provides it", variable)
	}
	return value
}

// Kind makes an empty store, and returns its address.
type Kind func(testing.TB) string

// Each runs a test once on each kind of store.
func Each(t *testing.T, test func(t *testing.T, kind Kind)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite) })
	t.Run("postgres", func(t *testing.T) {
		Need(t, "DULY_TEST_POSTGRES")
		test(t, Postgres)
	})
}

// SQLite is the Kind of SQLite files.
func SQLite(t testing.TB) string { return filepath.Join(t.TempDir(), "duly.db") }

// Postgres is the Kind of PostgreSQL databases, on the server that DULY_TEST_POSTGRES names.
func Postgres(t testing.TB) string {
	t.Helper()
	server := Need(t, "DULY_TEST_POSTGRES")
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	name := "duly_" + strings.ToLower(rand.Text())
	run := func(sql string) {
		ctx := context.Background()
		conn, err := pgx.Connect(ctx, server)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close(ctx)
		if _, err := conn.Exec(ctx, sql); err != nil {
			t.Fatal(err)
		}
	}
	run("CREATE DATABASE " + name)
	t.Cleanup(func() { run("DROP DATABASE " + name + " WITH (FORCE)") })
	address.Path = "/" + name
	return address.String()
}

// Key encrypts the secrets in tests' stores.
const Key = "YSBrZXkgZm9yIHRlc3RzLCBhbmQgbm90aGluZyBtb3I="

// Open opens a store, with Key, until the test ends. With a nil clock it keeps the database's own.
func Open(t testing.TB, address string, clock *Clock) *store.DB {
	t.Helper()
	Premigrate(t, address)
	var options store.Options
	if clock != nil {
		options.Clock = clock.Now
	}
	db, err := engines.Open(t.Context(), address, options)
	if err != nil {
		t.Fatal(err)
	}
	keys, _ := keyring.Parse(Key) // it is valid
	db.UseKeys(keys)
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}

// Clock stands still until it is stepped. Its zero value reads 2027-03-01 00:00 UTC.
type Clock struct{ elapsed atomic.Int64 }

// Now reads the clock.
func (c *Clock) Now() time.Time {
	return time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(c.elapsed.Load()))
}

// Step moves the clock, either way.
func (c *Clock) Step(d time.Duration) { c.elapsed.Add(int64(d)) }
