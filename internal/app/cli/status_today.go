package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

// today fetches the ledger, by the hour, of the zone's day that holds now.
func (a *app) today(ctx context.Context, now wire.Time) (*wire.LedgerGroup, error) {
	location := cmp.Or(a.zone.inForce(), time.UTC)
	year, month, day := now.In(location).Date()
	midnight := func(day int) wire.Instant {
		return wire.At(timeparse.InZone(time.Date(year, month, day, 0, 0, 0, 0, time.UTC), location))
	}
	query := wire.LedgerQuery{From: midnight(day), To: midnight(day + 1), Zone: location.String()}
	series, err := a.client().LedgerSeries(ctx, query, wire.SeriesOptions{Step: wire.StepHour}, wire.Page{})
	if err != nil || len(series.Groups) == 0 {
		return nil, err
	}
	return &series.Groups[0], nil
}

func todayText(today *wire.LedgerGroup, targets []wire.TargetStatus, z zone) string {
	if today == nil {
		return ""
	}
	l := today.Total.Ledger
	for _, t := range targets {
		l = l.WithoutWaiting(t.WaitingForRate)
	}
	forRate := today.Total.Overdue - l.Overdue
	for _, t := range targets {
		l = l.WithoutWaiting(t.UnderWay)
	}
	underWay := today.Total.Overdue - l.Overdue - forRate
	heading := fmt.Sprintf("Today, %s (%s)", z.format(l.From, time.DateOnly), z)
	if l.Due == 0 {
		return linef("%s: no task is due.", heading)
	}
	var facts table
	facts.field("  Due", fmt.Sprintf("%d: %d delivered, %d excused, %d missed, %d overdue, %s%s%d still to come",
		l.Due, l.Delivered, l.Skipped+l.Cancelled+l.Previewed, l.Missed(), l.Overdue,
		wordIf(underWay > 0, fmt.Sprintf("%d under way, ", underWay)),
		wordIf(forRate > 0, fmt.Sprintf("%d waiting for a rate, ", forRate)), l.Open-today.Total.Overdue))
	facts.field("  Delivery ratio", wordIf(l.Expected > 0, percent(l.DeliveryRatio)))
	facts.field("  Lateness", latenessText(l))
	facts.field("  By hour", "00 "+hourStrip(today.Points)+" 24"+wordIf(l.Missed() > 0, "  (! marks an hour with a miss)"))
	return linef("%s", heading) + facts.flush() + missesText(today.Total)
}

// hourStrip has a character for each point, which is the higher the more is due.
func hourStrip(points []wire.LedgerPoint) string {
	bars := []rune("·▁▂▃▄▅▆▇█")
	most := int64(1)
	for _, p := range points {
		most = max(most, p.Due)
	}
	strip := make([]rune, len(points))
	for i, p := range points {
		strip[i] = bars[(max(0, p.Due)*int64(len(bars)-1)+most-1)/most]
		if p.Missed() > 0 {
			strip[i] = '!'
		}
	}
	return string(strip)
}
