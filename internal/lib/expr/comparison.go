package expr

import (
	"cmp"
	"reflect"
	"time"

	"github.com/expr-lang/expr/vm/runtime"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// maxStrangers bounds the members of another kind that in looks into, since each costs a pass over the list.
const maxStrangers = 16

// orderOfPlain is the short way for what most rows compare: two texts, two whole numbers or two times.
func orderOfPlain(left, right any) (order int, isPlain bool) {
	switch left := left.(type) {
	case string:
		right, isText := right.(string)
		return cmp.Compare(left, right), isText
	case int:
		right, isWhole := right.(int)
		return cmp.Compare(left, right), isWhole
	case time.Time:
		right, isTime := right.(time.Time)
		return left.Compare(right), isTime
	}
	return 0, false
}

// accepts reports whether the operator holds between two values in this order.
func (op operation) accepts(order int) bool {
	switch op.operator {
	case "==":
		return order == 0
	case "!=":
		return order != 0
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0
	}
	return order >= 0
}

func (op operation) compare(left, right any, zone *time.Location) (bool, error) {
	switch op.operator {
	case "==":
		return op.equal(left, right, zone)
	case "!=":
		same, err := op.equal(left, right, zone)
		return !same, err
	case "in":
		return op.contains(right, left, zone)
	}
	if left == nil || right == nil {
		return false, i18n.Errorf("one side of %s has no value; test for that first, as in x != nil && x %s y", op.operator, op.operator)
	}
	left, right, err := op.alike(left, right, zone)
	if err != nil {
		return false, err
	}
	if differInKind(left, right) {
		return false, i18n.Errorf("%s and %s cannot be compared with %s; give both sides the same type",
			withKind(left), withKind(right), op.operator)
	}
	switch op.operator {
	case "<":
		return runtime.Less(left, right), nil
	case "<=":
		return runtime.LessOrEqual(left, right), nil
	case ">":
		return runtime.More(left, right), nil
	}
	return runtime.MoreOrEqual(left, right), nil
}

func (op operation) equal(left, right any, zone *time.Location) (bool, error) {
	same, sameKind, err := op.match(left, right, zone)
	if err != nil || sameKind {
		return same, err
	}
	return false, op.mismatch(left, right, *op.literals)
}

// match reports whether two values are equal, and whether they could have been.
func (op operation) match(left, right any, zone *time.Location) (same, sameKind bool, err error) {
	if order, isPlain := orderOfPlain(left, right); isPlain {
		return order == 0, true, nil
	}
	// A time equals the date on which it falls, even if it is now.
	op.leftIsClock, op.rightIsClock = false, false
	left, right, err = op.alike(left, right, zone)
	if err != nil || differInKind(left, right) {
		return false, false, err
	}
	return runtime.Equal(left, right), true, nil
}

func (op operation) contains(list, value any, zone *time.Location) (bool, error) {
	members := reflect.ValueOf(list)
	if members.Kind() != reflect.Slice {
		if date, isDate := value.(Date); isDate {
			value = date.String()
		}
		return runtime.In(value, list), nil
	}
	var strangers []any
	for i := range members.Len() {
		member := members.Index(i).Interface()
		same, sameKind, err := op.match(value, member, zone)
		if same || err != nil {
			return same, err
		}
		if !sameKind && len(strangers) < maxStrangers {
			strangers = append(strangers, member)
		}
	}
	all, _ := list.([]any)
	for _, stranger := range strangers {
		if err := op.mismatch(value, stranger, all); err != nil {
			return false, err
		}
	}
	return false, nil
}

// alike turns two values into ones that the language can compare, where they mean the same kind of thing.
func (op operation) alike(left, right any, zone *time.Location) (any, any, error) {
	if date, isDate := dateBeside(left, right, zone); isDate {
		return alikeToDate(date, right, op.rightIsClock)
	}
	if date, isDate := dateBeside(right, left, zone); isDate {
		right, left, err := alikeToDate(date, left, op.leftIsClock)
		return left, right, err
	}
	_, leftIsBool := left.(bool)
	_, rightIsBool := right.(bool)
	if op.takesFlags && (leftIsBool || rightIsBool) {
		return truthOf(left), truthOf(right), nil
	}
	left, right = alikeNumbers(left, right)
	return timeBeside(left, right, zone), timeBeside(right, left, zone), nil
}

// dateBeside takes a value for a date if it is one, or is the text of one beside a time.
func dateBeside(value, other any, zone *time.Location) (_ Date, isDate bool) {
	switch value := value.(type) {
	case Date:
		return value.OrIn(zone), true
	case string:
		if _, besideTime := other.(time.Time); besideTime {
			return ParseDate(value, zone)
		}
	}
	return Date{}, false
}

// alikeToDate gives two times that compare as a date and another value do. What is no date or time is left as it is.
func alikeToDate(date Date, other any, otherIsClock bool) (any, any, error) {
	switch other := other.(type) {
	case Date:
		return date.inUTC(), other.inUTC(), nil
	case time.Time:
		if otherIsClock {
			start, err := date.start()
			return start, other, err
		}
		otherDay, err := date.dayOf(other)
		return date.inUTC(), otherDay.inUTC(), err
	case string:
		if otherDay, isDate := date.dayOfText(other); isDate {
			return date.inUTC(), otherDay.inUTC(), nil
		}
	}
	return date, other, nil
}
