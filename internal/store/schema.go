package store

import "github.com/duly-scheduler/duly/internal/store/migrations"

// TableSchema describes a table, for code that copies a store without knowing what is in it.
type TableSchema struct {
	Name    string
	Columns []ColumnSchema
}

// Format returns the store's format, which is the number of its last migration.
func (tx *Tx) Format() (format int64, err error) {
	_, err = tx.Get(`SELECT max(version_id) FROM `+migrations.Table, nil, &format)
	return format, err
}

// Tables describes the tables that the migrations made, by name.
func (tx *Tx) Tables() (tables []TableSchema, err error) {
	own := migrations.OwnTables()
	err = tx.db.engine.Columns(tx, func(table string, column ColumnSchema) {
		if !own[table] {
			return
		}
		if len(tables) == 0 || tables[len(tables)-1].Name != table {
			tables = append(tables, TableSchema{Name: table})
		}
		last := &tables[len(tables)-1]
		last.Columns = append(last.Columns, column)
	})
	return tables, err
}

// Unhurried lifts the time limits of a transaction that copies the whole store.
func (tx *Tx) Unhurried() { tx.session.Unhurry() }

// ResumeNumbering makes a table that was loaded with its rows' numbers go on from the highest.
func (tx *Tx) ResumeNumbering(table TableSchema) { tx.db.engine.ResumeNumbering(tx, table) }
