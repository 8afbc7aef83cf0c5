package secret

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/textfile"
	"github.com/duly-scheduler/duly/wire"
)

// A name starts with a letter, so that none in the default namespace can spell another namespace's variable.
var reference = regexp.MustCompile(`\$\{secret\.([A-Za-z][A-Za-z0-9_]{0,99})\}`)

// RereadAfter is how soon a rotated secret takes effect without its definition being saved again.
const RereadAfter = 10 * time.Second

// Vault reads the secrets that definitions name as ${secret.NAME}: from the environment, or else from a folder.
type Vault struct{ Dir string }

// Resolve replaces the references in *settings. It adds every secret there, however given, to known.
// It comes before templates are compiled, so it also sees to their braces:
// no secret is read as a template, and no other text looks like one.
func (v Vault) Resolve(namespace string, settings any, known *Scrubber) error {
	var errs []error
	rewrite(settings, func(t text) string {
		if strings.Count(t.value, "${secret") != len(reference.FindAllString(t.value, -1)) {
			errs = append(errs, problem.Field(t.field,
				"has a malformed reference; write ${secret.NAME}, where NAME is a letter and then letters, digits or underscores"))
		}
		errs = append(errs, t.checkBraces())
		if !t.isTemplate() {
			t.value = expr.Unquote(t.value)
		}
		t.value = reference.ReplaceAllStringFunc(t.value, func(match string) string {
			value, err := v.read(namespace, reference.FindStringSubmatch(match)[1])
			if err != nil {
				errs = append(errs, problem.Field(t.field, "%s", err))
			}
			known.Add(value)
			if t.isTemplate() {
				return expr.Escape(value)
			}
			return value
		})
		return t.replaceSecrets(func(_, part string) string {
			for _, private := range t.privateIn(part) {
				known.Add(private)
			}
			return part
		})
	})
	return problem.Join(errs...)
}

// Unresolved returns a fault for each secret that a text names and that cannot be read.
func (v Vault) Unresolved(namespace string, text Value) (faults []error) {
	seen := map[string]bool{}
	for _, match := range reference.FindAllStringSubmatch(string(text), -1) {
		if _, err := v.read(namespace, match[1]); err != nil && !seen[match[1]] {
			seen[match[1]] = true
			faults = append(faults, err)
		}
	}
	return faults
}

func (v Vault) read(namespace, name string) (string, error) {
	variable, file := "DULY_SECRET_"+name, name
	if namespace != wire.DefaultNamespace {
		variable = "DULY_SECRET__" + strings.ToUpper(strings.ReplaceAll(namespace, "-", "_")) + "__" + name
		file = filepath.Join(namespace, name)
	}
	value := os.Getenv(variable)
	if value == "" && v.Dir != "" {
		data, err := os.ReadFile(filepath.Join(v.Dir, file))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", i18n.Errorf("the secret %s cannot be read; make %s in --secrets-dir a file that the server may read", name, file)
		}
		value = string(data)
	}
	value = textfile.Secret([]byte(value))
	if value == "" {
		return "", i18n.Errorf("the server has no secret %s; set %s in its environment, or put it in the file %s under --secrets-dir",
			name, variable, file)
	}
	return value, nil
}
