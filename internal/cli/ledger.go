package cli

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/wire"
)

func ledgerCommand(a *app) *cobra.Command {
	var query wire.LedgerQuery
	cmd := &cobra.Command{
		Use:   "ledger",
		Short: "Account for every task that was due in a window",
		Example: `
duly ledger
duly ledger --target orders --from "2027-03-01 00:00" --to "2027-03-02 00:00" --zone Asia/Shanghai`,
		Args: arguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			query.Zone = a.zone.beside(query.From, query.To)
			ledger, err := a.client().Ledger(cmd.Context(), query)
			if err != nil {
				return err
			}
			return a.print(ledger, ledgerText(ledger, a.zone))
		},
	}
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
	count("  open", l.Open, "")
	count("  delivered", l.Delivered, "met")
	count("  skipped", l.Skipped, "excused")
	count("  cancelled", l.Cancelled, "excused")
	count("  previewed", l.Previewed, "excused")
	count("  unconfirmed", l.Unconfirmed, "missed until resolved")
	count("  dead", l.Dead, "missed")
	count("  expired", l.Expired, "missed")

	var figures table
	figures.field("Delivery ratio", percent(l.DeliveryRatio))
	if l.Delivered > 0 {
		figures.field("Lateness", fmt.Sprintf("p50 %s, p99 %s, max %s",
			milliseconds(l.Lateness.P50), milliseconds(l.Lateness.P99), milliseconds(l.Lateness.Max)))
	}
	figures.field("Possible repeats", number(l.Resent))

	text := linef("Tasks due from %s to %s (%s)", z.short(l.From), z.short(l.To), z) + "\n" + counts.flush() + "\n" + figures.flush()
	if l.Unconfirmed+l.Dead+l.Expired > 0 {
		text += "\nSee what was missed with: duly task list --state unconfirmed,dead,expired\n"
	}
	if l.Expired > 0 {
		text += "Runs that a schedule passed over have no task; see them with: duly schedule runs NAME\n"
	}
	return text
}

// percent never rounds up to 100%, which would hide one miss in a million.
func percent(ratio float64) string {
	if ratio < 1 {
		ratio = math.Min(ratio, 0.9999)
	}
	return fmt.Sprintf("%.2f%%", 100*ratio)
}
