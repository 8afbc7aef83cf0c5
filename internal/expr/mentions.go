package expr

import (
	"slices"

	"github.com/expr-lang/expr/ast"
)

// spelled gathers what an expression spells out.
type spelled struct{ identifiers, strings []string }

func (n *spelled) Visit(node *ast.Node) {
	switch node := (*node).(type) {
	case *ast.IdentifierNode:
		n.identifiers = append(n.identifiers, node.Value)
	case *ast.StringNode:
		n.strings = append(n.strings, node.Value)
	}
}

func (e *Expression) spelled() (n spelled) {
	if e != nil {
		root := e.program.Node()
		ast.Walk(&root, &n)
	}
	return n
}

// Strings lists the expression's string literals and the members that it names. A nil expression has none.
func (e *Expression) Strings() []string { return e.spelled().strings }

// Mentions reports whether the expression, which may be nil, names any of the variables.
func (e *Expression) Mentions(variables ...string) bool {
	return slices.ContainsFunc(e.spelled().identifiers, func(name string) bool { return slices.Contains(variables, name) })
}

// Mentions reports whether the template, which may be nil, names any of the variables.
func (t *Template) Mentions(variables ...string) bool {
	return t != nil && slices.ContainsFunc(t.expressions, func(e *Expression) bool { return e.Mentions(variables...) })
}
