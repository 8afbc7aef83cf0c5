package sealing

import (
	"context"
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Status says which keys the store needs and the nodes have, and which secrets are plain or lost.
func (s *Service) Status(ctx context.Context) (status wire.Keys, err error) {
	err = s.DB.Read(ctx, func(tx *store.Tx) (err error) {
		if status, err = s.Uses(tx); err != nil {
			return err
		}
		namespaces, err := store.Column[string](tx, `SELECT name FROM namespaces ORDER BY name`)
		for i := 0; i < len(namespaces) && err == nil; i++ {
			var lost []wire.LostSecret
			lost, err = catalog.LostSecrets(tx, namespaces[i])
			status.Lost = append(status.Lost, lost...)
		}
		return err
	})
	return status, err
}

// Uses is Status without the lost secrets.
func (s *Service) Uses(tx *store.Tx) (wire.Keys, error) {
	counts, err := s.Catalog.CountSecrets(tx)
	if err != nil {
		return wire.Keys{}, err
	}
	signing, _ := loadSigningKeys(tx) // these errors are the last one's too
	holders, _ := cluster.KeyHolders(tx)
	_, residue, err := purgeOwed(tx)
	for _, k := range signing {
		counts[k.sealed.KeyID()]++
	}
	status := wire.Keys{Keys: []wire.KeyUse{}, File: s.File, Plain: counts[""], Residue: residue, Lost: []wire.LostSecret{}}
	key := holders.SealingKey(tx.Keys())
	if key == nil {
		status.NoKey = holders.WhyNoKey(tx.Keys()).TODO()
	}
	own := tx.Keys().IDs()
	ids := slices.Concat(own, slices.Sorted(maps.Keys(counts)))
	for _, h := range holders {
		ids = append(ids, h.Keys...)
	}
	for i, id := range ids {
		if id != "" && slices.Index(ids, id) == i {
			status.Keys = append(status.Keys, wire.KeyUse{
				ID: id, Encrypts: key != nil && key.ID == id, Secrets: counts[id], Held: slices.Contains(own, id), Lacking: holders.Lacking(id),
			})
		}
	}
	return status, err
}
