// Package api is the HTTP edge: each route decodes a request, calls a feature, and encodes its answer.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/duly-scheduler/duly/internal/core/auth"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/dispatch"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/health"
	"github.com/duly-scheduler/duly/internal/feature/imported"
	"github.com/duly-scheduler/duly/internal/feature/inbox"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/feature/scan"
	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const readyWithin = 2 * time.Second

// Config is what the API calls.
type Config struct {
	DB         *store.DB
	Auth       *auth.Service
	Catalog    *catalog.Catalog
	Kinds      map[wire.Kind]catalog.Kind
	Tasks      *task.Service
	Schedules  *schedule.Service
	Reminders  *reminder.Service
	Imports    *imported.Service
	Scans      *scan.Service
	Inbox      *inbox.Box
	Dispatcher *dispatch.Dispatcher
	Monitor    health.Monitor
	// Metrics answers /metrics for a namespace, or for all if that is empty.
	Metrics func(w http.ResponseWriter, r *http.Request, namespace string)
	// Pages serve people, under these paths and without a token.
	Pages map[string]http.Handler
	Log   *slog.Logger
}

type api struct {
	Config
	mux     *http.ServeMux
	openAPI *huma.OpenAPI
	rooms   *rooms
}

// New returns the API's handler.
func New(config Config) http.Handler {
	a := &api{Config: config, mux: http.NewServeMux(), openAPI: newOpenAPI(), rooms: newRooms()}
	a.routeTasks()
	a.routeDefinitions()
	a.routeSchedules()
	a.routeReminders()
	a.routeImports()
	a.routePolicies()
	a.routeTargets()
	a.routeScans()
	a.routeAccess()
	a.routeUsers()
	a.routeServer()
	a.routeLedger()
	a.routeAlerts()
	a.routeHealth()
	a.routeMetrics()

	description := sync.OnceValues(func() ([]byte, error) {
		letRepliesGrow(a.openAPI)
		return a.openAPI.MarshalJSON()
	})
	a.mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, r *http.Request) {
		if body, err := description(); err != nil {
			a.fail(w, r, err)
		} else {
			write(w, http.StatusOK, "application/json", body)
		}
	})
	a.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		writeWord(w, "ok")
	})
	a.mux.HandleFunc("GET /readyz", a.ready)
	for path, handler := range a.Pages {
		a.mux.Handle(path, handler)
	}
	a.mux.HandleFunc("/", a.noRoute)
	return a
}

// ready answers whether this node can take work: its store answers, and it holds its lease.
func (a *api) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), readyWithin)
	defer cancel()
	err := a.DB.Ping(ctx)
	if err == nil && !a.Dispatcher.Member.Lease().Valid() {
		err = store.ErrUnavailable
	}
	if err != nil {
		a.fail(w, r, err)
		return
	}
	writeWord(w, "ready")
}

func (a *api) noRoute(w http.ResponseWriter, r *http.Request) {
	if _, err := a.identify(r, &operation{Right: wire.RightRead, Scoped: true}); err != nil {
		a.fail(w, r, err)
		return
	}
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if _, pattern := a.mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if allowed == nil {
		a.fail(w, r, problem.NotFound("there is no such route; /openapi.json lists them all, and an id in a path is percent-encoded"))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	a.fail(w, r, problem.New(http.StatusMethodNotAllowed, "this path does not take that method; use %s", problem.Choices(allowed)))
}
