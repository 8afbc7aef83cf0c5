package expr

import (
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// spelled gathers what an expression spells out.
type spelled struct {
	identifiers, strings []string
	// declared are the names that let gives.
	declared []string
	// compared has the literals that each variable is tested against.
	compared map[string][]any
}

func (n *spelled) Visit(node *ast.Node) {
	switch node := (*node).(type) {
	case *ast.IdentifierNode:
		n.identifiers = append(n.identifiers, node.Value)
	case *ast.StringNode:
		n.strings = append(n.strings, node.Value)
	case *ast.VariableDeclaratorNode:
		n.declared = append(n.declared, node.Name)
	case *ast.BinaryNode:
		n.noteComparison(node)
	}
}

// checkNames refuses an unknown name. Once a tree has been patched, the language no longer reports one among a call's arguments.
func (n *spelled) checkNames(variables []string, callable conf.FunctionsTable) error {
	for _, name := range n.identifiers {
		if name != "$env" && callable[name] == nil && !slices.Contains(variables, name) && !slices.Contains(n.declared, name) {
			return unknownName(name).Err()
		}
	}
	return nil
}

func unknownName(name string) i18n.Text { return i18n.Say("unknown name %s", name) }

// Strings lists the expression's string literals and the members that it names. A nil expression has none.
func (e *Expression) Strings() []string {
	if e == nil {
		return nil
	}
	return e.strings
}

// Uses reports whether the expression, which may be nil, reads any of the variables.
func (e *Expression) Uses(variables ...string) bool {
	return e != nil && slices.ContainsFunc(e.identifiers, func(name string) bool {
		return name == "$env" || slices.Contains(variables, name)
	})
}

// Uses reports whether the template, which may be nil, reads any of the variables.
func (t *Template) Uses(variables ...string) bool {
	return t != nil && slices.ContainsFunc(t.expressions, func(e *Expression) bool { return e.Uses(variables...) })
}

// Uses reports whether the document, which may be nil, reads any of the variables.
func (d *Document) Uses(variables ...string) bool {
	return d != nil && slices.ContainsFunc(d.templates, func(t *Template) bool { return t.Uses(variables...) })
}
