package expr

import (
	"time"

	"github.com/expr-lang/expr/vm/runtime"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

func (op operation) compute(left, right any, zone *time.Location) (any, error) {
	if (isMoment(left) && isCount(right)) || (isCount(left) && isMoment(right)) {
		return nil, i18n.Errorf(`%s cannot join a time and a number; if the number is Unix seconds write now.Unix() - item.column > 1800, `+
			`or now.UnixMilli() for milliseconds; if it is a length of time write it as duration("30m")`, op.operator)
	}
	if op.operator == "+" {
		return add(left, right, zone)
	}
	return subtract(left, right, zone)
}

func isMoment(value any) bool {
	switch value.(type) {
	case time.Time, Date:
		return true
	}
	return false
}

func isCount(value any) bool {
	switch value.(type) {
	case int, int64, uint64, float64:
		return true
	}
	return false
}

func add(left, right any, zone *time.Location) (any, error) {
	if _, isLength := left.(time.Duration); isLength {
		left, right = right, left
	}
	if length, isLength := right.(time.Duration); isLength {
		if date, isDate := AsDate(left); isDate {
			return date.OrIn(zone).plus(length)
		}
	}
	_, leftIsText := left.(string)
	_, rightIsText := right.(string)
	if date, isDate := left.(Date); isDate && rightIsText {
		left = date.String()
	}
	if date, isDate := right.(Date); isDate && leftIsText {
		right = date.String()
	}
	return runtime.Add(left, right), nil
}

func subtract(left, right any, zone *time.Location) (any, error) {
	from, leftIsDate := AsDate(left)
	taken, rightIsDate := AsDate(right)
	length, rightIsLength := right.(time.Duration)
	_, leftIsTime := left.(time.Time)
	_, rightIsTime := right.(time.Time)
	var err error
	switch {
	case leftIsDate && rightIsDate:
		return from.inUTC().Sub(taken.inUTC()), nil
	case leftIsDate && rightIsLength:
		return from.OrIn(zone).plus(-length)
	case leftIsDate && rightIsTime:
		left, err = from.OrIn(zone).start()
	case leftIsTime && rightIsDate:
		right, err = taken.OrIn(zone).start()
	}
	if err != nil {
		return nil, err
	}
	return runtime.Subtract(left, right), nil
}
