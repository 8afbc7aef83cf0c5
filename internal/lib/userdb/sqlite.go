package userdb

import (
	"context"
	"database/sql/driver"
	"fmt"
	"hash/crc32"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// sqliteHash is a function that Duly adds, since SQLite has none to shard by.
const sqliteHash = "duly_hash"

// sqliteDrivers has a driver by the name of each zone in use, since a collation is never freed.
var sqliteDrivers sync.Map

// sqliteDriver is not the store's, so that neither sees the other's functions.
func sqliteDriver(zone *time.Location) *sqlite.Driver {
	if known, ok := sqliteDrivers.Load(zone.String()); ok {
		return known.(*sqlite.Driver)
	}
	d := new(sqlite.Driver)
	d.MustRegisterCollationUtf8(sqliteTimes, func(left, right string) int { return compareTimes(left, right, zone) })
	d.MustRegisterCollationUtf8(sqliteDates, compareDates)
	d.MustRegisterDeterministicScalarFunction(sqliteHash, 1, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		if args[0] == nil {
			return nil, nil
		}
		return int64(crc32.ChecksumIEEE(fmt.Append(nil, args[0]))), nil
	})
	sqliteDrivers.Store(zone.String(), d)
	return d
}

// OpenSQLite takes a function that finds the file, or refuses it, for each new connection. No file is ever created.
func OpenSQLite(locate func() (path string, err error), options Options) *DB {
	const writers = 1 // a second would only wait for the first
	return newDB(SQLite, options, writers, func(ctx context.Context, writes bool) (session, error) {
		path, err := locate()
		if err != nil {
			return nil, err
		}
		s := &sqliteSession{options: options, path: path}
		s.file, err = os.Stat(path)
		if err != nil {
			return nil, i18n.Errorf("the database must exist, since Duly creates none: %w", err)
		}
		address := url.URL{
			Scheme:   "file",
			Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
			RawQuery: "mode=ro&_pragma=query_only(1)&_pragma=busy_timeout(5000)",
		}
		if writes {
			address.RawQuery = "mode=rw&_pragma=foreign_keys(1)&_pragma=busy_timeout(5000)"
		}
		conn, err := sqliteDriver(options.zoneOrUTC()).Open(address.String())
		if err != nil {
			return nil, err
		}
		s.conn = conn.(driverConn)
		if err := s.confine(ctx); err != nil {
			s.close()
			return nil, err
		}
		return s, nil
	})
}

type sqliteSession struct {
	driverSession
	options Options
	path    string
	file    os.FileInfo
}

// confine keeps the connection from other files, and from a copy of the store.
func (s *sqliteSession) confine(ctx context.Context) error {
	own := false
	// Most databases have no such table.
	const query = "SELECT 1 FROM installation WHERE id = ? AND id <> ''"
	_ = s.query(ctx, query, []any{s.options.StoreID}, nil, func([]driver.Value) { own = true })
	if own {
		return ErrOwnStore
	}
	return s.conn.(sqlite.AuthorizerRegisterer).RegisterAuthorizer(denyAttach)
}

func denyAttach(action sqlite.AuthorizerActionCode, _, _, _, _ string) sqlite.AuthorizerReturnCode {
	if action == sqlite.AuthAttach { // which VACUUM INTO needs too
		return sqlite.AuthorizerDeny
	}
	return sqlite.AuthorizerOK
}

// ping notices a file that has been replaced, as an export often is.
func (s *sqliteSession) ping(context.Context) error {
	file, err := os.Stat(s.path)
	if err == nil && !os.SameFile(file, s.file) {
		return driver.ErrBadConn
	}
	return err
}

func (s *sqliteSession) begin(ctx context.Context, timeout time.Duration) error {
	return s.run(ctx, fmt.Sprintf("PRAGMA busy_timeout = %d; BEGIN IMMEDIATE", timeout.Milliseconds()/2))
}

func (s *sqliteSession) read(ctx context.Context, q *Query, _ time.Duration) (*Rows, error) {
	// A connection notices that a table has been altered only when it runs a statement, and ColumnInfo runs none.
	if err := s.run(ctx, "SELECT 1 FROM sqlite_schema LIMIT 1"); err != nil {
		return nil, err
	}
	sql := q.text.String()
	declared, err := s.conn.(interface {
		ColumnInfo(string) ([]sqlite.ColumnInfo, error)
	}).ColumnInfo(sql)
	if err != nil {
		return nil, err
	}
	rows := new(Rows)
	hasTimes := false
	names := make([]string, len(declared))
	for i, info := range declared {
		declaredType := strings.ToUpper(info.DeclType)
		typeName, _, _ := strings.Cut(declaredType, "(")
		c := Column{Name: info.Name, dialect: SQLite, kind: sqliteKinds[typeName], zone: s.options.Zone}
		c.integers = strings.Contains(declaredType, "INT")
		rows.Columns = append(rows.Columns, c)
		names[i] = fmt.Sprint("c", i)
		hasTimes = hasTimes || c.kind == wall || c.kind == day
	}
	// The driver would parse these columns itself, and take a time without a zone for UTC. A plus hides their declared type from it.
	if hasTimes {
		sql = fmt.Sprintf("WITH duly_text(%s) AS (%s) SELECT +%s FROM duly_text", strings.Join(names, ", "), sql,
			strings.Join(names, ", +"))
	}
	return rows, s.query(ctx, sql, q.args, nil, func(row []driver.Value) {
		for _, value := range row {
			if whole, ok := value.(int64); ok {
				value = int(whole)
			}
			rows.cells = append(rows.cells, value)
		}
	})
}

var sqliteKinds = map[string]kind{
	"BOOL": boolean, "BOOLEAN": boolean, "JSON": document, "REAL": float, "FLOAT": float, "DOUBLE": float,
	"DATE": day, "DATETIME": wall, "TIMESTAMP": wall, "TIMESTAMPTZ": wall,
}
