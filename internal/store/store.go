// Package store runs transactions on whichever database holds Duly's state.
//
// Most SQL is written once, in the package that owns its tables; Dialect says how. What differs between databases is behind Engine.
// Instants are Unix milliseconds, read from the database's clock.
package store

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/keyring"
)

// ErrUnavailable marks a failure of the store itself: it is away, full or too slow.
// A write that ends with it may still have been committed.
var ErrUnavailable = i18n.Errorf("the store is unavailable")

// ErrDuplicate marks a row that was refused because its key was taken.
var ErrDuplicate = errors.New("a key is taken")

// Unavailable wraps an engine's error as ErrUnavailable.
func Unavailable(cause error) error { return i18n.Errorf("%w: %w", ErrUnavailable, cause) }

// Class says whose work a write is, so that a flood of one kind cannot hold up another.
type Class int

// The classes of writes.
const (
	Ordinary Class = iota // callers' requests, and upkeep
	Solitary              // like Ordinary, but never shares its transaction with other writes
	Dispatch              // claims and settlements
	Renewal               // leases, which go before all else
)

// Options tune a store. The zero value is fine.
type Options struct {
	// StallLimit is how long a shared store lets a frozen node keep its locks.
	StallLimit time.Duration
	// Format, unless 0, keeps the schema from being migrated any further, so that a backup of that format can be loaded.
	Format int64
	// Clock replaces the database's clock, for tests.
	Clock func() time.Time
	Log   *slog.Logger
}

// DB is an open store.
type DB struct {
	engine  Engine
	traits  Traits
	clock   *clock
	signals signals
	eras    eras
	keys    keyring.Ring
	// dispatchedAt is when the last write of the class Dispatch began, counted from the clock's start.
	dispatchedAt atomic.Int64
	observer     atomic.Pointer[Observer]
}

// Open opens a store with one engine. Package engines picks the engine by the address.
func Open(ctx context.Context, open Opener, address string, options Options) (*DB, error) {
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	db := &DB{clock: &clock{override: options.Clock, started: time.Now()}}
	db.eras.current.Store(new(eraState))
	engine, err := open(ctx, Host{db}, address, options)
	if err != nil {
		return nil, err
	}
	db.engine = engine
	db.traits = engine.Traits()
	// The first transaction also sets the clock.
	if err := db.Ping(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Close waits for the writes under way, and closes the store.
func (db *DB) Close() error { return db.engine.Close() }

// Shared reports whether other nodes may be using the store too.
func (db *DB) Shared() bool { return db.traits.Shared }

// Upgraded reports whether opening the store migrated it from an older format.
func (db *DB) Upgraded() bool { return db.traits.Upgraded }

// Purge removes the old versions of these tables' rows from the store's files.
// It reports false if other work on the store prevented that. It should then be tried again later.
func (db *DB) Purge(ctx context.Context, tables ...string) (done bool, err error) {
	return db.engine.Purge(ctx, tables)
}

// Write runs fn in a transaction, and returns once that has been synced to disk.
// fn may be run more than once, so it must do nothing but database work and setting its results.
func (db *DB) Write(ctx context.Context, fn func(*Tx) error) error {
	return db.WriteAs(ctx, Ordinary, fn)
}

// WriteAs is Write for another class than Ordinary.
func (db *DB) WriteAs(ctx context.Context, class Class, fn func(*Tx) error) error {
	began := time.Now()
	if class == Dispatch {
		db.dispatchedAt.Store(int64(began.Sub(db.clock.started)))
	}
	work := &Work{ctx: ctx, db: db, fn: fn}
	err := db.engine.Write(ctx, class, work)
	if err == nil {
		work.tx.afterCommit()
	}
	return db.observed(classNames[class], began, err)
}

func (db *DB) dispatchedWithin(span time.Duration) bool {
	return time.Since(db.clock.started)-time.Duration(db.dispatchedAt.Load()) < span
}

// Read runs fn on one consistent snapshot.
func (db *DB) Read(ctx context.Context, fn func(*Tx) error) error {
	began := time.Now()
	err := db.engine.Read(ctx, &Work{ctx: ctx, db: db, fn: fn})
	return db.observed(readClass, began, err)
}

// Ping reports whether the store answers.
func (db *DB) Ping(ctx context.Context) error {
	return db.Read(ctx, func(tx *Tx) error {
		_, err := tx.Get(`SELECT 1 FROM installation`, nil, new(int64))
		return err
	})
}
