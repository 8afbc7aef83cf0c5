package scan

import (
	"maps"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// maxNamesListed bounds the names that an error lists.
const maxNamesListed = 50

// mention is a field that one of a scan's settings names.
type mention struct {
	setting string
	expr.Field
}

// mentions are the fields that a scan's expressions and templates name.
type mentions struct {
	all []mention
	// ofItem are the fields of item and previous.
	ofItem []mention
	// required are the fields that some item must have. Each path is cut where the scan marks the rest as optional.
	required []mention
	// when is nil for a scan without a condition.
	when *expr.Part
}

func (s *scan) findMentions(settings []field.Compiled) *mentions {
	found := new(mentions)
	if s.when != nil {
		found.when = s.when.Parts()
	}
	for _, setting := range settings {
		for _, named := range setting.Fields() {
			m := mention{setting: setting.Field, Field: named}
			found.all = append(found.all, m)
			if m.Variable == "item" || m.Variable == "previous" {
				found.ofItem = append(found.ofItem, m)
			}
		}
	}
	found.required = requiredParts(found.ofItem)
	return found
}

// requiredParts cuts each path before its first name that any of the mentions marks as optional. It drops the paths that are left empty.
func requiredParts(ofItem []mention) []mention {
	var optional [][]string
	for _, m := range ofItem {
		requiredNames := m.Required
		// Writing item?.x makes x optional. Writing previous?.x only allows for an item that is new.
		if m.Variable == "item" && m.AfterOptional {
			requiredNames = 0
		}
		if requiredNames < len(m.Path) {
			optional = append(optional, m.Path[:requiredNames+1])
		}
	}
	var required []mention
	for _, m := range ofItem {
		for _, path := range optional {
			if startsWith(m.Path, path) {
				m.Path = m.Path[:len(path)-1]
			}
		}
		if len(m.Path) > 0 {
			required = append(required, m)
		}
	}
	return required
}

func startsWith(path, start []string) bool {
	return len(path) >= len(start) && slices.Equal(path[:len(start)], start)
}

// checkOwnNames refuses the names and values that the scan's own document shows to be wrong.
func (s *scan) checkOwnNames() error {
	var r field.Reader
	for _, m := range s.mentions().all {
		var known []string
		switch {
		case m.Variable == "vars":
			known = slices.Sorted(maps.Keys(s.Vars))
		case m.Variable == "judgement" && s.Enrich != nil:
			known = slices.Sorted(maps.Keys(s.Enrich.Fields))
		default:
			continue
		}
		if !slices.Contains(known, m.Path[0]) {
			fault := i18n.Say("names %s, which the scan does not define", m.upToFirstName())
			r.Fail(m.setting, "%s", withSuggestion(fault, m.Path[0], known))
		}
	}
	if s.when == nil {
		return r.Err()
	}
	changes := []string{added, changed, unchanged, deleted, hidden}
	for _, value := range s.when.ComparedWith("change") {
		if text, _ := value.(string); !slices.Contains(changes, text) {
			r.Fail("when", "compares change with %s, which it never is; use %s", expr.Show(value), problem.Choices(changes))
		}
	}
	return r.Err()
}

// upToFirstName writes the start of the mention, such as item.owner for item.owner.email.
func (m mention) upToFirstName() string {
	return expr.Field{Variable: m.Variable, Path: m.Path[:1]}.String()
}

// withSuggestion follows a fault with the name that was probably meant, and with the names that exist.
func withSuggestion(fault i18n.Text, wrong string, names []string) i18n.Text {
	if len(names) == 0 {
		return fault
	}
	list := i18n.Verbatim(strings.Join(names[:min(len(names), maxNamesListed)], ", "))
	if len(names) > maxNamesListed {
		list = i18n.Say("fields|%s and %d more", list, len(names)-maxNamesListed)
	}
	suggestion := i18n.Say("fields|it has: %s", list)
	if nearest := problem.Nearest(wrong, names); nearest != "" {
		suggestion = i18n.Say("fields|did you mean %s? It has: %s", nearest, list)
	}
	return i18n.Join("%s; %s", fault, suggestion)
}
