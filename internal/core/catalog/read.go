package catalog

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Get returns the current version of a definition. That of a built-in one is 0.
func (c *Catalog) Get(ctx context.Context, namespace string, key Key) (shown wire.Definition, err error) {
	err = c.db.Read(ctx, func(tx *store.Tx) error {
		current, err := Find(tx, namespace, key)
		if stock, ok := c.kinds[key.Kind].(Stocked); ok && err == nil && !current.live() {
			if document := stock.BuiltIn(key.Name); document != nil {
				current = &Definition{Namespace: namespace, Key: key, Document: document, SavedBy: "Duly"}
			}
		}
		if !current.live() {
			return missing(key, err)
		}
		shown, err = c.showCurrent(tx, current)
		return err
	})
	return shown, err
}

// GetVersion returns one version of a definition, even of a deleted one.
func (c *Catalog) GetVersion(ctx context.Context, namespace string, key Key, version int64) (shown wire.Definition, err error) {
	err = c.db.Read(ctx, func(tx *store.Tx) error {
		last, err := Find(tx, namespace, key)
		if err != nil || last == nil {
			return missing(key, err)
		} else if version < 1 || version > last.Version {
			return problem.NotFound("%s has no version %d; its versions run from 1 to %d", key, version, last.Version)
		}
		found, err := Version(tx, last.ID, version)
		if err == nil {
			shown, err = c.show(tx, found)
		}
		return err
	})
	return shown, err
}

// List returns the definitions of a kind, by name.
func (c *Catalog) List(ctx context.Context, namespace string, kind wire.Kind, page wire.Page) (wire.List[wire.Definition], error) {
	var after string
	size, err := store.ReadPage(page, &after)
	if err != nil {
		return wire.List[wire.Definition]{}, err
	}
	items, cut, err := c.showAll(ctx, c.showCurrent, func(tx *store.Tx) ([]*Definition, bool, error) {
		return pageOf(tx, namespace, kind, after, size+1)
	})
	return newPage(items, size, cut, func(i int) string { return items[i].Name }), err
}

// ListAmong is List for those that have one of these names.
func (c *Catalog) ListAmong(ctx context.Context, namespace string, kind wire.Kind, names []string, page wire.Page) (wire.List[wire.Definition], error) {
	var after string
	size, err := store.ReadPage(page, &after)
	if err != nil {
		return wire.List[wire.Definition]{}, err
	}
	items, _, err := c.showAll(ctx, c.showCurrent, func(tx *store.Tx) ([]*Definition, bool, error) {
		found, err := ByNames(tx, namespace, kind, append([]string{}, names...))
		found = slices.DeleteFunc(found, func(d *Definition) bool { return d.Name <= after })
		slices.SortFunc(found, func(a, b *Definition) int { return cmp.Compare(a.Name, b.Name) })
		return found[:min(len(found), size+1)], false, err
	})
	return store.NewList(items, size, func(i int) string { return items[i].Name }), err
}

// Versions returns a definition's versions, newest first. Those of a deleted one are still there.
func (c *Catalog) Versions(ctx context.Context, namespace string, key Key, page wire.Page) (wire.List[wire.Definition], error) {
	before := int64(math.MaxInt64)
	size, err := store.ReadPage(page, &before)
	if err != nil {
		return wire.List[wire.Definition]{}, err
	}
	items, cut, err := c.showAll(ctx, c.show, func(tx *store.Tx) ([]*Definition, bool, error) {
		current, err := Find(tx, namespace, key)
		if err != nil || current == nil {
			return nil, false, missing(key, err)
		}
		return loadUpTo(tx, pageBytes, `v.definition = $1 AND v.version < $2 ORDER BY v.version DESC LIMIT $3`, current.ID, before, size+1)
	})
	return newPage(items, size, cut, func(i int) int64 { return items[i].Version }), err
}

// newPage is store.NewList for items that may have been cut short.
func newPage[K any](items []wire.Definition, size int, cut bool, key func(int) K) wire.List[wire.Definition] {
	page := store.NewList(items, size, key)
	if cut && len(page.Items) > 0 {
		page.Next = store.Cursor(key(len(page.Items) - 1))
	}
	return page
}

func (c *Catalog) showAll(ctx context.Context, show func(*store.Tx, *Definition) (wire.Definition, error),
	read func(*store.Tx) (found []*Definition, cut bool, err error),
) (shown []wire.Definition, cut bool, err error) {
	err = c.db.Read(ctx, func(tx *store.Tx) (err error) {
		var found []*Definition
		found, cut, err = read(tx)
		shown = make([]wire.Definition, len(found))
		for i := 0; i < len(found) && err == nil; i++ {
			shown[i], err = show(tx, found[i])
		}
		return err
	})
	return shown, cut, err
}

func (c *Catalog) showCurrent(tx *store.Tx, d *Definition) (wire.Definition, error) {
	shown, err := c.showDocument(d, d.Pause != nil, d.Pause)
	reporter, reports := c.kinds[d.Kind].(Reporter)
	if err != nil || !reports {
		return shown, err
	}
	var report struct {
		Status any `json:"status"`
	}
	if report.Status, err = reporter.Status(tx, d); err == nil {
		shown.Document, err = strictjson.Merge(jsontext.Value(shown.Document), report)
	}
	return shown, err
}

// show returns a version as it was saved.
func (c *Catalog) show(_ *store.Tx, d *Definition) (wire.Definition, error) {
	return c.showDocument(d, d.savedPaused, nil)
}

func (c *Catalog) showDocument(d *Definition, paused bool, pause *wire.Pause) (wire.Definition, error) {
	header := wire.Header{
		Kind: d.Kind, Name: d.Name, Version: d.Version, UpdatedAt: wire.UnixMilli(d.SavedAt), Pause: pause,
	}
	header.UpdatedBy, header.UpdatedAs = audit.Signer(d.SavedBy)
	masked, err := c.kinds[d.Kind].Show(d.Document)
	if err != nil {
		return wire.Definition{}, err
	}
	state := struct {
		Paused bool `json:"paused,omitzero"`
	}{paused}
	document, err := strictjson.Merge(header, jsontext.Value(masked), state)
	return wire.Definition{Header: header, Document: document}, err
}
