package sealing

import (
	"context"
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Status says which keys the store needs and the nodes have, and which secrets are plain or lost.
func (s *Service) Status(ctx context.Context) (status wire.Keys, err error) {
	err = s.DB.Read(ctx, func(tx *store.Tx) (err error) {
		status, err = s.KeyUses(tx)
		if err != nil {
			return err
		}
		namespaces, err := store.Column[string](tx, `SELECT name FROM namespaces ORDER BY name`)
		if err != nil {
			return err
		}
		for _, namespace := range namespaces {
			lost, err := catalog.LostSecrets(tx, namespace)
			if err != nil {
				return err
			}
			status.Lost = append(status.Lost, lost...)
		}
		return nil
	})
	return status, err
}

// KeyUses is Status without the lost secrets. NoKey is in the words of the transaction's reader, and must not be stored.
func (s *Service) KeyUses(tx *store.Tx) (wire.Keys, error) {
	counts, err := s.countSecrets(tx)
	if err != nil {
		return wire.Keys{}, err
	}
	holders, err := cluster.KeyHolders(tx)
	if err != nil {
		return wire.Keys{}, err
	}
	_, hasResidue, err := needsPurge(tx)
	if err != nil {
		return wire.Keys{}, err
	}
	status := wire.Keys{Keys: []wire.KeyUse{}, File: s.File, Plain: counts[""], Residue: hasResidue, Lost: []wire.LostSecret{}}
	sealingKey := holders.SealingKey(tx.Keys())
	if sealingKey == nil {
		status.NoKey = i18n.Reader(tx.Context()).Words(holders.WhyNoKey(tx.Keys()))
	}
	ownIDs := tx.Keys().IDs()
	for _, id := range allKeyIDs(ownIDs, counts, holders) {
		status.Keys = append(status.Keys, wire.KeyUse{
			ID:       id,
			Encrypts: sealingKey != nil && sealingKey.ID == id,
			Secrets:  counts[id],
			Held:     slices.Contains(ownIDs, id),
			Lacking:  holders.Lacking(id),
		})
	}
	return status, nil
}

// countSecrets counts those in definitions and the signing keys, by the ID of their key. The plain ones are under the empty ID.
func (s *Service) countSecrets(tx *store.Tx) (map[string]int, error) {
	counts, err := s.Catalog.CountSecrets(tx)
	if err != nil {
		return nil, err
	}
	signingKeys, err := loadSigningKeys(tx)
	if err != nil {
		return nil, err
	}
	for _, key := range signingKeys {
		counts[key.sealed.KeyID()]++
	}
	return counts, nil
}

// allKeyIDs lists each key once: first this node's, then those that secrets are under, and then those of other nodes.
func allKeyIDs(ownIDs []string, counts map[string]int, holders cluster.Holders) []string {
	mentioned := slices.Concat(ownIDs, slices.Sorted(maps.Keys(counts)))
	for _, holder := range holders {
		mentioned = append(mentioned, holder.Keys...)
	}
	var ids []string
	for _, id := range mentioned {
		if id != "" && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}
