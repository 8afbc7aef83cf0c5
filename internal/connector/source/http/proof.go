package http

import (
	"context"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// These bound what one proof asks of a service.
const (
	maxGlancePages = 5
	maxWitnesses   = 3
)

// prove looks for what bears out an answer that an item is absent, and says what is lacking.
// A rate limit, a spent token, a firewall and a retired endpoint give the same statuses, but they give them for other items too.
func (r *reader) prove(ctx context.Context, ask source.Pass, key string, said *absence) error {
	if last := r.witness.Load(); ask.Unlisted && last != nil && *last != key && r.hear(ctx, ask, []string{*last}) == nil {
		return nil
	}
	seen, err := r.glance(ctx, ask, key, said.vague && !ask.Unlisted)
	switch {
	case err != nil:
		return i18n.Errorf("the listing fails too: %w", err)
	case seen.marked:
		return nil
	case seen.listed:
		return i18n.Errorf("the listing still has it; check request.item, and that the service still offers that path")
	case said.vague && !seen.complete && !ask.Unlisted:
		return i18n.Errorf("the listing is too long to look through now; the next full pass will tell")
	case len(seen.others) > 0:
		return r.hear(ctx, ask, seen.others)
	case ask.Unlisted:
		return nil
	}
	return i18n.Errorf("the listing has no other item to compare it with; check the source's credentials and their rights")
}

// sighting is what the start of a listing shows.
type sighting struct {
	// listed says that it has the item, and marked that it calls it deleted or hidden.
	listed, marked bool
	complete       bool
	others         []string
}

// glance reads pages until it has enough other items, or if it is thorough until the last.
func (r *reader) glance(ctx context.Context, ask source.Pass, key string, thorough bool) (seen sighting, err error) {
	ask.Since = ""
	ask.Shard, ask.Shards = 0, 1
	var page source.Page
	for range maxGlancePages {
		page, err = r.Page(ctx, ask, page.Next)
		if err != nil {
			return seen, err
		}
		for _, item := range page.Items {
			switch present := item.Presence == source.Present; {
			case item.Err != nil:
			case item.Key == key:
				// A feed of changes may go on telling of an item as it once was.
				seen.listed = present && r.cursor == nil
				seen.marked = !present
			case present && !slices.Contains(seen.others, item.Key):
				seen.others = append(seen.others, item.Key)
			}
		}
		seen.complete = page.Next == ""
		hasEnough := !thorough && len(seen.others) >= maxWitnesses
		if seen.complete || seen.listed || hasEnough {
			break
		}
	}
	return seen, nil
}

// hear asks for other items, until one of them answers well.
func (r *reader) hear(ctx context.Context, ask source.Pass, keys []string) error {
	for _, key := range keys[:min(len(keys), maxWitnesses)] {
		_, said, err := r.askFor(ctx, ask, key)
		if err != nil {
			return i18n.Errorf("asking for another item fails: %w", err)
		}
		if said == nil {
			r.witness.Store(&key)
			return nil
		}
	}
	return i18n.Errorf(
		"items that are listed are refused too; check request.item, that the service still offers that path, and the credentials' rights")
}
