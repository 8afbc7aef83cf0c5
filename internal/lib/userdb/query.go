package userdb

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// Query is SQL being put together with its arguments. A fault in doing so is reported when it is run.
type Query struct {
	db   *DB
	text strings.Builder
	args []any
	// returnsRows tells MySQL and SQLite, which count in two ways, which to use.
	returnsRows bool
	err         error
	// mistake is the likely cause, should the query have a syntax error.
	mistake error
	shifted []shiftedTime
	// dayZone, unless it is nil, is the session's zone for this query.
	dayZone *time.Location
}

// Instant is a time to compare with a column that holds instants, where a time.Time is written as the source's zone reads it.
type Instant time.Time

// Values gives the value of a parameter.
type Values func(name string) (any, error)

// Query starts one.
func (db *DB) Query(sql string) *Query { return (&Query{db: db}).Add(sql) }

// WithDaysIn has a server whose source has no zone begin its days in this one, which may be nil. It comes before anything is bound.
func (q *Query) WithDaysIn(zone *time.Location) *Query {
	if q.db.LacksZone() {
		q.dayZone = zone
	}
	return q
}

// Add appends SQL.
func (q *Query) Add(sql ...string) *Query {
	for _, part := range sql {
		q.text.WriteString(part)
	}
	return q
}

// Embed appends a user's statement. Each use of a name is an argument of its own, so that each can take its own type.
func (q *Query) Embed(s *Statement, values Values) *Query {
	q.returnsRows = s.returnsRows()
	for i, t := range s.tokens {
		if q.mistake == nil {
			q.mistake = t.mistake
		}
		if t.kind != parameter {
			q.Add(t.text)
			continue
		}
		value, err := values(t.text[1:])
		q.fail(err)
		q.Bind(value)
		_, isDate := value.(expr.Date)
		switch bound, isTime := value.(time.Time); {
		case isDate && q.db.Dialect == SQLite:
			q.Add(" COLLATE ", sqliteDates)
		case isTime && q.db.Dialect == SQLite:
			q.Add(" COLLATE ", sqliteTimes)
		case isTime && q.db.Dialect == MySQL && isShifted(bound, q.db.options.zoneOrUTC()):
			q.shifted = append(q.shifted, shiftedTime{time: bound, statement: s, token: i, argument: len(q.args) - 1})
		}
	}
	return q
}

// Bind appends an argument.
func (q *Query) Bind(value any) *Query {
	if at, isInstant := value.(Instant); isInstant && q.dayZone != nil && q.db.Dialect == MySQL {
		value = time.Time(at).In(presentOffset(q.dayZone)).Format(wallLayout)
	}
	value, err := q.db.argument(value)
	q.fail(err)
	// As an argument it would be text or a float, and MySQL computes with both inexactly.
	if number, ok := value.(json.Number); ok && q.db.Dialect == MySQL && isNumber(string(number)) {
		return q.Add(" ", string(number), " ")
	}
	q.args = append(q.args, value)
	if q.db.Dialect == Postgres {
		return q.Add("$", strconv.Itoa(len(q.args)))
	}
	return q.Add("?")
}

// fail notes a fault, unless err is nil or there has been one already.
func (q *Query) fail(err error) {
	if q.err == nil {
		q.err = err
	}
}

// Err is the first fault in putting the query together.
func (q *Query) Err() error { return q.err }

// Explain returns a query for the plan of this one.
func (q *Query) Explain() *Query {
	plan := q.db.Query("EXPLAIN ")
	if q.db.Dialect == SQLite {
		plan.Add("QUERY PLAN ")
	}
	plan.args, plan.err = q.args, q.err
	return plan.Add(q.text.String())
}

// wallLayout is how MySQL, and SQLite's own functions, write a time.
const wallLayout = "2006-01-02 15:04:05.999999"

// argument reduces a value to nil, bool, int64, float64, json.Number, string or []byte; or for PostgreSQL, a date, a time or a duration.
func (db *DB) argument(value any) (any, error) {
	zone := db.options.zoneOrUTC()
	typed := db.Dialect == Postgres
	switch v := value.(type) {
	case nil, bool, int64, float64, json.Number, string:
		return value, nil
	case int:
		return int64(v), nil
	case []byte:
		if typed {
			return `\x` + hex.EncodeToString(v), nil
		}
		return v, nil
	case expr.Date:
		if typed {
			return v, nil
		}
		return v.String(), nil
	case Instant:
		value = time.Time(v)
		zone = presentOffset(zone)
	case time.Duration:
		if typed {
			return v, nil
		}
		return v.Seconds(), nil
	}
	if t, isTime := value.(time.Time); isTime {
		if typed {
			return t, nil
		}
		return t.In(zone).Format(wallLayout), nil
	}
	text, err := wire.Marshal(value)
	if err != nil {
		return nil, i18n.Errorf("a %s cannot be bound: %w", fmt.Sprintf("%T", value), err)
	}
	return string(text), nil
}

func isNumber(text string) bool {
	return text != "" && (text[0] == '-' || isDigit(text[0])) && jsontext.Value(text).IsValid()
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
