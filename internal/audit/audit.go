// Package audit keeps the log of who changed what.
package audit

import (
	"context"
	"math"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Actor is who makes a request, and in which namespace.
type Actor struct {
	Namespace string
	Name      string
	// Limited is set for a token of any role but admin. What Duly does by itself is not limited.
	Limited bool
}

// Record logs a change, in the transaction that makes it. It fills in the entry's time and actor.
func Record(tx *store.Tx, actor Actor, entry wire.AuditEntry) {
	tx.Exec(`INSERT INTO audit (namespace, at, actor, action, kind, name, version, detail) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		actor.Namespace, tx.Now(), actor.Name, entry.Action, entry.Kind, entry.Name, entry.Version, entry.Detail)
}

// List returns a namespace's entries, newest first.
func List(ctx context.Context, db *store.DB, namespace string, query wire.AuditQuery, page wire.Page) (wire.List[wire.AuditEntry], error) {
	before := int64(math.MaxInt64)
	size, err := store.ReadPage(page, &before)
	if err != nil {
		return wire.List[wire.AuditEntry]{}, err
	}
	// Each form has an index, so a page costs the same however long the log is.
	picked := `$3 = '' AND $4 = ''`
	if query.Name != "" {
		picked = `($3 = '' OR lower(kind) = lower($3)) AND name = $4`
	} else if query.Kind != "" {
		picked = `lower(kind) = lower($3) AND $4 = ''`
	}
	var ids []int64
	var entries []wire.AuditEntry
	err = db.Read(ctx, func(tx *store.Tx) error {
		return tx.Query(`
			SELECT id, at, actor, action, kind, name, version, detail FROM audit
			WHERE namespace = $1 AND id < $2 AND `+picked+`
			ORDER BY id DESC LIMIT $5`, store.Args{namespace, before, query.Kind, query.Name, size + 1},
			func(row store.Row) error {
				var id, at int64
				var e wire.AuditEntry
				err := row.Scan(&id, &at, &e.Actor, &e.Action, &e.Kind, &e.Name, &e.Version, &e.Detail)
				e.At = wire.UnixMilli(at)
				ids, entries = append(ids, id), append(entries, e)
				return err
			})
	})
	return store.NewList(entries, size, func(i int) int64 { return ids[i] }), err
}
