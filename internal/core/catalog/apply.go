package catalog

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

const maxFileNameBytes = 1024

// errDryRun rolls back a transaction that went well.
// English only: apply catches it, so nobody sees it.
var errDryRun = errors.New("dry run")

// Apply saves documents that name their own kinds, all or none.
// Unless it is forced, a document changes only those values that differ from what its file last said.
func (c *Catalog) Apply(ctx context.Context, actor audit.Actor, request wire.Apply) ([]wire.Applied, error) {
	return c.apply(ctx, actor, request, nil)
}

// ApplyConfig is Apply for the files that a node is started with. modified says when each document's file was last written.
func (c *Catalog) ApplyConfig(ctx context.Context, request wire.Apply, modified []time.Time) ([]wire.Applied, error) {
	return c.apply(ctx, audit.Actor{Namespace: wire.DefaultNamespace, Name: ConfigActor}, request, modified)
}

func checkApply(request wire.Apply) error {
	if len(request.Documents) == 0 {
		return problem.Field("documents", "is empty; give at least one definition")
	}
	if len(request.Files) > 0 && len(request.Files) != len(request.Documents) {
		return problem.Field("files", "must have one name for each document, in the same order; or leave it out")
	}
	for i, file := range request.Files {
		if len(file) > maxFileNameBytes {
			return problem.Field(fmt.Sprintf("files[%d]", i),
				"may be %d bytes at most; give the name without its folder", maxFileNameBytes)
		}
	}
	return nil
}

// apply is given modified only when a node starts.
func (c *Catalog) apply(ctx context.Context, actor audit.Actor, request wire.Apply, modified []time.Time) ([]wire.Applied, error) {
	if err := checkApply(request); err != nil {
		return nil, err
	}
	drafts, err := c.readDrafts(request, modified)
	if err != nil {
		return nil, err
	}
	var applied []wire.Applied
	err = c.transact(ctx, actor, func(w *writer) (err error) {
		applied, err = w.save("", drafts...)
		if err != nil {
			return err
		}
		if request.DryRun {
			return errDryRun
		}
		return nil
	})
	if errors.Is(err, errDryRun) {
		return applied, nil
	}
	return applied, err
}

// readDrafts reads all of a request's documents, so that it can report the faults of all.
func (c *Catalog) readDrafts(request wire.Apply, modified []time.Time) ([]draft, error) {
	drafts := make([]draft, len(request.Documents))
	var faults problem.List
	seen := map[Key]bool{}
	for i, document := range request.Documents {
		d, err := c.readDraft(document, Key{})
		if err == nil && seen[d.Key] {
			err = problem.Field("name", "%s is defined twice; keep one", d.Text())
		}
		seen[d.Key] = true
		d.field = fmt.Sprintf("documents[%d]", i)
		d.origin = fromFile
		d.force = request.Force
		if len(request.Files) > 0 {
			d.file = request.Files[i]
		}
		if modified != nil {
			d.atStart = true
			d.modifiedAt = modified[i].UnixMilli()
		}
		drafts[i] = d
		faults.Add(problem.Under(d.field, err))
	}
	return drafts, faults.Err()
}
