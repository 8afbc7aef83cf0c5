package files

import (
	"context"
	"errors"
	"hash/crc32"
	"io/fs"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// maxPageBytes ends a page once its files' text has reached it.
const maxPageBytes = 4 << 20

// position is what a cursor holds.
type position struct {
	// After is percent-encoded, since a file's name need not be text.
	After   string    `json:"after"`
	Started time.Time `json:"started"`
	// Latest is the greatest time of modification so far.
	Latest time.Time `json:"latest,omitzero"`
}

var errPosition = i18n.Errorf("the saved position is not a files source's; make a new scan for a source of another type")

func (r *reader) Page(ctx context.Context, ask source.Pass, cursor string) (source.Page, error) {
	at := position{Started: time.Now().UTC()}
	var from time.Time
	if r.incremental && ask.Since != "" {
		if at.Latest.UnmarshalText([]byte(ask.Since)) != nil {
			return source.Page{}, errPosition
		}
		from = at.Latest.Add(-r.lookback)
	}
	if cursor != "" && json.Unmarshal([]byte(cursor), &at) != nil {
		return source.Page{}, errPosition
	}
	after, err := url.PathUnescape(at.After)
	if err != nil {
		return source.Page{}, errPosition
	}
	root, err := r.open()
	if err != nil {
		return source.Page{}, err
	}
	defer root.Close()

	var page source.Page
	room := maxPageBytes
	w := walk{root: root, patterns: r.patterns, after: after, visit: func(file string) error {
		if ask.Shards > 1 && int(crc32.ChecksumIEEE([]byte(file))%uint32(ask.Shards)) != ask.Shard {
			return nil
		}
		item, modified := r.read(root, file, from)
		if item.Presence == source.Deleted {
			return nil
		}
		if len(page.Items) == r.pageSize || room <= 0 {
			return fs.SkipAll
		}
		content, _ := item.Fields["content"].(string)
		page.Items = append(page.Items, item)
		room -= len(content)
		at.pass(file, modified)
		return nil
	}}
	err = w.folder(ctx, ".")
	switch {
	case errors.Is(err, fs.SkipAll):
		next, err := json.Marshal(at)
		page.Next = string(next)
		return page, err
	case err != nil:
		return source.Page{}, err
	case r.incremental && !at.Latest.IsZero():
		page.Since = at.Latest.Format(time.RFC3339Nano)
	}
	return page, nil
}

// pass keeps Latest from going beyond the start, since a file may change after its page has been read.
func (p *position) pass(file string, modified time.Time) {
	if modified.After(p.Started) {
		modified = p.Started
	}
	if modified.After(p.Latest) {
		p.Latest = modified
	}
	p.After = url.PathEscape(file)
}
