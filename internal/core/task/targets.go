package task

import (
	"strings"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
)

// TargetKind is the catalog's kind for targets. It lives here because tasks decide whether one may be deleted.
type TargetKind struct{ target.Kind }

// Applied has an edited target try its failed tasks again at once. It refuses to delete a target that tasks are waiting for,
// and to delete the inbox or change its type.
func (k TargetKind) Applied(tx *store.Tx, before, after *catalog.Definition) error {
	if before == nil {
		return nil
	}
	deleted := after == nil
	if deleted && catalog.IsDerived(before.Name) {
		source := catalog.DerivedFrom(before.Name)
		return problem.Conflict("%s belongs to a %s, and goes when that is deleted",
			before.Text(), i18n.Value(strings.ToLower(string(source.Kind))))
	}
	if before.Name == target.Inbox && (deleted || k.TypeOf(after.Document) != target.Inbox) {
		return problem.Conflict("the target inbox always exists, with the type inbox; give yours another name")
	}
	if !deleted {
		hurryRetries(tx, after.ID)
		return nil
	}
	hasOpenTasks, err := tx.Get(`SELECT task FROM queue WHERE target = $1 LIMIT 1`, store.Args{before.ID}, new(int64))
	if err != nil {
		return err
	}
	if hasOpenTasks {
		return problem.Conflict("%s still has open tasks; let them finish, or withdraw them with: duly task cancel --target %s",
			before.Text(), before.Name)
	}
	return nil
}

// liveTarget finds the target that a request's field names.
func liveTarget(targets *target.Targets, namespace, name string) (*target.Target, error) {
	if t := targets.In(namespace)[name]; t != nil && !t.Deleted {
		return t, nil
	}
	return nil, unknownTarget(name)
}

func unknownTarget(name string) error {
	return problem.Field("target", "there is no target %s; define it with duly apply, or see those that exist with: duly get targets",
		problem.Quote(name))
}
