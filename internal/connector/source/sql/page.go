package sql

import (
	"context"
	"strconv"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/userdb"
)

// Page implements source.Reader.
func (r *reader) Page(ctx context.Context, ask source.Pass, cursor string) (source.Page, error) {
	at, err := decodePosition(cursor)
	if cursor == "" {
		at, err = r.start(ctx, ask)
	}
	if err != nil {
		return source.Page{}, err
	}
	rows, err := r.read(ctx, ask, r.pageQuery(ask, at))
	if err != nil {
		return source.Page{}, err
	}
	l, err := r.layoutOf(rows)
	if err != nil {
		return source.Page{}, err
	}
	items, err := r.items(l, rows, at)
	if err != nil {
		return source.Page{}, err
	}
	if len(items) <= r.query.PageSize {
		return source.Page{Items: items, Since: at.mark}, nil
	}
	// The next page begins at the extra row, not after the last: keys that differ only in case may be equal to the database.
	extra := rows.Row(r.query.PageSize)
	at.key = l.columns[l.key].Exact(extra[l.key])
	if at.incremental() {
		at.changed = l.columns[l.changed].Exact(extra[l.changed])
	}
	if at.encode() == cursor {
		return source.Page{}, r.repeatedKey(items[0].Key)
	}
	return source.Page{Items: items[:r.query.PageSize], Next: at.encode()}, nil
}

// start is the position at which a pass begins.
func (r *reader) start(ctx context.Context, ask source.Pass) (at position, err error) {
	if r.column != "" {
		at, err = r.startChanges(ctx, ask)
		if err != nil {
			return at, err
		}
	}
	// Elsewhere a NULL sorts first and is met. Here it sorts last, where no comparison would reach it.
	if r.db.Dialect == userdb.Postgres {
		rows, err := r.read(ctx, ask, r.remaining(ask, "1", at).Add(" AND ", r.keySQL, " IS NULL LIMIT 1"))
		if err != nil {
			return at, err
		}
		if rows.Len() > 0 {
			return at, nullKey(r.query.Key)
		}
	}
	return at, nil
}

// pageQuery asks for one row more than a page, which shows whether there is another, and any key repeated across the edge.
func (r *reader) pageQuery(ask source.Pass, at position) *userdb.Query {
	q := r.remaining(ask, "*", at)
	if ask.Shards > 1 && !r.shardsItself {
		// A plain = would have PostgreSQL expect few rows, and sort the table for each page. A NULL key passes in every shard.
		shardOfRow := r.db.Dialect.Hash(r.keySQL) + " % " + strconv.Itoa(ask.Shards)
		q.Add(" AND CASE WHEN ", shardOfRow, " <> ", strconv.Itoa(ask.Shard), " THEN FALSE ELSE TRUE END")
	}
	q.Add(" ORDER BY ")
	if at.incremental() {
		q.Add(r.columnSQL, ", ")
	}
	return q.Add(r.keySQL, " LIMIT ", strconv.Itoa(r.query.PageSize+1))
}

// remaining selects the rows that a pass has yet to read.
func (r *reader) remaining(ask source.Pass, columns string, at position) *userdb.Query {
	q := r.from(ask, columns)
	if at.withUndated() {
		q.Add(" AND (", r.columnSQL, " IS NULL OR ", r.columnSQL, " >= ").Bind(at.changed).Add(")")
	}
	switch {
	case !at.incremental() && at.key == nil:
		return q
	case !at.incremental():
		return q.Add(" AND ", r.keySQL, " >= ").Bind(at.key)
	case at.key == nil:
		q.Add(" AND ", r.columnSQL, " >= ").Bind(at.changed)
	case r.db.Dialect == userdb.MySQL: // which uses no index to compare rows
		q.Add(" AND (", r.columnSQL, " > ").Bind(at.changed)
		q.Add(" OR ", r.columnSQL, " = ").Bind(at.changed).Add(" AND ", r.keySQL, " >= ").Bind(at.key).Add(")")
	default:
		q.Add(" AND (", r.columnSQL, ", ", r.keySQL, ") >= (").Bind(at.changed).Add(", ").Bind(at.key).Add(")")
	}
	return q.Add(" AND ", r.columnSQL, " <= ").Bind(at.until)
}

func (r *reader) items(l *layout, rows *userdb.Rows, at position) ([]source.Item, error) {
	items := make([]source.Item, rows.Len())
	var seen map[string]bool // needed only where equal keys are not neighbours
	if at.incremental() {
		seen = make(map[string]bool, len(items))
	}
	for i := range items {
		item, err := l.item(rows.Row(i))
		if err != nil {
			return nil, err
		}
		if item.Key != "" && (seen[item.Key] || i > 0 && item.Key == items[i-1].Key) {
			return nil, r.repeatedKey(item.Key)
		}
		items[i] = item
		if seen != nil {
			seen[item.Key] = true
		}
	}
	return items, nil
}
