package secret

import (
	"regexp"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// referenceInExpression matches a secret that an expression could change, so that no scrubber would know it again.
var referenceInExpression = regexp.MustCompile(`\{\{[^{}]*\$\{secret\.`)

func (t text) isTemplate() bool { return t.tag.Get("template") == "true" }

// checkBraces comes before secrets are resolved, since those may hold anything.
func (t text) checkBraces() error {
	if err := expr.CheckLiteral(t.value, i18n.Phrase(t.tag.Get("instead"))); err != nil && !t.isTemplate() {
		return problem.Field(t.field, "%s", err)
	}
	if t.isTemplate() && referenceInExpression.MatchString(strings.ReplaceAll(t.value, expr.EscapedBraces, "")) {
		return problem.Field(t.field, "names a secret inside {{ }}; move it out of the braces")
	}
	return nil
}

// privateIn returns what must never be shown of a secret part of t. A refusal may quote an expression,
// unless that has a string of its own, which could be a key.
func (t text) privateIn(part string) []string {
	if !t.isTemplate() {
		return []string{expr.Unquote(part)}
	}
	texts, sources := expr.Parts(part)
	if len(sources) == 0 {
		return texts
	}
	var private []string
	for _, source := range sources {
		if strings.ContainsAny(source, "'\"`") {
			private = append(private, strings.TrimSpace(source))
		}
	}
	return private
}
