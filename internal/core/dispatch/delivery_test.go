package dispatch

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/wire"
)

func TestATaskIsSentAtItsInstantAndNotAMillisecondBefore(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("t")
		w.Add(wire.NewTask{ID: "a", Target: "t", At: "2027-03-01 09:00", Zone: "Asia/Shanghai"})
		w.after(time.Hour - time.Millisecond)
		w.expectSent(0)
		w.after(time.Millisecond)
		if got := w.Expect("a", wire.Delivered); len(got.Attempts) != 1 || got.Attempts[0].Node != "a" || got.Reason == "" {
			t.Errorf("got %+v", got)
		}
		w.after(time.Hour)
		w.expectSent(1)
	})
}

func TestPriorityOrdersABacklog(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("t", `"concurrency": 1`)
		w.Add(wire.NewTask{ID: "low", Target: "t", Priority: wire.Low}, wire.NewTask{ID: "second", Target: "t", After: "2s"},
			wire.NewTask{ID: "first", Target: "t", After: "1s"}, wire.NewTask{ID: "high", Target: "t", After: "3s", Priority: wire.High})
		w.after(time.Minute)
		if want := []string{"high", "first", "second", "low"}; !slices.Equal(w.sent, want) {
			t.Errorf("sent %v, want %v", w.sent, want)
		}
	})
}

func TestRetriesBackOffAndThenGiveUp(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("t", `"retry": {"attempts": 3, "backoff": "10s"}`)
		w.always(wire.OutcomeFailed)
		w.AddMany("t", "a", 1)
		for i, step := range []struct {
			wait  time.Duration
			sends int
		}{
			{0, 1}, {9999 * time.Millisecond, 1}, {2501 * time.Millisecond, 2}, {19999 * time.Millisecond, 2}, {5001 * time.Millisecond, 3},
			{time.Hour, 3},
		} {
			if w.after(step.wait); len(w.sent) != step.sends {
				t.Fatalf("step %d: %d sends, want %d", i, len(w.sent), step.sends)
			}
		}
		got := w.Expect("a0", wire.Dead)
		if got.Attempts[0].DeliveryID != got.Attempts[2].DeliveryID || !strings.Contains(got.Reason, "out of attempts") {
			t.Errorf("got %+v", got)
		}
	})
}

func TestBackoffStaysPositiveCappedAndSpread(t *testing.T) {
	retry := target.Retry{Backoff: time.Second, MaxBackoff: time.Hour}
	for _, failures := range []int64{13, 33, 34, 63, 64, 65, 400, 1025, 1 << 30} {
		seen := map[time.Duration]bool{}
		for range 20 {
			wait := backoff(retry, failures)
			if seen[wait] = true; wait < 48*time.Minute || wait > time.Hour {
				t.Fatalf("after %d failures the wait is %s", failures, wait)
			}
		}
		if len(seen) < 10 {
			t.Errorf("after %d failures there are only %d different waits", failures, len(seen))
		}
	}
}

func TestThrottlingPausesTheTargetAndUsesNoAttempt(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Define("t", `"retry": {"attempts": 1}`)
		w.answerFully(func(target.Delivery) target.Outcome {
			return target.Outcome{Kind: wire.OutcomeThrottled, RetryAfter: 30 * time.Second}
		})
		w.AddMany("t", "a", 1)
		w.after(0)
		w.AddMany("t", "b", 5)
		w.after(30 * time.Second)
		w.expectSent(1)
		w.after(time.Second)
		w.expectSent(2) // one at a time, until one gets through
		w.always(wire.OutcomeAccepted)
		w.after(31 * time.Second)
		w.expectSent(8)
		w.Expect("a0", wire.Delivered)
	})
}

func TestExpiryComesEvenWhilePausedAndCanBeReplayed(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("t", `"paused": true`)
		w.Add(wire.NewTask{ID: "a", Target: "t", ExpiresAfter: "1m"}, wire.NewTask{ID: "b", Target: "t"})
		w.after(time.Minute - time.Millisecond)
		if got := w.Expect("a", wire.Scheduled); got.Reason != "its target is paused" {
			t.Errorf("reason %q", got.Reason)
		}
		w.after(time.Millisecond)
		w.Expect("a", wire.Expired)
		w.expectSent(0)

		w.Define("t", `"paused": false`)
		result, err := w.Tasks.Replay(t.Context(), w.Caller, wire.Bulk{Filter: wire.Filter{Target: "t"}})
		if err != nil || result.Matched != 1 {
			t.Fatal(result, err)
		}
		w.after(time.Second)
		w.Expect("a", wire.Delivered)
		w.Expect("b", wire.Delivered)
	})
}

func TestPreviewHoldsBackWhatItsConditionPicks(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Define("t", `"preview": "payload.n > 1"`, `"retry": {"attempts": 1}`)
		w.Add(wire.NewTask{ID: "live", Target: "t", Payload: []byte(`{"n": 1}`)},
			wire.NewTask{ID: "held", Target: "t", Payload: []byte(`{"n": 2}`)},
			wire.NewTask{ID: "odd", Target: "t", Payload: []byte(`{"n": "two"}`)})
		w.after(0)
		w.Expect("live", wire.Delivered)
		w.Expect("held", wire.Previewed)
		w.Expect("odd", wire.Dead)
		w.expectSent(1)
	})
}

