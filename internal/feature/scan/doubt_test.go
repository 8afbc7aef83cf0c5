package scan

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	httpsource "github.com/duly-scheduler/duly/internal/connector/source/http"
	"github.com/duly-scheduler/duly/wire"
)

// tracker is a service that the real http source reads.
type tracker struct {
	mu     sync.Mutex
	listed []string
	// refusals are statuses by path, or for all paths of items under "/items/".
	refusals map[string]int
	words    string
}

func (k *tracker) set(listed string, refusals map[string]int, words string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.listed, k.refusals, k.words = strings.Fields(listed), refusals, words
}

func (k *tracker) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	k.mu.Lock()
	defer k.mu.Unlock()
	key, isItem := strings.CutPrefix(r.URL.Path, "/items/")
	if status := max(k.refusals[r.URL.Path], k.refusals[strings.TrimSuffix(r.URL.Path, key)]); status != 0 {
		http.Error(w, k.words, status)
	} else if isItem {
		_ = json.NewEncoder(w).Encode(row{"id": key, "v": 1})
	} else {
		items := []row{}
		for _, key := range k.listed {
			items = append(items, row{"id": key, "v": 1})
		}
		_ = json.NewEncoder(w).Encode(items)
	}
}

// track saves the scan s over a tracker that lists these keys. reopen saves the source anew, which forgets a rate limit.
func (w *world) track(keys, members string) (k *tracker, reopen func()) {
	k = &tracker{listed: strings.Fields(keys)}
	server := httptest.NewServer(k)
	w.T.Cleanup(server.Close)
	w.sources.Types["http"] = httpsource.New
	version := 0
	reopen = func() {
		version++
		w.Must(w.try(wire.KindSource, "web", fmt.Sprintf(`"type": "http", "zone": "UTC", "url": "%s?v=%d"`, server.URL, version)))
	}
	reopen()
	if !strings.Contains(members, `"request"`) {
		members += `, "request": {"path": "/items", "items": "body", "item": "/items/{{ key }}"}`
	}
	w.Must(w.try(wire.KindScan, "s", `"source": "web", "key": "id", `+members))
	return k, reopen
}

func (w *world) pass(d time.Duration) {
	w.clock.Step(d)
	w.settle()
}

func (w *world) expectWaiting(want int) {
	w.T.Helper()
	list, err := w.Tasks.List(w.T.Context(), "default", wire.Filter{Target: "t", State: []string{string(wire.Scheduled)}},
		wire.Page{Limit: 10})
	if w.Must(err); len(list.Items) != want {
		w.T.Fatalf("waiting: %+v, want %d", list.Items, want)
	}
}

const (
	weeklyNotice = `"repeat": {"every": "7d"}, "action": {"target": "t", "payload": "{{ key }}", "after": "1m"}`
	weeklyDigest = `"repeat": {"every": "7d"}, "action": {"digest": {"via": "t", "to": "lin", "title": "T", "line": "{{ key }}"}}`
)

func TestABare403WithdrawsNoNotice(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		k, _ := w.track("a b", weeklyNotice)
		w.run("complete 2 2 2 0 0 0")
		k.set("a b", map[string]int{"/items": 403, "/items/": 403}, "")
		w.pass(time.Minute)
		w.expectSent()
		w.expectWaiting(2)
		if failed := w.findings(wire.FindingQuery{Decision: "failed"}); len(failed) != 2 || !strings.Contains(failed[0].Error, "in doubt") {
			w.T.Fatalf("the failed findings are %+v", failed)
		}
		k.set("a b", nil, "")
		w.pass(time.Hour)
		w.expectSent("a", "b")
	})
}

func TestASecondaryRateLimitIsWaitedFor(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		k, reopen := w.track("a", weeklyNotice)
		w.run("complete 1 1 1 0 0 0")
		k.set("a", map[string]int{"/items/": 403}, "You have exceeded a secondary rate limit.")
		for range 30 { // more than its attempts
			w.pass(time.Hour)
		}
		w.expectWaiting(1)
		k.set("a", nil, "")
		reopen()
		w.pass(2 * time.Second)
		w.expectSent()
		w.pass(time.Minute)
		w.expectSent("a")
	})
}

func TestARetiredPathAnnouncesNoDeletion(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		k, _ := w.track("a b", `"when": "change == 'deleted'", "action": {"target": "t", "payload": "{{ key }} {{ change }}"},
			"changes": {"column": "v"}, "request": {"path": "/items?since={{ since }}", "items": "body", "item": "/items/{{ key }}"}`)
		w.run("complete 2 0 0 0 0 0")
		k.set("b", map[string]int{"/items/": 410}, "")
		w.run("complete 1 0 0 0 1 0", wire.ScanRunRequest{Full: true})
		if r := w.run("complete 2 0 0 0 1 0"); !r.Incremental {
			t.Error("the doubt was not counted by a reading of changes")
		}
		w.expectSent()
		k.set("b", map[string]int{"/items/a": 410}, "")
		w.run("complete 2 1 1 0 0 0")
		w.expectSent("a deleted")
	})
}

func TestALineInDoubtWaitsAlone(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		k, _ := w.track("a b c", weeklyDigest)
		k.set("a b c", map[string]int{"/items/b": 403}, "")
		w.run("complete 3 3 2 0 1 0")
		w.expectSent("lin|T|- a\n- c")
		w.expectWaiting(1)
		k.set("a b c", nil, "")
		w.pass(time.Hour)
		w.edit(func() {
			if len(w.sent) != 1 || !strings.Contains(string(w.sent[0].Payload), `"- b"`) {
				t.Errorf("sent %+v, want the line about b", w.sent)
			}
		})
		w.run("complete 3 3 0 3 0 0")
	})
}

func TestAnItemThatWasHiddenIsToldOfWhenItIsBack(t *testing.T) {
	for name, action := range map[string]string{"task": weeklyNotice, "digest": weeklyDigest} {
		t.Run(name, func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				k, _ := w.track("a b", action)
				w.Define("t", `"paused": true`)
				w.run("complete 2 2 2 0 0 0")
				k.set("b", map[string]int{"/items/a": 403}, "")
				w.Define("t", `"paused": false`)
				w.pass(time.Minute)
				w.expectSent(map[string]string{"task": "b", "digest": "lin|T|- b"}[name])
				w.expectWaiting(0)
				k.set("a b", nil, "")
				w.run("complete 2 2 1 1 0 0")
				created := w.findings(wire.FindingQuery{Key: "a"})
				if !slices.ContainsFunc(created, func(f wire.Finding) bool { return f.Run == w.last().ID }) {
					t.Errorf("a has the findings %+v", created)
				}
			})
		})
	}
}
