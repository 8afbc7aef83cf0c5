package cli

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/lib/tokenfile"
)

// mockServer gives canned replies by method and URI, and is the server of every command that the test runs.
type mockServer struct {
	*httptest.Server

	mu       sync.Mutex
	requests []mockRequest
}

type mockRequest struct {
	line, body string
	header     http.Header
}

// newMockServer answers a reply that starts with "422 " with that status, and a request without a reply with 401.
func newMockServer(t *testing.T, replies map[string]string) *mockServer {
	t.Helper()
	m := &mockServer{}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		line := r.Method + " " + r.RequestURI
		m.mu.Lock()
		defer m.mu.Unlock()
		m.requests = append(m.requests, mockRequest{line, string(body), r.Header})
		reply, known := replies[line]
		reply, refused := strings.CutPrefix(reply, "422 ")
		if refused {
			w.WriteHeader(http.StatusUnprocessableEntity)
		} else if !known {
			w.WriteHeader(http.StatusUnauthorized)
			reply = `{"detail":"no reply for ` + line + `"}`
		}
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(m.Close)
	home := t.TempDir()
	for name, value := range map[string]string{
		"DULY_URL": m.URL, "DULY_TOKEN": "", "DULY_NAMESPACE": "", "XDG_CONFIG_HOME": home, "HOME": home, "AppData": home,
	} {
		t.Setenv(name, value)
	}
	return m
}

func (m *mockServer) last() mockRequest {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.requests) == 0 {
		return mockRequest{}
	}
	return m.requests[len(m.requests)-1]
}

// expectRequest runs a command, and checks the method, the path and the body of its last request.
func (m *mockServer) expectRequest(t *testing.T, line, stdin, want string) {
	t.Helper()
	invoke(line, stdin)
	if sent := m.last(); sent.line+" "+sent.body != want {
		t.Errorf("duly %s\n sent %s %s\n want %s", line, sent.line, sent.body, want)
	}
}

type outcome struct {
	status         int
	stdout, stderr string
}

