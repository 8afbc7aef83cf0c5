package alert

import (
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

// metric is what an alert can watch.
type metric struct {
	// parse reads a threshold, and is nil for a metric that has none.
	parse func(string) (float64, error)
	// threshold is the default.
	threshold float64
	// window is the default, and 0 for a metric that has none.
	window time.Duration
	// scopes are the kinds of definition to which an alert may narrow it.
	scopes []wire.Kind
	// read finds the subjects that are past the threshold. It is nil for a metric that cannot be read from the store.
	read func(*survey, *rule) ([]reading, error)
	// standard is the document of the alert that is on from the start.
	standard string
	// ofCluster marks a metric about the whole cluster. Only the default namespace gets its standard alert.
	ofCluster bool
}

var ledgerScopes = []wire.Kind{wire.KindTarget, wire.KindSchedule, wire.KindPolicy, wire.KindScan}

const day = 24 * time.Hour

var metrics = map[wire.Metric]metric{
	wire.MetricDeliveryRatio: {
		parse: parseRatio, threshold: 0.95, window: 5 * time.Minute, scopes: ledgerScopes, read: (*survey).deliveryRatios,
		standard: `{"metric": "delivery_ratio", "threshold": 0.95, "window": "5m", "for": "1m"}`,
	},
	wire.MetricBacklog: {
		parse: parseCount, threshold: 10_000, scopes: ledgerScopes, read: (*survey).backlogs,
		standard: `{"metric": "backlog", "threshold": 10000, "for": "1m"}`,
	},
	wire.MetricLateness: {
		parse: parseDuration, threshold: milliseconds(time.Minute), window: 5 * time.Minute, scopes: ledgerScopes, read: (*survey).lateness,
		standard: `{"metric": "lateness", "threshold": "1m", "window": "5m", "for": "1m"}`,
	},
	wire.MetricMissed: {
		parse: parseCount, window: day, scopes: ledgerScopes, read: (*survey).misses,
		standard: `{"metric": "missed", "threshold": 0, "window": "1d"}`,
	},
	wire.MetricRunOverdue: {
		parse: parseCount, window: day, scopes: []wire.Kind{wire.KindSchedule}, read: (*survey).overdueRuns,
		standard: `{"metric": "run_overdue", "threshold": 0, "window": "1d"}`,
	},
	wire.MetricScanStale: {
		parse: parseDuration, scopes: []wire.Kind{wire.KindScan}, read: (*survey).staleScans,
		standard: `{"metric": "scan_stale"}`,
	},
	wire.MetricCalendarEnding: {
		parse: parseDuration, threshold: milliseconds(schedule.CalendarNotice), read: (*survey).endingCalendars,
		standard: `{"metric": "calendar_ending", "threshold": "30d", "repeat": "1d"}`,
	},
	wire.MetricInboxUnread: {
		parse: parseDuration, threshold: milliseconds(day), read: (*survey).unreadInboxes,
		standard: `{"metric": "inbox_unread", "threshold": "1d", "for": "1m", "repeat": "1d"}`,
	},
	wire.MetricSecretLost: {
		read:     (*survey).lostSecrets,
		standard: `{"metric": "secret_lost"}`,
	},
	wire.MetricNodeDown: {
		parse: parseCount, read: (*survey).downNodes, ofCluster: true,
		standard: `{"metric": "node_down", "threshold": 0, "for": "30s"}`,
	},
	wire.MetricClockStep: {
		parse: parseDuration, threshold: milliseconds(5 * time.Second), window: time.Hour, read: (*survey).clockSteps, ofCluster: true,
		standard: `{"metric": "clock_step", "threshold": "5s", "window": "1h"}`,
	},
	wire.MetricStoreDown: {
		ofCluster: true,
		standard:  `{"metric": "store_down", "for": "30s"}`,
	},
}

func milliseconds(d time.Duration) float64 { return float64(d.Milliseconds()) }

// text returns the threshold without its quotes, if it has any.
func (t Threshold) text() string {
	var text string
	if err := json.Unmarshal(t.RawMessage, &text); err != nil {
		return string(t.RawMessage)
	}
	return text
}

func parseRatio(text string) (float64, error) {
	digits, percent := strings.CutSuffix(text, "%")
	ratio, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if percent {
		ratio /= 100
	}
	inRange := ratio > 0 && ratio <= 1 // this is false for NaN too
	if err != nil || !inRange {
		return 0, i18n.Errorf("must be a ratio above 0 and up to 1, such as 0.95, or a percentage such as 95%%")
	}
	return ratio, nil
}

func parseCount(text string) (float64, error) {
	const exactBits = 53 // of a float64
	count, err := strconv.ParseUint(text, 10, exactBits)
	if err != nil {
		return 0, i18n.Errorf("must be a whole number from 0 up, without separators")
	}
	return float64(count), nil
}

func parseDuration(text string) (float64, error) {
	d, err := timeparse.Duration(text)
	if err != nil {
		return 0, err
	}
	if d < time.Millisecond {
		return 0, i18n.Errorf("must be at least %s", wire.DurationOf(time.Millisecond))
	}
	return milliseconds(d), nil
}
