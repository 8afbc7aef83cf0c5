package store

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const (
	// connectLimit bounds the wait for a connection, and replyLimit that for one reply.
	connectLimit = 5 * time.Second
	replyLimit   = 15 * time.Second
	// deadlockTries is how often a transaction is run that PostgreSQL keeps choosing as a deadlock's victim.
	deadlockTries = 4
)

// postgres gives each write a transaction of its own: the server groups their syncs, and a member that waited
// for a lock would hold up the rest. Nothing relies on session state, so a transaction pooler works.
type postgres struct {
	db       *DB
	pools    [Renewal + 1]*pgxpool.Pool
	settings string
	notifier *notifier
}

func openPostgres(ctx context.Context, db *DB, address string, options Options) (_ engine, err error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		// The parser's message would quote the URL, password and all.
		return nil, errors.New("the PostgreSQL URL cannot be read; write postgres://user:password@host:5432/database, with special characters percent-encoded")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectLimit
	}
	if config.ConnConfig.RuntimeParams["application_name"] == "" {
		config.ConnConfig.RuntimeParams["application_name"] = "duly"
	}
	if err := preparePostgres(ctx, config.ConnConfig, options.Format); err != nil {
		return nil, err
	}

	p := &postgres{db: db, settings: transactionSettings(options.StallLimit)}
	for class, size := range map[Class]int32{Ordinary: 8, Dispatch: 4, Renewal: 1} {
		sized := config.Copy()
		sized.MaxConns = size
		if p.pools[class], err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), sized); err != nil {
			return nil, err
		}
	}
	p.pools[Solitary] = p.pools[Ordinary]
	p.notifier = startNotifier(p.pools[Ordinary], &db.signals, options.Log)
	return p, nil
}

// preparePostgres migrates the schema, and adapts config to a pooler if there is one in between.
func preparePostgres(ctx context.Context, config *pgx.ConnConfig, format int64) error {
	plain := config.Copy()
	plain.DefaultQueryExecMode = pgx.QueryExecModeExec
	conn, err := pgx.ConnectConfig(ctx, plain)
	if err != nil {
		return fmt.Errorf("%w; check that PostgreSQL is running and that the database exists", err)
	}
	defer conn.Close(ctx) // which also ends the transaction

	var backend uint32
	var encoding string
	if _, err = conn.Exec(ctx, `BEGIN`); err == nil {
		err = conn.QueryRow(ctx, `SELECT pg_backend_pid(), current_setting('server_encoding') FROM pg_advisory_xact_lock($1, 0)`,
			int32(lockMigrations)).Scan(&backend, &encoding)
	}
	if err != nil {
		return fmt.Errorf("lock the store's schema: %w", err)
	}
	if encoding != "UTF8" && encoding != "SQL_ASCII" {
		return fmt.Errorf("the database's encoding is %s, which cannot hold all text; create it with ENCODING 'UTF8'", encoding)
	}
	// A pooler answers with a process id of its own making, and may lose named statements.
	if backend != conn.PgConn().PID() && config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	migrator := stdlib.OpenDB(*plain)
	defer migrator.Close()
	return migrate(ctx, migrator, goose.DialectPostgres, "postgres", format)
}

// transactionSettings pins the planner to index scans and nested loops. A queue goes from empty to millions of rows
// faster than its statistics follow, and a plan made for the empty table would then scan all of it on every claim.
func transactionSettings(stallLimit time.Duration) string {
	return fmt.Sprintf(`SELECT
		set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
		set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true),
		set_config('enable_sort', 'off', true), set_config('enable_material', 'off', true),
		set_config('jit', 'off', true),
		set_config('plan_cache_mode', 'force_generic_plan', true),
		set_config('idle_in_transaction_session_timeout', '%[1]d', true), set_config('tcp_user_timeout', '%[1]d', true),
		CASE WHEN current_setting('synchronous_commit') = 'off' THEN set_config('synchronous_commit', 'on', true) END`,
		stallLimit.Milliseconds())
}

func (p *postgres) write(ctx context.Context, class Class, fn func(*Tx) error) error {
	for try := 1; ; try++ {
		err := p.transact(ctx, class, `BEGIN ISOLATION LEVEL READ COMMITTED`, fn)
		if e, ok := errors.AsType[*pgconn.PgError](err); !ok || e.Code != deadlockDetected || try == deadlockTries {
			return err
		}
		time.Sleep(rand.N(20 * time.Millisecond))
	}
}

func (p *postgres) read(ctx context.Context, fn func(*Tx) error) error {
	return p.transact(ctx, Ordinary, `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`, fn)
}

func (p *postgres) transact(ctx context.Context, class Class, begin string, fn func(*Tx) error) error {
	waiting, cancel := context.WithTimeout(ctx, connectLimit)
	conn, err := p.pools[class].Acquire(waiting)
	cancel()
	if err != nil {
		return unavailable(err)
	}
	defer conn.Release() // closes a connection that is still in a transaction

	session := &postgresSession{conn: conn.Conn(), clock: p.db.clock}
	// A caller who hangs up does not cut the transaction short: that would cost the connection.
	session.deadline, _ = ctx.Deadline()
	session.batch.Queue(begin)
	session.batch.Queue(p.settings)
	tx := &Tx{db: p.db, session: session}
	if err = tx.run(fn); err == nil {
		err = session.commit()
	}
	if err != nil {
		session.rollback()
		return err
	}
	tx.afterCommit()
	return nil
}

func (p *postgres) broadcast(s Signal) { p.notifier.add(s) }

func (p *postgres) close() error {
	p.notifier.stop()
	for _, pool := range p.pools {
		pool.Close()
	}
	return nil
}
