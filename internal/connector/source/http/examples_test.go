package http

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/manifest"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

// example is a file of examples/sources, with only its host changed to a fake's.
type example struct {
	*fixture
	read source.Reader
	when string
}

func loadExample(t *testing.T, name string, fake http.HandlerFunc) example {
	t.Setenv("DULY_SECRET_"+strings.ToUpper(name), token)
	set, err := manifest.Load("../../../../examples/sources/" + name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	var settings object
	var scan struct {
		source.Query
		When string
	}
	if json.Unmarshal(set.Documents()[0], &settings) != nil || json.Unmarshal(set.Documents()[1], &scan) != nil {
		t.Fatal("the file is not a source and a scan")
	}
	address, _ := url.Parse(settings["url"].(string))
	settings["url"] = serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.Header.Get("Authorization"), " "+token) {
			t.Error("no credentials came with", r.URL)
		}
		fake(w, r)
	}) + address.Path
	delete(settings, "kind")
	delete(settings, "name")
	scan.Lookback, _ = timeparse.Duration(scan.Changes.Lookback)
	f := open(t, settings)
	return example{f, f.reader(scan.Query), scan.When}
}

func (e example) wantMatches(p pass, want ...string) {
	e.t.Helper()
	when, err := expr.Compile(e.when, []string{"item", "now", "business_date", "today"})
	if err != nil {
		e.t.Fatal(err)
	}
	for _, item := range p.items {
		if holds, err := when.Holds(extended(askSince("").Vars, expr.Vars{"item": item.Fields})); err != nil ||
			holds != slices.Contains(want, item.Key) {
			e.t.Errorf("when is %v, %v for %s", holds, err, item.Key)
		}
	}
}

// twoFrom is a page that is shorter than was asked for.
func twoFrom(all []object, from string) (page []object, next int) {
	first, _ := strconv.Atoi(from)
	page = append([]object{}, all[first:min(first+2, len(all))]...)
	if first+2 < len(all) {
		next = first + 2
	}
	return page, next
}

func TestJira(t *testing.T) {
	const layout = "2006-01-02T15:04:05.000-0700"
	issue := func(id, category string, due any, age time.Duration) object {
		return object{"id": id, "key": "OPS-" + id, "fields": object{
			"status": object{"statusCategory": object{"key": category}}, "assignee": object{"accountId": "ada"},
			"duedate": due, "updated": start.Add(-age).In(time.FixedZone("", 8*3600)).Format(layout),
		}}
	}
	issues := []object{issue("1", "new", "2026-02-01", 9*time.Hour), issue("2", "new", nil, 8*time.Hour),
		issue("3", "done", "2026-02-01", 7*time.Hour), issue("4", "new", "2026-03-01", 6*time.Hour)}
	expired := false
	jql := regexp.MustCompile(`^project = OPS AND (?:statusCategory != Done|updated >= (\d+)) ORDER BY key$`)
	e := loadExample(t, "jira", func(w http.ResponseWriter, r *http.Request) {
		if expired {
			w.Header().Set("X-Seraph-LoginReason", "AUTHENTICATED_FAILED")
		}
		asked := jql.FindStringSubmatch(r.FormValue("jql"))
		switch {
		case r.URL.Path == "/rest/api/3/issue/1" && !expired:
			write(w, issues[0])
		case r.URL.Path != "/rest/api/3/search/jql":
			http.NotFound(w, r)
		case asked == nil || !strings.Contains(r.FormValue("fields"), "updated") || len(r.Form["nextPageToken"]) > 1:
			w.WriteHeader(http.StatusBadRequest)
		default:
			page, next := twoFrom(slices.DeleteFunc(slices.Clone(issues), func(issue object) bool {
				updated, _ := time.Parse(layout, issue["fields"].(object)["updated"].(string))
				since, _ := strconv.ParseInt(asked[1], 10, 64)
				return expired || updated.UnixMilli() < since || (since == 0 && strings.Contains(fmt.Sprint(issue), "done"))
			}), strings.TrimPrefix(r.FormValue("nextPageToken"), "a+/=&"))
			body := object{"issues": page, "isLast": next == 0}
			if next > 0 {
				body["nextPageToken"] = fmt.Sprint("a+/=&", next)
			}
			write(w, body)
		}
	})
	full := readAll(t, e.read, askSince("")).want(t, "1 2 4")
	e.wantMatches(full, "1")
	wantFound(t, e.read, "1", "9:hidden")

	issues[0] = issue("1", "done", "2026-02-01", 6*time.Hour)
	e.wantMatches(readAll(t, e.read, askSince(full.since)).want(t, "1 4"))

	expired = true
	wantError(t, readAll(t, e.read, askSince("")).err, "failed sign-in")
	_, err := e.read.Find(t.Context(), askSince(""), "1")
	wantError(t, err, "failed sign-in")
}

