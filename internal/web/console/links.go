package console

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/duly-scheduler/duly/wire"
)

// A place is a path and query without the leading slash. Each page's <base> leads to the root,
// so the console works under any proxy's prefix.

// Root is the way from this page to the console's root.
func (v *visit) Root() string {
	return cmp.Or(strings.Repeat("../", strings.Count(v.r.URL.EscapedPath(), "/")-1), "./")
}

// Here is this page's own place. A colon is escaped, or a template would take what stands before it for a scheme.
func (v *visit) Here() string {
	return strings.ReplaceAll(strings.TrimPrefix(v.r.URL.RequestURI(), "/"), ":", "%3A")
}

// Link is a place in the visitor's namespace. The query is given in pairs, of which those with no value are left out.
func (v *visit) Link(path string, query ...any) string {
	values := url.Values{}
	for i := 0; i+1 < len(query); i += 2 {
		if value := fmt.Sprint(query[i+1]); value != "" {
			values.Add(fmt.Sprint(query[i]), value)
		}
	}
	if v.Namespace != wire.DefaultNamespace {
		values.Set("namespace", v.Namespace)
	}
	return cmp.Or(strings.TrimSuffix(path+"?"+values.Encode(), "?"), "./")
}

// Definition is the place of a definition's page, or with more of one beneath it, such as "edit".
func (v *visit) Definition(kind wire.Kind, name string, more ...string) string {
	if owner, derived := strings.CutPrefix(name, "scan:"); derived && kind == wire.KindTarget && len(more) == 0 {
		kind, name = wire.KindScan, owner
	}
	return v.Link(strings.Join(append([]string{kind.Collection(), url.PathEscape(name)}, more...), "/"))
}

// Tasks is the place of the list of a filter's tasks, or of those in these states.
func (v *visit) Tasks(f wire.Filter, states ...string) string {
	if len(states) > 0 {
		f.State = states
	}
	return v.Link("tasks", filterQuery(f)...)
}

func filterQuery(f wire.Filter) []any {
	query := []any{
		"state", strings.Join(f.State, ","), "target", f.Target, "schedule", f.Schedule, "policy", f.Policy,
		"scan", f.Scan, "import", f.Import, "from", f.From, "to", f.To,
	}
	for _, label := range f.Label {
		query = append(query, "label", label)
	}
	return query
}

// With is this page's place with one parameter changed, and from the start of its list unless that is the cursor.
func (v *visit) With(name, value string) string {
	query := v.r.URL.Query()
	query.Del("cursor")
	query.Set(name, value)
	if value == "" {
		query.Del(name)
	}
	return cmp.Or(strings.TrimSuffix(strings.TrimPrefix(v.r.URL.EscapedPath(), "/")+"?"+query.Encode(), "?"), "./")
}

// Command is a duly command for the visitor's namespace.
func (v *visit) Command(words string) string {
	if v.Namespace == wire.DefaultNamespace {
		return "duly " + words
	}
	return "duly --namespace " + v.Namespace + " " + words
}
