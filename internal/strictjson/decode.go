// Package strictjson reads callers' JSON, and says exactly what is wrong with it.
// It refuses unknown and repeated fields, invalid UTF-8, NUL and deep nesting.
package strictjson

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/wire"
)

// envelopeDepth leaves room for what a request wraps a payload in. CheckDepth holds a payload to its own limit.
const envelopeDepth = 5

var strict = json.RejectUnknownMembers(true)

// Decode reads one JSON value into v. Its errors are problems that name the field, and never quote a value.
func Decode(data []byte, v any, options ...json.Options) error {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if offset := indexDeeper(data, wire.MaxJSONDepth+envelopeDepth); offset >= 0 {
		return tooDeep(fieldAt(data, offset))
	}
	if err := json.Unmarshal(data, v, append(options, strict)...); err != nil {
		return explain(err)
	}
	if offset := indexNUL(data); offset >= 0 {
		return problem.Field(fieldAt(data, offset), `contains the NUL character (\u0000); remove it, or encode such data as base64`)
	}
	return nil
}

// AtMost makes Decode stop with tooMany as soon as a list of T has more items than limit. It takes any others that the request needs.
func AtMost[T any](limit int, tooMany error, others ...*json.Unmarshalers) json.Options {
	seen := 0
	counter := json.UnmarshalFromFunc(func(*jsontext.Decoder, *T) error {
		if seen++; seen > limit {
			return tooMany
		}
		return errors.ErrUnsupported // decode it as usual
	})
	return json.WithUnmarshalers(json.JoinUnmarshalers(append(others, counter)...))
}

// CheckDepth refuses a field whose JSON is nested too deeply.
func CheckDepth(field string, data []byte) error {
	if indexDeeper(data, wire.MaxJSONDepth) >= 0 {
		return tooDeep(field)
	}
	return nil
}

func tooDeep(field string) error {
	return problem.Field(field, "is nested more than %d levels deep; flatten it", wire.MaxJSONDepth)
}

func indexDeeper(data []byte, limit int) int {
	if bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) <= limit {
		return -1
	}
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = closingQuote(data, i)
		case '{', '[':
			if depth++; depth > limit {
				return i
			}
		case '}', ']':
			depth--
		}
	}
	return -1
}

// closingQuote finds the end of the string that opens at i, or else that of the data.
func closingQuote(data []byte, i int) int {
	for {
		next := bytes.IndexByte(data[i+1:], '"')
		if next < 0 {
			return len(data)
		}
		i += 1 + next
		backslashes := 0
		for data[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i
		}
	}
}

func indexNUL(data []byte) int {
	for from := 0; ; {
		i := bytes.IndexByte(data[from:], '\\')
		if i < 0 {
			return -1
		}
		if bytes.HasPrefix(data[from+i:], []byte(`\u0000`)) {
			return from + i
		}
		from = min(from+i+2, len(data))
	}
}

func fieldAt(data []byte, offset int) string {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	for decoder.InputOffset() <= int64(offset) {
		if _, err := decoder.ReadToken(); err != nil {
			break
		}
	}
	return fieldName(decoder.StackPointer())
}

// fieldName writes /tasks/3/at as tasks[3].at, and cuts a long path short.
func fieldName(pointer jsontext.Pointer) string {
	var name string
	for token := range pointer.Tokens() {
		if len(name)+len(token) > 80 {
			name += "…"
			break
		}
		if _, err := strconv.ParseUint(token, 10, 31); err == nil {
			name += "[" + token + "]"
		} else {
			name += "." + strings.ReplaceAll(token, "\x00", `\u0000`)
		}
	}
	return strings.TrimPrefix(name, ".")
}

func explain(err error) error {
	if p, ok := errors.AsType[*wire.Problem](err); ok {
		return p
	}
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return problem.FieldStatus(http.StatusBadRequest, fieldName(e.JSONPointer), "%s", explainSyntax(e))
	}
	e, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return problem.New(http.StatusBadRequest, "the body is not valid JSON")
	}
	field := fieldName(e.JSONPointer)
	switch {
	case errors.Is(e.Err, json.ErrUnknownName) && len(Fields(e.GoType)) == 0:
		return problem.Field(field, "is not a known field; leave it out")
	case errors.Is(e.Err, json.ErrUnknownName):
		return problem.Field(field, "is not a known field; use %s", problem.Choices(Fields(e.GoType)))
	case field == "":
		return problem.New(http.StatusBadRequest, "the body must be %s", describe(e.GoType))
	case e.Err != nil && strings.HasPrefix(e.Err.Error(), "must be"): // from a type that reads itself
		return problem.Field(field, "%s", e.Err)
	}
	return problem.Field(field, "must be %s", describe(e.GoType))
}

func explainSyntax(e *jsontext.SyntacticError) string {
	switch cause := e.Err.Error(); {
	case errors.Is(e.Err, jsontext.ErrDuplicateName):
		return "is given twice; keep one"
	case errors.Is(e.Err, io.ErrUnexpectedEOF):
		return "the JSON ends too soon; send a whole object"
	case strings.Contains(cause, "UTF-8"), strings.Contains(cause, "surrogate"):
		return "is not valid UTF-8; send all text in that encoding"
	default:
		return "the JSON is not valid at byte " + strconv.FormatInt(e.ByteOffset, 10) + ": " + cause
	}
}

func describe(t reflect.Type) string {
	if t == nil {
		return "of another type"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.String:
		return "text; put it in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	default:
		return "a whole number of ordinary size, without quotes"
	}
}

// Fields lists the JSON names of a struct's fields.
func Fields(t reflect.Type) []string {
	var names []string
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
