package editor

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
)

//go:embed fields.yaml
var fieldsFile []byte

// fieldGuide is what a form needs beside a schema. The file explains its parts.
type fieldGuide struct {
	First   map[string][]string
	Fields  map[string]fieldNote
	Types   map[string]fieldNote
	Choices map[string]string
	Help    map[string]string
}

type fieldNote struct {
	En, Zh, As, Like, Help string
	Admin                  bool
}

var fieldWords = sync.OnceValue(func() (guide fieldGuide) {
	if err := yaml.Unmarshal(fieldsFile, &guide); err != nil {
		panic(fmt.Errorf("fields.yaml: %w", err))
	}
	return guide
})

// noteOn finds the note on a field of a kind or of another field. One that has none is still drawn, under its own name.
func noteOn(scope, key string, s *shape) fieldNote {
	note := cmp.Or(fieldWords().Fields[scope+"."+key], fieldWords().Fields[key], fieldNote{En: strings.ReplaceAll(key, "_", " ")})
	note.Help = cmp.Or(note.Help, s.Description)
	return note
}

func (p preferences) either(english, chinese string) string {
	if p.Chinese() {
		return cmp.Or(chinese, english)
	}
	return english
}

func (p preferences) noteLabel(note fieldNote) string { return p.either(note.En, note.Zh) }

func (p preferences) noteHelp(note fieldNote) string {
	return p.either(note.Help, fieldWords().Help[note.Help])
}

func (p preferences) typeLabel(name string) string {
	return cmp.Or(p.noteLabel(fieldWords().Types[name]), name)
}
