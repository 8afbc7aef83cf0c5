package console_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestAScanIsReadInPreviewAndGoesLive(t *testing.T) {
	const markup = `"><script>x</script>`
	s := start(t)
	var days atomic.Int64
	outside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/pages" {
			fmt.Fprintf(w, `{"choices": [{"finish_reason": "stop", "message": {"content": %q}}]}`,
				fmt.Sprintf(`{"advice": %q}`, "advised"+markup))
			return
		}
		fmt.Fprintf(w, `[{"id": %[1]q, "due": "2020-01-01T00:00:00Z", "url": "javascript:x", %[1]q: 9007199254740993, "text": %[2]q},
			{"id": "bad", "due": %[1]q, "url": ""}, {"id": "later", "due": "2099-01-01T00:00:00Z", "url": ""}]`,
			markup, fmt.Sprintf("%s\nwithin %d days\n", markup, days.Load()))
	}))
	t.Cleanup(outside.Close)
	admin, operator, viewer := s.as(wire.Admin), s.as(wire.Operator), s.as(wire.Viewer)
	viewer.get("/scans").is(200, "No scans yet", "duly schema scan")
	scan := func(more string) string {
		return `{"kind": "Scan", "name": "watch", "source": "wiki",
			"request": {"path": "/pages", "items": "body"}, "key": "id", "preview": true, ` + more + `
			"when": "change != 'unchanged' && date(item.due) < now", "repeat": {"per": "change"}, "link": "item.url",
			"enrich": {"model": "m", "prompt": "{{ diff }}", "fields": {"advice": "text"}},
			"action": {"target": "hook", "payload": {"n": 9007199254740993, "b": "<&>"}}}`
	}
	s.apply(`{"kind": "Source", "name": "wiki", "type": "http", "url": "`+outside.URL+`", "zone": "UTC"}`,
		`{"kind": "Model", "name": "m", "url": "`+outside.URL+`", "model": "m"}`,
		`{"kind": "Target", "name": "hook", "type": "http", "url": "`+outside.URL+`", "paused": true}`, scan(""))
	viewer.get("/scans/watch").is(200, "It has not run yet").lacks("Run now", "Go live")
	viewer.post("/scans/watch/run").is(403)
	for i, n := range []int64{14, 30} {
		days.Store(n)
		operator.post("/scans/watch/run").is(200, fmt.Sprintf("Run #%d is on its way.", i+1)).lacks("Go live")
		viewer.until("/scans", fmt.Sprintf("decision=failed&amp;run=%d", i+1))
		viewer.until("/scans", ">complete<")
	}

	for place, texts := range map[string][]string{
		"/scans": {"In preview", "complete", "decision=failed&run=2"},
		"/scans/watch": {
			"What it would have done", "Failed in the last run", "1 previewed", "within <mark>14</mark> days",
			"within <mark>30</mark> days",
		},
		"/scans/watch/findings?run=2&decision=previewed": {"A model's judgement", "advised" + markup, "9007199254740993", "javascript:x"},
		"/scans/watch/findings?decision=failed":          {">bad<", markup},
		"/scans/watch/findings?key=later":                {"No finding matches", "explain?key=later"},
		"/scans/watch/explain?key=later": {
			"It has not been acted on. The scan is in preview, and sends nothing. It does not match, since this is false",
			"What is false in the rule", "<dt>date(item.due)</dt>", "Its values now",
		},
		"/scans/watch/explain?key=" + url.QueryEscape(markup): {"It has not been acted on. The scan is in preview", "Its last finding"},
	} {
		viewer.get(place).is(200, texts...).lacks(`href="javascript`, "ZgotmplZ").escapes()
	}
	viewer.get(viewer.get("/scans/watch").linkTo(`tasks\?from=`)).is(200, "held back by its scan's preview")
	viewer.get("/scans/watch/findings?decision=failed").lacks("A model's judgement")
	viewer.get("/scans/watch/findings?run=x").is(422, `value="x"`, "aria-invalid")
	viewer.with("duly_language", "zh").get("/scans/watch/explain?key=later").is(200, "尚未处理过。扫描处于预览模式，不会发送任何内容。不满足规则，以下条件不成立", "它现在的值")

	admin.preview("scans", scan("")).is(200, "A trial on the source", "What it would do", markup).lacks("advised", "task?id=").escapes()
	admin.preview("scans", strings.Replace(scan(""), "< now", "<", 1)).is(200, "when: ").lacks("document.", "A trial on the source")

	admin.get("/scans/watch").is(200, `name="version" value="1"`)
	s.apply(scan(`"page_size": 7,`))
	operator.post("/scans/watch/promote", "version", "2").is(403)
	admin.post("/scans/watch/promote").is(400)
	admin.post("/scans/watch/promote", "version", "1").is(200, "Someone else has changed this", "It is in preview")
	admin.post("/scans/watch/promote", "version", "2").is(200, "It is live.").lacks("It is in preview")
	live := must(s.api.Definition(t.Context(), wire.KindScan, "watch"))
	applied := must(s.api.Apply(t.Context(), wire.Apply{Documents: []json.RawMessage{[]byte(scan(`"page_size": 7,`))}})).Items
	if live.Version != 3 || fmt.Sprint(applied[0].Kept) != "[preview]" || applied[0].Effect != wire.Unchanged {
		t.Errorf("going live made version %d, and the file then had the effect %+v", live.Version, applied[0])
	}
}
