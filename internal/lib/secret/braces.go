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
	if !t.isTemplate() {
		if err := expr.CheckLiteral(t.value, remedyNamed(t.tag.Get("instead"))); err != nil {
			return problem.Field(t.field, "%s", err)
		}
		return nil
	}
	if referenceInExpression.MatchString(strings.ReplaceAll(t.value, expr.EscapedBraces, "")) {
		return problem.Field(t.field, "names a secret inside {{ }}; move it out of the braces")
	}
	return nil
}

// remedies are all that an instead:"…" tag may say. A tag cannot be a phrase, so each is repeated here to be translated.
var remedies = []i18n.Phrase{
	"bind a field as :NAME",
	"make a target for each topic",
	"put what varies in routing_key",
	"read the payload from standard input",
	"read the payload from standard input, or a variable such as DULY_BUSINESS_DATE",
}

// remedyNamed returns the phrase that a tag says, or none.
func remedyNamed(tag string) i18n.Phrase {
	for _, remedy := range remedies {
		if string(remedy) == tag {
			return remedy
		}
	}
	return ""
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
