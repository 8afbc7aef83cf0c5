package expr

import (
	"slices"
	"time"

	lang "github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
)

const (
	compareName = "$compare"
	computeName = "$compute"
	truthName   = "$truth"
	instantName = "$instant"
	orderName   = "$order"
)

// operators rewrites an expression so that its operators know dates, and the numbers that databases keep flags as.
// It runs after every other patcher, so they see the expression as it was written.
type operators struct {
	// hasToday says that the variable today is there to give its zone to dates that have none.
	hasToday bool
	// takesFlags says that a whole number can be a condition.
	takesFlags bool
	// strict says that values of different kinds may not be compared, as in a rule over items.
	// In a reply or a payload a field's type may vary, as in an error that is false or an object.
	strict   bool
	literals literals
}

func operatorsFor(variables []string) operators {
	overItems := slices.Contains(variables, "item")
	return operators{hasToday: slices.Contains(variables, "today"), takesFlags: overItems, strict: overItems, literals: literals{}}
}

// operatorFunctions are what the rewritten expression calls.
// Each is declared to give any, or the language would not report the mistakes in its arguments.
func operatorFunctions() []lang.Option {
	return []lang.Option{
		lang.Function(compareName, func(args ...any) (any, error) {
			op := args[0].(operation)
			if order, isPlain := orderOfPlain(args[1], args[2]); isPlain && op.operator != "in" {
				return op.accepts(order), nil
			}
			return op.compare(args[1], args[2], zoneOf(args[3]))
		}, new(func(any, any, any, any) any)),
		lang.Function(computeName, func(args ...any) (any, error) {
			return args[0].(operation).compute(args[1], args[2], zoneOf(args[3]))
		}, new(func(any, any, any, any) any)),
		lang.Function(truthName, func(args ...any) (any, error) { return truthOf(args[0]), nil }, new(func(any) any)),
		lang.Function(orderName, func(args ...any) (any, error) { return orderOf(args[0]), nil }, new(func(any) any)),
		lang.Function(instantName, func(args ...any) (any, error) { return instantOf(args[0], zoneOf(args[1])) }, new(func(any, any) any)),
	}
}

func zoneOf(today any) *time.Location {
	date, _ := today.(Date)
	return date.zone
}

func (o operators) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.BinaryNode:
		o.visitBinary(node, n)
	case *ast.UnaryNode:
		if n.Operator == "!" || n.Operator == "not" {
			o.asCondition(&n.Node)
		}
	case *ast.ConditionalNode:
		o.asCondition(&n.Cond)
	case *ast.BuiltinNode:
		o.visitBuiltin(n)
	case *ast.CallNode:
		if callsTimeMethod(n) {
			replaceWithCall(&n.Arguments[0], instantName, n.Arguments[0], o.today())
		}
	}
}

func (o operators) visitBinary(node *ast.Node, n *ast.BinaryNode) {
	function := compareName
	switch n.Operator {
	case "&&", "||", "and", "or":
		o.asCondition(&n.Left)
		o.asCondition(&n.Right)
		return
	case "+", "-":
		function = computeName
	case "==", "!=", "<", "<=", ">", ">=", "in":
	default:
		return
	}
	// The language knows what to do with types that it can tell beforehand, and refuses the wrong ones at once.
	if isKnown(n.Left) && isKnown(n.Right) && n.Operator != "in" {
		return
	}
	op := operation{
		operator:     n.Operator,
		leftIsClock:  readsClock(n.Left),
		rightIsClock: readsClock(n.Right),
		takesFlags:   o.takesFlags,
		strict:       o.strict,
		literals:     o.literals.note(n),
	}
	replaceWithCall(node, function, &ast.ConstantNode{Value: op}, n.Left, n.Right, o.today())
}

func (o operators) visitBuiltin(n *ast.BuiltinNode) {
	// Only sortBy can be told how dates are ordered.
	if n.Name == "sort" && o.hasToday && len(n.Arguments) > 0 {
		n.Name = "sortBy"
		n.Arguments = slices.Insert(n.Arguments, 1, ast.Node(&ast.PredicateNode{Node: &ast.PointerNode{}}))
	}
	if len(n.Arguments) < 2 {
		return
	}
	predicate, isPredicate := n.Arguments[1].(*ast.PredicateNode)
	if !isPredicate {
		return
	}
	switch n.Name {
	case "all", "none", "any", "one", "filter", "count", "find", "findIndex", "findLast", "findLastIndex":
		o.asCondition(&predicate.Node)
	case "sortBy":
		replaceWithCall(&predicate.Node, orderName, predicate.Node)
	}
}

func (o operators) asCondition(node *ast.Node) {
	if o.takesFlags && !isKnown(*node) {
		replaceWithCall(node, truthName, *node)
	}
}

func (o operators) today() ast.Node {
	if o.hasToday {
		return &ast.IdentifierNode{Value: "today"}
	}
	return &ast.NilNode{}
}

// isKnown reports whether a node is a number, a text or a boolean whatever the variables hold.
func isKnown(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.IntegerNode, *ast.FloatNode, *ast.StringNode, *ast.BoolNode:
		return true
	case *ast.BinaryNode:
		return (node.Operator == "&&" || node.Operator == "||") && isKnown(node.Left) && isKnown(node.Right)
	case *ast.CallNode:
		callee, isNamed := node.Callee.(*ast.IdentifierNode)
		return isNamed && callee.Value == compareName
	}
	return false
}

// callsTimeMethod reports whether a call is of a time's method that takes another time.
func callsTimeMethod(call *ast.CallNode) bool {
	member, isMember := call.Callee.(*ast.MemberNode)
	if !isMember || len(call.Arguments) != 1 {
		return false
	}
	name, isName := member.Property.(*ast.StringNode)
	return isName && slices.Contains([]string{"Before", "After", "Equal", "Compare", "Sub"}, name.Value)
}

// readsClock reports whether a part of an expression is worked out from now, as a scan's vars may be too.
func readsClock(node ast.Node) bool {
	return ast.Find(node, func(part ast.Node) bool {
		identifier, isIdentifier := part.(*ast.IdentifierNode)
		return isIdentifier && (identifier.Value == "now" || identifier.Value == "vars")
	}) != nil
}

func replaceWithCall(node *ast.Node, function string, arguments ...ast.Node) {
	call := &ast.CallNode{Callee: &ast.IdentifierNode{Value: function}, Arguments: arguments}
	call.SetLocation((*node).Location())
	*node = call
}

// truthOf reads a whole number as SQL does: anything but 0 is true. Other values are left as they are.
func truthOf(value any) any {
	if whole, isWhole := value.(int); isWhole {
		return whole != 0
	}
	return value
}

// orderOf is what a value is sorted by.
func orderOf(value any) any {
	if date, isDate := value.(Date); isDate {
		return date.inUTC()
	}
	return value
}

// instantOf is the start of a date. Other values are left as they are.
func instantOf(value any, zone *time.Location) (any, error) {
	if date, isDate := value.(Date); isDate {
		return date.OrIn(zone).start()
	}
	return value, nil
}

// operation is one operator in an expression.
type operation struct {
	operator string
	// A side that is worked out from now is compared with the start of a date: a day has come from its first moment.
	// Any other time is compared as the day on which it falls.
	leftIsClock, rightIsClock bool
	takesFlags, strict        bool
	// literals are all that the expression tests this operand against.
	literals *[]any
}
