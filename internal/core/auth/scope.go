package auth

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// checkUnscoped refuses a token that has a scope. It is for calls that cannot be kept within one.
func (i Identity) checkUnscoped() error {
	if i.Scope == nil {
		return nil
	}
	return problem.New(http.StatusForbidden,
		"this call reaches beyond the token's scope (%s); use a token without a scope", i.Scope.Text())
}

// findScope returns the scope that a new token asks for, or nil if it asks for none.
func findScope(tx *store.Tx, namespace string, request wire.NewToken) (*scope.Scope, error) {
	switch {
	case request.Targets == nil && request.Policies == nil:
		return nil, nil
	case request.Role == wire.Admin:
		return nil, problem.Field("role", "an admin makes tokens, so no scope could hold one; choose viewer, producer or operator")
	case request.Role == wire.Editor:
		return nil, problem.Field("role", "an editor changes definitions, which no scoped token may; choose viewer, producer or operator")
	}
	targets, targetsErr := findDefinitions(tx, namespace, wire.KindTarget, request.Targets)
	policies, policiesErr := findDefinitions(tx, namespace, wire.KindPolicy, request.Policies)
	if err := problem.Join(targetsErr, policiesErr); err != nil {
		return nil, err
	}
	return &scope.Scope{Targets: targets, Policies: policies}, nil
}

// findDefinitions gives the id of each name.
func findDefinitions(tx *store.Tx, namespace string, kind wire.Kind, names []string) (map[string]int64, error) {
	field := kind.Collection()
	if names != nil && len(names) == 0 {
		return nil, problem.Field(field, "is empty; name at least one, or leave it out")
	}
	if len(names) > wire.MaxScopeNames {
		return nil, problem.Field(field, "has more than %d names; give the token a namespace of its own instead", wire.MaxScopeNames)
	}
	existing, err := definitionIDs(tx, namespace, kind)
	if err != nil {
		return nil, err
	}
	var faults problem.List
	found := map[string]int64{}
	for i, name := range names {
		id, exists := existing[name]
		if !exists {
			faults.Add(problem.Field(fmt.Sprintf("%s[%d]", field, i),
				"there is no %s %s; define it first, or see those that exist with: duly get %s",
				i18n.Value(strings.ToLower(string(kind))), problem.Quote(name), field))
		}
		found[name] = id
	}
	return found, faults.Err()
}

// definitionIDs gives the id of every definition of a kind, by name.
// It leaves out names with a colon. Those are scans' own targets, whose tasks are the scans' runs.
func definitionIDs(tx *store.Tx, namespace string, kind wire.Kind) (map[string]int64, error) {
	ids := map[string]int64{}
	err := tx.Query(`SELECT name, id FROM definitions WHERE namespace = $1 AND kind = $2 AND NOT deleted AND name NOT LIKE '%:%'`,
		store.Args{namespace, string(kind)}, func(row store.Row) error {
			var name string
			var id int64
			if err := row.Scan(&name, &id); err != nil {
				return err
			}
			ids[name] = id
			return nil
		})
	return ids, err
}

// encodeScope gives a token's scope as it is stored. No scope is the empty string.
func encodeScope(within *scope.Scope) string {
	if within == nil {
		return ""
	}
	text, _ := json.Marshal(within, json.Deterministic(true)) // cannot fail
	return string(text)
}

func decodeScope(text string) (*scope.Scope, error) {
	if text == "" {
		return nil, nil
	}
	within := new(scope.Scope)
	if err := json.Unmarshal([]byte(text), within); err != nil {
		return nil, err
	}
	return within, nil
}

func showScope(token *wire.Token, within *scope.Scope) {
	if within != nil {
		token.Targets = within.Names(wire.KindTarget)
		token.Policies = within.Names(wire.KindPolicy)
	}
}
