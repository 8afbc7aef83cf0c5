//go:build linux

package e2e

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

const misfireThreshold = 2 * time.Second

var drillSchedules = flag.Int("drill.schedules", 15, "how many per-second schedules TestEveryTickIsAccountedFor runs; the full size is 100")

func TestEveryTickIsAccountedFor(t *testing.T) {
	onEachRig(t, func(t *testing.T, r *rig) {
		d := startTicking(r.nodes[0].caller, "hook", *drillSchedules)
		for i := range 3 {
			n := r.nodes[i%len(r.nodes)]
			d.awaitTick()
			n.kill()
			if r.sharedStore() {
				d.awaitTick()
			}
			n.restart()
		}
		// Any node may win a tick. Leaving each one down makes sure that a kill finds the sender.
		for _, n := range r.nodes {
			d.awaitTick()
			n.kill()
		}
		time.Sleep(3 * misfireThreshold)
		for _, n := range r.nodes {
			n.restart()
		}
		d.awaitTick()
		d.end()

		passedOver := map[string]int{}
		for name, policy := range d.policies {
			passedOver[name] = d.judge(name)
			if (passedOver[name] == 0) != (policy == "all") {
				t.Errorf("%s passed over %d ticks", name, passedOver[name])
			}
			if policy == "all" {
				d.judgeCatchUp(name)
			}
		}
		for name, missed := range passedOver {
			window := fmt.Sprintf(`{"from": %q, "to": %q}`, wire.At(d.from), wire.At(d.to))
			equal(t, "the backfill of "+name,
				decode[wire.BackfillResult](d.call(http.StatusOK, "POST /v1/schedules/"+name+"/backfill", window)),
				wire.BackfillResult{Created: missed, Existing: len(seconds(d.from, d.to)) - missed})
		}
		for name := range d.policies {
			equal(t, "what "+name+" lacks after the backfill", d.judge(name), 0)
		}
		d.logTotals(passedOver)
	})
}

// ticking is a set of per-second schedules, and what their receiver has seen.
type ticking struct {
	caller
	targetName string
	// policies has each schedule's misfire policy.
	policies map[string]string
	startsAt time.Time
	// The ticks are those in [from, to). A save so slow that it misses starts_at or ends_at takes effect when it is made.
	from, to time.Time

	mu sync.Mutex
	// seen has the deliveries by schedule and planned time.
	seen   map[string]map[string][]delivery
	newest time.Time
}

func startTicking(c caller, target string, schedules int) *ticking {
	d := &ticking{caller: c, targetName: target, policies: map[string]string{}, seen: map[string]map[string][]delivery{}}
	d.persistent = true
	for i := range schedules {
		policy := []string{"all", "latest", "skip"}[i%3]
		name := fmt.Sprint(policy, "-", i)
		d.policies[name], d.seen[name] = policy, map[string][]delivery{}
	}
	d.startsAt = secondAfter(time.Now()).Add(time.Second)
	d.target(target, newReceiver(c.t, func(_ http.ResponseWriter, got delivery) {
		d.record(got)
		time.Sleep(100 * time.Millisecond) // so that a kill finds sends under way
	}).url)
	d.from = later(d.startsAt, secondAfter(d.save("")))
	return d
}

func secondAfter(t time.Time) time.Time { return t.Truncate(time.Second).Add(time.Second) }

