package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	driver "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/duly-scheduler/duly/internal/store"
)

// session is one connection with its prepared statements. They run without a cancellable context,
// for which the driver would start a goroutine each time.
type session struct {
	conn       *sql.Conn
	host       store.Host
	statements map[string]*sql.Stmt
	// inserts has each table's statements, one for each of chunkSizes.
	inserts map[*store.Table][]string
	// insertedBytes counts the text and the blobs that Insert was given. The writer limits its groups by it.
	insertedBytes int
}

func (s *session) prepare(text string) (*sql.Stmt, error) {
	if statement, ok := s.statements[text]; ok {
		return statement, nil
	}
	spelled, err := dialect.Spell(text)
	if err != nil {
		return nil, err
	}
	statement, err := s.conn.PrepareContext(context.Background(), spelled)
	if err != nil {
		return nil, classify(err)
	}
	s.statements[text] = statement
	return statement, nil
}

func (s *session) Exec(text string, args store.Args) error {
	_, err := s.Affect(text, args)
	return err
}

func (s *session) Affect(text string, args store.Args) (int64, error) {
	statement, err := s.prepare(text)
	if err != nil {
		return 0, err
	}
	result, err := statement.Exec(bind(args)...)
	if err != nil {
		return 0, classify(err)
	}
	return result.RowsAffected()
}

func (s *session) Query(text string, args store.Args, each func(store.Row) error) error {
	statement, err := s.prepare(text)
	if err != nil {
		return err
	}
	rows, err := statement.Query(bind(args)...)
	if err != nil {
		return classify(err)
	}
	defer rows.Close()
	if err := store.EachRow(rows, each); err != nil {
		return err
	}
	return classify(rows.Err())
}

func (s *session) Insert(table *store.Table, values store.Args, each func(store.Row) error) error {
	for _, value := range values {
		switch value := value.(type) {
		case string:
			s.insertedBytes += len(value)
		case []byte:
			s.insertedBytes += len(value)
		}
	}
	if s.inserts[table] == nil {
		s.inserts[table] = insertStatements(table)
	}
	for i, statement := range s.inserts[table] {
		size := chunkSizes[i] * len(table.Columns)
		for len(values) >= size {
			if err := s.insertChunk(statement, values[:size], each); err != nil {
				return err
			}
			values = values[size:]
		}
	}
	return nil
}

func (s *session) insertChunk(statement string, values store.Args, each func(store.Row) error) error {
	if each == nil {
		return s.Exec(statement, values)
	}
	return s.Query(statement, values, each)
}

func (s *session) Flush() error { return nil }

func (s *session) Now() (time.Time, error) { return s.host.Now(), nil }

func (s *session) Era() store.Era { return s.host.Era() }

func (*session) Unhurry() {}

// rollback ignores its error, which says that SQLite has rolled back already, as it does when the disk is full.
func (s *session) rollback() { _ = s.Exec("ROLLBACK", nil) }

func (s *session) close() error {
	var errs []error
	for _, statement := range s.statements {
		errs = append(errs, statement.Close())
	}
	return errors.Join(append(errs, s.conn.Close())...)
}

// classify marks an error of the driver with store.ErrDuplicate or store.ErrUnavailable, if it is one of those.
func classify(err error) error {
	driverErr, ok := errors.AsType[*driver.Error](err)
	if !ok {
		return err
	}
	code := driverErr.Code()
	if code == sqlite3.SQLITE_CONSTRAINT_UNIQUE || code == sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY {
		return fmt.Errorf("%w: %w", store.ErrDuplicate, err)
	}
	primaryCode := code & 0xff
	switch primaryCode {
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED,
		sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_NOMEM:
		return store.Unavailable(err)
	}
	return err
}
