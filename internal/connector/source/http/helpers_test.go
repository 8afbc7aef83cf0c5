package http

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/wire"
)

const token = "s3cr3t/t0ken+x"

var start = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

type object = map[string]any

// fixture is an opened source whose waits take no time.
type fixture struct {
	source.Source
	t     *testing.T
	waits []time.Duration
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func open(t *testing.T, document object) *fixture {
	t.Helper()
	kind := source.Kind{Types: map[string]func() source.Settings{"http": New}}
	data, _ := json.Marshal(document)
	opened, err := kind.Open(&catalog.Definition{Namespace: wire.DefaultNamespace, Document: data})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(opened.Close)
	f := &fixture{Source: opened.Source, t: t}
	opened.Source.(*service).wait = func(_ context.Context, pause time.Duration) error {
		f.waits = append(f.waits, pause)
		return nil
	}
	return f
}

func at(t *testing.T, url string) *fixture {
	return open(t, object{"type": "http", "url": url, "headers": object{"Authorization": "Bearer " + token}})
}

func queryOf(spec source.RequestSpec) source.Query {
	if spec.Path == "" {
		spec.Path = "/items"
	}
	if spec.Items == "" {
		spec.Items = "body"
	}
	return source.Query{Request: &spec, Key: "id"}
}

func (f *fixture) reader(query source.Query) source.Reader {
	f.t.Helper()
	query.Variables = []string{"now", "business_date", "today", "shard", "shards"}
	r, err := f.Reader(query)
	if err != nil {
		f.t.Fatal(err)
	}
	return r
}

func askSince(since string) source.Pass {
	return source.Pass{
		Vars:   expr.Vars{"now": start, "business_date": "2026-03-01", "today": expr.DateOf(start, time.UTC), "shard": 0, "shards": 1},
		Shards: 1, Since: since,
	}
}

// pass is all the pages, as far as they went.
type pass struct {
	items []source.Item
	since string
	err   error
}

func readAll(t *testing.T, r source.Reader, ask source.Pass) (p pass) {
	t.Helper()
	cursor := ""
	for range 50 {
		page, err := r.Page(t.Context(), ask, cursor)
		if strings.Contains(page.Next+page.Since, "s3cr3t") {
			t.Errorf("a secret is in %s%s", page.Next, page.Since)
		}
		p = pass{append(p.items, page.Items...), page.Since, err}
		if cursor = page.Next; err != nil || cursor == "" {
			return p
		}
	}
	t.Fatal("the pages never end")
	return p
}

// want compares keys, each marked if it has an error or is not present.
func (p pass) want(t *testing.T, want string) pass {
	t.Helper()
	var keys []string
	for _, item := range p.items {
		keys = append(keys, label(item))
	}
	if got := strings.Join(keys, " "); got != want || p.err != nil {
		t.Fatalf("read %q, %v; want %q", got, p.err, want)
	}
	return p
}

func label(item source.Item) string {
	if item.Err != nil {
		return item.Key + "!"
	}
	return item.Key + map[source.Presence]string{source.Deleted: ":deleted", source.Hidden: ":hidden"}[item.Presence]
}

func wantFound(t *testing.T, r source.Reader, labels ...string) {
	t.Helper()
	for _, want := range labels {
		key, _, _ := strings.Cut(want, ":")
		if item, err := r.Find(t.Context(), askSince(""), key); label(item) != want || err != nil {
			t.Errorf("found %s, %v; want %s", label(item), err, want)
		}
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "s3cr3t") {
		t.Errorf("the error is %v; want one with %q and no secret", err, part)
	}
}

func write(w http.ResponseWriter, value any) { _ = json.NewEncoder(w).Encode(value) }
