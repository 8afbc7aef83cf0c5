package userdb

import (
	"context"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// ErrCommitLost says that a transaction may have been committed, or not.
var ErrCommitLost = i18n.Errorf("no answer came to the commit")

// Tx is a transaction that may write.
type Tx struct{ session session }

// Exec runs a statement, and counts the rows that it matched or returned.
func (tx Tx) Exec(ctx context.Context, q *Query) (int64, error) {
	if q.err != nil {
		return 0, q.err
	}
	return tx.session.exec(ctx, q)
}

// Write commits what fn does, unless it fails. Any error but ErrCommitLost means that nothing was committed.
func (db *DB) Write(ctx context.Context, fn func(Tx) error) error {
	if !db.options.Writable {
		return ErrReadOnly
	}
	err := db.write(ctx, fn)
	if FaultOf(err) == ReadOnly {
		// The server has been demoted. New connections go to wherever the address leads now.
		db.writers.dropIdle()
		db.readers.dropIdle()
	}
	return err
}

func (db *DB) write(ctx context.Context, fn func(Tx) error) error {
	s, err := db.writers.take(ctx)
	if err != nil {
		return err
	}
	sound := false
	defer func() { db.writers.give(s, sound) }()
	if err := s.begin(ctx, timeLeft(ctx)); err != nil {
		return err
	}
	if err := fn(Tx{s}); err != nil {
		// If this fails, closing the connection rolls back.
		_, rollbackErr := s.exec(ctx, db.Query("ROLLBACK"))
		sound = rollbackErr == nil && FaultOf(err) != ReadOnly
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	_, err = s.exec(ctx, db.Query("COMMIT"))
	sound = err == nil
	if fault := FaultOf(err); sound || fault.OfRows() || fault == ReadOnly {
		return err
	}
	return i18n.Errorf("%w: %w", ErrCommitLost, err)
}
