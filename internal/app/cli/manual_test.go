package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/duly-scheduler/duly/internal/app/manualtest"
)

// A command is described by its row in docs/cli.md, by what that links to, and by the sections on what many share.
func TestTheManualHasEveryCommandAndFlag(t *testing.T) {
	manual, root := manualtest.Read(t), rootCommand(new(app))
	described := map[*cobra.Command][]*manualtest.Part{}
	for _, row := range manual.At("docs/cli.md#commands").Rows {
		parts := []*manualtest.Part{&row.Cells[0], &row.Cells[1]}
		for _, link := range row.Cells[1].Links {
			if part := manual.At(link); part != nil {
				parts = append(parts, part)
			}
		}
		for _, span := range row.Cells[0].Spans {
			for _, cmd := range commandsIn(t, "docs/cli.md", root, span) {
				described[cmd] = append(described[cmd], parts...)
			}
		}
	}
	shared := []*manualtest.Part{
		manual.At("docs/cli.md#reaching-a-server"), manual.At("docs/cli.md#shared-flags"), manual.At("docs/cli.md#output"),
	}
	for _, cmd := range leaves(root) {
		if described[cmd] == nil {
			t.Errorf("docs/cli.md has no row for %s", cmd.CommandPath())
			continue
		}
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			names := func(part *manualtest.Part) bool {
				return part.Names("--"+flag.Name) || flag.Shorthand != "" && part.Names("-"+flag.Shorthand)
			}
			if !flag.Hidden && !slices.ContainsFunc(slices.Concat(described[cmd], shared), names) {
				t.Errorf("docs/cli.md does not lead to %s --%s", cmd.CommandPath(), flag.Name)
			}
		})
	}
}

var (
	invocation = regexp.MustCompile(`(?m)(?:^|\| |\$\(|<\(|\$ |=\S+ )(?:\./)?duly ((?:[^\n#|)\\&;]|\\\n|\|\S)*)`)
	quoted     = regexp.MustCompile(`'[^'\n]*'|"[^"\n]*"|\$\([^)\n]*\)?`)
	longFlag   = regexp.MustCompile(`(?:^|[\s\[])--([a-z][a-z-]*)`)
)

func TestTheManualNamesNoOtherCommandOrFlag(t *testing.T) {
	root, calls := rootCommand(new(app)), 0
	for _, page := range manualtest.Read(t) {
		for _, call := range invocation.FindAllStringSubmatch(page.Code(), -1) {
			calls += len(commandsIn(t, page.Path, root, quoted.ReplaceAllString(call[1], "VALUE")))
		}
		for _, span := range page.Spans {
			flag := longFlag.FindStringSubmatch(span)
			if strings.HasPrefix(span, "--") && flag != nil && !takes(root, flag[1]) && !scriptTakes(t, page, flag[1]) {
				t.Errorf("%s: no command takes --%s", page.Path, flag[1])
			}
		}
	}
	if calls < 100 {
		t.Errorf("found only %d commands in the manual", calls)
	}
}

var script = regexp.MustCompile(`scripts/[\w-]+`)

// scriptTakes reports whether a flag is that of a script which the page names.
func scriptTakes(t *testing.T, page *manualtest.Page, flag string) bool {
	return slices.ContainsFunc(script.FindAllString(page.Code(), -1), func(name string) bool {
		source, err := os.ReadFile(filepath.Join(manualtest.Root(t), name))
		return err == nil && strings.Contains(string(source), "--"+flag)
	})
}

// commandsIn finds those that a line such as "target pause|resume NAME" names, and checks its flags.
func commandsIn(t *testing.T, page string, root *cobra.Command, line string) []*cobra.Command {
	t.Helper()
	found := []*cobra.Command{root}
	for _, word := range strings.Fields(strings.ReplaceAll(line, `\`, "")) {
		parent := found[0]
		if !parent.HasSubCommands() || word == strings.ToUpper(word) || strings.HasPrefix(word, "-") {
			break
		}
		found = nil
		for name := range strings.SplitSeq(word, "|") {
			at := slices.IndexFunc(parent.Commands(), func(cmd *cobra.Command) bool { return cmd.Name() == name })
			if at < 0 {
				t.Errorf("%s: %s has no command %s", page, parent.CommandPath(), name)
				return nil
			}
			found = append(found, parent.Commands()[at])
		}
	}
	for _, flag := range longFlag.FindAllStringSubmatch(line, -1) {
		for _, cmd := range found {
			if !takes(cmd, flag[1]) {
				t.Errorf("%s: %s has no --%s", page, cmd.CommandPath(), flag[1])
			}
		}
	}
	return found
}

// takes reports whether a command has a flag, or for a group whether any in it has.
func takes(cmd *cobra.Command, flag string) bool {
	return flag == "help" || cmd.Flag(flag) != nil || slices.ContainsFunc(cmd.Commands(), func(sub *cobra.Command) bool {
		return takes(sub, flag)
	})
}

// leaves are the commands that do something. completion counts as one, whatever the shell.
func leaves(group *cobra.Command) (found []*cobra.Command) {
	for _, cmd := range group.Commands() {
		if cmd.HasSubCommands() && cmd.Name() != "completion" {
			found = append(found, leaves(cmd)...)
		} else if cmd.IsAvailableCommand() {
			found = append(found, cmd)
		}
	}
	return found
}
