package sql

import (
	"context"
	"maps"

	"github.com/duly-scheduler/duly/internal/core/source"
)

// Find implements source.Reader.
func (r *reader) Find(ctx context.Context, ask source.Pass, key string) (source.Item, error) {
	if r.shardsItself { // as the only shard, it selects every row
		ask.Vars = maps.Clone(ask.Vars)
		ask.Vars["shard"], ask.Vars["shards"] = 0, 1
	}
	// A key is text, and only its column's type says how to bind it.
	empty, err := r.empty(ctx, ask)
	if err != nil {
		return source.Item{}, err
	}
	l, err := r.layoutOf(empty)
	if err != nil {
		return source.Item{}, err
	}
	found := source.Item{Key: key, Presence: source.Deleted}
	q := r.from(ask, "*").Add(" AND ", r.keySQL, " IN (")
	candidates := l.columns[l.key].Candidates(key)
	if len(candidates) == 0 {
		return found, nil
	}
	for i, candidate := range candidates {
		if i > 0 {
			q.Add(", ")
		}
		q.Bind(candidate)
	}
	rows, err := r.read(ctx, ask, q.Add(") LIMIT 100"))
	if err == nil {
		l, err = r.layoutOf(rows)
	}
	if err != nil {
		return source.Item{}, err
	}
	for i := range rows.Len() {
		switch item, err := l.item(rows.Row(i)); {
		case err != nil:
			return source.Item{}, err
		case item.Key != key: // equal only to the database, which may ignore case
		case found.Presence == source.Present:
			return source.Item{}, r.repeatedKey(key)
		default:
			found = item
		}
	}
	return found, nil
}
