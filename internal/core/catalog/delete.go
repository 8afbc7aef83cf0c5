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

// DeleteAfter is Delete, which in the same transaction first has before clear away the work that depends on the definition.
func (c *Catalog) DeleteAfter(ctx context.Context, actor audit.Actor, key Key, ifVersion int64, before func(*store.Tx) error) error {
	return c.change(ctx, actor, func(w *writer) error { return w.delete(key, ifVersion, before) })
}

func (w *writer) delete(key Key, ifVersion int64, before func(*store.Tx) error) error {
	w.tx.Lock(store.LockReferences)
	current, err := FindLive(w.tx, w.actor.Namespace, key)
	if err != nil {
		return err
	} else if ifVersion != 0 && current.Version != ifVersion {
		return overtaken(key, ifVersion)
	}
	if err := w.permit(key.Kind, current, nil); err != nil {
		return err
	}
	var referrer Key
	used, err := w.tx.Get(`SELECT kind, name FROM definition_references JOIN definitions ON id = referrer WHERE referent = $1 LIMIT 1`,
		store.Args{current.ID}, &referrer.Kind, &referrer.Name)
	if err != nil {
		return err
	}
	if used {
		return stillUsed(key, referrer)
	}
	if err := w.checkUnmentioned(key); err != nil {
		return err
	}
	if before != nil {
		if err := before(w.tx); err != nil {
			return err
		}
	}
	if err := w.kinds[key.Kind].Applied(w.tx, current, nil); err != nil {
		return err
	}
	err = w.advance()
	w.tx.Exec(`UPDATE definitions SET deleted = TRUE, revision = $2 WHERE id = $1`, current.ID, w.revision)
	w.tx.Exec(`DELETE FROM definition_references WHERE referrer = $1`, current.ID)
	audit.Record(w.tx, w.actor, audit.Entry{Action: "delete", Kind: string(key.Kind), Name: key.Name, Version: current.Version})
	return err
}

// Addresser is a Kind whose definitions name people. Such a name may be an address, so it is no Reference.
// A contact who is named so cannot be deleted, since the name would then be taken for an address.
type Addresser interface {
	// Addresses reports whether a definition's messages go to the contact of that name.
	Addresses(d *Definition, contact string) bool
}

func (w *writer) checkUnmentioned(key Key) error {
	if key.Kind != wire.KindContact {
		return nil
	}
	for _, kind := range wire.Kinds() {
		addresser, namesPeople := w.kinds[kind].(Addresser)
		if !namesPeople {
			continue
		}
		var user *Definition
		err := Each(w.tx, w.actor.Namespace, kind, func(d *Definition) {
			if user == nil && addresser.Addresses(d, key.Name) {
				user = d
			}
		})
		if err != nil {
			return err
		}
		if user != nil {
			return stillUsed(key, user.Key)
		}
	}
	return nil
}

func stillUsed(key, user Key) error {
	return problem.Conflict("%s is still used by %s; change or delete that first", key, user)
}
