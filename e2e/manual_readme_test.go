package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/duly-scheduler/duly/internal/app/manualtest"
	"github.com/duly-scheduler/duly/wire"
)

var shellComment = regexp.MustCompile(`(?m) +# .*$`)

// commandsOf returns a README's shell blocks, without their comments.
func commandsOf(page *manualtest.Page) (blocks []string) {
	for _, block := range page.Blocks {
		if block.Language == "sh" {
			blocks = append(blocks, shellComment.ReplaceAllString(block.Code, ""))
		}
	}
	return blocks
}

func TestBothREADMEsGiveTheSameCommands(t *testing.T) {
	t.Parallel()
	manual := manualtest.Read(t)
	inEnglish := strings.NewReplacer("小林", "Lin", "language: zh", "language: en", ".zh-CN", "")
	equal(t, "the commands", each(commandsOf(manual["README.zh-CN.md"]), inEnglish.Replace), commandsOf(manual["README.md"]))
}

// The commands run as they are written, in a new home with no variables of Duly's. Only the addresses are the test's own.
func TestTheREADMELeadsFromASpreadsheetToReminders(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"bash", "curl", "openssl"} {
		if _, err := exec.LookPath(tool); err != nil && os.Getenv("DULY_TEST_ALL") == "" {
			t.Skip(err)
		}
	}
	manual := manualtest.Read(t)
	for name, want := range map[string]struct{ sheet, owner, title string }{
		"README.md":       {"contracts.csv", "Lin", "Office lease"},
		"README.zh-CN.md": {"contracts.zh-CN.csv", "小林", "办公室租约"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home, blocks := t.TempDir(), commandsOf(manual[name])
			must(t, os.Symlink(filepath.Join(manualtest.Root(t), "examples"), filepath.Join(home, "examples")))
			must(t, os.Symlink(filepath.Join(binDir, "duly"), filepath.Join(home, "duly")))
			sheet, err := os.ReadFile(filepath.Join(home, "examples", "renewals", want.sheet))
			must(t, err)
			contains(t, manual[name].Code(), strings.TrimPrefix(string(sheet), "\ufeff"))

			equal(t, "the first terminal, whose build TestMain has done", blocks[0], "go build ./cmd/duly\n./duly serve\n")
			server := spawn(t, home, []string{"DULY_LISTEN=127.0.0.1:0"}, "duly", "serve")
			address := server.prints(`msg=listening url=(\S+)`)
			server.prints(`/sign-in/link/\w+`)

			var bodies sync.Map
			service := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				bodies.Store(string(body), r.Header)
			}))
			t.Cleanup(service.Close)
			own := strings.NewReplacer("http://127.0.0.1:7700", address, "http://127.0.0.1:9000", service.URL,
				"smtp.example.com", "127.0.0.1")
			shell := func(script string) string {
				cmd := exec.Command("bash", "-euc", own.Replace(script))
				cmd.Dir, cmd.Env = home, []string{
					"PATH=" + os.Getenv("PATH"), "HOME=" + home, "DULY_URL=" + address, "GORACE=atexit_sleep_ms=0",
				}
				p := supervise(t, cmd)
				p.exits(0)
				return p.stdout.String()
			}
			output := shell(strings.Join(blocks[1:], "") + "echo; echo $KEY")
			contains(t, output, "3 new reminders", want.title, "2036-03-24 09:00:00", "morning-orders")

			reminder := decode[wire.Reminder](reply{t: t, body: shell("./duly reminder get C-17 --json")})
			equal(t, "the steps", each(reminder.Steps, func(s wire.ReminderStep) string {
				return s.At.String() + " " + s.Via + " " + s.To
			}), []string{
				"2036-03-01T01:00:00.000Z mail " + want.owner, "2036-03-24T01:00:00.000Z mail " + want.owner,
				"2036-03-30T01:00:00.000Z mail " + want.owner,
			})
			contains(t, shell("./duly reminder list --state done"), "C-19")
			contains(t, shell("./duly reminder get C-18"), "ada@example.com")

			words := strings.Fields(output)
			for _, body := range []string{`{"order": 1042}`, "{}"} { // the task's, and the schedule's
				var header any
				eventually(t, "a delivery of "+body, func() (came bool) {
					header, came = bodies.Load(body)
					return came
				})
				must(t, delivery{body: body, header: header.(http.Header)}.verify(words[len(words)-1]))
			}
		})
	}
}