func TestTheGuardIsAskedAfterExpiryAndBeforeEachSend(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		answers := map[string][]string{
			"yes": {`{"proceed": true}`}, "no": {`{"proceed": false, "reason": "paid"}`}, "vague": {`{}`, `{"proceed": true}`},
			"lost": {`{"proceed": true}`, `{"proceed": false}`},
		}
		guard := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			var asked wire.Task
			if err := json.NewDecoder(r.Body).Decode(&asked); err != nil || len(answers[asked.ID]) == 0 {
				t.Errorf("the guard was asked about %q: %v", asked.ID, err)
				return
			}
			rw.Header().Set("Connection", "close")
			_, _ = io.WriteString(rw, answers[asked.ID][0])
			answers[asked.ID] = answers[asked.ID][1:]
		}))
		defer guard.Close()
		w.Define("t", `"guard": {"url": "`+guard.URL+`"}`)
		w.answer(func(d target.Delivery) wire.Outcome {
			if d.TaskID == "lost" {
				return wire.OutcomeUnknown
			}
			return wire.OutcomeAccepted
		})
		for _, id := range []string{"yes", "no", "vague", "lost"} {
			w.Add(wire.NewTask{ID: id, Target: "t"})
		}
		w.Add(wire.NewTask{ID: "late", Target: "t", At: "2020-01-01T00:00:00Z", ExpiresAfter: "1h"})
		w.after(0)
		w.Expect("vague", wire.Scheduled)
		w.expectSent(2)
		w.after(time.Minute)
		for id, want := range map[string]wire.GuardVerdict{"yes": wire.GuardAgreed, "no": wire.GuardObjected, "vague": wire.GuardFailed} {
			if got := w.Get(id).Attempts[0].Guard; got != want {
				t.Errorf("the guard's verdict on %s is %q", id, got)
			}
		}
		w.Expect("yes", wire.Delivered)
		w.Expect("vague", wire.Delivered)
		w.Expect("late", wire.Expired)
		w.Expect("lost", wire.Unconfirmed)
		if got := w.Expect("no", wire.Skipped); !strings.Contains(got.Reason, "paid") {
			t.Errorf("reason %q", got.Reason)
		}
	})
}

func TestFollowUpsAreMadeOnceForEachBooking(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("next")
		w.Define("t", `"then": [{"target": "next"}, {"target": "next", "when": "payload.n < 0"},
			{"target": "next", "after": "1h", "payload": {"n": "{{ payload.n }}", "got": "{{ result.ok }}"}},
			{"target": "next", "when": "payload.n.x.y"}]`)
		w.answerFully(func(target.Delivery) target.Outcome {
			return target.Outcome{Kind: wire.OutcomeAccepted, Result: []byte(`{"ok": true}`)}
		})
		followUps := func() (got []string) {
			list, err := w.Tasks.List(t.Context(), "default", wire.Filter{Target: "next"}, wire.Page{})
			w.Must(err)
			for _, task := range list.Items {
				got = append(got, string(task.State)+" "+string(task.Payload))
			}
			return got
		}
		booking := wire.NewTask{ID: "a", Target: "t", After: "0s", Payload: []byte(`{"n": 9007199254740993}`)}
		w.Add(booking)
		w.after(0)
		want := []string{`delivered {"n": 9007199254740993}`, `dead {"n": 9007199254740993}`, `scheduled {"n":9007199254740993,"got":true}`}
		if got := followUps(); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}

		_, err := w.Tasks.Resend(t.Context(), w.Call("a"))
		w.Must(err)
		if w.after(time.Second); len(followUps()) != 3 {
			t.Errorf("after a resend: %q", followUps())
		}
		_, _, err = w.Tasks.Replace(t.Context(), w.Call("a"), booking)
		w.Must(err)
		if w.after(time.Second); len(followUps()) != 6 {
			t.Errorf("after a rebooking: %q", followUps())
		}
	})
}

func TestACompletionCallMayOvertakeItsAcceptance(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("next")
		w.Define("t", `"completion": {"within": "1h"}`, `"then": [{"target": "next", "payload": "{{ result }}"}]`)
		w.answerFully(func(d target.Delivery) target.Outcome {
			if d.TaskID == "a0" {
				_, err := w.d.Complete(t.Context(), w.Call("a0"), wire.Completion{OK: new(true), Result: []byte(`7`)})
				w.Must(err)
			} else if string(d.Payload) != "7" {
				t.Errorf("the follow-up has the payload %s", d.Payload)
			}
			return target.Outcome{Kind: wire.OutcomeAccepted, Unfinished: true}
		})
		w.AddMany("t", "a", 1)
		w.after(0)
		w.after(2 * time.Hour)
		if got := w.Expect("a0", wire.Delivered); string(got.Result) != "7" || w.Ledger().Delivered != 2 {
			t.Errorf("got %+v, and the ledger %+v", got, w.Ledger())
		}
		w.expectSent(2)

		w.Add(wire.NewTask{ID: "plain", Target: "next", After: "1h"})
		_, err := w.d.Complete(t.Context(), w.Call("plain"), wire.Completion{OK: new(true)})
		if tasktest.Status(err) != http.StatusConflict {
			t.Errorf("completing a task of a target without completion: %v", err)
		}
	})
}

func TestLatenessAndRepeatsReachTheLedger(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("t")
		w.AddMany("t", "prompt", 99)
		w.after(5 * time.Millisecond)
		w.always(wire.OutcomeUnknown)
		w.AddMany("t", "slow", 1)
		w.after(0)
		w.always(wire.OutcomeAccepted)
		w.after(3 * time.Second)
		if got := w.Ledger(); got.Lateness != (wire.Lateness{P50: 5, P99: 5, Max: 3000}) || got.Resent != 1 || got.Delivered != 100 {
			t.Errorf("got %+v", got)
		}
	})
}
