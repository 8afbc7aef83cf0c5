package server

import (
	"context"
	"fmt"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/auth"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/manifest"
	"github.com/duly-scheduler/duly/internal/lib/tokenfile"
	"github.com/duly-scheduler/duly/wire"
)

// install makes the first admin token if one is needed, and tells this user's command line where to use it.
func (s *Server) install(ctx context.Context, access *auth.Service) error {
	var saved string
	storeID, err := access.Install(ctx, func(storeID, token string) (err error) {
		saved, err = tokenfile.Save(storeID, token)
		if err != nil {
			return fmt.Errorf("save the first admin token: %w; give one in DULY_ADMIN_TOKEN instead", err)
		}
		return nil
	})
	s.sources.Host.StoreID = storeID
	if err != nil || s.config.AdminToken != "" {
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

// warnOfUpgrade adds to the error of a start that has migrated the store, since the obvious way back no longer works.
func (s *Server) warnOfUpgrade(err error) error {
	if !s.db.Upgraded() {
		return err
	}
	return fmt.Errorf("%w\nthis start has already migrated the store, so the older version will not open it; "+
		"mend the above and start this version again, or restore the backup that was made before the upgrade", err)
}

func (s *Server) applyDefinitions(ctx context.Context, definitions *catalog.Catalog) error {
	if s.config.Definitions == "" {
		return nil
	}
	set, err := manifest.LoadEncoded(s.config.Definitions, s.config.Encoding)
	if err != nil {
		return err
	}
	applied, err := definitions.ApplyConfig(ctx, wire.Apply{Documents: set.Documents(), Files: set.Files()}, set.Modified())
	if err != nil {
		return set.Locate(err)
	}
	for _, a := range applied {
		s.logApplied(a)
	}
	return nil
}

func (s *Server) logApplied(a wire.Applied) {
	log := s.config.Log.With("kind", a.Kind, "name", a.Name, "version", a.Version)
	apply := "duly apply -f " + s.config.Definitions
	if a.Deletion != nil {
		log = log.With("deleted_by", a.Deletion.As.Label(a.Deletion.By), "deleted_at", a.Deletion.At.String())
	}
	switch a.Effect {
	case wire.Created, wire.Updated:
		log.Info("definition "+string(a.Effect), "changed", strings.Join(a.Fields, ","))
	case wire.LeftDeleted:
		if a.Kind == wire.KindContact {
			apply += " --force"
		}
		log.Warn("someone has deleted this definition and its file has not changed, so it stays deleted", "to_bring_it_back", apply)
	case catalog.PassedOver:
		log.Warn("passed over this file, since it was last modified before `duly apply` saved a different file of the same name",
			"differs_in", strings.Join(a.Kept, ","), "to_make_the_file_win", apply)
		a.Kept = nil
	}
	if len(a.Templated) > 0 {
		log.Warn("a {{ that was text now begins a template; if it is to stay text, escape it in the file",
			"fields", strings.Join(a.Templated, ","), "escape", expr.EscapedBraces)
	}
	if len(a.Kept) > 0 {
		log.Warn("kept what someone or another file has set, since the file's own value has not changed",
			"kept", strings.Join(a.Kept, ","), "to_make_the_file_win", apply+" --force")
	}
	if len(a.Replaced) > 0 {
		log.Warn("replaced what someone had set, since it does not fit what the file has changed", "replaced",
			strings.Join(a.Replaced, ","))
	}
	if a.Pause != nil {
		log.Info("definition is paused", "by", a.Pause.As.Label(a.Pause.By), "since", a.Pause.At.String(), "reason", a.Pause.Reason)
	}
}
