package audit

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"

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
	actedAs, err := actingPattern(query.As)
	if err != nil {
		return wire.List[wire.AuditEntry]{}, err
	}
	var ids []int64
	var entries []wire.AuditEntry
	err = db.Read(ctx, func(tx *store.Tx) error {
		return tx.Query(`
			SELECT id, at, actor, action, kind, name, version, detail, acted_as FROM audit
			WHERE namespace = $1 AND id < $2 AND acted_as LIKE $7 AND `+conditionOf(query)+`
			ORDER BY id DESC LIMIT $5`,
			store.Args{namespace, before, query.Kind, query.Name, size + 1, query.Actor, actedAs},
			func(row store.Row) error {
				id, entry, err := scanEntry(row, i18n.Reader(ctx))
				if err != nil {
					return err
				}
				ids = append(ids, id)
				entries = append(entries, entry)
				return nil
			})
	})
	if err != nil {
		return wire.List[wire.AuditEntry]{}, err
	}
	return store.NewList(entries, size, func(i int) int64 { return ids[i] }), nil
}

// conditionOf filters by kind ($3), name ($4) and actor ($6). Each form has an index, so a page costs the same however long the log is.
// A filter that is not given is compared with the empty string, so that every form takes the same arguments.
func conditionOf(query wire.AuditQuery) string {
	var condition string
	switch {
	case query.Name != "":
		condition = `($3 = '' OR lower(kind) = lower($3)) AND name = $4`
	case query.Kind != "":
		condition = `lower(kind) = lower($3) AND $4 = ''`
	default:
		condition = `$3 = '' AND $4 = ''`
	}
	if query.Actor != "" {
		return condition + ` AND actor = $6`
	}
	return condition + ` AND $6 = ''`
}

func scanEntry(row store.Row, language i18n.Language) (id int64, entry wire.AuditEntry, err error) {
	var at int64
	var detail i18n.Text
	var actedAs string
	err = row.Scan(&id, &at, &entry.Actor, &entry.Action, &entry.Kind, &entry.Name, &entry.Version, &detail, &actedAs)
	if err != nil {
		return 0, wire.AuditEntry{}, err
	}
	entry.At = wire.UnixMilli(at)
	entry.As = decodeActing(actedAs)
	entry.Detail = language.Words(detail)
	entry.DetailCode = string(detail.Code())
	return id, entry, nil
}

// tokenFilter matches token:ID. Records keep only the last 8 characters of an id, and env for the configured token.
var tokenFilter = regexp.MustCompile(`^token:(?:[0-9a-f-]*([0-9a-f]{8})|(env))$`)

// actingPattern turns a query's As into a pattern for LIKE.
func actingPattern(as string) (string, error) {
	if as == "" {
		return "%", nil
	}
	if slices.Contains(wire.ActorKinds(), wire.ActorKind(as)) {
		return as + ":%", nil
	}
	match := tokenFilter.FindStringSubmatch(as)
	if match == nil {
		return "", problem.Field("as", "must be user, token, link, contact, or token:ID with a token's id")
	}
	return "token:" + cmp.Or(match[1], match[2]) + ":%", nil
}

// WhoMade names whoever made a version of a definition by an action, and says when. found is false if another action made it.
func WhoMade(tx *store.Tx, namespace string, made Entry) (label i18n.Text, at wire.Time, found bool, err error) {
	var actor, actedAs string
	var millis int64
	found, err = tx.Get(`
		SELECT actor, acted_as, at FROM audit
		WHERE namespace = $1 AND name = $2 AND kind = $3 AND version = $4 AND action = $5`,
		store.Args{namespace, made.Name, made.Kind, made.Version, made.Action}, &actor, &actedAs, &millis)
	if err != nil || !found {
		return i18n.Text{}, wire.Time{}, false, err
	}
	return Label(actor, decodeActing(actedAs)), wire.UnixMilli(millis), true, nil
}

// LastDeletion says who last deleted a definition. It is nil if nobody has.
func LastDeletion(tx *store.Tx, namespace string, kind wire.Kind, name string) (*wire.Deletion, error) {
	var actor, actedAs string
	var at int64
	found, err := tx.Get(`
		SELECT actor, acted_as, at FROM audit
		WHERE namespace = $1 AND name = $2 AND kind = $3 AND action = 'delete'
		ORDER BY id DESC LIMIT 1`,
		store.Args{namespace, name, string(kind)}, &actor, &actedAs, &at)
	if err != nil || !found {
		return nil, err
	}
	return &wire.Deletion{By: actor, As: decodeActing(actedAs), At: wire.UnixMilli(at)}, nil
}
