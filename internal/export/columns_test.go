package export

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/duly-scheduler/duly/wire"
)

func fieldNames(of reflect.Type, prefix string) (names []string) {
	for field := range of.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		inner := field.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case field.Anonymous:
			names = append(names, fieldNames(inner, prefix)...)
		case inner.Kind() == reflect.Struct && inner != reflect.TypeFor[wire.Time]():
			names = append(names, fieldNames(inner, name+".")...)
		default:
			names = append(names, prefix+name)
		}
	}
	return names
}

func checkHeaders[T any](t *testing.T, cells func(T) []cell, without ...string) {
	t.Helper()
	var want, got []string
	got = slices.DeleteFunc(table(nil, cells).Headers, func(name string) bool { return slices.Contains(without, name) })
	want = slices.DeleteFunc(fieldNames(reflect.TypeFor[T](), ""), func(name string) bool { return slices.Contains(without, name) })
	slices.Sort(got)
	slices.Sort(want)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the fields (-) and the columns (+) of %v differ:\n%s", reflect.TypeFor[T](), diff)
	}
}

func TestColumnsAreTheAPIsFields(t *testing.T) {
	checkHeaders(t, taskCells, "attempts", "changes", "attempt_count")
	checkHeaders(t, scheduleRunCells)
	checkHeaders(t, scanRunCells)
	checkHeaders(t, findingCells)
}
