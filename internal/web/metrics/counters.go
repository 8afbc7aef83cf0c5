package metrics

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
)

var (
	tasksEnded = describe("duly_tasks_ended_total",
		"Tasks that ended through this node. One that is retried ends again.", "namespace", "target", "state")
	runsEnded = describe("duly_runs_ended_total",
		"Shards of schedules' runs that ended through this node, with those passed over.", "namespace", "target", "state")
	resent = describe("duly_resent_total",
		"Sends of tasks that the receiver may have had already.", "namespace", "target")
	lateness = describe("duly_lateness_seconds",
		"How long after their due times accepted sends began, less the wait for the rate.", "namespace", "target")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

// account is a target, or a namespace's others.
type account struct{ namespace, target string }

type activities map[account]*task.Activity

func (all activities) of(a account) *task.Activity {
	if all[a] == nil {
		all[a] = &task.Activity{}
	}
	return all[a]
}

// counters are what this node has committed. Activity gets its label at the next scrape, and keeps it,
// so that no series falls when a target leaves the others.
type counters struct {
	committing sync.Mutex
	fresh      activities

	scraping sync.Mutex
	labelled map[string]activities // by namespace
}

func newCounters() *counters {
	return &counters{fresh: activities{}, labelled: map[string]activities{}}
}

func (c *counters) observe(t *target.Target, a *task.Activity) {
	c.committing.Lock()
	defer c.committing.Unlock()
	c.fresh.of(account{t.Namespace, t.Name}).Add(a)
}

// collect sends a namespace's counters, or everyone's. shown is as in a reading, and empty while the store is away.
func (c *counters) collect(out chan<- prometheus.Metric, namespace string, shown map[account]bool) {
	c.scraping.Lock()
	defer c.scraping.Unlock()
	for a, own := range shown {
		if own {
			c.in(a.namespace).of(a)
		} else {
			delete(c.in(a.namespace), a)
		}
	}
	for a, activity := range c.takeFresh(namespace) {
		known := c.in(a.namespace)
		if known[a] == nil {
			a.target = label(len(known), a.target)
		}
		known.of(a).Add(activity)
	}
	for name, all := range c.labelled {
		if namespace == "" || name == namespace {
			for a, activity := range all {
				collectActivity(out, a, activity)
			}
		}
	}
}

func (c *counters) in(namespace string) activities {
	if c.labelled[namespace] == nil {
		c.labelled[namespace] = activities{}
	}
	return c.labelled[namespace]
}

func (c *counters) takeFresh(namespace string) activities {
	c.committing.Lock()
	defer c.committing.Unlock()
	taken := activities{}
	for a, activity := range c.fresh {
		if namespace == "" || a.namespace == namespace {
			taken[a] = activity
			delete(c.fresh, a)
		}
	}
	return taken
}

func collectActivity(out chan<- prometheus.Metric, of account, a *task.Activity) {
	for desc, endings := range map[*prometheus.Desc]task.Endings{tasksEnded: a.Tasks, runsEnded: a.Runs} {
		for state, count := range endings.All {
			out <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(count), of.namespace, of.target, string(state))
		}
	}
	out <- prometheus.MustNewConstMetric(resent, prometheus.CounterValue, float64(a.Repeats), of.namespace, of.target)
	var sends uint64
	buckets := map[float64]uint64{}
	for i, count := range a.Lateness {
		sends += uint64(count)
		if i < len(task.LatenessBounds) {
			buckets[seconds(task.LatenessBounds[i])] = sends
		}
	}
	out <- prometheus.MustNewConstHistogram(lateness, sends, seconds(a.LatenessMS), buckets, of.namespace, of.target)
}

func seconds(ms int64) float64 { return float64(ms) / 1000 }
