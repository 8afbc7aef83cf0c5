package server

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/sealing"
	"github.com/duly-scheduler/duly/internal/lib/keyring"
	"github.com/duly-scheduler/duly/internal/store"
)

func parseKeys(text string) (keyring.Ring, error) {
	keys, err := keyring.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", keyring.Variable, err)
	}
	return keys, nil
}

// CheckKeys refuses a value of DULY_ENCRYPTION_KEY that is not a list of keys.
func CheckKeys(text string) error {
	_, err := parseKeys(text)
	return err
}

// useKeys gives a store the keys that were given, and after them those in the file beside it.
// With provide, an SQLite store that has neither gets a new file.
func useKeys(db *store.DB, definitions *catalog.Catalog, given string, provide bool, log *slog.Logger) (*sealing.Service, error) {
	keys, err := parseKeys(given)
	if err != nil {
		return nil, err
	}
	service := &sealing.Service{DB: db, Catalog: definitions, Log: log}
	if file := db.KeyFile(); file != "" {
		saved, err := keyring.ReadFile(file)
		if err == nil && provide && len(keys)+len(saved) == 0 {
			saved, err = keyring.MakeFile(file)
			if err == nil {
				log.Info("made the key that encrypts secrets; no backup holds it, so keep a copy elsewhere", "file", file)
			}
		}
		if err != nil {
			return nil, err
		}
		keys = keys.With(saved)
		if len(saved) > 0 {
			service.File = file
		}
	}
	db.UseKeys(keys)
	return service, nil
}

// sealAtStart does on SQLite, where the keys change only with a start, what loops do on a shared store. It then says what is amiss.
func (s *Server) sealAtStart(ctx context.Context) error {
	log := s.config.Log
	if !s.db.Shared() {
		if err := s.sealing.Sweep(ctx); err != nil {
			return fmt.Errorf("encrypt the stored secrets: %w", err)
		}
		if err := s.sealing.Purge(ctx); err != nil {
			log.Error("the store's file may still hold secrets from before they were encrypted; "+
				"make room for a copy of it both beside it and in TMPDIR, and start again", "error", err)
		}
	}
	status, err := s.sealing.Status(ctx)
	if status.NoKey != "" {
		log.Warn("a new secret cannot be written into a definition, since " + status.NoKey)
	}
	for _, lost := range status.Lost {
		log.Error(lost.Fault()+"; bring that key back, or enter the secret again", "namespace", lost.Namespace, "kind", lost.Kind,
			"name", lost.Name)
	}
	return err
}

func (s *Server) sealingLoops() []loop {
	if !s.db.Shared() {
		return nil
	}
	every := 5 * s.member.Interval()
	return []loop{
		{name: "encrypt the stored secrets", every: every, step: once(s.sealing.Sweep)},
		{name: "rewrite the tables that held secrets", every: max(every, time.Second), step: once(s.sealing.Purge), frugal: true},
	}
}
