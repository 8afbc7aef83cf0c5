package console

import (
	"io/fs"
	"regexp"
	"slices"
	"testing"
)

func templateSources(t *testing.T) map[string]string {
	sources := map[string]string{}
	names, _ := fs.Glob(templateFiles, "templates/*.html")
	for _, name := range names {
		data, err := templateFiles.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		sources[name] = string(data)
	}
	return sources
}

func TestTemplatesHaveNoWordsOfTheirOwn(t *testing.T) {
	actions, tags := regexp.MustCompile(`(?s)\{\{.*?\}\}`), regexp.MustCompile(`(?s)<code>.*?</code>|<[^>]*>|[\w-]+="[^"]*"( required)?`)
	spoken, word := regexp.MustCompile(`(?:aria-label|title|alt|data-label|data-confirm)="([^"]*)"`), regexp.MustCompile(`[A-Za-z]{2,}`)
	for name, source := range templateSources(t) {
		source = actions.ReplaceAllString(source, "")
		text := tags.ReplaceAllString(source, " ")
		for _, match := range spoken.FindAllStringSubmatch(source, -1) {
			text += " " + match[1]
		}
		for _, found := range word.FindAllString(text, -1) {
			if !slices.Contains([]string{"Duly", "English", "YAML", "JSON"}, found) {
				t.Errorf("%s says %q in every language", name, found)
			}
		}
	}
}
