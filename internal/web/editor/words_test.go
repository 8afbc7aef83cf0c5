package editor

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
)

// CheckFieldWords is for a test that can reach the server's schemas, given by kind.
func CheckFieldWords(t *testing.T, schemas map[string]json.RawMessage) {
	guide, used := fieldWords(), map[string]bool{}
	check := func(what string, note fieldNote) {
		if used[note.Help] = true; note.En == "" || note.Zh == "" {
			t.Errorf("fields.yaml has no label for %s", what)
		} else if note.Help != "" && guide.Help[note.Help] == "" {
			t.Errorf("fields.yaml lacks the help for %s: %q", what, note.Help)
		}
	}
	var walk func(s *shape, scope string)
	walk = func(s *shape, scope string) {
		if s.layout() == asRows {
			s = s.Items
		}
		for _, value := range s.Enum {
			if text := value.(string); text != strings.ToUpper(text) && s.Aliases[text] == "" && guide.Choices[text] == "" {
				t.Errorf("fields.yaml lacks the choice %q of %s", text, scope)
			}
		}
		if s.layout() != asGroup {
			return
		}
		for _, key := range slices.Concat(s.fields(scope)) {
			if inner := s.Properties[key]; key != "kind" && (key != "type" || len(inner.Enum) != 1) {
				used[key], used[scope+"."+key] = true, true
				check(scope+"."+key, noteOn(scope, key, inner))
				walk(inner, key)
			}
		}
	}
	for kind, schema := range schemas {
		root, err := readShape(schema)
		if err != nil {
			t.Fatal(err)
		}
		walk(root, kind)
		for _, one := range root.OneOf {
			check("the type "+one.Title, guide.Types[one.Title])
			walk(one, kind)
		}
	}
	for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(guide.Fields)), maps.Keys(guide.Help)) {
		if !used[key] {
			t.Errorf("fields.yaml has no use for %q", key)
		}
	}
}
