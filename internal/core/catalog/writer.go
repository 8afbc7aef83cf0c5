package catalog

import (
	"context"
	"errors"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// writer changes definitions within one transaction.
type writer struct {
	tx       *store.Tx
	kinds    map[wire.Kind]Kind
	actor    audit.Actor
	revision int64
	// unlogged leaves out of the audit log what nobody did.
	unlogged bool
	// verifies says that the change is to gather, in unverified, the checks that need an outside system.
	verifies   bool
	unverified []verification
}

// advance gives the catalog its next revision, once for each transaction.
func (w *writer) advance() error {
	if w.revision != 0 {
		return nil
	}
	w.tx.Signal(store.Signal{Topic: store.TopicCatalog})
	w.tx.Exec(`UPDATE installation SET catalog_revision = catalog_revision + 1`)
	_, err := w.tx.Get(`SELECT catalog_revision FROM installation`, nil, &w.revision)
	return err
}

// change runs alone, so that no cache ever sees a definition that is then rolled back.
// One that needs an outside system's word is rehearsed first, since no transaction may wait for that.
func (c *Catalog) change(ctx context.Context, actor audit.Actor, fn func(*writer) error) error {
	var unverified []verification
	attempt := func(verifies bool) error {
		return c.db.WriteAs(ctx, store.Solitary, func(tx *store.Tx) error {
			tx.Lock(store.LockCatalog)
			w := &writer{tx: tx, kinds: c.kinds, actor: actor, verifies: verifies}
			err := fn(w)
			unverified = w.unverified
			if len(unverified) > 0 && (err == nil || errors.Is(err, errDryRun)) {
				return errUnverified
			}
			return err
		})
	}
	if err := attempt(true); !errors.Is(err, errUnverified) {
		return err
	}
	if err := verify(ctx, unverified); err != nil {
		return err
	}
	return attempt(false)
}
