package console

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/lib/manifest"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/web/editor"
	"github.com/duly-scheduler/duly/wire"
)

func (c *console) routeEditor() {
	for _, kind := range wire.Kinds() {
		one := "/" + kind.Collection() + "/{name}/"
		c.handleEditing("GET /new/"+kind.Collection(), kind, (*editing).begin)
		c.handleEditing("POST /new/"+kind.Collection(), kind, (*editing).act)
		c.handleEditing("GET "+one+"edit", kind, (*editing).open)
		c.handleEditing("POST "+one+"edit", kind, (*editing).act)
		c.handle("GET "+one+"versions", func(v *visit) error { return showVersions(v, kind) })
		c.handle("POST "+one+"rollback", func(v *visit) error { return rollBack(v, kind) })
		c.handle("POST "+one+"delete", func(v *visit) error { return deleteDefinition(v, kind) })
	}
}

func (c *console) handleEditing(pattern string, kind wire.Kind, serve func(*editing) error) {
	c.handle(pattern, func(v *visit) error {
		e, err := v.edit(kind)
		if err != nil {
			return err
		}
		return serve(e)
	})
}

// editing is a visit to the editor. All that has been typed is in the form, with the version that it began from.
type editing struct {
	*visit
	kind   wire.Kind
	schema *editor.Shape
	// manifest is the YAML, once that has been read.
	manifest *manifest.Set
}

// MayMake is MayChange for making and deleting. A parameter's bounds are an admin's.
func (v *visit) MayMake(kind wire.Kind) bool {
	return v.May("administer") || (v.MayChange(kind) && kind != wire.KindParameter)
}

func (v *visit) edit(kind wire.Kind) (*editing, error) {
	e := &editing{visit: v, kind: kind}
	if !v.MayChange(kind) || (e.isNew() && !v.MayMake(kind)) {
		return nil, v.notAllowed()
	}
	schema, err := v.api.Schema(v.ctx, kind)
	if err != nil {
		return nil, err
	}
	e.schema, err = editor.ReadShape(schema)
	return e, err
}

func (e *editing) isNew() bool  { return e.name() == "" }
func (e *editing) asYAML() bool { return e.form.Has(yamlInput) }

// shape is that of the form, or nil until a type is chosen.
func (e *editing) shape() *editor.Shape { return e.shapeOf(e.form.Get("type")) }

func (e *editing) shapeOf(typeName string) *editor.Shape {
	s := e.schema.OfType(typeName)
	if s == nil {
		return nil
	}
	if e.kind == wire.KindParameter && (typeName == "text" || typeName == "string") {
		s.ReadAsText("values")
	}
	// The switch pauses what exists. In a form, paused would be out of date as soon as someone used that.
	if !e.isNew() {
		s.Omit("paused")
	}
	return s
}

// begin starts a new definition from what the link gives, such as a type or a target.
func (e *editing) begin() error {
	s := e.shape()
	if e.asYAML() {
		e.form.Set(yamlInput, "kind: "+string(e.kind)+"\nname: \n")
	} else if s != nil {
		if e.kind == wire.KindSchedule {
			e.suggest("zone", e.suggestedZone())
		}
		if e.kind == wire.KindContact {
			e.suggest("language", e.newContactsLanguage())
		}
		editor.AddRequiredRows(e.form, s)
	}
	return e.showEditor(false)
}

// open shows a definition in the form, or as YAML if that is asked for or the form cannot hold it.
func (e *editing) open() error {
	current, err := e.api.Definition(e.ctx, e.kind, e.name())
	if err != nil {
		return err
	} else if current.Version == 0 { // built in, and so not yet saved
		return e.redirect(e.Link("new/" + e.kind.Collection()))
	}
	wantsYAML := e.asYAML()
	e.form = url.Values{"version": {strconv.FormatInt(current.Version, 10)}}
	if !wantsYAML {
		if err := e.toForm(current.Document); err == nil {
			return e.showEditor(false)
		}
	}
	if err := e.toYAML(current.Document, "paused", "pause"); err != nil {
		return err
	}
	return e.showEditor(false)
}

