package e2e

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/app/manualtest"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// servedAPI is as much of the OpenAPI document as the manual is held against.
type servedAPI struct {
	Paths      map[string]map[string]json.RawMessage
	Components struct{ Schemas map[string]*servedSchema }
}

type servedSchema struct {
	Ref        string `json:"$ref"`
	Title      string
	ReadOnly   bool
	Properties map[string]*servedSchema
	Items      *servedSchema
	OneOf      []*servedSchema
}

func TestTheManualIsAReferenceToTheServer(t *testing.T) {
	t.Parallel()
	manual := manualtest.Read(t)
	api := decode[servedAPI](newSite(t, storetest.SQLite).start().get("/openapi.json"))
	t.Run("routes", func(t *testing.T) { checkRoutes(t, manual, api) })
	t.Run("settings", func(t *testing.T) { checkSettings(t, manual, api) })
}

// mention is a route as a page writes it: whole, or by its end, as in "POST …/run". After one of those, "/resume" will do.
var mention = regexp.MustCompile(`^(?:(GET|PUT|POST|PATCH|DELETE) )?(/v1/|…/|/)([^\s?]+)`)

func checkRoutes(t *testing.T, manual manualtest.Manual, api servedAPI) {
	routes := map[string]bool{} // whether a page has it
	for path, operations := range api.Paths {
		for method := range operations {
			if strings.HasPrefix(path, "/v1/") {
				routes[strings.ToUpper(method)+" "+path] = false
			}
		}
	}
	for _, page := range manual {
		method := ""
		for _, span := range page.Spans {
			m := mention.FindStringSubmatch(span)
			if m == nil || m[1] == "" && method == "" || m[1] != "" && m[2] == "/" {
				method = ""
				continue
			}
			if m[1] != "" {
				method = m[1]
			}
			found := false
			for route := range routes {
				collection := strings.Split(route, "/")[2]
				whole := route == method+" /v1/"+m[3]
				byEnd := strings.HasPrefix(route, method) && strings.HasSuffix(route, "/"+m[3]) &&
					strings.Contains(page.Code(), "/v1/"+collection)
				if m[2] == "/v1/" && whole || m[2] != "/v1/" && byEnd {
					routes[route], found = true, true
				}
			}
			if !found {
				t.Errorf("%s: there is no route %s", page.Path, span)
			}
		}
	}
	for route, mentioned := range routes {
		if generic := routes[asOfTargets(route)] && sharedByAllKinds(routes, route); !mentioned && !generic {
			t.Errorf("the manual lacks %s", route)
		}
		if collection := strings.Split(route, "/")[2]; asOfTargets(route) == route && !manual["docs/api.md"].Names(collection) {
			t.Errorf("docs/api.md has no page for /v1/%s", collection)
		}
	}
}

// asOfTargets gives the route by which docs/definitions.md describes one that every kind has.
func asOfTargets(route string) string {
	for _, kind := range wire.Kinds() {
		route = strings.Replace(route, "/"+kind.Collection(), "/targets", 1)
	}
	return route
}

func sharedByAllKinds(routes map[string]bool, route string) bool {
	return !slices.ContainsFunc(wire.Kinds(), func(kind wire.Kind) bool {
		_, served := routes[strings.Replace(asOfTargets(route), "/targets", "/"+kind.Collection(), 1)]
		return !served
	})
}

// pagesOfKind starts with the kind's own page. A later one counts for the types that it names, or for a kind without types.
var pagesOfKind = map[wire.Kind][]string{
	wire.KindTarget:    {"targets", "brokers", "channels", "email-and-sms", "commands", "sql"},
	wire.KindSchedule:  {"schedules"},
	wire.KindCalendar:  {"calendars"},
	wire.KindPolicy:    {"reminders"},
	wire.KindContact:   {"people"},
	wire.KindSource:    {"scans", "sources", "sql"},
	wire.KindScan:      {"scans", "sources"},
	wire.KindModel:     {"models"},
	wire.KindParameter: {"parameters"},
	wire.KindAlert:     {"alerts"},
}

func checkSettings(t *testing.T, manual manualtest.Manual, api servedAPI) {
	settingsOnPage := map[string][]string{}
	for _, kind := range wire.Kinds() {
		schema := api.Components.Schemas[string(kind)]
		for _, variant := range append(schema.OneOf, schema) {
			if variant.OneOf != nil {
				continue
			}
			var pages []*manualtest.Page
			for i, name := range pagesOfKind[kind] {
				if page := manual["docs/"+name+".md"]; i == 0 || variant == schema || page.Names(variant.Title) {
					pages = append(pages, page)
					settingsOnPage[page.Path] = append(settingsOnPage[page.Path], api.fields(variant)...)
				}
			}
			for _, name := range append(api.fields(variant), strings.Fields(variant.Title)...) {
				if !slices.ContainsFunc(pages, func(page *manualtest.Page) bool { return page.Names(name) }) {
					t.Errorf("the pages of %s %s lack %s", kind, variant.Title, name)
				}
			}
		}
	}

	// A column of settings lists those of the page's kinds. One of fields lists those of any request or reply.
	everyField := api.fields(&servedSchema{OneOf: slices.Collect(maps.Values(api.Components.Schemas))})
	for _, page := range manual {
		for _, row := range page.Rows {
			for heading, known := range map[string][]string{"Setting": settingsOnPage[page.Path], "Field": everyField} {
				column := slices.Index(row.Header, heading)
				if column < 0 {
					continue
				}
				for name := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(row.Cells[column].Spans, " "), ".", " ")) {
					if !slices.Contains(known, name) {
						t.Errorf("%s: there is no %s %s", page.Path, strings.ToLower(heading), name)
					}
				}
			}
		}
	}
}

// fields names all that a schema holds, at any depth.
func (api servedAPI) fields(root *servedSchema) []string {
	names, seen := map[string]bool{}, map[*servedSchema]bool{nil: true}
	var walk func(*servedSchema)
	walk = func(s *servedSchema) {
		if seen[s] {
			return
		}
		seen[s] = true
		for name, inner := range s.Properties {
			if !inner.ReadOnly {
				names[name] = true
				walk(inner)
			}
		}
		for _, inner := range slices.Concat(s.OneOf, []*servedSchema{
			s.Items, api.Components.Schemas[strings.TrimPrefix(s.Ref, "#/components/schemas/")],
		}) {
			walk(inner)
		}
	}
	walk(root)
	return slices.Sorted(maps.Keys(names))
}
