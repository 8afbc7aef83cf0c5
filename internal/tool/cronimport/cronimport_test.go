package cronimport

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/duly-scheduler/duly/internal/lib/manifest"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

var (
	inUTC          = Options{Zone: "UTC"}
	definitionName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)
)

type imported struct {
	*Result
	targets   []target
	schedules []schedule
}

func mustImport(t *testing.T, text string, options Options) imported {
	t.Helper()
	result, err := Import(strings.NewReader(text), options)
	if err != nil {
		t.Fatal(err)
	}
	return readBack(t, result)
}

// readBack checks what holds for every result: the YAML is its documents, and their names are valid and distinct.
func readBack(t *testing.T, result *Result) imported {
	t.Helper()
	got, seen := imported{Result: result}, map[string]bool{}
	if result.Imported == 0 {
		return got
	}
	set, err := manifest.Read("out", strings.NewReader(result.YAML))
	if err != nil {
		t.Fatalf("%v\n%s", err, result.YAML)
	}
	if diff := cmp.Diff(result.Documents, set.Documents()); diff != "" {
		t.Fatal(diff)
	}
	got.targets, got.schedules = make([]target, result.Imported), make([]schedule, result.Imported)
	for i := range result.Imported {
		if json.Unmarshal(result.Documents[2*i], &got.targets[i]) != nil ||
			json.Unmarshal(result.Documents[2*i+1], &got.schedules[i]) != nil {
			t.Fatalf("%s", result.Documents)
		}
		name := got.schedules[i].Name
		if seen[name] || !definitionName.MatchString(name) {
			t.Errorf("the name %q is taken or not valid", name)
		}
		seen[name] = true
	}
	return got
}

// wantNote looks for a note both in the list and in the comments.
func (got imported) wantNote(t *testing.T, line int, text string) {
	t.Helper()
	for _, note := range got.Notes {
		if note.Line == line && strings.Contains(note.String(), text) &&
			strings.Contains(got.YAML, fmt.Sprintf("# line %d: %s\n", line, note)) {
			return
		}
	}
	t.Errorf("no note on line %d says %q:\n%s", line, text, got.YAML)
}

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// run starts a target's command as a server does, and returns its output and exit status.
func run(t *testing.T, tg target, env ...string) (string, int) {
	t.Helper()
	if _, err := os.Stat("/bin/sh"); err != nil {
		t.Skip("there is no /bin/sh")
	}
	argv := slices.Clone(tg.Argv)
	if err := (secret.Vault{}).Resolve(wire.DefaultNamespace, &argv, new(secret.Scrubber)); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Stdin, cmd.Dir, cmd.Env = strings.NewReader("{}"), tg.Dir, append([]string{"PATH=/usr/bin:/bin"}, env...)
	for name, value := range tg.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	output, _ := cmd.Output()
	return string(output), cmd.ProcessState.ExitCode()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, name := range []string{"crontab", "cronjobs.yaml"} {
		text := sample(t, name)
		windows := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
		little, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(windows)))
		big, _ := binary.Append(nil, binary.BigEndian, utf16.Encode([]rune(windows)))
		want := mustImport(t, text, inUTC).YAML
		for i, saved := range []string{
			windows, string(little), string(big), strings.TrimSpace(text), strings.ReplaceAll(text, "\n", "\r"),
		} {
			if diff := cmp.Diff(want, mustImport(t, saved, inUTC).YAML); diff != "" {
				t.Errorf("%s, form %d: %s", name, i, diff)
			}
		}
	}
}

func TestFaultsOfAWholeFile(t *testing.T) {
	for want, text := range map[string]string{
		"holds no jobs":                 "# nothing\nA=1\n",
		"larger than":                   strings.Repeat("#", maxFileBytes+1),
		"not UTF-8":                     "@daily true\x00",
		"byte-order mark":               "\xff\xfe@",
		"line 2: the file is not UTF-8": "@daily a\n@daily echo caf\xe9",
		"definitions come":              "A=" + strings.Repeat("a", 1<<20) + strings.Repeat("\n@daily true", 1000),
	} {
		if _, err := Import(strings.NewReader(text), inUTC); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestIsSystemPath(t *testing.T) {
	for path, want := range map[string]bool{"/etc/crontab": true, "host/cron.d/php": true, "/home/lin/crontab": false} {
		if IsSystemPath(path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}

func FuzzOutputReadsBack(f *testing.F) {
	f.Add(sample(f, "crontab"))
	f.Add(sample(f, "cronjobs.yaml"))
	f.Add("# a\u2028kind: Token\u0085b: \x1b[1mé\nA=\"x: #y\u2028\"\n@daily echo '\"' {{ id }} \x7f%---%kind: Token\n")
	f.Fuzz(func(t *testing.T, text string) {
		if result, err := Import(strings.NewReader(text), inUTC); err == nil {
			readBack(t, result)
		}
	})
}
