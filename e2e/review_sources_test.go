//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

// The services' paging and faults are tested in internal/connector/source/http. This tests the files' rules and messages.
func TestSourceExamplesApplyAndDoWhatTheySay(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		s.env = append(s.env, "DULY_SECRET_JIRA=jira-token", "DULY_SECRET_GITHUB=github-token", "DULY_SECRET_CONFLUENCE=confluence-token")
		n := s.start()
		var version atomic.Int64
		services := httptest.NewServer(sourceExampleServices(&version))
		defer services.Close()
		for _, name := range []string{"jira", "github", "confluence"} {
			// Saving calls no service, and the files have no schedule. Only the second version is ever run.
			n.applyExample("sources/" + name + ".yaml")
			n.applyExample("sources/"+name+".yaml", "url: https://example.atlassian.net", "url: "+services.URL,
				"url: https://api.github.com", "url: "+services.URL)
		}
		run := func(scans ...string) {
			for _, scan := range scans {
				n.duly("scan", "run", scan, "--wait")
			}
			eventually(t, "the digests", func() bool { return n.taskIDs("state=scheduled,running") == nil })
		}
		run("jira-overdue", "github-overdue", "confluence-changes")
		version.Add(1)
		run("jira-overdue", "github-overdue", "confluence-changes")
		run("confluence-changes")

		const changed = "Changes in DOCS\n- Travel: changed\n  https://example.atlassian.net/wiki/spaces/DOCS/pages/7"
		for person, want := range map[string]string{
			"account-1": "Overdue issues\n- OPS-1 Renew, due 2020-01-01\n  https://example.atlassian.net/browse/OPS-1",
			"octo":      "Issues past their milestone\n- #5 Crash (v1)\n  https://github.com/example/app/issues/5",
			"ada":       changed, "lin": changed,
		} {
			equal(t, "the inbox of "+person, each(n.inbox(person, ""), func(m wire.InboxMessage) string {
				return m.Title + "\n" + m.Body
			}), []string{want})
		}
	})
}

// sourceExampleServices has one item of each service. Only the page changes, with its version.
func sourceExampleServices(version *atomic.Int64) http.Handler {
	const jira = `{"id": "1", "key": "OPS-1", "fields": {"summary": "Renew", "status": {"statusCategory": {"key": "new"}},
		"assignee": {"accountId": "account-1"}, "duedate": "2020-01-01", "updated": "2020-01-01T09:00:00.000+0800"}}`
	const github = `{"number": 5, "title": "Crash", "state": "open", "updated_at": "2020-01-01T09:00:00Z", "assignee": {"login": "octo"},
		"milestone": {"title": "v1", "due_on": "2020-01-01T08:00:00Z"}, "html_url": "https://github.com/example/app/issues/5"}`
	const page = `{"id": "7", "status": "current", "title": "Travel", "version": {"number": VERSION,
		"createdAt": "2020-01-0VERSIONT09:00:00.000Z"},
		"body": {"storage": {"value": "<p>Draft VERSION</p>"}}, "_links": {"webui": "/spaces/DOCS/pages/7"}}`
	mux := http.NewServeMux()
	for path, body := range map[string]string{
		"/rest/api/3/search/jql":          `{"isLast": true, "issues": [` + jira + "]}",
		"/rest/api/3/issue/1":             jira,
		"/repos/example/app/issues":       "[" + github + "]",
		"/repos/example/app/issues/5":     github,
		"/wiki/api/v2/spaces/98304/pages": `{"_links": {}, "results": [` + page + "]}",
		"/wiki/api/v2/pages/7":            page,
	} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, strings.ReplaceAll(body, "VERSION", fmt.Sprint(version.Load()+1)))
		})
	}
	return mux
}
