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

// admit comes before any check, whose faults could tell an editor which secrets exist.
func (w *writer) admit(r *revision) error {
	if w.actor.Limited && !r.Kind.Editable() {
		return needsAdmin("save " + r.Kind.Collection())
	}
	return nil
}

// permit judges a change against the version that it really replaces.
func (w *writer) permit(name wire.Kind, before, after *Definition) error {
	if kind, ok := w.kinds[name].(Reserver); ok && w.actor.Limited {
		if deed := kind.Reserved(before.document(), after.document()); !deed.IsZero() {
			return needsAdmin(deed.TODO())
		}
	}
	return nil
}

func needsAdmin(deed string) error {
	return problem.New(http.StatusForbidden, "only an admin may %s; use a token with the role admin", deed)
}

func (d *Definition) document() []byte {
	if d == nil {
		return nil
	}
	return d.Document
}
