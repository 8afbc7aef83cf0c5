package console_test

import (
	"net/url"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestAnOperatorRunsAndBackfillsASchedule(t *testing.T) {
	s := start(t)
	operator, viewer := s.as(wire.Operator), s.as(wire.Viewer)
	viewer.get("/schedules").is(200, "No schedules yet", "duly apply -f")
	s.apply(`{"kind": "Target", "name": "reports", "type": "http", "url": "`+s.url+`/unused", "paused": true}`,
		`{"kind": "Schedule", "name": "yearly", "cron": "0 9 1 1 *", "zone": "Asia/Shanghai", "target": "reports", "shards": 2}`,
		`{"kind": "Schedule", "name": "often", "every": "90m", "target": "reports", "paused": true}`)
	viewer.get("/schedules").is(200, "09:00", "Asia/Shanghai", "Every 90 minutes", "-01-01 01:00:00", "paused").lacks(`role="switch"`)
	operator.get("/schedules").is(200, `action="schedules/yearly/pause"`, `action="schedules/often/resume"`)
	viewer.get("/schedules/yearly").is(200, "-01-01 09:00:00 <small>UTC+8", "Its target reports is paused", "It has not run yet").
		lacks("Run now", "backfill")
	viewer.get("/schedules/none").is(404)

	runs := func() int {
		return len(must(s.api.ScheduleRuns(t.Context(), "yearly", wire.ScheduleRunQuery{}, wire.Page{})).Items)
	}
	window := []string{"from", "2020-01-01 00:00", "to", "2023-01-01 00:00"}
	viewer.get("/schedules/yearly/backfill").is(403)
	viewer.post("/schedules/yearly/backfill", window...).is(403)
	viewer.post("/schedules/yearly/run").is(403)
	operator.get("/schedules/yearly/backfill?from=2020-01-01&to=2023-01-01").is(200, "Backfill 3 runs", `value="2020-01-01T00:00:00Z"`)
	const markup = `"><script>x</script>`
	operator.get("/schedules/yearly/backfill?to=2023-01-01&from="+url.QueryEscape(markup)).is(422, markup, `aria-invalid`).escapes()
	operator.post("/schedules/yearly/run", "business_date", "2999-01-01").is(422, `value="2999-01-01"`, "has not begun")
	operator.post("/schedules/yearly/run", "business_date", "").is(422, "is required")
	if runs() != 0 {
		t.Fatal("counting, or a refused form, made a run")
	}

	operator.post("/schedules/yearly/backfill", window...).is(200, "3 runs are queued.", "2022-01-01 01:00:00", "2 shards", "task?id=")
	operator.get("/schedules/yearly/backfill?from=2020-01-01&to=2023-01-01").is(200, "nothing to make up")
	operator.post("/schedules/yearly/run", "business_date", "2019-01-01").is(200, "The run of 2019-01-01 01:00:00 UTC is on its way.")
	operator.post("/schedules/yearly/run").is(200, "is on its way.")
	if runs() != 5 {
		t.Errorf("%d runs, want 5", runs())
	}
	viewer.with("duly_language", "zh").get("/schedules").is(200, "每 90 分钟", "2019-01-01 01:00:00 UTC · 等待中")
}

// preview asks the editor for that of a document.
func (v *visitor) preview(collection, document string) page {
	return v.post("/new/"+collection, "yaml", document, "do", "preview")
}

func TestTheEditorSaysAScheduleInWordsWithItsTimes(t *testing.T) {
	s := start(t)
	s.apply(`{"kind": "Calendar", "name": "office", "holidays": ["2090-01-03"]}`)
	admin := s.as(wire.Admin)
	admin.preview("schedules", `{cron: "0 9 * * *", zone: Asia/Tokyo, calendar: office, starts_at: "2090-01-01 00:00"}`).
		is(200, "At 09:00 every day", "每天 09:00", "working days of office", ">Mon<", "2090-01-02 09:00:00 <small>UTC+9", "2090-01-04").
		lacks("2090-01-03")
	admin.preview("schedules", `{cron: "0 9 * * *", zone: UTC, calendar: office, starts_at: "2091-01-01 00:00"}`).
		is(200, "lacks the holidays of 2091")
	admin.preview("schedules", `{cron: "0 0 9 ? * 2", zone: UTC}`).is(200, "read this expression differently", "Tuesday", "Monday").
		lacks("Next runs")
	admin.preview("schedules", `{cron: "0 0 9 ? * 2", dialect: quartz}`).is(200, "Monday", "is required with cron").
		lacks("differently", "document.")
	admin.preview("schedules", `{cron: "0 25 * * *", zone: UTC}`).is(200, "cron: ").lacks("Next runs", "document.")
}