func TestGitHub(t *testing.T) {
	issues := []object{
		{"number": 5, "state": "open", "updated_at": "2026-03-01T11:00:00Z", "assignee": object{"login": "ada"}, "milestone": nil},
		{"number": 4, "state": "open", "updated_at": "2026-03-01T10:00:00Z", "assignee": nil},
		{"number": 3, "state": "open", "updated_at": "2026-03-01T09:00:00Z", "pull_request": object{}},
		{"number": 2, "state": "open", "updated_at": "2026-03-01T08:00:00Z", "pull_request": object{}},
		{
			"number": 1, "state": "open", "updated_at": "2026-03-01T07:00:00Z", "assignee": object{"login": "ada"},
			"milestone": object{"due_on": "2026-02-01T08:00:00Z"},
		},
	}
	calls := 0
	e := loadExample(t, "github", func(w http.ResponseWriter, r *http.Request) {
		_, badSince := time.Parse("2006-01-02T15:04:05Z", r.FormValue("since"))
		switch calls++; {
		case calls%3 == 0:
			w.Header().Set("x-ratelimit-remaining", "0")
			w.Header().Set("x-ratelimit-reset", fmt.Sprint(time.Now().Add(10*time.Minute).Unix()))
			w.WriteHeader(http.StatusForbidden)
		case strings.HasPrefix(r.URL.Path, "/repos/example/app/"): // as after a renaming
			http.Redirect(w, r, strings.Replace(r.RequestURI, "/repos/example/app", "/repositories/7", 1), http.StatusMovedPermanently)
		case r.URL.Path == "/repositories/7/issues/1":
			write(w, issues[4])
		case r.URL.Path == "/repositories/7/issues/8":
			w.WriteHeader(http.StatusGone)
		case r.URL.Path != "/repositories/7/issues":
			http.NotFound(w, r)
		case (r.Form.Has("since") && badSince != nil) || r.Form.Has("page") || r.FormValue("state") != "all":
			w.WriteHeader(http.StatusUnprocessableEntity)
		default:
			page, next := twoFrom(slices.DeleteFunc(slices.Clone(issues), func(issue object) bool {
				return issue["updated_at"].(string) <= r.FormValue("since")
			}), r.FormValue("after"))
			if r.Form.Set("after", fmt.Sprint(next)); next > 0 {
				w.Header().Set("Link",
					fmt.Sprintf(`<http://%s/first>; rel="first", <http://%[1]s%s?%s>; rel="next"`, r.Host, r.URL.Path, r.Form.Encode()))
			}
			write(w, page)
		}
	})
	full := readAll(t, e.read, askSince("")).want(t, "5 4 1")
	if len(e.waits) != 1 || e.waits[0] < 9*time.Minute {
		t.Error("waited", e.waits)
	}
	e.wantMatches(full, "1")
	readAll(t, e.read, askSince(full.since)).want(t, "5")
	wantFound(t, e.read, "1", "8:deleted", "9:hidden")
}

func TestConfluence(t *testing.T) {
	page := func(id, status, at string) object {
		return object{"id": id, "status": status, "version": object{"number": 3, "createdAt": at + "T01:00:00.000Z"}}
	}
	pages := []object{page("1", "current", "2026-01-01"), page("2", "current", "2026-02-20"), page("3", "archived", "2026-02-01")}
	e := loadExample(t, "confluence", func(w http.ResponseWriter, r *http.Request) {
		switch sort := r.FormValue("sort"); {
		case strings.HasPrefix(r.URL.Path, "/wiki/rest/api/content/"):
			w.WriteHeader(http.StatusGone)
		case r.URL.Path == "/wiki/api/v2/pages/1":
			write(w, pages[0])
		case r.URL.Path == "/wiki/api/v2/pages/8" && slices.Contains(r.Form["status"], "trashed"):
			write(w, page("8", "trashed", "2026-01-01"))
		case r.URL.Path != "/wiki/api/v2/spaces/98304/pages":
			http.NotFound(w, r)
		case sort != "id" && sort != "-modified-date":
			w.WriteHeader(http.StatusBadRequest)
		default:
			results, next := twoFrom(map[string][]object{"id": pages, "-modified-date": {pages[1], pages[2], pages[0]}}[sort],
				r.FormValue("cursor"))
			links := object{"base": "http://" + r.Host + "/wiki"}
			if r.Form.Set("cursor", fmt.Sprint(next)); next > 0 {
				links["next"] = r.URL.Path + "?" + r.Form.Encode()
			}
			write(w, object{"results": results, "_links": links})
		}
	})
	full := readAll(t, e.read, askSince("")).want(t, "1 2 3")
	readAll(t, e.read, askSince(full.since)).want(t, "2 3")
	wantFound(t, e.read, "1", "8:deleted", "9:hidden")
}
