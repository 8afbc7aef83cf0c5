package recipient

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const markupTitle = `<script>alert(1)</script> & "Lease"`

// fake has one digest, whose token is "digest", and records each action as "token verb length".
type fake struct {
	mu              sync.Mutex
	view            reminder.View
	viewErr, actErr error
	acts            []string
	log             strings.Builder
}

func newFake() *fake {
	const due = "Mon 15 Mar 2027, 09:00 (Asia/Shanghai, UTC+08:00)"
	return &fake{view: reminder.View{Language: "en", Tracking: true, Items: []reminder.ViewItem{
		{
			Token: "first", State: wire.ReminderOpen, Title: markupTitle, URL: "https://shop.example/renew?a=1&b=2",
			Due: due, TimeLeft: "3 days",
			Snoozes: []reminder.SnoozeChoice{
				{For: time.Hour, Name: "1 hour"}, {For: 4 * time.Hour, Name: "4 hours"}, {For: 24 * time.Hour, Name: "1 day"},
			},
		},
		{
			Token: "second", State: wire.ReminderOpen, Title: strings.Repeat("Visa", 20),
			Due: due, Overdue: true, TimeLeft: "2 hours", SnoozedUntil: due,
		},
	}}}
}

func (f *fake) View(_ context.Context, token string) (reminder.View, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if token != "digest" {
		return reminder.View{}, refusal(http.StatusNotFound)
	}
	view := f.view
	view.Items = slices.Clone(view.Items)
	return view, f.viewErr
}

func (f *fake) Act(_ context.Context, token string, action reminder.Action) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.acts = append(f.acts, fmt.Sprint(token, " ", action.Verb, " ", action.For))
	for i, item := range f.view.Items {
		if item.Token == token && action.Verb == reminder.VerbDone {
			f.view.Items[i].State = wire.ReminderDone
		}
	}
	return f.actErr
}

func (f *fake) acted() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return strings.Join(f.acts, ", ")
}

func (f *fake) call(method, path, form string) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequest(method, reminder.LinkPath+path, strings.NewReader(form)), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	New(f, slog.New(slog.NewTextHandler(&f.log, nil))).ServeHTTP(reply, request)
	return reply
}

func TestFetchingMarksNothing(t *testing.T) {
	f := newFake()
	for _, method := range []string{http.MethodGet, http.MethodHead} {
		if reply := f.call(method, "digest?verb=done&item=first", ""); reply.Code != http.StatusOK || f.acted() != "" {
			t.Errorf("%s: %d, and did %q", method, reply.Code, f.acted())
		}
	}
}

func TestWhatThePageShows(t *testing.T) {
	for name, c := range map[string]struct {
		change     func(*reminder.View)
		has, lacks []string
	}{
		"a digest": {
			func(*reminder.View) {},
			[]string{
				"Your reminders", "&lt;script&gt;alert(1)", "Due in 3 days", "Overdue by 2 hours",
				"Asia/Shanghai", "Snoozed until", "shop.example", "Got it", "<script>",
			},
			[]string{markupTitle, "/renew"},
		},
		"Chinese": {func(v *reminder.View) { v.Language = "zh" },
			[]string{`lang="zh-Hans"`, "还有 3 days到期", "知道了"}, []string{"Mark as done"}},
		"no tracking": {func(v *reminder.View) { v.Tracking = false }, []string{"Mark as done"}, []string{"Got it", "<script>"}},
		"not http":    {func(v *reminder.View) { v.Items[0].URL = "ftp://shop.example" }, nil, []string{`value="open"`}},
		"one done": {func(v *reminder.View) { v.Items = []reminder.ViewItem{{State: wire.ReminderDone}} },
			[]string{">Reminder<", ">Done<"}, []string{"<form"}},
		"one recalled": {func(v *reminder.View) { v.Items[0].State = wire.ReminderCancelled },
			[]string{"Cancelled", `"second"`}, []string{`"first"`}},
	} {
		f := newFake()
		c.change(&f.view)
		page := f.call(http.MethodGet, "digest", "").Body.String()
		for _, text := range slices.Concat(c.has, c.lacks) {
			if want := slices.Contains(c.has, text); strings.Contains(page, text) != want {
				t.Errorf("%s: having %q should be %v", name, text, want)
			}
		}
	}
}

