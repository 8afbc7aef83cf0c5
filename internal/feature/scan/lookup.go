package scan

import (
	"context"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// answerWithin bounds a reading that a caller waits for.
const answerWithin = 20 * time.Second

// lookUp reads one item from the source. It returns source.ErrCannotFind if the source can only list.
func (s *session) lookUp(ctx context.Context, env *environment, key string) (source.Item, error) {
	if !s.source.Traits().Finds {
		return source.Item{}, source.ErrCannotFind
	}
	ask := env.ask
	ask.NoWait = s.hurried
	item, err := s.source.Find(ctx, ask, key)
	item.Key = key
	return item, s.source.opened.Scrub(err)
}

// readEach returns an item for each key. An item that cannot be read has its error. A source that can only list is listed once.
func (s *session) readEach(ctx context.Context, env *environment, keys []string) []source.Item {
	if !s.source.Traits().Finds {
		return s.searchListing(ctx, env, keys)
	}
	items := make([]source.Item, len(keys))
	for i, key := range keys {
		item, err := s.lookUp(ctx, env, key)
		if err != nil {
			item = source.Item{Key: key, Err: err}
		}
		items[i] = item
	}
	return items
}

// searchListing is readEach for a source that can only list.
func (s *session) searchListing(ctx context.Context, env *environment, keys []string) []source.Item {
	found := map[string]source.Item{}
	complete, err := s.eachPage(ctx, env, func(page []source.Item) (bool, error) {
		for _, item := range page {
			if slices.Contains(keys, item.Key) {
				found[item.Key] = item
			}
		}
		return len(found) < len(keys), nil
	})
	if err == nil && !complete {
		err = i18n.Errorf("the listing is too long to search; give the scan's request an item path")
	}
	items := unreadItems(keys, err)
	for i, key := range keys {
		if item, listed := found[key]; listed {
			items[i] = item
		} else if err == nil {
			items[i].Presence = source.Deleted
		}
	}
	return items
}

func unreadItems(keys []string, why error) []source.Item {
	items := make([]source.Item, len(keys))
	for i, key := range keys {
		items[i] = source.Item{Key: key, Err: why}
	}
	return items
}

// pageVisitor is given a page's items, and says whether it wants another page.
type pageVisitor func([]source.Item) (more bool, err error)

// eachPage reads from the start, for as long as visit wants more and time is left. It reports whether it reached the end.
func (s *session) eachPage(ctx context.Context, env *environment, visit pageVisitor) (complete bool, err error) {
	deadline := time.Now().Add(answerWithin)
	cursor := ""
	for time.Now().Before(deadline) {
		page, err := s.source.Page(ctx, env.ask, cursor)
		if err != nil {
			return false, s.source.opened.Scrub(err)
		}
		more, err := visit(page.Items)
		if err != nil {
			return false, err
		}
		if page.Next == "" {
			return true, nil
		}
		if !more {
			break
		}
		cursor = page.Next
	}
	return false, nil
}