func later(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

// end sets ends_at only now, since nobody knows beforehand how long the faults will take.
func (d *ticking) end() {
	last := secondAfter(time.Now()).Add(time.Second)
	saved := d.save(fmt.Sprintf(`, "ends_at": %q`, wire.At(last)))
	d.to = secondAfter(later(last, saved))
}

// save applies every schedule with some more members, and returns when the store did so.
func (d *ticking) save(more string) time.Time {
	var documents []string
	for name, policy := range d.policies {
		documents = append(documents, fmt.Sprintf(`{"kind": "Schedule", "name": %q, "target": %q, "every": "1s", "starts_at": %q,
			"overlap": "allow", "misfire": {"threshold": %q, "policy": %q}%s}`,
			name, d.targetName, wire.At(d.startsAt), misfireThreshold, policy, more))
	}
	d.call(http.StatusOK, "POST /v1/apply", `{"documents": [`+strings.Join(documents, ",")+"]}")
	return decode[wire.Header](d.get("/v1/schedules/all-0")).UpdatedAt.Time
}

func (d *ticking) record(got delivery) {
	name, tick := got.header.Get("Duly-Schedule"), got.header.Get("Duly-Planned-At")
	planned, err := time.Parse(time.RFC3339, tick)
	if err != nil || got.at.Before(planned) {
		d.t.Errorf("the run of %s at %q came at %v", name, tick, got.at.UTC())
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.seen[name][tick] = append(d.seen[name][tick], got)
	if planned.After(d.newest) {
		d.newest = planned
	}
}

// awaitTick waits for the delivery of a tick that is not due yet.
func (d *ticking) awaitTick() {
	d.t.Helper()
	now := time.Now()
	eventually(d.t, "a new tick", func() bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		return d.newest.After(now)
	})
}

func (d *ticking) deliveries(name string) map[string][]delivery {
	d.mu.Lock()
	defer d.mu.Unlock()
	return maps.Clone(d.seen[name])
}

// awaitRuns waits for a schedule's runs to end, and checks that each tick is on record once.
func (d *ticking) awaitRuns(name string) (runs []wire.ScheduleRun) {
	t, ticks := d.t, seconds(d.from, d.to)
	t.Helper()
	eventually(t, "the runs of "+name+" to end", func() bool {
		runs = d.runs(name, "")
		return slices.Contains(plannedTimes(runs), ticks[len(ticks)-1]) &&
			!slices.ContainsFunc(runs, func(run wire.ScheduleRun) bool { return run.State == wire.Scheduled || run.State == wire.Running })
	})
	equal(t, "the ticks of "+name+" on record", plannedTimes(runs), ticks)
	return runs
}

// judge holds a schedule's runs against the receiver and the ledger, and returns how many ticks were passed over.
func (d *ticking) judge(name string) int {
	t, ticks := d.t, seconds(d.from, d.to)
	t.Helper()
	runs := d.awaitRuns(name)
	byState := map[wire.State][]wire.ScheduleRun{}
	for _, run := range runs {
		byState[run.State] = append(byState[run.State], run)
	}
	delivered, expired := plannedTimes(byState[wire.Delivered]), plannedTimes(byState[wire.Expired])
	equal(t, "the delivered and expired ticks of "+name, len(delivered)+len(expired), len(ticks))

	var received []string
	seen := d.deliveries(name)
	for _, tick := range ticks {
		// A tick counts once for each delivery id that it came under.
		for range slices.Compact(each(seen[tick], func(got delivery) string { return got.id })) {
			received = append(received, tick)
		}
	}
	equal(t, "the ticks of "+name+" that were received", received, delivered)

	ledger := decode[wire.Ledger](d.get("/v1/ledger?schedule=" + name))
	equal(t, "due, delivered and expired in the ledger of "+name,
		[]int{int(ledger.Due), int(ledger.Delivered), int(ledger.Expired)}, []int{len(ticks), len(delivered), len(expired)})
	return len(expired)
}

// judgeCatchUp checks that a schedule caught up, oldest first.
func (d *ticking) judgeCatchUp(name string) {
	d.t.Helper()
	var arrivals []time.Time
	seen := d.deliveries(name)
	for _, run := range d.runs(name, "") {
		if got := seen[run.PlannedAt.String()]; run.Trigger == wire.TriggerCatchUp && got != nil {
			arrivals = append(arrivals, got[0].at)
		}
	}
	if arrivals == nil || !slices.IsSortedFunc(arrivals, time.Time.Compare) {
		d.t.Errorf("the catch-up runs of %s came at %v", name, arrivals)
	}
}

func (d *ticking) logTotals(passedOver map[string]int) {
	var ticks, missed, repeats int
	for name := range d.policies {
		missed += passedOver[name]
		for _, got := range d.deliveries(name) {
			ticks, repeats = ticks+1, repeats+len(got)-1
		}
	}
	d.t.Logf("%d ticks, of which %d were passed over and backfilled; %d repeats", ticks, missed, repeats)
}
