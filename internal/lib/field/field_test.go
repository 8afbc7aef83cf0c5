package field_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

func faultyFields(err error) string {
	if err == nil {
		return ""
	}
	var names []string
	for _, fault := range problem.FieldErrors(i18n.English, err) {
		names = append(names, fault.Field)
	}
	return strings.Join(names, " ")
}

func TestWhatIsLeftOutIsZeroAndNoFault(t *testing.T) {
	var r field.Reader
	r.Check("choice", field.OneOf("", "a"))
	zero := r.Count("count", nil, 5) == 0 && r.Duration("wait", "", time.Second) == 0 && r.Zone("zone", "") == nil &&
		r.Expression("when", "", nil) == nil && r.Template("title", "", nil) == nil && r.Document("payload", nil, nil) == nil
	if !zero || r.Err() != nil {
		t.Errorf("all are zero: %t; %v", zero, r.Err())
	}
}

func TestEveryFaultIsGatheredUnderItsField(t *testing.T) {
	var r field.Reader
	r.Check("choice", field.OneOf("c", "a", "b"))
	if got := r.Count("many", new(6), 5); got != 5 {
		t.Errorf("a count beyond its bound reads as %d", got)
	}
	r.Count("none", new(0), 5)
	r.Count("fine", new(5), 5)
	r.Duration("short", "999ms", time.Second)
	r.Duration("enough", "1s", time.Second)
	r.Zone("zone", "Mars/Olympus")
	r.Expression("when", "unknown > 1", []string{"known"})
	r.Template("title", "{{ known }}", []string{"known"})
	r.Document("payload", []byte(`{"key": "${secret.KEY}"}`), nil)
	if got, want := faultyFields(r.Err()), "choice many none short zone when payload"; got != want {
		t.Errorf("got faults in %q, want %q: %v", got, want, r.Err())
	}
}

func TestWindow(t *testing.T) {
	const midnight, hour = 1803859200000, 3_600_000 // 2027-03-01 in UTC
	for _, c := range []struct {
		from, to         wire.Instant
		zone, faults     string
		wantFrom, wantTo int64
	}{
		{wantFrom: math.MinInt64, wantTo: math.MaxInt64},
		{from: "2027-03-01 00:00", wantFrom: midnight, wantTo: math.MaxInt64},
		{from: "2027-03-01 08:00", to: "2027-03-01T01:00:00Z", zone: "Asia/Shanghai", wantFrom: midnight, wantTo: midnight + hour},
		{from: "2027-03-02 00:00", to: "2027-03-01 00:00", faults: "to"},
		{from: "soon", to: "later", faults: "from to"},
		{from: "soon", zone: "Mars/Olympus", faults: "zone"},
	} {
		from, to, err := field.Window(c.from, c.to, c.zone, time.UTC)
		if faultyFields(err) != c.faults || (err == nil && (from != c.wantFrom || to != c.wantTo)) {
			t.Errorf("%+v: got %d, %d, %v", c, from, to, err)
		}
	}
}
