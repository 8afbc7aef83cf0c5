package console

import (
	"cmp"
	"math/bits"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/feature/alert"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// The overview has room for so many.
	shownTargets, shownFirings = 8, 20
	// behindAfter is how long a task may be open before the overview counts its target as behind.
	behindAfter = time.Minute
)

var (
	openStates   = []string{string(wire.Scheduled), string(wire.Running)}
	missedStates = []string{string(wire.Unconfirmed), string(wire.Dead), string(wire.Expired)}
)

// period is a stretch of time that the overview can show.
type period struct {
	Name, Label string
	step        wire.LedgerStep
	steps       int
}

func (v *visit) periods() []period {
	return []period{
		{"1h", v.T("1 hour"), wire.StepMinute, 60}, {"24h", v.T("24 hours"), wire.StepHour, 24},
		{"7d", v.T("7 days"), wire.StepDay, 7}, {"30d", v.T("30 days"), wire.StepDay, 30},
	}
}

// stepsAway is the start of the step that lies so many from the present one.
func (v *visit) stepsAway(now time.Time, step wire.LedgerStep, steps int) time.Time {
	now = now.In(v.Zone)
	switch step {
	case wire.StepMinute:
		return now.Truncate(time.Minute).Add(time.Duration(steps) * time.Minute)
	case wire.StepHour:
		return now.Truncate(time.Minute).Add(time.Duration(steps)*time.Hour - time.Duration(now.Minute())*time.Minute)
	}
	return time.Date(now.Year(), now.Month(), now.Day()+steps, 0, 0, 0, 0, v.Zone)
}

type overview struct {
	wire.Status
	Periods []period
	Period  period
	Total   wire.LedgerPoint
	// Behind counts the tasks of targets whose oldest has waited for a while.
	Behind int64
	// ForRate counts the tasks that only a target's own rate holds back.
	ForRate int64
	// UnderWay counts the other open tasks with which nothing is wrong, such as long jobs.
	UnderWay         int64
	Firings          []firingRow
	Rows             []targetRow
	Unrouted, IsNew  bool
	Delivery, Delays chart
	Coming           []coming
	NextRuns         []wire.NextRun
}

type firingRow struct {
	wire.Firing
	Text, Place string
}

type targetRow struct {
	wire.TargetStatus
	Ledger  wire.LedgerPoint
	Waiting wire.Filter
}

type coming struct {
	chart
	Total wire.LedgerPoint
}

func (c *console) routeOverview() {
	c.handle("GET /{$}", showOverview)
	c.handle("POST /alerts/{name}/acknowledge", func(v *visit) error {
		_, err := v.api.AcknowledgeAlert(v.ctx, v.name(), wire.Acknowledgement{Subject: v.Value("subject")})
		return v.done(err, local(cmp.Or(v.Value("next"), v.Link(""))), v.T("Acknowledged. It will still say when it has cleared."))
	})
	c.handle("GET /runbooks/{name}", showRunbook)
	c.handle("GET /checklist", func(v *visit) error {
		checklist, err := v.api.Checklist(v.ctx)
		if err != nil {
			return err
		}
		return v.show("checklist", v.T("Launch checklist"), checklist)
	})
}

// newOverview has the status, and the period that was asked for.
func (v *visit) newOverview() (o overview, err error) {
	o.Periods = v.periods()
	o.Status, err = v.api.Status(v.ctx)
	if err != nil {
		return o, err
	}
	v.Now = o.Now.Time
	asked := cmp.Or(v.query("period"), "24h")
	o.Period = o.Periods[max(0, slices.IndexFunc(o.Periods, func(p period) bool { return p.Name == asked }))]
	return o, nil
}

func showOverview(v *visit) error {
	o, err := v.newOverview()
	if err != nil {
		return err
	}
	o.addFirings(v)
	next, err := v.api.NextRuns(v.ctx, wire.NextRunQuery{})
	if err != nil {
		return err
	}
	o.NextRuns = next.Items
	if err := o.addPast(v, ""); err != nil {
		return err
	}
	if err := o.addComing(v); err != nil {
		return err
	}
	o.IsNew = len(o.Targets) <= 1 && o.Total.Due+o.Coming[1].Total.Due == 0 // every namespace has its inbox
	return v.show("overview", v.T("Overview"), o)
}

