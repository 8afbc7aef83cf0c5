package server

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/internal/tool/importer"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

func eachShop(t *testing.T, test func(w shop)) {
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		w := newShop(t, kind)
		w.stock("1")
		test(w)
	})
}

func (w shop) says(reply, want string) {
	w.Helper()
	if !strings.Contains(reply, want) {
		w.Errorf("want %s in %s", want, reply)
	}
}

func TestAScopeThatCannotHoldIsRefused(t *testing.T) {
	eachShop(t, func(w shop) {
		for members, want := range map[string]string{
			`"role": "admin", ` + ourTarget:                   "role: an admin makes tokens",
			`"role": "editor", ` + ourPolicy:                  "role: an editor changes definitions",
			`"role": "viewer", "targets": []`:                 "targets: is empty",
			`"role": "viewer", "policies": [], ` + ourTarget:  "policies: is empty",
			`"role": "viewer", "targets": [""]`:               "targets[0]: there is no target",
			`"role": "viewer", "policies": ["ours-target"]`:   "policies[0]: there is no policy",
			`"role": "viewer", "targets": ["inbox", "OURS-"]`: "targets[1]: there is no target",
		} {
			w.says(w.expect(ownerToken, "POST /v1/tokens", `{"name": "a", `+members+`}`, 422), want)
		}
		w.token(wire.Producer, `"targets": ["ours-target", "inbox", "inbox"]`, ourPolicy)
		w.says(w.must("GET /v1/tokens", ""), `"targets":["inbox","ours-target"],"policies":["ours-policy"]`)
		w.says(w.must("GET /v1/audit?kind=Token", ""), "targets: inbox, ours-target; policies: ours-policy")
	})
}

func TestAScopeKeepsATargetThatIsMadeAgain(t *testing.T) {
	eachShop(t, func(w shop) {
		const task = `{"target": "brief", "after": "1h"}`
		w.must("PUT /v1/targets/brief", `{"type": "inbox"}`)
		token := w.token(wire.Producer, `"targets": ["brief"]`)
		w.must("DELETE /v1/targets/brief", "")
		w.expect(token, "POST /v1/tasks", task, 422)
		w.says(w.expect(token, "GET /v1/tasks", "", 200), `"items":[]`)
		w.must("PUT /v1/targets/brief", `{"type": "inbox"}`)
		w.expect(token, "PUT /v1/tasks/a", task, 201)
		w.expect(token, "GET /v1/tasks/a", "", 200)
	})
}

func TestAnIDThatIsTakenOutsideAScopeIsRefused(t *testing.T) {
	eachShop(t, func(w shop) {
		token := w.token(wire.Operator, ourTarget, ourPolicy)
		// The very request that made this one is no longer a repeat once the task has been moved.
		const moved = `{"id": "moved", "target": "ours-target", "after": "1h"}`
		w.expect(token, "POST /v1/tasks", moved, 201)
		w.expect(token, "POST /v1/tasks", moved, 200)
		w.must("PATCH /v1/tasks/moved", `{"target": "theirs-target"}`)
		w.must("PATCH /v1/tasks/ours-row1", `{"target": "theirs-target", "payload": "theirs-payload"}`)
		before := w.theirSide()
		expectTaken := func(line, body string) {
			want := http.StatusConflict
			if strings.HasSuffix(line, "/check") {
				want = http.StatusOK
			}
			w.says(w.expect(token, line, body, want), "is taken by something outside this token's scope")
		}
		for _, id := range []string{"moved", "theirs-task1", "theirs-row1", "ours-row1"} {
			task := strings.Replace(moved, "moved", id, 1)
			expectTaken("POST /v1/tasks", task)
			expectTaken("PUT /v1/tasks/"+id, task)
			for _, path := range []string{"tasks/batch", "tasks/batch/check", "imports/tasks?name=ours-sheet", "imports/tasks/check"} {
				expectTaken("POST /v1/"+path, `{"tasks": [`+task+`]}`)
			}
		}
		for _, id := range []string{"theirs-reminder1", "theirs-row1"} {
			reminder := `{"id": "` + id + `", "policy": "ours-policy", "due_at": "2027-04-01T00:00:00Z", "to": ["lin"], "title": "a"}`
			expectTaken("PUT /v1/reminders/"+id, reminder)
			expectTaken("PUT /v1/reminders/"+id+"?dry_run=true", reminder)
			for _, path := range []string{
				"reminders/batch", "reminders/batch/check", "imports/reminders?name=ours-sheet", "imports/reminders/check",
			} {
				expectTaken("POST /v1/"+path, `{"reminders": [`+reminder+`]}`)
			}
		}
		w.expect(token, "PATCH /v1/tasks/ours-task1", `{"target": "theirs-target"}`, 403)
		w.expect(token, "POST /v1/imports/tasks?name=ours-sheet", `{"tasks": [{"id": "a", "target": "theirs-target", "after": "1h"}]}`, 403)
		w.expect(token, "POST /v1/imports", `{"kind": "tasks", "name": "stolen", "formerly": "theirs-sheet"}`, 200)
		gone := `{"kind": "tasks", "import": "ours-sheet", "ids": ["ours-row1", "theirs-task1"], "cancel": true}`
		w.says(w.expect(token, "POST /v1/imports/gone", gone, 200), `"cancelled":0`)
		w.says(w.expect(token, "POST /v1/imports/search", `{"kind": "tasks", "import": "ours-sheet"}`, 200), `"items":[]`)
		if after := w.theirSide(); after != before {
			w.Errorf("the other side has changed from\n%s\nto\n%s", before, after)
		}
	})
}

