package scan

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/wire"
)

const watch = `"page_size": 2, "when": "change != 'unchanged'", "repeat": {"per": "change"}, "readers": "item.readers",
	"action": {"digest": {"via": "t", "to": ["ann", "bob"], "title": "KB",
	"line": "{{ key }} {{ change }}{{ change == 'changed' ? ': ' + diff : ' ' + (item.text ?? '') }}"}}`

func page(text string, readers ...any) row { return row{"text": text, "readers": readers} }

func TestChangesReachOnlyTheirReaders(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.traits = source.Traits{Finds: true}
		w.scan(watch)
		w.put("a", page("one", "ann", "bob"))
		w.put("b", page("secret", "ann"))
		w.put("c", page("three", "bob"))
		w.run("complete 3 3 3 0 0 0")
		w.expectSent("ann|KB|- a added one\n- b added secret", "bob|KB|- a added one\n- c added three")
		w.run("complete 3 0 0 0 0 0")
		w.expectSent()

		w.clock.Step(day)
		w.put("a", page("uno", "ann", "bob"))
		w.put("b", row{"hidden": true})
		w.put("c", nil)
		w.Define("t", `"paused": true`)
		w.run("complete 1 3 3 0 0 0")
		w.put("a", page("uno", "ann"))
		w.Define("t", `"paused": false`)
		w.settle()
		w.expectSent("ann|KB|- a changed: text: one → uno\n- b hidden ", "bob|KB|- c deleted three")
		kept, _ := json.Marshal(w.findings(wire.FindingQuery{Key: "b"}))
		if strings.Contains(string(kept), "secret") || !strings.Contains(string(kept), `"erased":true`) {
			t.Fatal(string(kept))
		}

		w.run("complete 1 1 1 0 0 0")
		w.expectSent(`ann|KB (supplement)|- a changed: readers: ["ann","bob"] → ["ann"]`)
		w.put("a", nil)
		for range 2 {
			w.run("partial 0 0 0 0 0 0")
		}
		w.run("complete 0 1 1 0 0 0", wire.ScanRunRequest{AcceptEmpty: true})
		w.expectSent("ann|KB (supplement)|- a deleted uno")
	})
}

func TestAPartialDigestSaysSoAndIsSupplemented(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.scan(`"page_size": 1, "when": "item.due",
			"action": {"digest": {"via": "t", "to": "ann", "title": "{{ count }} due", "line": "{{ key }}"}}`)
		w.fill("a b c")
		w.failAfter("a")
		w.run("partial 1 1 1 0 0 0")
		w.expectSent("ann|1 due (partial)|This scan was partial: not everything could be checked, so there may be more.\n\n- a")
		w.failAfter("none")
		w.edit(func() { w.outcome = wire.OutcomeRefused })
		w.run("complete 2 2 0 0 2 0")
		w.expectSent("ann|2 due (supplement)|- b\n- c")
		w.edit(func() { w.outcome = wire.OutcomeAccepted })
		w.put("b", row{"due": false})
		w.run("complete 3 2 1 1 0 0")
		w.expectSent("ann|1 due (supplement)|- c")
	})
}

func TestAModelAddsAJudgementAndIsPaidOnce(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		var asked atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
			body, _ := io.ReadAll(in.Body)
			if asked.Add(1); strings.Contains(string(body), "private") {
				t.Errorf("the model got more than the prompt: %s", body)
			}
			_, _ = fmt.Fprint(out, `{"choices": [{"finish_reason": "stop", "message": {"content": "{\"why\": \"it slipped\"}"}}],
				"usage": {"total_tokens": 30}}`)
		}))
		defer server.Close()
		w.Must(w.try(wire.KindModel, "m", fmt.Sprintf(`"url": %q, "model": "x"`, server.URL)))
		scan := `"repeat": {"per": "run"}, "page_size": 1,
			"enrich": {"model": "m", "prompt": "{{ item.text }}", "fields": {"why": "quote"}},
			"action": {"digest": {"via": "t", "title": "T", "line": "{{ key }}"}}, "budget": {"tokens": 60}`
		w.scan(scan)
		for key, text := range map[string]string{"a": "Again it slipped.", "b": "All is well.", "c": "So it slipped."} {
			w.put(key, row{"text": text, "note": "private"})
		}
		const judged = "\n  A model's judgement, not a fact: why: it slipped"
		const unjudged = "\n  No judgement could be had from the model; these are the facts alone."
		r := w.run("complete 3 3 3 0 0 0")
		if r.Tokens != 60 || r.Unjudged != 2 || !strings.Contains(w.findings(wire.FindingQuery{Key: "c"})[0].JudgementError, "budget") {
			t.Fatalf("%+v", r)
		}
		w.expectSent("|T|- a" + judged + "\n- b" + unjudged + "\n- c" + unjudged)
		w.clock.Step(day)
		w.run("complete 3 3 3 0 0 0")
		if w.expectSent("|T|- a" + judged + "\n- b" + unjudged + "\n- c" + judged); asked.Load() != 4 {
			t.Fatal(asked.Load())
		}
	})
}

func TestQuestionsThatAreAskedTogetherShareTheBudget(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		// It thinks for as long as it may.
		server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
			var request struct {
				Limit int `json:"max_tokens"`
			}
			_ = json.NewDecoder(in.Body).Decode(&request)
			_, _ = fmt.Fprintf(out, `{"choices": [{"finish_reason": "length", "message": {"reasoning": "hmm"}}],
				"usage": {"total_tokens": %d}}`, request.Limit)
		}))
		defer server.Close()
		w.Must(w.try(wire.KindModel, "m", fmt.Sprintf(`"url": %q, "model": "x"`, server.URL)))
		w.scan(`"enrich": {"model": "m", "prompt": "{{ key }}", "fields": ["why"]}, "action": {"target": "t"}, "budget": {"tokens": 20000}`)
		w.fill("a b c d")
		if r := w.run("complete 4 4 4 0 0 0"); r.Tokens > 20000 || r.Tokens < 19000 || r.Unjudged != 4 {
			t.Fatalf("%+v", r)
		}
	})
}

func TestASnapshotKeepsItsTypes(t *testing.T) {
	fields := row{"at": time.Date(2027, 3, 1, 9, 0, 0, 5, time.UTC), "big": json.Number("123456789012345678901"),
		"n": 7, "in": row{"list": []any{1.5, nil, "x"}}}
	snapshot, err := snapshotOf(fields)
	if got := fieldsOf(snapshot); err != nil || fmt.Sprintf("%#v", got) != fmt.Sprintf("%#v", fields) {
		t.Fatal(got, err)
	}
}

func TestDifferences(t *testing.T) {
	before := row{"n": 1, "in": row{"body": "a\nb\n"}, "same": true}
	after := row{"n": 2, "in": row{"body": "a\nc\n"}, "same": true, "new": "x"}
	if got, want := diffOf(before, after), "--- in.body\n+++ in.body\n@@ -1,2 +1,2 @@\n a\n-b\n+c\nn: 1 → 2\nnew:  → x"; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}
