package audit

import (
	"context"
	"math"
	"regexp"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// List returns a namespace's entries, newest first.
func List(ctx context.Context, db *store.DB, namespace string, query wire.AuditQuery, page wire.Page) (wire.List[wire.AuditEntry], error) {
	before := int64(math.MaxInt64)
	size, err := store.ReadPage(page, &before)
	if err != nil {
		return wire.List[wire.AuditEntry]{}, err
	}
	actedAs, err := patternOf(query.As)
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
	if query.Actor != "" {
		picked += ` AND actor = $6`
	} else {
		picked += ` AND $6 = ''`
	}
	var ids []int64
	var entries []wire.AuditEntry
	err = db.Read(ctx, func(tx *store.Tx) error {
		return tx.Query(`
			SELECT id, at, actor, action, kind, name, version, detail, acted_as FROM audit
			WHERE namespace = $1 AND id < $2 AND acted_as LIKE $7 AND `+picked+`
			ORDER BY id DESC LIMIT $5`, store.Args{namespace, before, query.Kind, query.Name, size + 1, query.Actor, actedAs},
			func(row store.Row) error {
				var id, at int64
				var e wire.AuditEntry
				var as string
				var detail i18n.Text
				err := row.Scan(&id, &at, &e.Actor, &e.Action, &e.Kind, &e.Name, &e.Version, &detail, &as)
				e.Detail, e.DetailCode = i18n.Reader(ctx).Words(detail), string(detail.Code())
				e.At, e.As = wire.UnixMilli(at), decodeActing(as)
				ids, entries = append(ids, id), append(entries, e)
				return err
			})
	})
	return store.NewList(entries, size, func(i int) int64 { return ids[i] }), err
}

var actingFilter = regexp.MustCompile(`^(?:(user|token|link|contact)|token:(?:[0-9a-f-]*([0-9a-f]{8})|(env)))$`)

// patternOf turns a query's As into a pattern for LIKE.
func patternOf(as string) (string, error) {
	parts := actingFilter.FindStringSubmatch(as)
	switch {
	case as == "":
		return "%", nil
	case parts == nil:
		return "", problem.Field("as", "must be user, token, link, contact, or token:ID with a token's id")
	case parts[1] != "":
		return as + ":%", nil
	}
	return "token:" + parts[2] + parts[3] + ":%", nil
}

// WhoMade names whoever made a version of a definition by an action, and says when. found is false if another action made it.
func WhoMade(tx *store.Tx, namespace string, made Entry) (label string, at wire.Time, found bool, err error) {
	var by, as string
	var ms int64
	found, err = tx.Get(`SELECT actor, acted_as, at FROM audit WHERE namespace = $1 AND name = $2 AND kind = $3 AND version = $4 AND action = $5`,
		store.Args{namespace, made.Name, made.Kind, made.Version, made.Action}, &by, &as, &ms)
	return decodeActing(as).Label(by), wire.UnixMilli(ms), found, err
}

// LastDeletion says who last deleted a definition. It is nil if nobody has.
func LastDeletion(tx *store.Tx, namespace string, kind wire.Kind, name string) (*wire.Deletion, error) {
	var by, as string
	var at int64
	found, err := tx.Get(`SELECT actor, acted_as, at FROM audit WHERE namespace = $1 AND name = $2 AND kind = $3 AND action = 'delete' ORDER BY id DESC LIMIT 1`,
		store.Args{namespace, name, string(kind)}, &by, &as, &at)
	if !found {
		return nil, err
	}
	return &wire.Deletion{By: by, As: decodeActing(as), At: wire.UnixMilli(at)}, err
}