// act does what the button that was pressed says.
func (e *editing) act() error {
	action, subject, _ := strings.Cut(e.Value("do"), " ")
	switch action {
	case "preview":
		if e.partial() {
			return e.showPart("editor-preview", e.preview(true))
		}
	case "add":
		editor.AddRow(e.form, subject)
	case "remove":
		e.form = editor.WithoutRow(e.form, subject)
	case "form", yamlInput:
		if err := e.switchTo(action); err != nil {
			return e.showRefusal(err)
		}
	default:
		return e.saveAndLeave(cmp.Or(subject, e.Value("version")))
	}
	return e.showEditor(action == "preview")
}

// switchTo carries what has been typed over to the form, or to YAML.
func (e *editing) switchTo(view string) error {
	document, err := e.document()
	if err != nil {
		return err
	}
	if view == yamlInput {
		return e.toYAML(document)
	}
	return e.toForm(document)
}

// showRefusal shows the editor again, with what is wrong. An error that is no refusal is returned.
func (e *editing) showRefusal(err error) error {
	if !e.refused(e.inLines(err)) {
		return err
	}
	return e.showEditor(false)
}

func (e *editing) saveAndLeave(replaced string) error {
	version, _ := strconv.ParseInt(replaced, 10, 64) // what is no number is 0, which replaces nothing
	saved, err := e.save(version)
	if err != nil {
		return e.showRefusal(err)
	}
	notice := e.T("Saved.")
	if saved.Version == version {
		notice = e.T("Nothing had changed, so there is no new version.")
	}
	return e.done(nil, e.Definition(e.kind, saved.Name), notice)
}

// save replaces that version and no other. Version 0 stands for a name that is free.
func (e *editing) save(version int64) (saved wire.Definition, err error) {
	document, err := e.document()
	if err != nil {
		return saved, err
	}
	name := cmp.Or(e.name(), fieldsOf[wire.Header](document).Name)
	if name == "" {
		return saved, problem.Field("name", "is needed, as text")
	}
	if e.isNew() && e.kind == wire.KindContact {
		document, err = e.withLanguage(document)
		if err != nil {
			return saved, err
		}
	}
	if !e.isNew() && version != 0 {
		return e.api.SaveDefinition(e.ctx, e.kind, name, document, client.IfMatch(version))
	}
	saved, err = e.api.SaveDefinition(e.ctx, e.kind, name, document, client.IfAbsent())
	if e.isNew() && statusOf(err) == http.StatusPreconditionFailed {
		err = problem.FieldStatus(http.StatusConflict, "name", "is taken; choose another")
	}
	return saved, err
}

// document is what has been typed, in either way.
func (e *editing) document() (json.RawMessage, error) {
	if e.asYAML() {
		return e.readYAML()
	}
	s := e.shape()
	if s == nil {
		return nil, e.unknownType()
	}
	e.form.Set("kind", string(e.kind))
	e.form.Set("name", cmp.Or(e.name(), e.Value("name")))
	return editor.Read(e.kind, s, e.form)
}

func (e *editing) unknownType() error {
	return problem.Field("type", "must be one of %s", strings.Join(e.schema.TypeNames(), ", "))
}

func (e *editing) toYAML(document json.RawMessage, without ...string) error {
	text, err := manifest.YAML(document, slices.Concat(serversFields, without)...)
	if err != nil {
		return err
	}
	e.form = url.Values{"version": e.form["version"], yamlInput: {string(text)}}
	return nil
}

func (e *editing) toForm(document json.RawMessage) error {
	head := fieldsOf[documentHead](document)
	s := e.shapeOf(head.Type)
	switch {
	case head.Kind != "" && head.Kind != string(e.kind):
		return problem.Field("kind", "must stay %s", e.kind)
	case head.Name != "" && !e.isNew() && head.Name != e.name():
		return problem.Field("name", "must stay %s", e.name())
	case s == nil:
		return e.unknownType()
	}
	form, err := editor.Fill(s, document)
	if err != nil {
		return err
	}
	form["version"] = e.form["version"]
	e.form = form
	return nil
}

func deleteDefinition(v *visit, kind wire.Kind) error {
	if kind == wire.KindContact {
		return deleteContact(v)
	}
	if kind == wire.KindScan {
		return deleteScan(v)
	}
	if err := v.api.DeleteDefinition(v.ctx, kind, v.name()); err != nil {
		return v.done(err, v.Definition(kind, v.name(), "edit"), "")
	}
	return v.done(nil, v.Link(kind.Collection()), v.T("%s is deleted. Its versions are kept.", v.name()))
}
