package alert

import (
	"math"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/feature/scan"
	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// scanPatience is how long after a run began a complete one may take, for an alert that sets no threshold.
const scanPatience = time.Hour

// The subjects that are not definitions.
const (
	subjectNode  = "Node"
	subjectStore = "Store"
)

func (v *survey) overdueRuns(r *rule) ([]reading, error) {
	lapses, err := schedule.Lapses(v.tx, v.namespace, v.since(r))
	if err != nil {
		return nil, err
	}
	var readings []reading
	for _, lapse := range lapses {
		found := reading{
			subject: subject(wire.KindSchedule, lapse.Name),
			Figures: wire.Figures{Value: float64(lapse.Overdue + lapse.PassedOver), Overdue: lapse.Overdue, Expired: lapse.PassedOver},
			detail:  i18n.Join("%s; %s", lapse.Troubles...),
			latest:  lapse.PassedAt,
		}
		switch {
		case lapse.PassedOver > 0:
			found.Earliest = wire.UnixMilli(lapse.PassedFrom)
		case lapse.Overdue > 0:
			found.Earliest = wire.UnixMilli(lapse.OverdueFrom)
		}
		if r.watches(lapse.Name) && (found.Value > r.threshold || len(lapse.Troubles) > 0) {
			readings = append(readings, found)
		}
	}
	return readings, nil
}

// staleScans finds the scans that lack a recent complete run, and those whose last run had items that failed.
func (v *survey) staleScans(r *rule) ([]reading, error) {
	scans, err := v.Scans.Freshness(v.tx, v.namespace)
	if err != nil {
		return nil, err
	}
	var readings []reading
	for _, s := range scans {
		if !r.watches(s.Name) {
			continue
		}
		stale, threshold, err := v.isStale(r, s)
		if err != nil {
			return nil, err
		}
		if !stale && s.Failed <= 0 {
			continue
		}
		found := reading{
			subject: subject(wire.KindScan, s.Name),
			Figures: wire.Figures{Threshold: threshold, Earliest: s.LastCompleteAt, FailedItems: s.Failed},
		}
		if stale {
			found.Value = float64(v.tx.Now() - s.Since)
			found.detail = s.StoppedBecause
		}
		readings = append(readings, found)
	}
	return readings, nil
}

// isStale also returns the threshold that it went by. No default would suit both a scan that runs each minute and one that rests
// through a week of holidays. So without a threshold, a scan is stale once a run was made long ago and none has completed since.
func (v *survey) isStale(r *rule, s scan.Freshness) (stale bool, threshold float64, err error) {
	if r.threshold != 0 {
		return float64(v.tx.Now()-s.Since) > r.threshold, r.threshold, nil
	}
	patience := max(scanPatience, 2*s.Budget)
	stale, err = s.TriedBy(v.tx, v.tx.Now()-patience.Milliseconds())
	return stale, milliseconds(patience), err
}

func (v *survey) endingCalendars(r *rule) ([]reading, error) {
	ofPolicies, err := v.Reminders.Calendars(v.tx, v.namespace)
	if err != nil {
		return nil, err
	}
	notice := time.Duration(r.threshold) * time.Millisecond
	ending, err := schedule.EndingCalendars(v.tx, v.namespace, ofPolicies, notice)
	if err != nil {
		return nil, err
	}
	var readings []reading
	for name, year := range ending {
		readings = append(readings, reading{subject: subject(wire.KindCalendar, name), Figures: wire.Figures{Value: float64(year)}})
	}
	return readings, nil
}

// downNodes finds the nodes that are down or stuck. The threshold and each reading's value are counts of all such nodes.
func (v *survey) downNodes(r *rule) ([]reading, error) {
	nodes, err := cluster.Status(v.tx)
	if err != nil {
		return nil, err
	}
	var readings []reading
	for _, node := range nodes {
		found := reading{subject: wire.AlertSubject{Kind: subjectNode, Name: node.Name}}
		switch {
		case node.State == wire.NodeDown:
			found.Earliest = node.SeenAt
		case len(node.Stuck) > 0:
			found.detail = i18n.Verbatim(strings.Join(node.Stuck, ", "))
		default:
			continue
		}
		readings = append(readings, found)
	}
	readings = r.withoutExcepted(readings)
	total := float64(len(readings))
	if total <= r.threshold {
		return nil, nil
	}
	for i := range readings {
		readings[i].Value = total
	}
	return readings, nil
}

func (v *survey) clockSteps(r *rule) ([]reading, error) {
	// English only: it is the key of a row.
	step, err := store.MarkClockStep.Read(v.tx)
	if err != nil {
		return nil, err
	}
	if math.Abs(float64(step.Value)) <= r.threshold || step.At < v.since(r) {
		return nil, nil
	}
	return []reading{{
		subject: wire.AlertSubject{Kind: subjectStore},
		Figures: wire.Figures{Value: float64(step.Value), Earliest: wire.UnixMilli(step.At)},
		latest:  step.At,
	}}, nil
}
