package sql

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/userdb"
)

// noMark is the mark of a query that has had no rows: whatever it has next is new.
const noMark = "none"

// settled follows a mark at or below which no commit can still come, and all have been read.
// Until then, the mark is followed by the time when it was first seen.
const settled = "settled"

// standingOf says what follows a mark. Without settling, a table that was loaded at one instant would be read whole by every pass.
func (r *reader) standingOf(mark time.Time, was string, now time.Time) string {
	wait := r.query.Lookback + time.Minute
	if _, minute, second := mark.Clock(); minute%15 == 0 && second == 0 && mark.Nanosecond() == 0 {
		wait += 25 * time.Hour // it may be a date, which a whole day's changes tie with
	}
	switch seenAt, err := time.Parse(time.RFC3339Nano, was); {
	case was == settled, err == nil && now.Sub(seenAt) >= wait:
		return settled
	case err == nil:
		return was
	}
	return now.UTC().Format(time.RFC3339Nano)
}

// startChanges takes the high-water mark, and bounds the pass if there was one before it.
func (r *reader) startChanges(ctx context.Context, ask source.Pass) (position, error) {
	newestFirst := r.from(ask, r.columnSQL).Add(" AND ", r.columnSQL, " IS NOT NULL ORDER BY ", r.columnSQL, " DESC LIMIT 1")
	rows, err := r.read(ctx, ask, newestFirst)
	if err != nil || rows.Len() == 0 {
		return position{mark: cmp.Or(ask.Since, noMark)}, err
	}
	column, newest := &rows.Columns[0], rows.Row(0)[0]
	text, _ := newest.(string)
	value, err := column.Value(newest)
	if _, ok := value.(string); ok {
		value, err = column.Time(text)
	}
	if date, isDate := value.(expr.Date); isDate {
		value = date.Time
	}
	if err != nil {
		return position{}, i18n.Errorf("the column %s, of changes, %w", r.column, err)
	}
	// A mark that is not of the column's present type is no mark, and everything is read.
	lastMark, standing, _ := strings.Cut(ask.Since, " ")
	since, _ := decodeValue(lastMark)
	last, timed := since.(userdb.Instant)
	var at position
	switch value := value.(type) {
	case nil: // a zero date, or infinity
		at.mark = noMark
	case time.Time:
		// One row dated in the future must not hide the changes until then.
		now, ok := ask.Vars["now"].(time.Time)
		if ok && value.After(now) {
			value = now
		}
		if timed && standing == settled {
			at.changed = column.From(time.Time(last).Add(time.Second), text)
		} else if timed {
			at.changed = column.From(time.Time(last).Add(-r.query.Lookback), text)
		}
		at.mark = encodeValue(userdb.Instant(value))
		if at.mark != lastMark {
			standing = ""
		}
		at.mark += " " + r.standingOf(value, standing, now)
	case int, float64, json.Number:
		at, err = r.startByNumber(ctx, ask, wholePart(value))
		if err != nil {
			return position{}, err
		}
	default:
		return position{}, i18n.Errorf("the column %s, of changes, holds neither times nor numbers; choose one that does", r.column)
	}
	if at.changed == nil {
		return at, nil
	}
	// A row that has never been updated often has no time. Such rows have no place in the column's order, so the pass goes by key.
	undated, err := r.read(ctx, ask, r.from(ask, "1").Add(" AND ", r.columnSQL, " IS NULL LIMIT 1"))
	if err != nil {
		return position{}, err
	}
	if undated.Len() == 0 {
		at.until = column.Exact(newest)
	}
	return at, nil
}

// wholePart rounds a number down. It gives nil for anything else.
func wholePart(value any) *big.Int {
	switch value.(type) {
	case int, float64, json.Number:
		if exact, ok := new(big.Rat).SetString(fmt.Sprint(value)); ok {
			return new(big.Int).Div(exact.Num(), exact.Denom())
		}
	}
	return nil
}

func argumentOf(number *big.Int) any { return expr.FromJSON([]byte(number.String())) }
