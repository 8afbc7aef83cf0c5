package store

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"

	"github.com/pressly/goose/v3"
)

// TableSchema describes a table, for code that copies a store without knowing what is in it.
type TableSchema struct {
	Name    string
	Columns []ColumnSchema
}

// ColumnSchema describes a column. Its Type is one of those that NewTable takes; SQLite has no bool.
type ColumnSchema struct {
	Name, Type string
	serial     bool
}

// LatestFormat is the format that this version migrates stores to.
func LatestFormat() int64 {
	files, _ := fs.Glob(migrations, "migrations/sqlite/*.sql")
	format, _ := goose.NumericComponent(path.Base(files[len(files)-1])) // every store that opens has proved both
	return format
}

// Format returns the store's own.
func (tx *Tx) Format() (format int64, err error) {
	_, err = tx.Get(`SELECT max(version_id) FROM `+migrationsTable, nil, &format)
	return format, err
}

// Tables describes the tables that the migrations made, by name.
func (tx *Tx) Tables() (tables []TableSchema, err error) {
	query := `
		SELECT t.name, c.name, CASE c.type WHEN 'INTEGER' THEN 'int8' WHEN 'BLOB' THEN 'bytea' ELSE 'text' END, FALSE
		FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' ORDER BY t.name, c.name`
	if tx.Postgres() {
		query = `
			SELECT t.relname, c.attname, CASE WHEN y.typname LIKE 'int%' THEN 'int8' ELSE y.typname END, c.attidentity <> ''
			FROM pg_class t JOIN pg_attribute c ON c.attrelid = t.oid JOIN pg_type y ON y.oid = c.atttypid
			WHERE t.relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'installation'::regclass)
				AND t.relkind = 'r' AND c.attnum > 0 AND NOT c.attisdropped
			ORDER BY t.relname, c.attname`
	}
	own := ownTables()
	err = tx.Query(query, nil, func(row Row) error {
		var table string
		var column ColumnSchema
		if err := row.Scan(&table, &column.Name, &column.Type, &column.serial); err != nil || !own[table] {
			return err
		}
		if len(tables) == 0 || tables[len(tables)-1].Name != table {
			tables = append(tables, TableSchema{Name: table})
		}
		last := &tables[len(tables)-1]
		last.Columns = append(last.Columns, column)
		return nil
	})
	return tables, err
}

var createTable = regexp.MustCompile(`CREATE TABLE (\w+)`)

// ownTables tells Duly's tables from any that someone has put beside them.
func ownTables() map[string]bool {
	own := map[string]bool{}
	files, _ := fs.Glob(migrations, "migrations/sqlite/*.sql")
	for _, file := range files {
		text, _ := migrations.ReadFile(file) // it is embedded
		for _, match := range createTable.FindAllSubmatch(text, -1) {
			own[string(match[1])] = true
		}
	}
	return own
}

// Unhurried lifts the time limits of a transaction that copies the whole store.
func (tx *Tx) Unhurried() {
	if session, ok := tx.session.(*postgresSession); ok {
		session.unhurried = true
		tx.Exec(`SELECT set_config('idle_in_transaction_session_timeout', '0', true), set_config('tcp_user_timeout', '0', true),
			set_config('statement_timeout', '0', true), set_config('enable_seqscan', 'on', true)`)
	}
}

// ResumeNumbering makes a table that was loaded with its row numbers go on from the highest. SQLite does so anyway.
func (tx *Tx) ResumeNumbering(table TableSchema) {
	for _, column := range table.Columns {
		if column.serial {
			tx.Exec(fmt.Sprintf(`SELECT setval(pg_get_serial_sequence('%[1]s', '%[2]s'), max(%[2]s)) FROM %[1]s`, table.Name, column.Name))
		}
	}
}
