package alert

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/wire"
)

// DefaultName is that of the alert whose Notification the others of its namespace fall back on.
const DefaultName = "default"

const (
	defaultRepeat   = 30 * time.Minute
	maxWindow       = 7 * day
	maxExcepted     = 1000
	maxRunbookBytes = 2048
)

// rule is one version of an alert. Lengths of time are in milliseconds.
type rule struct {
	*catalog.Definition
	Spec
	threshold      float64
	window, repeat int64
	// pendingFor is how long a subject must be past the threshold before it fires.
	pendingFor int64
	// scope has no name if it watches everything.
	scope catalog.Key
	zone  *time.Location
	// unusable is why this node cannot read it.
	unusable error
}

func compile(d *catalog.Definition) *rule {
	r := &rule{Definition: d}
	if err := strictjson.Decode(d.Document, &r.Spec); err != nil {
		r.unusable = err
		return r
	}
	var f field.Reader
	r.readCondition(&f)
	r.readTelling(&f)
	r.unusable = f.Err()
	return r
}

// enabled reports whether it is to be evaluated.
func (r *rule) enabled() bool { return r != nil && !r.Deleted && r.Pause == nil && r.Metric != "" }

func (r *rule) readCondition(f *field.Reader) {
	m, known := metrics[r.Metric]
	if !known && r.Metric != "" {
		f.Fail("metric", "must be %s", problem.Choices(wire.Metrics()))
		return
	}
	r.refuseUnusedFields(f, m)

	r.threshold = m.threshold
	if m.parse != nil && r.Threshold.RawMessage != nil {
		threshold, err := m.parse(r.Threshold.text())
		f.Check("threshold", err)
		r.threshold = threshold
	}
	window := cmp.Or(f.Duration("window", r.Window, time.Millisecond), m.window)
	if window > maxWindow {
		f.Fail("window", "must be %s at most", wire.DurationOf(maxWindow))
	}
	r.window = window.Milliseconds()
	r.pendingFor = f.Duration("for", r.For, 0).Milliseconds()
	r.readScope(f, m)

	countsEvents := r.Metric == wire.MetricMissed || r.Metric == wire.MetricClockStep
	if countsEvents && r.pendingFor >= r.window {
		f.Fail("for", "must be shorter than window, or what happened would leave the window before the alert fired")
	}
}

// refuseUnusedFields refuses the fields that the metric, or an alert without one, would ignore.
func (r *rule) refuseUnusedFields(f *field.Reader, m metric) {
	if m.parse == nil && r.Threshold.RawMessage != nil {
		r.refuseUnused(f, "threshold")
	}
	if m.window == 0 && r.Window != "" {
		r.refuseUnused(f, "window")
	}
	if r.Metric != "" {
		return
	}
	if r.For != "" {
		r.refuseUnused(f, "for")
	}
	if r.Runbook != "" {
		r.refuseUnused(f, "runbook")
	}
	if r.Except != nil {
		r.refuseUnused(f, "except")
	}
}

func (r *rule) refuseUnused(f *field.Reader, name string) {
	if r.Metric == "" {
		f.Fail(name, "needs a metric beside it; give metric, which is %s", problem.Choices(wire.Metrics()))
		return
	}
	f.Fail(name, "does not go with %s; leave it out", r.Metric)
}

// readScope reads which subjects the alert watches.
func (r *rule) readScope(f *field.Reader, m metric) {
	if len(r.Except) > maxExcepted {
		f.Fail("except", "may have %d names at most", maxExcepted)
	}
	for _, key := range []catalog.Key{
		{Kind: wire.KindTarget, Name: r.Target},
		{Kind: wire.KindSchedule, Name: r.Schedule},
		{Kind: wire.KindPolicy, Name: r.Policy},
		{Kind: wire.KindScan, Name: r.Scan},
	} {
		if key.Name == "" {
			continue
		}
		if !slices.Contains(m.scopes, key.Kind) {
			r.refuseUnused(f, fieldOf(key))
		}
		if r.scope.Name != "" {
			f.Fail(fieldOf(key), "cannot stand beside %s; make an alert for each", fieldOf(r.scope))
			continue
		}
		r.scope = key
	}
	if r.scope.Name != "" && slices.Contains(r.Except, r.scope.Name) {
		f.Fail("except", "names the one %s that the alert watches, so it could never fire; leave it out", fieldOf(r.scope))
	}
}

// fieldOf names the field that narrows an alert to a definition.
func fieldOf(key catalog.Key) string { return strings.ToLower(string(key.Kind)) }

func (r *rule) readTelling(f *field.Reader) {
	r.repeat = f.Duration("repeat", r.Repeat, time.Second).Milliseconds()
	r.zone = f.Zone("zone", r.Zone)
	if _, known := i18n.Parse(r.Language); !known {
		f.Fail("language", "must be en or zh")
	}
	checkLine(f, "owner", r.Owner)
	checkLine(f, "to", r.To)
	if r.Runbook != "" && (!channel.WebURL(r.Runbook) || len(r.Runbook) > maxRunbookBytes) {
		f.Fail("runbook", "must be an http or https URL of 2,048 bytes at most, with spaces percent-encoded")
	}
	if r.Fallback != "" && r.Fallback == r.Via {
		f.Fail("fallback", "is the same as via, and would fail with it; name another target")
	}
}

func checkLine(f *field.Reader, name, value string) {
	if !plain.IsLine(value, wire.MaxIDBytes) {
		f.Fail(name, "must be %d bytes at most, on one line", wire.MaxIDBytes)
	}
}

// withDefaults returns a copy of the rule, filled in from its namespace's default alert.
func (r *rule) withDefaults(all *catalog.Snapshot[rule]) *rule {
	base := all.In(r.Namespace)[DefaultName]
	if base == nil || base.Deleted {
		base = &rule{}
	}
	whole := *r
	whole.Notification = Notification{
		Via:      cmp.Or(r.Via, base.Via),
		Fallback: cmp.Or(r.Fallback, base.Fallback),
		Owner:    cmp.Or(r.Owner, base.Owner),
		// Any "to" comes before any owner, which may be the name of a team and no address.
		To:       cmp.Or(r.To, base.To, r.Owner, base.Owner),
		Language: cmp.Or(r.Language, base.Language),
	}
	whole.repeat = cmp.Or(r.repeat, base.repeat, defaultRepeat.Milliseconds())
	whole.zone = cmp.Or(r.zone, base.zone)
	return &whole
}

// Routes are the targets to try, in order.
func (t Notification) Routes() []string {
	routes := []string{}
	if t.Via != "" {
		routes = append(routes, t.Via)
	}
	if t.Fallback != "" && t.Fallback != t.Via {
		routes = append(routes, t.Fallback)
	}
	return routes
}
