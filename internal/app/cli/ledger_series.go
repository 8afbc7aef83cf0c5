package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// printSeries shows only each group's total, unless a step is given.
func (a *app) printSeries(ctx context.Context, query wire.LedgerQuery, options wire.SeriesOptions, p paging) error {
	stepped := options.Step != ""
	options.Step = cmp.Or(options.Step, wire.StepDay)
	if a.zone.location != nil {
		query.Zone = a.zone.String()
	}
	series, err := a.client().LedgerSeries(ctx, query, options, p.Page)
	query.From = wire.At(series.From.Time)
	query.To = wire.At(series.To.Time) // every page has the same window
	for err == nil && p.all && series.Next != "" {
		var page wire.LedgerSeries
		page, err = a.client().LedgerSeries(ctx, query, options, wire.Page{Cursor: series.Next})
		series.Groups = append(series.Groups, page.Groups...)
		series.Next = page.Next
	}
	if err != nil {
		return err
	}
	err = a.print(series, a.advice(seriesText(series, stepped, a.zone)))
	if series.Next != "" && !a.json {
		a.notef("There are more groups: add --cursor %s for the next page, or use --all.", series.Next)
	}
	return err
}

func seriesText(series wire.LedgerSeries, stepped bool, z zone) string {
	text := linef("Tasks due from %s to %s (%s)", z.short(series.From), z.short(series.To), z) + "\n"
	if len(series.Groups) == 0 {
		return text + linef("Nothing is due for any %s%s.", series.GroupBy, wordIf(series.Next != "", " on this page"))
	}
	var rows table
	add := func(name, step string, figures ...string) {
		rows.add(append(slices.DeleteFunc([]string{name, step}, func(cell string) bool { return cell == "" }), figures...)...)
	}
	add(strings.ToUpper(series.GroupBy), wordIf(stepped, strings.ToUpper(string(series.Step))), figureHeadings...)
	// The commands are shown for the row that most needs a look.
	var worst wire.LedgerPoint
	var worstName string
	row := func(name, step string, p wire.LedgerPoint) {
		add(name, step, figureCells(p.Ledger)...)
		if cmp.Or(cmp.Compare(p.Missed(), worst.Missed()), cmp.Compare(p.Overdue, worst.Overdue), cmp.Compare(p.Due, worst.Due)) > 0 {
			worst = p
			worstName = joinGiven(" at ", name, step)
		}
	}
	for _, g := range series.Groups {
		if !stepped {
			row(g.Name, "", g.Total)
			continue
		}
		layout := stepLayout(series.Step, g.Points, z)
		for _, p := range g.Points {
			row(g.Name, z.format(p.From, layout), p)
		}
		add(g.Name, "total", figureCells(g.Total.Ledger)...)
	}
	text += rows.flush()
	if worst.Due > 0 {
		text += "\n" + linef("List a row's tasks, here those of %s, with: duly task list %s",
			worstName, pointFlags(worst)) + missesText(worst)
	}
	return text
}

// stepLayout adds the offset if the clocks are changed, since they may then show a time twice.
func stepLayout(step wire.LedgerStep, points []wire.LedgerPoint, z zone) string {
	const offset = " -07:00"
	if step == wire.StepDay {
		return time.DateOnly
	}
	changed := slices.ContainsFunc(points, func(p wire.LedgerPoint) bool {
		return z.format(p.From, offset) != z.format(points[0].From, offset)
	})
	return "2006-01-02 15:04" + wordIf(changed, offset)
}

var figureHeadings = []string{"DUE", "DELIVERED", "EXCUSED", "MISSED", "OVERDUE", "TO COME", "RATIO", "REPEATS", "P99 LATE"}

func figureCells(l wire.Ledger) []string {
	return []string{
		number(l.Due), number(l.Delivered), number(l.Skipped + l.Cancelled + l.Previewed), number(l.Missed()), number(l.Overdue),
		number(l.Open - l.Overdue),
		cmp.Or(wordIf(l.Expected > 0, percent(l.DeliveryRatio)), "-"),
		cmp.Or(wordIf(l.Delivered > 0, fmt.Sprintf("%.2f%%", 100*l.ResentRatio)), "-"),
		cmp.Or(wordIf(l.Delivered > 0, milliseconds(l.Lateness.P99)), "-"),
	}
}
