package client

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

type apiCall struct {
	line       string
	repeatable bool
	make       func(*Client) error
}

func everyCall(ctx context.Context) []apiCall {
	const target, safe, once = wire.KindTarget, true, false
	at, after := wire.NewTask{ID: "a", At: "2027-03-01T00:00:00Z"}, wire.NewTask{ID: "a", After: "1h"}
	document, page := json.RawMessage("{}"), wire.Page{}
	return []apiCall{
		{"POST /v1/tasks", safe, func(c *Client) error { return errOf(c.CreateTask(ctx, wire.NewTask{After: "1h"})) }},
		{"POST /v1/tasks/batch", safe, func(c *Client) error { return errOf(c.CreateTasks(ctx, []wire.NewTask{{}})) }},
		{"PUT /v1/tasks/a", safe, func(c *Client) error { return errOf(c.ReplaceTask(ctx, at)) }},
		{"PUT /v1/tasks/a", once, func(c *Client) error { return errOf(c.ReplaceTask(ctx, after)) }},
		{"PUT /v1/tasks/a", once, func(c *Client) error { return errOf(c.ReplaceTask(ctx, at, IfMatch(1))) }},
		{"PATCH /v1/tasks/a", safe, func(c *Client) error { return errOf(c.EditTask(ctx, "a", wire.TaskEdit{At: at.At})) }},
		{"PATCH /v1/tasks/a", once, func(c *Client) error { return errOf(c.EditTask(ctx, "a", wire.TaskEdit{After: "1h"})) }},
		{"PATCH /v1/tasks/a", once, func(c *Client) error { return errOf(c.EditTask(ctx, "a", wire.TaskEdit{}, IfMatch(1))) }},
		{"GET /v1/tasks/a", safe, func(c *Client) error { return errOf(c.Task(ctx, "a")) }},
		{"GET /v1/tasks", safe, func(c *Client) error { return errOf(c.Tasks(ctx, wire.Filter{}, page)) }},
		{"POST /v1/tasks/a/cancel", safe, func(c *Client) error { return errOf(c.CancelTask(ctx, "a")) }},
		{"POST /v1/tasks/a/run", once, func(c *Client) error { return errOf(c.RunTask(ctx, "a")) }},
		{"POST /v1/tasks/a/retry", once, func(c *Client) error { return errOf(c.RetryTask(ctx, "a")) }},
		{"POST /v1/tasks/a/resend", once, func(c *Client) error { return errOf(c.ResendTask(ctx, "a")) }},
		{"POST /v1/tasks/a/resolve", once, func(c *Client) error {
			return errOf(c.ResolveTask(ctx, "a", wire.Resolution{As: wire.AsRetry}))
		}},
		{"POST /v1/tasks/a/complete", safe, func(c *Client) error {
			return errOf(c.CompleteTask(ctx, "a", wire.Completion{OK: new(true)}))
		}},
		{"POST /v1/tasks/a/complete", once, func(c *Client) error {
			return errOf(c.CompleteTask(ctx, "a", wire.Completion{OK: new(false)}))
		}},
		{"POST /v1/replays", once, func(c *Client) error { return errOf(c.Replay(ctx, wire.Bulk{})) }},
		{"POST /v1/replays", safe, func(c *Client) error { return errOf(c.Replay(ctx, wire.Bulk{DryRun: true})) }},
		{"POST /v1/cancellations", safe, func(c *Client) error { return errOf(c.CancelTasks(ctx, wire.Bulk{})) }},
		{"GET /v1/ledger?target=t", safe, func(c *Client) error { return errOf(c.Ledger(ctx, wire.LedgerQuery{Target: "t"})) }},
		{"POST /v1/apply", safe, func(c *Client) error { return errOf(c.Apply(ctx, wire.Apply{})) }},
		{"PUT /v1/targets/t", safe, func(c *Client) error { return errOf(c.SaveDefinition(ctx, target, "t", document)) }},
		{"PUT /v1/targets/t", once, func(c *Client) error { return errOf(c.SaveDefinition(ctx, target, "t", document, IfMatch(1))) }},
		{"GET /v1/targets/t", safe, func(c *Client) error { return errOf(c.Definition(ctx, target, "t")) }},
		{"GET /v1/targets", safe, func(c *Client) error { return errOf(c.Definitions(ctx, target, page)) }},
		{"DELETE /v1/targets/t", once, func(c *Client) error { return c.DeleteDefinition(ctx, target, "t") }},
		{"GET /v1/targets/t/versions", safe, func(c *Client) error { return errOf(c.Versions(ctx, target, "t", page)) }},
		{"POST /v1/targets/t/rollback", once, func(c *Client) error { return errOf(c.Rollback(ctx, target, "t", wire.Rollback{})) }},
		{"POST /v1/targets/t/pause", safe, func(c *Client) error { return errOf(c.PauseTarget(ctx, "t")) }},
		{"POST /v1/targets/t/resume", safe, func(c *Client) error { return errOf(c.ResumeTarget(ctx, "t")) }},
		{"GET /v1/schedules/s/runs?to=x", safe, func(c *Client) error {
			return errOf(c.ScheduleRuns(ctx, "s", wire.ScheduleRunQuery{To: "x"}, page))
		}},
		{"POST /v1/scans/s/run", once, func(c *Client) error { return errOf(c.RunScan(ctx, "s", wire.ScanRunRequest{})) }},
		{"POST /v1/schedules/s/run", once, func(c *Client) error { return errOf(c.RunSchedule(ctx, "s", wire.ScheduleRunRequest{})) }},
		{"POST /v1/schedules/s/backfill", safe, func(c *Client) error { return errOf(c.Backfill(ctx, "s", wire.Backfill{})) }},
		{"POST /v1/schedules/s/pause", safe, func(c *Client) error { return errOf(c.PauseSchedule(ctx, "s")) }},
		{"POST /v1/schedules/s/resume", safe, func(c *Client) error { return errOf(c.ResumeSchedule(ctx, "s")) }},
		{"GET /v1/schemas/targets", safe, func(c *Client) error { return errOf(c.Schema(ctx, target)) }},
		{"GET /v1/audit?name=t", safe, func(c *Client) error { return errOf(c.Audit(ctx, wire.AuditQuery{Name: "t"}, page)) }},
		{"POST /v1/tokens", once, func(c *Client) error { return errOf(c.CreateToken(ctx, wire.NewToken{})) }},
		{"GET /v1/tokens", safe, func(c *Client) error { return errOf(c.Tokens(ctx, page)) }},
		{"DELETE /v1/tokens/k", once, func(c *Client) error { return c.RevokeToken(ctx, "k") }},
		{"POST /v1/namespaces", safe, func(c *Client) error { return errOf(c.CreateNamespace(ctx, wire.NewNamespace{Name: "n"})) }},
		{"GET /v1/namespaces", safe, func(c *Client) error { return errOf(c.Namespaces(ctx, page)) }},
	}
}

