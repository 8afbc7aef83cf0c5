package sql

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/duly-scheduler/duly/internal/database"
	"github.com/duly-scheduler/duly/internal/source"
)

// noMark is the mark of a query that has had no rows: whatever it has next is new.
const noMark = "none"

// startChanges takes the high-water mark, and bounds the pass if there was one before it.
func (r *reader) startChanges(ctx context.Context, ask source.Ask) (position, error) {
	rows, err := r.read(ctx, ask, r.from(ask, r.columnSQL).Add(" AND ", r.columnSQL, " IS NOT NULL ORDER BY ", r.columnSQL, " DESC LIMIT 1"))
	if err != nil || rows.Len() == 0 {
		return position{mark: cmp.Or(ask.Since, noMark)}, err
	}
	column, newest := &rows.Columns[0], rows.Row(0)[0]
	text, _ := newest.(string)
	value, err := column.Value(newest)
	if _, ok := value.(string); ok {
		value, err = column.Time(text)
	}
	if err != nil {
		return position{}, fmt.Errorf("the column %s, of changes, %w", r.column, err)
	}
	// A mark that is not of the column's present type is no mark, and everything is read.
	since, _ := decodeValue(ask.Since)
	last, timed := since.(database.Instant)
	var at position
	switch value := value.(type) {
	case nil: // a zero date, or infinity
		at.mark = noMark
	case time.Time:
		// One row dated in the future must not hide the changes until then.
		if now, ok := ask.Vars["now"].(time.Time); ok && value.After(now) {
			value = now
		}
		if at.mark = encodeValue(database.Instant(value)); timed {
			at.changed = column.From(time.Time(last).Add(-r.query.Lookback), text)
		}
	case int, float64, json.Number:
		if at.mark = encodeValue(column.Exact(newest)); !timed {
			at.changed = since
		}
	default:
		return position{}, fmt.Errorf("the column %s, of changes, holds neither times nor numbers; choose one that does", r.column)
	}
	if at.changed != nil {
		at.until = column.Exact(newest)
	}
	return at, nil
}
