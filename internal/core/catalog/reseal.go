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
	err = c.db.Read(ctx, func(tx *store.Tx) (err error) {
		ids, err = idsWithSecrets(tx)
		return err
	})
	if err != nil {
		return 0, err
	}
	for chunk := range slices.Chunk(ids, resealAtOnce) {
		var count int
		err := c.db.WriteAs(ctx, store.Solitary, func(tx *store.Tx) (err error) {
			tx.Lock(store.LockCatalog)
			w := &writer{tx: tx, kinds: c.kinds}
			count, err = w.reseal(chunk)
			return err
		})
		if err != nil {
			return changed, err
		}
		changed += count
	}
	return changed, nil
}

func idsWithSecrets(tx *store.Tx) ([]int64, error) {
	var ids []int64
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
	copies, err := loadStoredCopies(w.tx, ids)
	if err != nil {
		return 0, err
	}
	for _, stored := range copies {
		found := stored.read(w.kinds[stored.Kind])
		count := 0
		for place, sealed := range found.sealed {
			text, opened := w.tx.Keys().Open(sealed, stored.owner())
			if opened && holders.Outdated(sealed, key) {
				found.sealed[place] = key.Seal(text, stored.owner())
				count++
			}
		}
		for place, text := range found.plain {
			found.sealed[place] = key.Seal([]byte(text), stored.owner())
			count++
		}
		if count == 0 {
			continue
		}
		if err := w.rewriteCopy(stored, found); err != nil {
			return 0, err
		}
		changed += count
	}
	return changed, nil
}

// rewriteCopy stores a copy's new seals. It makes the caches read the definition again, since some node may be able to open it only now.
func (w *writer) rewriteCopy(stored storedCopy, found contents) error {
	document, err := addSeals(found.document, found.sealed, found.masks)
	if err != nil {
		return err
	}
	cluster.RequestPurge(w.tx)
	if stored.isSubmission() {
		w.tx.Exec(`UPDATE definition_origins SET document = $4 WHERE definition = $1 AND origin = $2 AND file = $3`,
			stored.id, stored.origin, stored.file, string(document))
		return nil
	}
	if err := w.advanceRevision(); err != nil {
		return err
	}
	w.tx.Exec(`UPDATE definition_versions SET document = $3 WHERE definition = $1 AND version = $2`,
		stored.id, stored.version, string(document))
	w.tx.Exec(`UPDATE definitions SET revision = $3 WHERE id = $1 AND version = $2`, stored.id, stored.version, w.revision)
	return nil
}

// CountSecrets counts the secrets in every version of every definition, by the ID of their key.
// The plain ones are under the empty ID.
func (c *Catalog) CountSecrets(tx *store.Tx) (map[string]int, error) {
	ids, err := idsWithSecrets(tx)
	if err != nil {
		return nil, err
	}
	counts := map[string]int{}
	for chunk := range slices.Chunk(ids, resealAtOnce) {
		copies, err := loadStoredCopies(tx, chunk)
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
