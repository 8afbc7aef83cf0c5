package console

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// stripRuns is how many results a schedule's strip has room for.
	stripRuns = 16
	// runsShown is the length of a page of runs.
	runsShown = 20
)

func (c *console) routeSchedules() {
	c.handle("GET /schedules", listSchedules)
	c.handle("GET /schedules/{name}", showSchedule)
	c.handle("POST /schedules/{name}/run", runSchedule)
	c.handle("GET /schedules/{name}/backfill", countBackfill)
	c.handle("POST /schedules/{name}/backfill", backfill)
}

// scheduleView is a schedule as its pages show it.
type scheduleView struct {
	wire.Header
	schedule.Spec
	Status wire.ScheduleStatus
	Runs   wire.List[wire.ScheduleRun]
}

func newScheduleView(d wire.Definition) scheduleView {
	return scheduleView{Header: d.Header, Spec: fieldsOf[schedule.Spec](d.Document), Status: statusIn[wire.ScheduleStatus](d)}
}

// Words says how often it runs.
func (s scheduleView) Words(language i18n.Language) string { return cadenceOf(s.Spec, language) }

// Sharded reports whether each run has several tasks.
func (s scheduleView) Sharded() bool { return s.Shards != nil && *s.Shards > 1 }

// Strip is its recent runs, oldest first.
func (s scheduleView) Strip() []wire.ScheduleRun {
	runs := slices.Clone(s.Runs.Items)
	slices.Reverse(runs)
	return runs
}

// Tasks picks those of its runs.
func (s scheduleView) Tasks() wire.Filter { return wire.Filter{Schedule: s.Name} }

type scheduleList struct {
	Kind  wire.Kind
	Items []scheduleView
	Next  string
	// Troubled has the names of those that the status warns of.
	Troubled map[string]bool
}

func listSchedules(v *visit) error {
	found, err := v.api.Definitions(v.ctx, wire.KindSchedule, v.page())
	if err != nil {
		return err
	}
	status, err := v.api.Status(v.ctx)
	if err != nil {
		return err
	}
	list := scheduleList{Kind: wire.KindSchedule, Next: found.Next, Troubled: map[string]bool{}}
	for _, w := range status.Warnings {
		list.Troubled[w.Name] = list.Troubled[w.Name] || w.Kind == wire.KindSchedule
	}
	for _, d := range found.Items {
		s := newScheduleView(d)
		if s.Status.LastRun != nil {
			s.Runs, err = v.api.ScheduleRuns(v.ctx, d.Name, wire.ScheduleRunQuery{}, wire.Page{Limit: stripRuns})
			if err != nil {
				return err
			}
		}
		list.Items = append(list.Items, s)
	}
	return v.show("schedules", v.Kinds(wire.KindSchedule), list)
}

type schedulePage struct {
	scheduleView
	Forecast forecast
	Troubles []string
}

func showSchedule(v *visit) error {
	d, err := v.api.Definition(v.ctx, wire.KindSchedule, v.name())
	if err != nil {
		return err
	}
	p := schedulePage{scheduleView: newScheduleView(d)}
	p.Runs, err = v.api.ScheduleRuns(v.ctx, d.Name, wire.ScheduleRunQuery{}, wire.Page{Limit: runsShown, Cursor: v.query("cursor")})
	if err != nil {
		return err
	}
	status, err := v.api.Status(v.ctx)
	if err != nil {
		return err
	}
	for _, w := range status.Warnings {
		if w.Kind == wire.KindSchedule && w.Name == d.Name {
			p.Troubles = append(p.Troubles, w.Message)
		}
	}
	for _, t := range status.Targets {
		if t.State == wire.TargetPaused && (t.Name == p.Target || t.Name == "scan:"+p.Scan) {
			p.Troubles = append(p.Troubles, v.T("Its target %s is paused, so its runs wait.", t.Name))
		}
	}
	// One whose times cannot be read is still shown, so that it can be mended.
	p.Forecast, err = v.forecast(d.Document)
	if v.faultsOf(err) != nil {
		p.Troubles = append(p.Troubles, v.errorInWords(withinDocument(err)))
	} else if err != nil {
		return err
	}
	return v.show("schedule", d.Name, p)
}

// runSchedule runs it now, or runs again the run or the day that the form names.
func runSchedule(v *visit) error {
	request := wire.ScheduleRunRequest{BusinessDate: v.Value("business_date"), PlannedAt: wire.Instant(v.Value("planned_at"))}
	if v.form.Has("business_date") && request.BusinessDate == "" { // to the API, that would mean now
		v.refusal = v.refusalOf(problem.Field("business_date", "is required"))
		return showBackfill(v, backfillPage{})
	}
	run, err := v.api.RunSchedule(v.ctx, v.name(), request)
	if request.BusinessDate != "" && v.refusedFields(err) {
		return showBackfill(v, backfillPage{})
	}
	return v.done(err, v.Definition(wire.KindSchedule, v.name()), v.T("The run of %s is on its way.", v.When(run.PlannedAt)))
}
