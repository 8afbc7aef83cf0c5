package task

import (
	"context"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Within reports whether a scope reaches the task. A reminder's step goes by its policy, since many policies share a target.
// Any other task goes by its target.
func (r *Record) Within(within *scope.Scope) bool {
	if r.OwnerKind == scope.OwnerKind {
		return within.HasID(scope.OwnerKind, r.Owner)
	}
	return within.HasID(wire.KindTarget, r.Target)
}

// checkScope refuses a filter that names anything outside a scope.
func checkScope(within *scope.Scope, f wire.Filter) error {
	errs := []error{within.Check(wire.KindTarget, f.Target)}
	for _, kind := range wire.OwnerKinds() {
		errs = append(errs, within.Check(kind, *f.NameOf(kind)))
	}
	return problem.Join(errs...)
}

// searchWithin is search for a filter with a scope and no owner. It merges the targets' own tasks with each policy's steps,
// so it reads no index of any other target or policy.
func (f *filter) searchWithin(tx *store.Tx, targets *target.Targets, after Position, limit int) ([]Position, error) {
	own := *f
	own.noSteps = true
	found, err := own.searchIndexes(tx, targets, after, limit)
	if err != nil {
		return nil, err
	}
	for _, policy := range f.scope.IDs(scope.OwnerKind) {
		steps, err := f.ownedBy(policy).searchIndexes(tx, targets, after, limit)
		if err != nil {
			return nil, err
		}
		found = append(found, steps...)
	}
	return earliest(found, limit), nil
}

// withoutSteps narrows a stream to the tasks that no policy owns.
func (s stream) withoutSteps() stream {
	return s.and("(SELECT owner_kind FROM tasks WHERE seq = q.task) <> ?", string(scope.OwnerKind))
}

// accountsWithin returns all the accounts of a scope.
// A step is in both its target's account and its policy's, so the two kinds cannot be added up.
func accountsWithin(within *scope.Scope, namespace string) (accounts, error) {
	switch {
	case len(within.Policies) == 0:
		return accounts{ids: within.IDs(wire.KindTarget)}, nil
	case len(within.Targets) == 0:
		return accounts{ids: within.IDs(scope.OwnerKind), ownerNamespace: namespace}, nil
	}
	return accounts{}, problem.Field("target",
		"is required, or else policy: the ledger counts the two apart, and this token has both (%s)", within.Text())
}

// checkRequest also refuses a target outside the caller's scope.
func (c *Caller) checkRequest(t wire.NewTask, now int64) (request, error) {
	if err := c.Scope.Check(wire.KindTarget, t.Target); err != nil {
		return request{}, err
	}
	return checkRequest(t, now)
}

// GetWithin is Get for a task that a scope reaches. Any other is not found.
func (s *Service) GetWithin(ctx context.Context, namespace string, within *scope.Scope, id string) (task wire.Task, err error) {
	if within == nil || CheckID(id) != nil {
		return s.Get(ctx, namespace, id)
	}
	err = s.db.Read(ctx, func(tx *store.Tx) error {
		found, err := LoadByIDs(tx, namespace, []string{id})
		if err != nil {
			return err
		}
		if len(found) == 0 || !found[0].Within(within) {
			return notFound(id)
		}
		v, err := s.view(tx)
		if err != nil {
			return err
		}
		task, err = v.showByID(namespace, id)
		return err
	})
	return task, err
}
