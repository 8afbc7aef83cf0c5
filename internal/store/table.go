package store

import (
	"fmt"
	"strings"
)

// sqliteChunks are the numbers of rows that one SQLite statement inserts. Few sizes mean few statements to prepare.
var sqliteChunks = [...]int{32, 4, 1}

// Table is a statement that inserts any number of rows.
type Table struct {
	types    []string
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
		table.types = append(table.types, parts[1])
		arrays = append(arrays, fmt.Sprintf("unnest($%d::%s[])", i+1, parts[1]))
	}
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
	arrays := make(Args, len(t.types))
	for i, kind := range t.types {
		switch kind {
		case "int8":
			arrays[i] = column[int64](values, i, len(t.types))
		case "text":
			arrays[i] = column[string](values, i, len(t.types))
		case "bytea":
			arrays[i] = column[[]byte](values, i, len(t.types))
		case "bool":
			arrays[i] = column[bool](values, i, len(t.types))
		}
	}
	return arrays
}

func column[T any](values Args, first, width int) []T {
	column := make([]T, 0, len(values)/width)
	for i := first; i < len(values); i += width {
		column = append(column, values[i].(T))
	}
	return column
}
