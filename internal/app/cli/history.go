package cli

import (
	"bytes"
	"context"
	stdjson "encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/wire"
)

// revision is a version of a definition, with what it changed. As JSON it is the definition alone.
type revision struct {
	wire.Definition
	changed string
}

func historyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history KIND NAME",
		Short: "List a definition's versions, and what each changed",
		Example: `
duly history target orders
duly history target orders --json`,
	}
	paging := pagingFlags(cmd)
	a.zoneFlag(cmd)
	return a.onDefinition(cmd, func(ctx context.Context, kind wire.Kind, name string) error {
		return listing[revision]{
			fetch: revisions(func(ctx context.Context, page wire.Page) (wire.List[wire.Definition], error) {
				return a.client().Versions(ctx, kind, name, page)
			}),
			columns: []string{"VERSION", a.zone.heading("SAVED"), "BY", "CHANGED"},
			row: func(r revision) []string {
				return []string{number(r.Version), a.zone.short(r.UpdatedAt), r.UpdatedAs.Label(r.UpdatedBy), r.changed}
			},
			empty: "There are no versions. 'duly get' lists the definitions.",
		}.print(ctx, a, *paging)
	})
}

// revisions compares each version with the one before it, which for the last on a page is on the next.
func revisions(versions pager[wire.Definition]) pager[revision] {
	return func(ctx context.Context, page wire.Page) (wire.List[revision], error) {
		list, err := versions(ctx, page)
		var beyond wire.List[wire.Definition]
		if err == nil && list.Next != "" {
			beyond, err = versions(ctx, wire.Page{Limit: 1, Cursor: list.Next})
		}
		if err != nil {
			return wire.List[revision]{}, err
		}
		all := slices.Concat(list.Items, beyond.Items)
		result := wire.List[revision]{Next: list.Next}
		for i, d := range list.Items {
			r := revision{Definition: d, changed: "(created)"}
			if i+1 < len(all) {
				r.changed = describeChange(all[i+1].Document, d.Document)
			}
			result.Items = append(result.Items, r)
		}
		return result, nil
	}
}

func describeChange(before, after stdjson.RawMessage) string {
	var fields []string
	for _, c := range changesBetween("", before, after) {
		if top, _, _ := strings.Cut(c.field, "."); !slices.Contains(serverFields, top) {
			fields = append(fields, c.field)
		}
	}
	if len(fields) == 0 {
		return "(nothing that is shown; secrets are masked)"
	}
	return strings.Join(fields, ", ")
}

// fieldChange has nil for a value that is left out.
type fieldChange struct {
	field         string
	before, after stdjson.RawMessage
}

// changesBetween lists where two JSON values differ, going into objects but not into lists.
func changesBetween(path string, before, after stdjson.RawMessage) []fieldChange {
	if bytes.Equal(before, after) {
		return nil
	}
	var was, is map[string]stdjson.RawMessage
	if json.Unmarshal(before, &was) != nil || json.Unmarshal(after, &is) != nil {
		return []fieldChange{{strings.TrimPrefix(path, "."), before, after}}
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))
	slices.Sort(keys)
	var changes []fieldChange
	for _, key := range slices.Compact(keys) {
		changes = append(changes, changesBetween(path+"."+key, was[key], is[key])...)
	}
	return changes
}

func auditCommand(a *app) *cobra.Command {
	var query wire.AuditQuery
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Show who changed what, newest first",
		Example: `
duly audit
duly audit --kind target --name orders
duly audit --actor lin --as user`,
		Args: arguments,
	}
	cmd.Flags().StringVar(&query.Kind, "kind", "", "only entries about this `KIND` of thing, such as target or token")
	completeFlag(cmd, "kind", completeChoices(append(kindNames(), "token", "user", "namespace")))
	textFlag(cmd, &query.Name, "name", "only entries about things of this `NAME`")
	textFlag(cmd, &query.Actor, "actor", "only what the token or the user of this `NAME` did")
	textFlag(cmd, &query.As, "as", "only what was done as this `KIND`: user, token, link or contact; token:ID picks one token")
	paging := pagingFlags(cmd)
	a.zoneFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		query.Kind = auditKind(query.Kind)
		return listing[wire.AuditEntry]{
			fetch: func(ctx context.Context, page wire.Page) (wire.List[wire.AuditEntry], error) {
				return a.client().Audit(ctx, query, page)
			},
			columns: []string{a.zone.heading("AT"), "ACTOR", "ACTION", "KIND", "NAME", "VERSION", "DETAIL"},
			row: func(e wire.AuditEntry) []string {
				version := ""
				if e.Version > 0 {
					version = number(e.Version)
				}
				return []string{a.zone.short(e.At), e.As.Label(e.Actor), e.Action, e.Kind, e.Name, version, e.Detail}
			},
			empty: "No entry matches. Changes to definitions, tokens and users appear here; leave out --kind and --name to see them all.",
		}.print(cmd.Context(), a, *paging)
	}
	return cmd
}

// auditKind spells a kind as the log does. The log also covers things that are not definitions.
func auditKind(word string) string {
	if kind, err := parseKind(word); err == nil {
		return string(kind)
	}
	for _, kind := range []string{"Token", "User", "Namespace", "Task"} {
		if strings.EqualFold(word, kind) || strings.EqualFold(word, kind+"s") {
			return kind
		}
	}
	return word
}
