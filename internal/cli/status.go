package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/wire"
)

func statusCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the nodes, the targets with their backlogs, and any warnings",
		Example: `
duly status
duly status --json`,
		Args: arguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := a.client().Status(cmd.Context())
			if err != nil {
				return err
			}
			return a.print(status, statusText(status, a.zone)+warningsText(status.Warnings))
		},
	}
	a.zoneFlag(cmd)
	return cmd
}

func statusText(status wire.Status, z zone) string {
	since := func(t wire.Time) string { return milliseconds(max(0, status.Now.Sub(t.Time).Milliseconds())) }
	var nodes, targets table
	nodes.add("NODE", "STATE", "LABELS", fmt.Sprintf("STARTED (%s)", z), "LAST SEEN", "MEMORY")
	for _, n := range status.Nodes {
		nodes.add(n.Name, string(n.State), strings.Join(n.Labels, ","), z.short(n.StartedAt), since(n.SeenAt)+" ago", number(n.MemoryBytes>>20)+" MiB")
	}
	if len(status.Targets) == 0 {
		return nodes.flush() + "\nThere are no targets yet. Define one with: duly apply -f FILE\n"
	}
	targets.add("TARGET", "STATE", "BACKLOG", "OLDEST")
	for _, t := range status.Targets {
		oldest := ""
		if !t.OldestDueAt.IsZero() {
			oldest = "due " + since(t.OldestDueAt) + " ago"
		}
		targets.add(t.Name, string(t.State), number(t.Backlog), oldest)
	}
	return nodes.flush() + "\n" + targets.flush()
}

func warningsText(warnings []wire.Warning) string {
	var text strings.Builder
	for _, w := range warnings {
		text.WriteString(linef("Warning: %s %s: %s", w.Kind, w.Name, w.Message))
	}
	return prefixed("\n", text.String())
}
