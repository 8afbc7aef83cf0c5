package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/wire"
)

type statusToday struct {
	wire.Status
	Today *wire.LedgerGroup `json:"today,omitempty"`
}

func statusCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the firing alerts, the day so far, the nodes, the targets, and any warnings",
		Example: `
duly status
duly status --zone Asia/Shanghai
duly status --json`,
		Args: arguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := a.client().Status(cmd.Context())
			if err != nil {
				return err
			}
			// The alerts matter most when the ledger cannot be read.
			today, err := a.today(cmd.Context(), status.Now)
			if err != nil {
				a.notef("Today's figures are left out: %s", err)
			}
			text := joinGiven("\n", a.firingsText(status.Alerts), todayText(today, status.Targets, a.zone), statusText(status, a.zone))
			return a.print(statusToday{status, today}, a.advice(text+warningsText(status.Warnings)))
		},
	}
	a.zoneFlag(cmd)
	return cmd
}

func statusText(status wire.Status, z zone) string {
	since := func(t wire.Time) string { return milliseconds(max(0, status.Now.Sub(t.Time).Milliseconds())) }
	var nodes, targets table
	nodes.add("NODE", "STATE", "LABELS", fmt.Sprintf("STARTED (%s)", z), "LAST SEEN", "MEMORY", "CLOCK")
	for _, n := range status.Nodes {
		nodes.add(n.Name, string(n.State)+prefixed(", stuck: ", strings.Join(n.Stuck, ", ")), strings.Join(n.Labels, ","),
			z.short(n.StartedAt),
			since(n.SeenAt)+" ago", number(n.MemoryBytes>>20)+" MiB", skewText(n.ClockSkewMS))
	}
	if len(status.Targets) == 0 {
		return nodes.flush() + "\nThere are no targets yet. Define one with: duly apply -f FILE\n"
	}
	targets.add("TARGET", "STATE", "BACKLOG", "OLDEST")
	var notes string
	for _, t := range status.Targets {
		if t.Pause != nil {
			notes += linef("%s was paused %s", t.Name, pauseText(t.Pause, z))
		}
		if t.WaitingForRate > 0 {
			notes += linef("At its rate, %s will be through its backlog in %s, if no more comes due.", t.Name, wholeSeconds(t.ThroughInMS))
		}
		oldest := ""
		if !t.OldestDueAt.IsZero() {
			oldest = "due " + since(t.OldestDueAt) + " ago"
		}
		state := string(t.State) + wordIf(t.WaitingForRate > 0, ", at its rate")
		targets.add(t.Name, state, number(t.Backlog), oldest)
	}
	return nodes.flush() + "\n" + joinGiven("\n", targets.flush(), notes)
}

// wholeSeconds rounds up.
func wholeSeconds(ms int64) string { return milliseconds((ms + 999) / 1000 * 1000) }

func skewText(ms int64) string {
	switch {
	case ms > 0:
		return milliseconds(ms) + " ahead"
	case ms < 0:
		return milliseconds(-ms) + " behind"
	}
	return "in step"
}

// firingsText is a paragraph for each firing alert, and empty if there is none.
func (a *app) firingsText(firings []wire.Firing) string {
	z := a.zone
	paragraphs := make([]string, len(firings))
	for i, f := range firings {
		var facts table
		facts.field("  Next", f.Command)
		facts.field("  Owner", f.Owner)
		facts.field("  Runbook", f.Runbook)
		if f.ToldAt.IsZero() {
			facts.field("  Told", "nobody"+cmp.Or(prefixed(": ", f.Untold), " yet"))
		} else {
			facts.field("  Told",
				joinGiven(" ", prefixed("through ", f.ToldVia), "at", z.short(f.ToldAt))+prefixed("; not since: ", f.Untold))
		}
		if f.AcknowledgedAt.IsZero() {
			facts.field("  Acknowledge", a.inNamespace("duly alert ack "+f.Name))
		} else {
			facts.field("  Acknowledged", "by "+f.AcknowledgedAs.Label(f.AcknowledgedBy)+" at "+z.short(f.AcknowledgedAt))
		}
		paragraphs[i] = linef("FIRING %s: %s, since %s (%s)", f.Name, joinGiven(" ", f.Subject.Kind, f.Subject.Name), z.short(f.Since), z) +
			linef("  %s", f.Message) + facts.flush()
	}
	return strings.Join(paragraphs, "\n")
}

func warningsText(warnings []wire.Warning) string {
	var text strings.Builder
	for _, w := range warnings {
		text.WriteString(linef("Warning: %s %s: %s", w.Kind, w.Name, w.Message))
	}
	return prefixed("\n", text.String())
}
