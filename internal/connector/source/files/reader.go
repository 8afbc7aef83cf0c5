package files

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/field"
)

const defaultPageSize = 500

type reader struct {
	*folder
	patterns    patterns
	pageSize    int
	incremental bool
	lookback    time.Duration
}

func (d *folder) Reader(query source.Query) (source.Reader, error) {
	var f field.Reader
	if query.SQL != "" {
		f.Fail("query", "is for an SQL source; choose files with patterns in files")
	}
	if query.Request != nil {
		f.Fail("request", "is for an http source; choose files with patterns in files")
	}
	if query.Key != "" && query.Key != "path" {
		f.Fail("key", "is always path for files; remove it")
	}
	if c := query.Changes; c != nil && c.Column != "" && c.Column != "modified" {
		f.Fail("changes.column", "is always modified for files; remove it")
	}
	r := &reader{
		folder: d, patterns: readPatterns(&f, query.Files), pageSize: query.PageSize, incremental: query.Changes != nil,
		lookback: query.Lookback,
	}
	if r.pageSize <= 0 {
		r.pageSize = defaultPageSize
	}
	if err := f.Err(); err != nil {
		return nil, err
	}
	return r, nil
}

// Traits leave Exact false: a volume that is not mounted looks like an empty folder.
func (r *reader) Traits() source.Traits {
	return source.Traits{Incremental: r.incremental, Finds: true, Local: true}
}

func (r *reader) Find(_ context.Context, _ source.Pass, key string) (source.Item, error) {
	root, err := r.open()
	if err != nil {
		return source.Item{}, err
	}
	defer root.Close()
	gone := source.Item{Key: key, Presence: source.Deleted}
	if !fs.ValidPath(key) || !r.patterns.match(key) {
		return gone, nil
	}
	// A listing enters only real folders.
	for i := range len(key) {
		if key[i] != '/' {
			continue
		}
		if info, err := root.Lstat(key[:i]); errors.Is(err, fs.ErrNotExist) || (err == nil && !info.IsDir()) {
			return gone, nil
		}
	}
	item, _ := r.read(root, key, time.Time{})
	return item, nil
}
