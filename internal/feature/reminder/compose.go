package reminder

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/reminder/wording"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// templateVariables are the names that a policy's templates can use.
var templateVariables = []string{
	"id", "title", "url", "data", "link", "to", "display_name", "language", "zone",
	"due_at", "due", "time_left", "overdue", "step", "fallback", "escalated", "now",
}

// Compose implements task.Draft.
func (d *draft) Compose(sentAt, now int64) task.Composition {
	step := stepOf(d.task)
	if state, reason := d.items[0].withdrawal(d.task.Terms); state != "" {
		return task.Composition{End: state, Reason: reason}
	}
	d.chooseContact()
	if d.contact == nil {
		reason := i18n.Say("the contact %s has been deleted; bring it back with: duly rollback contact NAME", problem.Quote(step.To))
		return task.Composition{End: wire.Dead, Reason: reason}
	}

	// A backlog, a retry or a replay may have moved the send into the quiet hours. It waits for their end, if it is still of use then.
	hours := d.planned.hoursOf(step)
	goesNow := func(it messageItem) bool {
		return it.reminder != nil && hours.nextAllowedInTime(now, it.task.ExpiresAt, it.dueAt) == now
	}
	if !d.task.Unknown && !slices.ContainsFunc(d.items, goesNow) {
		return task.Composition{NotBefore: hours.nextAllowed(now)}
	}

	message, note := d.message(hours.local(sentAt))
	payload, err := json.Marshal(&message, json.Deterministic(true))
	if err != nil {
		return task.Composition{End: wire.Dead, Reason: i18n.Say("the message cannot be written as JSON: %s", err)}
	}
	if d.live.Preview {
		reason := i18n.Say("held back by its policy's preview")
		return task.Composition{End: wire.Previewed, Reason: reason, Payload: payload, Tokens: d.tokens}
	}
	return task.Composition{Payload: payload, Note: note, Tokens: d.tokens}
}

// chooseContact prefers a person who is described in the reminder to the defined contact of the same name.
func (d *draft) chooseContact() {
	to, _, _ := d.items[0].recipient(stepOf(d.task).To)
	if to.Contact != nil {
		d.contact = to.Contact
	}
}

func (d *draft) language() i18n.Language { return d.locale.LanguageOr(d.contact.Language) }

// envelope returns the message of the draft's own step, without its title and body.
func (d *draft) envelope(first messageItem, facts wording.Facts) wire.Message {
	language := d.language()
	name := stepOf(d.task).To
	m := wire.Message{
		Reminder:    first.id,
		To:          name,
		Link:        facts.Link,
		DueAt:       wire.UnixMilli(first.dueAt),
		URL:         first.URL,
		Data:        first.Data,
		About:       first.Title,
		Due:         wording.In(language).Deadline(&facts),
		TimeLeft:    wording.In(language).TimeLeft(&facts),
		Language:    string(language),
		Addresses:   d.contact.Addresses,
		DisplayName: d.contact.DisplayName,
	}
	if to, _, _ := first.recipient(name); to.Contact != nil {
		m.Inbox = to.id()
	}
	return m
}

// wordDigest gives a message a line for each item. part is nil for a digest that is one message.
func (d *draft) wordDigest(m *wire.Message, items []messageItem, part *task.Part, now time.Time) {
	lines := make([]wording.Facts, len(items))
	for i, it := range items {
		lines[i] = d.facts(it, now, false)
		m.Items = append(m.Items, wire.DigestItem{
			Reminder: it.id, Title: it.Title, Link: lines[i].Link, DueAt: wire.UnixMilli(it.dueAt), URL: it.URL, Data: it.Data,
		})
	}
	if part == nil {
		m.Title, m.Body = wording.In(d.language()).Digest(lines, m.Link)
		return
	}
	m.Part, m.Parts = part.Number, part.Of
	m.Title, m.Body = wording.In(d.language()).DigestPart(lines, m.Link, wording.Part(*part))
}

