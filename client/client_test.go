package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// fixture is a client of a scripted server. It records requests, and pauses instead of making them.
type fixture struct {
	*Client
	pauses []time.Duration

	mu       sync.Mutex
	requests []request
}

type request struct {
	line, body string
	header     http.Header
}

// serve answers the nth request with the nth reply, and all later ones with the last.
func serve(t *testing.T, replies ...http.HandlerFunc) *fixture {
	t.Helper()
	f := &fixture{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		f.mu.Lock()
		f.requests = append(f.requests, request{r.Method + " " + r.RequestURI, string(body), r.Header})
		reply := replies[min(len(f.requests), len(replies))-1]
		f.mu.Unlock()
		reply(w, r)
	}))
	t.Cleanup(server.Close)
	f.Client = New(server.URL+"/", "secret\n", WithNamespace("shop"), WithLanguage("zh"), WithHTTPClient(server.Client()))
	f.wait = func(_ context.Context, pause time.Duration) error {
		f.pauses = append(f.pauses, pause)
		return nil
	}
	return f
}

func (f *fixture) seen() []request {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.requests)
}

func reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

var success = reply(http.StatusOK, "{}")

func errOf[T any](_ T, err error) error { return err }

func TestPayloadBytesPassUnchanged(t *testing.T) {
	const payload = "{ \"n\": 9007199254740993,\n\t\"html\": \"<b>&\u2028\\u00e9\" }"
	f := serve(t, reply(http.StatusCreated, `{"payload":`+payload+`}`))
	task := wire.NewTask{Target: "t", After: "1s", Payload: json.RawMessage(payload)}
	created, err := f.CreateTask(t.Context(), task)
	if err != nil || string(created.Payload) != payload {
		t.Fatalf("got back %q, %v", created.Payload, err)
	}
	task.ID = "a"
	if err := errors.Join(
		errOf(f.CreateTasks(t.Context(), []wire.NewTask{task})),
		errOf(f.ReplaceTask(t.Context(), task)),
		errOf(f.EditTask(t.Context(), "a", wire.TaskEdit{Payload: task.Payload})),
		errOf(f.CompleteTask(t.Context(), "a", wire.Completion{OK: new(true), Result: task.Payload})),
	); err != nil {
		t.Fatal(err)
	}
	for _, r := range f.seen() {
		if !strings.Contains(r.body, payload) {
			t.Errorf("%s sent %q", r.line, r.body)
		}
	}
}

func TestIDsSurviveThePath(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/tasks/{id}", func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(wire.Task{ID: r.PathValue("id")})
	})
	f := serve(t, mux.ServeHTTP)
	for _, id := range []string{".", "..", "...", "a/b", "../tokens", "a//b/", "50% off?#", "%2F", "订单 7", "a+b;c"} {
		if task, err := f.Task(t.Context(), id); err != nil || task.ID != id {
			t.Errorf("id %q arrived as %q, %v", id, task.ID, err)
		}
	}
}

