package alert

import (
	"math"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// Voice puts firings into one reader's words.
type Voice struct {
	i18n.Language
	Zone *time.Location
}

func (v Voice) when(t wire.Time) string { return v.When(t.In(v.Zone)) }

func (v Voice) span(ms float64) string {
	if math.Abs(ms) < 1000 {
		return v.Say("%.0f ms", ms)
	}
	return v.Span(time.Duration(ms) * time.Millisecond)
}

// join puts a separator between parts that are in the reader's words already.
func (v Voice) join(separator i18n.Phrase, parts []string) string {
	texts := make([]i18n.Text, len(parts))
	for i, part := range parts {
		texts[i] = i18n.Verbatim(part)
	}
	return v.Words(i18n.Join(separator, texts...))
}

// Subject names what an alert fires about.
func (v Voice) Subject(s wire.AlertSubject) string { return v.Words(subjectText(s)) }

func subjectText(s wire.AlertSubject) i18n.Text {
	return i18n.Join("alert|%s %s", i18n.Value(s.Kind), i18n.Verbatim(s.Name))
}

// Describe says what is wrong, with its figures. The firing's Detail is quoted, so it should be in the same language.
func (v Voice) Describe(f wire.Firing) string {
	sentences := []string{v.Say("alert|%s: %s.", v.Subject(f.Subject), v.fault(f))}
	switch f.TargetState {
	case wire.TargetPaused:
		sentences = append(sentences, v.Say("alert|It is paused."))
	case wire.TargetFailing:
		sentences = append(sentences, v.Say("alert|It keeps failing, so only probes are sent."))
	case wire.TargetThrottled:
		sentences = append(sentences, v.Say("alert|Its receiver has asked for a pause."))
	}
	if f.BelowRate {
		sentences = append(sentences, v.Say("It is sending less than its rate allows."))
	}
	if f.Growing {
		sentences = append(sentences, v.Say("Tasks keep coming due faster than its rate allows."))
	}
	// For these metrics the detail is a list of names, which the first sentence has given.
	detailIsNames := f.Metric == wire.MetricNodeDown || f.Metric == wire.MetricInboxUnread || f.Metric == wire.MetricSecretLost
	if f.Detail != "" && !detailIsNames {
		sentences = append(sentences, v.Say("alert|Cause: %s", f.Detail))
	}
	return v.join("sentences|%s %s", sentences)
}

func (v Voice) fault(f wire.Firing) string {
	window := v.span(float64(f.WindowMS))
	switch f.Metric {
	case wire.MetricDeliveryRatio:
		return v.Say("%s delivered, below %s: %d of %d tasks expected in the last %s (%s)",
			i18n.Percent(f.Value), i18n.Percent(f.Threshold), f.Delivered, expected(f.Figures), window, v.undelivered(f.Figures))
	case wire.MetricBacklog:
		return v.backlog(f)
	case wire.MetricLateness:
		return v.Say("the slowest 1%% of deliveries in the last %s were %s late or more, over %s",
			window, v.span(f.Value), v.span(f.Threshold))
	case wire.MetricMissed:
		return v.Say("%.0f missed in the last %s (%s)", f.Value, window, v.undelivered(f.Figures))
	case wire.MetricRunOverdue:
		return v.overdueRuns(f)
	case wire.MetricScanStale:
		return v.staleScan(f)
	case wire.MetricCalendarEnding:
		return v.Say("it does not cover %.0f, so only its weekly pattern holds in that year", f.Value)
	case wire.MetricInboxUnread:
		return v.withEarliest("%s; the first came %s", v.unreadInboxes(f), f)
	case wire.MetricSecretLost:
		return v.Say("a node lacks the key to decrypt %s; bring that key back, or enter each again", f.Detail)
	case wire.MetricNodeDown:
		return v.downNode(f)
	case wire.MetricClockStep:
		return v.clockStep(f)
	}
	return v.Say("it cannot use its store, so it takes no tasks and sends none")
}

func (v Voice) backlog(f wire.Firing) string {
	if f.Expiring > 0 {
		return v.Say("at its rate, %d of its waiting tasks will expire before their turn", f.Expiring)
	}
	fault := v.Say("a backlog of %.0f, over %.0f", f.Value, f.Threshold)
	return v.withEarliest("%s; the oldest was due %s", fault, f)
}

func (v Voice) overdueRuns(f wire.Firing) string {
	if f.Value == 0 {
		return v.Say("it is not running as planned")
	}
	runs := v.nonZero(count{f.Expired, "alert|%d passed over"}, count{f.Overdue, "alert|%d past the deadline"})
	return v.withEarliest("%s; the first was planned for %s", v.Say("of its runs, %s", runs), f)
}

func (v Voice) staleScan(f wire.Firing) string {
	if f.Value == 0 {
		return v.Say("%d of its items failed in its last run", f.FailedItems)
	}
	fault := v.Say("no complete run for %s", v.span(f.Value))
	return v.withEarliest("%s; the last ended %s", fault, f)
}

func (v Voice) unreadInboxes(f wire.Firing) string {
	switch {
	case f.Value == 1:
		return v.Say("messages lie in an inbox that nothing has ever read (%s)", f.Detail)
	case f.Value <= inboxesNamed:
		return v.Say("messages lie in %.0f inboxes that nothing has ever read (%s)", f.Value, f.Detail)
	case f.Value < maxInboxes:
		return v.Say("messages lie in %.0f inboxes that nothing has ever read (%s and others)", f.Value, f.Detail)
	}
	return v.Say("messages lie in %.0f or more inboxes that nothing has ever read (%s and others)", f.Value, f.Detail)
}

func (v Voice) downNode(f wire.Firing) string {
	if f.Detail != "" {
		return v.Say("it answers, but is stuck in: %s", f.Detail)
	}
	return v.withEarliest("%s; it was last seen %s", v.Say("it is down, and others have its work"), f)
}

func (v Voice) clockStep(f wire.Firing) string {
	if f.Value < 0 {
		return v.Say("its clock went back by %s, to %s", v.span(-f.Value), v.when(f.Earliest))
	}
	return v.Say("its clock went forward by %s, to %s", v.span(f.Value), v.when(f.Earliest))
}

// withEarliest adds the firing's Earliest to a fault, if it has one. The phrase takes the fault and that time.
func (v Voice) withEarliest(phrase i18n.Phrase, fault string, f wire.Firing) string {
	if f.Earliest.IsZero() {
		return fault
	}
	return v.Say(phrase, fault, v.when(f.Earliest))
}

// count is a number, with the phrase that says it.
type count struct {
	number int64
	phrase i18n.Phrase
}

// nonZero lists the counts that are not 0.
func (v Voice) nonZero(counts ...count) string {
	var parts []string
	for _, c := range counts {
		if c.number > 0 {
			parts = append(parts, v.Say(c.phrase, c.number))
		}
	}
	return v.join("%s, %s", parts)
}

func (v Voice) undelivered(f wire.Figures) string {
	return v.nonZero(
		count{f.Overdue, "alert|%d overdue"},
		count{f.Dead, "alert|%d dead"},
		count{f.Expired, "alert|%d expired"},
		count{f.Unconfirmed, "alert|%d unconfirmed"},
	)
}
