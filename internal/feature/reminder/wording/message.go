// Package wording has the built-in title and body of a reminder's message, and of a digest.
package wording

import (
	"strconv"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// Writer words messages in one language.
type Writer struct{ i18n.Language }

// In returns the Writer of a language.
func In(language i18n.Language) Writer { return Writer{language} }

// Facts are what a message says of one reminder.
type Facts struct {
	Title string
	// Due and Now are both in the recipient's zone.
	Due, Now time.Time
	// DayIn, unless it is nil, says that the reminder is due on a day in that zone. Due is then the end of that day.
	DayIn *time.Location
	Link  string
	// Rank is the message's position, from 1, among those before the due time. It is 0 for the end of a snooze.
	Rank int
	// IsLast says that no other message follows before the due time.
	IsLast bool
	// Escalated says that the reader is not the one who must act.
	Escalated bool
	// Owners are the people who must act.
	Owners []string
}

func (f *Facts) left() time.Duration { return f.Due.Sub(f.Now) }
func (f *Facts) dueNow() bool        { return f.left() < time.Second && !f.Overdue() }

// Overdue reports whether the due time is a minute past, or more.
func (f *Facts) Overdue() bool { return f.left() <= -time.Minute }

// tone returns the phrases that make a message as urgent as it should be.
// title takes the reminder's title and its status. ask is the line before the link.
func (f *Facts) tone() (title, ask i18n.Phrase) {
	switch {
	case f.Escalated:
		return "message|Escalated: %s (%s)", "message|It is still not done, so it has come to you. Please follow it up:"
	case f.Overdue():
		return "message|Urgent: %s (%s)", "message|It is still not done. Please act at once:"
	case f.dueNow():
		return "message|Time is up: %s (%s)", "message|Please act now:"
	case f.Rank == 0:
		return "message|Snooze over: %s (%s)", "message|Your snooze has ended. Pick it up here:"
	case f.Rank == 1: // A person's first message never calls itself the last, even if it is.
		return "message|Reminder: %s (%s)", "message|See the details, or mark it done:"
	case f.IsLast:
		return "message|Last reminder: %s (%s)", "message|This is the last reminder before it is due. Please act now:"
	}
	return "message|Still open: %s (%s)", "message|Please see to it soon:"
}

// Message says what is due, how long is left and where to act. The body's last line holds only the link.
func (w Writer) Message(f Facts) (title, body string) {
	titlePhrase, ask := f.tone()
	status := w.status(&f)
	title = w.Fill(titlePhrase, f.Title, status)
	summary := w.Fill("message|“%s” is %s.\nDue: %s", f.Title, status, w.Deadline(&f))
	if f.namesOwners() {
		summary += "\n" + w.owners(&f)
	}
	return title, summary + "\n" + w.Fill(ask) + "\n" + f.Link
}

// Digest gives each item a line. The body's last line holds only the link.
func (w Writer) Digest(items []Facts, link string) (title, body string) {
	whole := Part{Rows: len(items)}
	for i := range items {
		if items[i].Overdue() {
			whole.Overdue++
		}
	}
	return w.DigestPart(items, link, whole)
}

// Part is a message's place in a digest.
type Part struct {
	// It is the part Number of Of. Of is 0 for a digest that is one message.
	Number, Of int
	// Rows counts the items of the whole digest, Overdue those of them that are overdue, and Before those of the earlier parts.
	Rows, Overdue, Before int
}

// DigestPart is Digest for one part. Its title speaks of the whole digest, and its lines are numbered on from the part before.
func (w Writer) DigestPart(items []Facts, link string, part Part) (title, body string) {
	var lines strings.Builder
	for i := range items {
		f := &items[i]
		line := w.Fill("message|%s. %s: %s, %s", strconv.Itoa(part.Before+i+1), f.Title, w.status(f), w.Deadline(f))
		if f.namesOwners() {
			line = w.Fill("message|%s. %s", line, w.owners(f))
		}
		lines.WriteString(line)
		lines.WriteByte('\n')
	}
	return w.digestTitle(part), lines.String() + w.Fill("message|See the details, or mark them done:") + "\n" + link
}

func (w Writer) digestTitle(part Part) string {
	var title string
	if part.Rows == 1 {
		title = w.Fill("message|You have 1 reminder")
	} else {
		title = w.Fill("message|You have %s reminders", strconv.Itoa(part.Rows))
	}
	if part.Overdue > 0 {
		title = w.Fill("message|%s, %s overdue", title, strconv.Itoa(part.Overdue))
	}
	if part.Of > 0 {
		title += w.PartMark(part.Number, part.Of)
	}
	return title
}

// status says how long is left, or how long ago the due time was.
func (w Writer) status(f *Facts) string {
	switch {
	case f.Overdue():
		return w.Fill("message|overdue by %s", w.TimeLeft(f))
	case f.dueNow():
		return w.Fill("message|due now")
	case f.dueToday():
		return w.Fill("message|due today")
	}
	return w.Fill("message|due in %s", w.TimeLeft(f))
}

func (f *Facts) namesOwners() bool { return f.Escalated && len(f.Owners) > 0 }

// owners tells the reader of an escalation who must act.
func (w Writer) owners(f *Facts) string {
	names := f.Owners[0]
	for _, name := range f.Owners[1:] {
		names = w.Fill("list|%s, %s", names, name)
	}
	return w.Fill("message|Responsible: %s", names)
}
