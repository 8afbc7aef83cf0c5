package sql

import (
	"cmp"
	"context"
	"math/big"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/source"
)

// trailPrefix begins the mark of a column of numbers.
const trailPrefix = "trail:"

func (r *reader) startByNumber(ctx context.Context, ask source.Pass, highest *big.Int) (at position, err error) {
	now, _ := ask.Vars["now"].(time.Time)
	if present := source.Ahead(highest, now); present != nil {
		past, err := r.highestUpTo(ctx, ask, present)
		if err != nil {
			return at, err
		}
		highest = cmp.Or(past, highest)
	}
	trail := trailOf(cmp.Or(ask.Since, ask.Earlier))
	if ask.Since != "" && trail.From != nil {
		at.changed = argumentOf(trail.From)
	}
	next, err := json.Marshal(trail.After(highest, now, r.query.Lookback))
	at.mark = trailPrefix + string(next)
	return at, err
}

// highestUpTo gives nil if no row has a number so low.
func (r *reader) highestUpTo(ctx context.Context, ask source.Pass, limit *big.Int) (*big.Int, error) {
	q := r.from(ask, r.columnSQL).Add(" AND ", r.columnSQL, " <= ").Bind(argumentOf(limit))
	rows, err := r.read(ctx, ask, q.Add(" ORDER BY ", r.columnSQL, " DESC LIMIT 1"))
	if err != nil || rows.Len() == 0 {
		return nil, err
	}
	value, err := rows.Columns[0].Value(rows.Row(0)[0])
	return wholePart(value), err
}

// trailOf reads a mark. A bare number is taken to have stood for long, and a mark of another type is none.
func trailOf(mark string) (trail source.Trail) {
	if text, isTrail := strings.CutPrefix(mark, trailPrefix); isTrail {
		if json.Unmarshal([]byte(text), &trail) != nil {
			return source.Trail{}
		}
		return trail
	}
	value, _ := decodeValue(mark)
	if number := wholePart(value); number != nil {
		return source.TrailAt(number)
	}
	return trail
}
