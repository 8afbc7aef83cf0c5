// Package secret finds the secrets in a definition's settings, by their types, to hide, keep and resolve them.
package secret

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/schema"
)

// Value is a setting that is secret as a whole.
type Value string

// URL is an address whose password is secret, as are query parameters with names such as token or key.
type URL string

// Hook is a URL whose path ends in a secret too, as that of a Slack webhook does.
type Hook string

// Values is one secret, or a list of them.
type Values []Value

// UnmarshalJSON reads a string or a list of strings.
func (v *Values) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*v = make(Values, 1)
		return json.Unmarshal(data, &(*v)[0])
	}
	if json.Unmarshal(data, (*[]Value)(v)) != nil {
		return i18n.Errorf("must be text, or a list of texts")
	}
	return nil
}

// MarshalJSON writes a single secret as a string.
func (v Values) MarshalJSON() ([]byte, error) {
	if len(v) == 1 {
		return json.Marshal(v[0])
	}
	return json.Marshal([]Value(v))
}

// Schema implements schema.Provider.
func (Values) Schema(schema.Registry) *schema.Schema {
	text := &schema.Schema{Type: schema.TypeString}
	return &schema.Schema{OneOf: []*schema.Schema{text, {Type: schema.TypeArray, Items: text}}}
}

// text is one string in a definition's settings.
type text struct {
	field string // such as headers.Authorization or secret[1]
	value string
	kind  reflect.Type
	// tag is that of the struct field that holds it. template:"true" makes it a template,
	// and instead:"…" says what takes a template's place in one that is none. See remedies.
	tag reflect.StructTag
}

// rewrite replaces each string in *settings with what fn makes of it.
func rewrite(settings any, fn func(text) string) {
	rewriteValue(reflect.ValueOf(settings), "", "", fn)
}

func rewriteValue(v reflect.Value, field string, tag reflect.StructTag, fn func(text) string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(fn(text{strings.TrimPrefix(field, "."), v.String(), v.Type(), tag}))
	case reflect.Pointer, reflect.Interface:
		rewriteValue(v.Elem(), field, tag, fn)
	case reflect.Struct:
		for f, value := range v.Fields() {
			if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); f.IsExported() {
				rewriteValue(value, strings.TrimSuffix(field+"."+name, "."), f.Tag, fn)
			}
		}
	case reflect.Slice:
		if v.Type() == reflect.TypeFor[Values]() && v.Len() == 1 {
			rewriteValue(v.Index(0), field, tag, fn)
			return
		}
		for i := range v.Len() {
			rewriteValue(v.Index(i), fmt.Sprintf("%s[%d]", field, i), tag, fn)
		}
	case reflect.Map:
		keys := map[string]reflect.Value{}
		for _, key := range v.MapKeys() {
			keys[key.String()] = key
		}
		for _, name := range slices.Sorted(maps.Keys(keys)) {
			item := reflect.New(v.Type().Elem()).Elem()
			item.Set(v.MapIndex(keys[name]))
			rewriteValue(item, field+"."+name, tag, fn)
			v.SetMapIndex(keys[name], item)
		}
	default:
	}
}

var urlSecrets = []*regexp.Regexp{
	regexp.MustCompile(`^[^/?#]*//[^/?#:]*(:)([^/?#]+)@`),
	regexp.MustCompile(`^[^/?#]*/(/)([^/?#:]+):?@`), // a user without a password is a token
	regexp.MustCompile(`(?i)[?&]([^=&#]*(?:token|key|secret|pass|pwd|sig|auth)[^=&#]*)=([^&#]+)`),
}

// hookSecrets adds the path's last segment, which has an empty name.
var hookSecrets = append(slices.Clone(urlSecrets), regexp.MustCompile(`^[^?#]*[^:/?#]/+()([^/?#]+)/*(?:[?#]|$)`))

// replaceSecrets replaces each secret part of t. A part's name tells it from the others in the same text.
func (t text) replaceSecrets(fn func(name, part string) string) string {
	switch t.kind {
	case reflect.TypeFor[Value]():
		if t.value != "" {
			return fn("", t.value)
		}
	case reflect.TypeFor[URL]():
		return replaceMatches(t.value, urlSecrets, fn)
	case reflect.TypeFor[Hook]():
		return replaceMatches(t.value, hookSecrets, fn)
	case reflect.TypeFor[DSN]():
		return replaceMatches(t.value, DSN(t.value).passwords(), fn)
	}
	return t.value
}

// replaceMatches takes patterns whose first group is a part's name, and whose second is the part.
func replaceMatches(address string, patterns []*regexp.Regexp, fn func(name, part string) string) string {
	for _, pattern := range patterns {
		for i, at := range slices.Backward(pattern.FindAllStringSubmatchIndex(address, -1)) {
			name := fmt.Sprint(address[at[2]:at[3]], i)
			address = address[:at[4]] + fn(name, address[at[4]:at[5]]) + address[at[5]:]
		}
	}
	return address
}
