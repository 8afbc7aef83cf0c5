//go:build linux

package e2e

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/duly-scheduler/duly/e2e/history"
	"github.com/duly-scheduler/duly/wire"
)

// scripts/drill raises these.
var (
	drillTasks  = flag.Int("drill.tasks", 3000, "how many tasks TestMixedFaults has acknowledged, at least")
	drillFaults = flag.Int("drill.faults", 0, "how many faults it strikes with, and at least one of each kind")
	drillRate   = flag.Int("drill.rate", lightLoad, "how many batched tasks it offers a second")
)

// warmedUpAt is the size of a run from which a node's footprint has settled, so that growth would be a leak.
const warmedUpAt = 200_000

func TestMixedFaults(t *testing.T) {
	onEachBreakableRig(t, func(t *testing.T, r *rig) {
		started, plan, struck := time.Now(), r.planFaults(*drillFaults), map[string]int{}
		l := r.startLoad(*drillRate)
		watch := watchFootprint(r.nodes[0])
		for i, f := range plan {
			l.awaitTasks(*drillTasks * (i + 1) / (len(plan) + 1))
			t.Logf("%4.0fs, %d tasks: %s", time.Since(started).Seconds(), l.acknowledged.Load(), f.name)
			f.strike(l)
			if struck[f.name]++; f.fatal && !r.sharedStore() {
				watch.forget()
			}
		}
		l.awaitTasks(*drillTasks)
		early, late := watch.medians()
		loaded := time.Since(started)
		report := l.judge()

		if *drillTasks >= warmedUpAt && late.outgrows(early) {
			t.Errorf("the node grew from %+v to %+v", early, late)
		}
		t.Log(figures(r, report, struck, loaded, time.Since(started), early, late))
	})
}

// planFaults deals the kinds of fault from one shuffled deck after another.
// A lone node dies only in the first third of the run, since a leak needs a long life to show.
func (r *rig) planFaults(count int) (plan []fault) {
	deck := r.faults()
	for count = max(count, len(deck)); len(plan) < count; {
		r.draw.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		plan = append(plan, deck...)
	}
	plan = plan[:count]
	if !r.sharedStore() {
		fatal := slices.DeleteFunc(slices.Clone(plan), func(f fault) bool { return !f.fatal })
		plan = slices.Concat(fatal, slices.DeleteFunc(plan, func(f fault) bool { return f.fatal }))
		r.draw.Shuffle(max(len(fatal), count/3), func(i, j int) { plan[i], plan[j] = plan[j], plan[i] })
	}
	return plan
}

func figures(r *rig, report history.Report, struck map[string]int, loaded, took time.Duration, early, late footprint) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(name, format string, values ...any) { fmt.Fprintf(table, "\n"+name+"\t"+format, values...) }
	calls := func(name string, answers [3]int) {
		row(name, "%d acknowledged, %d refused, %d unanswered",
			answers[history.Acknowledged], answers[history.Refused], answers[history.Unanswered])
	}
	row("seed", "%d", *drillSeed)
	row("nodes", "%d", len(r.nodes))
	calls("tasks", report.Creates)
	calls("cancels", report.Cancels)
	calls("moves", report.Moves)
	faults := 0
	for _, name := range slices.Sorted(maps.Keys(struck)) {
		row("fault: "+name, "%d", struck[name])
		faults += struck[name]
	}
	row("faults in all", "%d", faults)
	row("delivered", "%d", report.States[wire.Delivered])
	row("cancelled", "%d", report.States[wire.Cancelled])
	row("unconfirmed", "%d", report.States[wire.Unconfirmed])
	row("lost", "%d", len(report.Anomalies[history.Lost]))
	row("repeats", "%d", report.Repeats)
	row("goroutines", "%d early, %d late", early.goroutines, late.goroutines)
	row("memory", "%d MiB early, %d MiB late", early.memoryBytes>>20, late.memoryBytes>>20)
	row("duration", "%s under load, %s with the check", loaded.Round(time.Second), took.Round(time.Second))
	must(r.t, table.Flush())
	return text.String()
}
