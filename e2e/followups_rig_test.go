//go:build linux

package e2e

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// alone puts one node, with these flags and the usual lease, in the place of the rig's.
func (r *rig) alone(flags ...string) *node {
	for _, n := range r.nodes {
		n.stop()
	}
	r.nodes = []*node{r.start(flags...)}
	r.nodes[0].persistent = true
	return r.nodes[0]
}

// applyExample applies a file under examples as definitions.yaml, with pairs of texts replaced.
func (n *node) applyExample(path string, replacements ...string) {
	n.site.t.Helper()
	definitions, err := os.ReadFile("../examples/" + path)
	must(n.site.t, err)
	n.site.write("definitions.yaml", strings.NewReplacer(replacements...).Replace(string(definitions)))
	n.duly("apply", "-f", "definitions.yaml")
}

// settledRun waits for a scan's newest run of a day, and for its tasks, to end.
func (c caller) settledRun(scan string, day time.Time) (run wire.ScanRun) {
	c.t.Helper()
	eventually(c.t, "the run of "+scan+" for "+day.Format(time.DateOnly), func() bool {
		runs := decode[wire.List[wire.ScanRun]](c.get("/v1/scans/" + scan + "/runs")).Items
		at := slices.IndexFunc(runs, func(r wire.ScanRun) bool { return r.BusinessDate == day.Format(time.DateOnly) })
		if at < 0 {
			return false
		}
		run = runs[at]
		return !run.State.Open() && run.Delivery.Open == 0
	})
	return run
}

// fiveCounts are scanned, matched, created, de-duplicated and failed.
func fiveCounts(run wire.ScanRun) [5]int64 {
	return [5]int64{run.Scanned, run.Matched, run.Created, run.Deduplicated, run.Failed}
}

// nineTomorrow is in the zone of the examples' schedules.
func (s *site) nineTomorrow() time.Time {
	year, month, day := time.Now().In(shanghai(s.t)).Date()
	return time.Date(year, month, day+1, 9, 0, 0, 0, shanghai(s.t))
}
