package console

import (
	"cmp"
	"context"
	"slices"

	"github.com/duly-scheduler/duly/internal/feature/inbox"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

type policyRow struct {
	wire.Header
	reminder.Spec
}

func newPolicyRow(d wire.Definition) policyRow {
	row := policyRow{d.Header, fieldsOf[reminder.Spec](d.Document)}
	row.Via = cmp.Or(row.Via, inbox.Name)
	return row
}

// Untracked says that it records no reads or clicks.
func (p policyRow) Untracked() bool { return p.Tracking != nil && !*p.Tracking }

func listPolicies(v *visit) error { return showRows(v, "policies", wire.KindPolicy, newPolicyRow) }

// showRows shows a page of the definitions of a kind, each as row reads it.
func showRows[Row any](v *visit, template string, kind wire.Kind, row func(wire.Definition) Row) error {
	list, err := v.api.Definitions(v.ctx, kind, v.page())
	if err != nil {
		return err
	}
	page := struct {
		Kind  wire.Kind
		Items []Row
		Next  string
	}{Kind: kind, Next: list.Next}
	for _, d := range list.Items {
		page.Items = append(page.Items, row(d))
	}
	return v.show(template, v.Kinds(kind), page)
}

// Length words a duration of a saved definition.
func (p preferences) Length(text wire.Duration) string {
	d, _ := timeparse.Duration(text) // it was checked as it was saved
	return p.Language.Span(d)
}

// StepTime says when a policy's step is sent.
func (p preferences) StepTime(step reminder.StepSpec) string {
	before, _ := timeparse.Duration(cmp.Or(step.Before, "0s"))
	overdue, _ := timeparse.Duration(cmp.Or(step.Overdue, "0s"))
	text := p.FromDue(overdue - before)
	switch {
	case step.At != "" && overdue == before:
		text = p.T("On the day, at %s", step.At)
	case step.At != "":
		text = p.T("%s, at %s", text, step.At)
	}
	if step.Every != "" && step.Times != nil {
		text = p.T("%s, every %s, %d in all", text, p.Length(step.Every), *step.Times)
	}
	return text
}

type policyPage struct {
	policyRow
	Periods []period
	Period  period
	Funnel  []funnelStep
	Tasks   wire.Filter
}

type funnelStep struct {
	wire.FunnelStep
	// Spec is nil for the end of a snooze, and for a step that an edit has removed.
	Spec   *reminder.StepSpec
	Stages []funnelStage
}

type funnelStage struct {
	Label, Tone string
	Count       int64
	// Width is against the largest count of any step, and Ratio against the step's own due.
	Width share
	Ratio float64
}

func showPolicy(v *visit) error {
	d, err := v.api.Definition(v.ctx, wire.KindPolicy, v.name())
	if err != nil {
		return err
	}
	page := policyPage{policyRow: newPolicyRow(d), Periods: v.periods()[1:]}
	page.Period = page.Periods[len(page.Periods)-1]
	if at := slices.IndexFunc(page.Periods, func(p period) bool { return p.Name == v.query("period") }); at >= 0 {
		page.Period = page.Periods[at]
	}
	funnel, err := v.api.Funnel(v.ctx, d.Name, wire.FunnelQuery{From: wire.At(v.stepsAway(v.Now, page.Period.step, 1-page.Period.steps))})
	if err != nil {
		return err
	}
	page.Funnel = v.drawFunnel(funnel, page.Steps)
	page.Tasks = wire.Filter{Policy: d.Name, From: wire.At(funnel.From.Time), To: wire.At(funnel.To.Time)}
	return v.show("policy", d.Name, page)
}

func (v *visit) drawFunnel(funnel wire.Funnel, specs []reminder.StepSpec) (drawn []funnelStep) {
	most := int64(1)
	for _, s := range funnel.Steps {
		most = max(most, s.Due, s.Delivered, s.Read, s.Clicked, s.Done)
	}
	for _, s := range funnel.Steps {
		stage := func(label, tone string, count int64) funnelStage {
			return funnelStage{label, tone, count, share(100 * float64(count) / float64(most)), float64(count) / float64(max(1, s.Due))}
		}
		step := funnelStep{FunnelStep: s, Stages: []funnelStage{
			stage(v.T("Came due"), "calm", s.Due), stage(v.T("Delivered"), "busy", s.Delivered), stage(v.T("Read"), "busy", s.Read),
			stage(v.T("Clicked"), "busy", s.Clicked), stage(v.T("Done"), "good", s.Done),
		}}
		if s.Step >= 1 && s.Step <= len(specs) {
			step.Spec = &specs[s.Step-1]
		}
		drawn = append(drawn, step)
	}
	return drawn
}

type replanPage struct {
	wire.ReplanResult
	Policy string
	Done   bool
}

func confirmReplan(v *visit) error {
	counted, err := v.api.Replan(v.ctx, v.name(), wire.Replan{DryRun: true})
	if err != nil {
		return err
	}
	return v.show("replan", v.name(), replanPage{counted, v.name(), false})
}

// replanPolicy goes on if the visitor tires of waiting.
func replanPolicy(v *visit) error {
	result, err := v.api.Replan(context.WithoutCancel(v.ctx), v.name(), wire.Replan{})
	if err == nil && result.Failed+result.Resent > 0 {
		return v.show("replan", v.name(), replanPage{result, v.name(), true})
	}
	notice := v.N(result.Replanned, "%s reminder was planned anew.", "%s reminders were planned anew.")
	return v.done(err, v.Definition(wire.KindPolicy, v.name()), notice)
}
