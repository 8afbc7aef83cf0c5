package store

import "strings"

// Table is a statement that inserts any number of rows. Each engine spells it in its own way.
type Table struct {
	Name    string
	Columns []ColumnSchema
	// Clause is portable SQL that follows the values. It may be empty.
	Clause string
}

// ColumnSchema describes a column of a table.
type ColumnSchema struct {
	Name string
	// Type is int8, text, bytea or bool.
	Type string
	// Serial says that the engine numbers it.
	Serial bool
}

// NewTable prepares inserts into a table. columns lists "name type", with commas.
func NewTable(name, columns, clause string) *Table {
	table := &Table{Name: name, Clause: clause}
	for column := range strings.SplitSeq(columns, ",") {
		parts := strings.Fields(column)
		table.Columns = append(table.Columns, ColumnSchema{Name: parts[0], Type: parts[1]})
	}
	return table
}

// Heading returns the name and the columns, as in "tasks (id, target)".
func (t *Table) Heading() string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return t.Name + " (" + strings.Join(names, ", ") + ")"
}
