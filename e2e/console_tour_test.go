package e2e

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/internal/web/browsertest"
	"github.com/duly-scheduler/duly/wire"
)

// markup would come alive in an element, an attribute, a text area or a script.
const markup = `"'></textarea></title></script><img class=alive src=x><i data-alive>&amp;`

const markupDefinitions = `
{kind: Target, name: t1, type: http, url: HOOK/refuse, guard: {url: HOOK/guard}, then: [{target: t2, payload: MARKUP}]}
---
{kind: Target, name: t2, type: http, url: HOOK/accept}
---
{kind: Schedule, name: s1, cron: "0 9 * * 1-5", zone: UTC, target: t2, payload: {n: MARKUP}}
---
{kind: Parameter, name: p1, type: text, description: MARKUP, values: {default: MARKUP, MARKUP: MARKUP}}
---
{kind: Contact, name: c1, zone: UTC, language: zh}
---
{kind: Policy, name: p2, via: inbox, title: MARKUP, body: MARKUP, steps: [{before: 1d}, {before: 2h, via: t1}, {before: 1h}]}
---
{kind: Calendar, name: c2, holidays: ["2030-01-01"]}
---
{kind: Source, name: s2, type: http, url: HOOK, zone: UTC}
---
{kind: Model, name: m1, url: HOOK/model, model: MARKUP}
---
kind: Scan
name: s3
source: s2
request: {path: /items, items: body.items}
key: id
when: item.n > 0
level: item.id
enrich: {model: m1, prompt: MARKUP, fields: {a: text}}
action: {target: t2, payload: {n: "{{ item.id }}"}}
---
{kind: Alert, name: default, via: t2, owner: MARKUP}
`

// startMarkupSite has markup wherever a user, a receiver, a source or a model can put text, and no English words besides.
func startMarkupSite(t *testing.T) *node {
	fill := strings.NewReplacer("MARKUP", strconv.Quote(markup)).Replace // json.Marshal would defuse it
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		body, known := map[string]string{
			"/guard": `{"proceed": true, "reason": MARKUP}`, "/accept": `{"n": MARKUP}`,
			"/items":                  `{"items": [{"id": MARKUP, "n": 1, MARKUP: MARKUP}, {"id": "2", "n": MARKUP}]}`,
			"/model/chat/completions": `{"choices": [{"message": {"content": ` + strconv.Quote(fill(`{"a": MARKUP}`)) + `}}]}`,
		}[r.URL.Path]
		if !known {
			w.WriteHeader(http.StatusUnprocessableEntity)
			body = markup
		}
		_, _ = io.WriteString(w, fill(body))
	}))
	t.Cleanup(hook.Close)
	s := newSite(t, storetest.SQLite)
	n := s.start()
	s.write("duly.yaml", fill(strings.ReplaceAll(markupDefinitions, "HOOK", hook.URL)))
	n.duly("apply", "-f", "duly.yaml")
	n.call(http.StatusOK, "PUT /v1/parameters/p1",
		fill(`{"type": "text", "description": MARKUP, "values": {"default": "1", MARKUP: MARKUP}}`))
	for id, target := range map[string]string{markup: "t1", "1" + markup: "t2"} {
		n.add(id, target, "0s", fill(`"payload": {MARKUP: MARKUP}, "labels": {"k": MARKUP}`))
	}
	n.add("2"+markup, "t2", "1h", fill(`"payload": MARKUP, "labels": {"k": MARKUP}`))
	n.duly("reminder", "set", markup, "--policy", "p2", "--to", "c1", "--title", markup, "--due",
		time.Now().Add(3*time.Hour).Format(time.RFC3339), "--data", fill(`{"n": MARKUP}`))
	n.duly("schedule", "run", "s1")
	n.call(http.StatusCreated, "POST /v1/scans/s3/run", "{}")
	eventually(t, "the work to end, and the alerts to fire", func() bool {
		ledger := decode[wire.Ledger](n.get("/v1/ledger"))
		return ledger.Open == 0 && len(decode[wire.Status](n.get("/v1/status")).Alerts) >= 2
	})
	return n
}

