package i18n

import (
	"strings"
	"unicode"
)

// Phrase is an English format, as for fmt.Sprintf, and the key of its entry in the catalog. It is always a constant, so
// that a test can find each one. Where one English phrase needs two translations, a context tells them apart: in
// "cron|%s to %s", only what follows the bar is shown.
type Phrase string

// Singular is what English says in place of a Phrase when its count is 1. It needs no translation.
type Singular string

// Code names a Phrase for good, however that is reworded. It is what is stored, what API callers are given, and what a
// program may decide by.
type Code string

// valueContext begins the phrases that translate the API's fixed values.
const valueContext = "value|"

// english returns the format without its context.
func (p Phrase) english() string {
	format := string(p)
	context, rest, found := strings.Cut(format, "|")
	if found && context != "" && !strings.ContainsFunc(context, isNotLower) {
		format = rest
	}
	return strings.ReplaceAll(format, "%w", "%v")
}

func isNotLower(r rune) bool { return !unicode.IsLower(r) }

// HasWords reports whether there is anything to translate. A phrase such as "%s: %w" only puts other texts together.
func (p Phrase) HasWords() bool {
	inVerb := false
	for _, r := range p.english() {
		switch {
		case r == '%':
			inVerb = !inVerb
		case unicode.IsLetter(r) && !inVerb:
			return true
		case unicode.IsLetter(r):
			inVerb = false
		}
	}
	return false
}