func TestOnlySafeCallsAreRepeated(t *testing.T) {
	const never, ifRepeatable, always = 0, 1, 2
	for name, fault := range map[string]struct {
		reply http.HandlerFunc
		retry int
	}{
		"429":       {reply(429, ""), always},
		"502":       {reply(502, ""), ifRepeatable},
		"503":       {reply(503, "", "Retry-After", "1"), ifRepeatable},
		"504":       {reply(504, ""), ifRepeatable},
		"hang-up":   {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, ifRepeatable},
		"cut short": {reply(200, "{", "Content-Length", "2"), ifRepeatable},
		"409":       {reply(409, ""), never},
		"500":       {reply(500, ""), never},
	} {
		for i, call := range everyCall(t.Context()) {
			f := serve(t, fault.reply, success)
			err, seen, want := call.make(f.Client), f.seen(), 1
			if fault.retry == always || (fault.retry == ifRepeatable && call.repeatable) {
				want = 2
			}
			if len(seen) != want || (err == nil) != (want == 2) {
				t.Fatalf("call %d (%s) after %s: %d requests and error %v, want %d requests", i, call.line, name, len(seen), err, want)
			}
			if last := seen[want-1]; last.line != call.line || last.body != seen[0].body {
				t.Errorf("call %d (%s) after %s sent %v", i, call.line, name, seen)
			}
		}
	}
}

