package api_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/app/server"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

const adminToken = "the-admin-token"

// node is a server in this process. The API has no SQL of its own, so SQLite is enough here.
type node struct {
	t     *testing.T
	url   string
	admin *client.Client
}

func start(t *testing.T) *node {
	t.Helper()
	t.Parallel()
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	address := storetest.SQLite(t)
	storetest.Premigrate(t, address)
	config := server.Config{DB: address, Listen: "127.0.0.1:0", AdminToken: adminToken, Log: log}
	started, err := server.Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- started.Run(ctx) }()
	t.Cleanup(func() {
		stop()
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	return &node{t, started.URL(), client.New(started.URL(), adminToken)}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (n *node) tokenOf(role wire.Role) string {
	return must(n.admin.CreateToken(n.t.Context(), wire.NewToken{Name: string(role), Role: role})).Token
}

type reply struct {
	t       *testing.T
	request string
	status  int
	header  http.Header
	body    string
}

// call sends a request such as "GET /v1/tasks", as the admin unless the headers say otherwise. They are names and values in turn.
func (n *node) call(request, body string, headers ...string) reply {
	n.t.Helper()
	return n.send(request, strings.NewReader(body), headers...)
}

func (n *node) send(request string, body io.Reader, headers ...string) reply {
	n.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	r := must(http.NewRequestWithContext(n.t.Context(), method, n.url+path, body))
	r.Header.Set("Authorization", "Bearer "+adminToken)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		n.t.Fatal(err)
	}
	defer response.Body.Close()
	return reply{n.t, request, response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func (r reply) is(status int) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%s answered %d, want %d: %s", r.request, r.status, status, r.body)
	}
	return r
}

func (r reply) hasHeader(name, want string) reply {
	r.t.Helper()
	if got := r.header.Get(name); got != want {
		r.t.Errorf("%s has the %s %q, want %q", r.request, name, got, want)
	}
	return r
}

// isProblem wants a whole problem document, with some code.
func (r reply) isProblem(status int) wire.Problem {
	r.t.Helper()
	r.is(status).hasHeader("Content-Type", "application/problem+json")
	p := decode[wire.Problem](r)
	if p.Status != status || p.Title != http.StatusText(status) || p.Detail == "" || p.Code == "" {
		r.t.Errorf("%s answered %s", r.request, r.body)
	}
	return p
}

func (r reply) isRefused(status int, code string) {
	r.t.Helper()
	if p := r.isProblem(status); p.Code != code {
		r.t.Errorf("%s has the code %q, want %q", r.request, p.Code, code)
	}
}

func decode[T any](r reply) (value T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.body), &value); err != nil {
		r.t.Fatalf("%s answered %s: %v", r.request, r.body, err)
	}
	return value
}
