package server

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

var ownerToken = strings.Repeat("t", 40)

// shop is a node whose clock stands still, with two sides in its namespace shop. Scopes have ours, and every word of the other
// begins with theirs.
type shop struct {
	*testing.T
	handler http.Handler
}

func newShop(t *testing.T, kind storetest.Kind) shop {
	s, err := Start(t.Context(), Config{
		DB: kind(t), Listen: "127.0.0.1:0", AdminToken: ownerToken, Clock: new(storetest.Clock).Now, Log: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.dispatch.Drain()
		_, _ = s.listener.Close(), s.db.Close()
	})
	w := shop{t, s.handler}
	w.must("POST /v1/namespaces", `{"name": "shop"}`)
	w.must("PUT /v1/contacts/lin", `{}`)
	for _, side := range []string{"ours", "theirs"} {
		w.must("PUT /v1/targets/"+side+"-target", `{"type": "inbox"}`)
		w.must("PUT /v1/policies/"+side+"-policy", `{"via": "inbox", "steps": [{"before": "1d"}]}`)
		w.must("POST /v1/imports", `{"kind": "tasks", "name": "`+side+`-sheet"}`)
		w.must("POST /v1/imports", `{"kind": "reminders", "name": "`+side+`-sheet"}`)
	}
	return w
}

// stock gives each side a task and a reminder, and an imported one of each.
func (w shop) stock(number string) {
	for _, side := range []string{"ours", "theirs"} {
		fill := strings.NewReplacer("SIDE", side, "#", number).Replace
		const task = `"target": "SIDE-target", "after": "1h", "payload": "SIDE-payload", "labels": {"a": "b"}`
		const reminder = `"policy": "SIDE-policy", "due_at": "2027-03-02T02:00:00Z", "to": ["lin"], "title": "SIDE-title"`
		w.must(fill("PUT /v1/tasks/SIDE-task#"), fill(`{`+task+`}`))
		w.must(fill("PUT /v1/reminders/SIDE-reminder#"), fill(`{`+reminder+`}`))
		w.must(fill("POST /v1/imports/tasks?name=SIDE-sheet"), fill(`{"tasks": [{"id": "SIDE-row#", `+task+`}]}`))
		w.must(fill("POST /v1/imports/reminders?name=SIDE-sheet"), fill(`{"reminders": [{"id": "SIDE-row#", `+reminder+`}]}`))
	}
}

