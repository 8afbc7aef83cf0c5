package channel

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/duly-scheduler/duly/internal/core/target"
)

const (
	ellipsis = "…"
	// joiner is the zero-width joiner, which makes one emoji of several.
	joiner = '\u200d'
)

// Limit is how much text a vendor takes, once it is escaped. Both functions must treat each character by itself.
type Limit struct {
	Max int
	// Size is Bytes, JSONBytes, Characters or the like.
	Size func(string) int
	// Escape keeps text from being read as markup. It is nil if the vendor has none.
	Escape func(string) string
}

// Bytes measures text in UTF-8.
func Bytes(text string) int { return len(text) }

// JSONBytes measures text as it stands in a request, for a limit on the whole of that.
func JSONBytes(text string) int { return len(Encode(text)) - len(`""`) }

// Characters measures text in code points.
func Characters(text string) int { return utf8.RuneCountInString(text) }

// Widen is the Escape for a vendor that reads tags and has no way to escape them: it makes each < full-width.
func Widen(text string) string { return strings.ReplaceAll(text, "<", "＜") }

// Fit returns the message's text, escaped. It cuts nothing, since a long message has been split before it gets here.
// If the message is still over the limit, Fit returns the attempt's outcome instead.
func (m Message) Fit(l Limit) (text string, failure *target.Outcome) {
	text = l.escape(m.text())
	if l.Size(text) > l.Max {
		return "", Refuse("the message's link leaves this channel no room for its text; give a shorter url")
	}
	return text, nil
}

// text is the title, the body and the link on lines of their own. The link is not added to a text that holds it.
func (m Message) text() string {
	text := plain(m.Title + "\n" + m.Body)
	if m.Link == "" || hasLink(text, m.Link) {
		return text
	}
	return text + "\n" + m.Link
}

// Cut returns one text, such as a subject, escaped and within the limit.
func (l Limit) Cut(text string) string { return l.escape(l.cut(plain(text))) }

func (l Limit) escape(text string) string {
	if l.Escape == nil {
		return text
	}
	return l.Escape(text)
}

func (l Limit) size(text string) int { return l.Size(l.escape(text)) }

// lastURL matches a URL that a text ends in.
var lastURL = regexp.MustCompile(`https?://[!-~]*$`)

// cut shortens text that is not escaped yet, so that no escape is cut in two.
func (l Limit) cut(text string) string {
	if l.size(text) <= l.Max {
		return text
	}
	room := l.Max - l.size(ellipsis)
	end := 0 // the last place where the text can be cut without splitting what shows as one character
	var previous rune
	for i, r := range text {
		if previous != joiner && !modifies(r) {
			end = i
		}
		room -= l.size(string(r))
		if room < 0 {
			break
		}
		previous = r
	}
	// A URL at the end is dropped. It would lead to a wrong page, since it is cut or has the ellipsis attached.
	return lastURL.ReplaceAllString(text[:end], "") + ellipsis
}

// modifies reports whether r is part of the character before it, as an accent or an emoji's skin tone is.
func modifies(r rune) bool {
	isSkinTone := r >= 0x1F3FB && r <= 0x1F3FF
	return r == joiner || unicode.Is(unicode.M, r) || isSkinTone
}

// hasLink reports whether text has the link itself, and not only a longer one that begins like it.
func hasLink(text, link string) bool {
	for _, after := range strings.Split(text, link)[1:] {
		next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, `.,;:!?)`))
		continuesURL := next > ' ' && next <= '~'
		if !continuesURL {
			return true
		}
	}
	return false
}

// plain makes each line end in one newline, and drops other control characters.
func plain(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			return -1
		}
		return r
	}, text)
	return strings.TrimSpace(text)
}
