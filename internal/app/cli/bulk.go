package cli

import (
	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/wire"
)

const someFilter = "--state, --target, --schedule, --policy, --scan, --label, --from or --to"

func taskCancelCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cancel [ID]",
		Short: "Withdraw a task, or all that match the filters",
		Long: "Withdraw a task, or all that match the filters. A dead or expired task is dismissed: it no longer counts as missed,\n" +
			"and cannot be replayed. The filters take such tasks only if --state names them.\n" +
			"No scan takes up what is cancelled here. To keep one from taking up a skipped task, cancel that by its ID.",
		Example: `
duly task cancel order-1042
duly task cancel --label campaign:spring --dry-run
duly task cancel --label campaign:spring
duly task cancel --target orders --state dead,expired`,
		Args: arguments,
	}
	bulk := a.bulkFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request := bulk()
		if err := checkIDOrFilters(cmd, args, request); err != nil {
			return err
		}
		if len(args) > 0 {
			return a.printChanged(a.client().CancelTaskForGood(cmd.Context(), args[0]))
		}
		result, err := a.client().CancelTasks(cmd.Context(), request)
		if err != nil {
			return err
		}
		return a.print(result, bulkSummary(request, result, "cancelled"))
	}
	return cmd
}

func taskResolveCommand(a *app) *cobra.Command {
	var resolution wire.Resolution
	cmd := &cobra.Command{
		Use:   "resolve [ID]",
		Short: "Settle an unconfirmed task, or all that match the filters",
		Long: `Settle an unconfirmed task, or all that match the filters, once you have found out from the receiver what happened.

  delivered   it did arrive
  retry       it did not: send it again under the same delivery id
  dead        give up on it`,
		Example: `
duly task resolve order-1042 --as delivered
duly task resolve --target sms --to "2027-03-01 09:30" --zone Asia/Shanghai --as delivered
duly task resolve --target sms --as retry --dry-run`,
		Args: arguments,
	}
	choiceFlag(cmd, &resolution.As, "as", "the `VERDICT`", []wire.Verdict{wire.AsDelivered, wire.AsRetry, wire.AsDead})
	must(cmd.MarkFlagRequired("as"))
	bulk := a.bulkFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request := bulk()
		if err := checkIDOrFilters(cmd, args, request); err != nil {
			return err
		}
		if len(args) > 0 {
			return a.printChanged(a.client().ResolveTask(cmd.Context(), args[0], resolution))
		}
		result, err := a.client().ResolveTasks(cmd.Context(), wire.BulkResolution{Bulk: request, Resolution: resolution})
		if err != nil {
			return err
		}
		return a.print(result, bulkSummary(request, result, "resolved as "+string(resolution.As)))
	}
	return cmd
}

// checkIDOrFilters refuses a command that names both one task and many, or neither. --zone alone only says how to show times.
func checkIDOrFilters(cmd *cobra.Command, args []string, request wire.Bulk) error {
	filtered := anyGiven(cmd, filterFlagNames...)
	if len(args) > 0 && (filtered || request.DryRun) {
		return usageErrorf("an ID goes with neither filters nor --dry-run; give one or the other")
	}
	if len(args) == 0 && !filtered {
		return usageErrorf("give an ID, or at least one of %s", someFilter)
	}
	return nil
}

func replayCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Retry all the dead and expired tasks that match the filters",
		Long: "Retry all the dead and expired tasks that match the filters. Each keeps its delivery id.\n" +
			"Runs that a schedule passed over are made too, and take their turns as in a backfill.",
		Example: `
duly replay --target orders --state dead --dry-run
duly replay --target orders --from "2027-03-01 09:00" --to "2027-03-01 11:00" --zone Asia/Shanghai`,
		Args: arguments,
	}
	bulk := a.bulkFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !anyGiven(cmd, filterFlagNames...) {
			return usageErrorf("give at least one of %s", someFilter)
		}
		request := bulk()
		result, err := a.client().Replay(cmd.Context(), request)
		if err != nil {
			return err
		}
		return a.print(result, bulkSummary(request, result, "replayed"))
	}
	return cmd
}

func (a *app) bulkFlags(cmd *cobra.Command) func() wire.Bulk {
	filter := a.filterFlags(cmd)
	dryRun := cmd.Flags().Bool("dry-run", false, "only count the tasks that match")
	return func() wire.Bulk { return wire.Bulk{Filter: filter(), DryRun: *dryRun} }
}

func bulkSummary(request wire.Bulk, result wire.BulkResult, done string) string {
	text := linef("%s %s.", countTasks(result.Matched), done)
	if request.DryRun {
		text = linef("%s would be %s. This was a dry run.", countTasks(result.Matched), done)
	}
	if result.Running > 0 {
		text += linef("Being sent, and so not %s: %s. Run this again once the attempts have ended.", done, countTasks(result.Running))
	}
	if result.Needless > 0 {
		text += linef("Left as no longer needed: %s.", countTasks(result.Needless)) +
			linef("For each, its reminder has been finished or changed, or a later step, the step's other channel or a scan's later "+
				"action takes its place.") +
			linef("If any still counts as missed once that has arrived, give 'task cancel' the same filters and --state dead,expired.")
	}
	return text
}
