package cli

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

var (
	namedVariable = regexp.MustCompile(`\bDULY_[A-Z_]+`)
	// serveCall matches a line that starts a server, in a shell, a unit or a list of arguments.
	serveCall = regexp.MustCompile(`(?m)(duly |\["?)serve\b.*$`)
	namedFlag = regexp.MustCompile(`--[a-z-]+`)
)

// serverSettings sorts the variables in a text, and the flags that it gives to serve, by whether they exist.
func serverSettings(text string) (known, unknown []string) {
	existing := []string{"--help", "DULY_ADMIN_TOKEN", "DULY_ENCRYPTION_KEY", "DULY_TOKEN", "DULY_URL"}
	serveCommand(new(app)).Flags().VisitAll(func(flag *pflag.Flag) {
		existing = append(existing, "--"+flag.Name, FlagVariable(flag))
	})
	calls := strings.Join(serveCall.FindAllString(text, -1), "\n")
	for _, name := range append(namedVariable.FindAllString(text, -1), namedFlag.FindAllString(calls, -1)...) {
		if slices.Contains(existing, name) || strings.HasPrefix(name, "DULY_SECRET_") {
			known = append(known, name)
		} else {
			unknown = append(unknown, name)
		}
	}
	return known, unknown
}

// A server ignores a variable that it does not know, and no test starts these files.
func TestDeploymentsNameOnlySettingsThatExist(t *testing.T) {
	root := os.DirFS("../../..")
	for _, pattern := range []string{
		"deploy/Dockerfile", "deploy/compose.yaml", "deploy/debian/*", "deploy/kubernetes/*", "docs/install.md",
	} {
		files, _ := fs.Glob(root, pattern)
		named := 0
		for _, file := range files {
			text, err := fs.ReadFile(root, file)
			known, unknown := serverSettings(string(text))
			if named += len(known); err != nil || unknown != nil {
				t.Errorf("%s: error %v, unknown settings %v", file, err, unknown)
			}
		}
		if named == 0 {
			t.Errorf("%s names no setting", pattern)
		}
	}

	_, unknown := serverSettings("DULY_PORT: 1\nargs: [serve, --node, a, --name, b]\nCMD [\"serve\", " +
		"\"--store\"]\nExecStart=/usr/bin/duly serve --bind")
	if want := []string{"DULY_PORT", "--name", "--store", "--bind"}; !slices.Equal(unknown, want) {
		t.Errorf("the check found %v, want %v", unknown, want)
	}
}
