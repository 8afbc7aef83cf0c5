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
		case inner.Kind() == reflect.Struct && inner != reflect.TypeFor[wire.Time]() && inner != reflect.TypeFor[wire.Acting]():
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
	// The codes of reasons and errors are only in the API's replies. An export has the words.
	checkHeaders(t, taskCells, "attempts", "changes", "attempt_count", "reason_code")
	checkHeaders(t, scheduleRunCells, "reason_code")
	checkHeaders(t, scanRunCells)
	checkHeaders(t, findingCells, "reason_code", "error_code")
}

func checkFirstHeaders[T any](t *testing.T, cells func(T) []cell, released string) {
	t.Helper()
	if got := strings.Join(table(nil, cells).Headers, " ") + " "; !strings.HasPrefix(got, released+" ") {
		t.Errorf("add new columns at the end:\ngot  %s\nwant %s …", got, released)
	}
}

func TestReleasedColumnsKeepTheirPlaces(t *testing.T) {
	checkFirstHeaders(t, taskCells, "id target state reason due_at next_attempt_at finished_at attempt_count maybe_sent priority "+
		"expires_after labels payload result delivery_id version created_at created_by "+
		"run.schedule run.planned_at run.business_date run.shard run.shards step.reminder step.to")
	checkFirstHeaders(t, scheduleRunCells, "planned_at business_date trigger state reason started_at finished_at duration_ms "+
		"overdue count through version task node result shards")
	checkFirstHeaders(t, scanRunCells, "id state coverage stopped_because business_date started_at finished_at "+
		"scanned matched created deduplicated failed withdrawn tokens delivery.due delivery.open delivery.delivered delivery.skipped "+
		"delivery.cancelled delivery.previewed delivery.unconfirmed delivery.dead delivery.expired "+
		"version schedule shards preview incremental resumed")
	checkFirstHeaders(t, findingCells, "key found_at decision reason error level change line link values diff judgement judgement_error "+
		"task reminder to action erased item_version id run version")
}
