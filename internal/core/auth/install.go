package auth

import (
	"context"

	"github.com/google/uuid"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const firstAdmin = "admin"

// Install readies a store for use, and returns the id that tells it from others.
//
// If no admin token is configured and the store has never had one, it makes one. keep saves that before
// the store commits to it, so that no crash can leave a store whose only token nobody has.
func (s *Service) Install(ctx context.Context, keep func(storeID, token string) error) (storeID string, err error) {
	err = s.db.WriteAs(ctx, store.Solitary, func(tx *store.Tx) error {
		tx.Lock(store.LockInstallation)
		if _, err := tx.Get(`SELECT id FROM installation`, nil, &storeID); err != nil {
			return err
		}
		if storeID == "" {
			storeID = uuid.NewString()
			tx.Exec(`UPDATE installation SET id = $1`, storeID)
			tx.Exec(`INSERT INTO namespaces (name, created_at) VALUES ($1, $2)`, wire.DefaultNamespace, tx.Now())
			if err := s.furnish(tx, wire.DefaultNamespace); err != nil {
				return err
			}
		}
		hasAdmin, err := tx.Get(`SELECT 1 FROM tokens WHERE namespace = $1 AND role = $2 LIMIT 1`,
			store.Args{wire.DefaultNamespace, string(wire.Admin)}, new(int64))
		if err != nil {
			return err
		}
		if hasAdmin || s.configuredToken != nil {
			return nil
		}
		// English only: this is a name, which is stored and can be searched for.
		installer := audit.Actor{Namespace: wire.DefaultNamespace, Name: "first start"}
		token := insertToken(tx, installer, wire.NewToken{Name: firstAdmin, Role: wire.Admin}, nil)
		return keep(storeID, token.Token)
	})
	return storeID, err
}
