package cli

import (
	"strings"
	"testing"
)

func expectLedgerOutput(t *testing.T, line string, wants ...string) {
	t.Helper()
	got := invoke(line, "")
	rest := got.stdout
	for _, want := range wants {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found || got.status != 0 {
			t.Fatalf("duly %s lacks %q, or has it too early:\n%s%s", line, want, got.stdout, got.stderr)
		}
	}
}

func TestStatusShowsAlertsThenTheZonesDayThenNodes(t *testing.T) {
	newMockServer(t, map[string]string{
		"GET /v1/status": `{"now":"2027-03-01T17:00:00.000Z","nodes":[{"name":"a","state":"up","stuck":["scheduler"],
			"clock_skew_ms":-40}],"alerts":[
			{"name":"missed","subject":{"kind":"Target","name":"t"},"since":"2027-03-01T16:00:00.000Z","message":"2 dead \u001b[2J",
				"command":"duly replay --target t","owner":"Ada","untold":"it has no route"},
			{"name":"backlog","told_at":"2027-03-01T16:01:00.000Z","told_via":"chat",
			"acknowledged_at":"2027-03-01T16:02:00.000Z","acknowledged_by":"bo"}]}`,
		"GET /v1/ledger/series?from=2027-03-01T16%3A00%3A00Z&step=hour&to=2027-03-02T16%3A00%3A00Z&zone=Asia%2FShanghai": `{"groups":[{
			"total":{"from":"2027-03-01T16:00:00.000Z","due":20,"delivered":6,"dead":2,"open":12,"overdue":2,"expected":10,
			"delivery_ratio":0.6},
			"points":[{"due":3,"dead":2},{"due":16},{},{"due":1}]}]}`,
	})
	expectLedgerOutput(t, "status --zone Asia/Shanghai",
		"FIRING missed: Target t, since 2027-03-02 00:00:00", `2 dead \x1b[2J`, "duly replay --target t", "Ada", "nobody: it has no route",
		"duly alert ack missed",
		"FIRING backlog", "through chat at 2027-03-02 00:01:00", "by bo at",
		"Today, 2027-03-02 (Asia/Shanghai)", "20: 6 delivered, 0 excused, 2 missed, 2 overdue, 10 still to come", "60.00%", "00 !█·▁ 24",
		"up, stuck: scheduler", "40ms behind")
	expectLedgerOutput(t, "status --zone Asia/Shanghai --json", `{"now":`, `"alerts":[`, `"today":{"total":{`)
}

func TestASeriesNamesTheCommandForItsWorstRow(t *testing.T) {
	const window = `"from":"2027-11-07T05:00:00.000Z","to":"2027-11-07T07:00:00.000Z","step":"hour","group_by":"target"`
	newMockServer(t, map[string]string{
		"GET /v1/ledger/series?group_by=target&step=hour&zone=America%2FNew_York": `{` + window +
			`,"next":"c","groups":[{"name":"t","total":{"due":10},"points":[
			{"from":"2027-11-07T05:00:00.000Z","due":9},
			{"from":"2027-11-07T06:00:00.000Z","due":1,"dead":1,"tasks":{"target":"t","from":"2027-11-07T06:00:00Z",
			"to":"2027-11-07T07:00:00Z"}}]}]}`,
		"GET /v1/ledger/series?cursor=c&from=2027-11-07T05%3A00%3A00Z&group_by=target&step=hour&" +
			"to=2027-11-07T07%3A00%3A00Z&zone=America%2FNew_York": `{` +
			window + `,"groups":[{"name":"second"}]}`,
	})
	const line = "ledger --step hour --group-by target --zone America/New_York"
	expectLedgerOutput(t, line+" --all", "TARGET  HOUR", "01:00 -04:00  9", "01:00 -05:00  1", "total", "second",
		"duly task list --target t --from 2027-11-07T06:00:00Z --to 2027-11-07T07:00:00Z\n", "duly replay --target t --from")
	if got := invoke(line, ""); !strings.Contains(got.stderr, "--cursor c") {
		t.Errorf("%+v", got)
	}
}
