package i18n

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/plain"
)

// Text is something to say, in no language yet: a phrase with its arguments, or words from outside. The zero Text is empty.
type Text struct {
	// A text that was made of a phrase has phrase. One that was stored, or made of a code, has code. Others are verbatim.
	phrase   Phrase
	code     Code
	args     []Text
	verbatim string
}

// These codes have no entry in the catalog.
const (
	// codeValue has one argument, a fixed value of the API.
	codeValue Code = "value"
	// codeFormat is how a phrase without words is stored. Its first argument is the phrase.
	codeFormat Code = "format"
)

// Say makes a text of a phrase. Arguments that are texts or errors are translated with it. The others are formatted now.
func Say(phrase Phrase, args ...any) Text {
	t := Text{phrase: phrase}
	if len(args) == 0 {
		return t
	}
	t.args = make([]Text, len(args))
	recorders := make([]any, len(args))
	for i, arg := range args {
		recorders[i] = recorder{value: arg, into: &t.args[i]}
	}
	_ = fmt.Sprintf(phrase.english(), recorders...) // only fmt knows which verb each argument has
	return t
}

// recorder keeps what a verb makes of an argument.
type recorder struct {
	value any
	into  *Text
}

func (r recorder) Format(state fmt.State, verb rune) {
	text, isText := textOf(r.value)
	if !isText {
		text = Verbatim(fmt.Sprintf(fmt.FormatString(state, verb), r.value))
	}
	*r.into = text
}

func textOf(arg any) (Text, bool) {
	switch arg := arg.(type) {
	case Text:
		return arg, true
	case error:
		return Of(arg), true
	}
	return Text{}, false
}

// Text is Say for a phrase that the program later tells by its code.
func (c Code) Text(args ...any) Text {
	return Say(loadCatalog().phraseOf(c, len(args)), args...)
}

// Verbatim makes a text of words that are not Duly's, such as a receiver's answer. They are the same in every language.
func Verbatim(words string) Text { return Text{verbatim: words} }

// Value makes a text of one of the API's fixed values: a state, an outcome, a role, a kind.
func Value[S ~string](value S) Text {
	return Text{code: codeValue, args: []Text{Verbatim(string(value))}}
}

// Join puts a separator, such as "%s; %s", between those of the texts that are not empty.
func Join(separator Phrase, texts ...Text) Text {
	texts = slices.DeleteFunc(slices.Clone(texts), Text.IsZero)
	return join(separator, texts)
}

// join halves the list, so that a long one does not nest deeply.
func join(separator Phrase, texts []Text) Text {
	switch len(texts) {
	case 0:
		return Text{}
	case 1:
		return texts[0]
	}
	half := len(texts) / 2
	return Text{phrase: separator, args: []Text{join(separator, texts[:half]), join(separator, texts[half:])}}
}

// IsZero reports whether there is nothing to say.
func (t Text) IsZero() bool { return t.isVerbatim() && t.verbatim == "" }

func (t Text) isVerbatim() bool { return t.phrase == "" && t.code == "" }

// Equal reports whether both say the same.
func (t Text) Equal(other Text) bool { return t.Stored() == other.Stored() }

// Or returns the text, or another if it is empty.
func (t Text) Or(other Text) Text {
	if t.IsZero() {
		return other
	}
	return t
}

// String returns the English words, for a log or the command line.
func (t Text) String() string { return English.Words(t) }

// LogValue keeps a log from printing the stored form.
func (t Text) LogValue() slog.Value { return slog.StringValue(t.String()) }

// Code says which phrase this is. Texts that were only put together have the first code among them. Verbatim words have none.
func (t Text) Code() Code {
	switch {
	case t.isVerbatim() || t.code == codeValue:
		return ""
	case t.code != "":
		return t.code
	case t.phrase.HasWords():
		return loadCatalog().codes[t.phrase]
	}
	for _, arg := range t.args {
		if code := arg.Code(); code != "" {
			return code
		}
	}
	return ""
}

// Find returns the first text within this one, or this one itself, that has a code.
func (t Text) Find(code Code) (Text, bool) {
	if t.code == code || (t.phrase != "" && loadCatalog().codes[t.phrase] == code) {
		return t, true
	}
	for _, arg := range t.args {
		if found, ok := arg.Find(code); ok {
			return found, true
		}
	}
	return Text{}, false
}

func (t Text) findPhrase() Phrase {
	if t.phrase != "" {
		return t.phrase
	}
	return loadCatalog().phraseOf(t.code, len(t.args))
}

// Map rewrites all that came from outside, to mask secrets or remove control characters. Duly's own words stay.
func (t Text) Map(rewrite func(string) string) Text {
	if t.isVerbatim() {
		return Verbatim(rewrite(t.verbatim))
	}
	if t.code == codeValue {
		return t
	}
	args := make([]Text, len(t.args))
	for i, arg := range t.args {
		args[i] = arg.Map(rewrite)
	}
	t.args = args
	return t
}

// TrimSpace trims the words from outside that a text ends in, or is made of.
func (t Text) TrimSpace() Text {
	if t.isVerbatim() {
		return Verbatim(strings.TrimSpace(t.verbatim))
	}
	if len(t.args) == 0 || !strings.HasSuffix(t.String(), " ") {
		return t
	}
	t.args = slices.Clone(t.args)
	last := &t.args[len(t.args)-1]
	*last = last.TrimSpace()
	return t
}

// Shorten is plain.Shorten for a text. It cuts the longest argument if that is enough, so that the text keeps its code.
func (t Text) Shorten(most int) Text {
	english := t.String()
	excess := len(english) - most
	if excess <= 0 {
		return t
	}
	longest := ""
	t.Map(func(words string) string {
		if len(words) > len(longest) {
			longest = words
		}
		return words
	})
	if len(longest) <= excess || strings.Count(english, longest) > 1 {
		return Verbatim(plain.Shorten(english, most))
	}
	return t.Map(func(words string) string {
		if words == longest {
			return plain.Shorten(words, len(words)-excess)
		}
		return words
	})
}
