package cli

import (
	"cmp"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/tool/compare"
)

const (
	// shownDifferences caps each list of a comparison, and shownRepeats the times of one id.
	shownDifferences = 20
	shownRepeats     = 4
)

func comparisonText(r compare.Report, z zone) string {
	var counts table
	counts.add("The old system sent", number(r.OldSent), wordIf(r.Outside > 0, "and "+number(r.Outside)+" outside the window"))
	counts.add("Duly sent", number(r.DulySent), wordIf(r.Previewed > 0, "of which "+number(r.Previewed)+" previewed"))
	counts.add("Both, within "+gap(r.ToleranceMS), number(r.Matched))

	var lists string
	section := func(title string, n int, columns []string, row func(int) []string) {
		counts.add(title, number(n))
		if n == 0 {
			return
		}
		var rows table
		rows.add(columns...)
		for i := range min(n, shownDifferences) {
			rows.add(row(i)...)
		}
		lists += "\n" + title + ":\n" + rows.flush()
		if n > shownDifferences {
			lists += linef("… and %d more; --json lists them all.", n-shownDifferences)
		}
	}
	section("Only the old system", len(r.OnlyOld), []string{"ID", z.heading("SENT"), "IN DULY"}, func(i int) []string {
		d := r.OnlyOld[i]
		return []string{differenceName(d), z.short(d.OldAt), cmp.Or(joinGiven(": ", string(d.State), d.Reason), "no such task")}
	})
	section("Only Duly", len(r.OnlyDuly), []string{"ID", z.heading("SENT"), "STATE"}, func(i int) []string {
		d := r.OnlyDuly[i]
		return []string{differenceName(d), z.short(d.DulyAt), string(d.State)}
	})
	section("At different times", len(r.Apart), []string{"ID", z.heading("OLD"), z.heading("DULY"), "DULY WAS"}, func(i int) []string {
		d := r.Apart[i]
		return []string{
			differenceName(d), z.short(d.OldAt), z.short(d.DulyAt), gap(d.LaterMS) + cmp.Or(wordIf(d.LaterMS < 0, " earlier"), " later"),
		}
	})
	section("Repeated by the old system", len(r.Repeated), []string{"ID", "TIMES", z.heading("SENT")}, func(i int) []string {
		all := r.Repeated[i].OldAt
		var times []string
		for _, at := range all[:min(len(all), shownRepeats)] {
			times = append(times, z.short(at))
		}
		return []string{r.Repeated[i].ID, number(len(all)), strings.Join(times, ", ") + wordIf(len(all) > shownRepeats, ", …")}
	})
	return readingText(r.Columns.Source, r.Columns.Read) + linef("From %s to %s (%s)",
		z.short(r.From), z.short(r.To), z) + "\n" + counts.flush() + lists + wordIf(r.Agree, "\nThe two agree.\n")
}

// differenceName adds the task's id where a label was matched.
func differenceName(d compare.Difference) string {
	return joinGiven(" ", d.ID, wordIf(d.Task != "" && d.Task != d.ID, "(task "+d.Task+")"))
}

// gap shows the size of a difference, to the second unless it is small.
func gap(ms int64) string {
	d := (time.Duration(ms) * time.Millisecond).Abs()
	if d >= 2*time.Minute {
		d = d.Round(time.Second)
	}
	if d >= time.Minute && d%time.Minute == 0 {
		return strings.TrimSuffix(d.String(), "0s")
	}
	return d.String()
}
