package postgres

import (
	"context"
	"fmt"

	"github.com/duly-scheduler/duly/internal/store"
)

func (*engine) Columns(tx *store.Tx, each func(table string, column store.ColumnSchema)) error {
	const query = `
		SELECT t.relname, c.attname, CASE WHEN y.typname LIKE 'int%' THEN 'int8' ELSE y.typname END, c.attidentity <> ''
		FROM pg_class t JOIN pg_attribute c ON c.attrelid = t.oid JOIN pg_type y ON y.oid = c.atttypid
		WHERE t.relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'installation'::regclass)
			AND t.relkind = 'r' AND c.attnum > 0 AND NOT c.attisdropped
		ORDER BY t.relname, c.attname`
	return tx.Query(query, nil, func(row store.Row) error {
		var table string
		var column store.ColumnSchema
		if err := row.Scan(&table, &column.Name, &column.Type, &column.Serial); err != nil {
			return err
		}
		each(table, column)
		return nil
	})
}

func (*engine) ResumeNumbering(tx *store.Tx, table store.TableSchema) {
	for _, column := range table.Columns {
		if column.Serial {
			tx.Exec(fmt.Sprintf(`SELECT setval(pg_get_serial_sequence('%[1]s', '%[2]s'), max(%[2]s)) FROM %[1]s`, table.Name, column.Name))
		}
	}
}

func (p *engine) Purge(ctx context.Context, tables []string) (done bool, err error) {
	for _, table := range tables {
		rewritten, err := p.rewrite(ctx, table)
		if err != nil || !rewritten {
			return false, err
		}
	}
	return true, nil
}

// rewrite copies a table's live rows to a new file, and reports whether it could.
// It never waits for the table's lock, since every delivery would then wait behind it.
func (p *engine) rewrite(ctx context.Context, table string) (bool, error) {
	pool := p.pools[store.Ordinary]
	var oldFile, newFile uint32
	var hasOldSnapshot bool
	err := pool.QueryRow(ctx, fmt.Sprintf(`
		SELECT pg_relation_filenode('%[1]s'), EXISTS (
			SELECT 1 FROM pg_stat_activity WHERE datname = current_database()
			AND age(backend_xmin) >= (SELECT min(age(xmin)) FROM %[1]s WHERE age(xmin) >= 0))`, table)).Scan(&oldFile, &hasOldSnapshot)
	if err != nil {
		return false, err
	}
	// A rewrite would keep the old rows that such a snapshot may still see.
	if hasOldSnapshot {
		return false, nil
	}
	// ANALYZE is needed because the planner's statistics hold samples of the old rows too.
	if _, err := pool.Exec(ctx, `VACUUM (FULL, ANALYZE, SKIP_LOCKED) `+table); err != nil {
		return false, err
	}
	if err := pool.QueryRow(ctx, fmt.Sprintf(`SELECT pg_relation_filenode('%s')`, table)).Scan(&newFile); err != nil {
		return false, err
	}
	return newFile != oldFile, nil
}
