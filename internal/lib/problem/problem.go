// Package problem makes the errors that callers are shown. Each names the cause and the remedy.
package problem

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// Problem is a refusal, in no language yet. It has either a Detail or Faults.
type Problem struct {
	Status int
	// Type is empty unless callers can act on this kind of problem.
	Type   string
	Detail i18n.Text
	Faults []Fault
	// More counts the faults that Faults leaves out.
	More int
}

// Fault says what is wrong with one field.
type Fault struct {
	Field string
	Text  i18n.Text
}

// New returns a problem that is about the request as a whole.
func New(status int, phrase i18n.Phrase, args ...any) error {
	return &Problem{Status: status, Detail: i18n.Say(phrase, args...)}
}

// NotFound says that the thing asked for does not exist.
func NotFound(phrase i18n.Phrase, args ...any) error {
	return New(http.StatusNotFound, phrase, args...)
}

// Conflict says that the request does not suit the present state of things.
func Conflict(phrase i18n.Phrase, args ...any) error {
	return New(http.StatusConflict, phrase, args...)
}

// Field says that a field's value cannot be accepted.
func Field(field string, phrase i18n.Phrase, args ...any) error {
	return FieldStatus(http.StatusUnprocessableEntity, field, phrase, args...)
}

// FieldStatus is Field with another status than 422.
func FieldStatus(status int, field string, phrase i18n.Phrase, args ...any) error {
	return &Problem{Status: status, Faults: []Fault{{Field: field, Text: i18n.Say(phrase, args...)}}}
}

// As finds the problem in an error. One that came from the API is in its reader's words already, and keeps them.
func As(err error) (*Problem, bool) {
	if p, found := errors.AsType[*Problem](err); found {
		return p, true
	}
	reply, found := errors.AsType[*wire.Problem](err)
	if !found {
		return nil, false
	}
	p := &Problem{Status: reply.Status, Type: reply.Type, Detail: i18n.Verbatim(reply.Detail), More: reply.MoreErrors}
	for _, e := range reply.Errors {
		p.Faults = append(p.Faults, Fault{Field: e.Field, Text: i18n.Verbatim(e.Message)})
	}
	return p, true
}

// Text says all that is wrong.
func (p *Problem) Text() i18n.Text {
	if !p.Detail.IsZero() {
		return p.Detail
	}
	texts := make([]i18n.Text, len(p.Faults))
	for i, fault := range p.Faults {
		texts[i] = i18n.Join("%s: %s", i18n.Verbatim(fault.Field), fault.Text)
	}
	if p.More > 0 {
		texts = append(texts, AndMore(p.More))
	}
	return i18n.Join("%s; %s", texts...)
}

func (p *Problem) Error() string { return p.Text().String() }

// In returns the problem as the API shows it to a reader of a language.
func (p *Problem) In(language i18n.Language) *wire.Problem {
	text := p.Text()
	return &wire.Problem{
		Type:       p.Type,
		Title:      http.StatusText(p.Status),
		Status:     p.Status,
		Detail:     language.Words(text),
		Code:       string(text.Code()),
		Errors:     showFaults(language, p.Faults),
		MoreErrors: p.More,
	}
}

// As lets errors.As find the problem in the API's form, in English, as it finds one that the client returned.
func (p *Problem) As(target any) bool {
	shown, wanted := target.(**wire.Problem)
	if wanted {
		*shown = p.In(i18n.English)
	}
	return wanted
}

// Under moves a problem's fields beneath a parent, so that "at" becomes "tasks[3].at". Other errors pass.
func Under(parent string, err error) error {
	p, isProblem := As(err)
	if !isProblem || parent == "" {
		return err
	}
	if len(p.Faults) == 0 {
		return &Problem{Status: p.Status, Faults: []Fault{{Field: parent, Text: p.Detail}}}
	}
	faults := make([]Fault, len(p.Faults))
	for i, fault := range p.Faults {
		faults[i] = Fault{Field: strings.TrimSuffix(parent+"."+fault.Field, "."), Text: fault.Text}
	}
	return &Problem{Status: p.Status, Faults: faults, More: p.More}
}

// Join merges problems about fields into one, and skips nils. An error of another sort is returned alone.
func Join(errs ...error) error {
	var all List
	for _, err := range errs {
		all.Add(err)
	}
	return all.Err()
}

// Faults returns what an error finds wrong. One that names no field is given as it is.
func Faults(err error) []Fault {
	if p, isProblem := As(err); isProblem && len(p.Faults) > 0 {
		return p.Faults
	}
	return []Fault{{Text: i18n.Of(err)}}
}

// FieldErrors is Faults as the API shows them to a reader of a language.
func FieldErrors(language i18n.Language, err error) []wire.FieldError {
	return showFaults(language, Faults(err))
}

func showFaults(language i18n.Language, faults []Fault) []wire.FieldError {
	var shown []wire.FieldError
	for _, fault := range faults {
		shown = append(shown, wire.FieldError{Field: fault.Field, Message: language.Words(fault.Text), Code: string(fault.Text.Code())})
	}
	return shown
}

// Quote shows a caller's value in a message, shortened if it is long.
func Quote[S ~string](value S) string {
	const most = 80
	if len(value) > most {
		return fmt.Sprintf("%q…", strings.ToValidUTF8(string(value[:most]), ""))
	}
	return fmt.Sprintf("%q", string(value))
}

// Choices lists the values that a field takes, as "a, b or c".
func Choices[S ~string](values []S) i18n.Text {
	if len(values) == 0 {
		return i18n.Text{}
	}
	texts := make([]i18n.Text, len(values))
	for i, value := range values {
		texts[i] = i18n.Verbatim(string(value))
	}
	last := len(texts) - 1
	return i18n.Join("%s or %s", i18n.Join("list|%s, %s", texts[:last]...), texts[last])
}
