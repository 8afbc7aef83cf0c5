package catalog

import (
	"context"
	"errors"
	"math"
	"net/http"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// errDryRun rolls back a transaction that went well.
var errDryRun = errors.New("dry run")

// Absent is the version of a definition that does not exist, for Save.
const Absent = math.MinInt64

// Save saves one definition. Unless ifVersion is 0, that must be its current version.
func (c *Catalog) Save(ctx context.Context, actor audit.Actor, key Key, document []byte, ifVersion int64) (wire.Definition, wire.Effect, error) {
	d, err := c.readDraft(document, key)
	if err != nil {
		return wire.Definition{}, "", err
	}
	if ifVersion == 0 && d.copyOf == 0 {
		d.origin = fromPut
	}
	saved, applied, err := c.revise(ctx, actor, d, "", func(_ *store.Tx, current *Definition) ([]byte, error) {
		if ifVersion == Absent && current.live() {
			return nil, problem.FieldStatus(http.StatusPreconditionFailed, "name", "there is already a %s; choose another name, or edit that one", key)
		}
		if ifVersion != 0 && ifVersion != Absent && (!current.live() || current.Version != ifVersion) {
			return nil, overtaken(key, ifVersion)
		}
		return d.document, nil
	})
	return saved, applied.Effect, err
}

func overtaken(key Key, version int64) error {
	return problem.New(http.StatusPreconditionFailed, "%s is no longer at version %d; read it again, and redo your change", key, version)
}

// Provide saves a definition that a namespace always has, unless it has one of that name. tx must be Solitary.
func (c *Catalog) Provide(tx *store.Tx, namespace string, key Key, document []byte) error {
	tx.Lock(store.LockCatalog)
	if current, err := Find(tx, namespace, key); err != nil || current.live() {
		return err
	}
	w := &writer{tx: tx, kinds: c.kinds, actor: audit.Actor{Namespace: namespace, Name: "Duly"}, unlogged: true}
	_, err := w.save("", draft{Key: key, document: document})
	return err
}

func (c *Catalog) revise(ctx context.Context, actor audit.Actor, d draft, action string,
	next func(tx *store.Tx, current *Definition) ([]byte, error),
) (shown wire.Definition, applied wire.Applied, err error) {
	err = c.change(ctx, actor, func(w *writer) error {
		current, err := Find(w.tx, actor.Namespace, d.Key)
		if err != nil {
			return err
		}
		if d.document, err = next(w.tx, current); err != nil {
			return err
		}
		all, err := w.save(action, d)
		if err != nil {
			return err
		}
		if current, err = FindLive(w.tx, actor.Namespace, d.Key); err == nil {
			applied = all[0]
			shown, err = c.showCurrent(w.tx, current)
		}
		return err
	})
	return shown, applied, err
}
