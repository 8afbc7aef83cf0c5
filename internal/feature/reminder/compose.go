package reminder

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// templateVariables are those that a policy's templates can use.
var templateVariables = []string{"id", "title", "url", "data", "link", "to", "display_name", "language", "zone", "due_at", "due", "time_left", "overdue", "step", "fallback", "escalated", "now"}

// Compose implements task.Draft.
func (d *draft) Compose(sentAt, now int64) task.Composition {
	t, step := d.task, stepOf(d.task)
	if state, reason := d.items[0].withdrawal(t.Terms); state != "" {
		return task.Composition{End: state, Reason: i18n.TODO(reason)}
	}
	if !d.chooseContact() {
		return task.Composition{End: wire.Dead, Reason: i18n.TODO("the contact " + problem.Quote(step.To) + " has been deleted; bring it back with: duly rollback contact NAME")}
	}
	// A backlog, a retry or a replay may have carried it into the quiet hours. It waits them out if it is still of use then.
	h := d.planned.hoursOf(step)
	urgent := func(it messageItem) bool {
		return it.reminder != nil && h.nextAllowedInTime(now, it.task.ExpiresAt, it.dueAt) == now
	}
	if !t.Unknown && !slices.ContainsFunc(d.items, urgent) {
		return task.Composition{NotBefore: h.nextAllowed(now)}
	}
	message, note := d.message(h.local(sentAt))
	payload, err := json.Marshal(&message, json.Deterministic(true))
	switch {
	case err != nil:
		return task.Composition{End: wire.Dead, Reason: i18n.TODO("the message cannot be written as JSON: " + err.Error())}
	case d.live.Preview:
		return task.Composition{End: wire.Previewed, Reason: i18n.TODO("held back by its policy's preview"), Payload: payload, Tokens: d.tokens}
	}
	return task.Composition{Payload: payload, Note: i18n.TODO(note), Tokens: d.tokens}
}

// chooseContact prefers a person in place to the contact of their name, and reports whether there is either.
func (d *draft) chooseContact() bool {
	to, _, _ := d.items[0].recipient(stepOf(d.task).To)
	d.contact = cmp.Or(to.Contact, d.contact)
	return d.contact != nil
}

func (d *draft) language() i18n.Language { return d.locale.LanguageOr(d.contact.Language) }

// envelope is all of a message but its words, for the step that carries it.
func (d *draft) envelope(first messageItem, facts i18n.Facts) wire.Message {
	language := d.language()
	to, _, _ := first.recipient(stepOf(d.task).To)
	m := wire.Message{
		Reminder: first.id, To: stepOf(d.task).To, Link: facts.Link, DueAt: wire.UnixMilli(first.dueAt), URL: first.URL, Data: first.Data,
		About: first.Title, Due: language.Deadline(&facts), TimeLeft: language.TimeLeft(&facts),
		Language: string(language), Addresses: d.contact.Addresses, DisplayName: d.contact.DisplayName,
	}
	if to.Contact != nil {
		m.Inbox = to.id()
	}
	return m
}

// wordDigest gives a message a line for each item. part is nil for a digest that is one message.
func (d *draft) wordDigest(m *wire.Message, items []messageItem, part *task.Part, now time.Time) {
	lines := make([]i18n.Facts, len(items))
	for i, it := range items {
		lines[i] = d.facts(it, now, false)
		m.Items = append(m.Items, wire.DigestItem{
			Reminder: it.id, Title: it.Title, Link: lines[i].Link, DueAt: wire.UnixMilli(it.dueAt), URL: it.URL, Data: it.Data,
		})
	}
	if part == nil {
		m.Title, m.Body = d.language().Digest(lines, m.Link)
		return
	}
	m.Part, m.Parts = part.Number, part.Of
	m.Title, m.Body = d.language().DigestPart(lines, m.Link, i18n.Part(*part))
}

// message words the items for a time in the recipient's zone. note says why the built-in wording stands in for a template.
func (d *draft) message(now time.Time) (m wire.Message, note string) {
	first := d.items[0]
	facts := d.facts(first, now, true)
	m = d.envelope(first, facts)
	if items := d.distinctItems(); len(items) > 1 || d.task.Terms.Part != nil {
		d.wordDigest(&m, items, d.task.Terms.Part, now)
		return m, ""
	}
	m.Title, m.Body = d.language().Message(facts)
	s := d.planned.step(stepOf(d.task).Step)
	if s.title == nil && s.body == nil {
		return m, ""
	}
	vars := expr.Vars{
		"id": first.id, "title": first.Title, "url": first.URL, "data": expr.FromJSON(first.Data), "link": m.Link, "to": m.To,
		"language": m.Language, "zone": now.Location().String(), "due_at": facts.Due, "due": m.Due, "time_left": m.TimeLeft,
		"overdue": now.After(facts.Due), "step": stepOf(d.task).Step, "fallback": stepOf(d.task).Fallback, "escalated": facts.Escalated, "now": now,
		"display_name": cmp.Or(m.DisplayName, m.To),
	}
	// A reminder in the wrong words is better than none.
	render := func(name string, template *expr.Template, into *string) {
		if template == nil {
			return
		}
		if text, err := template.Prose(vars, now.Location()); err != nil {
			note = "the built-in " + name + " was sent, since the template failed: " + err.Error()
		} else if strings.TrimSpace(text) != "" {
			*into = strings.ToValidUTF8(text, "")
		}
	}
	render("title", s.title, &m.Title)
	render("body", s.body, &m.Body)
	return m, note
}

// distinctItems has each reminder that still stands once, the soonest due first.
func (d *draft) distinctItems() []messageItem {
	if len(d.items) == 1 {
		return d.items
	}
	items := slices.DeleteFunc(slices.Clone(d.items), func(it messageItem) bool {
		state, _ := it.withdrawal(it.task.Terms)
		return state != ""
	})
	slices.SortFunc(items, soonestFirst)
	return slices.CompactFunc(items, func(a, b messageItem) bool { return a.seq == b.seq })
}

func (d *draft) facts(it messageItem, now time.Time, wholeMessage bool) i18n.Facts {
	step := stepOf(it.task)
	token := d.service.links.sign(it.reminder, linkClaims{step: *step, wholeMessage: wholeMessage, expiresAt: now.Add(linkLifetime)})
	d.tokens = append(d.tokens, token)
	f := i18n.Facts{
		Title: it.Title, Due: time.UnixMilli(it.dueAt).In(now.Location()), DayIn: it.dayIn(), Now: now,
		Link: d.service.links.base + token,
	}
	if wholeMessage {
		f.Rung, f.Rungs = d.planned.rank(it.reminder, step, now.Location())
	}
	if _, f.Escalated, _ = it.recipient(step.To); f.Escalated {
		for _, owner := range it.To {
			f.Owners = append(f.Owners, d.owners.displayName(owner))
		}
	}
	return f
}
