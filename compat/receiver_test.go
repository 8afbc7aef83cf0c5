package compat

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
)

// receiver plays every target, source and model in a sample, which knows its address only as a secret.
type receiver struct {
	url string
	// ailing makes /flaky fail and the last of the pages hang, which leaves work half done.
	ailing atomic.Bool
	// last has each task's last delivery.
	last sync.Map
}

type delivery struct {
	header http.Header
	body   string
}

var replies = map[string]string{
	"/accept":     `{"receipt": 9007199254740993}`,
	"/token":      `{"access_token": "for an hour", "refresh_token": "renewed", "expires_in": 3600}`,
	"/guard":      `{"proceed": true, "reason": "still booked"}`,
	"/customers":  `{"items": [{"id": "007", "name": "林", "late": true}, {"id": "008", "name": "Ada", "late": false}], "position": "p2"}`,
	"/pages":      `{"items": [{"id": 1}, {"id": 2}], "next": "/pages/last"}`,
	"/pages/last": `{"items": [{"id": 3}]}`,

	"/v1/chat/completions": `{"choices": [{"finish_reason": "stop", "message": {"content": "{\"advice\": \"call soon\"}"}}], ` +
		`"usage": {"total_tokens": 12}}`,
}

func newReceiver(t *testing.T) *receiver {
	r := new(receiver)
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body) // one that is cut short fails its comparison
	id, _ := url.PathUnescape(request.Header.Get("Duly-Task-Id"))
	r.last.Store(id, delivery{request.Header, string(body)})
	w.Header().Set("Content-Type", "application/json")
	switch path := request.URL.Path; {
	case path == "/refuse":
		w.WriteHeader(http.StatusUnprocessableEntity)
	case path == "/skip":
		w.Header().Set("Duly-Outcome", "skipped")
	case path == "/begin":
		w.WriteHeader(http.StatusAccepted)
	case path == "/hang-up":
		panic(http.ErrAbortHandler)
	case path == "/flaky" && r.ailing.Load():
		w.WriteHeader(http.StatusInternalServerError)
	case path == "/pages/last" && r.ailing.Load():
		<-request.Context().Done()
	default:
		_, _ = io.WriteString(w, replies[path])
	}
}

func (r *receiver) got(taskID string) delivery {
	value, _ := r.last.Load(taskID)
	d, _ := value.(delivery)
	return d
}
