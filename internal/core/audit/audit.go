// Package audit keeps the log of who changed what.
package audit

import (
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Actor is who makes a request, and in which namespace.
type Actor struct {
	Namespace string
	Name      string
	// As is zero for Duly itself.
	As wire.Acting
	// Limited is set for a token of any role but admin. What Duly does by itself is not limited.
	Limited bool
	// Scope is nil unless the token has one.
	Scope *scope.Scope
}

// Entry is a change to log.
type Entry struct {
	Action, Kind, Name string
	Version            int64
	Detail             i18n.Text
}

// Record logs a change, in the transaction that makes it.
func Record(tx *store.Tx, actor Actor, entry Entry) {
	tx.Exec(`
		INSERT INTO audit (namespace, at, actor, action, kind, name, version, detail, acted_as)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		actor.Namespace, tx.Now(), actor.Name, entry.Action, entry.Kind, entry.Name, entry.Version, entry.Detail, encodeActing(actor.As))
}

// Changed is the detail of an entry that only names the fields which were changed.
func Changed(fields []string) i18n.Text {
	return i18n.Say("audit|changed %s", strings.Join(fields, ", "))
}
