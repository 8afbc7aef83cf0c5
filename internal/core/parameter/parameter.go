// Package parameter keeps typed, bounded values that editors may change, and that take effect at once.
package parameter

import (
	"fmt"
	"strconv"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// defaultKey holds the value for every key that has none of its own.
const defaultKey = "default"

// Parameter is one version of a definition, with its values read.
type Parameter struct {
	valueType valueType
	values    map[string]any
	// deleted is needed since a snapshot keeps deleted definitions.
	deleted bool
	// unusable is set if this release cannot read the document.
	unusable error
}

// NewDirectory returns a cache of every namespace's parameters.
func NewDirectory() *catalog.Cache[Parameter] {
	return catalog.NewCache(wire.KindParameter, func(d *catalog.Definition) *Parameter {
		given, values, err := read(d.Document)
		return &Parameter{valueType: given.Type, values: values, deleted: d.Deleted, unusable: err}
	})
}

func find(all *catalog.Snapshot[Parameter], namespace, name string) (*Parameter, error) {
	p := all.In(namespace)[name]
	if p == nil || p.deleted {
		return nil, i18n.Errorf(
			"there is no parameter %s; define it with duly apply, or see those that exist with: duly get parameters", problem.Quote(name))
	}
	if p.unusable != nil {
		return nil, i18n.Errorf("the parameter %s cannot be read; save it again: %s", problem.Quote(name), p.unusable)
	}
	return p, nil
}

func (p *Parameter) value(key string) any {
	if value, ok := p.values[key]; ok {
		return value
	}
	return p.values[defaultKey]
}

// Delay returns a duration parameter's value for a key, or its default.
func Delay(all *catalog.Snapshot[Parameter], namespace, name, key string) (time.Duration, error) {
	p, err := find(all, namespace, name)
	if err != nil {
		return 0, err
	}
	delay, ok := p.value(key).(time.Duration)
	if !ok {
		return 0, i18n.Errorf("the parameter %s has the type %s; name one of the type duration", problem.Quote(name), p.valueType)
	}
	return delay, nil
}

var errUsage = i18n.Errorf(`write param("name") or param("name", key), where the key is text or a number`)

// Lookup returns param(name) and param(name, key) for a namespace's expressions.
// A value is a time.Duration, an int, a float64, a string or a bool.
func Lookup(all *catalog.Snapshot[Parameter], namespace string) func(args ...any) (any, error) {
	return func(args ...any) (any, error) {
		if len(args) < 1 || len(args) > 2 {
			return nil, errUsage
		}
		name, isName := args[0].(string)
		key, isKey := defaultKey, true
		if len(args) == 2 {
			key, isKey = keyText(args[1])
		}
		if !isName || !isKey {
			return nil, errUsage
		}
		p, err := find(all, namespace, name)
		if err != nil {
			return nil, err
		}
		return p.value(key), nil
	}
}

func keyText(key any) (text string, ok bool) {
	switch key := key.(type) {
	case nil:
		return defaultKey, true
	case string:
		return key, true
	case float64:
		return strconv.FormatFloat(key, 'f', -1, 64), true
	case []any, map[string]any:
		return "", false
	}
	return fmt.Sprint(key), true
}
