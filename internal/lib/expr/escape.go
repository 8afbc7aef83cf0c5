package expr

import (
	"regexp"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// EscapedBraces stands for {{ as text.
const EscapedBraces = "{{ '{{' }}"

var (
	escapedBraces = regexp.MustCompile(`\{\{\s*(?:'\{\{'|"\{\{")\s*\}\}`)
	// escapedText also matches the escape of one brace, which only a template needs.
	escapedText = regexp.MustCompile(`\{\{\s*(?:'\{\{?'|"\{\{?")\s*\}\}`)
	// placeholder begins with a name, so {{.Names}} for Docker and {{1,2},{3,4}} for PostgreSQL do not match.
	placeholder = regexp.MustCompile(`\{\{\s*[\pL_][^{}]*\}\}`)
)

// Escape returns the template that gives text as it is.
func Escape(text string) string { return strings.ReplaceAll(text, "{{", EscapedBraces) }

// CheckLiteral refuses a text that is no template, and looks as if it were meant as one. instead, if given, is the remedy.
func CheckLiteral(text string, instead i18n.Phrase) error {
	if !placeholder.MatchString(text) {
		return nil
	}
	remedy := i18n.Say("give the value itself")
	if instead != "" {
		remedy = i18n.Say(instead)
	}
	return i18n.Errorf("is not a template; %s, or write %s for braces that are text", remedy, EscapedBraces)
}

// Quote is Escape for a text that is no template. It changes only what would be misread.
func Quote(text string) string {
	if placeholder.MatchString(text) || escapedBraces.MatchString(text) {
		return Escape(text)
	}
	return text
}

// Unquote undoes Quote.
func Unquote(text string) string { return escapedBraces.ReplaceAllLiteralString(text, "{{") }
