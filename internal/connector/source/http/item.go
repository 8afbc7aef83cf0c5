package http

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

func (r *reader) itemOf(object any) source.Item {
	fields, isObject := object.(map[string]any)
	if !isObject {
		return source.Item{Err: i18n.Errorf("an item is %s, not an object; check request.items", describe(object))}
	}
	item := source.Item{Fields: fields}
	item.Key, item.Err = r.keyOf(fields)
	if item.Err != nil {
		return item
	}
	item.Presence, item.Err = r.presenceOf(fields)
	if item.Err != nil || r.column == "" {
		return item
	}
	// What is left of a deleted item is often only its key.
	value, found := lookUp(fields, r.column)
	version, isScalar := textOf(value)
	item.Version = version
	lacksVersion := !found || (value != nil && !isScalar)
	if item.Presence == source.Present && lacksVersion {
		item.Err = i18n.Errorf("the item has no time or number in %s; check changes.column, and that the request asks for that field",
			r.column)
	}
	return item
}

func (r *reader) keyOf(fields map[string]any) (string, error) {
	value, _ := lookUp(fields, r.key)
	switch key, _ := textOf(value); {
	case key == "":
		return "", i18n.Errorf("an item has no text or number in %s; as key, name a field that every item has", r.key)
	case len(key) > source.MaxKeyBytes || strings.ContainsRune(key, 0):
		return "", i18n.Errorf("an item's %s is longer than %d bytes or holds a NUL; choose another key", r.key, source.MaxKeyBytes)
	default:
		return key, nil
	}
}

// presenceOf takes the service's own word. Hidden comes first, since it concludes less.
func (r *reader) presenceOf(fields map[string]any) (source.Presence, error) {
	if hidden, err := says(r.hidden, fields); hidden {
		return source.Hidden, nil
	} else if err != nil {
		return source.Present, in("request.hidden", err)
	}
	deleted, err := says(r.deleted, fields)
	if deleted {
		return source.Deleted, nil
	}
	return source.Present, in("request.deleted", err)
}

// says takes nil for false, since services leave out a flag that is not set.
func says(condition *expr.Expression, fields map[string]any) (bool, error) {
	if condition == nil {
		return false, nil
	}
	value, err := condition.Value(expr.Vars{"item": fields})
	holds, isBool := value.(bool)
	if value != nil && !isBool {
		err = i18n.Errorf("gave %s, not true or false; compare the value with something", describe(value))
	}
	return holds, err
}

// lookUp follows a dotted path. A field whose own name has dots, such as @odata.id, comes first.
func lookUp(fields map[string]any, path string) (value any, found bool) {
	if value, found := fields[path]; found {
		return value, true
	}
	name, rest, _ := strings.Cut(path, ".")
	if inner, isObject := fields[name].(map[string]any); isObject {
		return lookUp(inner, rest)
	}
	return nil, false
}

func textOf(value any) (text string, isScalar bool) {
	switch value := value.(type) {
	case string, int, json.Number:
		return fmt.Sprint(value), true
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), true
	}
	return "", false
}
