package cronimport

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// oneLine is a CronJob in JSON.
func oneLine(spec, container string) string {
	return fmt.Sprintf(`{"kind": "CronJob", "metadata": {"name": "a"}, "spec": {%s, "jobTemplate": {"spec": {"template": {"spec": `+
		`{"containers": [{%s}]}}}}}}`,
		spec, container)
}

const daily, runsTrue = `"schedule": "@daily"`, `"command": ["\/bin\/true"]`

func TestCronJob(t *testing.T) {
	got := mustImport(t, sample(t, "cronjobs.yaml"), Options{})
	wantTarget := target{
		Kind: "Target", Name: "shop.report", Type: "command", Dir: "/srv", Timeout: "10m",
		Argv: []string{"/opt/report", "--region=east", "$(REGION)", "$(POD)", "{{ '{{' }} id }}"},
		Env: map[string]string{
			"REGION": "east", "PASSWORD": "${secret.SHOP_DB_PASSWORD}", "DSN": "postgres://shop:${secret.SHOP_DB_PASSWORD}@db",
		},
	}
	wantSchedule := schedule{
		Kind: "Schedule", Name: "shop.report", Cron: "0 9 1-31/2 * 1", Zone: "Europe/Berlin", Target: "shop.report", Paused: true,
		Misfire: misfire{Threshold: "5m", Policy: "skip"}, Overlap: "latest", Retry: retry{Attempts: 3, Backoff: "10s", MaxBackoff: "6m"},
	}
	if diff := cmp.Diff(wantTarget, got.targets[0]) + cmp.Diff(wantSchedule, got.schedules[0]); diff != "" {
		t.Error(diff)
	}
	for line, text := range map[int]string{
		10: "Replace", 14: "each attempt", 18: "restartPolicy", 19: "nodeSelector", 22: "image", 26: "$(POD)",
		29: "SHOP_DB_PASSWORD", 32: "POD", 39: "@every", 43: "shards",
	} {
		got.wantNote(t, line, text)
	}
	if s := got.schedules[1]; s.Every != "1h30m" || s.Shards != 4 || s.Overlap != "allow" || s.Retry.Attempts != 7 ||
		got.targets[1].Concurrency != 2 {
		t.Errorf("%+v", s)
	}
	if output, _ := run(t, got.targets[1], "DULY_SHARD=3"); output != "part 3\n" {
		t.Errorf("the fourth shard printed %q", output)
	}
}

func TestRobfigSchedules(t *testing.T) {
	for text, want := range map[string]string{
		"0 9 ? * MON":                "0 9 * * MON UTC",
		"5/15 * * * *":               "5-59/15 * * * * UTC",
		"0 0 */2 * *":                "0 0 */2 * * UTC",
		"0 0 1 * */2":                "0 0 1 * 0-6/2 UTC",
		"0 0 1,* * 1":                "0 0 * * 1 UTC",
		"0 0 */1 * 1":                "0 0 * * 1 UTC",
		"TZ=Asia/Tokyo 0 0 * * *":    "0 0 * * * Asia/Tokyo",
		"CRON_TZ=Asia/Tokyo @weekly": "@weekly Asia/Tokyo",
	} {
		s := mustImport(t, oneLine(`"schedule": "`+text+`"`, runsTrue), inUTC).schedules[0]
		if got := s.Cron + " " + s.Zone; got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestLists(t *testing.T) {
	item := oneLine(daily+`, "timezone": "Asia/Tokyo"`, runsTrue)
	got := mustImport(t, "{\"kind\": \"List\", \"items\": [\n\t"+item+",\n\t{\"kind\": \"Secret\"},\n\t"+item+"]}", inUTC)
	got.wantNote(t, 2, "timezone is dropped")
	got.wantNote(t, 3, "passed over")
	got.wantNote(t, 4, "a-2")
	if got.Imported != 2 || got.LeftOut != 0 || got.schedules[0].Zone != "UTC" {
		t.Error(got.YAML)
	}
}

func TestAChangedNameIsNoted(t *testing.T) {
	mustImport(t, strings.Replace(oneLine(daily, runsTrue), `"a"`, `"my job"`, 1), inUTC).wantNote(t, 1, "became my-job")
}

func TestABadObjectStopsNoOther(t *testing.T) {
	doubling := `"env": [{"name": "A", "value": "a"}` + strings.Repeat(`, {"name": "A", "value": "$(A)$(A)"}`, 60) + "], "
	for want, object := range map[string]string{
		"not valid YAML": "kind: CronJob: x",
		"not CronJob":    strings.Replace(oneLine(daily, runsTrue), "CronJob", "Cronjob", 1),
		"with a kind":    "name: x",
		"no command":     oneLine(daily, `"args": ["x"]`),
		"cannot be read": oneLine(`"schedule": "0 0 0 * * *"`, runsTrue),
		"spec.suspend":   oneLine(daily+`, "suspend": "no"`, runsTrue),
		"${secret":       oneLine(daily, `"env": [{"name": "A", "value": "${sec"}], "command": ["$(A)ret.B}"]`),
		"NUL":            oneLine(daily, `"command": ["\u0000.B}"]`),
		"expand to":      oneLine(daily, doubling+runsTrue),
	} {
		good := oneLine(daily, runsTrue)
		got := mustImport(t,
			good+"\n---\n"+strings.ReplaceAll(object, `\/`, "/")+"\n---\n# empty\n---\n"+strings.ReplaceAll(good, `\/`, "/"), inUTC)
		if got.wantNote(t, 3, want); got.Imported != 2 || got.LeftOut != 1 {
			t.Errorf("%s: imported %d and left out %d", want, got.Imported, got.LeftOut)
		}
	}
}

func TestForbidStartsTheMissedRunAfterwards(t *testing.T) {
	const text = `{"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "a"}, ` +
		`"spec": {"schedule": "30 2 * * *", "concurrencyPolicy": "Forbid", DEADLINE
		"jobTemplate": {"spec": {"template": {"spec": {"containers": [{"command": ["true"]}]}}}}}}`
	for deadline, want := range map[string]misfire{
		"": {Policy: "latest"}, `"startingDeadlineSeconds": 120,`: {Threshold: "2m", Policy: "skip"},
	} {
		got := mustImport(t, strings.Replace(text, "DEADLINE", deadline, 1), Options{Zone: "Europe/Berlin"})
		if s := got.schedules[0]; s.Overlap != "latest" || s.Misfire != want {
			t.Error(got.YAML)
		}
		if !strings.HasPrefix(got.YAML, "# when the clocks change") {
			t.Errorf("no note on daylight saving:\n%s", got.YAML)
		}
	}
}
