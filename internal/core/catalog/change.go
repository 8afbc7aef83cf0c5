package catalog

import (
	"context"
	"math"
	"net/http"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Absent is the version of a definition that does not exist, for Save.
const Absent = math.MinInt64

// Save saves one definition. Unless ifVersion is 0, that must be its current version.
func (c *Catalog) Save(
	ctx context.Context, actor audit.Actor, key Key, document []byte, ifVersion int64,
) (wire.Definition, wire.Effect, error) {
	d, err := c.readDraft(document, key)
	if err != nil {
		return wire.Definition{}, "", err
	}
	if ifVersion == 0 && d.copyOf == 0 {
		d.origin = fromPut
	}
	saved, applied, err := c.saveOne(ctx, actor, d, "", func(_ *store.Tx, current *Definition) ([]byte, error) {
		if err := checkIfVersion(key, current, ifVersion); err != nil {
			return nil, err
		}
		return d.document, nil
	})
	return saved, applied.Effect, err
}

// checkIfVersion refuses a save whose caller expected another version than the current one, which may be nil.
func checkIfVersion(key Key, current *Definition, ifVersion int64) error {
	switch {
	case ifVersion == 0:
		return nil
	case ifVersion == Absent && current.exists():
		return problem.FieldStatus(http.StatusPreconditionFailed, "name",
			"there is already a %s; choose another name, or edit that one", key.Text())
	case ifVersion == Absent:
		return nil
	case !current.exists() || current.Version != ifVersion:
		return versionConflict(key, ifVersion)
	}
	return nil
}

func versionConflict(key Key, version int64) error {
	return problem.New(http.StatusPreconditionFailed,
		"%s is no longer at version %d; read it again, and redo your change", key.Text(), version)
}

// Provide saves a definition that a namespace always has, unless it has one of that name. tx must be Solitary.
func (c *Catalog) Provide(tx *store.Tx, namespace string, key Key, document []byte) error {
	tx.Lock(store.LockCatalog)
	current, err := Find(tx, namespace, key)
	if err != nil {
		return err
	}
	if current.exists() {
		return nil
	}
	w := &writer{tx: tx, kinds: c.kinds, actor: audit.Actor{Namespace: namespace, Name: builtInAuthor}, skipAudit: true}
	_, err = w.save("", draft{Key: key, document: document})
	return err
}

// saveOne saves a draft with the document that nextDocument gives. That is passed the last version, or nil if there is none.
func (c *Catalog) saveOne(
	ctx context.Context, actor audit.Actor, d draft, action string,
	nextDocument func(tx *store.Tx, last *Definition) ([]byte, error),
) (shown wire.Definition, applied wire.Applied, err error) {
	err = c.transact(ctx, actor, func(w *writer) error {
		last, err := Find(w.tx, actor.Namespace, d.Key)
		if err != nil {
			return err
		}
		d.document, err = nextDocument(w.tx, last)
		if err != nil {
			return err
		}
		results, err := w.save(action, d)
		if err != nil {
			return err
		}
		saved, err := FindLive(w.tx, actor.Namespace, d.Key)
		if err != nil {
			return err
		}
		applied = results[0]
		shown, err = c.showCurrent(w.tx, saved)
		return err
	})
	return shown, applied, err
}
