//go:build unix

package command

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/wire"
)

var kind = target.Kind{Types: map[string]func() target.Settings{"command": New}}

func document(settings string) []byte { return []byte(`{"type": "command", ` + settings + `}`) }

func shell(script string) string { return fmt.Sprintf(`"argv": ["sh", "-c", %q]`, script) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, settings string) *target.Connection {
	t.Helper()
	connection, err := kind.Connect(&target.Target{Definition: &catalog.Definition{Namespace: "default", Document: document(settings)}})
	must(t, err)
	t.Cleanup(connection.Close)
	return connection
}

func fifo(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "fifo")
	must(t, syscall.Mkfifo(path, 0o600))
	return path
}

func TestCheckNamesTheField(t *testing.T) {
	for settings, want := range map[string]string{
		`"dir": "/"`:                                "argv: must list",
		`"argv": [""]`:                              "argv: must list",
		`"argv": "ls -l"`:                           "argv: ",
		`"argv": ["a\u0000"]`:                       "",
		`"argv": ["a"], "env": {"A=B": "c"}`:        "env: ",
		`"argv": ["a"], "env": {"DULY_SHARD": "1"}`: "env.DULY_SHARD: is set by Duly",
	} {
		if _, _, err := kind.Check("default", document(settings), nil); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", settings, err, want)
		}
	}
}

func TestEachEndingHasItsOutcome(t *testing.T) {
	const payload = `{ "n": 9007199254740993, "s": "订" }`
	t.Setenv("DULY_SECRET_KEY", "hunter22")
	for _, c := range []struct {
		settings               string
		kind                   wire.Outcome
		detail, result, output string
		taskOnly               bool
	}{
		{`"argv": ["cat"]`, wire.OutcomeAccepted, "exit status 0", payload, payload, false},
		{`"argv": ["echo", "$HOME;", "{{ '{{' }} id }}"]`, wire.OutcomeAccepted, "exit status 0", "", "$HOME; {{ id }}\n", false},
		{`"argv": ["echo", "{{.Names}}"]`, wire.OutcomeAccepted, "exit status 0", "", "{{.Names}}\n", false},
		{`"argv": ["./sh", "-c", "echo 1"], "dir": "/bin"`, wire.OutcomeAccepted, "exit status 0", "1", "1\n", false},
		{shell(`printf 'a\000b\377'`), wire.OutcomeAccepted, "exit status 0", "", "a\ufffdb\ufffd", false},
		{shell(`echo 1; echo full >&2; exit 3`), wire.OutcomeFailed, "exit status 3: full", "", "1\n--- standard error ---\nfull\n", true},
		{
			shell(`echo $K >&2; exit 1`) + `, "env": {"K": "${secret.KEY}"}`, wire.OutcomeFailed, "exit status 1: ********", "",
			"********\n", true,
		},
		{shell(`kill -s KILL $$`), wire.OutcomeFailed, "signal: killed", "", "", true},
		{`"argv": ["cat"], "env": {"PATH": "/none"}`, wire.OutcomeFailed, `not started: there is no program "cat"`, "", "", false},
		{`"argv": ["/dev/null"]`, wire.OutcomeFailed, "not started: ", "", "", false},
		{`"argv": ["cat"], "dir": "/none"`, wire.OutcomeFailed, "not started: dir: ", "", "", false},
	} {
		got := connect(t, c.settings).Send(t.Context(), target.Delivery{Payload: []byte(payload)})
		if got.Kind != c.kind || !strings.HasPrefix(got.Detail.String(), c.detail) || string(got.Result) != c.result ||
			got.Output != c.output || got.TaskOnly != c.taskOnly {
			t.Errorf("%s: got %+v", c.settings, got)
		}
	}
}

func TestTheEnvironmentHasTheFactsAndNoSecretOfTheServer(t *testing.T) {
	t.Setenv("DULY_ADMIN_TOKEN", "hunter22")
	t.Setenv("PGPASSWORD", "hunter22")
	t.Setenv("LANG", "C")
	got := connect(t, `"argv": ["env"], "env": {"MODE": "a b"}`).Send(t.Context(), target.Delivery{
		ID: "d1", TaskID: "订 1", Attempt: 2, DueAt: wire.UnixMilli(2500),
		Run: &wire.RunFacts{Schedule: "日结", PlannedAt: wire.UnixMilli(1500), BusinessDate: "1969-12-31", Shard: 2, Shards: 4},
	}).Output
	for _, want := range []string{
		"LANG=C", "MODE=a b", "DULY_TASK_ID=订 1", "DULY_DELIVERY_ID=d1", "DULY_ATTEMPT=2", "DULY_DUE_AT=1970-01-01T00:00:02.500Z",
		"DULY_SCHEDULE=日结",
		"DULY_PLANNED_AT=1970-01-01T00:00:01.500Z", "DULY_BUSINESS_DATE=1969-12-31", "DULY_SHARD=2", "DULY_SHARDS=4",
	} {
		if !slices.Contains(strings.Split(got, "\n"), want) || strings.Contains(got, "hunter22") {
			t.Fatalf("want %s and no secret in %s", want, got)
		}
	}
}

