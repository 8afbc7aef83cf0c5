package watchdog_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/app/server"
	"github.com/duly-scheduler/duly/internal/app/watchdog"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/manifest"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

var start = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)

func TestWhenSomeoneIsTold(t *testing.T) {
	gone, stuck := []wire.HealthFault{{Kind: "gone"}}, []wire.HealthFault{{Kind: wire.FaultStuck, Name: "scheduler"}}
	var said, lastID string
	var broken, again bool
	dog := watchdog.Notifier{For: 30 * time.Second, Repeat: 10 * time.Minute,
		Tell: func(_ context.Context, id string, m wire.Message) error {
			if said, again, lastID = m.Title+"\n"+m.Body, id == lastID, id; broken {
				return errors.New("refused")
			}
			return nil
		}}
	for _, step := range []struct {
		second        int
		faults        []wire.HealthFault
		broken, again bool
		want          string
	}{
		{second: 0, faults: gone},
		{second: 29, faults: gone},
		{second: 30}, // a restart is quiet
		{second: 60, faults: gone},
		{second: 90, faults: gone, broken: true, want: "for 30s, since 2027-03-01 00:01:00 UTC"},
		{second: 100, faults: gone, again: true, want: "does not answer"},
		{second: 110, faults: gone},
		{second: 120, faults: stuck, want: "the scheduler duty is stuck"},
		{second: 130, faults: gone},
		{second: 719, faults: stuck},
		{second: 720, faults: stuck, want: "for 11m"},
		{second: 780, broken: true, want: "well again"},
		{second: 790, again: true, want: "was not well for 12m"},
		{second: 800},
		{second: 810, faults: gone},
		{second: 840, faults: gone, want: "for 30s"},
	} {
		said, broken, again = "", step.broken, false
		err := dog.Observe(t.Context(), start.Add(time.Duration(step.second)*time.Second), step.faults)
		if (err != nil) != step.broken || again != step.again || (said == "") != (step.want == "") || !strings.Contains(said, step.want) {
			t.Fatalf("%+v: said %q (again: %t), with the error %v", step, said, again, err)
		}
	}
}

func TestAnAlarmInChineseIsBoundedAndNamesItsZone(t *testing.T) {
	voice := watchdog.Voice{Language: i18n.Chinese, Zone: time.FixedZone("Asia/Shanghai", 8*3600)}
	m := voice.Alarm(start, start.Add(time.Minute), slices.Repeat([]wire.HealthFault{{Kind: wire.FaultUnbegun, Name: "日报"}}, 13))
	if m.Title != "Duly 异常：定时任务 日报 未按时开始" || !strings.Contains(m.Body, "08:00:00 Asia/Shanghai") || !strings.Contains(m.Body, "另有 3 项") {
		t.Errorf("%+v", m)
	}
}

func TestChecksTellAnswersApart(t *testing.T) {
	const token = "the-token-of-the-watchdog"
	for _, test := range []struct {
		status, ready int
		body, want    string
	}{
		{200, 200, `{"now": "2027-03-01T00:00:00Z", "node": "a", "well": true}`, ""},
		{200, 200, `{"now": "2027-03-01T00:00:00Z", "node": "a", "faults": [{"kind": "stuck"}]}`, "stuck"},
		{200, 200, `<html>Sign in</html>`, "stranger"},
		{200, 200, `{"well": true}`, "stranger"},
		{404, 404, ``, "stranger"},
		{502, 502, `Bad Gateway`, "failing"},
		{503, 503, `{"detail": "the store is not answering"}`, "failing"},
		{401, 200, `{"detail": "no such token: ` + token + `"}`, "refused"},
		{403, 503, `{"detail": "no"}`, "refused failing"},
		{0, 0, ``, "gone"},
	} {
		mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			status, body := test.status, test.body
			if r.URL.Path == "/readyz" {
				status, body = test.ready, "ready"
			} else if status == 0 {
				panic(http.ErrAbortHandler)
			}
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}))
		var known secret.Scrubber
		known.Add(token)
		health := watchdog.Check(t.Context(), client.New(mock.URL, token, client.WithRetries(0)), wire.HealthQuery{}, &known)
		mock.Close()
		var kinds []string
		for _, f := range health.Faults {
			if kinds = append(kinds, string(f.Kind)); strings.Contains(f.Message, token) {
				t.Errorf("the token is in %q", f.Message)
			}
		}
		if strings.Join(kinds, " ") != test.want || health.Well != (test.want == "") {
			t.Errorf("%+v gave %+v", test, health)
		}
	}
}

func TestAFileOfRoutesIsCheckedAtOnce(t *testing.T) {
	const hook = "type: http\nurl: http://127.0.0.1:1/\n"
	for file, want := range map[string]string{
		hook: "",
		"kind: Target\nname: ops\ntype: slack\nurl: http://127.0.0.1:1/\n": "",
		"name: box\ntype: inbox":              "f.yaml:2: type: an inbox is kept in the store",
		"type: command":                       "carries no messages",
		"type: pigeon":                        "f.yaml:1: type: must be",
		hook + "timeuot: 1s":                  "f.yaml:3: timeuot",
		"type: http\nurl: ${secret.NOT_SET}":  "DULY_SECRET_NOT_SET",
		hook + "---\nkind: Schedule\nname: s": "f.yaml:4: kind: must be Target or Contact",
		"kind: Contact\nname: a":              "has no Target",
		hook + "---\nkind: Contact\nname: a\n---\nkind: Contact\nname: b": "--to with a or b",
	} {
		set, err := manifest.Read("f.yaml", strings.NewReader(file))
		if err == nil {
			_, err = watchdog.NewRoutes(server.Targets(""), set, "")
		}
		if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gave %v, want %q", file, err, want)
		}
	}
}

func TestACheckThatComesAHairEarlyStillTells(t *testing.T) {
	var told []string
	var at time.Duration
	dog := watchdog.Notifier{For: 30 * time.Second, Repeat: time.Minute, Slack: 1500 * time.Millisecond,
		Tell: func(context.Context, string, wire.Message) error {
			told = append(told, at.Round(time.Second).String())
			return nil
		}}
	for check := range 8 {
		at = time.Duration(check) * (15*time.Second - time.Millisecond)
		if err := dog.Observe(t.Context(), start.Add(at), []wire.HealthFault{{Kind: "gone"}}); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(told, []string{"30s", "1m30s"}) {
		t.Errorf("told at %q", told)
	}
}

func TestACheckInChineseAsksTheServerForChinese(t *testing.T) {
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/readyz" {
			_, _ = io.WriteString(w, "ready")
			return
		}
		asked := i18n.Accepted(r.Header.Get("Accept-Language"))
		w.WriteHeader(http.StatusUnauthorized)
		_, _ = io.WriteString(w, `{"detail": "`+string(asked)+`"}`)
	}))
	defer mock.Close()
	server := client.New(mock.URL, "token", client.WithRetries(0), client.WithLanguage(string(i18n.Chinese)))
	health := watchdog.Check(i18n.WithReader(t.Context(), i18n.Chinese), server, wire.HealthQuery{}, new(secret.Scrubber))
	if len(health.Faults) != 1 || health.Faults[0].Message != "HTTP 401：zh。/readyz 显示服务器在运行，且能访问存储" {
		t.Errorf("it found %+v", health)
	}
}
