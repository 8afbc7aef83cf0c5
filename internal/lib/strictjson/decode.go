// Package strictjson reads callers' JSON, and says exactly what is wrong with it.
// It refuses unknown and repeated fields, invalid UTF-8, deep nesting, long lists, and NUL outside raw JSON.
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
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// envelopeDepth leaves room for what a request wraps a payload in. CheckDepth holds a payload to its own limit.
const envelopeDepth = 5

var strict = json.RejectUnknownMembers(true)

const notUnicode = `is not valid UTF-8, or has half of a character such as \ud83d; send whole characters in that encoding`

// Decode reads one JSON value, such as a definition, into v. Its errors are problems that name the field, and never quote a value.
func Decode(data []byte, v any) error {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if err := checkLimits(data, v, wire.MaxDocumentListItems); err != nil {
		return err
	}
	return unmarshal(data, v)
}

// DecodeRequest is Decode for the body of a request, whose lists may each have listItems.
// Its raw JSON may also hold half of a surrogate pair, which Java and JavaScript write when they cut an emoji in two.
func DecodeRequest(data []byte, v any, listItems int, options ...json.Options) error {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if err := checkLimits(data, v, listItems); err != nil {
		return err
	}
	if hasEscape(data) && utf8.Valid(data) {
		options = append(options, jsontext.AllowInvalidUTF8(true)) // the survey has refused such halves everywhere else
	}
	return unmarshal(data, v, options...)
}

// IsPayload reports whether a request could give this text as a payload or a result, were it short enough.
func IsPayload(data []byte) bool {
	return utf8.Valid(data) && indexDeeper(data, wire.MaxJSONDepth) < 0 && jsontext.Value(data).IsValid(jsontext.AllowInvalidUTF8(true))
}

func checkLimits(data []byte, v any, listItems int) error {
	if offset := indexDeeper(data, wire.MaxJSONDepth+envelopeDepth); offset >= 0 {
		return tooDeep(fieldAt(data, offset))
	}
	if !needsSurvey(data, listItems) {
		return nil
	}
	return runSurvey(data, shapeOf(reflect.TypeOf(v)), listItems)
}

func unmarshal(data []byte, v any, options ...json.Options) error {
	if err := json.Unmarshal(data, v, append(options, strict)...); err != nil {
		return explain(err)
	}
	return nil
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
			depth++
			if depth > limit {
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

func fieldAt(data []byte, offset int) string {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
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
	if p, ok := problem.As(err); ok {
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
	ownFault, hasOwnFault := errors.AsType[i18n.Speaker](e.Err) // from a type that reads itself
	switch {
	case errors.Is(e.Err, json.ErrUnknownName) && len(Fields(e.GoType)) == 0:
		return problem.Field(field, "is not a known field; leave it out")
	case errors.Is(e.Err, json.ErrUnknownName):
		return problem.Field(field, "is not a known field; use %s", problem.Choices(Fields(e.GoType)))
	case field == "":
		return problem.New(http.StatusBadRequest, "the body must be %s", describe(e.GoType))
	case hasOwnFault:
		return problem.Field(field, "%s", ownFault)
	case e.GoType == reflect.TypeFor[wire.Strings](): // wire's own error has no translation
		return problem.Field(field, "must be text, or a list of texts")
	}
	return problem.Field(field, "type|must be %s", describe(e.GoType))
}

func explainSyntax(e *jsontext.SyntacticError) i18n.Text {
	// English only: the library does not export its errors about encodings, so they are told by their words.
	cause := e.Err.Error()
	switch {
	case errors.Is(e.Err, jsontext.ErrDuplicateName):
		return i18n.Say("is given twice; keep one")
	case errors.Is(e.Err, io.ErrUnexpectedEOF):
		return i18n.Say("the JSON ends too soon; send a whole object")
	case strings.Contains(cause, "UTF-8"), strings.Contains(cause, "surrogate"):
		return i18n.Say(notUnicode)
	default:
		return i18n.Say("the JSON is not valid at byte %d: %s", e.ByteOffset, cause)
	}
}

// describe says what JSON a type takes.
func describe(t reflect.Type) i18n.Text {
	if t == nil {
		return i18n.Say("type|of another type")
	}
	if t == reflect.TypeFor[wire.Duration]() {
		return i18n.Say(`type|a length of time with its unit, like "30s", "5m" or "2h"`)
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.String:
		return i18n.Say("type|text; put it in quotes")
	case reflect.Bool:
		return i18n.Say("type|true or false")
	case reflect.Slice:
		return i18n.Say("type|a list")
	case reflect.Struct, reflect.Map:
		return i18n.Say("type|an object")
	default:
		return i18n.Say("type|a whole number of ordinary size, without quotes")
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
