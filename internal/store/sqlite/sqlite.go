// Package sqlite keeps the store in one file, for one node.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	driver "modernc.org/sqlite"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/migrations"
)

const readers = 4

// engine has one connection that writes, one that checkpoints, and a few that read.
type engine struct {
	host    store.Host
	traits  store.Traits
	lock    *flock.Flock
	pool    *sql.DB
	conns   []*session
	readers chan *session
	writer  *groupWriter
}

// preferFdatasync keeps each commit from syncing the file's timestamps too, as SQLite's own builds do.
// On a system without fdatasync, fsync is still used.
var preferFdatasync = sync.OnceFunc(func() { _, _ = driver.Fdatasync(true) })

// Open is a store.Opener. It makes the file if there is none.
func Open(ctx context.Context, host store.Host, path string, options store.Options) (store.Engine, error) {
	preferFdatasync()
	path, err := createIfMissing(path)
	if err != nil {
		return nil, fmt.Errorf("open the store: %w; give --db the path of a file in a folder that exists and that you can write to", err)
	}
	lock, err := lockFile(path)
	if err != nil {
		return nil, err
	}
	s := &engine{host: host, traits: store.Traits{File: path}, lock: lock, readers: make(chan *session, readers)}
	if err := s.start(ctx, options.Format); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), s.Close())
	}
	return s, nil
}

// start opens the file, migrates it, and makes the connections.
func (s *engine) start(ctx context.Context, format int64) error {
	pool, err := sql.Open("sqlite", fileURL(s.traits.File))
	if err != nil {
		return err
	}
	s.pool = pool
	if err := refuseForeign(ctx, pool); err != nil {
		return err
	}
	if _, err := pool.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	s.traits.Upgraded, err = migrations.Apply(ctx, pool, goose.DialectSQLite3, "sqlite", format)
	if err != nil {
		return err
	}
	// The driver's allocator doubles each page, so these caches take twice what they say.
	for range readers {
		conn, err := s.connect(ctx, `PRAGMA query_only = ON; PRAGMA cache_size = -2048`)
		if err != nil {
			return err
		}
		s.readers <- conn
	}
	writing, err := s.connect(ctx, `PRAGMA cache_size = -20480; PRAGMA wal_autocheckpoint = 8000`)
	if err != nil {
		return err
	}
	checkpointing, err := s.connect(ctx, `PRAGMA cache_size = 16`)
	if err != nil {
		return err
	}
	s.writer = startGroupWriter(writing, checkpointing)
	return nil
}

// fileURL returns the address of a file for the driver, with the settings that every connection needs.
func fileURL(path string) string {
	pragmas := url.Values{"_pragma": {
		"busy_timeout(5000)", "synchronous(FULL)", "fullfsync(1)", "temp_store(MEMORY)", "journal_size_limit(67108864)",
	}}
	file := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: pragmas.Encode()}
	return file.String()
}

// createIfMissing returns the real path of the store's file. A new file is readable by its owner alone, since it may hold secrets.
func createIfMissing(path string) (string, error) {
	// An existing file is not opened here: closing it would drop the locks that SQLite holds on it in this process.
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
		if err != nil {
			return "", err
		}
		if err := file.Close(); err != nil {
			return "", err
		}
	case err != nil:
		return "", err
	case info.IsDir():
		return "", fmt.Errorf("%s is a folder", path)
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	return filepath.Abs(resolved)
}

// lockFile keeps other servers away from the store's file.
func lockFile(path string) (*flock.Flock, error) {
	lock := flock.New(path + ".lock")
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the store: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("%s is in use by another Duly server; "+
			"stop that one, give --db another file, or use PostgreSQL to run several nodes", path)
	}
	return lock, nil
}

func refuseForeign(ctx context.Context, pool *sql.DB) error {
	var tables, ours int
	err := pool.QueryRowContext(ctx, `SELECT count(*), count(CASE WHEN name = ? THEN 1 END) FROM sqlite_schema`,
		migrations.Table).Scan(&tables, &ours)
	if err != nil {
		return err
	}
	if tables > 0 && ours == 0 {
		return errors.New("it is another program's database; give --db a file of its own")
	}
	return nil
}

func (s *engine) connect(ctx context.Context, pragmas string) (*session, error) {
	conn, err := s.pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	c := &session{conn: conn, host: s.host, statements: map[string]*sql.Stmt{}, inserts: map[*store.Table][]string{}}
	s.conns = append(s.conns, c)
	_, err = conn.ExecContext(ctx, pragmas)
	return c, err
}

func (s *engine) Write(ctx context.Context, class store.Class, work *store.Work) error {
	return s.writer.submit(ctx, class, work)
}

func (s *engine) Read(ctx context.Context, work *store.Work) error {
	select {
	case conn := <-s.readers:
		defer func() { s.readers <- conn }()
		if err := conn.Exec("BEGIN", nil); err != nil {
			return err
		}
		defer conn.rollback()
		return work.Run(conn)
	case <-ctx.Done():
		return store.Unavailable(ctx.Err())
	}
}

func (s *engine) Traits() store.Traits { return s.traits }

func (*engine) Broadcast(store.Signal) {}

func (*engine) Lock(*store.Tx, store.Lock, bool) {}

func (*engine) TryLock(_ *store.Tx, _ store.Lock, _ int64, taken *bool) { *taken = true }

func (s *engine) Close() error {
	var errs []error
	if s.writer != nil {
		s.writer.stop()
	}
	for _, conn := range s.conns {
		errs = append(errs, conn.close())
	}
	if s.pool != nil {
		errs = append(errs, s.pool.Close())
	}
	return errors.Join(append(errs, s.lock.Unlock())...)
}
