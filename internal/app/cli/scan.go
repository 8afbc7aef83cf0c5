package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/tool/export"
	"github.com/duly-scheduler/duly/wire"
)

func scanCommand(a *app) *cobra.Command {
	return group("scan", "Run a scan, and see what it found and why", `
duly scan run --dry-run -f overdue-tasks.yaml
duly scan run overdue-tasks --wait
duly scan findings overdue-tasks
duly scan explain overdue-tasks 1042`,
		scanRunCommand(a), scanRunsCommand(a), scanFindingsCommand(a), scanExplainCommand(a))
}

// onScan completes a command whose first argument is the NAME of a scan.
func (a *app) onScan(cmd *cobra.Command, run func(ctx context.Context, args []string) error) *cobra.Command {
	a.zoneFlag(cmd)
	cmd.Args = arguments
	cmd.ValidArgsFunction = firstArgument(a.completeNames(wire.KindScan))
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) }
	return cmd
}

func scanRunsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "runs NAME", Short: "List a scan's runs, newest first", Example: "duly scan runs overdue-tasks"}
	paging := pagingFlags(cmd)
	to := exportFlags(cmd)
	return a.onScan(cmd, func(ctx context.Context, args []string) error {
		if to.given() {
			return a.exportTable(*to, export.ScanRuns(ctx, a.client(), args[0]), a.zone, "run")
		}
		return listing[wire.ScanRun]{
			fetch:   a.scanRuns(args[0]),
			columns: scanRunColumns(a.zone),
			row:     func(run wire.ScanRun) []string { return scanRunRow(run, a.zone) },
			empty:   "It has not run yet. Start it with: duly scan run " + args[0],
		}.print(ctx, a, *paging)
	})
}

func (a *app) scanRuns(name string) pager[wire.ScanRun] {
	return func(ctx context.Context, page wire.Page) (wire.List[wire.ScanRun], error) {
		return a.client().ScanRuns(ctx, name, page)
	}
}

func scanFindingsCommand(a *app) *cobra.Command {
	var query wire.FindingQuery
	cmd := &cobra.Command{
		Use:   "findings NAME",
		Short: "List what a scan acted on or failed on, with the evidence, newest first",
		Example: `
duly scan findings overdue-tasks --run 12 --decision failed
duly scan findings overdue-tasks --key 1042
duly scan findings overdue-tasks --export findings.xlsx`,
	}
	cmd.Flags().Int64Var(&query.Run, "run", 0, "only those of the run with this `ID`")
	textFlag(cmd, &query.Key, "key", "only those of the item with this `KEY`")
	choiceFlag(cmd, &query.Decision, "decision", "only those with this `DECISION`", wire.Decisions())
	paging := pagingFlags(cmd)
	to := exportFlags(cmd)
	return a.onScan(cmd, func(ctx context.Context, args []string) error {
		if anyGiven(cmd, "run") && query.Run < 1 {
			return usageErrorf("--run takes a run's id; 'duly scan runs' lists them")
		}
		if to.given() {
			return a.exportTable(*to, export.Findings(ctx, a.client(), args[0], query), a.zone, "finding")
		}
		return listing[wire.Finding]{
			fetch: func(ctx context.Context, page wire.Page) (wire.List[wire.Finding], error) {
				return a.client().Findings(ctx, args[0], query, page)
			},
			block: func(f wire.Finding) string { return findingText(f, a.zone) + "\n" },
			empty: "There are no findings to show. Ask about one item with: duly scan explain " + args[0] + " KEY",
		}.print(ctx, a, *paging)
	})
}

func scanExplainCommand(a *app) *cobra.Command {
	var businessDate string
	cmd := &cobra.Command{
		Use:   "explain NAME KEY",
		Short: "Say why an item was or was not acted on",
		Example: `
duly scan explain overdue-tasks 1042
duly scan explain follow-ups 1042 --business-date 2027-03-01`,
	}
	textFlag(cmd, &businessDate, "business-date", "ask about a run for this `DATE` (default today in the scan's zone)")
	return a.onScan(cmd, func(ctx context.Context, args []string) error {
		explanation, err := a.client().ExplainOn(ctx, args[0], args[1], businessDate)
		if err != nil {
			return err
		}
		return a.print(explanation, explanationText(explanation, a.zone))
	})
}
