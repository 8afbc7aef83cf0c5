package expr

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"time"

	"github.com/expr-lang/expr/ast"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/plain"
)

// kind is a sort of value. Values of two kinds are never equal.
type kind int

const (
	kindText kind = iota
	kindNumber
	kindBoolean
	kindTime
	kindDate
	kindDuration
	kindList
	kindObject
)

var kindPhrases = [...]i18n.Phrase{
	kindText:     "kind|the text %s",
	kindNumber:   "kind|the number %s",
	kindBoolean:  "kind|the boolean %s",
	kindTime:     "kind|the time %s",
	kindDate:     "kind|the date %s",
	kindDuration: "kind|the duration %s",
	kindList:     "kind|the list %s",
	kindObject:   "kind|the object %s",
}

// withKind shows a value that is not nil after its kind, as in: the number 3.
func withKind(value any) i18n.Text { return i18n.Say(kindPhrases[kindOf(value)], Show(value)) }

// kindOf takes a value that is not nil.
func kindOf(value any) kind {
	switch value.(type) {
	case string:
		return kindText
	case bool:
		return kindBoolean
	case int, float64, json.Number:
		return kindNumber
	case time.Time:
		return kindTime
	case Date:
		return kindDate
	case time.Duration:
		return kindDuration
	}
	// Methods give numbers of other types, such as that of Weekday.
	switch v := reflect.ValueOf(value); {
	case v.CanInt(), v.CanUint(), v.CanFloat():
		return kindNumber
	case v.Kind() == reflect.Slice:
		return kindList
	}
	return kindObject
}

// Show writes a value for a message: as JSON, and shortened if it is long.
func Show(value any) string {
	const most = 120
	text, err := ToJSON(value)
	if err != nil {
		return "…"
	}
	return plain.Shorten(string(text), most)
}

// differInKind reports whether two values can never be equal. Anything may be nil.
func differInKind(left, right any) bool {
	return left != nil && right != nil && kindOf(left) != kindOf(right)
}

// areTwins reports whether two values are the same but for quotes, as 0 and "0" are.
func areTwins(left, right any) bool {
	if !differInKind(left, right) {
		return false
	}
	if text, isText := left.(string); isText {
		return text == Show(right)
	}
	text, isText := right.(string)
	return isText && text == Show(left)
}

// mismatch is the error for two values of different kinds, or nil if they may pass as unequal.
// others are what else the expression tests the same thing against: one that gives both 0 and "0" knows that the type varies.
func (op operation) mismatch(left, right any, others []any) error {
	if !op.strict && !areTwins(left, right) {
		return nil
	}
	if hasTwins(others, left) || hasTwins(others, right) {
		return nil
	}
	remedy := i18n.Say("compare it with a value of its own type")
	switch kinds := []kind{kindOf(left), kindOf(right)}; {
	case slices.Contains(kinds, kindText) && slices.Contains(kinds, kindNumber):
		remedy = i18n.Say("add or remove the quotes, or convert one side with string() or int()")
	case slices.Contains(kinds, kindList):
		remedy = i18n.Say("to look for a value in a list, write VALUE in LIST")
	case slices.Contains(kinds, kindText) && (slices.Contains(kinds, kindTime) || slices.Contains(kinds, kindDate)):
		remedy = i18n.Say(`write a date as "2027-03-01" and a time as "2027-03-01 09:00", and test for none with nil`)
	}
	return i18n.Errorf("%s and %s can never be equal; %s", withKind(left), withKind(right), remedy)
}

// hasTwins reports whether a list has a value both with quotes and without.
func hasTwins(list []any, value any) bool {
	isSame := func(other any) bool { return other != nil && !differInKind(other, value) && Show(other) == Show(value) }
	isTwin := func(other any) bool { return areTwins(other, value) }
	return slices.ContainsFunc(list, isSame) && slices.ContainsFunc(list, isTwin)
}

// literals has what one expression tests each of its operands against, by the operand's source.
type literals map[string]*[]any

// note takes a comparison, and returns the list of its operand, which grows until the whole expression has been seen.
func (l literals) note(n *ast.BinaryNode) *[]any {
	operand := n.Left
	value, isLiteral := literalOf(n.Right)
	if !isLiteral {
		operand = n.Right
		value, isLiteral = literalOf(n.Left)
	}
	if !isLiteral || (n.Operator != "==" && n.Operator != "!=") {
		return new([]any)
	}
	source := operand.String()
	if l[source] == nil {
		l[source] = new([]any)
	}
	*l[source] = append(*l[source], value)
	return l[source]
}

func literalOf(node ast.Node) (value any, isLiteral bool) {
	switch node := node.(type) {
	case *ast.IntegerNode:
		return node.Value, true
	case *ast.FloatNode:
		return node.Value, true
	case *ast.StringNode:
		return node.Value, true
	case *ast.BoolNode:
		return node.Value, true
	case *ast.UnaryNode:
		if whole, isWhole := node.Node.(*ast.IntegerNode); isWhole && node.Operator == "-" {
			return -whole.Value, true
		}
	}
	return nil, false
}

// alikeNumbers gives two numbers that the language compares as these two do by value. Other values are left as they are.
func alikeNumbers(left, right any) (any, any) {
	if left == nil || right == nil || kindOf(left) != kindNumber || kindOf(right) != kindNumber {
		return left, right
	}
	_, leftIsWhole := left.(int)
	_, rightIsWhole := right.(int)
	if (leftIsWhole && rightIsWhole) || (fitsFloat(left) && fitsFloat(right)) {
		return left, right
	}
	exactLeft := exactly(left)
	exactRight := exactly(right)
	if exactLeft == nil || exactRight == nil {
		return left, right
	}
	return exactLeft.Cmp(exactRight), 0
}

func fitsFloat(number any) bool {
	switch number := number.(type) {
	case float64:
		return true
	case int:
		return -1<<53 <= number && number <= 1<<53
	}
	return false
}

// exactly reads a number by its decimal digits, so that the float 0.1 equals the decimal 0.10. It gives nil for NaN.
func exactly(number any) *big.Float {
	// This is room for 300 digits, and bounds the work on a number such as 1e999999.
	const precision = 1024
	digits := fmt.Sprint(number)
	if v := reflect.ValueOf(number); v.CanInt() {
		digits = fmt.Sprint(v.Int())
	} else if v.CanFloat() && math.IsNaN(v.Float()) {
		return nil
	}
	exact, _, err := big.ParseFloat(digits, 10, precision, big.ToNearestEven)
	if err != nil {
		return nil
	}
	return exact
}

// timeBeside reads the text of a time that is compared with one. Other values are left as they are.
func timeBeside(value, other any, zone *time.Location) any {
	text, isText := value.(string)
	if _, besideTime := other.(time.Time); !isText || !besideTime {
		return value
	}
	t, err := Time(text, zone)
	if err != nil {
		return value
	}
	return t
}
