package api

import (
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// queryFields finds a struct's fields by their query tags.
func queryFields(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		if name := field.Tag.Get("query"); name != "" {
			fields[name] = field
		}
	}
	return fields
}

// decodeQuery refuses what it does not know: a misspelt filter that was ignored would match everything.
func decodeQuery(raw string, fields map[string]reflect.StructField, into any) error {
	if raw == "" {
		return nil
	}
	query, err := url.ParseQuery(raw)
	if err != nil {
		return problem.New(http.StatusBadRequest, "the query cannot be read; percent-encode its values")
	}
	for name, values := range query {
		field, known := fields[name]
		if !known && len(fields) == 0 {
			return problem.New(http.StatusBadRequest, "%s is not a known parameter; this call takes none", problem.Quote(name))
		} else if !known {
			choices := problem.Choices(slices.Sorted(maps.Keys(fields)))
			return problem.New(http.StatusBadRequest, "%s is not a known parameter; use %s", problem.Quote(name), choices)
		}
		if err := setParameter(reflect.ValueOf(into).Elem().FieldByIndex(field.Index), name, values); err != nil {
			return err
		}
	}
	return nil
}

// unescapedOffset matches a time whose + has been read as a space.
var unescapedOffset = regexp.MustCompile(`^(\d{4}-\d\d-\d\dT[\d:.]+) (\d\d:\d\d)$`)

func setParameter(field reflect.Value, name string, values []string) error {
	if err := checkText(name, strings.Join(values, " ")); err != nil {
		return err
	}
	switch {
	case field.Kind() == reflect.Slice:
		field.Set(reflect.ValueOf(values).Convert(field.Type()))
	case len(values) > 1:
		return problem.Field(name, "is given more than once; keep one")
	case field.CanInt():
		number, err := strconv.ParseInt(values[0], 10, field.Type().Bits())
		if err != nil || number < 1 {
			return problem.Field(name, "must be a whole number from 1 up")
		}
		field.SetInt(number)
	case field.Kind() == reflect.Bool:
		value, err := strconv.ParseBool(values[0])
		if err != nil {
			return problem.Field(name, "must be true or false")
		}
		field.SetBool(value)
	case name == "from" || name == "to":
		field.SetString(unescapedOffset.ReplaceAllString(values[0], "$1+$2"))
	default:
		field.SetString(values[0])
	}
	return nil
}

func checkText(field, text string) error {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return problem.Field(field, "must be UTF-8 text without NUL, percent-encoded")
	}
	return nil
}

// ifMatch returns the version that the header asks for, or 0 for any.
func ifMatch(header string) (int64, error) {
	if header == "" || header == "*" {
		return 0, nil
	}
	version, err := strconv.ParseInt(strings.Trim(strings.TrimPrefix(header, "W/"), `"`), 10, 64)
	if err != nil {
		return 0, problem.FieldStatus(http.StatusBadRequest, "If-Match", `must be one version as the ETag gives it, such as "3"`)
	}
	if version < 1 {
		return -1, nil // matches nothing
	}
	return version, nil
}

var validTraceparent = regexp.MustCompile(`^00-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$`)

// traceparent drops a malformed header, as W3C Trace Context asks.
func traceparent(header string) string {
	if header == "" || !validTraceparent.MatchString(header) {
		return ""
	}
	return header
}