func TestHeadersAndQuery(t *testing.T) {
	const traceparent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	f := serve(t, success)
	filter := wire.Filter{State: wire.Strings{"dead", "expired"}, Label: wire.Strings{"a:b&c"}, From: "2027-03-01T09:00:00+08:00"}
	if err := errors.Join(
		errOf(f.EditTask(ContextWithTraceparent(t.Context(), traceparent), "a", wire.TaskEdit{After: "1s"}, IfMatch(3))),
		errOf(f.Tasks(t.Context(), filter, wire.Page{Limit: 5})),
	); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"Authorization": "Bearer secret", "Duly-Namespace": "shop", "Accept-Language": "zh", "If-Match": `"3"`,
		"Traceparent": traceparent, "Content-Type": "application/json",
	} {
		if got := f.seen()[0].header.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	const want = "GET /v1/tasks?from=2027-03-01T09%3A00%3A00%2B08%3A00&label=a%3Ab%26c&limit=5&state=dead&state=expired"
	if got := f.seen()[1].line; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestBadInputIsNeverSent(t *testing.T) {
	f, ctx := serve(t, success), t.Context()
	for want, err := range map[string]error{
		"id is not valid UTF-8":     errOf(f.CreateTask(ctx, wire.NewTask{ID: "a\xff"})),
		`tasks[1].labels["k"] is`:   errOf(f.CreateTasks(ctx, []wire.NewTask{{}, {Labels: map[string]string{"k": "\xff"}}})),
		`labels["\xff"] is`:         errOf(f.EditTask(ctx, "a", wire.TaskEdit{Labels: map[string]string{"\xff": ""}})),
		"label[0] is":               errOf(f.CancelTasks(ctx, wire.Bulk{Filter: wire.Filter{Label: wire.Strings{"k:\xff"}}})),
		`"a\xff" is not`:            errOf(f.CancelTask(ctx, "a\xff")),
		"is empty":                  errOf(f.Task(ctx, "")),
		"kind is unknown":           errOf(f.Definition(ctx, "Teapot", "a")),
		"payload is not valid JSON": errOf(f.CreateTask(ctx, wire.NewTask{Payload: json.RawMessage(`1,"id":"x"`)})),
		"must look like http://":    errOf(New("127.0.0.1:7700", "t").Task(ctx, "a")),
		"control character":         errOf(New(f.baseURL, "a\nb").Task(ctx, "a")),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if sent := f.seen(); len(sent) > 0 {
		t.Errorf("sent %v", sent)
	}
}

func TestEveryErrorReplyIsAProblem(t *testing.T) {
	for _, test := range []struct {
		reply  http.HandlerFunc
		status int
		detail string
	}{
		{reply(422, `{"status":422,"detail":"at: no such day"}`), 422, "at: no such day"},
		{reply(403, "<html>Forbidden</html>"), 403, "403 Forbidden"},
		{reply(500, `{"message":"oops"}`), 500, "not from Duly's API"},
		{reply(307, "", "Location", "/elsewhere"), 307, "/elsewhere, and redirects are not followed"},
	} {
		f := serve(t, test.reply)
		_, err := f.CreateTask(t.Context(), wire.NewTask{})
		p, ok := errors.AsType[*wire.Problem](err)
		if !ok || p.Status != test.status || p.Title == "" || !strings.Contains(p.Detail, test.detail) || len(f.seen()) != 1 {
			t.Errorf("got %#v after %d requests, want %d with %q after one", err, len(f.seen()), test.status, test.detail)
		}
	}
}

func TestAPageThatIsNotTheAPIIsAnError(t *testing.T) {
	if _, err := serve(t, reply(200, "<html>Sign in</html>")).CreateTask(t.Context(), wire.NewTask{}); err == nil {
		t.Error("a sign-in page counted as a created task")
	}
}

func TestAllTasksFollowsCursorsAndEndsOnAnError(t *testing.T) {
	f := serve(t,
		reply(200, `{"items":[{"id":"a"},{"id":"b"}],"next":"one"}`),
		reply(200, `{"items":[],"next":"two"}`),
		reply(200, `{"items":[{"id":"c"}],"next":"three"}`),
		reply(400, `{"detail":"bad cursor"}`))
	var got []string
	for task, err := range f.AllTasks(t.Context(), wire.Filter{}) {
		if err != nil {
			task.ID = err.Error()
		}
		got = append(got, task.ID)
	}
	if want := []string{"a", "b", "c", "bad cursor"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if line := f.seen()[2].line; line != "GET /v1/tasks?cursor=two&limit=1000" {
		t.Errorf("the third request was %s", line)
	}
}

func TestNewIDsAreOrderedUUIDs(t *testing.T) {
	version7 := regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)
	previous := ""
	for range 10_000 {
		id := NewID()
		if !version7.MatchString(id) || id <= previous {
			t.Fatalf("%s came after %s", id, previous)
		}
		previous = id
	}
}
