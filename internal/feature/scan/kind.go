package scan

import (
	"cmp"
	"maps"
	"reflect"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/schema"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// TargetType is the type of the target that each scan has for its runs.
const TargetType = "scan"

const (
	// overtime is what a run has, beyond its budget and one time-out, to finish its page and make its digests.
	overtime = 10 * time.Minute
	// maxShards is the most shards that a schedule may have.
	maxShards = 256
)

// Kind is the catalog's kind for scans.
type Kind struct {
	Sources *source.Kind
	Targets target.Kind
	// Scans gives the time and the parameters that are needed to ask a query for its columns.
	Scans *Service
}

// Check is part of catalog.Kind.
func (Kind) Check(namespace string, document, _ []byte) ([]byte, []catalog.Reference, error) {
	s := compile(&catalog.Definition{Namespace: namespace, Document: document})
	if s.unusable != nil {
		return nil, nil, s.unusable
	}
	if err := s.checkUnused(); err != nil {
		return nil, nil, err
	}
	if err := s.checkPeople(); err != nil {
		return nil, nil, err
	}
	checked, err := strictjson.Merge(s.Spec)
	if err != nil {
		return nil, nil, err
	}
	return checked, s.references(checked), nil
}

// Show is part of catalog.Kind.
func (Kind) Show(document []byte) ([]byte, error) { return document, nil }

// Applied checks a scan against the definitions that it uses, and keeps the target of its runs up to date.
func (k Kind) Applied(tx *store.Tx, before, after *catalog.Definition) error {
	d := cmp.Or(after, before)
	runsKey := catalog.Key{Kind: wire.KindTarget, Name: d.Derived()}
	if after == nil {
		runs, err := catalog.Find(tx, d.Namespace, runsKey)
		if err != nil {
			return err
		}
		return removeRunsTarget(tx, before, runs)
	}
	s := compile(after)
	if err := k.checkReferents(tx, s, before); err != nil {
		return err
	}
	// A run that fails is not retried, unless its schedule says so. The next run goes on from where it stopped.
	document, err := strictjson.Merge(map[string]string{"type": TargetType}, target.Spec{
		Concurrency: new(maxShards),
		Timeout:     wire.DurationOf(s.timeBudget + s.Query.Timeout + s.pace + overtime),
		Retry:       target.RetrySpec{Attempts: new(1)},
	})
	if err != nil {
		return err
	}
	tx.Exec(`INSERT INTO scans (id, runs) VALUES ($1, 0) {on conflict ignore}`, s.ID)
	return catalog.Derive(tx, s.Namespace, runsKey, document)
}

// checkReferents checks a scan against its source, its schedules, its contacts and its channel. before is nil for a new scan.
func (k Kind) checkReferents(tx *store.Tx, s *scan, before *catalog.Definition) error {
	from, err := s.findSource(tx)
	if err != nil {
		return err
	}
	if err := k.checkSource(s, from); err != nil {
		return err
	}
	if err := k.checkZone(tx, s, before, from); err != nil {
		return err
	}
	if err := s.checkContacts(tx); err != nil {
		return err
	}
	return k.checkChannel(tx, s)
}

func (s *scan) findSource(tx *store.Tx) (*catalog.Definition, error) {
	return catalog.FindLive(tx, s.Namespace, catalog.Key{Kind: wire.KindSource, Name: s.Source})
}

// DependsOn implements catalog.Dependant.
func (Kind) DependsOn() wire.Kind { return wire.KindSource }

// Fits implements catalog.Dependant.
func (k Kind) Fits(_ *store.Tx, d, referent *catalog.Definition) error {
	if s := compile(d); s.unusable == nil {
		return k.checkSource(s, referent)
	}
	return nil
}

func (k Kind) checkSource(s *scan, from *catalog.Definition) error {
	opened, err := k.Sources.Open(from)
	if err != nil {
		return problem.Field("source", "cannot be used: %s", err)
	}
	defer opened.Close()
	reader, err := s.readerOf(opened)
	if err != nil {
		return err
	}
	if s.TuningSpec.Timeout != "" && reader.Traits().Local {
		return problem.Field("timeout", "bounds a statement or a request, and reading files makes neither; bound the run with budget.time")
	}
	return nil
}

// boundReader is a scan's reader, with the opened source that it belongs to.
type boundReader struct {
	source.Reader
	opened *source.Opened
}

// readerOf returns the scan's reader of a source. It is kept until the source is opened anew.
func (s *scan) readerOf(opened *source.Opened) (*boundReader, error) {
	if cached := s.reader.Load(); cached != nil && cached.opened == opened {
		return cached, nil
	}
	reader, err := opened.Reader(s.unquotedQuery())
	if err != nil {
		return nil, err
	}
	traits := reader.Traits()
	readsOnlyChanges := traits.Incremental && s.fullEvery == 0
	if readsOnlyChanges && (traits.Timed || s.dependsOnTime()) {
		return nil, problem.Field("changes.full_every",
			"is required, since the rule depends on the time, and an item that nobody touches would never be read again; try 1d")
	}
	bound := &boundReader{Reader: reader, opened: opened}
	s.reader.Store(bound)
	return bound, nil
}

// Schema is part of catalog.Kind.
func (Kind) Schema(registry schema.Registry, header map[string]*schema.Schema) *schema.Schema {
	header["status"] = catalog.StatusSchema[wire.ScanStatus](registry)
	// The query's PageSize and Timeout are not in the document, but huma lets them hide the fields of TuningSpec that are.
	maps.Copy(header, schema.FromType(registry, reflect.TypeFor[TuningSpec]()).Properties)
	return catalog.StructSchema[Spec](registry, header)
}

// Status implements catalog.Reporter.
func (Kind) Status(tx *store.Tx, d *catalog.Definition) (any, error) {
	status, _, err := compile(d).status(tx)
	return status, err
}
