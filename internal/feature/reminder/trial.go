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

// Try plans and words a policy's steps for a sample reminder, with the same code as for real ones.
func (s *Service) Try(ctx context.Context, namespace string, trial wire.PolicyTrial) (wire.PolicyTrialResult, error) {
	p, err := compileDocument(namespace, trial.Document)
	if err != nil {
		return wire.PolicyTrialResult{}, err
	}
	var r field.Reader
	zone := cmp.Or(r.Zone("zone", trial.Zone), time.UTC)
	if err := r.Err(); err != nil {
		return wire.PolicyTrialResult{}, err
	}
	sample, err := p.sampleReminder(trial, time.UnixMilli(s.DB.Now()).In(zone))
	if err != nil {
		return wire.PolicyTrialResult{}, err
	}
	hours, err := s.trialHours(ctx, p, zone)
	if err != nil {
		return wire.PolicyTrialResult{}, err
	}

	reader := i18n.Reader(ctx)
	result := wire.PolicyTrialResult{DueAt: wire.UnixMilli(sample.dueAt), Messages: []wire.TrialMessage{}}
	worded := map[int]bool{}
	for _, step := range p.planSteps(sample.dueAt, hours, false) {
		result.Steps = append(result.Steps, wire.ReminderStep{
			Step:       step.number,
			At:         wire.UnixMilli(step.at),
			To:         sampleName,
			Via:        p.steps[step.number].via,
			State:      cmp.Or(step.end, wire.Scheduled),
			Reason:     reader.Words(step.reason),
			ReasonCode: string(step.reason.Code()),
		})
		if step.isToBeSent() && !worded[step.number] {
			worded[step.number] = true
			result.Messages = append(result.Messages, s.sampleMessages(p, sample, step, hours.local(step.at), reader)...)
		}
	}
	return result, nil
}

// sampleReminder makes the reminder that a trial describes. now is in the trial's zone.
func (p *policy) sampleReminder(trial wire.PolicyTrial, now time.Time) (*reminder, error) {
	q, err := checkRequest(wire.NewReminder{
		ID:     sampleName,
		Policy: sampleName,
		DueAt:  cmp.Or(trial.DueAt, p.sampleDue(now)),
		Zone:   now.Location().String(),
		To:     wire.To(sampleName),
		Title:  cmp.Or(trial.Title, "Sample"),
		URL:    trial.URL,
		Data:   trial.Data,
	}, now.UnixMilli())
	if err != nil {
		return nil, err
	}
	return &reminder{namespace: p.Namespace, id: q.id, dueAt: q.dueAt, content: q.content}, nil
}

func (s *Service) trialHours(ctx context.Context, p *policy, zone *time.Location) (allowedHours, error) {
	hours := allowedHours{zone: zone, quiet: p.quiet}
	err := s.DB.Read(ctx, func(tx *store.Tx) error {
		days, err := workdays.NewFinder(tx).Find(p.Namespace, p.Calendar)
		if err != nil {
			// A failure of the store is not the caller's fault.
			if err := tx.Flush(); err != nil {
				return err
			}
			return problem.Field("document.calendar", "%s", err)
		}
		hours.days = days
		return nil
	})
	return hours, err
}

// compileDocument parses a policy that a caller gives whole, with or without its header.
func compileDocument(namespace string, document []byte) (*policy, error) {
	var parts struct {
		wire.Header
		Rest jsontext.Value `json:",embed"`
	}
	err := strictjson.Decode(document, &parts)
	isOtherKind := parts.Kind != "" && parts.Kind != wire.KindPolicy
	if err != nil || isOtherKind || len(parts.Rest) == 0 {
		return nil, problem.Field("document", "must be a policy's definition, with its steps")
	}
	p := compilePolicy(&catalog.Definition{Namespace: namespace, Document: parts.Rest})
	return p, problem.Under("document", p.unusable)
}

// sampleDue returns an evening that is so far off that every step is still ahead.
func (p *policy) sampleDue(now time.Time) wire.Instant {
	var earliest time.Duration
	for _, s := range p.steps {
		earliest = min(earliest, s.offset)
	}
	return wire.Instant(now.Add(2*day-earliest).Format(time.DateOnly) + " 18:00")
}

// sampleMessages words a step in each language. Their notes are for the reader of the trial.
func (s *Service) sampleMessages(p *policy, sample *reminder, step plannedStep, at time.Time, reader i18n.Language) []wire.TrialMessage {
	// A trial must not get anything signed with the real key.
	keyless := &Service{links: linkSigner{base: s.links.base}}
	data := dataFor(&taskStep{Step: step.number, At: step.at, Until: step.expiresAt, To: sampleName})
	t := &task.Record{Terms: &task.Terms{Data: data}}
	var messages []wire.TrialMessage
	for _, language := range []i18n.Language{i18n.English, i18n.Chinese} {
		d := draft{
			service: keyless,
			task:    t,
			planned: p,
			items:   []messageItem{{task: t, reminder: sample}},
			contact: &wire.Contact{Language: string(language)},
		}
		m, note := d.message(at)
		messages = append(messages, wire.TrialMessage{
			Step: step.number, Language: m.Language, Title: m.Title, Body: m.Body, Link: m.Link, Note: reader.Words(note),
		})
	}
	return messages
}
