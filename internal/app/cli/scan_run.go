package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/wire"
)

// A wait asks often at first, since most runs are short.
const (
	firstPoll   = 20 * time.Millisecond
	slowestPoll = time.Second
)

const (
	// A wait for a run's tasks ends when they have stood still for actionsAtRest, or after actionsPatience.
	actionsAtRest   = 2 * time.Second
	actionsPatience = 10 * time.Second
	failuresShown   = 10
)

func scanRunCommand(a *app) *cobra.Command {
	var request wire.ScanRunRequest
	var path string
	cmd := &cobra.Command{
		Use:   "run [NAME]",
		Short: "Run a scan now, or show what it would do",
		Long: `Run a scan now, or show what it would do.

A dry run reads the source, but stores nothing, sends nothing and asks no model. With --file it tries
a scan that has not been saved. What that scan refers to, such as its source, must have been.`,
		Example: `
duly scan run overdue-tasks --wait
duly scan run follow-ups --business-date 2027-03-01
duly scan run --dry-run overdue-tasks
duly scan run --dry-run -f overdue-tasks.yaml`,
	}
	flags := cmd.Flags()
	textFlag(cmd, &request.BusinessDate, "business-date", "run it for this `DATE` (default today in the scan's zone)")
	flags.BoolVar(&request.Full, "full", false, "read everything from the start, whatever position has been saved")
	flags.BoolVar(&request.AcceptEmpty, "accept-empty", false, "believe a listing that is suddenly empty")
	wait := flags.Bool("wait", false,
		"wait until the run has ended and its tasks have been tried, and exit with 1 unless it did so in good order")
	dryRun := flags.Bool("dry-run", false, "only show what would be found and sent")
	flags.StringVarP(&path, "file", "f", "", "with --dry-run, try the scan in this `PATH`, or - for standard input")
	must(cmd.MarkFlagFilename("file", "yaml", "yml", "json"))
	a.encodingFlag(cmd)
	limit := flags.Int("limit", 0, "with --dry-run, stop after `N` findings (default 100)")
	return a.onScan(cmd, func(ctx context.Context, args []string) error {
		var name string
		if len(args) > 0 {
			name = args[0]
		}
		switch {
		case *dryRun && anyGiven(cmd, "full", "accept-empty", "wait"):
			return usageErrorf("--full, --accept-empty and --wait are for a real run; leave them out, or --dry-run")
		case !*dryRun && anyGiven(cmd, "file", "limit"):
			return usageErrorf("--file and --limit go with --dry-run; save a scan with duly apply before you run it")
		case name == "" && path == "":
			return usageErrorf("NAME is missing")
		case *dryRun:
			return a.tryScan(ctx, name, path, wire.ScanTrial{BusinessDate: request.BusinessDate, Limit: *limit})
		}
		return a.runScan(ctx, name, request, *wait)
	})
}

func (a *app) runScan(ctx context.Context, name string, request wire.ScanRunRequest, wait bool) error {
	run, err := a.client().RunScan(ctx, name, request)
	if err != nil {
		return err
	}
	for id, pause := run.ID, firstPoll; wait && run.State.Open(); pause = min(2*pause, slowestPoll) {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return fmt.Errorf("stopped waiting, and run %d goes on; follow it with: duly scan runs %s", id, name)
		}
		run, err = a.findScanRun(ctx, name, id)
		if err != nil {
			return err
		}
	}
	if wait {
		run, err = a.awaitActions(ctx, name, run)
		if err != nil {
			return err
		}
	}
	failures, err := a.failuresText(ctx, name, run)
	if err != nil {
		return err
	}
	if err := a.print(run, scanRunText(run, a.zone)+failures); err != nil {
		return err
	}
	switch {
	case run.State.Open():
		a.notef("Follow it with: duly scan runs %s", name)
	case run.State != wire.Delivered && run.State != wire.Previewed:
		return fmt.Errorf("run %d is %s%s", run.ID, run.State, prefixed(": ", run.StoppedBecause))
	case run.Failed > 0:
		a.notef("See what failed with: duly scan findings %s --run %d --decision failed", name, run.ID)
	}
	return nil
}

// awaitActions gives a run's tasks a moment for their first attempts, so that one which fails is not shown as created.
func (a *app) awaitActions(ctx context.Context, name string, run wire.ScanRun) (wire.ScanRun, error) {
	start := time.Now()
	movedAt := start
	for pause := firstPoll; run.Delivery.Open > 0 && time.Since(movedAt) < actionsAtRest && time.Since(start) < actionsPatience; {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return run, nil
		}
		next, err := a.findScanRun(ctx, name, run.ID)
		if err != nil {
			return run, err
		}
		if next.Delivery != run.Delivery || next.Failed != run.Failed {
			movedAt = time.Now()
		}
		run = next
		pause = min(2*pause, slowestPoll/4)
	}
	return run, nil
}

// failuresText lists the first of the items that failed in a run, with their errors.
func (a *app) failuresText(ctx context.Context, name string, run wire.ScanRun) (string, error) {
	if run.Failed == 0 {
		return "", nil
	}
	query := wire.FindingQuery{Run: run.ID, Decision: wire.DecisionFailed}
	failures, err := a.client().Findings(ctx, name, query, wire.Page{Limit: failuresShown})
	if err != nil {
		return "", err
	}
	text := "\nFailed:\n"
	for _, f := range failures.Items {
		text += linef("  %s: %s", f.Key, f.Error)
	}
	return text, nil
}

func (a *app) findScanRun(ctx context.Context, name string, id int64) (wire.ScanRun, error) {
	for run, err := range client.All(ctx, a.scanRuns(name)) {
		if err != nil || run.ID == id {
			return run, err
		}
	}
	return wire.ScanRun{}, fmt.Errorf("run %d is no longer listed; see: duly scan runs %s", id, name)
}