// listed follows a list one item at a time, and gives each task's id, or for a step its reminder's.
func (w shop) listed(token, query string) (ids []string) {
	w.Helper()
	for next := ""; ; {
		list := decoded[wire.List[wire.Task]](w, w.expect(token, "GET /v1/tasks?limit=1&"+query+next, "", 200))
		for _, task := range list.Items {
			if task.Step != nil {
				task.ID = "step of " + task.Step.Reminder
			}
			ids = append(ids, task.ID)
		}
		if list.Next == "" {
			return slices.Sorted(slices.Values(ids))
		}
		if next = "&cursor=" + list.Next; len(list.Items) == 0 {
			w.Fatalf("%s: a page that is not the last is empty", query)
		}
	}
}

func TestListsAndCountsKeepToAScope(t *testing.T) {
	eachShop(t, func(w shop) {
		const tasks, steps = "ours-row1,ours-task1", "step of ours-reminder1,step of ours-row1"
		const window = "from=2027-03-01T00:00:30Z&to=2027-03-01T12:00:00Z"
		targets, policies, both := w.token(wire.Operator, ourTarget), w.token(wire.Operator, ourPolicy), w.token(wire.Operator,
			ourTarget, ourPolicy)
		channel := w.token(wire.Operator, `"targets": ["inbox"]`) // both sides' steps go through it
		for _, c := range []struct{ token, query, want string }{
			{targets, "", tasks}, {policies, "", steps}, {both, "", tasks + "," + steps}, {channel, "", ""},
			{targets, "label=a:b", tasks}, {policies, "label=a:b", ""}, {both, "label=a:b", tasks}, {channel, "target=inbox", ""},
			{both, "target=ours-target", tasks}, {both, "policy=ours-policy", steps}, {both, "import=ours-sheet", "ours-row1"},
			{w.token(wire.Operator, `"targets": ["inbox"]`, ourPolicy), "target=inbox", steps},
		} {
			got := w.listed(c.token, c.query)
			if strings.Join(got, ",") != c.want {
				w.Errorf("%q lists %q, want %q", c.query, got, c.want)
			}
			if c.query == "" {
				w.says(w.expect(c.token, "POST /v1/cancellations", `{"state": "scheduled", "dry_run": true}`, 200),
					fmt.Sprintf(`"matched":%d`, len(got)))
			}
		}
		for _, token := range []string{targets, policies} {
			w.says(w.expect(token, "GET /v1/ledger?"+window, "", 200), `"due":2,`)
			w.says(w.expect(token, "GET /v1/ledger/series?step=day&"+window, "", 200), `"due":2,`)
		}
		w.says(w.expect(both, "GET /v1/ledger?"+window, "", 422), "the ledger counts the two apart")
		for by, want := range map[string]int{"target": 1, "policy": 1, "schedule": 0} {
			series := decoded[wire.LedgerSeries](w, w.expect(both, "GET /v1/ledger/series?group_by="+by+"&"+window, "", 200))
			if len(series.Groups) != want || (want == 1 && series.Groups[0].Total.Due != 2) {
				w.Errorf("by %s: %+v", by, series.Groups)
			}
		}
		for _, query := range []string{"target=theirs-target", "target=nothing", "policy=theirs-policy", "schedule=a", "scan=a"} {
			for _, path := range []string{"tasks", "ledger", "ledger/series"} {
				w.expect(both, "GET /v1/"+path+"?"+query, "", 403)
			}
		}
		w.expect(both, "GET /v1/reminders?policy=theirs-policy", "", 403)
		w.expect(both, "GET /v1/tasks?import=theirs-sheet", "", 422)
		for line, want := range map[string]int{
			"GET /v1/reminders": 2, "GET /v1/reminders?contact=lin": 2, "GET /v1/targets": 1, "GET /v1/policies": 1,
			"GET /v1/imports?kind=reminders": 1,
		} {
			if got := decoded[wire.List[any]](w, w.expect(both, line, "", 200)); len(got.Items) != want {
				w.Errorf("%s: got %v", line, got.Items)
			}
		}
		w.says(w.expect(both, "GET /v1/status", "", 200), `"targets":[{"name":"ours-target"`)

		step := "/v1/tasks/" + decoded[wire.Reminder](w, w.must("GET /v1/reminders/theirs-reminder1", "")).Steps[0].Task
		w.expect(channel, "GET "+step, "", 404)
		w.expect(channel, "POST "+step+"/cancel", "", 404)
		w.expect(channel, "PUT "+step, `{"target": "inbox", "after": "1h"}`, 422)
	})
}

