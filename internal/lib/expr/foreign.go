package expr

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// escapedBrace stands for { as text in a template.
const escapedBrace = "{{ '{' }}"

// foreignPlaceholder matches {name}, ${name} and ${name:default}.
var foreignPlaceholder = regexp.MustCompile(`\$\{[\pL_][\pL\d_.-]*(:[\w.:/-]*)?\}|\{[\pL_][\pL\d_.-]*\}`)

// Spelling gives what a template should have in place of a placeholder of this name, or "" if it is only text.
type Spelling func(name string) string

// CheckForeign refuses a template whose text has a placeholder as Spring or OpenAPI writes it, which would go out as it is.
func CheckForeign(template string, spelling Spelling) error {
	texts, _ := Parts(escapedText.ReplaceAllLiteralString(template, " "))
	for _, text := range texts {
		for _, found := range foreignPlaceholder.FindAllString(text, -1) {
			if right := spelling.of(found); right != "" {
				return i18n.Errorf("has %s, which would be sent as it is; write %s for the value, or %s if it is text",
					found, right, escapeForeign(found))
			}
		}
	}
	return nil
}

// EscapeAll is Escape for a template that must also pass CheckForeign.
func EscapeAll(text string, spelling Spelling) string {
	return foreignPlaceholder.ReplaceAllStringFunc(Escape(text), func(found string) string {
		if spelling.of(found) == "" {
			return found
		}
		return escapeForeign(found)
	})
}

func escapeForeign(placeholder string) string {
	return strings.Replace(placeholder, "{", escapedBrace, 1)
}

func (s Spelling) of(placeholder string) string {
	if strings.HasPrefix(placeholder, "${secret.") {
		return ""
	}
	name, _, _ := strings.Cut(strings.Trim(placeholder, "${}"), ":")
	return s(name)
}

// InRequest is the Spelling for the URL and the headers of a request about a task, where any name could be a field of the payload.
func InRequest(name string) string {
	variable, _, hasField := strings.Cut(name, ".")
	switch {
	case hasField && variable == "secret":
		return "${" + name + "}"
	case strings.Contains(name, "-"):
		return fmt.Sprintf("{{ payload[%q] }}", name)
	case hasField && (variable == "payload" || variable == "labels" || variable == "run"):
		return "{{ " + name + " }}"
	case InSchedule(name) != "":
		return "{{ run." + name + " }}"
	}
	return "{{ payload." + name + " }}"
}

// InSchedule is the Spelling for a schedule's payload. Any name but its variables' is left for the receiver to fill in.
func InSchedule(name string) string {
	name = strings.TrimPrefix(name, "run.")
	switch name {
	case "business_date", "planned_at", "shard", "shards":
		return "{{ " + name + " }}"
	}
	return ""
}
