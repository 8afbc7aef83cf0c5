package reminder

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/calendar"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

func compiled(members string) *policy {
	return compilePolicy(&catalog.Definition{Document: []byte("{" + members + "}")})
}

func hoursIn(p *policy, name string) allowedHours {
	zone, err := timeparse.Zone(name)
	if err != nil {
		panic(err)
	}
	return allowedHours{zone, p.quiet, calendar.BuiltIn(p.Calendar)}
}

func TestLadders(t *testing.T) {
	const quiet, shanghai, newYork = `"quiet_hours": "22:00-08:00", `, "Asia/Shanghai", "America/New_York"
	for name, c := range map[string]struct{ policy, zone, due, now, want string }{
		"times of day": {`"steps": [{"before": "7d", "at": "09:00"}, {"before": "1d", "at": "09:00"}, {"before": "4h"}]`,
			shanghai, "2027-03-20 18:00", "", "03-13 09:00, 03-19 09:00, 03-20 14:00"},
		"days of the calendar across daylight saving": {`"steps": [{"before": "2d", "at": "09:00"}]`,
			newYork, "2027-03-15 00:30", "", "03-13 09:00"},
		"a plain length across daylight saving": {`"steps": [{"before": "2d"}]`,
			newYork, "2027-03-15 12:00", "", "03-13 11:00"},
		"a time that the clocks skip": {`"steps": [{"before": "1d", "at": "02:30"}]`,
			newYork, "2027-03-15 12:00", "", "03-14 03:00"},
		"quiet hours put it off": {quiet + `"steps": [{"before": "12h"}]`,
			shanghai, "2027-03-20 12:00", "", "03-20 08:00"},
		"the 02:00 coupon": {quiet + `"steps": [{"before": "2h"}]`,
			shanghai, "2027-03-20 02:00", "", "03-19 21:59"},
		"due as the quiet hours end": {quiet + `"steps": [{"before": "2h"}]`,
			shanghai, "2027-03-20 08:00", "", "03-19 21:59"},
		"at the due time, in quiet hours": {quiet + `"steps": [{"before": "0s"}]`,
			shanghai, "2027-03-20 02:00", "", "03-19 21:59"},
		"on the day, which is too late": {`"steps": [{"before": "0d", "at": "09:00"}]`,
			shanghai, "2027-03-20 02:00", "", "03-19 09:00"},
		"two that fall together": {`"steps": [{"before": "0d", "at": "09:00"}, {"before": "1d", "at": "09:00"}]`,
			shanghai, "2027-03-20 02:00", "", "03-19 09:00 skipped, 03-19 09:00"},
		"a holiday puts it off": {`"calendar": "cn-workdays", "steps": [{"before": "7d", "at": "09:00"}]`,
			shanghai, "2025-10-10 18:00", "", "10-09 09:00"},
		"a holiday brings it forward": {`"calendar": "cn-workdays", "steps": [{"before": "1d", "at": "09:00"}]`,
			shanghai, "2025-10-05 18:00", "", "09-30 09:00"},
		"repeats keep their time of day": {`"steps": [{"overdue": "1d", "at": "09:00", "every": "1d", "times": 3}]`,
			newYork, "2027-03-12 18:00", "", "03-13 09:00, 03-14 09:00, 03-15 09:00"},
		"overdue is never early": {`"steps": [{"overdue": "0s", "at": "09:00"}]`, shanghai, "2027-03-20 18:00", "", "03-21 09:00"},
		"set late": {`"steps": [{"before": "7d"}, {"before": "3d"}, {"before": "1d"}]`,
			shanghai, "2027-03-20 18:00", "2027-03-18 12:00", "03-13 18:00 skipped, 03-17 18:00 skipped, 03-19 18:00"},
		"set after the last step": {`"steps": [{"before": "3d"}, {"before": "1d"}, {"overdue": "1d"}]`,
			shanghai, "2027-03-20 18:00", "2027-03-20 12:00", "03-17 18:00 skipped, 03-20 12:00, 03-21 18:00"},
		"set at night, with time to wait": {quiet + `"steps": [{"before": "1d"}]`,
			shanghai, "2027-03-20 18:00", "2027-03-20 01:00", "03-20 08:00"},
		"set at night, with none": {quiet + `"steps": [{"before": "1d"}]`,
			shanghai, "2027-03-20 02:00", "2027-03-20 01:00", "03-20 01:00"},
		"set after the due time": {`"steps": [{"before": "1d"}]`,
			shanghai, "2027-03-20 18:00", "2027-03-21 12:00", "03-21 12:00 expired"},
		"set long overdue": {`"steps": [{"before": "1d"}, {"overdue": "0s"}]`,
			shanghai, "2027-03-01 18:00", "2027-03-21 12:00", "02-28 18:00 skipped, 03-21 12:00"},
	} {
		p := compiled(c.policy)
		if p.unusable != nil {
			t.Fatal(name, p.unusable)
		}
		h := hoursIn(p, c.zone)
		due, _ := timeparse.Instant(c.due, h.zone)
		now, _ := timeparse.Instant(cmp.Or(c.now, "2020-01-01"), h.zone)
		var got []string
		for _, r := range fit(p.planSteps(due.UnixMilli(), h, false), due.UnixMilli(), now.UnixMilli(), h, history{}, 0) {
			got = append(got, strings.TrimSpace(h.local(r.at).Format("01-02 15:04 ")+string(r.end)))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func drawPolicy(t *rapid.T) *policy {
	clock := rapid.Custom(func(t *rapid.T) string {
		return fmt.Sprintf("%02d:%02d", rapid.IntRange(0, 23).Draw(t, "hour"), 15*rapid.IntRange(0, 3).Draw(t, "quarter"))
	})
	length := rapid.SampledFrom([]string{"0s", "10m", "1h", "4h", "23h", "1d", "36h", "3d", "7d"})
	for {
		var steps []string
		for range rapid.IntRange(1, 5).Draw(t, "steps") {
			kinds := []string{`"before": %q`, `"before": %q`, `"overdue": %q`, `"overdue": %q, "every": "1d", "times": 3`}
			s := fmt.Sprintf(rapid.SampledFrom(kinds).Draw(t, "kind"), length.Draw(t, "length"))
			if rapid.Bool().Draw(t, "timed") {
				s += fmt.Sprintf(`, "at": %q`, clock.Draw(t, "at"))
			}
			steps = append(steps, "{"+s+"}")
		}
		members := `"steps": [` + strings.Join(steps, ",") + `]` +
			rapid.SampledFrom([]string{"", `, "calendar": "cn-workdays"`}).Draw(t, "calendar") +
			rapid.SampledFrom([]string{"", `, "digest": {"window": "20m"}, "fallback": {"via": "x", "unread_for": "30m"}`}).Draw(t, "more")
		if rapid.Bool().Draw(t, "quiet") {
			members += fmt.Sprintf(`, "quiet_hours": "%s-%s"`, clock.Draw(t, "from"), clock.Draw(t, "to"))
		}
		if p := compiled(members); p.unusable == nil {
			return p
		}
	}
}

func TestEveryLadderKeepsItsPromises(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "4000", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			_ = f.Value.Set(value)
		}
	}
	zones := []string{
		"UTC", "Asia/Shanghai", "America/New_York", "Europe/London", "Australia/Lord_Howe", "America/Santiago", "Asia/Kathmandu",
	}
	rapid.Check(t, func(t *rapid.T) {
		p := drawPolicy(t)
		h := hoursIn(p, rapid.SampledFrom(zones).Draw(t, "zone"))
		around := time.Date(2025, time.Month(rapid.SampledFrom([]int{3, 4, 9, 10, 11}).Draw(t, "month")), 1, 0, 0, 0, 0, time.UTC)
		if _, change := around.In(h.zone).ZoneBounds(); !change.IsZero() {
			around = change
		}
		const quarter = int64(15 * 60_000)
		due := around.UnixMilli() + quarter*rapid.Int64Range(-400, 800).Draw(t, "due")
		planned := p.planSteps(due, h, false)
		var sends []plannedStep
		for _, r := range planned {
			s, local := p.steps[r.number], h.local(r.at)
			switch {
			case h.quiet.contains(clockOf(local)) || !h.days.Working(local):
				t.Fatalf("step %d is at %s, which is not allowed", r.number, local)
			case s.overdue && r.at < due, !s.overdue && r.at > due, !s.overdue && s.offset != 0 && (r.at == due || r.expiresAt > due):
				t.Fatalf("%+v is on the wrong side of %d", r, due)
			case r.end == "":
				sends = append(sends, r)
			}
		}
		checkNoOverlap(t, p, h, due, sends)

		now := due + quarter*rapid.Int64Range(-800, 400).Draw(t, "now")
		snoozedUntil := now + quarter*rapid.Int64Range(-100, 100).Draw(t, "snooze")
		fitted := fit(slices.Clone(planned), due, now, h, history{}, snoozedUntil)
		if len(fitted) != len(planned)+int(countChange(snoozedUntil > now, false)) {
			t.Fatalf("%d steps became %d", len(planned), len(fitted))
		}
		sends = slices.DeleteFunc(fitted, func(r plannedStep) bool { return r.end != "" })
		checkNoOverlap(t, p, h, due, sends)
		for i, r := range sends {
			lastWarning := i == 0 && r.at <= due && due <= snoozedUntil
			if r.at < now || (r.at < snoozedUntil && !lastWarning) {
				t.Fatalf("%+v lies before now, or within the snooze", r)
			}
		}
		silentUntilDue := len(sends) == 0 || sends[0].at >= due
		if now < due && planned[0].at < due && silentUntilDue && (snoozedUntil < due || stepAhead(planned, now, due)) {
			t.Fatalf("nothing is sent before the due time: %+v", sends)
		}
	})
}

func stepAhead(planned []plannedStep, now, due int64) bool {
	return slices.ContainsFunc(planned, func(r plannedStep) bool { return now <= r.at && r.at < due })
}

// checkNoOverlap checks that each message has time to be sent, and that no two are ever of use at once.
func checkNoOverlap(t *rapid.T, p *policy, h allowedHours, due int64, sends []plannedStep) {
	for i, r := range sends {
		sendAt, expiresAt := p.sendWindow(r, due, h)
		if sendAt < r.at || expiresAt <= sendAt || expiresAt > r.expiresAt || (i > 0 && sends[i-1].expiresAt > r.at) {
			t.Fatalf("step %d of %+v is sent from %d to %d", i, sends, sendAt, expiresAt)
		}
	}
}

func TestBadPoliciesAreRefused(t *testing.T) {
	const one = `"steps": [{"before": "1d"}], `
	for members, want := range map[string]string{
		`"via": "x"`:                                                               "steps: must send from 1 to 100",
		`"steps": [{"at": "09:00"}]`:                                               "steps[0].before: give either",
		`"steps": [{"before": "1d", "at": "9am"}]`:                                 "steps[0].at: must be a time of day",
		`"steps": [{"before": "1d", "every": "1h"}]`:                               "only an overdue step repeats",
		`"steps": [{"overdue": "1d", "every": "1h"}]`:                              "steps[0].times: is required",
		`"steps": [{"overdue": "1d", "times": 2}]`:                                 "steps[0].every: is required",
		`"steps": [{"before": "1d"}, {"before": "24h"}]`:                           "steps[1]: has the time of steps[0]",
		`"steps": [{"overdue": "1d", "every": "999d", "times": 99}]`:               "more than ten years",
		`"steps": [{"before": "1d", "body": "{{ titel }}"}]`:                       "steps[0].body: unknown name titel",
		`"quiet_hours": "22:00-08:00", "steps": [{"before": "1d", "at": "07:00"}]`: "lies in the quiet hours",
		one + `"quiet_hours": "22:00"`:                                             "quiet_hours: must be two different times",
		one + `"title": "{{ title"`:                                                "title: a {{ is never closed",
		one + `"fallback": {"unread_for": "1m"}`:                                   "fallback.via: is required",
		one + `"digest": {}`:                                                       "digest.window: must be given",
		one + `"guard": {"url": "ftp://x"}`:                                        "guard.url: must be an http",
		one + `"guard": {"url": "http://x/?k=${secret.DB}"}`:                       "begin with GUARD",
	} {
		_, _, err := PolicyKind{}.Check("default", []byte("{"+members+"}"), nil)
		expectProblem(t, err, 422, want)
	}
}

func TestAnEditorGainsNothingByAGuardsProxyOrTLS(t *testing.T) {
	t.Setenv("DULY_SECRET_GUARD_PROXY", "http://127.0.0.1:3128")
	t.Setenv("DULY_SECRET_PROXY", "http://127.0.0.1:3128")
	check := func(token, members string, previous []byte) ([]byte, error) {
		document := fmt.Appendf(nil, `{"steps": [{"before": "1d"}], `+
			`"guard": {"url": "https://shop/a", "headers": {"Authorization": %q}%s}}`, token, members)
		saved, _, err := PolicyKind{}.Check("default", document, previous)
		return saved, err
	}
	saved, err := check("Bearer hunter22", "", nil)
	if err != nil {
		t.Fatal(err)
	}
	for members, want := range map[string]string{
		`, "proxy": "none"`:                                   "guard.proxy: must be a secret",
		`, "proxy": "http://127.0.0.1:3128"`:                  "guard.proxy: must be a secret",
		`, "proxy": "http://u:${secret.GUARD_PROXY}@mine:80"`: "guard.proxy: must be a secret",
		`, "proxy": "${secret.PROXY}"`:                        "begin with GUARD",
		`, "tls": {"key": "${secret.PROXY}"}`:                 "begin with GUARD",
		`, "proxy": "${secret.GUARD_PROXY}"`:                  "no saved secret stands behind the mask",
		`, "tls": {"ca": "mine"}`:                             "no saved secret stands behind the mask",
		`, "tls": {"server_name": "mine"}`:                    "no saved secret stands behind the mask",
	} {
		_, err := check(wire.Masked, members, saved)
		expectProblem(t, err, 422, want)
	}
	t.Setenv("DULY_SECRET_GUARD_NAME", "shop.internal")
	saved, err = check("Bearer hunter22", `, "proxy": "${secret.GUARD_PROXY}", "tls": {"server_name": "${secret.GUARD_NAME}"}`, nil)
	if text := string(saved); err != nil || !strings.Contains(text, "GUARD_PROXY") || !strings.Contains(text, "GUARD_NAME") {
		t.Errorf("saved %s, %v", saved, err)
	}
}

func TestAGuardsSecretStaysWithItsHost(t *testing.T) {
	document := func(url, token string) []byte {
		return fmt.Appendf(nil, `{"steps": [{"before": "1d"}], "guard": {"url": %q, "headers": {"Authorization": %q}}}`, url, token)
	}
	saved, _, err := PolicyKind{}.Check("default", document("http://shop/a", "Bearer hunter22"), nil)
	if shown, _ := (PolicyKind{}).Show(saved); err != nil || strings.Contains(string(shown), "hunter22") {
		t.Fatal(string(shown), err)
	}
	kept, _, err := (PolicyKind{}).Check("default", document("http://shop/b", wire.Masked), saved)
	if !strings.Contains(string(kept), "hunter22") {
		t.Fatal(string(kept), err)
	}
	_, _, err = PolicyKind{}.Check("default", document("http://elsewhere/a", wire.Masked), saved)
	expectProblem(t, err, 422, "no saved secret stands behind the mask")
}
