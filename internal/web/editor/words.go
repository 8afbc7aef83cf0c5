package editor

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

//go:embed fields.yaml
var fieldsFile []byte

// guide is what a form needs beside a schema. fields.yaml explains its parts.
type guide struct {
	First  map[string][]string
	Fields map[string]note
	Types  map[string]note
}

// note is what the guide says about one field or type.
type note struct {
	Label, Context, As, Like, Help string
	Admin                          bool
}

var loadGuide = sync.OnceValue(func() (g guide) {
	if err := yaml.Unmarshal(fieldsFile, &g); err != nil {
		panic(fmt.Errorf("fields.yaml: %w", err))
	}
	return g
})

// noteOn finds the note on a field of a kind or of another field. A field that has none is still drawn, under its own name.
func noteOn(scope, key string, s *Shape) note {
	notes := loadGuide().Fields
	n := cmp.Or(notes[scope+"."+key], notes[key], note{Label: strings.ReplaceAll(key, "_", " ")})
	n.Context = cmp.Or(n.Context, "field")
	n.Help = cmp.Or(n.Help, s.Description)
	return n
}

func noteOnType(name string) note {
	n := loadGuide().Types[name]
	n.Context = "type"
	n.Label = cmp.Or(n.Label, name)
	return n
}

// DescribeType gives the label of a type of target or source, and a line of help.
func DescribeType(language i18n.Language, name string) (label, help string) {
	n := noteOnType(name)
	return n.label(language), n.help(language)
}

func (n note) label(language i18n.Language) string { return language.Say(n.labelPhrase()) }
func (n note) help(language i18n.Language) string  { return language.Say(n.helpPhrase()) }

func (n note) labelPhrase() i18n.Phrase      { return phraseOf(n.Context, n.Label) }
func (n note) helpPhrase() i18n.Phrase       { return phraseOf("help", n.Help) }
func choicePhrase(choice string) i18n.Phrase { return phraseOf("choice", choice) }

// phraseOf gives the key under which the catalog's editor_fields.yaml has some words of the guide or of a schema.
func phraseOf(context, words string) i18n.Phrase {
	// English only: these phrases are not constants, so this package's own test checks that each has its Chinese.
	return i18n.Phrase(context + "|" + strings.ReplaceAll(words, "%", "%%"))
}
