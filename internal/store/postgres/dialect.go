package postgres

import (
	"fmt"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/duly-scheduler/duly/internal/store"
)

var dialect = store.Dialect{
	Parameter:  `$%s`,
	In:         `= ANY(%s)`,
	InFound:    `= ANY(ARRAY(SELECT (%[2]s) FROM unnest(%[1]s::text[]) AS value))`,
	Shares:     `string_to_array(%s, ',') && %s`,
	ForUpdate:  `FOR UPDATE`,
	SkipLocked: `FOR UPDATE SKIP LOCKED`,
	Upsert:     `ON CONFLICT %s DO UPDATE SET`,
	New:        `excluded.%s`,
	Ignore:     `ON CONFLICT %s DO NOTHING`,
	Returning:  `RETURNING %s`,
}

// statements caches the text of each portable statement, and of each *store.Table, that has been used.
// It needs no limit, since the code has a fixed number of them.
var statements sync.Map

func spell(sql string) (string, error) {
	if known, ok := statements.Load(sql); ok {
		return known.(string), nil
	}
	spelled, err := dialect.Spell(sql)
	if err != nil {
		return "", err
	}
	statements.Store(sql, spelled)
	return spelled, nil
}

// insertStatement returns a statement that takes an array for each column.
// The arrays are unnested in the select list, where they are read side by side. In FROM, each would first be copied.
func insertStatement(table *store.Table) string {
	if known, ok := statements.Load(table); ok {
		return known.(string)
	}
	arrays := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		arrays[i] = fmt.Sprintf("unnest($%d::%s[])", i+1, column.Type)
	}
	statement := fmt.Sprintf("INSERT INTO %s SELECT %s %s", table.Heading(), strings.Join(arrays, ", "), table.Clause)
	statements.Store(table, statement)
	return statement
}

// byColumn turns rows into one array for each column.
func byColumn(values store.Args, width int) store.Args {
	arrays := make(store.Args, width)
	for i := range arrays {
		arrays[i] = column{values: values, first: i, width: width}
	}
	return arrays
}

// column lets pgx read one column of the rows as an array, without copying it.
type column struct {
	values       store.Args
	first, width int
}

func (c column) Dimensions() []pgtype.ArrayDimension {
	return []pgtype.ArrayDimension{{Length: int32(len(c.values) / c.width), LowerBound: 1}}
}

func (c column) Index(i int) any { return c.values[c.first+i*c.width] }
func (c column) IndexType() any  { return c.Index(0) }
