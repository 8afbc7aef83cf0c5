package http

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
)

// answerWith writes "STATUS BODY".
func answerWith(w http.ResponseWriter, text string) {
	var status int
	_, _ = fmt.Sscan(text, &status)
	w.Header().Set("Content-Type", "application/json")
	if strings.Contains(text, "<html>") {
		w.Header().Set("Content-Type", "text/html")
	}
	w.WriteHeader(status)
	fmt.Fprint(w, text[len("200"):])
}

func TestOneStatusOnOneItemProvesNothing(t *testing.T) {
	const (
		present   = `200 {"data":{"id":"a"}}`
		both      = `200 {"list":[{"id":"a"},{"id":"b"}]}`
		other     = `200 {"list":[{"id":"b"}]}`
		endless   = `200 {"list":[{"id":"b"}],"more":true}`
		empty     = `200 {"list":[]}`
		well      = `200 {"data":{"id":"b"}}`
		firewall  = "403 <html>Request blocked"
		spent     = `400 {"code":99991663,"msg":"Invalid access token"}`
		inDoubt   = "doubt"
		secondary = `403 {"message":"You have exceeded a secondary rate limit."}`
	)
	for name, c := range map[string]struct {
		// item has the answers about a, in order, and witness that about b.
		item             []string
		listing, witness string
		unlisted         bool
		want             string
	}{
		"a bare 403 for everything":        {[]string{"403"}, "403", "403", false, inDoubt},
		"a bare 403 that passes":           {[]string{"403", present}, other, well, false, "a"},
		"GitHub's secondary limit":         {[]string{secondary, present}, secondary, secondary, false, "a"},
		"Feishu's limit":                   {[]string{`400 {"code":99991400}`, present}, spent, spent, false, "a"},
		"a retired path, item listed":      {[]string{"410"}, both, "410", false, inDoubt},
		"a retired path, item not listed":  {[]string{"410"}, other, "410", true, inDoubt},
		"an expired token":                 {[]string{"401"}, "401", "401", true, inDoubt},
		"Feishu's expired token":           {[]string{spent}, spent, spent, false, inDoubt},
		"a failure under 200":              {[]string{`200 {"code":7}`}, other, `200 {"code":7}`, false, inDoubt},
		"a token that finds nothing":       {[]string{"404"}, empty, "404", false, inDoubt},
		"a token that may only list":       {[]string{"403"}, other, "403", true, inDoubt},
		"a sign-in page":                   {[]string{"200 <html>"}, both, well, false, inDoubt},
		"a firewall against a listed item": {[]string{firewall}, both, well, false, inDoubt},
		"a firewall, and a long listing":   {[]string{firewall}, endless, well, false, inDoubt},
		"answers that differ":              {[]string{"403", "410"}, other, well, false, inDoubt},

		"hidden":                        {[]string{"403"}, endless, well, false, "a:hidden"},
		"deleted":                       {[]string{"410"}, other, well, false, "a:deleted"},
		"not found":                     {[]string{"404"}, other, well, false, "a:deleted"},
		"marked in the listing":         {[]string{"410"}, `200 {"list":[{"id":"a","gone":true}]}`, "404", false, "a:deleted"},
		"a web page, and a full pass":   {[]string{"404 <html>"}, endless, well, true, "a:deleted"},
		"closed with a 400":             {[]string{`400 {"code":131006}`}, other, well, false, "a:hidden"},
		"closed with a 401":             {[]string{"401"}, other, well, false, "a:hidden"},
		"an empty listing, as accepted": {[]string{"404"}, empty, "404", true, "a:deleted"},
	} {
		asked, pages := 0, 0
		f := at(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case "/items":
				pages++
				answerWith(w, strings.Replace(c.listing, "true}", fmt.Sprintf(`true,"page":%d}`, pages), 1))
			case "/items/a":
				answerWith(w, c.item[min(asked, len(c.item)-1)])
				asked++
			default:
				answerWith(w, c.witness)
			}
		}))
		r := f.reader(queryOf(spec{
			Items: "body.list", Next: `body.more == true ? withQuery(url, "after", body.page) : nil`, Deleted: "item.gone",
			Item: "/items/{{ key }}", ItemObject: "body.data",
		}))
		ask := askSince("")
		ask.Unlisted = c.unlisted
		item, err := r.Find(t.Context(), ask, "a")
		got := label(item)
		if errors.Is(err, source.ErrInDoubt) {
			got = inDoubt
		}
		if got != c.want {
			t.Errorf("%s: %s, %v; want %s", name, got, err, c.want)
		}
	}
}

func TestARateLimitIsWaitedForOrHandedToTheSender(t *testing.T) {
	calls := 0
	f := at(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Ratelimit-Remaining", "4000")
		w.Header().Set("X-Ratelimit-Reset", "3000")
		if calls++; calls < 3 {
			answerWith(w, `403 {"message":"You have exceeded a secondary rate limit."}`)
		} else {
			write(w, object{"id": "a"})
		}
	}))
	r, ask := f.reader(queryOf(spec{Item: "/items/{{ key }}"})), askSince("")
	ask.NoWait = true
	for range 3 {
		_, err := r.Find(t.Context(), ask, "a")
		if _, is := errors.AsType[source.Throttled](err); !is || calls != 1 || f.waits != nil {
			t.Fatalf("%v after %d requests and the waits %v", err, calls, f.waits)
		}
	}
	if wantFound(t, r, "a"); !slices.Equal(f.waits, []time.Duration{time.Minute}) {
		t.Error("waited", f.waits)
	}
}
