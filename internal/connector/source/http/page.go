package http

import (
	"context"
	"hash/crc32"
	"net/url"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

func (r *reader) Page(ctx context.Context, ask source.Pass, cursor string) (source.Page, error) {
	last, at, err := resume(ask, cursor)
	if err != nil {
		return source.Page{}, err
	}
	vars := extended(ask.Vars, expr.Vars{"since": last.since(r.lookback), "cursor": last.cursor(r.veil)})
	var address *url.URL
	if cursor == "" {
		address, err = r.address(r.path, vars)
	} else {
		address, err = r.onSite(r.veil.reveal(at.Path))
	}
	if err != nil {
		return source.Page{}, in("request.path", err)
	}
	answer, err := r.fetch(ctx, address, ask.NoWait)
	if err != nil {
		return source.Page{}, err
	}
	vars, err = r.readPage(answer, vars)
	if err != nil {
		return source.Page{}, err
	}
	objects, err := r.objects(vars)
	if err != nil {
		return source.Page{}, in("request.items", err)
	}
	page := source.Page{Items: r.itemsOf(objects, ask, &at.Seen)}
	if err := at.Seen.keep(r.cursor, vars, r.veil); err != nil {
		return source.Page{}, in("request.cursor", err)
	}
	next, err := r.following(answer.url, vars)
	if err != nil {
		return source.Page{}, in("request.next", err)
	}
	if next == nil {
		page.Since, err = save(at.end(r.lookback))
		return page, err
	}
	if err := at.advance(address, next, answer.Body, len(objects), r.veil); err != nil {
		return source.Page{}, in("request.next", err)
	}
	page.Next, err = save(at)
	return page, err
}

// objects takes nil for a fault, since a wrong name must not look like a listing that is empty.
func (r *reader) objects(vars expr.Vars) ([]any, error) {
	value, err := r.items.Value(vars)
	objects, isList := value.([]any)
	if err == nil && !isList {
		err = i18n.Errorf("gave %s, not a list; name the reply's list, and add ?? [] if the service leaves out an empty one",
			describe(value))
	}
	return objects, err
}

// itemsOf returns the shard's items, and notes the changes of all.
func (r *reader) itemsOf(objects []any, ask source.Pass, seen *progress) []source.Item {
	var items []source.Item
	keys := map[string]bool{}
	for _, object := range objects {
		item := r.itemOf(object)
		if item.Key != "" && keys[item.Key] {
			item.Err = i18n.Errorf("the key %s is in the page twice; choose a key that tells items apart", problem.Quote(item.Key))
		}
		keys[item.Key] = true
		if r.usesSince && item.Version != "" {
			item.Err = both(item.Err, in("changes.column", seen.note(item.Version, r.host.Zone)))
		}
		if ask.Shards <= 1 || r.usesShard || int(crc32.ChecksumIEEE([]byte(item.Key))%uint32(ask.Shards)) == ask.Shard {
			items = append(items, item)
		}
	}
	return items
}

// both is errors.Join for two errors that must each keep their translation.
func both(first, second error) error {
	switch {
	case first == nil:
		return second
	case second == nil:
		return first
	}
	return i18n.Errorf("%w\n%w", first, second)
}

// following returns nil after the last page.
func (r *reader) following(page *url.URL, vars expr.Vars) (*url.URL, error) {
	if r.next == nil {
		return nil, nil
	}
	value, err := r.next.Value(vars)
	if err != nil || value == nil || value == "" {
		return nil, err
	}
	link, isText := value.(string)
	if !isText {
		return nil, i18n.Errorf(`gave %s, not a path, a URL or nil; for a page's number or token, write withQuery(url, "NAME", VALUE)`,
			describe(value))
	}
	// Services differ in whether a path includes their own prefix, as Confluence's two APIs do with /wiki.
	path, _, _ := strings.Cut(link, "?")
	if strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "//") && !strings.HasPrefix(path+"/", r.site.Path()+"/") {
		link = r.site.Path() + link
	}
	return r.site.Resolve(page, link)
}
