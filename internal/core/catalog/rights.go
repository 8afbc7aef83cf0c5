package catalog

import (
	"net/http"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// Reserver is an Editable Kind that keeps some changes for admins.
type Reserver interface {
	// Reserved compares two checked documents, of which one may be nil. If the change is one for an admin,
	// it completes the sentence "only an admin may"; otherwise it returns nothing.
	Reserved(before, after []byte) i18n.Text
}

// checkKindAllowed comes before the document is checked, since its faults could tell an editor which secrets exist.
func (w *writer) checkKindAllowed(p *pendingSave) error {
	if w.actor.Limited && !p.Kind.Editable() {
		return needsAdmin(i18n.Say("right|save %s", plural(p.Kind)))
	}
	return nil
}

// checkChangeAllowed refuses an editor a change that the kind keeps for admins. before is the version that is really replaced.
func (w *writer) checkChangeAllowed(name wire.Kind, before, after *Definition) error {
	kind, hasReserved := w.kinds[name].(Reserver)
	if !hasReserved || !w.actor.Limited {
		return nil
	}
	if action := kind.Reserved(before.document(), after.document()); !action.IsZero() {
		return needsAdmin(action)
	}
	return nil
}

func needsAdmin(action i18n.Text) error {
	return problem.New(http.StatusForbidden, "only an admin may %s; use a token with the role admin", action)
}
