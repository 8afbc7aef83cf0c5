package console

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"net/http"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/web/editor"
	"github.com/duly-scheduler/duly/wire"
)

//go:embed templates/*.html
var templateFiles embed.FS

// renderer is the templates, with functions that speak for the visit at hand. Parsing is slow, so a few are kept.
type renderer struct {
	*template.Template
	v *visit
}

var idleRenderers = make(chan *renderer, 4)

func newRenderer() *renderer {
	r := new(renderer)
	r.Template = template.Must(template.New("").Funcs(template.FuncMap{
		"visit":      func() *visit { return r.v },
		"t":          func(phrase i18n.Phrase, args ...any) string { return r.v.T(phrase, args...) },
		"n":          func(count any, one i18n.Singular, many i18n.Phrase) string { return r.v.N(count, one, many) },
		"word":       func(value any) string { return r.v.Word(value) },
		"reason":     func(text string) string { return r.v.Localized(text) },
		"may":        func(right string) bool { return r.v.May(right) },
		"link":       func(path string, query ...any) string { return r.v.Link(path, query...) },
		"definition": func(kind wire.Kind, name string, more ...string) string { return r.v.Definition(kind, name, more...) },
		"tasks":      func(f wire.Filter, states ...string) string { return r.v.Tasks(f, states...) },
		"field":      func(name, label string) field { return r.v.Field(name, label) },
		"command":    func(words string) string { return r.v.Command(words) },
		"millis":     func(ms int64) string { return r.v.Millis(ms) },
		"number":     number, "percent": i18n.Percent, "pretty": editor.Indent, "tone": tone, "asset": assetPlace, "join": strings.Join,
		"icon": func(name string) string { return icons[name] },
		"list": func(items ...any) []any { return items },
		"kind": func(kind wire.Kind) wire.Kind { return kind },
	}).ParseFS(templateFiles, "templates/*.html"))
	return r
}

// render draws one template.
func (v *visit) render(name string, data any) (template.HTML, error) {
	var r *renderer
	select {
	case r = <-idleRenderers:
	default:
		r = newRenderer()
	}
	var out bytes.Buffer
	r.v = v
	err := r.ExecuteTemplate(&out, name, data)
	r.v = nil
	select {
	case idleRenderers <- r:
	default:
	}
	return template.HTML(out.String()), err
}

// frame is what stands round every page.
type frame struct {
	Title   string
	Content template.HTML
	Notice  string
	Bad     bool
	Menu    [][]menuItem
	Zones   []string
}

func (v *visit) frame(title string, content template.HTML) frame {
	return frame{Title: title, Content: content, Menu: v.menu(), Zones: commonZones}
}

// show answers with a whole page. A form that was refused gives it its status.
func (v *visit) show(name, title string, data any) error {
	content, err := v.render(name, data)
	if err != nil {
		return err
	}
	f := v.frame(title, content)
	if notice := v.cookie(noticeCookie); notice != "" && !v.partial() {
		f.Notice, f.Bad = strings.CutPrefix(notice, badNews)
		v.setCookie(noticeCookie, "", 0)
	}
	status := http.StatusOK
	if v.refusal != nil {
		status = cmp.Or(v.refusal.Status, http.StatusUnprocessableEntity)
	}
	return v.write(status, "frame", f)
}

// showPart answers a script with a piece of a page, such as a preview.
func (v *visit) showPart(name string, data any) error { return v.write(http.StatusOK, name, data) }

func (v *visit) write(status int, name string, data any) error {
	page, err := v.render(name, data)
	if err == nil {
		v.setHTMLType()
		v.w.WriteHeader(status)
		_, _ = v.w.Write([]byte(page)) // a visitor who has gone cannot be told
	}
	return err
}

func (v *visit) setHTMLType() {
	// English only: this is a media type.
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
}
