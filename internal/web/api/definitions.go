package api

import (
	"encoding/json"
	"net/http"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

func (a *api) routeDefinitions() {
	for _, kind := range wire.Kinds() {
		a.routeKind(kind)
	}
	route(a, wire.OpApply, func(c *call, _ none, body wire.Apply) (wire.ApplyResult, error) {
		applied, err := a.Catalog.Apply(c.ctx, c.Actor, body)
		return wire.ApplyResult{Items: applied}, err
	})
	route(a, wire.OpListAudit, func(c *call, query wire.AuditEntriesQuery, _ none) (wire.List[wire.AuditEntry], error) {
		return audit.List(c.ctx, a.DB, c.Namespace, query.AuditQuery, query.Page)
	})
}

func (a *api) routeKind(kind wire.Kind) {
	registry := a.openAPI.Components.Schemas
	registry.Map()[string(kind)] = catalog.Schema(kind, a.Kinds[kind], registry)
	key := func(c *call) catalog.Key { return catalog.Key{Kind: kind, Name: c.name} }

	route(a, wire.OpListDefinitions(kind), func(c *call, page wire.Page, _ none) (wire.List[wire.Definition], error) {
		if c.Scope != nil {
			return a.Catalog.ListAmong(c.ctx, c.Namespace, kind, c.Scope.Names(kind), page)
		}
		return a.Catalog.List(c.ctx, c.Namespace, kind, page)
	})
	route(a, wire.OpGetDefinition(kind), func(c *call, query wire.VersionQuery, _ none) (wire.Definition, error) {
		if query.Version != 0 {
			return a.Catalog.GetVersion(c.ctx, c.Namespace, key(c), query.Version)
		}
		return a.Catalog.Get(c.ctx, c.Namespace, key(c))
	})
	route(a, wire.OpSaveDefinition(kind), func(c *call, _ none, body wire.Document) (wire.Definition, error) {
		if absent := c.request.Header.Get("If-None-Match"); absent == "*" && c.ifVersion == 0 {
			c.ifVersion = catalog.Absent
		} else if absent != "" {
			return wire.Definition{}, problem.FieldStatus(http.StatusBadRequest, "If-None-Match", "must be *, and without If-Match")
		}
		saved, effect, err := a.Catalog.Save(c.ctx, c.Actor, key(c), body.RawMessage, c.ifVersion)
		c.created(effect == wire.Created)
		return saved, err
	})
	switch kind {
	case wire.KindScan:
		route(a, wire.OpDeleteScan, a.deleteScan)
	case wire.KindContact:
		route(a, wire.OpDeleteContact, a.deleteContact)
	default:
		route(a, wire.OpDeleteDefinition(kind), func(c *call, _, _ none) (none, error) {
			return none{}, a.Catalog.Delete(c.ctx, c.Actor, key(c), c.ifVersion)
		})
	}
	route(a, wire.OpListVersions(kind), func(c *call, page wire.Page, _ none) (wire.List[wire.Definition], error) {
		return a.Catalog.Versions(c.ctx, c.Namespace, key(c), page)
	})
	route(a, wire.OpRollback(kind), func(c *call, _ none, body wire.Rollback) (wire.Definition, error) {
		return a.Catalog.Rollback(c.ctx, c.Actor, key(c), body.Version, c.ifVersion)
	})
	route(a, wire.OpGetSchema(kind), func(*call, none, none) (json.RawMessage, error) {
		return catalog.JSONSchema(kind, a.Kinds[kind])
	})

	if _, ok := a.Kinds[kind].(catalog.Pausable); !ok {
		return
	}
	route(a, wire.OpPause(kind), func(c *call, _ none, body wire.PauseRequest) (wire.Definition, error) {
		return a.Catalog.Pause(c.ctx, c.Actor, key(c), body.Reason)
	})
	route(a, wire.OpResume(kind), func(c *call, _ none, body wire.PauseRequest) (wire.Definition, error) {
		return a.Catalog.Resume(c.ctx, c.Actor, key(c), body.Reason)
	})
}

func (a *api) deleteContact(c *call, query wire.ContactDeletion, _ none) (done wire.ReleasedReminders, err error) {
	if query != (wire.ContactDeletion{}) {
		c.status = http.StatusOK
	}
	key := catalog.Key{Kind: wire.KindContact, Name: c.name}
	err = a.Catalog.DeleteAfter(c.ctx, c.Actor, key, c.ifVersion, func(tx *store.Tx) (err error) {
		done, err = a.Reminders.RemoveContact(tx, c.Actor, c.name, query)
		return err
	})
	return done, err
}
