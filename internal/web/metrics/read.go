package metrics

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/dispatch"
	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/scan"
	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	recentWindow = 5 * time.Minute
	missesWindow = 24 * time.Hour
	// nodeStuck is a node that holds its lease, while one of its duties has stopped turning.
	nodeStuck wire.NodeState = "stuck"
)

var (
	nodeStates   = []wire.NodeState{wire.NodeUp, wire.NodeDown, nodeStuck}
	targetStates = []wire.TargetState{wire.TargetReady, wire.TargetPaused, wire.TargetThrottled, wire.TargetFailing}
	coverages    = []wire.Coverage{wire.CoverageComplete, wire.CoveragePartial, wire.CoverageNone}
)

// reading is how the cluster stood at one moment.
type reading struct {
	gauges gauges
	// shown says of each account whether it has series. A target has none if it is deleted, or among the others.
	shown map[account]bool
}

func readCluster(ctx context.Context, c Config, namespace string) (*reading, error) {
	r := &reading{gauges: gauges{}, shown: map[account]bool{}}
	err := c.DB.Read(ctx, func(tx *store.Tx) error {
		targets, err := c.Targets.Current(tx)
		if err != nil {
			return err
		}
		namespaces := []string{namespace}
		if namespace == "" {
			namespaces, err = store.Column[string](tx, `SELECT name FROM namespaces`)
			if err != nil {
				return err
			}
		}
		for _, name := range namespaces {
			if err := r.readNamespace(tx, c, name, targets.In(name)); err != nil {
				return err
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		return r.readNodes(tx)
	})
	return r, err
}

func (r *reading) readNamespace(tx *store.Tx, c Config, namespace string, targets map[string]*target.Target) error {
	scans, err := c.Scans(tx, namespace)
	if err != nil {
		return err
	}
	r.addScans(namespace, scans, tx.Now())
	firings, err := c.Alerts(tx, namespace)
	if err != nil {
		return err
	}
	r.addAlerts(namespace, firings)
	if err := r.readTargets(tx, targets); err != nil {
		return err
	}
	return r.readRuns(tx, namespace)
}

func ago(tx *store.Tx, window time.Duration) int64 { return tx.Now() - window.Milliseconds() }

// readTargets ranks a namespace's targets by age, so that all nodes agree on which are the others.
func (r *reading) readTargets(tx *store.Tx, byName map[string]*target.Target) error {
	targets := slices.SortedFunc(maps.Values(byName), func(a, b *target.Target) int { return cmp.Compare(a.ID, b.ID) })
	for _, t := range targets {
		r.shown[account{t.Namespace, t.Name}] = false
	}
	targets = slices.DeleteFunc(targets, func(t *target.Target) bool { return t.Deleted })
	ids := make([]int64, len(targets))
	states := make([]wire.TargetState, len(targets))
	for i, t := range targets {
		ids[i] = t.ID
		dispatch.State(tx, t, &states[i])
	}
	// The transaction keeps the first of these errors.
	backlogs, _ := task.Backlogs(tx, ids)
	deliveries, _ := ledger.DeliveriesSince(tx, ids, ago(tx, recentWindow))
	recent, _ := ledger.MissesSince(tx, ids, ago(tx, recentWindow))
	standing, _ := ledger.MissesSince(tx, ids, ago(tx, missesWindow))
	for rank, t := range targets {
		namespace := t.Namespace
		name := label(rank, t.Name)
		backlog := backlogs[t.ID]
		r.shown[account{namespace, name}] = true
		delivered := deliveries[t.ID].Tasks
		missed := standing[t.ID]
		queue, _ := dispatch.ReadRateQueue(tx, t, states[rank], backlog.Tasks)
		expiring, _ := queue.Expiring(tx)
		overdue := max(0, backlog.Tasks-queue.Tasks)
		var age int64
		if backlog.Tasks > 0 {
			age = tx.Now() - backlog.OldestDueAt
		}
		if backlog.Tasks > 0 && queue.Tasks == 0 {
			underWay, _ := task.CountUnderWay(tx, t.ID, 0)
			overdue = max(0, backlog.Tasks-underWay)
			if blocked, _, _ := dispatch.Blocked(tx, t.ID, states[rank]); blocked && overdue > 0 {
				delivered = 0
			}
		}
		r.gauges.add(deliveredTasks, delivered, namespace, name)
		r.gauges.add(expectedTasks, delivered+recent[t.ID].Total()+overdue, namespace, name)
		r.gauges.add(missedTasks, missed.Unconfirmed, namespace, name, string(wire.Unconfirmed))
		r.gauges.add(missedTasks, missed.Dead, namespace, name, string(wire.Dead))
		r.gauges.add(missedTasks, missed.Expired, namespace, name, string(wire.Expired))
		r.gauges.add(backlogTasks, backlog.Tasks, namespace, name)
		r.gauges.add(rateTasks, queue.Tasks, namespace, name)
		r.gauges.add(expiringTasks, expiring, namespace, name)
		r.gauges.longest(backlogAge, age, namespace, name)
		oneOf(r.gauges, targetState, states[rank], targetStates, namespace, name)
	}
	return tx.Flush()
}

func (r *reading) readRuns(tx *store.Tx, namespace string) error {
	lapses, err := schedule.Lapses(tx, namespace, ago(tx, missesWindow))
	var overdue, passedOver, stalled int64
	for _, l := range lapses {
		overdue += l.Overdue
		passedOver += l.PassedOver
		if len(l.Troubles) > 0 {
			stalled++
		}
	}
	r.gauges.add(overdueRuns, overdue, namespace)
	r.gauges.add(passedOverRuns, passedOver, namespace)
	r.gauges.add(stalledSchedules, stalled, namespace)
	return err
}

func (r *reading) addScans(namespace string, scans []scan.Freshness, now int64) {
	slices.SortFunc(scans, func(a, b scan.Freshness) int { return cmp.Compare(a.ID, b.ID) })
	for rank, s := range scans {
		name := label(rank, s.Name)
		coverage := wire.CoverageNone
		if s.LastRun != nil {
			coverage = s.LastRun.Coverage
		}
		r.gauges.longest(scanLag, now-s.Since, namespace, name)
		r.gauges.add(scanFailures, s.Failed, namespace, name)
		oneOf(r.gauges, scanCoverage, coverage, coverages, namespace, name)
	}
}

func (r *reading) addAlerts(namespace string, firings []wire.Firing) {
	subjects := map[string]int64{}
	var untold int64
	for _, f := range firings {
		subjects[f.Name]++
		if f.Untold != "" || (f.ToldAt.IsZero() && f.AcknowledgedAt.IsZero()) {
			untold++
		}
	}
	for rank, name := range slices.Sorted(maps.Keys(subjects)) {
		r.gauges.add(alertsFiring, subjects[name], namespace, label(rank, name))
	}
	r.gauges.add(alertsFiring, 0, namespace, others) // so that a sum is 0, and not absent
	r.gauges.add(alertsUntold, untold, namespace)
}

func (r *reading) readNodes(tx *store.Tx) error {
	nodes, err := cluster.Status(tx)
	for _, n := range nodes {
		if n.State == wire.NodeUp && len(n.Stuck) > 0 {
			n.State = nodeStuck
		}
		oneOf(r.gauges, nodeState, n.State, nodeStates, printable(n.Name))
	}
	return err
}
