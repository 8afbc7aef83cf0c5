package console

import (
	"net/url"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

type backfillPage struct {
	Schedule scheduleView
	Window   wire.Backfill
	// Count is nil until a window has been given.
	Count *wire.BackfillResult
}

// Backfill is the place that counts the backfill of a range which was passed over.
func (v *visit) Backfill(schedule string, span wire.ScheduleRun) string {
	end := wire.At(span.Through.Add(time.Millisecond))
	return v.Link("schedules/"+url.PathEscape(schedule)+"/backfill", "from", span.PlannedAt, "to", end)
}

func (v *visit) backfillWindow() wire.Backfill {
	return wire.Backfill{From: v.instant("from"), To: v.instant("to"), Zone: v.Zone.String()}
}

func countBackfill(v *visit) error {
	if !v.form.Has("from") {
		return showBackfill(v, backfillPage{})
	}
	p := backfillPage{Window: v.backfillWindow()}
	p.Window.DryRun = true
	if count, err := v.api.Backfill(v.ctx, v.name(), p.Window); err == nil {
		p.Count = &count
	} else if !v.refusedFields(err) {
		return err
	}
	return showBackfill(v, p)
}

func backfill(v *visit) error {
	result, err := v.api.Backfill(v.ctx, v.name(), v.backfillWindow())
	if v.refusedFields(err) {
		return showBackfill(v, backfillPage{})
	}
	return v.done(err, v.Definition(wire.KindSchedule, v.name()), v.N(result.Created, "%s run is queued.", "%s runs are queued."))
}

func showBackfill(v *visit, p backfillPage) error {
	if err := v.Who.May(wire.RightOperate, v.Namespace); err != nil {
		return err
	}
	d, err := v.api.Definition(v.ctx, wire.KindSchedule, v.name())
	if err != nil {
		return err
	}
	p.Schedule = newScheduleView(d)
	v.suggest("from", v.Now.In(v.Zone).AddDate(0, 0, -1).Format(time.DateOnly)+" 00:00")
	v.suggest("to", v.Now.In(v.Zone).Format("2006-01-02 15:04"))
	return v.show("backfill", v.T("Backfill"), p)
}
