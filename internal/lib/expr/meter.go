package expr

import (
	"reflect"
	"slices"
	"time"

	"github.com/expr-lang/expr/ast"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

const (
	maxSteps = 100_000
	// maxRunTime stops loops whose every step is costly, such as a search of a large payload.
	// It is generous, since a busy node must not fail an expression that an idle one would not.
	maxRunTime = 10 * time.Second
	// maxMadeBytes bounds all the values that one evaluation makes. The language counts only some of them.
	maxMadeBytes = 8 << 20
	itemBytes    = 16

	stepName = "$step"
	madeName = "$made"
)

var (
	errLoops  = i18n.Errorf("the expression loops too much; simplify it")
	errMemory = i18n.Errorf("the expression makes too much data; simplify it")
)

// metering rewrites an expression so that each turn of a loop, and each value that it makes, passes through a meter.
type metering struct{}

func (metering) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.PredicateNode:
		passThrough(stepName, &n.Node)
	case *ast.BinaryNode:
		if n.Operator == "+" || n.Operator == ".." {
			passThrough(madeName, node)
		}
	case *ast.BuiltinNode:
		if n.Name == "concat" { // it can be given one long list many times
			for i := range n.Arguments {
				passThrough(madeName, &n.Arguments[i])
			}
		}
		passThrough(madeName, node)
	case *ast.ArrayNode:
		// A list of literals is made once, as the expression is compiled.
		if slices.ContainsFunc(n.Nodes, isComputed) {
			passThrough(madeName, node)
		}
	case *ast.CallNode, *ast.MapNode:
		passThrough(madeName, node)
	}
}

func isComputed(node ast.Node) bool {
	_, isLiteral := literalOf(node)
	return !isLiteral
}

func passThrough(function string, node *ast.Node) {
	call := &ast.CallNode{Callee: &ast.IdentifierNode{Value: function}, Arguments: []ast.Node{*node}}
	call.SetLocation((*node).Location())
	*node = call
}

// meter counts what one evaluation has used. It stops one by a panic, which the language turns into the evaluation's error.
// A hook that returned the error would be called by reflection, which is many times slower.
type meter struct {
	started time.Time
	steps   int
	room    int
}

func (m *meter) step(value any) any {
	if m.steps == 0 {
		m.started = time.Now()
	}
	m.steps++
	if m.steps > maxSteps || time.Since(m.started) > maxRunTime {
		panic(errLoops)
	}
	return value
}

func (m *meter) made(value any) any {
	m.weigh(reflect.ValueOf(value))
	if m.room < 0 {
		panic(errMemory)
	}
	return value
}

// weigh counts a shared part each time it occurs, since printing or comparing the value would too.
func (m *meter) weigh(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		m.weigh(v.Elem())
	case reflect.String:
		m.room -= v.Len()
	case reflect.Slice, reflect.Array:
		m.room -= itemBytes * v.Len()
		for i := 0; i < v.Len() && m.room >= 0; i++ {
			m.weigh(v.Index(i))
		}
	case reflect.Map:
		m.room -= itemBytes * v.Len()
		for member := v.MapRange(); m.room >= 0 && member.Next(); {
			m.weigh(member.Key())
			m.weigh(member.Value())
		}
	default:
	}
}