var (
	// notProse is what stays as it is in Chinese: names, commands, and what an expression says is wrong.
	notProse = regexp.MustCompile(`^(Duly|English|Excel|Unix|Spring|Quartz|Kafka|Redis|Slack|Twilio)$|duly [ -~]+|^when: .*|` +
		regexp.QuoteMeta(markup))
	prose = regexp.MustCompile(`[A-Za-z]{2,} [a-z]{2,}|^[A-Z][a-z]{2,}$`)
)

func TestEveryPageKeepsTextAsTextAndSpeaksChineseOnAPhone(t *testing.T) {
	t.Parallel()
	n := startMarkupSite(t)
	b := openTab(t, n.url)
	b.signInAs(n.caller, wire.Admin)
	b.Do(browsertest.Phone())
	b.holds(`document.cookie = "duly_language=zh; path=/"`)
	query := url.QueryEscape(markup)
	pages := b.tour(2, "/", "/task?id="+query, "/task?id=1"+query, "/task/edit?id=2"+query, "/search?q="+query, "/tasks?label=k:"+query,
		"/scans/s3/explain?key="+query)

	shown := map[string]bool{}
	for _, page := range pages {
		shown[shapeOf(page.Place)] = shown[shapeOf(page.Place)] || strings.Contains(page.Text, "<img class=alive")
		for _, text := range page.English {
			if prose.MatchString(notProse.ReplaceAllString(text, "")) {
				t.Errorf("%s says in English: %s", page.Place, text)
			}
		}
	}
	for _, shape := range strings.Fields(`/ /tasks /task /task/edit /search /attention /reminders /reminder /parameters /contacts/NAME
		/alerts
		/schedules/NAME /scans/NAME /policies/NAME /policies/NAME/edit /parameters/NAME/versions /targets/NAME/edit /models/NAME`) {
		if !shown[shape] {
			t.Errorf("no page like %s showed the markup, so it was not put to the test", shape)
		}
	}
}

func TestEachRoleIsOfferedAndAllowedOnlyItsOwn(t *testing.T) {
	t.Parallel()
	demo := startDemo(t)
	b := openTab(t, demo.url)
	offers := map[wire.Role]map[string]post{}
	const (
		producing = `/new/task /reminder/cancel /reminder/done /reminder/snooze /reminders/import /task/cancel /task/edit /task/retry ` +
			`/task/run /tasks/import `
		editing = `/contacts/NAME/delete /contacts/NAME/edit /new/calendars /new/contacts /new/policies /parameters/NAME
			/parameters/NAME/edit
			/policies/NAME/delete /policies/NAME/edit `
		operating = `/alerts/NAME/acknowledge /alerts/NAME/pause /alerts/NAME/test /replay /scans/NAME/run /schedules/NAME/pause
			/schedules/NAME/run
			/targets/NAME /targets/NAME/pause`
	)
	duties := map[wire.Role]string{wire.Operator: producing + editing + operating, wire.Editor: editing, wire.Producer: producing}
	for _, role := range []wire.Role{wire.Admin, wire.Operator, wire.Editor, wire.Producer, wire.Viewer} {
		b.signInAs(demo.caller, role)
		offers[role] = map[string]post{}
		for _, page := range b.tour(1, "/", "/task?id=booking-6", "/reminder?id=coupon-88", "/scans/page-watch", "/parameters") {
			for _, p := range page.Posts {
				offers[role][shapeOf(p.Place)] = p
			}
		}
		if role != wire.Admin {
			equal(t, "the forms of a "+string(role), slices.Sorted(maps.Keys(offers[role])),
				slices.Sorted(strings.FieldsSeq("/account "+duties[role])))
		}
		for shape, p := range offers[wire.Admin] {
			if _, offered := offers[role][shape]; offered {
				continue
			}
			sending := fmt.Sprintf(`fetch(%q, {method: "POST", body: new URLSearchParams(%q)}).then((r) => r.status)`, p.Place, p.Form)
			if status := browsertest.Get(b.Browser,
				chromedp.Evaluate[int](sending, chromedp.EvalAwaitPromise)); status != http.StatusForbidden {
				t.Errorf("a %s who sends the admin's form to %s gets %d", role, p.Place, status)
			}
		}
	}
}
