package store

import (
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
)

// sqliteChunks are the numbers of rows that one SQLite statement inserts. Few sizes mean few statements to prepare.
var sqliteChunks = [...]int{32, 4, 1}

// Table is a statement that inserts any number of rows.
type Table struct {
	width    int
	postgres string
	sqlite   [len(sqliteChunks)]string
}

// NewTable prepares inserts into a table. columns lists "name type", where the type is int8, text, bytea or bool.
// clause, which may be empty, follows the values.
func NewTable(name, columns, clause string) *Table {
	var table Table
	var names, arrays []string
	for i, column := range strings.Split(columns, ",") {
		parts := strings.Fields(column)
		names = append(names, parts[0])
		arrays = append(arrays, fmt.Sprintf("unnest($%d::%s[])", i+1, parts[1]))
	}
	table.width = len(names)
	head := fmt.Sprintf("INTO %s (%s)", name, strings.Join(names, ", "))
	// In the select list the arrays are read in step; in FROM, each would first be copied.
	table.postgres = fmt.Sprintf("INSERT %s SELECT %s %s", head, strings.Join(arrays, ", "), clause)
	row := "(?" + strings.Repeat(",?", len(names)-1) + ")"
	for i, rows := range sqliteChunks {
		// A failure rolls back the whole transaction, so OR FAIL spares SQLite a journal for undoing one statement.
		table.sqlite[i] = fmt.Sprintf("INSERT OR FAIL %s VALUES %s%s %s", head, row, strings.Repeat(","+row, rows-1), clause)
	}
	return &table
}

// arrays turns rows into one array for each column.
func (t *Table) arrays(values Args) Args {
	arrays := make(Args, t.width)
	for i := range arrays {
		arrays[i] = column{values, i, t.width}
	}
	return arrays
}

// column lets pgx read an array from rows where they lie.
type column struct {
	values       Args
	first, width int
}

func (c column) Dimensions() []pgtype.ArrayDimension {
	return []pgtype.ArrayDimension{{Length: int32(len(c.values) / c.width), LowerBound: 1}}
}

func (c column) Index(i int) any { return c.values[c.first+i*c.width] }
func (c column) IndexType() any  { return c.Index(0) }
