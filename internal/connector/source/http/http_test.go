package http

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
)

type spec = source.RequestSpec

func answering(t *testing.T, body string) *fixture {
	return at(t, serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
}

func TestFaultsOfARequestNameTheirField(t *testing.T) {
	f := answering(t, "[]")
	changes := queryOf(spec{})
	changes.Changes = &source.ChangesSpec{Column: "at"}
	for want, query := range map[string]source.Query{
		"request: is required":          {Key: "id"},
		"key: is required":              {Request: &spec{Path: "/", Items: "body"}},
		"request.path: must begin":      queryOf(spec{Path: "items"}),
		"request.items: unknown name":   queryOf(spec{Items: "bdy"}),
		"changes: would still read":     changes,
		"changes.column: is required":   queryOf(spec{Path: "/?s={{ since }}"}),
		"request.cursor: is required":   queryOf(spec{Path: "/?s={{ cursor }}"}),
		"request.cursor: is never sent": queryOf(spec{Path: "/?cursor={{ 'cursor' }}", Cursor: "body.c"}),
		"request.item: is the same":     queryOf(spec{Item: "/one"}),
		"request.not_found: must be":    queryOf(spec{Item: "/{{ key }}", NotFound: "gone"}),
	} {
		_, err := f.Reader(query)
		wantError(t, err, want)
	}
}

func TestTraits(t *testing.T) {
	for request, want := range map[spec]source.Traits{
		{Path: "/now?now={{ 'now' }}"}:                      {},
		{Path: "/?d={{ business_date }}"}:                   {Timed: true, Dated: true},
		{Items: "filter(body, date(.due) < now)"}:           {Timed: true},
		{Item: "/{{ key }}"}:                                {Finds: true},
		{Path: "/?c={{ cursor }}", Cursor: "headers.token"}: {Incremental: true},
	} {
		if got := answering(t, "[]").reader(queryOf(request)).Traits(); got != want {
			t.Errorf("%+v has %+v", request, got)
		}
	}
}

func TestABadItemSpoilsOnlyItself(t *testing.T) {
	query := queryOf(spec{Deleted: "item.gone", Hidden: "item.locked"})
	query.Key = "a.id"
	r := answering(t, "\ufeff"+`[{"a":{"id":123456789012345678901234567890}}, {"a":{"id":9007199254740993}}, {"a":{}}, 7,
		{"a":{"id":"x"}}, {"a":{"id":"x"}}, {"a.id":"g","gone":true},
		{"a.id":"h","gone":true,"locked":true}, {"a.id":"odd","gone":1}]`).reader(query)
	readAll(t, r, askSince("")).want(t, "123456789012345678901234567890 9007199254740993 ! ! x x! g:deleted h:hidden odd!")
}

func TestAReplyThatCannotBeUsedIsNoEmptyListing(t *testing.T) {
	for want, body := range map[string]string{
		"not JSON":            "<html>Sign in, " + token,
		"gave nil":            `{"other":[]}`,
		"larger than 16 MiB":  `{"list":["` + strings.Repeat("x", maxPageBytes) + `"]}`,
		"request.check: does": `{"list":[],"ok":false}`,
	} {
		r := answering(t, body).reader(queryOf(spec{Items: "body.list", Check: "body.ok != false"}))
		wantError(t, readAll(t, r, askSince("")).err, want)
	}
	failed := answering(t, `{"list":[],"code":500,"msg":"no database"}`)
	wantError(t, readAll(t, failed.reader(queryOf(spec{Items: "body.list"})), askSince("")).err, "reports a failure")
	data := answering(t, `{"list":[{"id":1}],"ok":false}`)
	readAll(t, data.reader(queryOf(spec{Items: "body.list", Check: "body != nil"})), askSince("")).want(t, "1")
	large := answering(t, `[{"id":1,"text":"`+strings.Repeat("x", 12<<20)+`"}]`)
	readAll(t, large.reader(queryOf(spec{})), askSince("")).want(t, "1")
}

func TestEachFormOfNext(t *testing.T) {
	f := at(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/items" || r.FormValue("tenant") != "t" {
			http.NotFound(w, r)
			return
		}
		page := r.FormValue("page")
		if page == "" {
			w.Header().Set("X-NEXT-page", "2")
			w.Header().Add("Link", `<?a=1,2>; title="a, <b>; rel=next"; rel=prev, <items?page=2>; rel="last NEXT"`)
		}
		write(w, []object{{"id": "p" + page}})
	})+"/api/?tenant=t")
	nexts := []string{"links.next", `withQuery(url, "page", headers["x-Next-PAGE"])`}
	for _, link := range []string{"/items?page=2", "/api/items?page=2", "?page=2", "items?page=2"} {
		nexts = append(nexts, fmt.Sprintf(`"x-next-page" in headers ? %q : nil`, link))
	}
	for _, next := range nexts {
		readAll(t, f.reader(queryOf(spec{Next: next})), askSince("")).want(t, "p p2")
	}
}

