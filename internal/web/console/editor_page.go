package console

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/duly-scheduler/duly/internal/lib/calendar"
	"github.com/duly-scheduler/duly/internal/web/editor"
	"github.com/duly-scheduler/duly/wire"
)

type editorPage struct {
	wire.Header
	Title, Place string
	// Type is the one that is chosen, in words. Types are offered until then.
	Type  string
	Types []typeChoice
	// Form is nil for YAML.
	Form     *editor.Part
	Preview  *editorPreview
	Conflict *editConflict
}

// usualType is offered first.
const usualType = "http"

type typeChoice struct{ Name, Label, Help string }

// editConflict is what someone else has done since the editor was opened. Current is empty if they deleted it.
type editConflict struct {
	Current wire.Header
	Changes *difference
}

func (e *editing) showEditor(previewAsked bool) error {
	p := editorPage{Header: wire.Header{Kind: e.kind, Name: e.name()}, Title: e.name(), Place: e.Definition(e.kind, e.name(), "edit")}
	if e.isNew() {
		p.Title = e.T("New %s", e.noun(string(e.kind)))
		p.Place = e.Link("new/" + e.kind.Collection())
	} else if e.r.Method == http.MethodPost {
		conflict, err := e.conflict()
		if err != nil {
			return err
		}
		p.Conflict = conflict
	}
	if !e.asYAML() {
		s := e.shape()
		if s == nil {
			p.Types = e.typeChoices()
			return e.show("editor-types", p.Title, p)
		}
		if e.hasTypes() {
			p.Type, _ = editor.DescribeType(e.Language, s.Title)
		}
		p.Form = new(e.drawing().Draw(e.kind, s))
	}
	p.Preview = e.preview(previewAsked)
	return e.show("editor", p.Title, p)
}

func (e *editing) hasTypes() bool { return len(e.schema.TypeNames()) > 0 }

func (e *editing) typeChoices() (choices []typeChoice) {
	for _, name := range e.schema.TypeNames() {
		label, help := editor.DescribeType(e.Language, name)
		choice := typeChoice{name, label, help}
		if name == usualType {
			choices = slices.Insert(choices, 0, choice)
		} else {
			choices = append(choices, choice)
		}
	}
	return choices
}

func (e *editing) drawing() *editor.Drawing {
	fixed := []string{"kind"}
	if !e.isNew() {
		fixed = append(fixed, "name")
	}
	if e.hasTypes() {
		fixed = append(fixed, "type")
	}
	return &editor.Drawing{
		Language: e.Language,
		Form:     e.form,
		Faults:   e.faults(),
		IsAdmin:  e.May("administer"),
		Fixed:    fixed,
		Zones:    commonZones,
		Names:    e.namesWithBuiltIn,
	}
}

func (e *editing) namesWithBuiltIn(kind wire.Kind) []string {
	if kind == wire.KindCalendar {
		return append(e.names(kind), calendar.China)
	}
	return e.names(kind)
}

func (e *editing) conflict() (*editConflict, error) {
	opened, _ := strconv.ParseInt(e.Value("version"), 10, 64)
	current, err := e.api.Definition(e.ctx, e.kind, e.name())
	if statusOf(err) == http.StatusNotFound || (err == nil && current.Version == 0) {
		return &editConflict{}, nil
	} else if err != nil || current.Version == opened {
		return nil, err
	}
	changes, err := e.compareVersions(e.kind, min(max(opened, 1), current.Version), current.Version)
	return &editConflict{current.Header, changes}, err
}
