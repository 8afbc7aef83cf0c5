package userdb_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/lib/userdb"
	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
)

type testDB = userdbtest.Database

type fields = map[string]any

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func zoneNamed(t *testing.T, name string) *time.Location {
	t.Helper()
	zone, err := time.LoadLocation(name)
	must(t, err)
	return zone
}

func open(t *testing.T, server *testDB, options userdb.Options) *userdb.DB {
	t.Helper()
	var db *userdb.DB
	var err error
	switch server.Type {
	case "postgres":
		db, err = userdb.OpenPostgres(secret.DSN(server.DSN), nil, options)
	case "mysql":
		db, err = userdb.OpenMySQL(secret.DSN(server.DSN), nil, options)
	default:
		db = userdb.OpenSQLite(func() (string, error) { return server.DSN, nil }, options)
	}
	must(t, err)
	t.Cleanup(db.Close)
	return db
}

func valuesOf(values fields) userdb.Values {
	return func(name string) (any, error) { return values[name], nil }
}

func parse(t *testing.T, db *userdb.DB, sql string) *userdb.Statement {
	t.Helper()
	statement, err := db.Dialect.Parse(sql)
	must(t, err)
	return statement
}

func query(t *testing.T, db *userdb.DB, sql string, values fields) *userdb.Query {
	t.Helper()
	return db.Query("").Embed(parse(t, db, sql), valuesOf(values))
}

// firstColumn gives what expressions would see of a query's first column.
func firstColumn(t *testing.T, db *userdb.DB, sql string, values fields) []any {
	t.Helper()
	rows, err := db.Read(t.Context(), query(t, db, sql, values), 0)
	must(t, err)
	var column []any
	for i := range rows.Len() {
		value, err := rows.Columns[0].Value(rows.Row(i)[0])
		must(t, err)
		column = append(column, value)
	}
	return column
}

// write commits one statement, and counts its rows.
func write(t *testing.T, db *userdb.DB, sql string, values fields) (count int64, err error) {
	t.Helper()
	err = db.Write(t.Context(), func(tx userdb.Tx) error {
		count, err = tx.Exec(t.Context(), query(t, db, sql, values))
		return err
	})
	return count, err
}

// Opening makes no connection, so these need no server.
func TestABadDSNIsRefusedAndNotQuoted(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "socket")
	check := func(dsn string, err error, want i18n.Code) {
		t.Helper()
		if i18n.Of(err).Code() != want || strings.Contains(i18n.Of(err).Stored(), "hunter2") {
			t.Errorf("%s: got %v, want %s", dsn, err, want)
		}
	}
	for dsn, want := range map[string]i18n.Code{
		"postgres://ann:hunter2@127.0.0.1:port/shop":          "userdb.bad_postgres_dsn",
		"postgres://ann:hunter2@127.0.0.1/shop?sslkey=my.key": "userdb.bad_postgres_dsn",
		"password=hunter2 host=" + socket:                     "userdb.socket_file",
	} {
		_, err := userdb.OpenPostgres(secret.DSN(dsn), nil, userdb.Options{})
		check(dsn, err, want)
	}
	for dsn, want := range map[string]i18n.Code{
		"mysql://ann:hunter2%@127.0.0.1/shop":                     "userdb.bad_mysql_dsn",
		"mysql://ann:hunter2@127.0.0.1/shop?multiStatements=true": "userdb.unsafe_option",
		"mysql://ann:hunter2@127.0.0.1/shop?allowAllFiles=true":   "userdb.unsafe_option",
		"mysql://ann:hunter2@127.0.0.1/shop?autocommit=0":         "userdb.server_variable",
		"ann:hunter2@unix(" + socket + ")/shop":                   "userdb.socket_file",
	} {
		_, err := userdb.OpenMySQL(secret.DSN(dsn), nil, userdb.Options{})
		check(dsn, err, want)
	}
}