func TestActions(t *testing.T) {
	for _, c := range []struct {
		form            string
		status          int
		acted, location string
	}{
		{"verb=done&item=second", 303, "second done 0s", "./digest#item-1"},
		{"verb=snooze&item=first&for=1h0m0s", 303, "first snooze 1h0m0s", "./digest#item-0"},
		{"verb=open&item=first&url=https://other.example", 303, "first open 0s", "https://shop.example/renew?a=1&b=2"},
		{"verb=read", 303, "digest read 0s", "./digest?noted#noted"},
		{"verb=read&quiet=1", 204, "digest read 0s", ""},
		{"verb=open&item=second", 409, "", ""},
		{"verb=done&item=another", 409, "", ""},
		{"verb=snooze&item=first&for=ever", 400, "", ""},
		{"verb=%zz", 400, "", ""},
		{"", 400, "", ""},
		{"verb=read&x=" + strings.Repeat("x", maxFormBytes), 413, "", ""},
	} {
		f := newFake()
		reply := f.call(http.MethodPost, "digest", c.form)
		if reply.Code != c.status || f.acted() != c.acted || reply.Header().Get("Location") != c.location {
			t.Errorf("%.50s: %d to %q, and did %q", c.form, reply.Code, reply.Header().Get("Location"), f.acted())
		}
	}
}

func TestAFinishedReminderCanBeOpenedButNotSnoozed(t *testing.T) {
	f := newFake()
	f.actErr = refusal(http.StatusConflict)
	if reply := f.call(http.MethodPost, "digest", "verb=open&item=first"); reply.Code != http.StatusSeeOther {
		t.Errorf("open: %d", reply.Code)
	}
	reply := f.call(http.MethodPost, "digest", "verb=snooze&item=first&for=1h")
	if reply.Code != http.StatusConflict || !strings.Contains(reply.Body.String(), `href="./digest"`) {
		t.Errorf("snooze: %d\n%s", reply.Code, reply.Body)
	}
}

func TestFailuresAreExplainedAndNameNoToken(t *testing.T) {
	for status, err := range map[int]error{
		404: refusal(404), 410: fmt.Errorf("view: %w", refusal(410)), 409: refusal(409),
		503: fmt.Errorf("inside digest: %w", store.ErrUnavailable), 500: errors.New("inside digest and first"),
	} {
		f := newFake()
		f.viewErr = err
		reply, want := f.call(http.MethodPost, "digest", "verb=done&item=first"), apologyFor(refusal(status))
		if page := reply.Body.String(); reply.Code != status || !strings.Contains(page, want.English.Remedy) ||
			!strings.Contains(page, want.Chinese.Remedy) || strings.Contains(page, "inside") {
			t.Errorf("want %d, got %d\n%s", status, reply.Code, page)
		}
		log := f.log.String()
		if strings.Contains(log, "inside") != (status >= 500) || strings.Contains(log, "digest") || strings.Contains(log, "first") {
			t.Errorf("%d logged %q", status, log)
		}
	}
}

func TestEveryReplyKeepsTheLinkPrivate(t *testing.T) {
	f := newFake()
	for status, reply := range map[int]*httptest.ResponseRecorder{
		200: f.call(http.MethodGet, "digest", ""), 303: f.call(http.MethodPost, "digest", "verb=open&item=first"),
		404: f.call(http.MethodGet, "digest/more", ""), 405: f.call(http.MethodPut, "digest", ""),
	} {
		for name, want := range map[string]string{
			"Referrer-Policy": "no-referrer", "Cache-Control": "no-store", "X-Robots-Tag": "noindex",
			"Content-Security-Policy": "frame-ancestors 'none'",
		} {
			if got := reply.Header().Get(name); reply.Code != status || !strings.Contains(got, want) {
				t.Errorf("want %d, got %d with %s: %s", status, reply.Code, name, got)
			}
		}
	}
}

func TestAnOutdatedLinkSaysSoAndDoesNothing(t *testing.T) {
	for language, words := range map[string]string{"en": "The due time has changed", "zh": "到期时间已变更"} {
		f := newFake()
		f.view.Language, f.view.Items = language, f.view.Items[:1]
		f.view.Items[0].Outdated = true
		page := f.call(http.MethodGet, "digest", "").Body.String()
		if !strings.Contains(page, words) || strings.Contains(page, `value="done"`) || strings.Contains(page, `value="snooze"`) {
			t.Errorf("in %s the page is %s", language, page)
		}
		reply := f.call(http.MethodPost, "digest", "verb=done&item=first")
		if reply.Code != http.StatusConflict || !strings.Contains(reply.Body.String(), words) || f.acted() != "" {
			t.Errorf("in %s Done answers %d, and did %q", language, reply.Code, f.acted())
		}
	}
}

func TestThePageNamesItsRecipientAsText(t *testing.T) {
	f := newFake()
	f.view.DisplayName = "<b>买买提·艾力"
	if body := f.call(http.MethodGet, "digest", "").Body.String(); !strings.Contains(body, "&lt;b&gt;买买提·艾力</bdi></h1>") {
		t.Error(body)
	}
}