// message words the draft's items as of now, which is in the recipient's zone.
// If a template fails, the built-in wording is used, and note says why.
func (d *draft) message(now time.Time) (m wire.Message, note i18n.Text) {
	first := d.items[0]
	facts := d.facts(first, now, true)
	m = d.envelope(first, facts)
	items := d.distinctItems()
	if len(items) > 1 || d.task.Terms.Part != nil {
		d.wordDigest(&m, items, d.task.Terms.Part, now)
		return m, i18n.Text{}
	}
	m.Title, m.Body = wording.In(d.language()).Message(facts)
	note = d.applyTemplates(&m, &facts)
	return m, note
}

// applyTemplates replaces the built-in title and body with those of the step's templates.
// A template that fails is only noted, since a reminder in the wrong words is better than none.
func (d *draft) applyTemplates(m *wire.Message, facts *wording.Facts) (note i18n.Text) {
	step := stepOf(d.task)
	templates := d.planned.step(step.Step)
	if templates.title == nil && templates.body == nil {
		return i18n.Text{}
	}
	first := d.items[0]
	zone := facts.Now.Location()
	vars := expr.Vars{
		"id":           first.id,
		"title":        first.Title,
		"url":          first.URL,
		"data":         expr.FromJSON(first.Data),
		"link":         m.Link,
		"to":           m.To,
		"display_name": cmp.Or(m.DisplayName, m.To),
		"language":     m.Language,
		"zone":         zone.String(),
		"due_at":       facts.Due,
		"due":          m.Due,
		"time_left":    m.TimeLeft,
		"overdue":      facts.Now.After(facts.Due),
		"step":         step.Step,
		"fallback":     step.Fallback,
		"escalated":    facts.Escalated,
		"now":          facts.Now,
	}
	if err := renderInto(&m.Title, templates.title, vars, zone); err != nil {
		note = i18n.Say("the built-in title was sent, since the template failed: %s", err)
	}
	if err := renderInto(&m.Body, templates.body, vars, zone); err != nil {
		note = i18n.Say("the built-in body was sent, since the template failed: %s", err)
	}
	return note
}

// renderInto leaves *text as it is if there is no template, or if the template fails or gives only white space.
func renderInto(text *string, template *expr.Template, vars expr.Vars, zone *time.Location) error {
	if template == nil {
		return nil
	}
	rendered, err := template.Prose(vars, zone)
	if err != nil {
		return err
	}
	if strings.TrimSpace(rendered) != "" {
		*text = strings.ToValidUTF8(rendered, "")
	}
	return nil
}

// distinctItems returns one item for each reminder that is still wanted, with the soonest due first.
func (d *draft) distinctItems() []messageItem {
	if len(d.items) == 1 {
		return d.items
	}
	items := slices.DeleteFunc(slices.Clone(d.items), messageItem.isWithdrawn)
	slices.SortFunc(items, soonestFirst)
	return slices.CompactFunc(items, func(a, b messageItem) bool { return a.seq == b.seq })
}

// facts returns what a message says of an item. It signs a link, for that item or for the whole message, and keeps the token.
func (d *draft) facts(it messageItem, now time.Time, wholeMessage bool) wording.Facts {
	step := stepOf(it.task)
	token := d.service.links.sign(it.reminder, linkClaims{step: *step, wholeMessage: wholeMessage, expiresAt: now.Add(linkLifetime)})
	d.tokens = append(d.tokens, token)
	_, escalated, _ := it.recipient(step.To)
	f := wording.Facts{
		Title:     it.Title,
		Due:       time.UnixMilli(it.dueAt).In(now.Location()),
		DayIn:     it.dayIn(),
		Now:       now,
		Link:      d.service.links.base + token,
		Escalated: escalated,
	}
	if wholeMessage {
		f.Rank, f.IsLast = d.planned.rank(it.reminder, step, now.Location())
	}
	if escalated {
		for _, owner := range it.To {
			f.Owners = append(f.Owners, d.owners.displayName(owner))
		}
	}
	return f
}
