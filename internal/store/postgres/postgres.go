// Package postgres keeps the store in PostgreSQL, for any number of nodes.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/migrations"
)

const (
	// connectLimit bounds the wait for a connection, and replyLimit that for one reply.
	connectLimit = 5 * time.Second
	replyLimit   = 15 * time.Second
	// deadlockTries is how often a transaction is run that PostgreSQL keeps choosing as a deadlock's victim.
	deadlockTries = 4
)

// engine gives each write a transaction of its own. The server groups their syncs, and in a shared transaction a write that waited
// for a lock would delay the others. Nothing relies on session state when there is a transaction pooler in between.
type engine struct {
	host     store.Host
	upgraded bool
	pools    [store.Renewal + 1]*pgxpool.Pool
	// settings is run in each transaction, behind a pooler.
	settings string
	notifier *notifier
}

// Open is a store.Opener.
func Open(ctx context.Context, host store.Host, address string, options store.Options) (store.Engine, error) {
	config, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	p := &engine{host: host}
	pooled, err := p.prepare(ctx, config, options.Format)
	if err != nil {
		return nil, err
	}

	if pooled {
		// A pooler keeps neither settings nor named statements from one transaction to the next.
		p.settings = settings(options.StallLimit, true)
	} else {
		config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
			_, err := conn.Exec(ctx, settings(options.StallLimit, false))
			return err
		}
	}
	// If the URL asks for another mode than the default, that is meant for a pooler.
	// CacheDescribe suits a pooler too, and tells the driver each parameter's type.
	if pooled || config.ConnConfig.DefaultQueryExecMode != pgx.QueryExecModeCacheStatement {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	if err := p.openPools(ctx, config); err != nil {
		return nil, err
	}
	p.notifier = startNotifier(p.pools[store.Ordinary], host, options.Log)
	return p, nil
}

func parseAddress(address string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		// The parser's message would quote the URL with its password.
		return nil, errors.New("the PostgreSQL URL cannot be read; " +
			"write postgres://user:password@host:5432/database, with special characters percent-encoded")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectLimit
	}
	if config.ConnConfig.RuntimeParams["application_name"] == "" {
		config.ConnConfig.RuntimeParams["application_name"] = "duly"
	}
	finder := new(primaryFinder)
	config.ConnConfig.ValidateConnect = finder.validate
	config.BeforeConnect = finder.preferLast
	return config, nil
}

// openPools gives each class of writes its own connections, so that a flood of one class cannot delay another.
func (p *engine) openPools(ctx context.Context, config *pgxpool.Config) error {
	sizes := map[store.Class]int32{store.Ordinary: 8, store.Dispatch: 4, store.Renewal: 1}
	for class, size := range sizes {
		sized := config.Copy()
		sized.MinConns = 1
		sized.MaxConns = size
		pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), sized)
		if err != nil {
			return err
		}
		p.pools[class] = pool
	}
	p.pools[store.Solitary] = p.pools[store.Ordinary]
	return nil
}

// prepare migrates the schema, and reports whether there is a pooler in between.
func (p *engine) prepare(ctx context.Context, config *pgxpool.Config, format int64) (pooled bool, err error) {
	plain := config.ConnConfig.Copy()
	plain.DefaultQueryExecMode = pgx.QueryExecModeExec
	conn, err := pgx.ConnectConfig(ctx, plain)
	if err != nil {
		return false, fmt.Errorf("%w; check that PostgreSQL is running, that the URL names its primary, and that the database exists", err)
	}
	defer conn.Close(ctx) // which also ends the transaction

	backendPID, encoding, err := lockSchema(ctx, conn)
	if err != nil {
		return false, fmt.Errorf("lock the store's schema: %w", err)
	}
	if encoding != "UTF8" && encoding != "SQL_ASCII" {
		return false, fmt.Errorf("the database's encoding is %s, which cannot hold all text; create it with ENCODING 'UTF8'", encoding)
	}
	migrator := stdlib.OpenDB(*plain, stdlib.OptionBeforeConnect(config.BeforeConnect))
	defer migrator.Close()
	p.upgraded, err = migrations.Apply(ctx, migrator, goose.DialectPostgres, "postgres", format)
	if err != nil {
		return false, err
	}
	// A pooler gives the driver a process id that it has made up.
	return backendPID != conn.PgConn().PID(), nil
}

