package secret

import (
	"regexp"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// onlyReference matches a part that names a secret and holds none.
var onlyReference = regexp.MustCompile(`^((?i:bearer|basic|token) )?` + reference.String() + `$`)

// onlyVariable matches a part that a task fills in, such as {{ payload.key }}.
var onlyVariable = regexp.MustCompile(`^((?i:bearer|basic|token) )?\{\{ *[a-z_]+(\.\w+)* *\}\}$`)

// Mask hides the secrets in *settings.
func Mask(settings any) { mask(settings) }

// mask returns what it hid, by the place and the text of each mask.
func mask(settings any) map[[3]string]string {
	hidden := map[[3]string]string{}
	rewrite(settings, func(t text) string {
		return t.replaceSecrets(func(name, part string) string {
			if onlyReference.MatchString(part) || (t.isTemplate() && onlyVariable.MatchString(part)) {
				return part
			}
			// The masks in a list carry their positions, so that the list can be reordered or shortened.
			field, index := splitIndex(t.field)
			hidden[[3]string{field, name, wire.Masked + index}] = part
			return wire.Masked + index
		})
	})
	return hidden
}

// Unmask puts back the secrets of *previous, which it spoils, wherever *settings has their masks.
func Unmask(settings, previous any) error {
	hidden := mask(previous)
	var errs []error
	rewrite(settings, func(t text) string {
		return t.replaceSecrets(func(name, part string) string {
			if !strings.HasPrefix(part, wire.Masked) {
				return part
			}
			field, _ := splitIndex(t.field)
			kept, ok := hidden[[3]string{field, name, part}]
			if !ok {
				errs = append(errs, problem.Field(t.field,
					"is masked, and no saved secret stands behind the mask; give the value, or ${secret.NAME}"))
			} else if strings.HasPrefix(kept, wire.Masked) {
				errs = append(errs, problem.Field(t.field,
					"is masked, and this node lacks the key to decrypt the saved secret; enter it again, or bring that key back"))
			}
			return kept
		})
	})
	return problem.Join(errs...)
}

func splitIndex(field string) (list, index string) {
	if open := strings.LastIndexByte(field, '['); open >= 0 && strings.HasSuffix(field, "]") {
		return field[:open], field[open+1 : len(field)-1]
	}
	return field, ""
}
