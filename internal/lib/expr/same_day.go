package expr

import (
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

// PicksDay reports that the condition, which may be nil, holds only where something equals a day.
// days are the variables that name one, such as today or vars.tomorrow.
func (e *Expression) PicksDay(days []string) bool {
	return e != nil && picksDay(e.tree(), days)
}

// IsDay reports that the template, which may be nil, gives one of the days, or a day at a fixed distance from it.
func (t *Template) IsDay(days []string) bool {
	if t == nil || len(t.expressions) != 1 || t.texts[0] != "" || t.texts[1] != "" {
		return false
	}
	return isDay(t.expressions[0].tree(), days)
}

func (e *Expression) tree() ast.Node {
	tree, err := parser.Parse(e.source())
	if err != nil { // it has been compiled, so it parses
		return nil
	}
	return tree.Node
}

func picksDay(node ast.Node, days []string) bool {
	binary, isBinary := node.(*ast.BinaryNode)
	if !isBinary {
		return false
	}
	switch binary.Operator {
	case "&&", "and":
		return picksDay(binary.Left, days) || picksDay(binary.Right, days)
	case "||", "or":
		return picksDay(binary.Left, days) && picksDay(binary.Right, days)
	case "==":
		return isDay(binary.Left, days) != isDay(binary.Right, days)
	case "in":
		return isDay(binary.Left, days)
	}
	return false
}

// isDay leaves out a part of a day, such as its year, which is the same from one day to the next.
func isDay(node ast.Node, days []string) bool {
	switch node := unchained(node).(type) {
	case *ast.IdentifierNode, *ast.MemberNode:
		return slices.Contains(days, node.String())
	case *ast.BinaryNode:
		return (node.Operator == "+" || node.Operator == "-") && isDay(node.Left, days) && isDuration(node.Right)
	case *ast.BuiltinNode:
		return (node.Name == "date" || node.Name == "string") && len(node.Arguments) > 0 && isDay(node.Arguments[0], days)
	case *ast.CallNode:
		method, isMethod := node.Callee.(*ast.MemberNode)
		if !isMethod || !isDay(method.Node, days) {
			return false
		}
		name := method.Property.String()
		formatsDay := name == `"Format"` && len(node.Arguments) == 1 && isDayLayout(node.Arguments[0])
		return name == `"AddDate"` || name == `"String"` || formatsDay
	}
	return false
}

func isDuration(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.BuiltinNode:
		return node.Name == "duration"
	case *ast.CallNode:
		return node.Callee.String() == "param"
	}
	return false
}

func isDayLayout(node ast.Node) bool {
	layout, isText := node.(*ast.StringNode)
	return isText && slices.Contains([]string{"2006-01-02", "20060102", "2006/01/02"}, layout.Value)
}
