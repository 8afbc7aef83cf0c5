package compat

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/app/server"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

const (
	adminToken = "the-admin-token-of-the-samples"
	signingKey = "whsec_dGhlIHNpZ25pbmcga2V5IG9mIHRoZSBzYW1wbGVz"
	publicURL  = "http://duly.invalid"
	// patience bounds every wait. Only a failing test uses it up.
	patience = 90 * time.Second
)

// node is a server of today's code, which runs in this process so that its clock can be set.
type node struct {
	t                     *testing.T
	url, token, namespace string
	http                  *http.Client
	stop                  func()
}

func stoppedAt(at time.Time) func() time.Time { return func() time.Time { return at } }

func runningFrom(at time.Time) func() time.Time {
	started := time.Now()
	return func() time.Time { return at.Add(time.Since(started)) }
}

type secretFile struct{ name, value string }

func startNode(t *testing.T, db string, r *receiver, clock func() time.Time, more ...secretFile) node {
	t.Helper()
	secrets := t.TempDir()
	for _, file := range append(more, secretFile{"RECEIVER", r.url}, secretFile{"KEY", signingKey}, secretFile{"FOLDER", t.TempDir()}) {
		must(t, os.WriteFile(filepath.Join(secrets, file.name), []byte(file.value), 0o600))
	}
	ctx, cancel := context.WithCancel(t.Context())
	s, err := server.Start(ctx, server.Config{
		DB: db, Listen: "127.0.0.1:0", Node: "sample", PublicURL: publicURL, AdminToken: adminToken, Clock: clock,
		EncryptionKey: storetest.Key,
		Lease:         5 * time.Second, // so long does it take to take over from the node in a sample
		SecretsDir:    secrets, AllowCommands: true, AllowFiles: []string{os.TempDir(), "/tmp"},
		Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError})),
	})
	if err != nil {
		cancel()
		t.Fatal(err)
	}
	stopped := make(chan error, 1)
	go func() { stopped <- s.Run(ctx) }()
	n := node{t: t, url: s.URL(), token: adminToken, namespace: wire.DefaultNamespace, http: &http.Client{
		Transport: &http.Transport{DisableKeepAlives: true}, Timeout: patience,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	n.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(n.stop)
	return n
}

func (n node) as(token string) node     { n.token = token; return n }
func (n node) in(namespace string) node { n.namespace = namespace; return n }

// call makes a request such as "GET /v1/tasks", which must succeed.
func (n node) call(route, body string) []byte {
	n.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(n.t.Context(), method, n.url+path, strings.NewReader(body))
	must(n.t, err)
	request.Header.Set("Authorization", "Bearer "+n.token)
	request.Header.Set(wire.NamespaceHeader, n.namespace)
	response, err := n.http.Do(request)
	must(n.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if must(n.t, err); response.StatusCode/100 != 2 {
		n.t.Fatalf("%s: %d %s", route, response.StatusCode, reply)
	}
	return reply
}

func ask[T any](n node, route, body string) (reply T) {
	n.t.Helper()
	must(n.t, json.Unmarshal(n.call(route, body), &reply))
	return reply
}

func list[T any](n node, path string) []T {
	n.t.Helper()
	page := ask[wire.List[T]](n, "GET "+path, "")
	if page.Next != "" {
		n.t.Fatalf("%s has more than one page", path)
	}
	return page.Items
}

// signIn returns a session, or "" if the password is refused.
func (n node) signIn(name, password string) string {
	n.t.Helper()
	response, err := n.http.PostForm(n.url+"/sign-in", url.Values{"name": {name}, "password": {password}})
	must(n.t, err)
	defer response.Body.Close()
	for _, cookie := range response.Cookies() {
		if cookie.Name == "duly_session" {
			return cookie.Value
		}
	}
	return ""
}

func taskPath(id string) string { return "/v1/tasks/" + url.PathEscape(id) }

func (n node) task(id string) wire.Task { return ask[wire.Task](n, "GET "+taskPath(id), "") }

func (n node) await(id string, state wire.State) {
	n.t.Helper()
	n.eventually(fmt.Sprintf("%q to be %s", id, state), func() bool { return n.task(id).State == state })
}

// awaitScan waits until a scan has had so many runs and the last has ended, and returns that.
func (n node) awaitScan(name string, count int) wire.ScanRun {
	n.t.Helper()
	var runs []wire.ScanRun
	n.eventually(fmt.Sprintf("run %d of %s", count, name), func() bool {
		runs = list[wire.ScanRun](n, "/v1/scans/"+name+"/runs")
		return len(runs) == count && runs[0].State == wire.Delivered && runs[0].Delivery.Open == 0
	})
	return runs[0]
}

func (n node) eventually(what string, holds func() bool) {
	n.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			n.t.Fatalf("gave up waiting for %s", what)
		}
	}
}