func (w shop) send(token, namespace, line, body string) (status int, reply string) {
	method, path, _ := strings.Cut(line, " ")
	if method == http.MethodGet || method == http.MethodDelete {
		body = ""
	}
	r := httptest.NewRequestWithContext(w.Context(), method, path, strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer "+token)
	r.Header.Set(wire.NamespaceHeader, namespace)
	recorded := httptest.NewRecorder()
	w.handler.ServeHTTP(recorded, r)
	return recorded.Code, recorded.Body.String()
}

// must makes a call as the owner.
func (w shop) must(line, body string) string {
	w.Helper()
	status, reply := w.send(ownerToken, "shop", line, body)
	if status >= 300 {
		w.Fatalf("%s: %d %s", line, status, reply)
	}
	return reply
}

func decoded[T any](w shop, reply string) (value T) {
	w.Helper()
	if err := json.Unmarshal([]byte(reply), &value); err != nil {
		w.Fatal(err, reply)
	}
	return value
}

// token takes the scope as members of a JSON object.
func (w shop) token(role wire.Role, scope ...string) string {
	members := append([]string{`"name": "a"`, `"role": "` + string(role) + `"`}, scope...)
	return decoded[wire.Token](w, w.must("POST /v1/tokens", "{"+strings.Join(members, ", ")+"}")).Token
}

// theirSide is all that the owner sees of the other side.
func (w shop) theirSide() (all string) {
	for _, path := range []string{
		"tasks?target=theirs-target", "tasks?policy=theirs-policy", "reminders?policy=theirs-policy", "targets/theirs-target",
		"imports/theirs-sheet?kind=tasks", "imports/theirs-sheet?kind=reminders", "audit?name=theirs-target", "audit?name=theirs-policy",
	} {
		all += w.must("GET /v1/"+path, "")
	}
	return all
}

var (
	theirWord = regexp.MustCompile(`theirs-[a-z]+\d*`)
	cursor    = regexp.MustCompile(`"next":"([^"]+)"`)
)

// expect makes a scoped call. Neither its reply nor its cursor may have a word of the other side that the request lacks.
func (w shop) expect(token, line, body string, want int) string {
	w.Helper()
	status, reply := w.send(token, "shop", line, body)
	if status != want {
		w.Errorf("%s %s: got %d, want %d: %s", line, body, status, want, reply)
	}
	shown := reply
	if found := cursor.FindStringSubmatch(reply); found != nil {
		text, _ := base64.RawURLEncoding.DecodeString(found[1])
		shown += string(text)
	}
	for _, word := range theirWord.FindAllString(shown, -1) {
		if !strings.Contains(line+body, word) {
			w.Errorf("%s %s shows %s: %s", line, body, word, shown)
		}
	}
	return reply
}

const ourTarget, ourPolicy = `"targets": ["ours-target"]`, `"policies": ["ours-policy"]`

func TestTheTableOfRightsHasEveryRoute(t *testing.T) {
	w := newShop(t, storetest.SQLite)
	type document struct {
		Paths map[string]map[string]struct{ Description string }
	}
	rows := map[string]routeRow{}
	for _, row := range routeRows() {
		rows[row.pattern] = row
	}
	delete(rows, "GET /metrics") // these two are in no document
	delete(rows, "GET /debug/pprof/{name}")
	for path, methods := range decoded[document](w, w.must("GET /openapi.json", "")).Paths {
		for method, described := range methods {
			pattern := strings.ToUpper(method) + " " + path
			if row, listed := rows[pattern]; !listed {
				t.Errorf("%s has no row in routeRows; say there which roles may call it, and what a scope does to it", pattern)
			} else if strings.Contains(described.Description, "scoped token is refused") != (row.reach == refused) {
				t.Errorf("%s is described as: %s", pattern, described.Description)
			}
			delete(rows, pattern)
		}
	}
	for pattern := range rows {
		t.Errorf("%s has a row, and is no route", pattern)
	}
}

func TestEveryRouteForEveryRoleAndScope(t *testing.T) {
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		w, callers := newShop(t, kind), 0
		run := func(role wire.Role, token string, scope ...string) {
			callers++
			t.Run(fmt.Sprint(role, scope), func(t *testing.T) {
				shop{t, w.handler}.tryEveryRoute(role, token, scope, strconv.Itoa(callers))
			})
		}
		run(owner, ownerToken)
		for _, role := range wire.Roles() {
			run(role, w.token(role))
			if role == wire.Admin || role == wire.Editor {
				continue // they take no scope
			}
			for _, scope := range [][]string{{ourTarget}, {ourPolicy}, {ourTarget, ourPolicy}} {
				run(role, w.token(role, scope...), scope...)
			}
		}

		w.must("POST /v1/namespaces", `{"name": "other"}`)
		_, made := w.send(ownerToken, "other", "POST /v1/tokens", `{"name": "a", "role": "admin"}`)
		for token, want := range map[string]int{"": 401, "duly_unknown": 401, decoded[wire.Token](w, made).Token: 403} {
			for _, row := range routeRows() {
				line, body := row.request("ours", "1")
				w.expect(token, line, body, want)
			}
		}
	})
}

func (w shop) tryEveryRoute(role wire.Role, token string, scope []string, number string) {
	w.stock(number)
	before := w.theirSide()
	reaches := map[reach]bool{filtered: true, byTarget: slices.Contains(scope, ourTarget), byPolicy: slices.Contains(scope, ourPolicy)}
	for _, row := range routeRows() {
		line, body := row.request("ours", number)
		switch {
		case !slices.Contains(row.roles, role), scope != nil && row.reach == refused:
			w.expect(token, line, body, http.StatusForbidden)
		case scope == nil:
			status, reply := w.send(token, "shop", line, body)
			if status == 401 || status == 403 || status >= 500 || (row.inside != 0 && status != row.inside) {
				w.Errorf("%s: got %d %s", line, status, reply)
			}
		default:
			if reaches[row.reach] {
				w.expect(token, line, body, row.inside)
			} else {
				w.expect(token, line, body, row.outside)
			}
			line, body = row.request("theirs", number)
			reply := w.expect(token, line, body, row.outside)
			if strings.HasSuffix(row.pattern, "/check") &&
				(!strings.Contains(reply, "outside this token's scope") || strings.Contains(reply, "effect")) {
				w.Errorf("%s: got %s", line, reply)
			}
		}
	}
	if after := w.theirSide(); scope != nil && after != before {
		w.Errorf("the other side has changed from\n%s\nto\n%s", before, after)
	}
}
