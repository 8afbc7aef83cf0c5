// Package userdbtest gives tests a user's database of each kind, empty, with the document of a source for it.
package userdbtest

import (
	"crypto/rand"
	"database/sql"
	"maps"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver pgx
	_ "modernc.org/sqlite"             // the driver sqlite

	"github.com/duly-scheduler/duly/internal/store/storetest"
)

// Database lasts until its test ends.
type Database struct {
	*sql.DB
	// Type and DSN are those of a source. A server's DSN is a URL.
	Type, DSN string
	// Folder is what --allow-files must name for SQLite. For the others it is an empty one.
	Folder string

	t testing.TB
}

// Each runs a test once on each kind of database.
func Each(t *testing.T, test func(t *testing.T, db *Database)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
	t.Run("mysql", func(t *testing.T) { test(t, MySQL(t)) })
}

// SQLite makes a file.
func SQLite(t testing.TB) *Database {
	t.Helper()
	folder := t.TempDir()
	path := filepath.Join(folder, "shop.db")
	const options = "?_pragma=busy_timeout(10000)&_pragma=synchronous(OFF)&_txlock=immediate"
	db := &Database{open(t, "sqlite", path+options), "sqlite", path, folder, t}
	db.Run("PRAGMA journal_mode = WAL")
	return db
}

// Postgres makes a database on the server that DULY_TEST_POSTGRES names.
func Postgres(t testing.TB) *Database {
	t.Helper()
	address := storetest.Postgres(t)
	return &Database{open(t, "pgx", address), "postgres", address, t.TempDir(), t}
}

// MySQL makes a database on the server that DULY_TEST_MYSQL names.
func MySQL(t testing.TB) *Database {
	t.Helper()
	address, err := url.Parse(storetest.Need(t, "DULY_TEST_MYSQL"))
	if err != nil {
		t.Fatal(err)
	}
	config := mysql.NewConfig()
	config.Net, config.Addr, config.User = "tcp", address.Host, address.User.Username()
	config.Passwd, _ = address.User.Password()
	server := &Database{DB: open(t, "mysql", config.FormatDSN()), t: t}
	config.DBName = "shop_" + strings.ToLower(rand.Text())
	server.Run("CREATE DATABASE " + config.DBName + " CHARACTER SET utf8mb4")
	t.Cleanup(func() { server.Run("DROP DATABASE " + config.DBName) })
	address.Path = "/" + config.DBName
	return &Database{open(t, "mysql", config.FormatDSN()), "mysql", address.String(), t.TempDir(), t}
}

func open(t testing.TB, driver, dsn string) *sql.DB {
	t.Helper()
	db, err := sql.Open(driver, dsn)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

// Document is that of a writable source in UTC, without kind or name. Fields replace its own, and a nil removes one.
func (db *Database) Document(fields map[string]any) []byte {
	all := map[string]any{"type": db.Type, "dsn": db.DSN, "zone": "UTC", "writable": true}
	maps.Copy(all, fields)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	document, err := json.Marshal(all, json.Deterministic(true))
	if err != nil {
		db.t.Fatal(err)
	}
	return document
}

// Run runs statements, which must succeed.
func (db *Database) Run(statements ...string) {
	db.t.Helper()
	for _, statement := range statements {
		if _, err := db.Exec(statement); err != nil {
			db.t.Fatalf("%.200s: %v", statement, err)
		}
	}
}

// Int returns the one number that a query selects.
func (db *Database) Int(query string) (n int) {
	db.t.Helper()
	if err := db.QueryRow(query).Scan(&n); err != nil {
		db.t.Fatalf("%s: %v", query, err)
	}
	return n
}

// Pick returns the text that suits this kind of database.
func (db *Database) Pick(postgres, mysql, sqlite string) string {
	return map[string]string{"postgres": postgres, "mysql": mysql, "sqlite": sqlite}[db.Type]
}
