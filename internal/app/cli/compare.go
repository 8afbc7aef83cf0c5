package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/internal/tool/compare"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

func compareCommand(a *app) *cobra.Command {
	query := compare.Query{Tolerance: time.Minute}
	var from, to string
	cmd := &cobra.Command{
		Use:   "compare FILE",
		Short: "Compare what another system sent with what Duly sent or previewed",
		Long: `Compare what another system sent with what Duly sent or previewed.

FILE has an id and a time for each send, as CSV, TSV, xlsx or JSON Lines; - is standard input.
The exit status is 0 if the two agree, and 1 if they differ.`,
		Example: `
duly compare sent.csv --target orders --zone Asia/Shanghai
duly compare sent.xlsx --policy renewal --by-label contract --tolerance 5m --zone Europe/Berlin
duly compare - --column id=order_ref --column time=closed_at --json < sent.csv`,
		Args:              arguments,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
	}
	a.targetFlag(cmd, &query.Filter.Target, "only tasks for the target of this `NAME`")
	a.nameFlag(cmd, wire.KindSchedule, &query.Filter.Schedule, "only tasks of the schedule of this `NAME`")
	a.nameFlag(cmd, wire.KindPolicy, &query.Filter.Policy, "only the steps of the policy of this `NAME`")
	a.nameFlag(cmd, wire.KindScan, &query.Filter.Scan, "only the actions of the scan of this `NAME`")
	labelFlag(cmd, "only tasks with the label `KEY:VALUE`; repeat it for all of several", func(key, value string) error {
		query.Filter.Label = append(query.Filter.Label, key+":"+value)
		return nil
	})
	textFlag(cmd, &from, "from", "the `TIME` at which the window starts (default the file's first, less the tolerance)")
	textFlag(cmd, &to, "to", "the `TIME` before which the window ends (default the file's last, plus the tolerance)")
	textFlag(cmd, &query.ByLabel, "by-label", "match the file's ids with the label of this `KEY`, and not with the tasks' ids")
	cmd.Flags().Var(setter(func(value string) (err error) {
		query.Tolerance, err = timeparse.Duration(value)
		return err
	}), "tolerance", "the `DURATION` by which two times may differ (default 1m)")
	completeFlag(cmd, "tolerance", cobra.NoFileCompletions)
	a.zoneFlag(cmd)
	options := a.sheetFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		query.From, err = a.zone.bound("from", from)
		if err != nil {
			return err
		}
		query.To, err = a.zone.bound("to", to)
		if err != nil {
			return err
		}
		old, err := readTable(cmd, a, args[0], func(r io.Reader) (compare.File, error) {
			return compare.Read(cmd.Context(), r, options(), func(bad *sheet.BadRow) { a.notef("%s", bad) })
		})
		if err != nil {
			return err
		}
		report, err := compare.Run(cmd.Context(), a.client(), old, query)
		if err != nil {
			return err
		}
		if err := a.print(report, comparisonText(report, a.zone)); err != nil || report.Agree {
			return err
		}
		return fmt.Errorf("the two do not agree: %s", counted(report.Differences(), "difference"))
	}
	return cmd
}

// bound reads one end of a window. It is zero if the flag was not given.
func (z zone) bound(flag, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	at, err := timeparse.Instant(text, z.inForce())
	if err != nil {
		return at, usageErrorf("--%s: %w", flag, err)
	}
	return at, nil
}
