package alert

import (
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// Condition says when a checked alert fires, with the defaults filled in. It is empty for one without a metric.
func (v Voice) Condition(spec Spec) string {
	if spec.Metric == "" {
		return ""
	}
	r := &rule{Spec: spec}
	r.readCondition(new(field.Reader))
	condition := v.trigger(r)
	if r.pendingFor > 0 {
		condition = v.Say("alert|%s, for %s", condition, v.span(float64(r.pendingFor)))
	}
	if len(r.Except) > 0 {
		condition = v.Say("alert|%s (except %s)", condition, v.join("list|%s, %s", r.Except))
	}
	return v.Say("alert|%s.", condition)
}

func (v Voice) trigger(r *rule) string {
	target := v.watched(r, "alert|A target")
	tasks := v.overThreshold(r, "alert|a task", "alert|over %.0f tasks")
	window := v.span(float64(r.window))
	threshold := v.span(r.threshold) // for the metrics that measure time
	switch r.Metric {
	case wire.MetricDeliveryRatio:
		return v.Say("%s has delivered under %s of what was expected in the last %s", target, i18n.Percent(r.threshold), window)
	case wire.MetricBacklog:
		return v.Say("%s has %s due and not ended, apart from a passing flood that its rate will reach in time", target, tasks)
	case wire.MetricLateness:
		return v.Say("%s has been over %s late, at the 99th percentile, in the last %s", target, threshold, window)
	case wire.MetricMissed:
		return v.Say("%s has missed %s in the last %s", target, tasks, window)
	case wire.MetricRunOverdue:
		runs := v.overThreshold(r, "alert|a run", "alert|over %.0f runs")
		return v.Say("%s has %s overdue, or passed over in the last %s", v.watched(r, "alert|A schedule"), runs, window)
	case wire.MetricScanStale:
		scan := v.watched(r, "alert|A scan")
		if r.threshold == 0 {
			return v.Say("%s is slow to complete a run, or items failed in its last", scan)
		}
		return v.Say("%s has had no complete run for %s, or items failed in its last", scan, threshold)
	case wire.MetricCalendarEnding:
		return v.Say("A calendar in use lacks this year, or one that begins within %s", threshold)
	case wire.MetricInboxUnread:
		return v.Say("Messages lie in an inbox that nothing has ever read (where others are read, a new one may wait %s)", threshold)
	case wire.MetricSecretLost:
		return v.Say("A node lacks the key to a secret in a definition")
	case wire.MetricNodeDown:
		return v.Say("The cluster has %s down or stuck", v.overThreshold(r, "alert|a node", "alert|over %.0f nodes"))
	case wire.MetricClockStep:
		return v.Say("The database's clock has jumped by over %s in the last %s", threshold, window)
	case wire.MetricStoreDown:
		return v.Say("A node cannot read or write its store")
	}
	return string(r.Metric)
}

// watched names the one thing that an alert watches, or says anyOne if it watches all.
func (v Voice) watched(r *rule, anyOne i18n.Phrase) string {
	if r.scope.Name == "" {
		return v.Say(anyOne)
	}
	// In Chinese, this phrase puts a space between the name and the rest of the sentence.
	return v.Say("subject|%s", v.Subject(subject(r.scope.Kind, r.scope.Name)))
}

// overThreshold says how many it takes to fire. A count must be over its threshold, so for 0 that is one.
func (v Voice) overThreshold(r *rule, one, many i18n.Phrase) string {
	if r.threshold == 0 {
		return v.Say(one)
	}
	return v.Say(many, r.threshold)
}
