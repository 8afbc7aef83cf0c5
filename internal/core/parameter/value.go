package parameter

import (
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

const maxTextBytes = 4 << 10

type valueType string

const (
	duration valueType = "duration"
	integer  valueType = "integer"
	number   valueType = "number"
	text     valueType = "text"
	boolean  valueType = "boolean"
)

var (
	types   = []valueType{duration, integer, number, text, boolean}
	aliases = map[valueType]valueType{"int": integer, "string": text, "bool": boolean}
)

// parse returns a value as expressions see it, or nil and a fault.
func (t valueType) parse(given jsontext.Value) (any, error) {
	switch t {
	case duration:
		written, ok := unquote(given)
		if !ok {
			return nil, i18n.Errorf("must be a duration with its unit, such as 90s or 30m")
		}
		d, err := timeparse.Duration(written)
		if err != nil {
			return nil, err
		}
		return d, nil
	case integer:
		if n, err := strconv.Atoi(string(given)); err == nil {
			return n, nil
		}
		return nil, i18n.Errorf("must be a whole number of ordinary size, without quotes")
	case number:
		if n, err := strconv.ParseFloat(string(given), 64); err == nil {
			return n, nil
		}
		return nil, i18n.Errorf("must be a number of ordinary size, without quotes")
	case boolean:
		if kind := given.Kind(); kind == 't' || kind == 'f' {
			return kind == 't', nil
		}
		return nil, i18n.Errorf("must be true or false")
	default:
		written, ok := unquote(given)
		if ok && len(written) <= maxTextBytes && !strings.Contains(written, "\x00") {
			return written, nil
		}
		return nil, i18n.Errorf("must be text of %d KiB at most, in quotes and without NUL", maxTextBytes>>10)
	}
}

// show writes a value for a message.
func (t valueType) show(given jsontext.Value) string {
	written, quoted := unquote(given)
	switch {
	case !quoted:
		return string(given)
	case t == text:
		return problem.Quote(written)
	}
	return written
}

func unquote(given jsontext.Value) (written string, isString bool) {
	if given.Kind() != '"' {
		return "", false
	}
	err := json.Unmarshal(given, &written)
	return written, err == nil
}

// less orders two values of one type. It is false if either is nil.
func less(a, b any) bool {
	return lessAs[time.Duration](a, b) || lessAs[int](a, b) || lessAs[float64](a, b)
}

func lessAs[T time.Duration | int | float64](a, b any) bool {
	x, isX := a.(T)
	y, isY := b.(T)
	return isX && isY && x < y
}
