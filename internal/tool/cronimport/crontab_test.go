package cronimport

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCrontab(t *testing.T) {
	got := mustImport(t, sample(t, "crontab"), Options{Zone: "UTC", Daemon: Cronie})
	for i, prefix := range []string{"nightly-backup-", "artisan-", "mail-"} {
		if name := got.schedules[i].Name; !strings.HasPrefix(name, prefix) {
			t.Errorf("job %d is named %s", i, name)
		}
	}
	name := got.targets[0].Name
	wantTarget := target{
		Kind: "Target", Name: name, Type: "command", Timeout: "24h",
		Argv: []string{"/bin/bash", "-c", "/opt/backup.sh --to /srv/backup-$(date +%F).tar"},
		Env:  map[string]string{"SHELL": "/bin/bash", "MAILTO": "ops@example.com", "PATH": "/usr/local/bin:/usr/bin:/bin"},
	}
	wantSchedule := schedule{
		Kind: "Schedule", Name: name, Cron: "30 2 * * *", Zone: "UTC", Target: name,
		Misfire: misfire{Threshold: "1m", Policy: "skip"}, Overlap: "allow", Retry: retry{Attempts: 1},
	}
	if diff := cmp.Diff(wantTarget, got.targets[0]) + cmp.Diff(wantSchedule, got.schedules[0]); diff != "" {
		t.Error(diff)
	}
	if zone := got.schedules[2].Zone; zone != "Asia/Shanghai" {
		t.Errorf("CRON_TZ gave the zone %s", zone)
	}
	got.wantNote(t, 5, "MAILTO")
	got.wantNote(t, 14, "standard input")
}

func TestCommandsBehaveAsUnderCron(t *testing.T) {
	for text, want := range map[string]string{
		`@daily echo 100\%  # not cron's comment`:    "100%\n",
		`@daily cat%one%two`:                         "one\ntwo\n",
		`@daily cat%one%`:                            "one\n",
		`@daily cat%%`:                               "\n",
		`@daily cat%5\% 'a' "$HOME" $(id) \n \\% \`:  `5% 'a' "$HOME" $(id) \n \% \` + "\n",
		`@daily read a; read b; echo "$b $a" $#%x%y`: "y x 0\n",
		`@daily echo '{{ id }}'`:                     "{{ id }}\n",
		"A = ' a '\n\"B\"=$A b \nC=\n@daily echo \"[$A][$B][$C][$D]\"\nD=1": "[ a ][$A b][][]\n",
		"HOME=/\n-* * * * * -n pwd":                                         "/\n",
	} {
		if got, status := run(t, mustImport(t, text, inUTC).targets[0]); got != want || status != 0 {
			t.Errorf("%s: got %q and status %d, want %q", text, got, status, want)
		}
	}
	if _, status := run(t, mustImport(t, "@daily exit 3%input", inUTC).targets[0]); status != 3 {
		t.Errorf("a command with input ended with status %d", status)
	}
}

func TestABadLineStopsNoOther(t *testing.T) {
	for line, want := range map[string]string{
		"@reboot start":           "@reboot",
		"@fortnightly run":        "cannot be read",
		"61 * * * * run":          "cannot be read",
		"0 0 9 * * * run":         "sixth",
		"0~30 * * * * run":        "jitter",
		"* * * * *":               "no command",
		"export A=1":              "neither",
		"@daily echo ${secret.A}": "${secret",
	} {
		got := mustImport(t, "@daily a\n"+line+"\n@daily b", inUTC)
		if got.wantNote(t, 2, want); got.Imported != 2 || got.LeftOut != 1 {
			t.Errorf("%s: imported %d and left out %d", line, got.Imported, got.LeftOut)
		}
	}
}

func TestZonesAndJitter(t *testing.T) {
	got := mustImport(t, "TZ=Asia/Tokyo\n@daily a\nCRON_TZ=Mars/Base\n@daily b\nCRON_TZ=UTC\nRANDOM_DELAY=45\n@daily c", Options{})
	got.wantNote(t, 1, "TZ goes only")
	got.wantNote(t, 2, "--zone")
	got.wantNote(t, 4, "not a time zone")
	if s := got.schedules[0]; s.Zone != "UTC" || s.Jitter != "45m" || got.targets[0].Env["TZ"] != "Asia/Tokyo" {
		t.Error(got.YAML)
	}
}

func TestWhatCronsReadDifferentlyIsNeverGuessedSilently(t *testing.T) {
	const text = "CRON_TZ=Asia/Tokyo\nRANDOM_DELAY=5\n0 22-2,9 * * mon,sat-sun a"
	mustImport(t, text, inUTC).wantNote(t, 3, "left out: cronie runs it in")
	for options, want := range map[Options]string{
		{}: "Asia/Tokyo 5m", {Zone: "Asia/Tokyo"}: "Asia/Tokyo 5m", {Zone: "UTC", Daemon: Cronie}: "Asia/Tokyo 5m",
		{Zone: "UTC", Daemon: Debian}: "UTC ",
	} {
		got := mustImport(t, text, options)
		if s := got.schedules[0]; s.Zone+" "+string(s.Jitter) != want {
			t.Errorf("%+v gave %s", options, got.YAML)
		}
		got.wantNote(t, 2, "Debian's cron")
		got.wantNote(t, 3, "runs backwards and matches nothing")
		if options.Daemon != Cronie {
			got.wantNote(t, 3, "sat-sun runs on each of those days")
		}
	}
	mustImport(t, text, Options{}).wantNote(t, 1, "--cron debian")
	mustImport(t, text, Options{Daemon: Debian}).wantNote(t, 3, "--zone")
}

func TestUsers(t *testing.T) {
	const text = "17 * * * * root cd / && run-parts /etc/cron.hourly\n@daily /opt/run now\n@daily python3 /opt/a.py\n@daily lin /opt/b"
	system := mustImport(t, text, Options{Zone: "UTC", System: true})
	system.wantNote(t, 1, "the user root is dropped")
	system.wantNote(t, 2, "left out")
	system.wantNote(t, 3, "ambiguous")
	if command := system.targets[0].Argv[2]; command != "cd / && run-parts /etc/cron.hourly" {
		t.Error(command)
	}
	own := mustImport(t, text, inUTC)
	own.wantNote(t, 1, "ambiguous")
	own.wantNote(t, 4, "ambiguous")
	if strings.Count(own.YAML, "ambiguous") != 2 {
		t.Error(own.YAML)
	}
}

func TestNamesDoNotDependOnOtherJobs(t *testing.T) {
	alone := mustImport(t, "@daily backup a", inUTC)
	among := mustImport(t, "@daily backup b\n@daily\tbackup a\n@daily backup a\n# 备份\n@daily 备份\n@daily "+strings.Repeat("x", 200), inUTC)
	if among.Imported != 5 || alone.schedules[0].Name != among.schedules[1].Name {
		t.Error(alone.YAML, among.YAML)
	}
}
