// Package userdb reaches the user's own SQL databases: it binds names in statements, keeps connections,
// reads without being able to write, and gives values the types that expressions know.
package userdb

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// Dialect is a kind of database.
type Dialect int

// The dialects. MySQL stands for MariaDB too.
const (
	Postgres Dialect = iota
	MySQL
	SQLite
	dialects = iota
)

// Quote makes a name safe to write in a statement.
func (d Dialect) Quote(name string) string {
	mark := `"`
	if d == MySQL {
		mark = "`"
	}
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}

// Hash is an expression that spreads the values of another over the whole numbers from 0.
func (d Dialect) Hash(value string) string {
	switch d {
	case Postgres:
		return "(hashtext(" + value + "::text) & 2147483647)"
	case MySQL:
		return "CRC32(" + value + ")"
	default:
		return sqliteHash + "(" + value + ")"
	}
}

// Connections is the most that a DB opens for reading, and again for writing.
const Connections = 8

// Options are what every dialect is opened with.
type Options struct {
	// Zone is that of times which carry none, or nil.
	Zone     *time.Location
	Writable bool
	// StoreID tells Duly's own store, which is refused.
	StoreID string
}

func (o Options) zoneOrUTC() *time.Location { return cmp.Or(o.Zone, time.UTC) }

// Errors that name their own remedy.
var (
	ErrOwnStore = i18n.Errorf("this is Duly's own store, which no source may be; keep your data in a database of its own")
	ErrReadOnly = i18n.Errorf("the source is read-only; give it writable: true")
)

// DB is one database, for many goroutines. It connects when it is first used.
type DB struct {
	Dialect Dialect
	options Options
	readers *pool
	writers *pool
	// withBooleans is the same MySQL database through a driver that names a TINYINT(1) BOOLEAN, which is the only way to tell one.
	withBooleans *DB
	sound        soundStatements
}

// session is one connection.
type session interface {
	// read runs a query that cannot write, and has the server give up after timeout.
	read(ctx context.Context, q *Query, timeout time.Duration) (*Rows, error)
	// begin starts a transaction that should take no longer than timeout.
	begin(ctx context.Context, timeout time.Duration) error
	// exec counts the rows that a statement matched or returned.
	exec(ctx context.Context, q *Query) (int64, error)
	ping(ctx context.Context) error
	close()
}

func newDB(dialect Dialect, options Options, writers int, connect func(ctx context.Context, writes bool) (session, error)) *DB {
	return &DB{
		Dialect: dialect, options: options,
		readers: newPool(Connections, func(ctx context.Context) (session, error) { return connect(ctx, false) }),
		writers: newPool(writers, func(ctx context.Context) (session, error) { return connect(ctx, true) }),
	}
}

// KnowsZone reports whether the database's own functions, such as CURRENT_DATE, go by the source's zone.
func (db *DB) KnowsZone() bool { return db.options.Zone != nil && db.Dialect != SQLite }

// LacksZone reports that the database has a zone for each session, and that its source has named none.
func (db *DB) LacksZone() bool { return db.options.Zone == nil && db.Dialect != SQLite }

// Close is called after the last use.
func (db *DB) Close() {
	db.readers.dropIdle()
	db.writers.dropIdle()
}

// Read runs a query, read-only whatever the options say. A timeout of 0 leaves the limit to ctx.
func (db *DB) Read(ctx context.Context, q *Query, timeout time.Duration) (*Rows, error) {
	if q.err != nil {
		return nil, q.err
	}
	s, err := db.readers.take(ctx)
	if err != nil {
		return nil, err
	}
	timeout = cmp.Or(timeout, timeLeft(ctx))
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	rows, err := s.read(limited, q, timeout)
	db.readers.give(s, err == nil)
	if err != nil && ctx.Err() == nil && (limited.Err() != nil || FaultOf(err) == TooSlow) {
		return nil, i18n.Errorf("%w of %s; index the columns that it filters and is paged by", ErrTimeout, timeout)
	}
	return rows, err
}

// ErrTimeout says that a query was stopped.
var ErrTimeout = i18n.Errorf("the query ran past its time-out")

// timeLeft rounds up to seconds, so that a connection's settings seldom need to change.
func timeLeft(ctx context.Context) time.Duration {
	deadline, limited := ctx.Deadline()
	if !limited {
		return time.Minute
	}
	return max(time.Until(deadline), 0).Truncate(time.Second) + time.Second
}