// invoke runs a command line, which it splits at single spaces.
func invoke(line, stdin string) outcome {
	var stdout, stderr strings.Builder
	status := Main(strings.Split(line, " "), strings.NewReader(stdin), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func TestAWrongCallExitsWith2AndSendsNothing(t *testing.T) {
	server := newMockServer(t, nil)
	const add = "task add --target t --after 1s"
	for line, want := range map[string]string{
		"tsak":                              "did you mean task?",
		"task lsit --state dead":            "did you mean edit or list?",
		"task --bogus":                      "unknown flag",
		"completion csh":                    `no command "csh"`,
		"help task bogus":                   "no command",
		"task get":                          "ID is missing",
		"task get a b":                      `"b" is one too many`,
		"task cancel ":                      "ID is empty",
		"task cancel":                       "give an ID, or at least one of",
		"task cancel a --state dead":        "one or the other",
		"task cancel a --dry-run":           "one or the other",
		"task cancel --state dead --from=":  "it is empty",
		"task add --after 1s":               "target",
		"task add --target t":               "[at after after-parameter]",
		add + " --at 2027-03-01T00:00:00Z":  "[after at]",
		add + " --replace":                  "needs the ID",
		add + " a --if-match 2":             "goes with --replace",
		add + " --payload hello":            "not one JSON value",
		add + " --label k":                  "key:value",
		add + " --label k:1 --label k:2":    "given twice",
		add + " --priority urgent":          "high, normal or low",
		add + " --zone Local":               "IANA",
		"task edit a":                       "at least one",
		"task resolve a":                    `"as"`,
		"task list --state lost":            "choose scheduled",
		"task list --target a --target b":   "exactly one target",
		"task list --limit 0":               "from 1 to 1000",
		"task list --limit 5 --all":         "[all limit]",
		"replay --dry-run":                  "at least one of",
		"schedule runs":                     "NAME is missing",
		"schedule backfill s --from a":      `"to"`,
		"ledger --schedule=":                "exactly one schedule",
		"reminder set a --policy p --due x": `"to"`,
		"reminder set a --to lin,":          "a name is empty",
		"reminder list --state dead":        "open, done or cancelled",
		"reminder read a":                   `"contact"`,
		"reminder replan":                   "POLICY",
		"inbox":                             "CONTACT is missing",
		"apply":                             `"file"`,
		"get teapots":                       "no kind",
		"get tasks":                         "duly task",
		"get --yaml --json":                 "not both",
		"delete target":                     "NAME is missing",
		"rollback target t --to 0":          "from 1",
		"token create shop --role overlord": "viewer",
	} {
		got := invoke(line, "")
		if got.status != exitUsage || got.stdout != "" || !strings.Contains(got.stderr, want) || !strings.Contains(got.stderr, "--help") {
			t.Errorf("duly %s: got %+v, want status 2 and %q", line, got, want)
		}
	}
	if sent := server.last(); sent.line != "" {
		t.Errorf("sent %s", sent.line)
	}
}

func TestAFailureExitsWith1AndGivesTheRemedy(t *testing.T) {
	server := newMockServer(t, map[string]string{
		"POST /v1/apply": `422 {"detail":"x","errors":[{"field":"documents[0].rate","message":"one"},{"field":"documents[0].url",` +
			`"message":"two"}]}`,
		"GET /v1/tasks/a": `422 {"detail":"bad \u001b[2J"}`,
	})
	check := func(line, stdin, want string) {
		t.Helper()
		if got := invoke(line, stdin); got.status != exitFailure || got.stdout != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("duly %s: got %+v, want status 1 and %q", line, got, want)
		}
	}
	check("apply -f -", "kind: Target\nrate: fast\n", "duly: stdin:2: rate: one\nduly: stdin:1: url: two\n")
	check("task get a", "", `bad \x1b[2J`)
	check("task edit a --payload -", "{", "standard input is not one JSON value")
	check("task edit a --payload -", strings.Repeat("1", 1<<20), "larger than 256 KiB")
	check("ledger", "", "Set DULY_TOKEN")
	check("token show", "", "duly serve")
	check("user link", "", "sudo -u duly duly token show\n")
	check("token show", "", "sudo -u duly duly token show\n")
	server.Close()
	check("task list", "", "Start one with 'duly serve'")
}

func TestWhereTheTokenComesFrom(t *testing.T) {
	server := newMockServer(t, nil)
	const store = "0193f2a0-0000-7000-8000-00000000000a"
	_, err := tokenfile.Save(store, "saved")
	if err := errors.Join(err, tokenfile.Announce(server.Listener.Addr().String(), store)); err != nil {
		t.Fatal(err)
	}
	check := func(flags, want string) {
		t.Helper()
		invoke("ledger"+flags, "")
		if shown, sent := invoke("token show"+flags, "").stdout, server.last().header.Get("Authorization"); shown != want+"\n" ||
			sent != "Bearer "+want {
			t.Errorf("showed %q and sent %q, want %q", shown, sent, want)
		}
	}
	check("", "saved")
	t.Setenv("DULY_TOKEN", "from-environment")
	check("", "from-environment")
	check(" --token from-flag", "from-flag")
	if help := invoke("task list --help", ""); help.status != exitOK || strings.Contains(help.stdout, "from-environment") {
		t.Errorf("help gave %+v", help)
	}
}

func TestRequests(t *testing.T) {
	server := newMockServer(t, nil)
	for _, test := range []struct{ line, stdin, want string }{
		{"task add a --target t --after 1s --zone UTC --label u:http://x,y --priority low --expires-after 1h --payload -",
			"\ufeff{ \"n\":  1.0 }\r\n",
			`POST /v1/tasks {"id":"a","target":"t","after":"1s","labels":{"u":"http://x,y"},"priority":"low","expires_after":"1h",` +
				`"payload":{ "n":  1.0 }}`},
		{"task add a/b --replace --target t --at 2027-03-01T09:00 --zone Asia/Shanghai", "",
			`PUT /v1/tasks/a%2Fb {"id":"a/b","target":"t","at":"2027-03-01T09:00","zone":"Asia/Shanghai"}`},
		{"task edit a --no-labels", "", `PATCH /v1/tasks/a {"labels":{}}`},
		{"task cancel a", "", "POST /v1/tasks/a/cancel?for_good=true "},
		{"task cancel --label k:v --dry-run", "", `POST /v1/cancellations {"label":["k:v"],"dry_run":true}`},
		{"task resolve a --as dead", "", `POST /v1/tasks/a/resolve {"as":"dead"}`},
		{"task complete a --failed --result null", "", `POST /v1/tasks/a/complete {"ok":false,"result":null}`},
		{"replay --state dead,expired --zone UTC", "", `POST /v1/replays {"state":["dead","expired"]}`},
		{"apply -f - --dry-run", "at: 09:00", `POST /v1/apply {"documents":[{"at":"09:00"}],"dry_run":true}`},
		{"rollback TARGETS t --to 2", "", `POST /v1/targets/t/rollback {"version":2}`},
		{"user add lin --role viewer", " two words \r\n", `POST /v1/users {"name":"lin","role":"viewer","password":" two words "}`},
		{"user add a@b.example --role admin --sso", "", `POST /v1/users {"name":"a@b.example","role":"admin","sso":true}`},
		{"user password lin", "new words", `PATCH /v1/users/lin {"password":"new words"}`},
		{"audit --kind tokens", "", "GET /v1/audit?kind=Token "},
	} {
		server.expectRequest(t, test.line, test.stdin, test.want)
	}
	invoke("task edit a --after 1s --if-match 3 --namespace shop", "")
	if header := server.last().header; header.Get("If-Match") != `"3"` || header.Get("Duly-Namespace") != "shop" {
		t.Errorf("sent %v", header)
	}
}

func TestCompletion(t *testing.T) {
	newMockServer(t, map[string]string{
		"GET /v1/targets?limit=1000":   `{"items":[{"name":"orders"},{"name":"visits"}]}`,
		"GET /v1/schedules?limit=1000": `{"items":[{"name":"daily"}]}`,
	})
	for line, want := range map[string]string{
		"task list --state ": "unconfirmed", "task add --priority ": "high", "token create a --role ": "operator", "get ": "target",
		"task add --target o": "orders", "target pause ": "visits", "history targets v": "visits",
		"schedule runs ": "daily", "replay --schedule d": "daily",
	} {
		if got := invoke("__complete "+line, ""); !slices.Contains(strings.Split(got.stdout, "\n"), want) {
			t.Errorf("duly %s: got %q, want %s", line, got.stdout, want)
		}
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if cmd.Runnable() && (cmd.Short == "" || !strings.Contains(cmd.Example, cmd.CommandPath())) {
			t.Errorf("%s lacks a summary or an example", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check(rootCommand(&app{}))
}
