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
	tx    *store.Tx
	kinds map[wire.Kind]Kind
	actor audit.Actor
	// revision is the catalog's new revision, or 0 until the transaction changes something.
	revision int64
	// skipAudit is set for changes that Duly makes by itself.
	skipAudit bool
	// If verifies is set, saving gathers in unverified the checks that need an outside system.
	verifies   bool
	unverified []verification
}

// advanceRevision gives the catalog its next revision, once for each transaction.
func (w *writer) advanceRevision() error {
	if w.revision != 0 {
		return nil
	}
	w.tx.Signal(store.Signal{Topic: store.TopicCatalog})
	w.tx.KeepOutOfCaches()
	w.tx.Exec(`UPDATE installation SET catalog_revision = catalog_revision + 1`)
	_, err := w.tx.Get(`SELECT catalog_revision FROM installation`, nil, &w.revision)
	return err
}

// transact runs fn in a transaction that is shared with no other work, so that no cache sees a definition that is then rolled back.
// No transaction may wait for an outside system. So if fn needs one, it is rolled back, the system is asked, and fn runs again.
func (c *Catalog) transact(ctx context.Context, actor audit.Actor, fn func(*writer) error) error {
	var unverified []verification
	attempt := func(verifies bool) error {
		return c.db.WriteAs(ctx, store.Solitary, func(tx *store.Tx) error {
			tx.Lock(store.LockCatalog)
			w := &writer{tx: tx, kinds: c.kinds, actor: actor, verifies: verifies}
			err := fn(w)
			unverified = w.unverified
			wentWell := err == nil || errors.Is(err, errDryRun)
			if wentWell && len(unverified) > 0 {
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
