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
			return problem.Field(fmt.Sprintf("files[%d]", i), "may be %d bytes at most; give the name without its folder", maxFileNameBytes)
		}
	}
	return nil
}

// apply takes modified only at a start.
func (c *Catalog) apply(ctx context.Context, actor audit.Actor, request wire.Apply, modified []time.Time,
) (applied []wire.Applied, err error) {
	if err := checkApply(request); err != nil {
		return nil, err
	}
	drafts := make([]draft, len(request.Documents))
	var faults problem.List
	seen := map[Key]bool{}
	for i, document := range request.Documents {
		d, err := c.readDraft(document, Key{})
		if err == nil && seen[d.Key] {
			err = problem.Field("name", "%s is defined twice; keep one", d.Key)
		}
		seen[d.Key] = true
		d.field, d.origin, d.force = fmt.Sprintf("documents[%d]", i), fromFile, request.Force
		if len(request.Files) > 0 {
			d.file = request.Files[i]
		}
		if modified != nil {
			d.atStart, d.modifiedAt = true, modified[i].UnixMilli()
		}
		drafts[i] = d
		faults.Add(problem.Under(d.field, err))
	}
	if err := faults.Err(); err != nil {
		return nil, err
	}
	err = c.change(ctx, actor, func(w *writer) (err error) {
		if applied, err = w.save("", drafts...); err == nil && request.DryRun {
			return errDryRun
		}
		return err
	})
	if errors.Is(err, errDryRun) {
		return applied, nil
	}
	return applied, err
}
