package cli

import (
	"strings"
	"testing"
)

func invokeNext(expression, flags string) outcome {
	var stdout, stderr strings.Builder
	status := Main(append([]string{"next", expression}, strings.Fields(flags)...), strings.NewReader(""), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func TestNextListsTimes(t *testing.T) {
	newMockServer(t, map[string]string{
		"GET /v1/calendars/office": `{"kind":"Calendar","name":"office","holidays":["2027-03-02"]}`,
	})
	t.Setenv("LC_ALL", "zh_CN.UTF-8")
	for _, c := range []struct{ expression, flags, stdout, note string }{
		{"30 2 * * *", "--zone America/New_York --after 2027-03-14 -n 2 --language en", "At 02:30 every day\n" +
			"Sun  2027-03-14 03:00:00 -04:00  America/New_York\nMon  2027-03-15 02:30:00 -04:00  America/New_York\n", ""},
		{"0 9 * * *", "--zone Asia/Shanghai --after 2025-09-28 -n 1 --calendar cn-workdays",
			"每天 09:00，仅限此日历的工作日：cn-workdays\n周日  2025-09-28 09:00:00 +08:00  Asia/Shanghai\n", ""},
		{"0 9 * * *", "--zone UTC --after 2027-03-02 -n 1 --calendar office --json", `["2027-03-03T09:00:00.000Z"]` + "\n", ""},
		{
			"0 9 * * *", "--zone UTC --after 2028-03-01 -n 1 --calendar office --json", `["2028-03-01T09:00:00.000Z"]` + "\n",
			"does not cover 2028,",
		},
		{"0 0 9 * * ? 2020", "--zone UTC --json", "[]\n", "no later times"},
	} {
		got := invokeNext(c.expression, c.flags)
		if got.status != exitOK || got.stdout != c.stdout || !strings.Contains(got.stderr, c.note) || (got.stderr == "") != (c.note == "") {
			t.Errorf("%s %s: %+v", c.expression, c.flags, got)
		}
	}
}

func TestNextRefusesAWrongCall(t *testing.T) {
	for _, c := range []struct{ expression, flags, want string }{
		{"@daily", "", "--zone is missing"},
		{"@daily", "--zone UTC -n 0", "from 1 to"},
		{"@daily", "--zone UTC --after soon", "is not a time"},
		{"0 0 9 ? * 2", "--zone UTC", "cron: the dialects differ"},
		{"0 9 * * *", "--zone UTC --dialect quartz", "6 or 7 fields"},
	} {
		if got := invokeNext(c.expression, c.flags); got.status != exitUsage || got.stdout != "" || !strings.Contains(got.stderr, c.want) {
			t.Errorf("%s %s: %+v", c.expression, c.flags, got)
		}
	}
}
