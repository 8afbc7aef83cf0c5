package sqlite

import (
	"context"
	"errors"
	"time"

	"github.com/duly-scheduler/duly/internal/store"
)

// Columns gives int8 for a bool, since SQLite has no such type.
func (*engine) Columns(tx *store.Tx, each func(table string, column store.ColumnSchema)) error {
	const query = `
		SELECT t.name, c.name, CASE c.type WHEN 'INTEGER' THEN 'int8' WHEN 'BLOB' THEN 'bytea' ELSE 'text' END
		FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' ORDER BY t.name, c.name`
	return tx.Query(query, nil, func(row store.Row) error {
		var table string
		var column store.ColumnSchema
		if err := row.Scan(&table, &column.Name, &column.Type); err != nil {
			return err
		}
		each(table, column)
		return nil
	})
}

// ResumeNumbering has nothing to do: SQLite always goes on from the highest number.
func (*engine) ResumeNumbering(*store.Tx, store.TableSchema) {}

// Purge rewrites the whole file, since a free page no longer belongs to a table. Writes fail while it does.
func (s *engine) Purge(ctx context.Context, _ []string) (done bool, err error) {
	conn, err := s.pool.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	// The copy that VACUUM makes may be larger than memory.
	if _, err := conn.ExecContext(ctx, `PRAGMA temp_store = FILE; VACUUM`); err != nil {
		return false, err
	}
	// The writer's own checkpoint may hold the log for a moment. SQLite does not wait for that, so this tries again.
	for range 100 {
		var busy bool
		err := conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, new(int64), new(int64))
		if err != nil {
			return false, err
		}
		if !busy {
			return true, nil
		}
		time.Sleep(checkpointGap)
	}
	return false, nil
}
