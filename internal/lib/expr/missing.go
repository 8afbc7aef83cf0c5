package expr

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// maxFieldsNamed bounds the fields that a refusal lists.
const maxFieldsNamed = 20

var (
	// fieldPath matches an expression that only names a field, such as payload.order.id.
	fieldPath = regexp.MustCompile(`^\w+(\??\.[\pL\d_]+)+$`)
	// fieldAsText matches the calls that would make text of a missing field, and so hide that it is missing.
	fieldAsText = regexp.MustCompile(`^(?:urlEncode|string)\(\s*(\w+(?:\.[\pL\d_]+)+)\s*\)$`)
)

// evaluate is Value, which if it is strict refuses a missing value. inPath says that the value cannot be made optional.
func (e *Expression) evaluate(vars Vars, strict, inPath bool) (any, error) {
	if !strict {
		return e.Value(vars)
	}
	source := e.source()
	if call := fieldAsText.FindStringSubmatch(source); call != nil {
		if field, _ := Lookup(map[string]any(vars), call[1]); field == nil {
			return nil, missing(call[1], vars, inPath)
		}
	}
	value, err := e.Value(vars)
	switch {
	case value != nil:
		return value, nil
	case err != nil && !fieldPath.MatchString(source):
		return nil, i18n.Errorf("{{ %s }} failed: %w", source, err)
	}
	return nil, missing(source, vars, inPath)
}

func missing(source string, vars Vars, inPath bool) error {
	fault := i18n.Say(`{{ %s }} is missing; correct it, or write {{ %s ?? "" }} if it is optional`, source, withoutFault(source))
	if inPath {
		fault = i18n.Say("{{ %s }} is missing, and a path needs a value there", source)
	}
	var hint i18n.Text
	variable, field, _ := strings.Cut(strings.ReplaceAll(source, "?.", "."), ".")
	switch variable {
	case "run":
		hint = i18n.Say("Only a task that a schedule made has a run")
	case "labels":
		hint = i18n.Say("The task's labels are: %s", FieldsNear(vars["labels"], field))
	default:
		hint = i18n.Say("The payload has: %s", FieldsNear(vars["payload"], field))
	}
	return i18n.Errorf("%s. %s", fault, hint)
}

// withoutFault spells an expression so that ?? can follow it, even if an object on the way to its field is missing.
func withoutFault(source string) string {
	if !fieldPath.MatchString(source) {
		return "(" + source + ")"
	}
	parts := strings.Split(strings.ReplaceAll(source, "?.", "."), ".")
	if parts[0] == "run" {
		return strings.Join(parts, "?.")
	}
	return parts[0] + "." + strings.Join(parts[1:], "?.")
}

// Lookup follows a name such as data.order through nested objects.
func Lookup(value any, name string) (_ any, found bool) {
	for part := range strings.SplitSeq(name, ".") {
		object, _ := value.(map[string]any)
		value, found = object[part]
		if !found {
			return nil, false
		}
	}
	return value, true
}

// FieldsNear names the fields that there are, in the deepest object that a name such as data.order leads to.
func FieldsNear(value any, name string) i18n.Text {
	object, _ := value.(map[string]any)
	var path string
	for part := range strings.SplitSeq(name, ".") {
		inner, isObject := object[part].(map[string]any)
		if !isObject {
			break
		}
		object, path = inner, path+part+"."
	}
	names := slices.Sorted(maps.Keys(object))
	for i, field := range names {
		names[i] = path + field
		if object[field] == nil {
			names[i] += " (null)"
		}
	}
	if len(names) > maxFieldsNamed {
		return i18n.Say("fields|%s, more", strings.Join(names[:maxFieldsNamed], ", "))
	}
	return i18n.Verbatim(strings.Join(names, ", ")).Or(i18n.Say("fields|none"))
}
