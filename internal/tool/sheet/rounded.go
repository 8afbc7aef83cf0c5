package sheet

import (
	"regexp"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// Without a sign or a point, 1e234567 is more likely hexadecimal.
var scientific = regexp.MustCompile(`^\d([.,]\d+[Ee]\+?|[Ee]\+)\d+$`)

// isScientific reports whether text is like 1.23E+17, after any apostrophes. One of those says that it is meant as it stands.
func isScientific(text string) bool {
	for len(text) > 0 && text[0] == '\'' {
		text = text[1:]
	}
	// Every cell comes here, and few get as far as the pattern.
	likely := len(text) > 3 && isDigit(text[0]) && strings.IndexByte(".,Ee", text[1]) >= 0 && strings.ContainsAny(text, "Ee")
	return likely && scientific.MatchString(text)
}

// meant marks text that its format says is no number, as an apostrophe does in CSV.
func meant(text string) string {
	if isScientific(text) {
		return "'" + text
	}
	return text
}

func (c cell) value() Value {
	v := Value{Text: trim(c.text), JSON: c.json, Rounded: c.number >= 1e15}
	if isScientific(v.Text) {
		if v.Text[0] == '\'' {
			v.Text = v.Text[1:]
		} else {
			v.Rounded = true
		}
	}
	return v
}

// Loss explains a value that is Rounded.
func (v Value) Loss() error {
	return i18n.Errorf("%s was turned into a number, of which a spreadsheet keeps %d digits at most; "+
		"export it again with the column formatted as text", problem.Quote(v.Text), exactDigits)
}
