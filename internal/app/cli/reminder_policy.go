package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/wire"
)

func reminderReplanCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replan POLICY",
		Short: "Apply a policy, and its recipients' zones, as they are now to its open reminders",
		Example: `
duly reminder replan renewal --dry-run
duly reminder replan renewal`,
		Args:              arguments,
		ValidArgsFunction: firstArgument(a.completeNames(wire.KindPolicy)),
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "only count the reminders that would change")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		result, err := a.client().Replan(cmd.Context(), args[0], wire.Replan{DryRun: *dryRun})
		if err != nil {
			return err
		}
		if err := a.print(result, replanSummary(result, *dryRun)); err != nil || result.Failed == 0 {
			return err
		}
		return fmt.Errorf("%s could not be planned, and kept the steps from before; mend the causes and run this again:\n%s",
			counted(result.Failed, "reminder"), strings.Join(result.Failures, "\n"))
	}
	return cmd
}

func replanSummary(result wire.ReplanResult, dryRun bool) string {
	text := linef("%s planned anew, %d unchanged.", counted(result.Replanned, "reminder"), result.Unchanged)
	resent := "Sent again"
	if dryRun {
		text = linef("%s would be planned anew, %d unchanged. This was a dry run.", counted(result.Replanned, "reminder"), result.Unchanged)
		resent = "To be sent again"
	}
	if result.Resent > 0 {
		text += linef("%s by the new channel: %s that lay in an inbox which nothing has ever read.",
			resent, counted(result.Resent, "message"))
	}
	return text
}

func reminderFunnelCommand(a *app) *cobra.Command {
	var query wire.FunnelQuery
	cmd := &cobra.Command{
		Use:   "funnel POLICY",
		Short: "Show how many of each step were due, delivered, read, clicked and done",
		Example: `
duly reminder funnel renewal
duly reminder funnel renewal --from 2027-03-01 --to 2027-04-01 --zone Asia/Shanghai`,
		Args:              arguments,
		ValidArgsFunction: firstArgument(a.completeNames(wire.KindPolicy)),
		RunE: func(cmd *cobra.Command, args []string) error {
			query.Zone = a.zone.beside(query.From, query.To)
			funnel, err := a.client().Funnel(cmd.Context(), args[0], query)
			if err != nil {
				return err
			}
			return a.print(funnel, funnelText(funnel, a.zone))
		},
	}
	textFlag(cmd, &query.From, "from", "the `TIME` at which the window starts (default 30 days before its end)")
	textFlag(cmd, &query.To, "to", "the `TIME` before which the window ends (default now)")
	a.zoneFlag(cmd)
	return cmd
}

func funnelText(f wire.Funnel, z zone) string {
	var t table
	t.add("STEP", "WHEN", "DUE", "DELIVERED", "READ", "CLICKED", "DONE", "FALLBACKS")
	for _, s := range f.Steps {
		t.add(stepName(s.Step), s.Name, number(s.Due), number(s.Delivered), number(s.Read), number(s.Clicked), number(s.Done),
			number(s.Fallbacks))
	}
	return linef("Steps due from %s to %s (%s)", z.short(f.From), z.short(f.To), z) + "\n" + t.flush()
}
