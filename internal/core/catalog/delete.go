package catalog

import (
	"context"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Delete removes a definition that nothing refers to. Its versions are kept. Unless ifVersion is 0, that must be the current one.
func (c *Catalog) Delete(ctx context.Context, actor audit.Actor, key Key, ifVersion int64) error {
	return c.DeleteAfter(ctx, actor, key, ifVersion, nil)
}

// DeleteAfter is Delete, but first calls clearWork in the same transaction. That ends the work which depends on the definition.
func (c *Catalog) DeleteAfter(ctx context.Context, actor audit.Actor, key Key, ifVersion int64, clearWork func(*store.Tx) error) error {
	return c.transact(ctx, actor, func(w *writer) error { return w.delete(key, ifVersion, clearWork) })
}

func (w *writer) delete(key Key, ifVersion int64, clearWork func(*store.Tx) error) error {
	w.tx.Lock(store.LockReferences)
	current, err := FindLive(w.tx, w.actor.Namespace, key)
	if err != nil {
		return err
	}
	if ifVersion != 0 && current.Version != ifVersion {
		return versionConflict(key, ifVersion)
	}
	if err := w.checkChangeAllowed(key.Kind, current, nil); err != nil {
		return err
	}
	if err := w.checkNotReferenced(current); err != nil {
		return err
	}
	if err := w.checkNotAddressed(key); err != nil {
		return err
	}
	if clearWork != nil {
		if err := clearWork(w.tx); err != nil {
			return err
		}
	}
	if err := w.kinds[key.Kind].Applied(w.tx, current, nil); err != nil {
		return err
	}
	if err := w.markDeleted(current); err != nil {
		return err
	}
	w.tx.Exec(`DELETE FROM definition_references WHERE referrer = $1`, current.ID)
	audit.Record(w.tx, w.actor, audit.Entry{Action: "delete", Kind: string(key.Kind), Name: key.Name, Version: current.Version})
	return nil
}

func (w *writer) markDeleted(d *Definition) error {
	if err := w.advanceRevision(); err != nil {
		return err
	}
	w.tx.Exec(`UPDATE definitions SET deleted = TRUE, revision = $2 WHERE id = $1`, d.ID, w.revision)
	return nil
}

func (w *writer) checkNotReferenced(d *Definition) error {
	var referrer Key
	found, err := w.tx.Get(`SELECT kind, name FROM definition_references JOIN definitions ON id = referrer WHERE referent = $1 LIMIT 1`,
		store.Args{d.ID}, &referrer.Kind, &referrer.Name)
	if err != nil {
		return err
	}
	if found {
		return stillUsed(d.Key, referrer)
	}
	return nil
}

// Addresser is a Kind whose definitions name people. Such a name may be an address, so it is no Reference.
// A contact who is named so cannot be deleted, since the name would then be taken for an address.
type Addresser interface {
	// Addresses reports whether a definition's messages go to the contact of that name.
	Addresses(d *Definition, contact string) bool
}

func (w *writer) checkNotAddressed(key Key) error {
	if key.Kind != wire.KindContact {
		return nil
	}
	for _, kind := range wire.Kinds() {
		addresser, namesPeople := w.kinds[kind].(Addresser)
		if !namesPeople {
			continue
		}
		var referrer *Definition
		err := Each(w.tx, w.actor.Namespace, kind, func(d *Definition) {
			if referrer == nil && addresser.Addresses(d, key.Name) {
				referrer = d
			}
		})
		if err != nil {
			return err
		}
		if referrer != nil {
			return stillUsed(key, referrer.Key)
		}
	}
	return nil
}

func stillUsed(key, referrer Key) error {
	return problem.Conflict("%s is still used by %s; change or delete that first", key.Text(), referrer.Text())
}
