package scan

import (
	"cmp"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// maxLineBytes bounds a digest's line with its link. It has room for the longest diff.
const maxLineBytes = 64 << 10

// renderText renders a setting, or returns "" if the scan lacks it. An error fails the item.
func (v *verdict) renderText(setting string, t *expr.Template) string {
	if t == nil {
		return ""
	}
	text, err := t.Text(v.vars)
	v.check(setting, err)
	return text
}

// renderProse is renderText for text that people will read.
func (s *session) renderProse(v *verdict, setting string, t *expr.Template, zone *time.Location) string {
	if s.isLegacy {
		return v.renderText(setting, t)
	}
	text, err := t.Prose(v.vars, zone)
	v.check(setting, err)
	return text
}

// renderJSON is renderText for a document.
func (v *verdict) renderJSON(setting string, d *expr.Document) []byte {
	if d == nil {
		return nil
	}
	encoded, err := d.JSON(v.vars)
	v.check(setting, err)
	return encoded
}

// addressAll picks the recipients of the items that are acted on. It runs before any model is asked.
func (s *session) addressAll(verdicts []*verdict) {
	needsAddressees := s.Action.Digest != nil || (s.Action.Target != "" && s.readers != nil)
	for _, v := range verdicts {
		if !v.acting() {
			continue
		}
		if needsAddressees {
			s.pickAddressees(v)
		}
		if v.Presence == source.Hidden {
			s.hideContent(v)
		}
	}
}

// hideContent leaves an item only its key. Content that may no longer be read has decided who is told, but is not passed on.
func (s *session) hideContent(v *verdict) {
	v.vars["item"] = map[string]any{s.Query.Key: v.Key}
	v.vars["previous"] = map[string]any{}
	v.vars["link"] = ""
	v.vars["level"] = ""
	v.finding.Link = ""
	v.finding.Level = ""
	v.finding.ItemVersion = ""
}

// renderAll makes the actions, and gathers the evidence for the items that may get a finding.
func (s *session) renderAll(env *environment, verdicts []*verdict) {
	for _, v := range verdicts {
		if v.acting() {
			s.render(env, v)
		}
		if v.needsAction || v.isFailing() || v.Err != nil {
			v.gatherEvidence()
		}
	}
}

func (v *verdict) gatherEvidence() {
	v.finding.Diff, _ = v.vars["diff"].(string)
	if v.Presence == source.Hidden {
		return
	}
	fields, wasJudged := v.vars["item"].(map[string]any)
	if !wasJudged {
		fields = v.Fields
	}
	v.finding.Values = evidenceOf(fields)
}

func (s *session) render(env *environment, v *verdict) {
	judgement, _ := expr.FromJSON(v.finding.Judgement).(map[string]any)
	v.vars["judgement"] = judgement
	// A template's output goes to a receiver, and may be hashed, so it cannot depend on any reader's language.
	v.vars["judgement_error"] = i18n.English.Words(v.finding.JudgementError)
	switch {
	case s.Action.Digest != nil:
		s.renderLine(v)
	case s.Action.Reminder != nil:
		s.renderReminder(v)
		s.upgradeReminder(v)
	default:
		s.renderTask(env, v)
	}
}

func (s *session) renderLine(v *verdict) {
	const setting = "action.digest.line"
	v.finding.Line = s.renderProse(v, setting, s.line, s.location)
	if len(v.finding.Line)+len(v.finding.Link) > maxLineBytes {
		v.check(setting, i18n.Errorf("is over the limit of %d KiB with its link; give a summary, and link to the rest", maxLineBytes>>10))
	}
}

func (s *session) renderTask(env *environment, v *verdict) {
	payload := s.renderPayload(v)
	labels := map[string]string{}
	for key, template := range s.labels {
		labels[key] = v.renderText("action.labels."+key, template)
	}
	found := &ActionData{Run: env.run, Now: env.now, Date: env.date, Shard: env.shard, Shards: env.shards, Key: v.Key}
	if len(v.finding.To) > 0 {
		found.To = v.finding.To[0] // A task has one recipient at most.
	}
	v.task = &task.Owned{
		ID:           v.actionID,
		Owner:        s.Definition,
		ExpiresAfter: s.expiresAfter.Milliseconds(),
		Priority:     s.Action.Priority,
		By:           s.actorName(),
		Follows:      true,
		Retimes:      true,
		Terms:        task.Terms{Data: dataFor(found)},
	}
	v.task.DeliveryID = task.DeriveDeliveryID(s.Namespace, s.SavedAt, v.actionID, v.was.Acts, env.date, string(payload))
	v.check("action", v.task.Take("", payload, labels))
	v.finding.Task = v.actionID
	v.finding.To = nil
	if !s.Preview && env.run != 0 {
		return
	}
	// A preview or a dry run shows the task that it would have made.
	shown, err := wire.Marshal(wire.NewTask{
		ID:           cmp.Or(v.renderText("action.id", s.id), v.actionID),
		Target:       s.Action.Target,
		After:        cmp.Or(s.Action.After, "0s"),
		Payload:      payload,
		Labels:       labels,
		Priority:     s.Action.Priority,
		ExpiresAfter: s.Action.ExpiresAfter,
	})
	v.check("action", err)
	v.finding.Action = shown
}

// renderPayload returns the item itself if the scan has no payload.
func (s *session) renderPayload(v *verdict) []byte {
	if s.payload != nil {
		return v.renderJSON("action.payload", s.payload)
	}
	payload, err := expr.ToJSON(v.vars["item"])
	if err != nil {
		v.fail(i18n.Errorf("the item as a payload: %w", err))
	}
	return payload
}

func (s *session) renderReminder(v *verdict) {
	r := s.renderNewReminder(v)
	v.noRecipient = s.readers != nil && len(r.To) == 0
	if v.noRecipient {
		return
	}
	// Of the finished reminders, only one that the scan has cancelled may come back with the same due time.
	cancelledByScan := v.was.Finished && s.Action.Reminder.Gone != goneDone
	v.reminder = &reminder.SetRequest{
		NewReminder:   r,
		FromScan:      true,
		NamespaceZone: s.zonesGiven.Namespace,
		Item:          reminder.Item{Scan: s.ID, Key: v.Key},
		SetBefore:     v.was.Reminder == r.ID && !cancelledByScan,
		PreviousDueAt: v.was.DueAt,
	}
	v.actionID = r.ID
	v.finding.Reminder = r.ID

	dueAt, err := s.service.Reminders.Check(v.reminder)
	v.check("action.reminder", err)
	v.next.DueAt = dueAt

	encoded, err := wire.Marshal(r)
	v.check("action.reminder", err)
	v.finding.Action = encoded
	v.mark = hashOf(encoded)
	if slices.Contains(v.was.Marks, v.mark) && !v.was.Finished {
		v.dropAction() // The reminder is as it was last set.
	}
}

func (s *session) renderNewReminder(v *verdict) wire.NewReminder {
	const at = "action.reminder."
	id := v.was.Alias.resolve(v.renderText(at+"id", s.id))
	r := wire.NewReminder{
		ID:         cmp.Or(id, v.was.Reminder, derivedID("", s.Name, v.Key)),
		Policy:     v.renderText(at+"policy", s.policy),
		DueAt:      wire.Instant(v.renderText(at+"due_at", s.dueAt)),
		Zone:       cmp.Or(v.renderText(at+"zone", s.dueZone), s.zonesGiven.Given()),
		To:         s.renderRecipients(v, at+"to", s.to),
		EscalateTo: s.renderRecipients(v, at+"escalate_to", s.escalateTo),
		URL:        cmp.Or(v.renderText(at+"url", s.url), v.finding.Link),
		Data:       v.renderJSON(at+"data", s.payload),
	}
	r.Title = s.renderProse(v, at+"title", s.title, s.reminderZone(r.Zone))
	return r
}
