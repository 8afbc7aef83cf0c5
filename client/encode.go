package client

import (
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/duly-scheduler/duly/wire"
)

// encodePath puts name in the place of a path's variable.
func encodePath(pattern, name string) (string, error) {
	var path strings.Builder
	for segment := range strings.SplitSeq(pattern[1:], "/") {
		if strings.HasPrefix(segment, "{") {
			segment = name
		}
		escaped := url.PathEscape(segment)
		switch {
		case segment == "":
			return "", errors.New("an id or a name is empty, or a kind is unknown")
		case !utf8.ValidString(segment):
			return "", fmt.Errorf("%q is not valid UTF-8; convert it first", segment)
		case segment == "." || segment == "..":
			// Left as they are, servers and proxies would read these as steps in the path.
			escaped = strings.Repeat("%2E", len(segment))
		}
		path.WriteString("/" + escaped)
	}
	return path.String(), nil
}

// queryOf turns a struct's fields into the parameters that their query tags name, leaving out empty ones.
func queryOf(fields any) url.Values {
	query := url.Values{}
	given := reflect.ValueOf(fields)
	for _, field := range reflect.VisibleFields(given.Type()) {
		name := field.Tag.Get("query")
		value := given.FieldByIndex(field.Index)
		if name == "" || value.IsZero() {
			continue
		}
		if list, ok := value.Interface().(wire.Strings); ok {
			query[name] = list
		} else {
			query.Set(name, fmt.Sprint(value))
		}
	}
	return query
}

func encodeBody(body any) ([]byte, error) {
	if body == nil {
		return nil, nil
	}
	if field, found := findInvalidText(reflect.ValueOf(body)); found {
		return nil, fmt.Errorf("%s is not valid UTF-8; convert it first", strings.TrimPrefix(field, "."))
	}
	return wire.Marshal(body)
}

// findInvalidText returns the path to a string that is not UTF-8. encoding/json would replace its bytes
// without a word, and so could turn two ids into one.
func findInvalidText(v reflect.Value) (path string, found bool) {
	switch v.Kind() {
	case reflect.String:
		return "", !utf8.ValidString(v.String())
	case reflect.Struct:
		for i := range v.NumField() { // Fields would describe each field of each task of a batch
			if rest, found := findInvalidText(v.Field(i)); found {
				name, _, _ := strings.Cut(v.Type().Field(i).Tag.Get("json"), ",")
				return strings.TrimSuffix("."+name, ".") + rest, true
			}
		}
	case reflect.Map:
		for entries := v.MapRange(); entries.Next(); {
			if _, found := findInvalidText(entries.Value()); found || !utf8.ValidString(entries.Key().String()) {
				return fmt.Sprintf("[%q]", entries.Key()), true
			}
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			break // raw JSON is sent as it is, for the server to judge
		}
		for i := range v.Len() {
			if rest, found := findInvalidText(v.Index(i)); found {
				return fmt.Sprintf("[%d]%s", i, rest), true
			}
		}
	}
	return "", false
}
