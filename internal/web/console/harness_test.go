package console_test

import (
	"context"
	"encoding/json"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/app/server"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

const adminToken = "the-admin-token"

// site is a whole server. The console reaches no store but through the API, so SQLite is enough here.
type site struct {
	t   *testing.T
	url string
	api *client.Client
}

func start(t *testing.T, adjust ...func(*server.Config)) *site {
	t.Helper()
	t.Parallel()
	config := server.Config{
		DB: storetest.SQLite(t), Listen: "127.0.0.1:0", AdminToken: adminToken,
		Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	for _, change := range adjust {
		change(&config)
	}
	storetest.Premigrate(t, config.DB)
	node, err := server.Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- node.Run(ctx) }()
	t.Cleanup(func() {
		if stop(); <-stopped != nil {
			t.Error("the server did not stop in good order")
		}
	})
	return &site{t, node.URL(), client.New(node.URL(), adminToken)}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// apply saves definitions, each as JSON.
func (s *site) apply(documents ...string) {
	s.t.Helper()
	var apply wire.Apply
	for _, document := range documents {
		apply.Documents = append(apply.Documents, json.RawMessage(document))
	}
	if _, err := s.api.Apply(s.t.Context(), apply); err != nil {
		s.t.Fatal(err)
	}
}

// visitor is a browser without scripts. It follows redirects.
type visitor struct {
	*site
	http *http.Client
}

func (s *site) stranger() *visitor { return &visitor{s, &http.Client{Jar: must(cookiejar.New(nil))}} }

// as is someone who has a role. A session is a token like any other.
func (s *site) as(role wire.Role) *visitor {
	return s.stranger().with("duly_session", must(s.api.CreateToken(s.t.Context(), wire.NewToken{Name: string(role), Role: role})).Token)
}

func (v *visitor) with(cookie, value string) *visitor {
	v.http.Jar.SetCookies(must(url.Parse(v.url)), []*http.Cookie{{Name: cookie, Value: url.QueryEscape(value)}})
	return v
}

type page struct {
	t      *testing.T
	status int
	// place is where the visitor has ended up.
	place, body string
	header      http.Header
}

func (v *visitor) get(place string) page {
	return v.send(must(http.NewRequest(http.MethodGet, v.url+place, nil)))
}

// post sends a form, given as names and values in turn.
func (v *visitor) post(place string, fields ...string) page {
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	request := must(http.NewRequest(http.MethodPost, v.url+place, strings.NewReader(form.Encode())))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return v.send(request)
}

func (v *visitor) send(request *http.Request) page {
	response, err := v.http.Do(request)
	if err != nil {
		v.t.Fatal(err)
	}
	defer response.Body.Close()
	return page{v.t, response.StatusCode, response.Request.URL.RequestURI(), string(must(io.ReadAll(response.Body))), response.Header}
}

// is wants a status, and each of these texts somewhere in the page.
func (p page) is(status int, texts ...string) page {
	p.t.Helper()
	for _, text := range texts {
		if !strings.Contains(html.UnescapeString(p.body), text) {
			p.t.Errorf("%s lacks %q", p.place, text)
		}
	}
	if p.status != status {
		_, content, _ := strings.Cut(p.body, "<main")
		p.t.Fatalf("%s answered %d, want %d:\n%.2000s", p.place, p.status, status, content)
	}
	return p
}

func (p page) lacks(texts ...string) page {
	p.t.Helper()
	for _, text := range texts {
		if strings.Contains(html.UnescapeString(p.body), text) {
			p.t.Errorf("%s has %q", p.place, text)
		}
	}
	return p
}
