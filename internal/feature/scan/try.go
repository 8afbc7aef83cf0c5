package scan

import (
	"cmp"
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const defaultTrialLimit = 100

var noModelInDryRun = i18n.Say("a dry run asks no model")

// Try shows what a scan would do. It stores and sends nothing, and asks no model.
func (s *Service) Try(ctx context.Context, namespace string, trial wire.ScanTrial) (wire.ScanTrialResult, error) {
	limit := cmp.Or(trial.Limit, defaultTrialLimit)
	if limit < 1 || limit > wire.MaxPageSize {
		return wire.ScanTrialResult{}, problem.Field("limit", "must be from 1 to %d", wire.MaxPageSize)
	}
	opened, err := s.openDocument(ctx, namespace, trial.Document)
	if err != nil {
		return wire.ScanTrialResult{}, err
	}
	defer opened.close()
	date, err := opened.dateOfTrial(trial)
	if err != nil {
		return wire.ScanTrialResult{}, err
	}
	d := &dryRun{session: opened, limit: limit, language: i18n.Reader(ctx)}
	d.result = wire.ScanTrialResult{Coverage: wire.CoverageNone, Findings: []wire.Finding{}}
	mistake, stopped := d.read(ctx, date)
	if mistake != nil {
		return d.result, problem.Under("document", mistake)
	}
	if stopped == nil {
		d.result.Coverage = wire.CoverageComplete
	}
	d.result.StoppedBecause = plain.Storable(d.language.Words(i18n.Of(stopped)))
	return d.result, nil
}

// dateOfTrial gives the session the zones of the trial's schedules, and returns its business date.
func (s *session) dateOfTrial(trial wire.ScanTrial) (string, error) {
	for _, name := range trial.ScheduleZones {
		if _, err := timeparse.Zone(name); err != nil {
			return "", problem.Field("schedule_zones", "%s", err)
		}
	}
	s.addScheduleZones(trial.ScheduleZones)
	date, err := s.dateOrToday(trial.BusinessDate)
	if trial.BusinessDate == "" {
		return date, problem.Under("document", err) // What is missing is the scan's zone.
	}
	return date, err
}

// dryRun gathers the result of one trial.
type dryRun struct {
	*session
	limit    int
	language i18n.Language
	result   wire.ScanTrialResult
}

// read returns what is wrong with the scan as mistake, and why it could not read everything as stopped.
func (d *dryRun) read(ctx context.Context, date string) (mistake, stopped error) {
	env, err := d.environmentAt(ctx, moment{now: d.service.DB.Now(), date: date, shards: 1, firstRun: d.ID == 0})
	if err != nil {
		return nil, err
	}
	mistake, err = d.checkNames(ctx, env)
	if mistake != nil || err != nil {
		return mistake, err
	}
	complete, err := d.eachPage(ctx, env, func(items []source.Item) (bool, error) { return d.tryPage(ctx, env, items) })
	if err != nil || complete {
		return nil, err
	}
	return nil, i18n.Errorf("a dry run stops after %d findings, or after %s", d.limit, answerWithin)
}

func (d *dryRun) tryPage(ctx context.Context, env *environment, items []source.Item) (more bool, err error) {
	d.result.Coverage = wire.CoveragePartial
	d.result.Scanned += int64(len(items))
	verdicts, err := d.decide(ctx, env, items, nil)
	if err != nil {
		return false, err
	}
	d.addressAll(verdicts)
	if d.Enrich != nil {
		for _, v := range verdicts {
			v.finding.JudgementError = noModelInDryRun
		}
	}
	d.renderAll(env, verdicts)
	c := commit{session: d.session, env: env, counts: &d.result.ScanCounts}
	for _, v := range verdicts {
		_, f := c.conclude(v)
		if f != nil && len(d.result.Findings) < d.limit {
			f.FoundAt = wire.UnixMilli(env.now)
			d.result.Findings = append(d.result.Findings, f.show(d.language))
		}
	}
	return len(d.result.Findings) < d.limit, nil
}

// openDocument opens a scan that need not have been saved. If a saved scan has the same name, its memory is used.
func (s *Service) openDocument(ctx context.Context, namespace string, document []byte) (*session, error) {
	var parts struct {
		wire.Header
		Status jsontext.Value `json:"status"`
		Rest   jsontext.Value `json:",embed"`
	}
	err := strictjson.Decode(document, &parts)
	isOtherKind := parts.Kind != "" && parts.Kind != wire.KindScan
	if err != nil || len(parts.Rest) == 0 || isOtherKind {
		return nil, problem.Field("document", "must be a scan's definition")
	}
	d := &catalog.Definition{Namespace: namespace, Key: catalog.Key{Kind: wire.KindScan, Name: parts.Name}, Document: parts.Rest}
	if saved, err := s.find(ctx, namespace, parts.Name); err == nil {
		d.ID = saved.ID
	}
	sc := compile(d)
	if sc.unusable != nil {
		return nil, problem.Under("document", sc.unusable)
	}
	sc.Preview = false
	opened, err := s.open(ctx, sc)
	if err == nil {
		return opened, nil
	}
	if _, isProblem := problem.As(err); isProblem || errors.Is(err, store.ErrUnavailable) {
		return nil, problem.Under("document", err)
	}
	return nil, problem.Conflict("%s", err)
}
