package sql

import (
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/userdb"
)

// layout says where in a row its key and its last change are. changed is -1 without changes.
type layout struct {
	columns      []userdb.Column
	key, changed int
	compared     map[string]string
}

func (r *reader) layoutOf(rows *userdb.Rows) (*layout, error) {
	l := &layout{columns: rows.Columns, key: rows.Index(r.query.Key), changed: -1, compared: r.compared}
	if r.column != "" {
		l.changed = rows.Index(r.column)
	}
	names := make([]string, len(rows.Columns))
	for i, c := range rows.Columns {
		names[i] = c.Name
		if rows.Index(c.Name) != i {
			return nil, i18n.Errorf("the query has two columns named %s; rename one with AS", c.Name)
		}
	}
	names = names[:len(names)-len(r.compared)]
	switch {
	case l.key < 0:
		return nil, i18n.Errorf("the query has no column %s for the key; select it, or set key to %s", r.query.Key, problem.Choices(names))
	case r.column != "" && l.changed < 0:
		return nil, i18n.Errorf("the query has no column %s for changes; select it, or set changes.column to %s",
			r.column, problem.Choices(names))
	case !l.columns[l.key].Sorts():
		return nil, i18n.Errorf("the key %s is of a type that cannot be paged by; choose a column of integers, text, uuids or times",
			r.query.Key)
	}
	return l, nil
}

// item gives an error for what is wrong with the scan, and an Item.Err for what is wrong with one row.
func (l *layout) item(row []any) (source.Item, error) {
	keyColumn := &l.columns[l.key]
	if row[l.key] == nil {
		return source.Item{}, nullKey(keyColumn.Name)
	}
	item := source.Item{Key: keyColumn.Text(row[l.key]), Fields: make(map[string]any, len(row))}
	if len(l.compared) > 0 {
		item.Compared = make(map[string]any, len(l.compared))
	}
	for i, cell := range row {
		c := &l.columns[i]
		value, err := c.Value(cell)
		if name, added := l.compared[c.Name]; added {
			if err != nil { // the user has not asked for it, so it fails nothing
				value = c.Text(cell)
			}
			item.Compared[name] = value
			continue
		}
		if err != nil {
			value = nil
			item.Err = i18n.Errorf("the column %s %w", c.Name, err)
			if errors.Is(err, userdb.ErrNoZone) {
				return source.Item{}, item.Err
			}
		}
		item.Fields[c.Name] = value
		if midnight, hasOne := c.Midnight(cell); hasOne {
			if item.Midnights == nil {
				item.Midnights = map[string]time.Time{}
			}
			item.Midnights[c.Name] = midnight
		}
		if i != l.changed || value == nil {
			continue
		}
		if t, ok := value.(time.Time); ok {
			item.Version = t.UTC().Format(time.RFC3339Nano)
		} else {
			item.Version = c.Text(cell)
		}
	}
	if key := item.Key; key == "" || len(key) > source.MaxKeyBytes || !utf8.ValidString(key) || strings.Contains(key, "\x00") {
		item.Key = ""
		item.Err = i18n.Errorf("the key %s is %s; it must be valid text of 1 to %d bytes", keyColumn.Name, problem.Quote(key),
			source.MaxKeyBytes)
	}
	return item, nil
}

func nullKey(column string) error {
	return i18n.Errorf("a row's key %s is NULL; choose a column that never is, or add %[1]s IS NOT NULL to the query", column)
}

func (r *reader) repeatedKey(key string) error {
	return i18n.Errorf("the key %s is repeated: more than one row has %s; choose a unique column, or look for a join that multiplies rows",
		r.query.Key, problem.Quote(key))
}
