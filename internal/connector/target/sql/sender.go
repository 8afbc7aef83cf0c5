package sql

import (
	"context"
	"errors"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/userdb"
	"github.com/duly-scheduler/duly/wire"
)

type sender struct {
	databases source.Databases
	source    string
	steps     []step
	// receipts is nil for a target that keeps none.
	receipts *receipts
}

type step struct {
	name      string
	statement *userdb.Portable
	noRows    string
}

// stop is an error that rolls back, and says what the attempt comes to.
type stop struct {
	kind   wire.Outcome
	detail i18n.Text
}

func (s stop) Text() i18n.Text { return s.detail }

func (s stop) Error() string { return s.detail.String() }

// Send implements target.Sender.
func (s *sender) Send(ctx context.Context, delivery target.Delivery) target.Outcome {
	err := s.databases.UseDatabase(ctx, delivery.Namespace, s.source, func(db *userdb.DB) error { return s.deliver(ctx, db, delivery) })
	stopped, isStop := errors.AsType[stop](err)
	switch {
	case err == nil:
		return target.Outcome{Kind: wire.OutcomeAccepted, Detail: i18n.Say("sql|committed")}
	case isStop:
		return target.Outcome{Kind: stopped.kind, Detail: i18n.Of(err), TaskOnly: true}
	case errors.Is(err, userdb.ErrCommitLost):
		return target.Outcome{Kind: wire.OutcomeUnknown, Detail: i18n.Of(err)}
	case userdb.FaultOf(err) == userdb.ReadOnly:
		// A failover is under way. Being throttled uses up no attempt, and tries one task at a time.
		detail := i18n.Say("not committed, since the server takes no writes: %s", err)
		return target.Outcome{Kind: wire.OutcomeThrottled, Detail: detail}
	}
	fault := userdb.FaultOf(err)
	return target.Outcome{
		Kind: wire.OutcomeFailed, Detail: i18n.Say("not committed: %s", err),
		TaskOnly: fault.OfRows() || fault == userdb.Unlisted, Unlisted: fault == userdb.Unlisted,
	}
}

func (s *sender) deliver(ctx context.Context, db *userdb.DB, delivery target.Delivery) error {
	queries, err := s.bind(ctx, db, delivery)
	if err != nil {
		return err
	}
	run := func(tx userdb.Tx) error {
		for i, step := range s.steps {
			if err := step.run(ctx, tx, queries[i]); err != nil {
				return err
			}
		}
		return nil
	}
	if s.receipts == nil {
		return db.Write(ctx, run)
	}
	return s.receipts.once(ctx, db, delivery, run)
}

// bind comes before the transaction, so that a task that can never be run takes no locks.
func (s *sender) bind(ctx context.Context, db *userdb.DB, delivery target.Delivery) ([]*userdb.Query, error) {
	values := userdb.TaskValues(delivery.TaskID, delivery.Payload, time.Now())
	queries := make([]*userdb.Query, len(s.steps))
	for i, step := range s.steps {
		statement, err := step.statement.In(db.Dialect)
		if err != nil {
			return nil, i18n.Errorf("%s %w", step.name, err)
		}
		queries[i] = db.Query("").Embed(statement, values)
		if err := queries[i].Err(); err != nil {
			return nil, stop{wire.OutcomeRefused, i18n.Say("%s: %s", step.name, err)}
		}
		if err := db.CheckNumbers(ctx, statement, values); err != nil {
			return nil, i18n.Errorf("%s: %w", step.name, err)
		}
	}
	return queries, nil
}

func (s step) run(ctx context.Context, tx userdb.Tx, query *userdb.Query) error {
	switch matched, err := tx.Exec(ctx, query); {
	case err != nil:
		return i18n.Errorf("%s: %w", s.name, query.WithHint(err))
	case matched == 0 && s.noRows == skip:
		return stop{wire.OutcomeSkipped, i18n.Say("%s matched no row", s.name)}
	case matched == 0 && s.noRows == fail:
		return stop{wire.OutcomeFailed, i18n.Say("%s matched no row, so nothing was committed", s.name)}
	}
	return nil
}

// Close has nothing to do: the connections are the source's.
func (*sender) Close() {}