func TestPagesThatGoRoundAreAnError(t *testing.T) {
	f := at(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("page"))
		write(w, []object{{"id": page}})
	}))
	for next, want := range map[string]string{
		`url`: "read already",
		`withQuery(url, "page", body[0].id % 5 + 1)`: "read already",
		`withQuery(url, "pgae", url)`:                "same reply",
		`2`:                                          "withQuery",
	} {
		wantError(t, readAll(t, f.reader(queryOf(spec{Next: next})), askSince("")).err, want)
	}
}

func TestCredentialsStayWithTheirHost(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("another port was asked") })
	own := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if to := map[string]string{"/away": other, "/moved": "/items", "/loop": "/loop"}[r.URL.Path]; to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		} else if r.Header.Get("Authorization") == "Bearer "+token {
			write(w, []object{{"id": 1}})
		}
	})
	f := at(t, own)
	readAll(t, f.reader(queryOf(spec{Path: "/moved"})), askSince("")).want(t, "1")
	for request, want := range map[spec]string{
		{Path: "/away"}:              "credentials go only to",
		{Path: "/loop"}:              "more than 5 times",
		{Next: strconv.Quote(other)}: "credentials go only to",
		{Next: strconv.Quote(strings.TrimPrefix(other, "http:"))}:       "credentials go only to",
		{Next: strconv.Quote(strings.Replace(own, "http", "https", 1))}: "credentials go only to",
	} {
		wantError(t, readAll(t, f.reader(queryOf(request)), askSince("")).err, want)
	}
}

func TestASecretInALinkIsSentButNotStored(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.FormValue("api_key") != "s3cr3t-key":
			w.WriteHeader(http.StatusUnauthorized)
		case r.FormValue("echo") == token:
			write(w, object{"list": []object{{"id": 2}}})
		default:
			write(w, object{"list": []object{{"id": 1}}, "next": r.RequestURI + "&echo=" + url.QueryEscape(token)})
		}
	})
	withKey := at(t, address+"?api_key=s3cr3t-key").reader(queryOf(spec{Items: "body.list", Next: "body.next"}))
	readAll(t, withKey, askSince("")).want(t, "1 2")
}

func TestOnlyThrottlingIsWaitedOut(t *testing.T) {
	for _, c := range []struct {
		status int
		header http.Header
		waits  []time.Duration
	}{
		{429, http.Header{"Retry-After": {"7"}}, []time.Duration{7 * time.Second}},
		{429, nil, []time.Duration{time.Minute}},
		{503, nil, []time.Duration{time.Second}},
		{403, http.Header{"Retry-After": {"0"}}, []time.Duration{time.Second}},
		{403, http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {"30"}}, []time.Duration{30 * time.Second}},
		{403, http.Header{"X-Ratelimit-Remaining": {"9"}}, nil},
		{429, http.Header{"Ratelimit-Remaining": {"0"}, "Ratelimit-Reset": {"20"}}, []time.Duration{20 * time.Second}},
		{429, http.Header{"X-Ogw-Ratelimit-Reset": {"52"}}, []time.Duration{52 * time.Second}},
		{500, http.Header{"Retry-After": {"7"}}, nil},
	} {
		calls := 0
		f := at(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if calls++; calls == 1 {
				for name, values := range c.header {
					w.Header()[name] = values
				}
				w.WriteHeader(c.status)
			}
			fmt.Fprint(w, "[]")
		}))
		if p := readAll(t, f.reader(queryOf(spec{})), askSince("")); !slices.Equal(f.waits, c.waits) || (p.err == nil) != (c.waits != nil) {
			t.Errorf("%v: waited %v, and then %v", c, f.waits, p.err)
		}
	}
}

func TestThrottlingEndsWithTheDeadline(t *testing.T) {
	until := time.Now().Add(30 * time.Minute).UTC()
	f := at(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", until.Format(http.TimeFormat))
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	r := f.reader(queryOf(spec{}))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err := r.Page(ctx, askSince(""), "")
	if wantError(t, err, "until "+until.Format(time.RFC3339)); f.waits != nil {
		t.Error("waited", f.waits)
	}
	wantError(t, readAll(t, r, askSince("")).err, "throttling")
}

func TestASlowReplyTimesOut(t *testing.T) {
	query := queryOf(spec{})
	query.Timeout = time.Millisecond
	f := at(t, serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	wantError(t, readAll(t, f.reader(query), askSince("")).err, "timed out")
}

func TestFind(t *testing.T) {
	f := at(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		key, _ := url.PathUnescape(strings.TrimPrefix(r.RequestURI, "/items/"))
		if key == "/items" {
			write(w, object{"ok": true, "list": []object{{"id": "other"}}})
		} else if status, err := strconv.Atoi(key); err == nil {
			w.WriteHeader(status)
		} else if key == "none" {
			write(w, object{"ok": true})
		} else {
			write(w, object{"ok": true, "data": object{"id": strings.Replace(key, "old", "new", 1)}})
		}
	}))
	r := f.reader(queryOf(spec{Items: "body.list", Item: "/items/{{ key }}", ItemObject: "body.data", Check: "body.ok"}))
	wantFound(t, r, "a/b?c #d", "404:deleted", "410:deleted", "403:hidden", "401:hidden", "none:deleted", "old:deleted")
	for key, want := range map[string]string{"500": "HTTP 500", "..": "another path"} {
		_, err := r.Find(t.Context(), askSince(""), key)
		wantError(t, err, want)
	}
	if _, err := f.reader(queryOf(spec{})).Find(t.Context(), askSince(""), "a"); !errors.Is(err, source.ErrCannotFind) {
		t.Error(err)
	}
}

