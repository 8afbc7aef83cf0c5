package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

// caller makes raw HTTP calls, and repeats none unless it is persistent.
type caller struct {
	t      *testing.T
	url    string
	header http.Header
	http   *http.Client
	// persistent makes call repeat a request that is answered with 503, as callers are told to.
	persistent bool
}

func newCaller(t *testing.T, url string, transport *http.Transport) caller {
	t.Cleanup(transport.CloseIdleConnections)
	return caller{t: t, url: url, header: http.Header{}, http: &http.Client{
		Transport: transport, Timeout: patience,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}.as(adminToken)
}

// with returns a caller that also sends this header.
func (c caller) with(name, value string) caller {
	c.header = c.header.Clone()
	c.header.Set(name, value)
	return c
}

func (c caller) as(token string) caller     { return c.with("Authorization", "Bearer "+token) }
func (c caller) in(namespace string) caller { return c.with(wire.NamespaceHeader, namespace) }

type reply struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// try makes a request such as "GET /v1/tasks". Any goroutine may call it.
func (c caller) try(route, body string) (reply, error) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header = c.header.Clone()
	response, err := c.http.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return reply{c.t, response.StatusCode, response.Header, string(text)}, err
}

// call makes a request that must be answered with this status.
func (c caller) call(status int, route, body string) reply {
	c.t.Helper()
	var r reply
	eventually(c.t, "the store to answer", func() bool {
		var err error
		r, err = c.try(route, body)
		must(c.t, err)
		return !c.persistent || r.status != http.StatusServiceUnavailable
	})
	if r.status != status {
		c.t.Fatalf("%s %.200s: status %d, want %d: %.500s", route, body, r.status, status, r.body)
	}
	return r
}

func (c caller) get(path string) reply {
	c.t.Helper()
	return c.call(http.StatusOK, "GET "+path, "")
}

func decode[T any](r reply) (value T) {
	r.t.Helper()
	must(r.t, json.Unmarshal([]byte(r.body), &value))
	return value
}

// list walks every page. The path must have a query.
func list[T any](c caller, path string) (items []T) {
	c.t.Helper()
	for cursor := ""; ; {
		page := decode[wire.List[T]](c.get(path + cursor))
		if items = append(items, page.Items...); page.Next == "" {
			return items
		}
		cursor = "&cursor=" + url.QueryEscape(page.Next)
	}
}

// taskPath escapes dots too, since "." and ".." are not path segments.
func taskPath(id string) string {
	return "/v1/tasks/" + strings.ReplaceAll(url.PathEscape(id), ".", "%2E")
}

// target defines an http target that signs with signingKey. Each setting is a JSON member.
func (c caller) target(name, url string, settings ...string) {
	c.t.Helper()
	settings = append(settings, fmt.Sprintf(`"type": "http", "url": %q, "secret": "${secret.KEY}"`, url))
	c.call(http.StatusCreated, "PUT /v1/targets/"+name, "{"+strings.Join(settings, ", ")+"}")
}

// add makes a task. Each further field is a JSON member.
func (c caller) add(id, target, after string, fields ...string) wire.Task {
	c.t.Helper()
	return decode[wire.Task](c.call(http.StatusCreated, "POST /v1/tasks", taskJSON(id, target, after, fields...)))
}

func taskJSON(id, target, after string, fields ...string) string {
	fields = append(fields, fmt.Sprintf(`"id": %q, "target": %q, "after": %q`, id, target, after))
	return "{" + strings.Join(fields, ", ") + "}"
}

func batchJSON(tasks ...string) string { return `{"tasks": [` + strings.Join(tasks, ",") + "]}" }

func (c caller) task(id string) wire.Task {
	c.t.Helper()
	return decode[wire.Task](c.get(taskPath(id)))
}

// taskIDs lists the tasks that a query picks.
func (c caller) taskIDs(query string) []string {
	c.t.Helper()
	return each(list[wire.Task](c, "/v1/tasks?"+query), func(task wire.Task) string { return task.ID })
}

// await waits for a task to be in a state.
func (c caller) await(id string, state wire.State) (task wire.Task) {
	c.t.Helper()
	eventually(c.t, fmt.Sprintf("%q to be %s", id, state), func() bool {
		task = c.task(id)
		return task.State == state
	})
	return task
}

func (c caller) newToken(name string, role wire.Role) string {
	c.t.Helper()
	return decode[wire.Token](c.call(http.StatusCreated, "POST /v1/tokens", fmt.Sprintf(`{"name": %q, "role": %q}`, name, role))).Token
}
