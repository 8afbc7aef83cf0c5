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
		if err != nil {
			return err
		}
		if !current.exists() {
			current = c.builtIn(namespace, key)
		}
		if current == nil {
			return Missing(key)
		}
		shown, err = c.showCurrent(tx, current)
		return err
	})
	return shown, err
}

// builtIn returns nil unless the kind has a built-in definition of that name.
func (c *Catalog) builtIn(namespace string, key Key) *Definition {
	kind, hasBuiltIns := c.kinds[key.Kind].(HasBuiltIns)
	if !hasBuiltIns {
		return nil
	}
	document := kind.BuiltIn(key.Name)
	if document == nil {
		return nil
	}
	return &Definition{Namespace: namespace, Key: key, Document: document, SavedBy: builtInAuthor}
}

// GetVersion returns one version of a definition, even of a deleted one.
func (c *Catalog) GetVersion(ctx context.Context, namespace string, key Key, version int64) (shown wire.Definition, err error) {
	err = c.db.Read(ctx, func(tx *store.Tx) error {
		last, err := findEvenDeleted(tx, namespace, key)
		if err != nil {
			return err
		}
		if version < 1 || version > last.Version {
			return problem.NotFound(noSuchVersion, key.Text(), version, last.Version)
		}
		found, err := Version(tx, last.ID, version)
		if err != nil {
			return err
		}
		shown, err = c.showVersion(tx, found)
		return err
	})
	return shown, err
}

const noSuchVersion = "%s has no version %d; its versions run from 1 to %d"

// List returns the definitions of a kind, by name.
func (c *Catalog) List(ctx context.Context, namespace string, kind wire.Kind, page wire.Page) (wire.List[wire.Definition], error) {
	var after string
	size, err := store.ReadPage(page, &after)
	if err != nil {
		return wire.List[wire.Definition]{}, err
	}
	items, cut, err := c.readAndShow(ctx, c.showCurrent, func(tx *store.Tx) ([]*Definition, bool, error) {
		return pageOf(tx, namespace, kind, after, size+1)
	})
	if err != nil {
		return wire.List[wire.Definition]{}, err
	}
	return newPage(items, size, cut, func(i int) string { return items[i].Name }), nil
}

// ListAmong is List for those that have one of these names.
func (c *Catalog) ListAmong(
	ctx context.Context, namespace string, kind wire.Kind, names []string, page wire.Page,
) (wire.List[wire.Definition], error) {
	var after string
	size, err := store.ReadPage(page, &after)
	if err != nil {
		return wire.List[wire.Definition]{}, err
	}
	if names == nil {
		names = []string{} // the store would take nil for NULL, and not for an empty list
	}
	items, _, err := c.readAndShow(ctx, c.showCurrent, func(tx *store.Tx) ([]*Definition, bool, error) {
		found, err := ByNames(tx, namespace, kind, names)
		if err != nil {
			return nil, false, err
		}
		found = slices.DeleteFunc(found, func(d *Definition) bool { return d.Name <= after })
		slices.SortFunc(found, func(a, b *Definition) int { return cmp.Compare(a.Name, b.Name) })
		return found[:min(len(found), size+1)], false, nil
	})
	if err != nil {
		return wire.List[wire.Definition]{}, err
	}
	return store.NewList(items, size, func(i int) string { return items[i].Name }), nil
}

// Versions returns a definition's versions, newest first. Those of a deleted one are still there.
func (c *Catalog) Versions(ctx context.Context, namespace string, key Key, page wire.Page) (wire.List[wire.Definition], error) {
	before := int64(math.MaxInt64)
	size, err := store.ReadPage(page, &before)
	if err != nil {
		return wire.List[wire.Definition]{}, err
	}
	items, cut, err := c.readAndShow(ctx, c.showVersion, func(tx *store.Tx) ([]*Definition, bool, error) {
		last, err := findEvenDeleted(tx, namespace, key)
		if err != nil {
			return nil, false, err
		}
		return loadUpTo(tx, pageBytes, `v.definition = $1 AND v.version < $2 ORDER BY v.version DESC LIMIT $3`, last.ID, before, size+1)
	})
	if err != nil {
		return wire.List[wire.Definition]{}, err
	}
	return newPage(items, size, cut, func(i int) int64 { return items[i].Version }), nil
}

// newPage is store.NewList for items that may have been cut short for their size, and so have a next page however few they are.
func newPage[K any](items []wire.Definition, size int, cut bool, key func(int) K) wire.List[wire.Definition] {
	page := store.NewList(items, size, key)
	if cut && len(page.Items) > 0 {
		page.Next = store.Cursor(key(len(page.Items) - 1))
	}
	return page
}

// readAndShow does both in one transaction. cut says that read stopped early, because the documents were large.
func (c *Catalog) readAndShow(
	ctx context.Context,
	show func(*store.Tx, *Definition) (wire.Definition, error),
	read func(*store.Tx) (found []*Definition, cut bool, err error),
) (shown []wire.Definition, cut bool, err error) {
	err = c.db.Read(ctx, func(tx *store.Tx) (err error) {
		var found []*Definition
		found, cut, err = read(tx)
		if err != nil {
			return err
		}
		shown = make([]wire.Definition, len(found))
		for i, d := range found {
			shown[i], err = show(tx, d)
			if err != nil {
				return err
			}
		}
		return nil
	})
	return shown, cut, err
}

// showCurrent returns a definition with its pause, and with its status if its kind has one.
func (c *Catalog) showCurrent(tx *store.Tx, d *Definition) (wire.Definition, error) {
	shown, err := c.showDocument(d, d.Pause != nil, d.Pause)
	if err != nil {
		return wire.Definition{}, err
	}
	reporter, hasStatus := c.kinds[d.Kind].(Reporter)
	if !hasStatus {
		return shown, nil
	}
	status, err := reporter.Status(tx, d)
	if err != nil {
		return wire.Definition{}, err
	}
	report := struct {
		Status any `json:"status"`
	}{Status: status}
	shown.Document, err = strictjson.Merge(jsontext.Value(shown.Document), report)
	return shown, err
}

// showVersion returns a version as it was saved.
func (c *Catalog) showVersion(_ *store.Tx, d *Definition) (wire.Definition, error) {
	return c.showDocument(d, d.savedPaused, nil)
}

func (c *Catalog) showDocument(d *Definition, paused bool, pause *wire.Pause) (wire.Definition, error) {
	header := wire.Header{Kind: d.Kind, Name: d.Name, Version: d.Version, UpdatedAt: wire.UnixMilli(d.SavedAt), Pause: pause}
	header.UpdatedBy, header.UpdatedAs = audit.Signer(d.SavedBy)
	masked, err := c.kinds[d.Kind].Show(d.Document)
	if err != nil {
		return wire.Definition{}, err
	}
	state := struct {
		Paused bool `json:"paused,omitzero"`
	}{Paused: paused}
	document, err := strictjson.Merge(header, jsontext.Value(masked), state)
	return wire.Definition{Header: header, Document: document}, err
}
