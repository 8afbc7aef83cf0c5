package i18n

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	messages "golang.org/x/text/message/catalog"

	"github.com/duly-scheduler/duly/internal/lib/i18n/catalog"
)

// Entry is what the catalog has for a phrase. One that is only ever shown at once, as on a page, needs no code.
type Entry struct {
	Code    Code   `yaml:"code"`
	Chinese string `yaml:"zh"`
}

// UnmarshalYAML also takes the Chinese alone.
func (e *Entry) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&e.Chinese)
	}
	type fields Entry
	return node.Decode((*fields)(e))
}

// Catalog returns the entries of each of the catalog's files.
func Catalog() (map[string]map[Phrase]Entry, error) {
	names, err := fs.Glob(catalog.Files, "*.yaml")
	if err != nil {
		return nil, err
	}
	files := map[string]map[Phrase]Entry{}
	for _, name := range names {
		data, err := catalog.Files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		var entries map[Phrase]Entry
		if err := yaml.Unmarshal(data, &entries); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		files[name] = entries
	}
	return files, nil
}

// loadedCatalog is the catalog, ready for looking up.
type loadedCatalog struct {
	entries map[Phrase]Entry
	codes   map[Phrase]Code
	phrases map[Code]Phrase
	chinese *message.Printer
}

// The library takes ${ for a variable of its own, and has no escape for it. Duly's phrases have it in ${secret.NAME}.
const (
	variable       = "${"
	hiddenVariable = "$\x00{"
)

// wrapVerb is %w, which only fmt.Errorf knows.
var wrapVerb = regexp.MustCompile(`(%(?:\[\d+\])?)w`)

// loadCatalog waits until it is needed, since a command that speaks English never does.
var loadCatalog = sync.OnceValue(func() *loadedCatalog {
	files, err := Catalog()
	if err != nil {
		panic(err) // the files are embedded, and tested
	}
	c := &loadedCatalog{entries: map[Phrase]Entry{}, codes: map[Phrase]Code{}, phrases: map[Code]Phrase{}}
	translations := messages.NewBuilder()
	for _, entries := range files {
		for phrase, entry := range entries {
			c.entries[phrase] = entry
			if entry.Code != "" {
				c.codes[phrase] = entry.Code
				c.phrases[entry.Code] = phrase
			}
			format := strings.ReplaceAll(wrapVerb.ReplaceAllString(entry.Chinese, "${1}v"), variable, hiddenVariable)
			if err := translations.SetString(language.Chinese, string(phrase), format); err != nil {
				panic(err)
			}
		}
	}
	c.chinese = message.NewPrinter(language.Chinese, message.Catalog(translations))
	return c
})

// Load reads the catalog now, so that the first request that needs it does not wait.
func Load() { loadCatalog() }

func (c *loadedCatalog) has(phrase Phrase) bool {
	_, listed := c.entries[phrase]
	return listed
}

// phraseOf returns a code's phrase. A code that a newer node has stored is shown as it is, with its arguments.
func (c *loadedCatalog) phraseOf(code Code, args int) Phrase {
	if phrase, known := c.phrases[code]; known {
		return phrase
	}
	return Phrase(strings.ReplaceAll(string(code), "%", "%%") + strings.Repeat(" %s", args))
}

func (c *loadedCatalog) inChinese(phrase Phrase, values []any) string {
	if !c.has(phrase) {
		return fmt.Sprintf(phrase.english(), values...)
	}
	return strings.ReplaceAll(c.chinese.Sprintf(string(phrase), values...), hiddenVariable, variable)
}