func TestASearchOfRowsKeepsToAScope(t *testing.T) {
	eachShop(t, func(w shop) {
		for _, side := range []string{"ours", "theirs"} {
			row := `{"id": "` + wire.DerivedRowPrefix + side + `-%s", "target": "` + side + `-target", "after": "1h"}`
			w.must("POST /v1/tasks", fmt.Sprintf(row, "old"))
			w.must("POST /v1/imports/tasks?name="+side+"-sheet", `{"tasks": [`+fmt.Sprintf(row, "new")+`]}`)
		}
		var like []string
		for _, side := range []string{"ours", "theirs"} {
			for _, row := range decoded[wire.List[wire.ImportedRow]](w,
				w.must("POST /v1/imports/search", `{"kind": "tasks", "import": "`+side+`-sheet"}`)).Items {
				like = append(like, fmt.Sprint(row.Likeness.What))
			}
		}
		token := w.token(wire.Producer, ourTarget)
		w.says(w.expect(token, "POST /v1/imports/search", `{"kind": "tasks", "unremembered": true}`, 200), "ours-old")
		w.says(w.expect(token, "POST /v1/imports/search", `{"kind": "tasks", "like": [`+strings.Join(like, ",")+`]}`, 200), "ours-new")
	})
}

func TestAScopedTokenImportsASheetTwice(t *testing.T) {
	eachShop(t, func(w shop) {
		web := httptest.NewServer(w.handler)
		defer web.Close()
		token := w.token(wire.Producer, ourPolicy)
		api := client.New(web.URL, token, client.WithNamespace("shop"))
		const rows = "title,due_at,to\nlease,2027-05-01T00:00:00Z,lin\npermit,2027-05-02T00:00:00Z,ada@example.com\n"
		for range 2 {
			file, err := importer.Reminders(w.Context(), api, strings.NewReader(rows),
				importer.Options{Default: "ours-policy", FileName: "leases.csv"})
			if err != nil {
				w.Fatal(err)
			}
			_, checkErr := file.Check(func(bad *sheet.BadRow) { w.Error(bad) }, func(int) {})
			_, storeErr := file.Store(func(int) {})
			if err := errors.Join(checkErr, storeErr, file.Close()); err != nil {
				w.Fatal(err)
			}
		}
		list := decoded[wire.List[wire.Reminder]](w, w.expect(token, "GET /v1/reminders?import=leases", "", 200))
		if len(list.Items) != 2 || list.Items[0].To[0].Name != "lin" {
			w.Errorf("got %+v", list.Items)
		}
	})
}

func TestTheConsoleKeepsATokenToItsScope(t *testing.T) {
	eachShop(t, func(w shop) {
		token := w.token(wire.Operator, ourTarget, ourPolicy)
		var shown string
		for _, path := range []string{"/", "/tasks", "/reminders", "/targets", "/policies", "/audit"} {
			r := httptest.NewRequestWithContext(w.Context(), http.MethodGet, path, nil)
			r.Header.Set("Cookie", "duly_session="+token)
			page := httptest.NewRecorder()
			w.handler.ServeHTTP(page, r)
			shown += page.Body.String()
		}
		if !strings.Contains(shown, "ours-title") || theirWord.MatchString(shown) {
			w.Errorf("its own reminder is shown: %t; of the other side: %q",
				strings.Contains(shown, "ours-title"), theirWord.FindAllString(shown, -1))
		}
	})
}
