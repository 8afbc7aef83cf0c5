package catalog

import (
	"context"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/store"
)

// resealAtOnce is how many definitions one transaction reads, with all their versions.
const resealAtOnce = 20

// Reseal encrypts the secrets that are plain in any version of any definition, and moves those under an old key to the new one.
// It leaves alone what it cannot open, and does nothing unless every node has a key in common.
func (c *Catalog) Reseal(ctx context.Context) (changed int, err error) {
	var ids []int64
	if err := c.db.Read(ctx, func(tx *store.Tx) (err error) {
		ids, err = idsWithSecrets(tx)
		return err
	}); err != nil {
		return 0, err
	}
	for some := range slices.Chunk(ids, resealAtOnce) {
		var count int
		if err := c.db.WriteAs(ctx, store.Solitary, func(tx *store.Tx) (err error) {
			tx.Lock(store.LockCatalog)
			count, err = (&writer{tx: tx, kinds: c.kinds}).reseal(some)
			return err
		}); err != nil {
			return changed, err
		}
		changed += count
	}
	return changed, nil
}

func idsWithSecrets(tx *store.Tx) (ids []int64, _ error) {
	for _, kind := range KindsWithSecrets {
		found, err := store.Column[int64](tx, `SELECT id FROM definitions WHERE kind = $1`, string(kind))
		if err != nil {
			return nil, err
		}
		ids = append(ids, found...)
	}
	return ids, nil
}

func (w *writer) reseal(ids []int64) (changed int, err error) {
	key, holders, err := w.sealingKey()
	if err != nil || key == nil {
		return 0, err
	}
	copies, err := loadCopies(w.tx, ids)
	if err != nil {
		return 0, err
	}
	for _, c := range copies {
		found, count := c.read(w.kinds[c.Kind]), 0
		for place, sealed := range found.sealed {
			if text, ok := w.tx.Keys().Open(sealed, c.owner()); ok && holders.Outdated(sealed, key) {
				found.sealed[place], count = key.Seal(text, c.owner()), count+1
			}
		}
		for place, text := range found.plain {
			found.sealed[place], count = key.Seal([]byte(text), c.owner()), count+1
		}
		if count == 0 {
			continue
		}
		if err := w.replace(c, found); err != nil {
			return 0, err
		}
		changed += count
	}
	return changed, nil
}

// replace also has the caches read the definition again, since some node may be able to open it only now.
func (w *writer) replace(c storedCopy, found contents) error {
	document, err := addSeals(found.document, found.sealed, found.masks)
	if err != nil {
		return err
	}
	cluster.OwePurge(w.tx)
	if c.version == 0 {
		w.tx.Exec(`UPDATE definition_origins SET document = $4 WHERE definition = $1 AND origin = $2 AND file = $3`, c.id, c.origin, c.file, string(document))
		return nil
	}
	err = w.advance()
	w.tx.Exec(`UPDATE definition_versions SET document = $3 WHERE definition = $1 AND version = $2`, c.id, c.version, string(document))
	w.tx.Exec(`UPDATE definitions SET revision = $3 WHERE id = $1 AND version = $2`, c.id, c.version, w.revision)
	return err
}

// CountSecrets counts those in every version of every definition, by the ID of their key. The plain ones are under the empty ID.
func (c *Catalog) CountSecrets(tx *store.Tx) (map[string]int, error) {
	ids, err := idsWithSecrets(tx)
	if err != nil {
		return nil, err
	}
	counts := map[string]int{}
	for some := range slices.Chunk(ids, resealAtOnce) {
		copies, err := loadCopies(tx, some)
		if err != nil {
			return nil, err
		}
		for _, stored := range copies {
			found := stored.read(c.kinds[stored.Kind])
			counts[""] += len(found.plain)
			for _, sealed := range found.sealed {
				counts[sealed.KeyID()]++
			}
		}
	}
	return counts, nil
}
