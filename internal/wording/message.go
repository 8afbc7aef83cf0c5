package wording

import (
	"strconv"
	"strings"
	"time"
)

// Facts are what a message says.
type Facts struct {
	Title string
	// Due and Now are both in the recipient's zone.
	Due, Now time.Time
	Link     string
	// This is the Rung-th, from 1, of Rungs steps before the due time. Rung is 0 for the end of a snooze.
	Rung, Rungs int
	// Escalated says that the reader is not the one who must act.
	Escalated bool
	// Owners are those who must.
	Owners []string
}

// tone is how urgent a message is.
type tone int

const (
	toneFirst tone = iota
	toneSnoozed
	toneMiddle
	toneLast
	toneNow
	toneOverdue
	toneEscalated
	tones
)

func (f *Facts) left() time.Duration { return f.Due.Sub(f.Now) }
func (f *Facts) overdue() bool       { return f.left() <= -time.Minute }
func (f *Facts) dueNow() bool        { return f.left() < time.Second && !f.overdue() }

func (f *Facts) tone() tone {
	switch {
	case f.Escalated:
		return toneEscalated
	case f.overdue():
		return toneOverdue
	case f.dueNow():
		return toneNow
	case f.Rung == 0:
		return toneSnoozed
	case f.Rung == 1: // even if it is also the last: nobody's first message should call itself final
		return toneFirst
	case f.Rung < f.Rungs:
		return toneMiddle
	}
	return toneLast
}

// Message says what is due, how long is left and where to act. The body's last line holds only the link.
func (l Language) Message(f Facts) (title, body string) {
	p := l.phrases()
	voice, standing := p.voices[f.tone()], l.standing(&f)
	title = voice.label + f.Title + p.open + standing + p.close
	body = p.subject.round(f.Title) + standing + p.stop + "\n" + p.deadline + l.When(f.Due) + "\n" + l.owners(&f, "", "\n") + voice.ask + "\n" + f.Link
	return title, body
}

// Digest gives each item a line. The body's last line holds only the link.
func (l Language) Digest(items []Facts, link string) (title, body string) {
	p := l.phrases()
	var lines strings.Builder
	overdue := 0
	for i := range items {
		f := &items[i]
		if f.overdue() {
			overdue++
		}
		lines.WriteString(strconv.Itoa(i+1) + ". " + f.Title + p.colon + l.standing(f) + p.comma + l.When(f.Due) + l.owners(f, p.semicolon, "") + "\n")
	}
	if title = p.one; len(items) != 1 {
		title = p.many.round(strconv.Itoa(len(items)))
	}
	if overdue > 0 {
		title += p.ofWhichOverdue.round(strconv.Itoa(overdue))
	}
	return title, lines.String() + p.digestAsk + "\n" + link
}

// standing says how long is left, or how long ago the due time was.
func (l Language) standing(f *Facts) string {
	switch p := l.phrases(); {
	case f.overdue():
		return p.overdueBy.round(l.Span(f.left()))
	case f.dueNow():
		return p.dueNow
	default:
		return p.dueIn.round(l.Span(f.left()))
	}
}

// owners tells the reader of an escalation whom to chase.
func (l Language) owners(f *Facts, before, after string) string {
	if !f.Escalated || len(f.Owners) == 0 {
		return ""
	}
	p := l.phrases()
	return before + p.owners + strings.Join(f.Owners, p.and) + after
}
