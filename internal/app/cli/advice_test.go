package cli

import (
	"strings"
	"testing"
)

func TestSuggestedCommandsNameTheNamespace(t *testing.T) {
	a := &app{namespace: "team"}
	for text, want := range map[string]string{
		"Try: duly alert route T; then: duly alert test\nmore": "Try: duly alert route T --namespace team; " +
			"then: duly alert test --namespace team\nmore",
		"with: duly apply -f FILE ('duly apply --help' has one)": "with: duly apply -f FILE --namespace team ('duly apply --help' has one)",
		"None. 'duly get' lists them; start 'duly serve'.":       "None. 'duly get --namespace team' lists them; start 'duly serve'.",
		"Next: duly replay --namespace team":                     "Next: duly replay --namespace team",
	} {
		if got := a.advice(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	newMockServer(t, map[string]string{"GET /v1/status": `{"alerts":[{"name":"missed"}]}`})
	for flag, want := range map[string]string{"team": "duly alert ack missed --namespace team\n", "default": "duly alert ack missed\n"} {
		if got := invoke("status --namespace "+flag, ""); !strings.Contains(got.stdout, want) {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestRepliesSayWhatWasLeftUndone(t *testing.T) {
	newMockServer(t, map[string]string{
		"POST /v1/replays":    `{"matched":0,"needless":2}`,
		"PUT /v1/reminders/a": `{"id":"a","steps":[{"step":1,"state":"expired","task":"~step"}]}`,
	})
	for line, want := range map[string]string{
		"replay --target t": "Left as no longer needed: 2 tasks.",
		"reminder set a --policy p --to lin --due 2020-01-01T00:00:00Z": "dismiss it with: duly task cancel ",
	} {
		if got := invoke(line, ""); got.status != exitOK || !strings.Contains(got.stdout, want) {
			t.Errorf("duly %s: got %+v, want %q", line, got, want)
		}
	}
}

func TestComparingNothingFails(t *testing.T) {
	newMockServer(t,
		map[string]string{"GET /v1/tasks?from=2027-04-01T00%3A00%3A00Z&limit=1000&to=2027-04-02T00%3A00%3A00Z": `{"items":[]}`})
	for line, want := range map[string]string{
		"compare - --from 2027-04-01T00:00:00Z --to 2027-04-02T00:00:00Z": "rows run from 2027-03-01T09:00:00.000Z to " +
			"2027-03-02T09:00:00.000Z",
		"compare " + t.TempDir(): "is a folder",
	} {
		got := invoke(line, "id,time\na,2027-03-01T09:00:00Z\nb,2027-03-02T09:00:00Z\n")
		if got.status != exitFailure || got.stdout != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("duly %s: got %+v, want %q", line, got, want)
		}
	}
}
