package console

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/wire"
)

// taskOnlyTypes take no test message. The API decides; this only spares people a button that it would refuse.
var taskOnlyTypes = []string{"kafka", "rabbitmq", "redis", "command", "sql"}

type listedTarget struct {
	targetRow
	Header wire.Header
	Type   string
	Spec   target.Spec
}

type targetPage struct {
	overview
	Target   listedTarget
	Settings []setting
	Testable bool
	Trial    *wire.TestResult
}

func (c *console) routeTargets() {
	c.handle("GET /targets", listTargets)
	c.handle("GET /targets/{name}", func(v *visit) error { return v.showTarget(nil) })
	c.handle("POST /targets/{name}", func(v *visit) error {
		trial, err := v.api.TestTarget(v.ctx, v.name(), wire.TestMessage{To: v.Value("to")})
		if err == nil {
			return v.showTarget(&trial)
		} else if v.refused(err) {
			return v.showTarget(nil)
		}
		return err
	})
}

func listTargets(v *visit) error {
	o, err := v.newOverview()
	if err != nil {
		return err
	}
	list, err := v.api.Definitions(v.ctx, wire.KindTarget, v.page())
	if err != nil {
		return err
	}
	var rows []listedTarget
	for _, d := range list.Items {
		series, err := v.api.LedgerSeries(v.ctx, o.window(v, d.Name), wire.SeriesOptions{Step: wire.StepDay}, wire.Page{})
		if err != nil {
			return err
		}
		rows = append(rows, o.listed(d, series.Groups[0].Total))
	}
	return v.show("targets", v.Kinds(wire.KindTarget), struct {
		overview
		Items []listedTarget
		Next  string
	}{o, rows, list.Next})
}

func (o *overview) listed(d wire.Definition, total wire.LedgerPoint) listedTarget {
	waiting := wire.Filter{Target: d.Name, State: openStates, To: total.Tasks.To}
	row := targetRow{wire.TargetStatus{Name: d.Name, State: wire.TargetReady}, total, waiting}
	if at := slices.IndexFunc(o.Targets, func(t wire.TargetStatus) bool { return t.Name == d.Name }); at >= 0 {
		row.TargetStatus = o.Targets[at]
	}
	return listedTarget{row, d.Header, fieldsOf[documentHead](d.Document).Type, fieldsOf[target.Spec](d.Document)}
}

func (v *visit) showTarget(trial *wire.TestResult) error {
	d, err := v.api.Definition(v.ctx, wire.KindTarget, v.name())
	if err != nil {
		return err
	}
	p := targetPage{Settings: v.settingsOf(d), Trial: trial}
	p.overview, err = v.newOverview()
	if err != nil {
		return err
	}
	p.Targets = slices.DeleteFunc(p.Targets, func(t wire.TargetStatus) bool { return t.Name != d.Name })
	subject := wire.AlertSubject{Kind: string(d.Kind), Name: d.Name}
	p.Alerts = slices.DeleteFunc(p.Alerts, func(f wire.Firing) bool { return f.Subject != subject })
	p.Warnings = slices.DeleteFunc(p.Warnings, func(w wire.Warning) bool { return w.Kind != d.Kind || w.Name != d.Name })
	p.addFirings(v)
	if err := p.addPast(v, d.Name); err != nil {
		return err
	}
	p.Target = p.listed(d, p.Total)
	p.Testable = !slices.Contains(taskOnlyTypes, p.Target.Type)
	return v.show("target", d.Name, p)
}
