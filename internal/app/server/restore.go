package server

import (
	"context"
	"errors"
	"log/slog"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/engines"
	"github.com/duly-scheduler/duly/wire"
)

// Restored is what there is to know of a store that has been loaded from a backup.
type Restored struct {
	// Unconfirmed has the targets that cannot bear a repeat, with the waiting tasks that the first start will end so.
	Unconfirmed []task.Doubt `json:"unconfirmed,omitempty"`
	Encryption  wire.Keys    `json:"encryption"`
}

// FinishRestore migrates a store that has just been loaded from a backup, encrypts what that held plain,
// and counts the tasks that may have been sent since. No node may be running on it.
func FinishRestore(ctx context.Context, address, keys string) (r Restored, err error) {
	db, err := engines.Open(ctx, address, store.Options{})
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	known := newRegistry(Config{}, nil)
	r.Encryption, err = sealRestored(ctx, db, catalog.New(db, known.kinds), keys)
	if err != nil {
		return r, err
	}
	tasks := task.NewService(db, known.targets.NewDirectory())
	if err := tasks.LoadRestore(ctx); err != nil {
		return r, err
	}
	r.Unconfirmed, err = tasks.CountDoubts(ctx)
	return r, err
}

// sealRestored makes a key file only if there is something to encrypt. Otherwise the place stays free for the backup's own key.
func sealRestored(ctx context.Context, db *store.DB, definitions *catalog.Catalog, keys string) (wire.Keys, error) {
	log := slog.New(slog.DiscardHandler)
	service, err := useKeys(db, definitions, keys, false, log)
	if err != nil {
		return wire.Keys{}, err
	}
	status, err := service.Status(ctx)
	if err == nil && status.Plain > 0 {
		service, err = useKeys(db, definitions, keys, true, log)
	}
	if err != nil {
		return wire.Keys{}, err
	}
	if err := errors.Join(service.Sweep(ctx), service.Purge(ctx)); err != nil {
		return wire.Keys{}, err
	}
	return service.Status(ctx)
}
