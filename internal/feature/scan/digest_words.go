package scan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/wire"
)

// digestTitle renders the scan's title. If there is none, or it fails, the title is the scan's name and the date.
func (s *scan) digestTitle(found *ActionData, to addressee, count int) string {
	fallback := s.Name + " " + found.Date
	if s.title == nil || s.Action.Digest == nil { // After an edit, the title may be a reminder's.
		return fallback
	}
	today, _ := expr.ParseDate(found.Date, s.zone)
	vars := expr.Vars{
		"scan":          s.Name,
		"business_date": found.Date,
		"today":         today,
		"count":         count,
		"to":            to.envelope.To,
		"display_name":  cmp.Or(to.envelope.DisplayName, to.envelope.To),
	}
	title, err := s.title.Prose(vars, s.zone)
	if err != nil || title == "" {
		return fallback
	}
	return title
}

// wordDigest writes one message. part is nil unless the digest has several.
func (s *scan) wordDigest(found *ActionData, part *task.Part, findings []finding, to addressee, title string) wire.Message {
	entries := make([]string, len(findings))
	for i, f := range findings {
		entries[i] = s.wordEntry(f, to.language)
	}
	message := to.envelope
	message.Scan = s.Name
	message.Title = title
	return fillMessage(message, found, part, entries, to.language)
}

// fillMessage gives a message its entries, and says whether it is partial, a supplement, or one of several parts.
func fillMessage(m wire.Message, found *ActionData, part *task.Part, entries []string, language i18n.Language) wire.Message {
	m.Body = strings.Join(entries, "\n")
	if found.Partial {
		m.Title = language.Say("%s (partial)", m.Title)
		m.Body = language.Say("This scan was partial: not everything could be checked, so there may be more.") + "\n\n" + m.Body
	}
	if found.Supplement {
		m.Title = language.Say("%s (supplement)", m.Title)
	}
	if part != nil {
		m.Title += language.PartMark(part.Number, part.Of)
		m.Part = part.Number
		m.Parts = part.Of
	}
	m.Title = plain.Storable(m.Title)
	m.Body = plain.Storable(m.Body)
	m.Language = string(language)
	return m
}

// wordEntry writes all that a digest says of one finding. A model's judgement gets a line of its own, unless the template has placed it.
func (s *scan) wordEntry(f finding, language i18n.Language) string {
	const newLine = "\n  "
	entry := "- " + strings.ReplaceAll(f.Line, "\n", newLine)
	if f.Link != "" && !strings.Contains(entry, f.Link) {
		entry += newLine + f.Link
	}
	if !f.JudgementError.IsZero() {
		entry += newLine + language.Say("No judgement could be had from the model; these are the facts alone.")
	} else if f.Judgement != nil && !s.line.Uses("judgement") {
		entry += newLine + language.Say("A model's judgement, not a fact: %s", wordJudgement(f.Judgement, language))
	}
	return entry
}

// wordJudgement lists the fields of a model's answer on one line.
func wordJudgement(judgement []byte, language i18n.Language) string {
	members, _ := expr.FromJSON(judgement).(map[string]any)
	var fields []string
	for name, value := range members {
		fields = append(fields, language.Say("%s: %s", name, wordAnswer(value, language)))
	}
	slices.Sort(fields)
	return joinWords(language, "%s; %s", fields...)
}

func wordAnswer(value any, language i18n.Language) string {
	yes, isBool := value.(bool)
	switch {
	case isBool && yes:
		return language.Say("judgement|true")
	case isBool:
		return language.Say("judgement|false")
	}
	return strings.Join(strings.Fields(textOf(value)), " ")
}

// joinWords is i18n.Join for parts that are in the language already.
func joinWords(language i18n.Language, separator i18n.Phrase, parts ...string) string {
	texts := make([]i18n.Text, len(parts))
	for i, part := range parts {
		texts[i] = i18n.Verbatim(part)
	}
	return language.Words(i18n.Join(separator, texts...))
}
