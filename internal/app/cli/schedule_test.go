package cli

import (
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

const dailySchedule = `{"kind":"Schedule","name":"daily","version":1,"cron":"0 9 * * *","zone":"Asia/Shanghai",
	"calendar":"cn-workdays","target":"reports",
	"status":{"last_run":{"planned_at":"2027-03-01T01:00:00.000Z","state":"running","overdue":true},"next_at":"2027-03-02T01:00:00.000Z"}}`

func TestScheduleRequests(t *testing.T) {
	server := newMockServer(t, map[string]string{"GET /v1/schedules/daily": dailySchedule})
	for line, want := range map[string]string{
		"schedule runs daily --from 2027-03-01":          `GET /v1/schedules/daily/runs?from=2027-03-01 `,
		"schedule runs daily --to 2027-03-01 --zone UTC": `GET /v1/schedules/daily/runs?to=2027-03-01&zone=UTC `,
		"schedule run daily":                             `POST /v1/schedules/daily/run {}`,
		"schedule run daily --business-date 2027-03-01": `POST /v1/schedules/daily/run ` +
			`{"business_date":"2027-03-01"}`,
		"schedule run daily --planned-at 2027-03-01T10:00 --zone Asia/Tokyo": `POST /v1/schedules/daily/run ` +
			`{"planned_at":"2027-03-01T01:00:00Z"}`,
		"schedule backfill daily --from 2027-03-01 --to 2027-03-08 --dry-run": `POST /v1/schedules/daily/backfill {"from":"2027-03-01",` +
			`"to":"2027-03-08","dry_run":true}`,
		"schedule pause daily":                  `POST /v1/schedules/daily/pause {}`,
		"schedule resume daily --reason mended": `POST /v1/schedules/daily/resume {"reason":"mended"}`,
		"task list --schedule daily":            `GET /v1/tasks?schedule=daily `,
		"task cancel --schedule daily":          `POST /v1/cancellations {"schedule":"daily"}`,
		"replay --schedule daily":               `POST /v1/replays {"schedule":"daily"}`,
		"ledger --schedule daily":               `GET /v1/ledger?schedule=daily `,
	} {
		server.expectRequest(t, line, "", want)
	}
}

func TestAnEmptyBackfillSaysThatToIsExclusive(t *testing.T) {
	const line = "schedule backfill daily --from 2027-02-28 --to "
	newMockServer(t, map[string]string{"POST /v1/schedules/daily/backfill": `{"created":0,"existing":0}`})
	expectOutput(t, line+"2027-02-28", `
0 runs queued.
--to is exclusive, so the window ends before 2027-02-28. To include that day, give --to 2027-03-01.
`, "")
	expectOutput(t, line+"2027-02-28T09:00", `
0 runs queued.
--to is exclusive, so the window ends before 2027-02-28T09:00. To include a run, give a time after it.
`, "")
	if got := backfillSummary("daily", wire.Backfill{}, wire.BackfillResult{Existing: 1}); strings.Contains(got, "exclusive") {
		t.Errorf("a window with a run gives %q", got)
	}
}

func TestRunsAreShownInTheSchedulesZone(t *testing.T) {
	newMockServer(t, map[string]string{
		"GET /v1/schedules/daily": dailySchedule,
		"GET /v1/schedules/daily/runs": `{"items":[
			{"planned_at":"2027-03-05T02:00:00.250Z","state":"running","trigger":"manual",
			"shards":[{"state":"delivered"},{"state":"running"}]},
			{"planned_at":"2027-03-05T01:00:00.000Z","state":"delivered","trigger":"catch-up","task":"a","node":"n1",
			 "started_at":"2027-03-05T01:30:00.000Z","finished_at":"2027-03-05T01:30:02.000Z","duration_ms":2000,
			"reason":"HTTP 200","result":{"rows":3}},
			{"planned_at":"2027-03-02T01:00:00.000Z","count":3,"through":"2027-03-04T01:00:00.000Z","state":"expired",
			"reason":"missed","trigger":"schedule"}]}`,
	})
	expectOutput(t, "schedule runs daily", `
PLANNED (Asia/Shanghai)  STATE      TRIGGER   TOOK  NODE  TASK  DETAIL
2027-03-05 10:00:00.250  running    manual                      1 of 2 shards delivered
2027-03-05 09:00:00      delivered  catch-up  2s    n1    a     HTTP 200; {"rows":3}
2027-03-02 09:00:00      expired    schedule                    3 runs through 2027-03-04 09:00:00; missed
`, "")
}

func TestASchedulesRowAndSummary(t *testing.T) {
	d := wire.Definition{Header: wire.Header{Kind: wire.KindSchedule, Name: "daily"}, Document: []byte(dailySchedule)}
	const want = "daily|0 9 * * * on cn-workdays|Asia/Shanghai|reports|2027-03-01 01:00:00|running (overdue)|2027-03-02 01:00:00"
	if got := strings.Join(scheduleRow(d, zone{}), "|"); got != want {
		t.Errorf("the row is %s", got)
	}
	if got := summary(d, zone{}); got != "0 9 * * * on cn-workdays in Asia/Shanghai to reports" {
		t.Errorf("the summary is %s", got)
	}
	if got := describeChange([]byte(`{"cron":"a"}`), []byte(`{"cron":"b","status":{"next_at":"x"}}`)); got != "cron" {
		t.Errorf("the change is %s", got)
	}
	if got := describeChange([]byte(`{"cron":"a","status":{}}`), []byte(`{"cron":"b","status":{"next_at":"x"}}`)); got != "cron" {
		t.Errorf("the change is %s", got)
	}
}

func TestARunsTaskAndWarningsCannotSteerTheTerminal(t *testing.T) {
	newMockServer(t, map[string]string{
		"GET /v1/tasks/a": `{"id":"a","run":{"schedule":"daily","planned_at":"2027-03-01T01:00:00.000Z",
			"business_date":"2027-03-01","shard":2,"shards":4},
			"attempts":[{"output":"one\r\n\ttwo \u001b[2J\rthree\n"}]}`,
		"GET /v1/status": `{"warnings":[{"kind":"Schedule","name":"daily","message":"no node \u001b[2J"}]}`,
	})
	for line, wants := range map[string][]string{
		"task get a": {"daily\n", "2027-03-01\n", "2/4\n", "Output of attempt 1:\n  one\n  \ttwo \\x1b[2J\\rthree\n"},
		"status":     {`Warning: Schedule daily: no node \x1b[2J`},
	} {
		got := invoke(line, "").stdout
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("duly %s lacks %q:\n%s", line, want, got)
			}
		}
	}
}
