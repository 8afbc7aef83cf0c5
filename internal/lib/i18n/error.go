package i18n

import (
	"errors"
	"strings"
)

// Errorf is fmt.Errorf for an error that a person may read. As there, it wraps the arguments of %w.
func Errorf(phrase Phrase, args ...any) error {
	e := &textError{text: Say(phrase, args...)}
	if strings.Contains(string(phrase), "%w") {
		for _, arg := range args {
			if cause, isError := arg.(error); isError {
				e.causes = append(e.causes, cause)
			}
		}
	}
	return e
}

// Err returns an error that says the text.
func (t Text) Err() error { return &textError{text: t} }

type textError struct {
	text   Text
	causes []error
}

func (e *textError) Error() string   { return e.text.String() }
func (e *textError) Text() Text      { return e.text }
func (e *textError) Unwrap() []error { return e.causes }

// Speaker is an error that can be put into any language.
type Speaker interface {
	error
	Text() Text
}

// Of returns what an error says. It is empty for nil. What a library has wrapped round a Speaker stays verbatim.
func Of(err error) Text {
	if err == nil {
		return Text{}
	}
	if speaker, speaks := err.(Speaker); speaks { //nolint:errorlint // a wrapped one is handled below
		return speaker.Text()
	}
	whole := err.Error()
	inner, found := errors.AsType[Speaker](err)
	if !found {
		return Verbatim(whole)
	}
	before, after, found := strings.Cut(whole, inner.Error())
	if !found {
		return Verbatim(whole)
	}
	return Join("%s%s", Verbatim(before), inner.Text(), Verbatim(after))
}