func TestTheServersEnvironmentIsClosedInProc(t *testing.T) {
	if runtime.GOOS != "linux" || os.Geteuid() == 0 {
		t.Skip("needs Linux, and a user other than root")
	}
	probe := connect(t, shell(`test -e /proc/$PPID/environ && ! test -r /proc/$PPID/environ`))
	if got := probe.Send(t.Context(), target.Delivery{}); got.Kind != wire.OutcomeAccepted {
		t.Errorf("got %+v", got)
	}
}

func TestAFloodKeepsItsStartAndEnd(t *testing.T) {
	unread := target.Delivery{Payload: make([]byte, 256<<10)}
	got := connect(t, shell(`seq 500000; seq 500000 >&2; echo why >&2; exit 1`)).Send(t.Context(), unread)
	if !strings.HasSuffix(got.Detail.String(), "500000 why") || len(got.Output) > maxOutputBytes+200 ||
		!strings.HasPrefix(got.Output, "1\n2\n") || !strings.Contains(got.Output, "500000\n--- standard error ---\n1\n") {
		t.Errorf("got %q and %d bytes", got.Detail, len(got.Output))
	}
}

func TestAResultHasABound(t *testing.T) {
	for size, want := range map[int]int{maxResultBytes: maxResultBytes, maxResultBytes + 1: 0} {
		got := connect(t, `"argv": ["cat"]`).Send(t.Context(), target.Delivery{Payload: []byte(`"` + strings.Repeat("a", size-2) + `"`)})
		if got.Kind != wire.OutcomeAccepted || len(got.Result) != want {
			t.Errorf("%d bytes: got %s and %d", size, got.Kind, len(got.Result))
		}
	}
}

func TestTheWholeGroupEndsWithTheContext(t *testing.T) {
	for script, output := range map[string]string{
		`trap 'echo bye; exit 0' TERM; (echo >&3; exec sleep 3600) & wait`: "bye\n",
		`trap '' TERM; (echo >&3; exec sleep 3600) & wait`:                 "",
		`(trap '' TERM; echo >&3; exec sleep 3600) >/dev/null 2>&1 & wait`: "",
	} {
		path := fifo(t)
		connection, outcome := connect(t, shell("exec 3>"+path+"; "+script)), make(chan target.Outcome)
		ctx, cancel := context.WithCancel(t.Context())
		go func() { outcome <- connection.Send(ctx, target.Delivery{}) }()
		alive, err := os.Open(path)
		must(t, err)
		_, err = bufio.NewReader(alive).ReadString('\n')
		cancel()
		must(t, err)
		if got := <-outcome; got.Kind != wire.OutcomeUnknown || !strings.HasSuffix(got.Output, output) || !connection.Local() {
			t.Errorf("%s: got %+v", script, got)
		}
		_, err = io.ReadAll(alive) // ends when no process has it open
		must(t, err)
		must(t, alive.Close())
	}
}

func TestAChildThatHoldsThePipesNeitherHangsTheSendNorIsEnded(t *testing.T) {
	path := fifo(t)
	got := connect(t, shell(`exec 3<&0; (: >`+path+`) <&3 & echo 7`)).Send(t.Context(), target.Delivery{Payload: make([]byte, 256<<10)})
	if got.Kind != wire.OutcomeAccepted || string(got.Result) != "7" {
		t.Errorf("got %+v", got)
	}
	_, err := os.ReadFile(path) // meets the child, and lets it end
	must(t, err)
}

func TestTheWholeGroupDiesWithTheServer(t *testing.T) {
	if os.Getenv("BE_THE_SERVER") != "" {
		cmd := exec.Command("sh", "-c", "sleep 3600 & wait")
		cmd.Stdout = os.Stdout
		_, err := start(cmd)
		must(t, err)
		must(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
		select {}
	}
	server := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	server.Env = append(os.Environ(), "BE_THE_SERVER=1")
	// Output returns when no process has the pipe open.
	if output, err := server.Output(); err == nil || err.Error() != "signal: killed" {
		t.Errorf("got %s, %v", output, err)
	}
}
