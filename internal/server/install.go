package server

import (
	"context"
	"fmt"
	"strings"

	"github.com/duly-scheduler/duly/internal/audit"
	"github.com/duly-scheduler/duly/internal/auth"
	"github.com/duly-scheduler/duly/internal/catalog"
	"github.com/duly-scheduler/duly/internal/manifest"
	"github.com/duly-scheduler/duly/internal/tokenfile"
	"github.com/duly-scheduler/duly/wire"
)

// install makes the first admin token if one is needed, and tells this user's command line where to use it.
func (s *Server) install(ctx context.Context, access *auth.Service) error {
	var saved string
	storeID, err := access.Install(ctx, func(storeID, token string) (err error) {
		if saved, err = tokenfile.Save(storeID, token); err != nil {
			return fmt.Errorf("save the first admin token: %w; give one in DULY_ADMIN_TOKEN instead", err)
		}
		return nil
	})
	if s.sources.Host.StoreID = storeID; err != nil || s.config.AdminToken != "" {
		return err
	}
	if saved != "" {
		s.config.Log.Info("made an admin token; this user's command line finds it, and `duly token show` prints it", "file", saved)
	}
	if err := tokenfile.Announce(s.address().String(), storeID); err != nil {
		s.config.Log.Warn("the command line will need DULY_TOKEN", "error", err)
	}
	return nil
}

func (s *Server) applyDefinitions(ctx context.Context, definitions *catalog.Catalog) error {
	if s.config.Definitions == "" {
		return nil
	}
	set, err := manifest.Load(s.config.Definitions)
	if err != nil {
		return err
	}
	actor := audit.Actor{Namespace: wire.DefaultNamespace, Name: "--config"}
	// A restart in the middle of an incident must not undo an operator's pause.
	applied, err := definitions.Apply(ctx, actor, wire.Apply{Documents: set.Documents()}, "paused")
	if err != nil {
		return set.Locate(err)
	}
	for _, a := range applied {
		if a.Effect != wire.Unchanged {
			s.config.Log.Info("definition "+string(a.Effect), "kind", a.Kind, "name", a.Name, "version", a.Version, "changed", strings.Join(a.Fields, ","))
		}
	}
	return nil
}
