package sql

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
)

func document(kind, dsn string) []byte {
	data, _ := json.Marshal(map[string]string{"type": kind, "dsn": dsn})
	return data
}

func TestPasswordsAreMasked(t *testing.T) {
	kind := kindWith(source.Host{})
	for dsn, typeName := range map[string]string{
		"postgres://u:hunter2@127.0.0.1/db": "postgres", "postgresql://127.0.0.1:5432/db?password=hunter2&user=u": "postgres",
		"host=127.0.0.1 password=hunter2 user=u": "postgres", `host=127.0.0.1 password = 'a \' hunter2'`: "postgres",
		"mysql://u:hunter2@127.0.0.1/db": "mysql", "u:p@/(:hunter2@tcp(127.0.0.1:3306)/db?parseTime=true": "mysql",
	} {
		saved, _, err := kind.Check("default", document(typeName, dsn), nil)
		must(t, err)
		shown, err := kind.Show(saved)
		must(t, err)
		if text := string(shown); strings.Contains(text, "hunter2") || !strings.Contains(text, "127.0.0.1") {
			t.Errorf("%s is shown as %s", dsn, shown)
		}
		again, _, err := kind.Check("default", shown, saved)
		must(t, err)
		equal(t, string(again), string(saved))
	}
}

func TestUnfitDSNs(t *testing.T) {
	own := filepath.Join(t.TempDir(), "file")
	for dsn, typeName := range map[string]string{
		"postgres://u:hunter2@127.0.0.1/db?passfile=" + own: "postgres", "host=127.0.0.1 password=hunter2 sslkey=" + own: "postgres",
		"postgres://u:hunter2@127.0.0.1:x/db": "postgres", "host=" + own: "postgres", "u:hunter2@unix(" + own + ")/db": "mysql",
		"mysql://u:hunter2@127.0.0.1/db?multiStatements=true": "mysql", "u:hunter2@tcp(127.0.0.1)/db?allowAllFiles=true": "mysql",
		"u:hunter2@tcp(127.0.0.1)/db?autocommit=0": "mysql", "mysql://u:hunter2%@127.0.0.1/db": "mysql", "file:a.db?mode=rwc": "sqlite",
	} {
		_, _, err := kindWith(source.Host{}).Check("default", document(typeName, dsn), nil)
		if says(t, err, "dsn"); err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Error(err)
		}
	}
}

func TestMySQLsOwnForm(t *testing.T) {
	db := userdbtest.MySQL(t)
	address, err := url.Parse(db.DSN)
	must(t, err)
	s := open(t, db, map[string]any{"dsn": address.User.String() + "@tcp(" + address.Host + ")" + address.Path + "?parseTime=true"})
	got, _ := keys(t, newReader(t, s, source.Query{SQL: "SELECT 1 AS id"}), everything)
	equal(t, got, "1")
}

func TestSQLiteIsConfined(t *testing.T) {
	db, outside := userdbtest.SQLite(t), userdbtest.SQLite(t)
	in := func(name string) string { return filepath.Join(db.Folder, name) }
	must(t, os.Symlink(outside.DSN, in("out.db")))
	must(t, os.Symlink(db.DSN, in("soft.db")))
	must(t, os.Link(db.DSN, in("hard.db")))
	kind := kindWith(source.Host{Folders: []string{db.Folder}, Store: db.DSN})
	for path, want := range map[string]string{
		outside.DSN: "--allow-files", in("out.db"): "--allow-files",
		db.DSN: "own store", db.DSN + "-wal": "own store", in("soft.db"): "own store", in("hard.db"): "own store",
	} {
		_, err := kind.Open(&catalog.Definition{Document: document("sqlite", path)})
		says(t, err, want)
	}
	_, _, err := pass(t, newReader(t, open(t, db, map[string]any{"dsn": in("new.db")}), source.Query{SQL: "SELECT 1 AS id"}), everything)
	says(t, err, "creates none")
}

func TestTheStoreIsNoSource(t *testing.T) {
	db := userdbtest.Postgres(t)
	db.Run("CREATE SCHEMA other", "CREATE TABLE other.installation (id TEXT)", "CREATE TABLE installation (id INT)",
		"INSERT INTO other.installation VALUES ('store-2')")
	keys(t, newReader(t, open(t, db, nil), source.Query{SQL: "SELECT 1 AS id"}), everything)
	db.Run("UPDATE other.installation SET id = 'store-1'")
	_, _, err := pass(t, newReader(t, open(t, db, nil), source.Query{SQL: "SELECT 1 AS id"}), everything)
	says(t, err, "own store")
}

func TestAReadCannotWrite(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		fill(db, 1)
		own := newReader(t, open(t, db, nil), source.Query{SQL: "SELECT 1"}).db
		_, err := own.Read(t.Context(), own.Query("DELETE FROM t"), 0)
		says(t, err, db.Pick("read-only", "READ ONLY", "readonly"))
		equal(t, db.Int("SELECT COUNT(*) FROM t"), 1)
	})
}
