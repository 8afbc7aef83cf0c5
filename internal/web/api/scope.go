package api

import (
	"net/http"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/auth"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/wire"
)

// identify returns who is calling, if they may make an operation.
func (a *api) identify(r *http.Request, op *operation) (auth.Identity, error) {
	if op.Scoped {
		return a.Auth.AuthorizeScoped(r.Context(), bearerToken(r), namespaceOf(r), op.Right)
	}
	return a.Auth.Authorize(r.Context(), bearerToken(r), namespaceOf(r), op.Right)
}

// checkPath answers for a definition outside the scope as for one that does not exist.
func (op *operation) checkPath(c *call) error {
	if op.PathKind == "" || c.Scope.Has(op.PathKind, c.name) {
		return nil
	}
	return catalog.Missing(catalog.Key{Kind: op.PathKind, Name: c.name})
}

// English only: the OpenAPI document is for programmers.
func (op *operation) describeScope() string {
	if op.Scoped {
		return "A scoped token may call it, within its scope."
	}
	return "A scoped token is refused."
}

// statusWithin keeps the nodes, which every namespace sees, and what concerns a scope's own targets and policies.
func statusWithin(within *scope.Scope, status wire.Status) wire.Status {
	if within == nil {
		return status
	}
	status.Targets = slices.DeleteFunc(status.Targets, func(t wire.TargetStatus) bool { return !within.Has(wire.KindTarget, t.Name) })
	status.Warnings = slices.DeleteFunc(status.Warnings, func(w wire.Warning) bool { return !within.Has(w.Kind, w.Name) })
	status.Alerts = slices.DeleteFunc(status.Alerts, func(f wire.Firing) bool {
		return !within.Has(wire.Kind(f.Subject.Kind), f.Subject.Name)
	})
	for i := range status.Alerts {
		status.Alerts[i].ToldVia, status.Alerts[i].Untold = "", "" // they name the alert's routes
	}
	return status
}
