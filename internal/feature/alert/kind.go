package alert

import (
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/schema"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Kind is the catalog's kind for alerts.
type Kind struct{ Targets target.Kind }

// Check is part of catalog.Kind.
func (Kind) Check(namespace string, document, _ []byte) ([]byte, []catalog.Reference, error) {
	r := compile(&catalog.Definition{Namespace: namespace, Document: document})
	if r.unusable != nil {
		return nil, nil, r.unusable
	}
	references := r.routeReferences()
	if r.scope.Name != "" {
		references = append(references, catalog.Reference{Field: fieldOf(r.scope), Key: r.scope})
	}
	checked, err := strictjson.Merge(r.Spec)
	return checked, references, err
}

func (r *rule) routeReferences() []catalog.Reference {
	var references []catalog.Reference
	if r.Via != "" {
		references = append(references, catalog.Reference{Field: "via", Key: catalog.Key{Kind: wire.KindTarget, Name: r.Via}})
	}
	if r.Fallback != "" {
		references = append(references, catalog.Reference{Field: "fallback", Key: catalog.Key{Kind: wire.KindTarget, Name: r.Fallback}})
	}
	return references
}

// Show is part of catalog.Kind.
func (Kind) Show(document []byte) ([]byte, error) { return document, nil }

// Applied checks what depends on the alert's name and on its routes. An alert that is deleted, or changes its metric, loses its firings.
func (k Kind) Applied(tx *store.Tx, before, after *catalog.Definition) error {
	if after == nil {
		deleteBoard(tx, before)
		return nil
	}
	r := compile(after)
	if r.Metric == "" && r.Name != DefaultName {
		return problem.Field("metric", "is required; give %s. To route every alert, name this one %s",
			problem.Choices(wire.Metrics()), DefaultName)
	}
	if r.Metric == "" && r.Pause != nil {
		return problem.Field("metric", "is required while the alert is paused; resume it first")
	}
	for _, route := range r.routeReferences() {
		d, err := catalog.FindLive(tx, r.Namespace, route.Key)
		if err != nil {
			return err
		}
		if err := k.Fits(tx, after, d); err != nil {
			return err
		}
	}
	if before != nil && compile(before).Metric != r.Metric {
		deleteBoard(tx, before)
	}
	return nil
}

// DependsOn implements catalog.Dependant.
func (Kind) DependsOn() wire.Kind { return wire.KindTarget }

// Fits implements catalog.Dependant: a route must carry messages.
func (k Kind) Fits(_ *store.Tx, d, referent *catalog.Definition) error {
	for _, route := range compile(d).routeReferences() {
		if route.Key != referent.Key {
			continue
		}
		if t := k.Targets.Compile(referent); !t.CarriesMessages() {
			return problem.Field(route.Field, "%s has the type %s, which carries no messages; name a channel or an http target",
				route.Text(), t.Type)
		}
	}
	return nil
}

// Switched implements catalog.Pausable. An alert that is turned off stops firing, and tells nobody that it has cleared.
func (Kind) Switched(tx *store.Tx, d *catalog.Definition, _ *wire.Pause) error {
	if d.Pause == nil {
		return nil
	}
	if compile(d).Metric == "" {
		return problem.Field("paused", "does nothing to an alert that has no metric; pause the others one by one")
	}
	deleteBoard(tx, d)
	return nil
}

// Schema is part of catalog.Kind.
func (Kind) Schema(registry schema.Registry, header map[string]*schema.Schema) *schema.Schema {
	header["status"] = catalog.StatusSchema[wire.AlertStatus](registry)
	return catalog.StructSchema[Spec](registry, header)
}

// Status implements catalog.Reporter.
func (Kind) Status(tx *store.Tx, d *catalog.Definition) (any, error) {
	b, err := loadBoard(tx, d)
	if err != nil {
		return nil, err
	}
	return wire.AlertStatus{Firing: len(b.firing())}, nil
}
