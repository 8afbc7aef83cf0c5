package manualtest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// step is a block whose first line names a new file, or a file and the line below which the rest goes.
var step = regexp.MustCompile(`(?s)^(?://|#) (\S+?)(?:, below: ([^\n]+))?\n(.*)`)

// The steps are laid over the checkout, which stays as it is.
func TestTheExampleOfATargetTypeWorks(t *testing.T) {
	root, scratch := Root(t), t.TempDir()
	if _, err := os.Stat(filepath.Join(root, "internal", "connector", "target", "pigeon")); err == nil {
		t.Skip("the steps have been taken in this checkout, so the package's own test runs")
	}
	replaced := map[string]string{}
	for _, block := range Read(t).At("CONTRIBUTING.md#adding-a-type-of-target").Blocks {
		if block.Language == "sh" {
			continue
		}
		parts := step.FindStringSubmatch(block.Code)
		if parts == nil {
			t.Fatalf("this names no file:\n%s", block.Code)
		}
		name, below, content := filepath.Join(root, parts[1]), parts[2]+"\n", parts[3]
		if parts[2] != "" {
			current := name
			if replaced[name] != "" {
				current = replaced[name]
			}
			old, err := os.ReadFile(current)
			if err != nil || strings.Count(string(old), below) != 1 {
				t.Fatalf("%s does not have the line %q once: %v", name, below, err)
			}
			content = strings.Replace(string(old), below, below+content, 1)
		}
		replaced[name] = write(t, scratch, filepath.Base(name), []byte(content))
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{replaced})
	if err != nil {
		t.Fatal(err)
	}

	// go test would run the new package's test in its folder, which does not exist.
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-trimpath", "-vet=off", "-ldflags=-s", "-o",
		scratch+string(filepath.Separator),
		"-overlay", write(t, scratch, "overlay.json", overlay), "./internal/connector/target/pigeon", "./internal/web/editor")
	build.Dir, build.Env = root, append(os.Environ(), "CGO_ENABLED=0", "GOFLAGS=")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for program, test := range map[string]string{"pigeon.test": "TestConformance", "editor.test": "TestEveryFieldIsTranslated"} {
		output, err := exec.CommandContext(t.Context(), filepath.Join(scratch, program), "-test.v", "-test.run",
			"^"+test+"$").CombinedOutput()
		if err != nil || !strings.Contains(string(output), "--- PASS: "+test+" ") {
			t.Errorf("%s: %v\n%s", test, err, output)
		}
	}
}

func write(t *testing.T, folder, name string, content []byte) string {
	t.Helper()
	name = filepath.Join(folder, name)
	if err := os.WriteFile(name, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}
