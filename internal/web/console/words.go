package console

import (
	"fmt"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/wire"
)

// T gives a phrase in the visitor's language.
func (p preferences) T(phrase i18n.Phrase, args ...any) string {
	return p.Language.Say(phrase, args...)
}

// N gives a phrase about a count, which stands for its %s. Only the plural is translated, since Chinese has one form.
func (p preferences) N(count any, singular i18n.Singular, plural i18n.Phrase) string {
	n := number(count)
	if n == "1" && p.Language == i18n.English {
		return fmt.Sprintf(string(singular), n)
	}
	return p.T(plural, n)
}

// Word names one of the API's fixed values: a state, an outcome, a role. Another text is left as it is.
func (p preferences) Word(value any) string { return p.Language.Words(i18n.Value(fmt.Sprint(value))) }

// Kinds is the title of a kind's list.
func (p preferences) Kinds(kind wire.Kind) string {
	if p.Language == i18n.Chinese {
		return p.Word(kind)
	}
	return string(kind[:1]) + kind.Collection()[1:]
}

// errorInWords gives an error in the visitor's language. One from the API is in that already.
func (p preferences) errorInWords(err error) string { return p.Language.Words(i18n.Of(err)) }

// Localized shows the API's times in a text in the visitor's zone.
func (p preferences) Localized(text string) string {
	return plain.RewriteInstants(text, func(at time.Time) string { return p.When(wire.Time{Time: at}) })
}
