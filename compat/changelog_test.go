package compat

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A break is named by one line, whose first word says which check finds it.
var (
	nameKinds   = []string{"command", "flag", "variable", "header", "metric", "field", "json"}
	goKinds     = []string{"go", "program"}
	apiKinds    = []string{"api"}
	answerKinds = []string{"answer"}
	allKinds    = slices.Concat(nameKinds, goKinds, apiKinds, answerKinds)
)

// declaration is a comment in CHANGELOG.md that names one break, below the upgrade step for it.
type declaration struct {
	name string
	// from is the version that the step upgrades from.
	from       string
	unreleased bool
}

// declarations are those that were made after one release.
type declarations struct {
	version string
	all     []declaration
}

var breakComment = regexp.MustCompile(`^<!-- breaks: (.+) -->$`)

// readDeclarations reads a changelog, which has the newest first, down to the heading of a version.
func readDeclarations(changelog, version string) (declarations, error) {
	found := declarations{version: version}
	var place declaration
	belowStep := false
	for line := range strings.Lines(changelog) {
		line = strings.TrimSpace(line)
		switch {
		case line == "## "+version:
			return found, nil
		case strings.HasPrefix(line, "## "):
			place, belowStep = declaration{unreleased: line == "## Unreleased"}, false
		case strings.HasPrefix(line, "### Upgrading from "):
			place.from, belowStep = strings.TrimPrefix(line, "### Upgrading from "), false
		case strings.HasPrefix(line, "### "):
			place.from, belowStep = "", false
		case strings.Contains(line, "<!-- breaks"):
			match := breakComment.FindStringSubmatch(line)
			if match == nil || !slices.Contains(allKinds, kindOf(match[1])) {
				return found, fmt.Errorf("%s is no declaration; copy it, on a line of its own, from the check that failed", line)
			}
			if place.from == "" || !belowStep {
				return found, fmt.Errorf(`%s has no upgrade step; put it directly below one, under "### Upgrading from"`, line)
			}
			place.name = match[1]
			found.all = append(found.all, place)
		default:
			belowStep = line != "" && !strings.HasPrefix(line, "<!--")
		}
	}
	return found, errors.New("there is no heading ## " + version)
}

func kindOf(name string) string {
	kind, _, _ := strings.Cut(name, " ")
	return kind
}

// judge returns the breaks that are not declared, and the new declarations of these kinds that name no break.
// A released declaration may name none, since a later change can undo the break.
func (d declarations) judge(kinds, breaks []string) (undeclared, needless []string) {
	declared := map[string]bool{}
	for _, one := range d.all {
		declared[one.name] = true
		expected := one.unreleased && one.from == d.version && slices.Contains(kinds, kindOf(one.name))
		if expected && !slices.Contains(breaks, one.name) {
			needless = append(needless, one.name)
		}
	}
	for _, name := range breaks {
		if !declared[name] {
			undeclared = append(undeclared, name)
		}
	}
	slices.Sort(undeclared)
	return slices.Compact(undeclared), needless
}

// checkDeclared fails unless the breaks of these kinds are exactly those that the changelog declares.
func (r release) checkDeclared(t *testing.T, kinds, breaks []string) {
	t.Helper()
	var declared declarations
	if version, released := r.version(); released {
		changelog, err := os.ReadFile("../CHANGELOG.md")
		must(t, err)
		declared, err = readDeclarations(string(changelog), version)
		if err != nil {
			t.Fatalf("CHANGELOG.md: %v", err)
		}
	}
	undeclared, needless := declared.judge(kinds, breaks)
	if len(undeclared) > 0 {
		t.Errorf("this breaks a promise. Undo it, or if users gain by it, give the upgrade step in CHANGELOG.md with these lines "+
			"below it:\n%s",
			asComments(undeclared))
	}
	if len(needless) > 0 {
		t.Errorf("CHANGELOG.md declares what has not happened, or was never promised:\n%s", asComments(needless))
	}
}

func asComments(names []string) string {
	var text strings.Builder
	for _, name := range names {
		fmt.Fprintf(&text, "<!-- breaks: %s -->\n", name)
	}
	return text.String()
}

const sampleChangelog = `# Changelog

## Unreleased

### Upgrading from 1.1.0

- Write --within for --for.
  <!-- breaks: flag duly snooze --for -->
  <!-- breaks: answer default /v1/targets/held .paused is gone -->

## 1.1.0

### Upgrading from 1.0.0

- Use DULY_URL.
  <!-- breaks: variable DULY_HOST -->

## 1.0.0
`

func TestOnlyADeclaredBreakPasses(t *testing.T) {
	const flag, variable = "flag duly snooze --for", "variable DULY_HOST"
	for name, c := range map[string]struct {
		version                      string
		breaks, undeclared, needless []string
	}{
		"declared":                        {version: "1.1.0", breaks: []string{flag}},
		"declared by two later releases":  {version: "1.0.0", breaks: []string{flag, variable}},
		"not declared":                    {version: "1.1.0", breaks: []string{flag, flag + "ce"}, undeclared: []string{flag + "ce"}},
		"declared before it was promised": {version: "1.1.0", breaks: []string{flag, variable}, undeclared: []string{variable}},
		"declared, and not broken":        {version: "1.1.0", needless: []string{flag}},
		"released, and since undone":      {version: "1.0.0"},
	} {
		declared, err := readDeclarations(sampleChangelog, c.version)
		must(t, err)
		undeclared, needless := declared.judge(nameKinds, c.breaks)
		if diff := cmp.Diff([][]string{c.undeclared, c.needless}, [][]string{undeclared, needless}); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestADeclarationNeedsAnUpgradeStep(t *testing.T) {
	const upgrading, comment, end = "## Unreleased\n### Upgrading from 1.0.0\n", "<!-- breaks: header Duly-Shard -->\n", "## 1.0.0\n"
	for changelog, want := range map[string]string{
		upgrading + comment + end:                                    "has no upgrade step",
		upgrading + "- A step.\n\n" + comment + end:                  "has no upgrade step",
		"## Unreleased\n### What you gain\n- Joy.\n" + comment + end: "has no upgrade step",
		upgrading + "- A step. " + comment + end:                     "is no declaration",
		upgrading + "- A step.\n<!-- breaks: everything -->\n" + end: "is no declaration",
		upgrading + "- A step.\n" + comment:                          "no heading ## 1.0.0",
	} {
		_, err := readDeclarations(changelog, "1.0.0")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", changelog, err, want)
		}
	}
}
