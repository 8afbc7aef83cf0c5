package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/internal/tool/export"
	"github.com/duly-scheduler/duly/wire"
)

func scheduleCommand(a *app) *cobra.Command {
	return group("schedule", "See a schedule's runs, and run, backfill or pause it", `
duly schedule runs daily-report
duly schedule run daily-report --business-date 2027-03-01
duly schedule pause daily-report`,
		scheduleRunsCommand(a), scheduleRunCommand(a), scheduleBackfillCommand(a),
		pauseCommand(a, wire.KindSchedule, pauseAction{
			verb: "pause", short: "Stop a schedule from making runs", example: "daily-report",
			done: "paused", call: (*client.Client).PauseSchedule,
		}),
		pauseCommand(a, wire.KindSchedule, pauseAction{
			verb: "resume", short: "Let a paused schedule go on", example: "daily-report",
			done: "resumed. What fell in the pause is not run", call: (*client.Client).ResumeSchedule,
		}),
		scheduleImportCommand(a))
}

// onSchedule completes a command whose argument is the NAME of a schedule.
func (a *app) onSchedule(cmd *cobra.Command, run func(ctx context.Context, name string) error) *cobra.Command {
	cmd.Args = arguments
	cmd.ValidArgsFunction = firstArgument(a.completeNames(wire.KindSchedule))
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args[0]) }
	return cmd
}

func (a *app) scheduleZoneFlag(cmd *cobra.Command) {
	a.zoneFlag(cmd)
	cmd.Flag("zone").Usage = "the IANA `ZONE` of wall times, given and shown (default the schedule's)"
}

// shownZone is the zone in which a schedule's wall times are read, so that one copied from a table means the same.
func (a *app) shownZone(ctx context.Context, name string) (zone, error) {
	if a.zone.location != nil || a.json {
		return a.zone, nil
	}
	definition, err := a.client().Definition(ctx, wire.KindSchedule, name)
	if err != nil {
		return zone{}, err
	}
	location, _ := timeparse.Zone(fieldsOf[scheduleFields](definition).Zone) // without one, UTC is shown
	return zone{location: location}, nil
}

func scheduleRunsCommand(a *app) *cobra.Command {
	var query wire.ScheduleRunQuery
	cmd := &cobra.Command{
		Use:   "runs NAME",
		Short: "List a schedule's runs, newest first",
		Example: `
duly schedule runs daily-report
duly schedule runs daily-report --from 2027-03-01 --to 2027-04-01 --json
duly schedule runs daily-report --export runs.xlsx`,
	}
	textFlag(cmd, &query.From, "from", "only runs planned at or after this `TIME`")
	textFlag(cmd, &query.To, "to", "only runs planned before this `TIME`")
	paging := pagingFlags(cmd)
	to := exportFlags(cmd)
	a.scheduleZoneFlag(cmd)
	return a.onSchedule(cmd, func(ctx context.Context, name string) error {
		z, err := a.shownZone(ctx, name)
		if err != nil {
			return err
		}
		query.Zone = a.zone.beside(query.From, query.To)
		if to.given() {
			return a.exportTable(*to, export.ScheduleRuns(ctx, a.client(), name, query), z, "run")
		}
		return listing[wire.ScheduleRun]{
			fetch: func(ctx context.Context, page wire.Page) (wire.List[wire.ScheduleRun], error) {
				return a.client().ScheduleRuns(ctx, name, query, page)
			},
			columns: runColumns(z),
			row:     func(run wire.ScheduleRun) []string { return runRow(run, z) },
			empty:   "There are no runs to show. 'duly get schedules' says when the next is due.",
		}.print(ctx, a, *paging)
	})
}

func scheduleRunCommand(a *app) *cobra.Command {
	var request wire.ScheduleRunRequest
	cmd := &cobra.Command{
		Use:   "run NAME",
		Short: "Run a schedule now, or one of its earlier runs again",
		Example: `
duly schedule run daily-report
duly schedule run daily-report --business-date 2027-03-01
duly schedule run hourly-sync --planned-at "2027-03-01 14:00"`,
	}
	textFlag(cmd, &request.BusinessDate, "business-date", "run the last run of this `DATE` again")
	textFlag(cmd, &request.PlannedAt, "planned-at", "run the run that was planned at this `TIME` again")
	cmd.MarkFlagsMutuallyExclusive("business-date", "planned-at")
	a.scheduleZoneFlag(cmd)
	return a.onSchedule(cmd, func(ctx context.Context, name string) error {
		if a.zone.beside(request.PlannedAt) != "" { // the request has no zone of its own
			at, err := timeparse.Instant(request.PlannedAt, a.zone.location)
			if err != nil {
				return usageErrorf("--planned-at: %w", err)
			}
			request.PlannedAt = wire.At(at)
		}
		z, err := a.shownZone(ctx, name)
		if err != nil {
			return err
		}
		run, err := a.client().RunSchedule(ctx, name, request)
		if err != nil {
			return err
		}
		return a.print(run, runFacts(run, z))
	})
}

func scheduleBackfillCommand(a *app) *cobra.Command {
	var request wire.Backfill
	cmd := &cobra.Command{
		Use:   "backfill NAME",
		Short: "Make the runs in a window that have not been delivered",
		Example: `
duly schedule backfill daily-report --from 2027-03-01 --to 2027-03-08 --dry-run
duly schedule backfill daily-report --from 2027-03-01 --to 2027-03-08`,
	}
	textFlag(cmd, &request.From, "from", "the `TIME` at which the window starts")
	textFlag(cmd, &request.To, "to", "the `TIME` before which the window ends")
	must(cmd.MarkFlagRequired("from"))
	must(cmd.MarkFlagRequired("to"))
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "only count the runs")
	a.scheduleZoneFlag(cmd)
	return a.onSchedule(cmd, func(ctx context.Context, name string) error {
		request.Zone = a.zone.beside(request.From, request.To)
		result, err := a.client().Backfill(ctx, name, request)
		if err != nil {
			return err
		}
		return a.print(result, a.advice(backfillSummary(name, request, result)))
	})
}
