package editor

import (
	"slices"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// wordCheck walks the forms, and notes what they use of the guide and of the catalog.
type wordCheck struct {
	t           *testing.T
	entries     map[i18n.Phrase]i18n.Entry
	usedPhrases map[i18n.Phrase]bool
	usedFields  map[string]bool
	usedTypes   map[string]bool
}

// CheckWords holds fields.yaml and the catalog's editor_fields.yaml to the shapes of all kinds.
// It is exported for a test that can import the server.
func CheckWords(t *testing.T, shapes map[wire.Kind]*Shape) {
	files, err := i18n.Catalog()
	if err != nil {
		t.Fatal(err)
	}
	c := wordCheck{t, files["editor_fields.yaml"], map[i18n.Phrase]bool{}, map[string]bool{}, map[string]bool{}}
	for kind, root := range shapes {
		c.walk(root, string(kind))
		for _, one := range root.OneOf {
			c.usedTypes[one.Title] = true
			if loadGuide().Types[one.Title].Label == "" {
				t.Errorf("fields.yaml has no label for the type %s", one.Title)
			}
			c.checkNote(one.Title, noteOnType(one.Title))
			c.walk(one, string(kind))
		}
	}
	checkUsed(t, "fields.yaml", loadGuide().Fields, c.usedFields)
	checkUsed(t, "fields.yaml", loadGuide().Types, c.usedTypes)
	checkUsed(t, "editor_fields.yaml", c.entries, c.usedPhrases)
}

func checkUsed[K ~string, V any](t *testing.T, file string, listed map[K]V, used map[K]bool) {
	for key := range listed {
		if !used[key] {
			t.Errorf("%s has no use for %q", file, key)
		}
	}
}

func (c wordCheck) walk(s *Shape, scope string) {
	if s.layout() == asRows {
		s = s.Items
	}
	for _, choice := range s.choices() {
		if choice != strings.ToUpper(choice) { // such as GET, which is the same in Chinese
			c.checkPhrase(scope, choicePhrase(choice))
		}
	}
	if s.layout() != asGroup {
		return
	}
	for _, key := range slices.Concat(s.fields(scope)) {
		inner := s.Properties[key]
		if key == "kind" || (key == "type" && len(inner.Enum) == 1) { // these have no input
			continue
		}
		path := scope + "." + key
		c.usedFields[key] = true
		c.usedFields[path] = true
		if notes := loadGuide().Fields; notes[path].Label == "" && notes[key].Label == "" {
			c.t.Errorf("fields.yaml has no label for %s", path)
		}
		c.checkNote(path, noteOn(scope, key, inner))
		c.walk(inner, key)
	}
}

func (c wordCheck) checkNote(place string, n note) {
	c.checkPhrase(place, n.labelPhrase())
	if n.Help != "" {
		c.checkPhrase(place, n.helpPhrase())
	}
}

func (c wordCheck) checkPhrase(place string, phrase i18n.Phrase) {
	c.usedPhrases[phrase] = true
	if c.entries[phrase].Chinese == "" {
		c.t.Errorf("editor_fields.yaml lacks %q, for %s", phrase, place)
	}
}

func TestAPerCentSignInHelpIsShownAsItIs(t *testing.T) {
	const help = "100% of them, or %s."
	for _, language := range []i18n.Language{i18n.English, i18n.Chinese} {
		if got := (note{Help: help}).help(language); got != help {
			t.Errorf("the help in %s is %q", language, got)
		}
	}
}
