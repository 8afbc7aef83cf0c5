package store

import (
	"context"
	"time"
)

// Opener connects to one kind of database, and migrates its schema.
type Opener func(ctx context.Context, host Host, address string, options Options) (Engine, error)

// Engine is one kind of database. It marks its errors with ErrUnavailable and ErrDuplicate.
type Engine interface {
	Queue

	Traits() Traits
	// Write runs work in a transaction, and returns once that has been synced to disk. It may run the work more than once.
	Write(ctx context.Context, class Class, work *Work) error
	// Read runs work on one consistent snapshot.
	Read(ctx context.Context, work *Work) error
	// Broadcast passes a signal on to the other nodes, whose engines give it to Host.Deliver. It may lose any.
	Broadcast(Signal)

	// Lock waits for a lock, which is held until the transaction ends. Those who ask for it shared do not wait for one another.
	Lock(tx *Tx, lock Lock, shared bool)
	// TryLock is Tx.TryLock.
	TryLock(tx *Tx, lock Lock, thing int64, taken *bool)

	// Columns calls each for every column of the schema, in order of its table's name and then of its own.
	Columns(tx *Tx, each func(table string, column ColumnSchema)) error
	// ResumeNumbering makes a table that was loaded with its rows' numbers go on from the highest.
	ResumeNumbering(tx *Tx, table TableSchema)
	// Purge is DB.Purge.
	Purge(ctx context.Context, tables []string) (done bool, err error)

	Close() error
}

// Traits say what an open engine can do.
type Traits struct {
	// Shared says that several nodes may use it.
	Shared bool
	// ConcurrentWrites says that writes run side by side, so they need locks. Otherwise each has the store to itself.
	ConcurrentWrites bool
	// File is the path of a store that is one file, or empty.
	File string
	// Upgraded says that opening it migrated it from an older format.
	Upgraded bool
}

// Session is one transaction of an engine. It takes SQL as Dialect describes it.
// It may hold statements back until Flush, to send them in one round trip.
type Session interface {
	Exec(sql string, args Args) error
	// Affect returns how many rows a statement has changed.
	Affect(sql string, args Args) (int64, error)
	Query(sql string, args Args, each func(Row) error) error
	// Insert takes the rows' values one after another. each is nil unless the table's clause returns something.
	Insert(table *Table, values Args, each func(Row) error) error
	Flush() error
	// Now reads the database's clock.
	Now() (time.Time, error)
	// Era is called only after Now.
	Era() Era
	// Unhurry lifts the transaction's time limits.
	Unhurry()
}

// Work is a caller's transaction, as an engine runs it.
type Work struct {
	ctx context.Context
	db  *DB
	fn  func(*Tx) error
	// tx is that of the last run.
	tx *Tx
}

// Run does the work in a session. If a statement has failed, it returns that error, whatever the work returned.
func (w *Work) Run(session Session) error {
	w.tx = &Tx{ctx: w.ctx, db: w.db, session: session}
	err := w.fn(w.tx)
	if w.tx.err != nil {
		return w.tx.err
	}
	return err
}

// LeftNoTrace reports that the last run only read, and that none of its statements failed.
func (w *Work) LeftNoTrace() bool { return !w.tx.wrote && w.tx.err == nil }

// Host is what an engine needs of the store that it serves.
type Host struct{ db *DB }

// Now is the time, for an engine that runs in this process.
func (h Host) Now() time.Time { return h.db.clock.now() }

// ObserveClock takes a reading of a server's clock, made between sent and received, and returns the time for its transaction.
func (h Host) ObserveClock(reading, sent, received time.Time) time.Time {
	return h.db.clock.observe(reading, sent, received)
}

// Era returns the latest era, for an engine whose data cannot go back in time while it is open.
func (h Host) Era() Era { return h.db.Era() }

// WatchOrigin is called as a transaction begins, by an engine whose data can go back in time.
func (h Host) WatchOrigin() OriginWatch {
	return OriginWatch{eras: &h.db.eras, began: h.db.eras.current.Load()}
}

// Deliver gives this node's listeners another node's signal.
func (h Host) Deliver(s Signal) { h.db.signals.deliver(s) }
