package cli

import (
	"context"

	"github.com/duly-scheduler/duly/wire"
)

// deleteScan says how much it cancels before it does.
func (a *app) deleteScan(ctx context.Context, name string, dryRun bool) error {
	waiting, err := a.client().ScanLeftovers(ctx, name)
	if err != nil {
		return err
	}
	if dryRun {
		return a.print(waiting, linef("Deleting it would cancel %s.", leftoversText(waiting)))
	}
	if waiting != (wire.ScanLeftovers{}) {
		a.notef("Cancelling %s.", leftoversText(waiting))
	}
	cancelled, err := a.client().DeleteScan(ctx, name)
	if err != nil {
		return err
	}
	text := linef("%s %s is deleted.", wire.KindScan, name)
	if cancelled != (wire.ScanLeftovers{}) {
		text += linef("Cancelled with it: %s.", leftoversText(cancelled))
	}
	return a.print(struct {
		Kind      wire.Kind          `json:"kind"`
		Deleted   string             `json:"deleted"`
		Cancelled wire.ScanLeftovers `json:"cancelled"`
	}{wire.KindScan, name, cancelled}, text)
}

func leftoversText(n wire.ScanLeftovers) string {
	tasks := counted(n.Tasks, "waiting task")
	reminders := counted(n.Reminders, "open reminder")
	if n.Lines == 0 {
		return tasks + " and " + reminders
	}
	return tasks + ", " + reminders + " and " + counted(n.Lines, "digest line")
}