func (o *overview) addFirings(v *visit) {
	for _, f := range o.Alerts[:min(len(o.Alerts), shownFirings)] {
		row := firingRow{Firing: f, Text: alert.Voice{Language: v.Language, Zone: v.Zone}.Describe(f)}
		switch kind := wire.Kind(f.Subject.Kind); {
		case f.Metric == wire.MetricMissed:
			f.Tasks.State = nil
			row.Place = v.Link("attention", filterQuery(*f.Tasks)...)
		case kind == wire.KindSchedule && f.Metric == wire.MetricRunOverdue, kind == wire.KindScan && f.Tasks == nil:
			row.Place = v.Definition(kind, f.Subject.Name)
		case f.Tasks != nil:
			row.Place = v.Tasks(*f.Tasks)
		}
		o.Firings = append(o.Firings, row)
	}
	o.Warnings = slices.DeleteFunc(o.Warnings, func(w wire.Warning) bool {
		o.Unrouted = o.Unrouted || w.Kind == wire.KindAlert
		return w.Kind == wire.KindAlert || slices.ContainsFunc(o.Alerts, func(f wire.Firing) bool {
			return w.Kind != wire.KindTarget && f.Subject == wire.AlertSubject{Kind: string(w.Kind), Name: w.Name}
		})
	})
}

// window is the period so far, for one target or for all.
func (o *overview) window(v *visit, target string) wire.LedgerQuery {
	return wire.LedgerQuery{
		From: wire.At(v.stepsAway(v.Now, o.Period.step, 1-o.Period.steps)), To: wire.At(v.Now.Add(time.Millisecond)),
		Zone: v.Zone.String(), Target: target,
	}
}

func (o *overview) addPast(v *visit, target string) error {
	window := o.window(v, target)
	all, err := v.api.LedgerSeries(v.ctx, window, wire.SeriesOptions{Step: o.Period.step}, wire.Page{})
	if err != nil {
		return err
	}
	perTarget := wire.SeriesOptions{Step: wire.StepDay, GroupBy: "target"}
	byTarget, err := v.api.LedgerSeries(v.ctx, window, perTarget, wire.Page{Limit: wire.MaxPageSize})
	if err != nil {
		return err
	}
	o.Total = all.Groups[0].Total
	o.Delivery = v.newChart(v.T("Expected and delivered"), all, func(n int64) string { return number(n) },
		layer{v.Word(wire.Delivered), "good", func(l wire.Ledger) int64 { return l.Delivered }, []string{string(wire.Delivered)}},
		layer{v.Word("overdue"), "warn", func(l wire.Ledger) int64 { return l.Overdue }, openStates},
		layer{v.Word("missed"), "bad", wire.Ledger.Missed, missedStates})
	o.Delays = v.newChart(v.T("Lateness, 99th percentile"), all, v.Millis,
		layer{"p99", "busy", func(l wire.Ledger) int64 { return l.Lateness.P99 }, []string{string(wire.Delivered)}})

	totals := map[string]wire.LedgerPoint{}
	for _, g := range byTarget.Groups {
		totals[g.Name] = g.Total
	}
	for _, t := range o.Targets {
		o.Rows = append(o.Rows, targetRow{t, totals[t.Name], wire.Filter{Target: t.Name, State: openStates, To: window.To}})
		o.Behind += v.behind(t)
		if target == "" || target == t.Name {
			o.ForRate += t.WaitingForRate
			o.UnderWay += t.UnderWay
		}
	}
	o.Total.Ledger = o.Total.WithoutWaiting(o.ForRate + o.UnderWay)
	slices.SortStableFunc(o.Rows, func(a, b targetRow) int { return cmp.Compare(b.concern(v), a.concern(v)) })
	o.Rows = o.Rows[:min(len(o.Rows), shownTargets)]
	return nil
}

// behind counts a target's backlog once its oldest has waited for a while, but for what is under way or waits only for the rate.
func (v *visit) behind(t wire.TargetStatus) int64 {
	if v.Now.Sub(t.OldestDueAt.Time) <= behindAfter {
		return 0
	}
	return max(0, t.Backlog-t.WaitingForRate-t.UnderWay)
}

// concern puts first the targets to look at, and then the busiest. It is coarse, so that rows do not change places at each refresh.
func (t targetRow) concern(v *visit) int {
	switch {
	case t.State != wire.TargetReady || v.behind(t.TargetStatus) > 0:
		return 102
	case t.Ledger.Missed() > 0:
		return 101
	}
	return bits.Len64(uint64(t.Ledger.Due)) / 3
}

func (o *overview) addComing(v *visit) error {
	for _, p := range []period{{"", v.T("The next 24 hours"), wire.StepHour, 24}, {"", v.T("The next 14 days"), wire.StepDay, 14}} {
		// From the next whole minute, so that only the ledger's counts are read.
		window := wire.LedgerQuery{
			From: wire.At(v.stepsAway(v.Now, wire.StepMinute, 1)), To: wire.At(v.stepsAway(v.Now, p.step, p.steps+1)),
			Zone: v.Zone.String(),
		}
		series, err := v.api.LedgerSeries(v.ctx, window, wire.SeriesOptions{Step: p.step}, wire.Page{})
		if err != nil {
			return err
		}
		o.Coming = append(o.Coming, coming{v.newChart(p.Label, series, func(n int64) string { return number(n) },
			layer{v.Word(wire.Scheduled), "busy", func(l wire.Ledger) int64 { return l.Open }, openStates}), series.Groups[0].Total})
	}
	return nil
}