func TestEveryCallIsRetriedWhenItCouldNotConnect(t *testing.T) {
	for _, call := range everyCall(t.Context()) {
		f := serve(t, success)
		f.http.Transport = &http.Transport{
			DisableKeepAlives: true,
			DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
				if len(f.pauses) == 0 {
					return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
				}
				return new(net.Dialer).DialContext(ctx, network, address)
			},
		}
		if err := call.make(f.Client); err != nil || len(f.seen()) != 1 || len(f.pauses) != 1 {
			t.Errorf("%s: error %v after %d requests and %d pauses", call.line, err, len(f.seen()), len(f.pauses))
		}
	}
}

func TestCreatesGetTheirIDsBeforeTheFirstTry(t *testing.T) {
	f, tasks := serve(t, success), []wire.NewTask{{}, {ID: "mine"}, {}}
	var batch wire.TaskBatch
	var single wire.NewTask
	if err := errors.Join(
		errOf(f.CreateTasks(t.Context(), tasks)), json.Unmarshal([]byte(f.seen()[0].body), &batch),
		errOf(f.CreateTask(t.Context(), wire.NewTask{})), json.Unmarshal([]byte(f.seen()[1].body), &single),
	); err != nil {
		t.Fatal(err)
	}
	if sent := batch.Tasks; sent[0].ID == "" || sent[1].ID != "mine" || sent[2].ID <= sent[0].ID || single.ID == "" {
		t.Errorf("sent %v and %v", sent, single)
	}
	if tasks[0].ID != "" {
		t.Error("the caller's slice was changed")
	}
}

func TestPauses(t *testing.T) {
	t.Run("follow Retry-After, for as many retries as were asked for", func(t *testing.T) {
		f := serve(t, reply(429, "", "Retry-After", "7"))
		WithRetries(2)(f.Client)
		if _, err := f.Task(t.Context(), "a"); err == nil || len(f.pauses) != 2 || f.pauses[0] < 7*time.Second {
			t.Errorf("error %v after pauses %v", err, f.pauses)
		}
	})
	t.Run("are not begun if they would be too long or pass the deadline", func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		for seconds, ctx := range map[string]context.Context{"3600": t.Context(), "45": ctx} {
			f := serve(t, reply(429, "", "Retry-After", seconds))
			_, err := f.Task(ctx, "a")
			if _, ok := errors.AsType[*wire.Problem](err); !ok || len(f.pauses) > 0 {
				t.Errorf("Retry-After %s: error %v after pauses %v", seconds, err, f.pauses)
			}
		}
	})
	t.Run("end with the context", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		f := serve(t, reply(429, "", "Retry-After", "50"))
		f.wait = func(ctx context.Context, pause time.Duration) error {
			cancel()
			return wait(ctx, pause)
		}
		_, err := f.Task(ctx, "a")
		if _, ok := errors.AsType[*wire.Problem](err); !ok || !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want both the problem and the cancellation", err)
		}
	})
	t.Run("stay positive and capped", func(t *testing.T) {
		for retry := range 400 {
			if pause := backoff(retry); pause < firstBackoff/2 || pause > maxBackoff {
				t.Fatalf("retry %d pauses %v", retry, pause)
			}
		}
	})
}

func TestParseRetryAfter(t *testing.T) {
	now := time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-1": 0, "3": 3 * time.Second,
		"Mon, 01 Mar 2027 09:00:20 GMT": 20 * time.Second,
		"Mon, 01 Mar 2027 08:00:00 GMT": 0,
	} {
		if got := parseRetryAfter(header, now); got != want {
			t.Errorf("%q is %v, want %v", header, got, want)
		}
	}
}

func TestAMistakenSchemeIsNotRetried(t *testing.T) {
	server := httptest.NewServer(success)
	defer server.Close()
	c := New("https://"+server.Listener.Addr().String(), "t")
	c.wait = func(context.Context, time.Duration) error { return errors.New("retried") }
	if _, err := c.Task(t.Context(), "a"); !errors.Is(err, http.ErrSchemeMismatch) || mayRetry(err, true) {
		t.Errorf("got %v", err)
	}
}
