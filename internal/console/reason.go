package console

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// reasonPrefix begins the keys that are the server's own reasons, with %s for each part that varies.
const reasonPrefix = "~"

type reasonForm struct {
	pattern *regexp.Regexp
	chinese string
}

var reasonForms = sync.OnceValue(func() (forms []reasonForm) {
	for _, key := range slices.Sorted(maps.Keys(chinese())) {
		if english, isReason := strings.CutPrefix(key, reasonPrefix); isReason {
			forms = append(forms, reasonForm{regexp.MustCompile(`^` + strings.ReplaceAll(regexp.QuoteMeta(english), "%s", "(.*?)") + `$`), chinese()[key]})
		}
	}
	return forms
})

var instantInText = regexp.MustCompile(`(^| )\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z\b`)

// Reason shows why a task, a run or a step stands as it does. That is stored in English, so the known forms are put into Chinese here.
// What a receiver said is left as it is, but for a time in the API's form, which gets the visitor's zone.
func (p preferences) Reason(text string) string {
	if p.Chinese() {
		if lines := strings.Split(text, "\n"); len(lines) > 1 { // such as one for each sheet of a workbook
			for i, line := range lines {
				lines[i] = p.Reason(line)
			}
			return strings.Join(lines, "\n")
		}
		for _, form := range reasonForms() {
			if match := form.pattern.FindStringSubmatch(text); match != nil {
				var parts []any
				for _, part := range match[1:] {
					parts = append(parts, p.Word(p.Reason(part)))
				}
				return fmt.Sprintf(form.chinese, parts...)
			}
		}
	}
	return instantInText.ReplaceAllStringFunc(text, func(found string) string {
		at, err := time.Parse(time.RFC3339, strings.TrimSpace(found))
		if err != nil {
			return found
		}
		return strings.TrimSuffix(found, strings.TrimSpace(found)) + p.When(wire.Time{Time: at})
	})
}
