package console

import (
	"html"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

func TestIntervalsAreSaidExactly(t *testing.T) {
	for every, want := range map[wire.Duration]string{
		"1h": "Every hour 每 1 小时", "PT48H": "Every 2 days 每 2 天", "1d1s": "Every 86,401 seconds 每 86,401 秒",
		"1500ms": "Every 1500 ms 每 1500 毫秒", "0s": " ", "soon": " ",
	} {
		spec := schedule.Spec{Every: every}
		if got := cadenceOf(spec, i18n.English) + " " + cadenceOf(spec, i18n.Chinese); got != want {
			t.Errorf("%s is %q, want %q", every, got, want)
		}
	}
}

// A range needs an outage, which a server with a real clock cannot be given quickly.
func TestARangeThatWasPassedOverLeadsToItsBackfill(t *testing.T) {
	v := new(console).newVisit(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/schedules/s", nil))
	v.Who.Role, v.Who.Namespace = wire.Operator, wire.DefaultNamespace
	first := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	p := schedulePage{scheduleView: scheduleView{Header: wire.Header{Kind: wire.KindSchedule, Name: "s"}}}
	p.Runs.Items = []wire.ScheduleRun{
		{
			PlannedAt: wire.Time{Time: first}, Through: wire.Time{Time: first.Add(time.Hour)},
			Count: 3601, Progress: wire.Progress{State: wire.Expired},
		},
		{
			PlannedAt: wire.Time{Time: first.Add(-time.Second)},
			Progress:  wire.Progress{State: wire.Dead, Task: "t", Reason: "<script>", Result: []byte(`"<script>"`)},
		},
	}
	page, err := v.render("schedule", p)
	if err != nil || strings.Contains(string(page), "<script>") {
		t.Fatal(err, page)
	}
	for _, want := range []string{
		"3,601 runs were passed over", "schedules/s/backfill?from=2027-03-01T00%3A00%3A00.000Z&to=2027-03-01T01%3A00%3A00.001Z",
		`value="2027-02-28T23:59:59.000Z"`,
	} {
		if !strings.Contains(html.UnescapeString(string(page)), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}
