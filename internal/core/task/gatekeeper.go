package task

import (
	"context"
	"strings"

	"github.com/duly-scheduler/duly/internal/store"
)

// checkEdit lets a task's owner refuse a caller's edit.
func (all owners) checkEdit(r *Record, payload []byte) error {
	if gatekeeper, ok := all[r.OwnerKind].(Gatekeeper); ok {
		return gatekeeper.CheckEdit(r, payload)
	}
	return nil
}

// checkReplacement lets an owner refuse a PUT of its task, with a remedy.
// Otherwise the caller would only be told that the id is one that Duly derives.
func (s *Service) checkReplacement(ctx context.Context, call Call) error {
	if !strings.HasPrefix(call.ID, DerivedPrefix) {
		return nil
	}
	if err := CheckID(call.ID); err != nil {
		return err
	}
	return s.db.Read(ctx, func(tx *store.Tx) error {
		found, err := LoadByIDs(tx, call.Namespace, []string{call.ID})
		if err != nil {
			return err
		}
		if len(found) == 0 || !found[0].Within(call.Scope) {
			return nil
		}
		return s.owners.checkEdit(found[0], found[0].Payload)
	})
}
