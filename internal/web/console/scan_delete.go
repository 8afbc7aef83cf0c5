package console

import "github.com/duly-scheduler/duly/wire"

// scanDeletionPage says what deleting a scan would cancel.
type scanDeletionPage struct {
	Name string
	wire.ScanLeftovers
}

func deleteScan(v *visit) error {
	editPage := v.Definition(wire.KindScan, v.name(), "edit")
	if v.Value("confirmed") != "true" {
		waiting, err := v.api.ScanLeftovers(v.ctx, v.name())
		if err != nil {
			return v.done(err, editPage, "")
		}
		if waiting != (wire.ScanLeftovers{}) {
			return v.show("scan-deletion", v.T("Delete %s?", v.name()), scanDeletionPage{v.name(), waiting})
		}
	}
	cancelled, err := v.api.DeleteScan(v.ctx, v.name())
	if err != nil {
		return v.done(err, editPage, "")
	}
	notice := v.T("%s is deleted. Its versions are kept.", v.name())
	if cancelled != (wire.ScanLeftovers{}) {
		notice += " " + v.T("Cancelled with it: %d tasks and %d reminders.", cancelled.Tasks, cancelled.Reminders)
	}
	return v.done(nil, v.Link(wire.KindScan.Collection()), notice)
}
