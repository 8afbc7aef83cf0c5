package internal

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// These tests hold the catalog to the code, so that all that a person can meet has its Chinese.

func TestNoEnglishBypassesTheCatalog(t *testing.T) {
	for _, fault := range surveyCode(t).faults {
		t.Error(fault)
	}
}

func TestEveryPhraseHasItsChinese(t *testing.T) {
	entries := catalogEntries(t)
	uses := slices.Concat(surveyCode(t).phrases, templatePhrases(t), valuePhrases())
	for _, use := range uses {
		entry, listed := entries[use.phrase]
		switch {
		case !use.phrase.HasWords():
		case !listed:
			t.Errorf("%s: the catalog lacks %q", use.place, use.phrase)
		case use.needsCode && entry.Code == "":
			t.Errorf("%s: %q can be stored or given to a caller, so it needs a code", use.place, use.phrase)
		}
	}
	if len(uses) < 1000 {
		t.Errorf("only %d phrases were found", len(uses))
	}
}

func TestTheCatalogHasNothingUnused(t *testing.T) {
	survey := surveyCode(t)
	used := map[i18n.Phrase]bool{}
	for _, use := range slices.Concat(survey.phrases, templatePhrases(t)) {
		used[use.phrase] = true
	}
	for name, entries := range catalogFiles(t) {
		// The editor's tests know which of its labels are used, and released.yaml is for what the stores of releases hold.
		if name == "editor_fields.yaml" || name == "released.yaml" {
			continue
		}
		for phrase, entry := range entries {
			isValue := strings.HasPrefix(string(phrase), "value|")
			if !used[phrase] && !survey.codes[entry.Code] && !isValue && phrase.HasWords() {
				t.Errorf("%s: nothing says %q", name, phrase)
			}
		}
	}
}

func TestEveryCodeThatIsDecidedByExists(t *testing.T) {
	listed := map[i18n.Code]bool{}
	for _, entry := range catalogEntries(t) {
		listed[entry.Code] = true
	}
	for code := range surveyCode(t).codes {
		if !listed[code] {
			t.Errorf("the catalog lacks the code %s", code)
		}
	}
}

var codeForm = regexp.MustCompile(`^[a-z][a-z0-9_]*(\.[a-z0-9_]+)+$`)

func TestTheCatalogIsSound(t *testing.T) {
	fileOf, phraseOf := map[i18n.Phrase]string{}, map[i18n.Code]i18n.Phrase{}
	for name, entries := range catalogFiles(t) {
		for phrase, entry := range entries {
			if other, twice := fileOf[phrase]; twice {
				t.Errorf("%s: %q is also in %s", name, phrase, other)
			}
			fileOf[phrase] = name
			if fault := translationFault(phrase, entry.Chinese); fault != "" {
				t.Errorf("%s: the Chinese of %q %s", name, phrase, fault)
			}
			if entry.Code == "" {
				continue
			}
			if other, twice := phraseOf[entry.Code]; twice && other != phrase {
				t.Errorf("%s: %s is the code of both %q and %q", name, entry.Code, phrase, other)
			}
			phraseOf[entry.Code] = phrase
			if !codeForm.MatchString(string(entry.Code)) {
				t.Errorf("%s: write the code %s like task.out_of_attempts", name, entry.Code)
			}
		}
	}
}

func TestAWrongTranslationIsFound(t *testing.T) {
	const phrase = "tried %d times by the node %s"
	if fault := translationFault(phrase, "%[2]s 试了 %[1]d 次"); fault != "" {
		t.Errorf("a good translation %s", fault)
	}
	for _, wrong := range []string{"", "tried %d times by the node %s", "%s 试了 %d 次", "试了 %d 次", "试了 %d 次，%s %s"} {
		if translationFault(phrase, wrong) == "" {
			t.Errorf("%q passes", wrong)
		}
	}
}

func translationFault(phrase i18n.Phrase, chinese string) string {
	hasHan := strings.ContainsFunc(chinese, func(r rune) bool { return unicode.Is(unicode.Han, r) })
	switch {
	case chinese == "":
		return "is missing"
	case !hasHan && englishWords.MatchString(chinese):
		return "is English"
	case !maps.Equal(verbsOf(string(phrase)), verbsOf(chinese)):
		return "has other verbs, or has them in another order; write %[2]s to move one"
	}
	return ""
}

var verb = regexp.MustCompile(`%[-+# .\d]*(?:\[(\d+)\])?([a-zA-Z%])`)

// verbsOf returns the verb of each argument of a format, from 1.
func verbsOf(format string) map[int]string {
	verbs, argument := map[int]string{}, 0
	for _, match := range verb.FindAllStringSubmatch(format, -1) {
		if match[2] == "%" {
			continue
		}
		argument++
		if match[1] != "" {
			argument, _ = strconv.Atoi(match[1])
		}
		verbs[argument] = strings.NewReplacer("w", "s", "v", "s").Replace(match[2])
	}
	return verbs
}

func catalogFiles(t *testing.T) map[string]map[i18n.Phrase]i18n.Entry {
	files, err := i18n.Catalog()
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func catalogEntries(t *testing.T) map[i18n.Phrase]i18n.Entry {
	all := map[i18n.Phrase]i18n.Entry{}
	for _, entries := range catalogFiles(t) {
		maps.Copy(all, entries)
	}
	return all
}

const quoted = `("(?:[^"\\]|\\.)*")`

// templateCall matches {{t "phrase"}} and {{n count "singular" "plural"}}.
var templateCall = regexp.MustCompile(`[({]\s*t ` + quoted + `|[({]\s*n (?:\([^()]*\)|\S+) ` + quoted + ` ` + quoted)

func templatePhrases(t *testing.T) []phraseUse {
	var uses []phraseUse
	err := fs.WalkDir(os.DirFS("."), "web", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".html") {
			return err
		}
		source, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		for _, match := range templateCall.FindAllStringSubmatch(string(source), -1) {
			phrase, err := strconv.Unquote(match[1] + match[3])
			if err != nil {
				return err
			}
			uses = append(uses, phraseUse{place: name, phrase: i18n.Phrase(phrase)})
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return uses
}

// valuePhrases are the API's fixed values that i18n.Value is given.
func valuePhrases() []phraseUse {
	var uses []phraseUse
	for _, values := range []any{wire.States(), wire.Roles(), wire.Kinds()} {
		for value := range strings.FieldsSeq(strings.Trim(fmt.Sprint(values), "[]")) {
			uses = append(uses, phraseUse{place: "wire", phrase: i18n.Phrase("value|" + value)})
		}
	}
	return uses
}
