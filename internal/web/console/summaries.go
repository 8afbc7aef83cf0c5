package console

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/wire"
)

// setting is one value of a definition, under its path in the document.
type setting struct {
	Path, Value, Place string
	Secret             bool
}

// summary is a definition that is shown by its settings alone.
type summary struct {
	wire.Header
	Settings []setting
}

// Setting is the value at the first of these paths that it has.
func (s summary) Setting(paths ...string) string {
	if at := slices.IndexFunc(s.Settings, func(one setting) bool { return slices.Contains(paths, one.Path) }); at >= 0 {
		return s.Settings[at].Value
	}
	return ""
}

func (c *console) routeSummaries() {
	for _, kind := range []wire.Kind{wire.KindSource, wire.KindModel} {
		c.handle("GET /"+kind.Collection(), func(v *visit) error {
			list, err := v.api.Definitions(v.ctx, kind, v.page())
			if err != nil {
				return err
			}
			summaries := wire.List[summary]{Next: list.Next}
			for _, d := range list.Items {
				summaries.Items = append(summaries.Items, summary{d.Header, v.settingsOf(d)})
			}
			return v.show(kind.Collection(), v.Kinds(kind), summaries)
		})
		c.handle("GET /"+kind.Collection()+"/{name}", func(v *visit) error {
			d, err := v.api.Definition(v.ctx, kind, v.name())
			if err != nil {
				return err
			}
			return v.show("summary", d.Name, summary{d.Header, v.settingsOf(d)})
		})
	}
}

var (
	notSettings = []string{"kind", "name", "version", "updated_at", "updated_by", "updated_as", "status", "paused", "pause"}
	// referents are the settings that name another definition, without their indexes.
	referents = map[string]wire.Kind{
		"then.target": wire.KindTarget, "guard.source": wire.KindSource, "source": wire.KindSource, "extends": wire.KindCalendar,
		"via": wire.KindTarget, "fallback": wire.KindTarget, "target": wire.KindTarget,
		"schedule": wire.KindSchedule, "policy": wire.KindPolicy, "scan": wire.KindScan,
	}
)

// settingsOf lists a document's values in its own order. The API has masked the secrets.
func (v *visit) settingsOf(d wire.Definition) (settings []setting) {
	var walk func(path, shape string, value jsontext.Value)
	walk = func(path, shape string, value jsontext.Value) {
		if slices.Contains(notSettings, path) {
			return
		}
		kind := value.Kind()
		if (kind != '{' && kind != '[') || strings.HasSuffix(shape, ".payload") {
			s := setting{Path: path, Value: plainText(value)}
			s.Secret = strings.TrimRight(s.Value, "0123456789") == wire.Masked
			if referent, named := referents[shape]; named {
				s.Place = v.Definition(referent, s.Value)
			}
			if last := len(settings) - 1; last < 0 || settings[last].Path != path {
				settings = append(settings, s)
			} else { // a list of plain values is one line
				settings[last].Value += ", " + s.Value
				settings[last].Secret = settings[last].Secret && s.Secret
			}
			return
		}
		parts := jsontext.NewDecoder(bytes.NewReader(value))
		_, _ = parts.ReadToken() // the API wrote it, so it is well formed
		for i := 0; !slices.Contains([]jsontext.Kind{'}', ']', 0}, parts.PeekKind()); i++ {
			path, shape := path, shape
			if kind == '{' {
				name, _ := parts.ReadToken()
				path = strings.TrimPrefix(path+"."+name.String(), ".")
				shape = strings.TrimPrefix(shape+"."+name.String(), ".")
			} else if parts.PeekKind() == '{' {
				path += fmt.Sprintf("[%d]", i)
			}
			part, _ := parts.ReadValue()
			walk(path, shape, part)
		}
	}
	walk("", "", jsontext.Value(d.Document))
	return settings
}
