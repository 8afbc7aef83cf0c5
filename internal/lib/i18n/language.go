// Package i18n is how Duly says anything to a person, in English or in Chinese.
//
// The code holds each Phrase in English, and the files in catalog give its translation and its code. Work that has
// something to say makes a Text, which is in no language, and may store it. Only the edge that knows the reader, such
// as a reply, a page or a message, turns it into words.
package i18n

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/text/language"
)

// Language is one that Duly has wording for. Any other value speaks English.
type Language string

// The languages.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// Parse reads a tag such as en, zh-CN or zh_Hans, and reports whether there is wording for it. No tag means English.
func Parse(tag string) (Language, bool) {
	primary := tag
	if i := strings.IndexAny(tag, "-_"); i >= 0 {
		primary = tag[:i]
	}
	if strings.EqualFold(primary, string(Chinese)) {
		return Chinese, true
	}
	return English, tag == "" || strings.EqualFold(primary, string(English))
}

// Accepted returns the language that an Accept-Language header likes best.
func Accepted(header string) Language {
	if header == "" {
		return English
	}
	tags, _, _ := language.ParseAcceptLanguage(header) // a malformed header has no tags
	for _, tag := range tags {
		if accepted, known := Parse(tag.String()); known {
			return accepted
		}
	}
	return English
}

type readerKey struct{}

// WithReader notes the language of whoever will read the answer to a request.
func WithReader(ctx context.Context, l Language) context.Context {
	return context.WithValue(ctx, readerKey{}, l)
}

// Reader returns the language that WithReader noted, or English. Words in it are for the reply alone, and are never stored.
func Reader(ctx context.Context) Language {
	if l, noted := ctx.Value(readerKey{}).(Language); noted {
		return l
	}
	return English
}

// Say puts a phrase into words at once. An argument that is a Text or an error is put into the language too.
func (l Language) Say(phrase Phrase, args ...any) string {
	values := make([]any, len(args))
	for i, arg := range args {
		if text, isText := textOf(arg); isText {
			values[i] = formatted(l.Words(text))
		} else {
			values[i] = unlocalized{arg}
		}
	}
	return l.format(phrase, values)
}

// Words puts a text into the language.
func (l Language) Words(t Text) string {
	if t.isVerbatim() {
		return t.verbatim
	}
	if t.code == codeValue && len(t.args) == 1 {
		return l.value(t.args[0].verbatim)
	}
	values := make([]any, len(t.args))
	for i, arg := range t.args {
		values[i] = formatted(l.Words(arg))
	}
	return l.format(t.findPhrase(), values)
}

// value names one of the API's fixed values. English shows it as the API spells it.
func (l Language) value(name string) string {
	phrase := Phrase(valueContext + name)
	if l == Chinese && loadCatalog().has(phrase) {
		return l.format(phrase, nil)
	}
	return name
}

func (l Language) format(phrase Phrase, values []any) string {
	if l == Chinese {
		return loadCatalog().inChinese(phrase, values)
	}
	return fmt.Sprintf(phrase.english(), values...)
}

// formatted is an argument that has been through its verb already.
type formatted string

func (f formatted) Format(state fmt.State, _ rune) { _, _ = state.Write([]byte(f)) }

// unlocalized is an argument that reads the same in every language. The library would write the year 2027 as 2,027.
type unlocalized struct{ value any }

func (u unlocalized) Format(state fmt.State, verb rune) {
	if text, isString := u.value.(string); isString && verb == 's' {
		if _, padded := state.Width(); !padded {
			_, _ = state.Write([]byte(text))
			return
		}
	}
	_, _ = fmt.Fprintf(state, fmt.FormatString(state, verb), u.value)
}
