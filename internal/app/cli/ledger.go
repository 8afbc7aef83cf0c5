package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

func ledgerCommand(a *app) *cobra.Command {
	var query wire.LedgerQuery
	var options wire.SeriesOptions
	cmd := &cobra.Command{
		Use:   "ledger",
		Short: "Account for every task that was due in a window",
		Example: `
duly ledger
duly ledger --target orders --from "2027-03-01 00:00" --to "2027-03-02 00:00" --zone Asia/Shanghai
duly ledger --step hour --group-by target --zone Asia/Shanghai`,
		Args: arguments,
	}
	pages := pagingFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if options.GroupBy == "" && anyGiven(cmd, "limit", "cursor", "all") {
			return usageErrorf("--limit, --cursor and --all page through groups; add --group-by")
		}
		if options != (wire.SeriesOptions{}) {
			return a.printSeries(cmd.Context(), query, options, *pages)
		}
		query.Zone = a.zone.beside(query.From, query.To)
		ledger, err := a.client().Ledger(cmd.Context(), query)
		if err != nil {
			return err
		}
		tasks := wire.Filter{
			Target: query.Target, Schedule: query.Schedule, Policy: query.Policy, Scan: query.Scan,
			From: wire.At(ledger.From.Time), To: wire.At(ledger.To.Time),
		}
		return a.print(ledger,
			ledgerText(ledger, a.zone)+prefixed("\n", a.advice(missesText(wire.LedgerPoint{Ledger: ledger, Tasks: tasks}))))
	}
	choiceFlag(cmd, &options.Step, "step", "show a row for each `STEP` of the zone", wire.LedgerSteps())
	choiceFlag(cmd, &options.GroupBy, "group-by", "show rows for each definition of this `KIND`", wire.LedgerGroupings())
	textFlag(cmd, &query.From, "from", "the `TIME` at which the window starts (default 24 hours before its end)")
	textFlag(cmd, &query.To, "to", "the `TIME` before which the window ends (default now)")
	a.targetFlag(cmd, &query.Target, "only tasks for the target of this `NAME`")
	a.nameFlag(cmd, wire.KindSchedule, &query.Schedule, "only the runs of the schedule of this `NAME`, with those passed over")
	a.nameFlag(cmd, wire.KindPolicy, &query.Policy, "only the steps of the policy of this `NAME`")
	a.nameFlag(cmd, wire.KindScan, &query.Scan, "only the actions of the scan of this `NAME`")
	a.zoneFlag(cmd)
	return cmd
}

func ledgerText(l wire.Ledger, z zone) string {
	var counts table
	count := func(name string, n int64, meaning string) {
		counts.add(name, fmt.Sprintf("%*d", len(number(l.Due)), n), meaning)
	}
	count("due", l.Due, "")
	count("  open", l.Open, wordIf(l.Overdue > 0, number(l.Overdue)+" overdue"))
	count("  delivered", l.Delivered, "met")
	count("  skipped", l.Skipped, "excused")
	count("  cancelled", l.Cancelled, "excused")
	count("  previewed", l.Previewed, "excused")
	count("  unconfirmed", l.Unconfirmed, "missed until resolved")
	count("  dead", l.Dead, "missed")
	count("  expired", l.Expired, "missed")

	var figures table
	figures.field("Delivery ratio", percent(l.DeliveryRatio))
	figures.field("Lateness", latenessText(l))
	figures.field("Possible repeats", number(l.Resent)+wordIf(l.ResentRatio > 0, fmt.Sprintf(" (%.2f%% of deliveries)", 100*l.ResentRatio)))
	return linef("Tasks due from %s to %s (%s)", z.short(l.From), z.short(l.To), z) + "\n" + counts.flush() + "\n" + figures.flush()
}

func latenessText(l wire.Ledger) string {
	return wordIf(l.Delivered > 0,
		fmt.Sprintf("p50 %s, p99 %s, max %s", milliseconds(l.Lateness.P50), milliseconds(l.Lateness.P99), milliseconds(l.Lateness.Max)))
}

// missesText gives the commands that list and mend a point's misses, if it has any.
func missesText(p wire.LedgerPoint) string {
	return wordIf(p.Missed() > 0, linef("See what was missed with: duly task list --state unconfirmed,dead,expired %s", pointFlags(p))) +
		wordIf(p.Dead+p.Expired > 0, linef("Send it again with: duly replay %s", pointFlags(p))) +
		wordIf(p.Expired > 0, "Runs that a schedule passed over may have no task to list, but a replay makes them too.\n")
}

// pointFlags are the flags that pick a point's tasks.
func pointFlags(p wire.LedgerPoint) string {
	f := p.Tasks
	return joinGiven(" ", prefixed("--target ", f.Target), prefixed("--schedule ", f.Schedule), prefixed("--policy ", f.Policy),
		prefixed("--scan ", f.Scan),
		prefixed("--from ", string(f.From)), prefixed("--to ", string(f.To)))
}

// percent has the figure that the console and the alerts give, with two decimals always, for columns.
func percent(ratio float64) string { return fmt.Sprintf("%.2f%%", i18n.Percentage(ratio)) }
