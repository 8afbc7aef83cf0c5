package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/duly-scheduler/duly/internal/store"
)

// session gathers statements, and sends them in one round trip when a result is needed.
type session struct {
	conn     *pgx.Conn
	host     store.Host
	deadline time.Time
	batch    pgx.Batch
	instant  time.Time
	// unhurried lifts replyLimit, for a backup.
	unhurried bool

	origin store.OriginWatch
	era    store.Era
	// moved says that this was the first transaction to reach another server.
	moved bool
}

func (s *session) queue(sql string, args store.Args) (*pgx.QueuedQuery, error) {
	spelled, err := spell(sql)
	if err != nil {
		return nil, err
	}
	return s.batch.Queue(spelled, args...), nil
}

func (s *session) Exec(sql string, args store.Args) error {
	_, err := s.queue(sql, args)
	return err
}

func (s *session) Affect(sql string, args store.Args) (rows int64, err error) {
	queued, err := s.queue(sql, args)
	if err != nil {
		return 0, err
	}
	queued.Exec(func(tag pgconn.CommandTag) error {
		rows = tag.RowsAffected()
		return nil
	})
	err = s.Flush()
	return rows, err
}

func (s *session) Query(sql string, args store.Args, each func(store.Row) error) error {
	queued, err := s.queue(sql, args)
	if err != nil {
		return err
	}
	queued.Query(func(rows pgx.Rows) error { return store.EachRow(rows, each) })
	return nil
}

func (s *session) Insert(table *store.Table, values store.Args, each func(store.Row) error) error {
	statement := insertStatement(table)
	arrays := byColumn(values, len(table.Columns))
	if each == nil {
		return s.Exec(statement, arrays)
	}
	return s.Query(statement, arrays, each)
}

func (s *session) Era() store.Era { return s.era }

func (s *session) Unhurry() {
	s.unhurried = true
	s.batch.Queue(`SELECT set_config('idle_in_transaction_session_timeout', '0', true), set_config('tcp_user_timeout', '0', true),
		set_config('statement_timeout', '0', true), set_config('enable_seqscan', 'on', true)`)
}

func (s *session) Now() (time.Time, error) {
	if s.instant.IsZero() {
		if err := s.Flush(); err != nil {
			return time.Time{}, err
		}
	}
	return s.instant, nil
}

func (s *session) commit() error {
	s.batch.Queue(`COMMIT`).Exec(func(tag pgconn.CommandTag) error {
		if tag.String() != "COMMIT" {
			return pgx.ErrTxCommitRollback
		}
		return nil
	})
	return s.send()
}

// rollback ignores its error, since the pool then drops the connection.
func (s *session) rollback() {
	const idle = 'I'
	if !s.conn.IsClosed() && s.conn.PgConn().TxStatus() != idle {
		ctx, cancel := context.WithTimeout(context.Background(), connectLimit)
		defer cancel()
		_, _ = s.conn.Exec(ctx, `ROLLBACK`)
	}
}

func (s *session) Flush() error {
	if s.instant.IsZero() {
		s.queueClockReading()
	}
	return s.send()
}

// queueClockReading also reads the origin. That is done in every transaction, since a pooler may change servers under a connection.
func (s *session) queueClockReading() {
	const query = `SELECT clock_timestamp(), pg_postmaster_start_time(), 'installation'::regclass::oid`
	sent := time.Now()
	s.batch.Queue(query).QueryRow(func(row pgx.Row) error {
		var reading, started time.Time
		var table uint32
		if err := row.Scan(&reading, &started, &table); err != nil {
			return err
		}
		s.instant = s.host.ObserveClock(reading, sent, time.Now())
		s.era, s.moved = s.origin.Observe(store.Origin{ServerStartedAt: started.UnixMicro(), Table: table})
		return nil
	})
}

func (s *session) send() error {
	if s.batch.Len() == 0 {
		return nil
	}
	deadline := time.Now().Add(replyLimit)
	if s.unhurried {
		deadline = deadline.Add(24 * time.Hour)
	}
	if !s.deadline.IsZero() && s.deadline.Before(deadline) {
		deadline = s.deadline
	}
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	err := s.conn.SendBatch(ctx, &s.batch).Close()
	s.batch = pgx.Batch{}
	switch {
	case err == nil:
		return nil
	case s.conn.IsClosed() || ctx.Err() != nil || isServerTrouble(err):
		return store.Unavailable(err)
	case errorCode(err) == uniqueViolation:
		return fmt.Errorf("%w: %w", store.ErrDuplicate, err)
	}
	return err
}
