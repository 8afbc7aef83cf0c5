package userdb

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/expr"
)

// Rows is the whole answer to a query.
type Rows struct {
	Columns []Column
	// cells are row after row of nil, bool, int, float64, string and []byte.
	cells []any
}

// Len counts the rows.
func (r *Rows) Len() int { return len(r.cells) / max(len(r.Columns), 1) }

// Row returns a row's cells, as the database gave them. Their columns say what they mean.
func (r *Rows) Row(i int) []any { return r.cells[i*len(r.Columns):][:len(r.Columns)] }

// Index finds a column, or gives -1.
func (r *Rows) Index(name string) int {
	return slices.IndexFunc(r.Columns, func(c Column) bool { return c.Name == name })
}

// kind is what a column's cells stand for, where their Go type does not tell.
type kind int

const (
	plain kind = iota
	number
	float
	boolean
	binary
	document // JSON
	day
	wall // a time that may lack a zone
	instant
)

// Column is one of a query's.
type Column struct {
	Name    string
	dialect Dialect
	kind    kind
	// array says that each cell is a PostgreSQL array of the kind.
	array bool
	// tinyBoolean says that MySQL's driver turns its cells into booleans.
	tinyBoolean bool
	// zone is that in which a time without one is written, or nil.
	zone *time.Location
	// inUTC says that its times are given in UTC, whichever zone they are written in.
	inUTC bool
	// integers says that it is declared so in SQLite, where a column may still hold anything.
	integers bool
}

// Value turns a cell into what expressions see.
func (c *Column) Value(cell any) (any, error) {
	switch v := cell.(type) {
	case int:
		if c.kind == boolean {
			return v != 0, nil
		}
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, nil
		}
	case []byte:
		return hex.EncodeToString(v), nil
	case string:
		if c.array {
			return c.list(v)
		}
		if c.kind != plain {
			return c.parse(v)
		}
	}
	return cell, nil
}

func (c *Column) parse(text string) (any, error) {
	switch c.kind {
	case number:
		return parseNumber(text), nil
	case float:
		f, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
			return nil, err
		}
		return f, nil
	case boolean:
		if truth, err := strconv.ParseBool(text); err == nil {
			return truth, nil
		}
	case binary:
		return strings.TrimPrefix(text, `\x`), nil
	case document:
		if jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
			return expr.ReadJSON([]byte(text))
		}
	case day, wall, instant:
		if noTime(text) {
			return nil, nil
		}
		if c.kind == day {
			return c.date(text)
		}
		return c.Time(text)
	}
	return text, nil
}

// parseNumber does as expr.FromJSON, at a fraction of the cost, once the zeros that a column's scale adds are gone.
func parseNumber(text string) any {
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	if whole, err := strconv.Atoi(text); err == nil {
		return whole
	}
	if text == "" || !isDigit(text[len(text)-1]) { // NaN or Infinity
		return nil
	}
	const exactDigits = 15
	if f, err := strconv.ParseFloat(text, 64); err == nil && (len(text) <= exactDigits || strconv.FormatFloat(f, 'f', -1, 64) == text) {
		return f
	}
	return json.Number(text)
}

// Sorts reports whether the column's values can be told apart exactly, and so be paged by.
func (c *Column) Sorts() bool {
	return !c.array && c.kind != float && c.kind != document && c.kind != boolean
}

// Text writes a cell as a key.
func (c *Column) Text(cell any) string {
	switch v := c.Exact(cell).(type) {
	case string:
		return v
	case int:
		return strconv.Itoa(v)
	case []byte:
		return hex.EncodeToString(v)
	case Instant:
		return time.Time(v).UTC().Format(time.RFC3339Nano)
	default:
		return fmt.Sprint(v)
	}
}

// Exact returns an argument that the database finds equal to a cell.
func (c *Column) Exact(cell any) any {
	switch text, ok := cell.(string); {
	case ok && c.kind == number:
		return json.Number(text)
	case ok && c.kind == instant:
		if t, err := c.Time(text); err == nil {
			return Instant(t)
		}
	}
	return cell
}

// Candidates returns arguments for the cells whose Text may be this.
func (c *Column) Candidates(text string) (all []any) {
	if data, err := hex.DecodeString(text); err == nil && (c.kind == binary || c.dialect == SQLite) {
		all = append(all, data)
	}
	// Any column of SQLite's may hold any type.
	if whole, err := strconv.Atoi(text); err == nil && c.dialect == SQLite {
		all = append(all, whole)
	}
	if c.kind == binary || c.kind == number && !isNumber(text) {
		return all
	}
	return append(all, c.Exact(text))
}
