package sheet

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

const formulaStart = `'*[ \t"]*[-=+@＝＋－＠]`

var (
	// numeric is what a spreadsheet may take for a number, a date or a time of day.
	numeric = regexp.MustCompile(`^\.?\d[\d.,:/%eE+ -]*$`)
	// harmless is the part of that which it shows as it was written.
	harmless = regexp.MustCompile(`^(0|[1-9]\d{0,10}|\d{4}-\d\d-\d\d)$`)
	// A spreadsheet that separates cells with semicolons or tabs could begin a formula after one of those, or after a line's end.
	innerFormula  = regexp.MustCompile(`([;\t\r\n])(` + formulaStart + `)`)
	innerShielded = regexp.MustCompile(`([;\t\r\n])'(` + formulaStart + `)`)
)

// shield puts an apostrophe before text that a spreadsheet would run as a formula, or change as a number.
func shield(text string) string {
	text = innerFormula.ReplaceAllString(text, "$1'$2")
	if needsShield(text) {
		return "'" + text
	}
	return text
}

// unshield undoes shield, but for the apostrophe that tells 1e+5 from a rounded number, which [cell.value] drops.
func unshield(text string) string {
	if strings.Contains(text, "'") {
		text = innerShielded.ReplaceAllString(text, "$1$2")
	}
	if strings.HasPrefix(text, "'") && needsShield(text) && !isScientific(text) {
		return text[1:]
	}
	return text
}

// needsShield looks past apostrophes, so that one which belongs to the text survives.
func needsShield(text string) bool {
	text = strings.TrimLeft(text, "'")
	if strings.HasPrefix(text, "\t") || strings.HasPrefix(text, "\r") || strings.HasPrefix(text, "\n") {
		return true
	}
	text = trim(text)
	first, _ := utf8.DecodeRuneInString(text)
	return strings.ContainsRune("=+-@＝＋－＠", first) || numeric.MatchString(text) && !harmless.MatchString(text)
}
