package console

import (
	"encoding/json"
	"html/template"
	"strings"

	"github.com/duly-scheduler/duly/wire"
)

type policyPreview struct {
	// Sample is the id of the reminder that lends its title, URL and data, if there is one.
	Sample, Title string
	DueAt         wire.Time
	Ladder        ladder
	Steps         []previewedStep
}

type previewedStep struct {
	wire.ReminderStep
	// Messages are empty for a repeat, and for a step that is skipped.
	Messages []wire.TrialMessage
}

func previewPolicy(v *visit, document json.RawMessage) (template.HTML, error) {
	sample := v.sampleReminder(fieldsOf[wire.Header](document).Name)
	tried, err := v.api.TryPolicy(v.ctx, wire.PolicyTrial{
		Document: document, Zone: v.Zone.String(), Title: sample.Title, URL: sample.URL, Data: sample.Data,
	})
	if err != nil {
		return "", err
	}
	preview := policyPreview{
		Sample: sample.ID, Title: sample.Title, DueAt: tried.DueAt, Ladder: v.newLadder(tried.DueAt, wire.Time{}, tried.Steps),
	}
	messages := map[int][]wire.TrialMessage{}
	for _, m := range tried.Messages {
		// A channel also takes the link off the end, and adds it in its own way.
		m.Body = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(m.Body), m.Link))
		messages[m.Step] = append(messages[m.Step], m)
	}
	for _, step := range tried.Steps {
		shown := previewedStep{ReminderStep: step}
		if step.State == wire.Scheduled {
			shown.Messages, messages[step.Step] = messages[step.Step], nil
		}
		preview.Steps = append(preview.Steps, shown)
	}
	return v.render("policy-preview", preview)
}

// sampleReminder is one of the policy's own if it has any, so that its templates meet real data.
func (v *visit) sampleReminder(policy string) wire.Reminder {
	if policy != "" {
		list, _ := v.api.Reminders(v.ctx, wire.ReminderQuery{Policy: policy, From: v.lately()}, wire.Page{Limit: 1})
		if len(list.Items) > 0 {
			return list.Items[0]
		}
	}
	return wire.Reminder{Title: v.T("Office lease"), URL: "https://example.com/lease"}
}
