package reminder

import (
	"cmp"
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/workdays"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// sampleName is the id of a trial's reminder, and the name of its recipient.
const sampleName = "sample"

// Try plans and words a policy's steps for a sample reminder, by the code that does so for real ones.
func (s *Service) Try(ctx context.Context, namespace string, trial wire.PolicyTrial) (result wire.PolicyTrialResult, err error) {
	p, err := compileDocument(namespace, trial.Document)
	if err != nil {
		return result, err
	}
	var r field.Reader
	zone := cmp.Or(r.Zone("zone", trial.Zone), time.UTC)
	if r.Err() != nil {
		return result, r.Err()
	}
	q, err := checkRequest(wire.NewReminder{
		ID: sampleName, Policy: sampleName, DueAt: cmp.Or(trial.DueAt, p.sampleDue(time.UnixMilli(s.DB.Now()).In(zone))), Zone: zone.String(),
		To: wire.To(sampleName), Title: cmp.Or(trial.Title, "Sample"), URL: trial.URL, Data: trial.Data,
	}, s.DB.Now())
	if err != nil {
		return result, err
	}
	h := allowedHours{zone: zone, quiet: p.quiet}
	if err := s.DB.Read(ctx, func(tx *store.Tx) (err error) {
		if h.days, err = workdays.NewFinder(tx).Find(namespace, p.Calendar); err != nil {
			return problem.Join(tx.Flush(), problem.Field("document.calendar", "%s", err))
		}
		return nil
	}); err != nil {
		return result, err
	}
	sample := &reminder{namespace: namespace, id: q.id, dueAt: q.dueAt, content: q.content}
	result = wire.PolicyTrialResult{DueAt: wire.UnixMilli(q.dueAt), Messages: []wire.TrialMessage{}}
	worded := map[int]bool{}
	for _, step := range p.planSteps(q.dueAt, h, false) {
		result.Steps = append(result.Steps, wire.ReminderStep{
			Step: step.number, At: wire.UnixMilli(step.at), To: sampleName, Via: p.steps[step.number].via, State: cmp.Or(step.end, wire.Scheduled), Reason: step.reason,
		})
		if step.end == "" && !worded[step.number] {
			worded[step.number], result.Messages = true, append(result.Messages, s.sampleMessages(p, sample, step, h.local(step.at))...)
		}
	}
	return result, nil
}

func compileDocument(namespace string, document []byte) (*policy, error) {
	var parts struct {
		wire.Header
		Rest jsontext.Value `json:",embed"`
	}
	if err := strictjson.Decode(document, &parts); err != nil || len(parts.Rest) == 0 || cmp.Or(parts.Kind, wire.KindPolicy) != wire.KindPolicy {
		return nil, problem.Field("document", "must be a policy's definition, with its steps")
	}
	p := compilePolicy(&catalog.Definition{Namespace: namespace, Document: parts.Rest})
	return p, problem.Under("document", p.unusable)
}

// sampleDue is an evening that leaves every step ahead.
func (p *policy) sampleDue(now time.Time) wire.Instant {
	var earliest time.Duration
	for _, s := range p.steps {
		earliest = min(earliest, s.offset)
	}
	return wire.Instant(now.Add(2*day-earliest).Format(time.DateOnly) + " 18:00")
}

func (s *Service) sampleMessages(p *policy, sample *reminder, step plannedStep, at time.Time) (messages []wire.TrialMessage) {
	keyless := &Service{links: linkSigner{base: s.links.base}} // so that no trial has anything signed
	t := &task.Record{Terms: &task.Terms{Data: dataFor(&taskStep{Step: step.number, At: step.at, Until: step.expiresAt, To: sampleName})}}
	for _, language := range []i18n.Language{i18n.English, i18n.Chinese} {
		d := draft{service: keyless, task: t, planned: p, items: []messageItem{{t, sample}}, contact: &wire.Contact{Language: string(language)}}
		m, note := d.message(at)
		messages = append(messages, wire.TrialMessage{Step: step.number, Language: m.Language, Title: m.Title, Body: m.Body, Link: m.Link, Note: note})
	}
	return messages
}
