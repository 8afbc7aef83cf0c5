package api

import (
	"cmp"
	"net/http"
	"net/http/pprof"
	"reflect"
	"sync"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/backup"
	"github.com/duly-scheduler/duly/wire"
)

func (a *api) routeServer() {
	route(a, wire.OpGetStatus, func(c *call, _, _ none) (wire.Status, error) {
		status, err := a.Monitor.Status(c.ctx, c.Namespace)
		return statusWithin(c.Scope, status), err
	})

	a.routeBackup()
	// Profiles show the whole node's memory, so they are for whoever may see every namespace.
	for path, handler := range map[string]http.HandlerFunc{"": pprof.Index, "profile": pprof.Profile, "trace": pprof.Trace} {
		a.mux.HandleFunc("GET /debug/pprof/"+cmp.Or(path, "{name}"), func(w http.ResponseWriter, r *http.Request) {
			if _, err := a.authorize(r, wire.RightOwn); err != nil {
				a.fail(w, r, err)
			} else {
				handler(w, r)
			}
		})
	}
}

func (a *api) routeBackup() {
	op := withDefaults(wire.OperationSpec(wire.OpGetBackup), reflect.TypeFor[wire.Archive]())
	a.describe(op, reflect.TypeFor[none](), reflect.TypeFor[none](), reflect.TypeFor[wire.Archive]())
	var running sync.Mutex
	a.mux.HandleFunc(op.pattern(), func(w http.ResponseWriter, r *http.Request) {
		if actor, err := a.authorize(r, op.Right); err != nil {
			a.fail(w, r, err)
		} else if !running.TryLock() {
			a.fail(w, r, problem.Conflict("this node is already writing a backup; wait for it to end"))
		} else {
			defer running.Unlock()
			a.streamBackup(w, r, actor)
		}
	})
}

func (a *api) streamBackup(w http.ResponseWriter, r *http.Request, actor audit.Actor) {
	// A full disk is just when a backup is wanted, so it does not depend on this entry.
	if err := a.DB.Write(r.Context(), func(tx *store.Tx) error {
		audit.Record(tx, actor, audit.Entry{Action: "backup", Kind: "Store"})
		return nil
	}); err != nil {
		a.Log.Warn("a backup could not be entered in the audit log", "actor", actor.Label(), "error", err)
	}
	w.Header().Set("Content-Type", "application/gzip")
	out := &watchedWriter{w: w}
	if err := backup.Write(r.Context(), a.DB, out); err != nil && !out.started {
		a.fail(w, r, err)
	} else if err != nil {
		a.Log.Error("a backup was cut short", "error", err)
		panic(http.ErrAbortHandler) // the only way left to tell the caller
	}
}

type watchedWriter struct {
	w       http.ResponseWriter
	started bool
}

func (w *watchedWriter) Write(data []byte) (int, error) {
	w.started = true
	return w.w.Write(data)
}
