package metrics

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"
)

// Every node gives the same answer for these.
var (
	expectedTasks = describe("duly_recent_expected_tasks",
		"Tasks delivered or missed in the last 5 minutes, and those that are overdue.", "namespace", "target")
	deliveredTasks = describe("duly_recent_delivered_tasks",
		"Tasks that came due in the last 5 minutes and were delivered.", "namespace", "target")
	missedTasks = describe("duly_missed_tasks",
		"Tasks that were missed in the last 24 hours, and have not been mended.", "namespace", "target", "state")
	backlogTasks = describe("duly_backlog_tasks",
		"Tasks that have come due and not ended.", "namespace", "target")
	backlogAge = describe("duly_backlog_oldest_age_seconds",
		"How long ago the oldest task of the backlog was due, or 0.", "namespace", "target")
	rateTasks = describe("duly_rate_waiting_tasks",
		"Tasks of the backlog that only the target's own rate holds back.", "namespace", "target")
	expiringTasks = describe("duly_expiring_tasks",
		"Tasks that will expire before the target's rate reaches them.", "namespace", "target")
	targetState = describe("duly_target_state",
		"1 for the state that a target is in.", "namespace", "target", "state")

	overdueRuns = describe("duly_overdue_runs",
		"Open runs that are past their deadlines.", "namespace")
	passedOverRuns = describe("duly_passed_over_runs",
		"Runs that were passed over in the last 24 hours, and have not been made up.", "namespace")
	stalledSchedules = describe("duly_stalled_schedules",
		"Schedules that cannot go on.", "namespace")

	scanLag = describe("duly_scan_lag_seconds",
		"The time since a scan's last complete run, or without one since it was first saved.", "namespace", "scan")
	scanFailures = describe("duly_scan_failed_items",
		"Items that a scan's last live run could not judge or act on.", "namespace", "scan")
	scanCoverage = describe("duly_scan_coverage",
		"1 for how much a scan's latest run has read.", "namespace", "scan", "coverage")

	alertsFiring = describe("duly_alerts_firing",
		"The subjects about which one of Duly's own alerts is firing.", "namespace", "alert")
	alertsUntold = describe("duly_alerts_untold",
		"Firings whose message has not reached anyone.", "namespace")
	nodeState = describe("duly_node_state",
		"1 for the state that a node is in.", "node", "state")
)

// gauges combine the values of whatever shares its labels.
type gauges map[series]float64

type series struct {
	desc   *prometheus.Desc
	labels string
}

const separator = "\xff" // no UTF-8 text has it

func (g gauges) add(desc *prometheus.Desc, count int64, labels ...string) {
	g[series{desc, strings.Join(labels, separator)}] += float64(count)
}

// longest keeps the longest of some lengths of time.
func (g gauges) longest(desc *prometheus.Desc, ms int64, labels ...string) {
	s := series{desc, strings.Join(labels, separator)}
	g[s] = max(g[s], seconds(ms))
}

// oneOf adds 1 under the state that something is in, and 0 under the rest.
func oneOf[S ~string](g gauges, desc *prometheus.Desc, state S, states []S, labels ...string) {
	for _, s := range states {
		var count int64
		if s == state {
			count = 1
		}
		g.add(desc, count, append(labels, string(s))...)
	}
}

func (g gauges) collect(out chan<- prometheus.Metric) {
	for s, value := range g {
		out <- prometheus.MustNewConstMetric(s.desc, prometheus.GaugeValue, value, strings.Split(s.labels, separator)...)
	}
}
