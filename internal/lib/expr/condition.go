package expr

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

// Part is a condition, taken apart at its && and ||.
type Part struct {
	// Source is the part as one would write it.
	Source string
	whole  *Expression
	// left and right are nil unless the part is two that are joined. isAnd says by which operator.
	left, right *Part
	isAnd       bool
	// fields and operands are those of a part that is not joined.
	fields   []Field
	operands []*Expression
}

// Clause is a part of a condition that is false.
type Clause struct {
	Source   string
	Operands []Operand
}

// Operand is one side of a comparison, or a field that a clause reads.
type Operand struct {
	Source string
	Value  any
}

// Parts takes a condition apart. That compiles each part, so keep the answer.
func (e *Expression) Parts() *Part {
	if tree, err := parser.Parse(e.source()); err == nil {
		if part, err := e.partOf(tree.Node); err == nil {
			return part
		}
	}
	return &Part{Source: e.source(), whole: e, fields: e.Fields()}
}

func (e *Expression) partOf(node ast.Node) (*Part, error) {
	part := &Part{Source: sourceOf(node)}
	var err error
	part.whole, err = Compile(part.Source, e.variables)
	if err != nil {
		return nil, err
	}
	joined, isBinary := node.(*ast.BinaryNode)
	if !isBinary || !slices.Contains([]string{"&&", "and", "||", "or"}, joined.Operator) {
		part.fields = part.whole.Fields()
		part.operands = e.operandsOf(node, part.fields)
		return part, nil
	}
	part.isAnd = joined.Operator == "&&" || joined.Operator == "and"
	part.left, err = e.partOf(joined.Left)
	if err != nil {
		return nil, err
	}
	part.right, err = e.partOf(joined.Right)
	if err != nil {
		return nil, err
	}
	return part, nil
}

// sourceOf writes a node. The parser turns a not in b into not (a in b), which this undoes.
func sourceOf(node ast.Node) string {
	if negation, ok := node.(*ast.UnaryNode); ok && negation.Operator == "not" {
		if inner, ok := negation.Node.(*ast.BinaryNode); ok && inner.Operator == "in" {
			if _, isField := inner.Left.(*ast.MemberNode); isField {
				// English only: these are operators of the language.
				return strings.Replace(inner.String(), inner.Left.String()+" in ", inner.Left.String()+" not in ", 1)
			}
		}
	}
	return node.String()
}

// operandsOf gives the sides of a comparison that are not constant, and of anything else the fields that it names.
func (e *Expression) operandsOf(node ast.Node, fields []Field) (operands []*Expression) {
	if negation, ok := node.(*ast.UnaryNode); ok {
		node = negation.Node
	}
	var sources []string
	if comparison, ok := node.(*ast.BinaryNode); ok && comparison.Operator != "??" {
		sources = []string{comparison.Left.String(), comparison.Right.String()}
	} else {
		for _, field := range fields {
			sources = append(sources, field.String())
		}
	}
	for i, source := range sources {
		operand, err := Compile(source, e.variables)
		if err == nil && operand.Uses(e.variables...) && slices.Index(sources, source) == i {
			operands = append(operands, operand)
		}
	}
	return operands
}

// String writes the field as an expression.
func (f Field) String() string {
	var node ast.Node = &ast.IdentifierNode{Value: f.Variable}
	for _, name := range f.Path {
		node = &ast.MemberNode{Node: node, Property: &ast.StringNode{Value: name}}
	}
	return node.String()
}

// False lists the clauses that make the condition false. One that fails is left out: it was guarded by one that is false.
func (p *Part) False(vars Vars) []Clause {
	holds, err := p.whole.Holds(vars)
	if holds || err != nil {
		return nil
	}
	if p.left != nil {
		return append(p.left.False(vars), p.right.False(vars)...)
	}
	clause := Clause{Source: p.Source}
	for _, operand := range p.operands {
		if value, err := operand.Value(vars); err == nil {
			clause.Operands = append(clause.Operands, Operand{Source: operand.source(), Value: value})
		}
	}
	return []Clause{clause}
}

// Reached lists the fields of the parts that an evaluation gets to.
func (p *Part) Reached(vars Vars) []Field {
	if p.left == nil {
		return p.fields
	}
	reached := p.left.Reached(vars)
	if holds, err := p.left.whole.Holds(vars); err != nil || holds != p.isAnd {
		return reached
	}
	return slices.Concat(reached, p.right.Reached(vars))
}
