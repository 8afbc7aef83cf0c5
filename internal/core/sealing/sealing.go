// Package sealing keeps all of a store's secrets encrypted under the newest key, and says how far that has got.
package sealing

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/store"
)

// tables are those that hold secrets.
var tables = []string{"signing_keys", "definition_origins", "definition_versions"}

// Service looks after one store.
type Service struct {
	DB      *store.DB
	Catalog *catalog.Catalog
	// File is the key file that this node has read, if any.
	File string
	Log  *slog.Logger

	// nodesAtLastSweep is what describeNodes gave before the last sweep. Only the loop that calls Sweep uses it.
	nodesAtLastSweep string
}

// Sweep encrypts what is plain, and moves to the newest key what is under an older one.
// Saves do both as far as the nodes' keys allow, so it has work only after the nodes have changed.
func (s *Service) Sweep(ctx context.Context) error {
	nodes, err := s.describeNodes(ctx)
	if err != nil {
		return err
	}
	if nodes == s.nodesAtLastSweep {
		return nil
	}
	inDefinitions, err := s.Catalog.Reseal(ctx)
	if err != nil {
		return err
	}
	var signingKeys int
	err = s.DB.WriteAs(ctx, store.Solitary, func(tx *store.Tx) (err error) {
		signingKeys, err = resealSigningKeys(tx)
		return err
	})
	if err != nil {
		return err
	}
	s.nodesAtLastSweep = nodes
	if total := inDefinitions + signingKeys; total > 0 {
		s.Log.Info("encrypted stored secrets", "secrets", total)
	}
	return nil
}

// describeNodes returns a string that changes when the nodes, their keys or the store's era change.
func (s *Service) describeNodes(ctx context.Context) (description string, err error) {
	err = s.DB.Read(ctx, func(tx *store.Tx) error {
		holders, err := cluster.KeyHolders(tx)
		if err != nil {
			return err
		}
		description = fmt.Sprint(tx.Era(), holders)
		return nil
	})
	return description, err
}

// Purge takes the secrets' earlier forms out of the database's files, if a sweep has left any.
// The store records that a purge is needed, so a crash does not lose it. On SQLite nothing else may be using the store.
func (s *Service) Purge(ctx context.Context) error {
	var resealed store.Mark
	var needed bool
	err := s.DB.Read(ctx, func(tx *store.Tx) (err error) {
		resealed, needed, err = needsPurge(tx)
		return err
	})
	if err != nil || !needed {
		return err
	}
	done, err := s.DB.Purge(ctx, tables...)
	if err != nil || !done {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		store.MarkPurged.Write(tx, store.Mark{At: tx.Now(), Value: resealed.Value})
		return nil
	})
}

// needsPurge reports whether secrets have been resealed since the last purge. It also returns the mark of that resealing.
func needsPurge(tx *store.Tx) (resealed store.Mark, needed bool, err error) {
	resealed, err = store.MarkResealed.Read(tx)
	if err != nil {
		return store.Mark{}, false, err
	}
	purged, err := store.MarkPurged.Read(tx)
	if err != nil {
		return store.Mark{}, false, err
	}
	return resealed, resealed.Value != purged.Value, nil
}
