// Package scope says which targets and policies a token reaches.
package scope

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// OwnerKind is the kind of those owners of tasks that a scope can name.
const OwnerKind = wire.KindPolicy

// Scope is some of a namespace's targets and policies. A nil one is the whole namespace.
type Scope struct {
	// Targets and Policies give each definition's id by its name. A name keeps its id when it is deleted and made again.
	Targets  map[string]int64 `json:"targets,omitempty"`
	Policies map[string]int64 `json:"policies,omitempty"`
}

func (s *Scope) of(kind wire.Kind) map[string]int64 {
	if kind == wire.KindTarget {
		return s.Targets
	}
	if kind == wire.KindPolicy {
		return s.Policies
	}
	return nil
}

// Has reports whether a definition is in the scope.
func (s *Scope) Has(kind wire.Kind, name string) bool {
	return s == nil || s.of(kind)[name] != 0
}

// HasID is Has for a definition's id.
func (s *Scope) HasID(kind wire.Kind, id int64) bool {
	return s == nil || slices.Contains(s.IDs(kind), id)
}

// Names lists those of a kind in order. The scope must not be nil.
func (s *Scope) Names(kind wire.Kind) []string { return slices.Sorted(maps.Keys(s.of(kind))) }

// IDs lists those of a kind. The scope must not be nil.
func (s *Scope) IDs(kind wire.Kind) []int64 {
	return slices.AppendSeq([]int64{}, maps.Values(s.of(kind)))
}

// Check refuses a request whose field names a definition outside the scope. It answers alike whether or not that exists.
func (s *Scope) Check(kind wire.Kind, name string) error {
	if name == "" || s.Has(kind, name) {
		return nil
	}
	return problem.FieldStatus(http.StatusForbidden, strings.ToLower(string(kind)),
		"%s is outside this token's scope (%s); ask an admin for a token that has it", problem.Quote(name), s.Text())
}

// Text is like: targets: a, b; policies: c.
func (s *Scope) Text() i18n.Text {
	var targets, policies i18n.Text
	if names := s.Names(wire.KindTarget); len(names) > 0 {
		targets = i18n.Say("scope|targets: %s", strings.Join(names, ", "))
	}
	if names := s.Names(wire.KindPolicy); len(names) > 0 {
		policies = i18n.Say("scope|policies: %s", strings.Join(names, ", "))
	}
	return i18n.Join("%s; %s", targets, policies)
}

// English only: this is for logs and the command line.
func (s *Scope) String() string { return s.Text().String() }

// Taken refuses an id that something outside a scope has, and says no more of that.
func Taken(id string) error {
	return problem.FieldStatus(http.StatusConflict, "id",
		"%s is taken by something outside this token's scope; use another id", problem.Quote(id))
}