func TestSinceAndCursorGoFromPassToPass(t *testing.T) {
	type step struct{ body, asked string }
	for name, steps := range map[string][]step{
		"times": {
			{`[]`, ""},
			{`[{"id":1,"at":"2026-03-01T18:00:00.500+0800"},{"id":2,"at":"2026-03-01T09:00:00Z"},{"id":3,"at":null}]`, ""},
			{`[]`, "since=2026-03-01T09:55:00Z"},
			{`[{"id":2,"at":"2026-03-01T09:56:00Z"}]`, "since=2026-03-01T09:55:00Z"},
			{`[{"id":1,"at":"2099-01-01T00:00:00Z"}]`, "since=2026-03-01T09:55:00Z"},
			{`[]`, "since=2026-03-01T11:55:00Z"},
		},
		"numbers": {
			{`[{"id":1,"at":99999999999999999999},{"id":2,"at":100000000000000000001}]`, ""},
			{`[]`, ""}, // any lower number may still be committed
			{`[]`, ""},
		},
		"seconds": {
			{`[{"id":1,"at":1772359200}]`, ""},
			{`[{"id":2,"at":4102444800}]`, "since=1772358899"},
			{`[]`, "since=1772366099"},
		},
		"cursors": {
			{`[{"id":1,"at":null,"sync":"a&b"}]`, ""},
			{`[]`, "cursor=a&b"},
			{`[{"id":1,"at":null,"sync":"` + token + `"}]`, "cursor=a&b"},
			{`[]`, "cursor=" + token},
		},
	} {
		query, since := queryOf(spec{Path: "/?since={{ since }}&cursor={{ cursor }}", Cursor: "first(body)?.sync"}), ""
		query.Changes, query.Lookback = &source.ChangesSpec{Column: "at"}, 5*time.Minute
		for i, step := range steps {
			p := readAll(t, at(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
				if asked, _ := url.QueryUnescape(r.URL.RawQuery); asked != step.asked {
					t.Errorf("%s, pass %d: asked for %s", name, i, asked)
				}
				fmt.Fprint(w, step.body)
			})).reader(query), askSince(since))
			if since = p.since; p.err != nil || slices.ContainsFunc(p.items, func(i source.Item) bool { return i.Err != nil }) {
				t.Fatal(p)
			}
		}
	}
}

func TestANumberThatHasStoodIsReadFrom(t *testing.T) {
	const number, below = "100000000000000000001", "100000000000000000000"
	for _, saved := range []string{
		`{"number":` + number + `}`, // as release 1.0.0 saved it
		`{"number":` + number + `,"trail":{"marks":[{"number":` + number + `,"at":"2026-03-01T11:00:00Z"}]}}`,
	} {
		query, asked := queryOf(spec{Path: "/?since={{ since }}"}), ""
		query.Changes, query.Lookback = &source.ChangesSpec{Column: "at"}, 5*time.Minute
		r := at(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			asked = r.FormValue("since")
			fmt.Fprint(w, `[]`)
		})).reader(query)
		if p := readAll(t, r, askSince(readAll(t, r, askSince(saved)).since)); p.err != nil || asked != below {
			t.Errorf("after %s it asked for %q: %v", saved, asked, p.err)
		}
	}
}

func TestAChangeThatCannotBeReadIsTheItemsError(t *testing.T) {
	query := queryOf(spec{Path: "/?since={{ since }}"})
	query.Changes = &source.ChangesSpec{Column: "at"}
	r := answering(t, `[{"id":1},{"id":2,"at":"2026-03-01 09:00"},{"id":3,"at":7}]`).reader(query)
	if p := readAll(t, r, askSince("")).want(t, "1! 2! 3"); p.items[2].Version != "7" {
		t.Error(p.items[2])
	}
}

func TestEachItemIsInOneShard(t *testing.T) {
	f := answering(t, `[{"id":1},{"id":2},{"id":3},{"id":4},{"id":5},{}]`)
	for path, want := range map[string]int{"/": 6, "/?shard={{ shard }}": 18} {
		count, ask := 0, askSince("")
		for ask.Shards = 3; ask.Shard < 3; ask.Shard++ {
			count += len(readAll(t, f.reader(queryOf(spec{Path: path})), ask).items)
		}
		if count != want {
			t.Errorf("%s gave %d items", path, count)
		}
	}
}