// lockSchema begins a transaction that keeps other nodes from migrating. It also reads the server's process id and encoding.
func lockSchema(ctx context.Context, conn *pgx.Conn) (backendPID uint32, encoding string, err error) {
	if _, err := conn.Exec(ctx, `BEGIN`); err != nil {
		return 0, "", err
	}
	const query = `SELECT pg_backend_pid(), current_setting('server_encoding') FROM pg_advisory_xact_lock($1, 0)`
	err = conn.QueryRow(ctx, query, int32(store.LockMigrations)).Scan(&backendPID, &encoding)
	return backendPID, encoding, err
}

// settings pins the planner to index scans and nested loops. A queue goes from empty to millions of rows
// faster than its statistics follow, and a plan made for the empty table would then scan all of it on every claim.
// The settings last for the connection, or with local for one transaction.
func settings(stallLimit time.Duration, local bool) string {
	return fmt.Sprintf(`SELECT set_config(name, value, %[2]t) FROM (VALUES
		('enable_seqscan', 'off'), ('enable_bitmapscan', 'off'), ('enable_hashjoin', 'off'), ('enable_mergejoin', 'off'),
		('enable_sort', 'off'), ('enable_material', 'off'), ('jit', 'off'), ('plan_cache_mode', 'force_generic_plan'),
		('max_parallel_workers_per_gather', '0'),
		('idle_in_transaction_session_timeout', '%[1]d'), ('tcp_user_timeout', '%[1]d'),
		('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'))) AS settings (name, value)`,
		stallLimit.Milliseconds(), local)
}

func (p *engine) Write(ctx context.Context, class store.Class, work *store.Work) error {
	for try := 1; ; try++ {
		err := p.transact(ctx, class, `BEGIN ISOLATION LEVEL READ COMMITTED`, work)
		if errorCode(err) != deadlockDetected || try == deadlockTries {
			return err
		}
		time.Sleep(rand.N(20 * time.Millisecond))
	}
}

func (p *engine) Read(ctx context.Context, work *store.Work) error {
	return p.transact(ctx, store.Ordinary, `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`, work)
}

func (p *engine) transact(ctx context.Context, class store.Class, begin string, work *store.Work) error {
	waiting, cancel := context.WithTimeout(ctx, connectLimit)
	conn, err := p.pools[class].Acquire(waiting)
	cancel()
	if err != nil {
		return store.Unavailable(err)
	}
	defer conn.Release() // closes a connection that is still in a transaction

	session := &session{conn: conn.Conn(), host: p.host, origin: p.host.WatchOrigin()}
	// A caller who hangs up does not cut the transaction short: that would cost the connection.
	session.deadline, _ = ctx.Deadline()
	session.batch.Queue(begin)
	if p.settings != "" {
		session.batch.Queue(p.settings)
	}
	err = work.Run(session)
	if err == nil {
		err = session.commit()
	}
	if session.moved || isReadOnly(err) {
		p.reconnect()
	}
	if err != nil {
		session.rollback()
	}
	return err
}

// reconnect drops every connection, since they may lead to a server that is no longer the primary.
// Those in use are dropped when their transactions end.
func (p *engine) reconnect() {
	for _, pool := range p.pools {
		pool.Reset()
	}
	p.notifier.reconnect()
}

func (p *engine) Traits() store.Traits {
	return store.Traits{Shared: true, ConcurrentWrites: true, Upgraded: p.upgraded}
}

func (*engine) Lock(tx *store.Tx, lock store.Lock, shared bool) {
	if shared {
		tx.Exec(`SELECT pg_advisory_xact_lock_shared($1, 0)`, int32(lock))
		return
	}
	tx.Exec(`SELECT pg_advisory_xact_lock($1, 0)`, int32(lock))
}

func (*engine) TryLock(tx *store.Tx, lock store.Lock, thing int64, taken *bool) {
	*taken = false
	tx.QueryLater(`SELECT pg_try_advisory_xact_lock($1, $2)`, store.Args{int32(lock), int32(thing)},
		func(row store.Row) error { return row.Scan(taken) })
}

func (p *engine) Broadcast(s store.Signal) { p.notifier.add(s) }

func (p *engine) Close() error {
	p.notifier.stop()
	for _, pool := range p.pools {
		pool.Close()
	}
	return nil
}
