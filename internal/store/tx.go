package store

import (
	"context"
	"errors"
	"time"
)

// ErrStop ends a query early and without an error, when it is returned for a row.
var ErrStop = errors.New("stop reading rows")

// Args are a statement's parameters: int64, string, []byte, bool or i18n.Text, and []int64 or []string for "{in $n}".
type Args []any

// Row is one row of a result.
type Row interface{ Scan(dest ...any) error }

// Tx is a transaction. Exec and Insert report no error, since a server may be sent them together with the next
// query or the commit. After any statement fails, all later ones do, and so does the transaction.
type Tx struct {
	ctx         context.Context
	db          *DB
	session     Session
	err         error
	instant     int64
	wrote       bool
	uncacheable bool
	committed   []func()
}

// Exec runs a statement that changes something and returns no rows.
func (tx *Tx) Exec(sql string, args ...any) {
	tx.wrote = true
	if tx.err == nil {
		tx.err = tx.session.Exec(sql, storable(args))
	}
}

// Affect is Exec for a statement whose count of rows is needed.
func (tx *Tx) Affect(sql string, args ...any) (rows int64, err error) {
	tx.wrote = true
	if tx.err == nil {
		rows, tx.err = tx.session.Affect(sql, storable(args))
	}
	return rows, tx.err
}

// Query calls each for every row of the result. each may not use the transaction.
func (tx *Tx) Query(sql string, args Args, each func(Row) error) error {
	tx.QueryLater(sql, args, each)
	return tx.Flush()
}

// QueryLater saves a round trip: each will have been called by the end of the next Query, or of the commit.
func (tx *Tx) QueryLater(sql string, args Args, each func(Row) error) {
	tx.wrote = tx.wrote || !isSelect(sql)
	if tx.err == nil {
		tx.err = tx.session.Query(sql, storable(args), each)
	}
}

// Flush runs the statements that have been held back.
func (tx *Tx) Flush() error {
	if tx.err == nil {
		tx.err = tx.session.Flush()
	}
	return tx.err
}

// Get scans the result's one row into dest, and reports whether there was a row.
func (tx *Tx) Get(sql string, args Args, dest ...any) (found bool, err error) {
	err = tx.Query(sql, args, func(row Row) error {
		found = true
		return row.Scan(dest...)
	})
	return found, err
}

// Column returns the values of a result that has one column.
func Column[T any](tx *Tx, sql string, args ...any) ([]T, error) {
	var values []T
	err := tx.Query(sql, args, func(row Row) error {
		var value T
		if err := row.Scan(&value); err != nil {
			return err
		}
		values = append(values, value)
		return nil
	})
	return values, err
}

// Insert adds rows to a table. values holds them one after another.
func (tx *Tx) Insert(table *Table, values Args) { tx.insert(table, values, nil) }

// InsertReturning is Insert for a table whose clause ends in {returning …}.
func (tx *Tx) InsertReturning(table *Table, values Args, each func(Row) error) error {
	tx.insert(table, values, each)
	return tx.Flush()
}

func (tx *Tx) insert(table *Table, values Args, each func(Row) error) {
	if tx.err == nil && len(values) > 0 {
		tx.wrote = true
		tx.err = tx.session.Insert(table, storable(values), each)
	}
}

// Now is the database's time. It is read once, after the transaction's first query, and then stands still.
func (tx *Tx) Now() int64 {
	if tx.instant == 0 && tx.err == nil {
		var now time.Time
		now, tx.err = tx.session.Now()
		if tx.err == nil {
			tx.instant = now.UnixMilli()
		}
	}
	if tx.instant == 0 {
		return tx.db.Now() // the transaction has failed, and this only gives the caller a plausible time
	}
	return tx.instant
}

// Context is that of the call that began the transaction.
func (tx *Tx) Context() context.Context { return tx.ctx }

// Shared is DB.Shared.
func (tx *Tx) Shared() bool { return tx.db.traits.Shared }

// ConcurrentWrites reports whether other writes may be under way. If not, a statement that only takes locks can be left out.
func (tx *Tx) ConcurrentWrites() bool { return tx.db.traits.ConcurrentWrites }

// KeepOutOfCaches says that the transaction has changed what nodes cache. It may yet be rolled back, as a dry run is.
func (tx *Tx) KeepOutOfCaches() { tx.uncacheable = true }

// Cacheable reports whether what the transaction reads may be kept for others.
func (tx *Tx) Cacheable() bool { return !tx.uncacheable }

// OnCommit runs fn once the transaction is known to have been committed.
func (tx *Tx) OnCommit(fn func()) { tx.committed = append(tx.committed, fn) }

func (tx *Tx) afterCommit() {
	for _, fn := range tx.committed {
		fn()
	}
}

// isSelect looks only at the first letter, since no other statement that is used begins with S.
func isSelect(sql string) bool {
	for i := range len(sql) {
		if sql[i] > ' ' {
			return sql[i] == 'S'
		}
	}
	return false
}

// Rows is a driver's result.
type Rows interface {
	Row
	Next() bool
}

// EachRow calls each for a result's rows, until that fails or returns ErrStop.
func EachRow(rows Rows, each func(Row) error) error {
	for rows.Next() {
		err := each(rows)
		if errors.Is(err, ErrStop) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}
