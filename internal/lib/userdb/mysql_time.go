package userdb

import (
	"context"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A MySQL session has the present offset of the source's zone, and reads a TIMESTAMP in that. A DATETIME is in the zone itself.
// So a time across a change of daylight saving is written differently for the two, and the column's type must be looked up.

// rememberTypesFor is how long a connection relies on the types that it has looked up.
const rememberTypesFor = time.Minute

// shiftedTime is a bound time whose offset is not the present one.
type shiftedTime struct {
	time      time.Time
	statement *Statement
	// token and argument are its places in the statement and among the query's arguments.
	token, argument int
}

func isShifted(t time.Time, zone *time.Location) bool {
	_, then := t.In(zone).Zone()
	_, now := time.Now().In(zone).Zone()
	return then != now
}

// timeColumns says of each column of times that a statement names, by its name in lower case, whether it is a TIMESTAMP.
type timeColumns map[string]bool

// arguments returns a query's, with each time that goes with a TIMESTAMP written in the session's offset.
func (s *mysqlSession) arguments(ctx context.Context, q *Query) ([]any, error) {
	if len(q.shifted) == 0 {
		return q.args, nil
	}
	args := slices.Clone(q.args)
	for _, bound := range q.shifted {
		columns, err := s.timeColumnsOf(ctx, bound.statement)
		if err != nil {
			return nil, err
		}
		if bound.statement.goesWithTimestamp(bound.token, columns) {
			args[bound.argument] = bound.time.In(s.offset).Format(wallLayout)
		}
	}
	return args, nil
}

func (s *mysqlSession) timeColumnsOf(ctx context.Context, statement *Statement) (timeColumns, error) {
	if time.Since(s.typesAt) > rememberTypesFor {
		s.types = map[*Statement]timeColumns{}
		s.typesAt = time.Now()
	}
	if known := s.types[statement]; known != nil {
		return known, nil
	}
	var names []any
	for _, t := range statement.tokens {
		if name := t.name(); name != "" {
			names = append(names, name)
		}
	}
	list := "(?" + strings.Repeat(", ?", len(names)-1) + ")" // a statement has a verb at least
	query := "SELECT LOWER(column_name), MIN(data_type = 'timestamp') FROM information_schema.columns" +
		" WHERE (table_schema = DATABASE() OR table_schema IN " + list + ") AND table_name IN " + list + " AND column_name IN " + list +
		" AND data_type IN ('timestamp', 'datetime', 'date') GROUP BY 1"
	columns := timeColumns{}
	err := s.query(ctx, query, slices.Concat(names, names, names), nil, func(row []driver.Value) {
		columns[fmt.Sprintf("%s", row[0])] = row[1] == int64(1)
	})
	if err != nil {
		return nil, err
	}
	s.types[statement] = columns
	return columns, nil
}

// name is the identifier that a token may be, or empty.
func (t token) name() string {
	if t.kind == word || (t.kind == quoted && t.text[0] == '`') {
		return strings.Trim(t.text, "`")
	}
	return ""
}

// goesWithTimestamp reports whether the parameter at a place is compared with a TIMESTAMP, or stored in one.
func (s *Statement) goesWithTimestamp(at int, columns timeColumns) bool {
	if name := s.insertedColumn(at); name != "" {
		return columns[strings.ToLower(name)]
	}
	for _, step := range []int{-1, 1} {
		for i := at + step; 0 <= i && i < len(s.tokens) && !s.endsTerm(i); i += step {
			if isTimestamp, isTime := columns[strings.ToLower(s.tokens[i].name())]; isTime {
				return isTimestamp
			}
		}
	}
	return false
}

var termEnds = []string{"AND", "OR", "WHERE", "ON", "HAVING", "SET", "SELECT", "FROM", "JOIN", "WHEN", "UPDATE", "GROUP", "ORDER"}

// endsTerm reports whether the token at a place parts one condition or assignment from the next. The AND of a BETWEEN does not.
func (s *Statement) endsTerm(at int) bool {
	t := s.tokens[at]
	if t.is("AND") {
		for _, earlier := range slices.Backward(s.tokens[:at]) {
			if earlier.is("BETWEEN") {
				return false
			}
			if slices.ContainsFunc(termEnds, earlier.is) {
				break
			}
		}
	}
	return slices.ContainsFunc(termEnds, t.is) || (t.text == "," && t.depth == 0)
}

// insertedColumn names the column that the parameter at a place is for, if that is in the VALUES of an INSERT which lists its columns.
func (s *Statement) insertedColumn(at int) string {
	values := s.find("VALUES", "VALUE")
	upsert := s.find("DUPLICATE")
	if s.selects() || values < 0 || at < values || (upsert >= 0 && at > upsert) {
		return ""
	}
	var names []string
	for _, t := range s.tokens[:values] {
		if t.depth == 1 && t.name() != "" {
			names = append(names, t.name())
		}
	}
	place := 0
	for _, t := range s.tokens[values:at] {
		if t.text == "," && t.depth == 0 {
			place = 0
		} else if t.text == "," && t.depth == 1 {
			place++
		}
	}
	if place >= len(names) {
		return ""
	}
	return names[place]
}
