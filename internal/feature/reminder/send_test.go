package reminder

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

const withFallback = `"via": "chat", "fallback": {"via": "mail", "unread_for": "30m"}, "steps": [{"before": "4h"}]`

func TestAfterAnOutageOnlyTheLatestStepIsSent(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(threeSteps)
		w.set(forLin("a", "05 12:00"))
		w.jumpTo("05 11:15")
		if s := w.expectSent("05 11:15 chat lin")[0]; s.TimeLeft != "45 minutes" {
			t.Fatal(s.TimeLeft)
		}
		w.expectSteps("a", "02 12:00 chat expired", "04 12:00 chat expired", "05 11:00 chat delivered")
		w.expectFunnel("1 0 0 0 0 0", "1 0 0 0 0 0", "1 1 0 0 0 0")

		w.set(forLin("b", "09 12:00"))
		w.jumpTo("09 13:00")
		w.finish("a", wire.ReminderDone)
		if replayed := w.replay(); replayed != 1 {
			t.Fatal(replayed)
		}
		w.expectSteps("a", "02 12:00 chat expired", "04 12:00 chat expired", "05 11:00 chat delivered")
		w.expectSteps("b", "06 12:00 chat expired", "08 12:00 chat expired", "09 11:00 chat delivered")
		w.expectFunnel("2 0 0 0 0 0", "2 0 0 0 0 0", "2 2 0 0 1 0")
		w.expectSent("09 13:00 chat lin")
		w.expectMisses(0)
	})
}

func TestALateMessageWaitsOutQuietHoursIfItCan(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.policy(`"via": "chat", "quiet_hours": "22:00-08:00", "steps": [{"before": "1d", "at": "09:00"}]`)
		urgent := forLin("urgent", "05 06:00")
		urgent.To = wire.To("boss")
		w.set(urgent)
		w.set(forLin("a", "05 12:00"))
		w.jumpTo("05 03:00")
		w.runTo("06 00:00")
		w.expectSent("05 03:00 chat boss", "05 08:00 chat lin")
	})
}

func TestTheFallback(t *testing.T) {
	for name, c := range map[string]struct {
		more    string
		prepare func(*world)
		steps   []string
		funnel  string
	}{
		"follows an unread message": {"", nil, []string{"05 08:00 chat delivered", "05 08:30 mail delivered"}, "1 1 0 0 0 1"},
		"follows a refusal at once": {"", func(w *world) { w.failing("chat", wire.OutcomeRefused) },
			[]string{"05 08:00 chat dead", "05 08:00 mail delivered"}, "1 1 0 0 0 1"},
		"follows a lost reply at once": {"", func(w *world) {
			w.Define("chat", `"idempotent": false`)
			w.failing("chat", wire.OutcomeUnknown)
		}, []string{"05 08:00 chat unconfirmed", "05 08:00 mail delivered"}, "1 1 0 0 0 1"},
		"takes the place of one that is stuck": {"", func(w *world) { w.Define("chat", `"paused": true`) },
			[]string{"05 08:00 chat expired", "05 11:30 mail delivered"}, "1 1 0 0 0 1"},
		"has no fallback of its own": {"", func(w *world) { w.failing("mail", wire.OutcomeRefused) },
			[]string{"05 08:00 chat delivered", "05 08:30 mail dead"}, "1 1 0 0 0 0"},
		"waits for quiet hours": {`, "quiet_hours": "08:15-10:00"`, nil,
			[]string{"05 08:00 chat delivered", "05 10:00 mail delivered"}, "1 1 0 0 0 1"},
		"but not beyond the due time": {`, "quiet_hours": "08:15-14:00"`, nil,
			[]string{"05 08:00 chat delivered", "05 08:30 mail delivered"}, "1 1 0 0 0 1"},
		"needs tracking to see unread": {`, "tracking": false`, nil, []string{"05 08:00 chat delivered"}, "1 1 0 0 0 0"},
		"needs none to see a failure": {`, "tracking": false`, func(w *world) { w.failing("chat", wire.OutcomeRefused) },
			[]string{"05 08:00 chat dead", "05 08:00 mail delivered"}, "1 1 0 0 0 1"},
		"is spared by a reading that beats the reply": {"", func(w *world) {
			w.answerWith(func(sent) wire.Outcome {
				_, _ = w.reminders.Read(w.T.Context(), w.Caller.Actor, "a", wire.ReminderReading{Contact: "lin"})
				return wire.OutcomeAccepted
			})
		}, []string{"05 08:00 chat delivered"}, "1 1 1 0 0 0"},
		"and a retry are stopped by done during the send": {"", func(w *world) {
			w.answerWith(func(sent) wire.Outcome {
				_, _ = w.reminders.Finish(w.T.Context(), w.Caller.Actor, "a", wire.ReminderCancelled)
				return wire.OutcomeFailed
			})
		}, []string{"05 08:00 chat cancelled"}, "0 0 0 0 0 0"},
		"does not follow a preview": {`, "preview": true`, nil, []string{"05 08:00 chat previewed"}, "1 0 0 0 0 0"},
	} {
		t.Run(name, func(t *testing.T) {
			eachWorld(t, func(_ *testing.T, w *world) {
				if w.policy(withFallback + c.more); c.prepare != nil {
					c.prepare(w)
				}
				w.set(forLin("a", "05 12:00"))
				w.runTo("06 00:00")
				w.expectSteps("a", c.steps...)
				w.expectFunnel(c.funnel)
			})
		})
	}
}

func TestARetryAfterTheFallbackCountsOnce(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.policy(withFallback)
		w.failing("chat", wire.OutcomeRefused)
		w.set(forLin("a", "05 12:00"))
		w.runTo("05 09:00")
		w.answerWith(nil)
		_, err := w.Tasks.Retry(w.T.Context(), task.Call{Caller: w.Caller, ID: w.get("a").Steps[0].Task})
		w.Must(err)
		w.runTo("06 00:00")
		w.expectSteps("a", "05 08:00 chat delivered", "05 08:00 mail delivered")
		w.expectFunnel("1 1 0 0 0 1")
	})
}

// guard answers what decide says of a reminder's id. decide gives an empty answer for a failure.
func (w *world) guard(decide func(id string) string) string {
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		var asked struct {
			Payload guardPayload `json:"payload"`
		}
		if err := json.UnmarshalRead(in.Body, &asked); err != nil || asked.Payload.Title != "Renew "+asked.Payload.Reminder {
			w.T.Error(asked, err)
		}
		_, _ = fmt.Fprintf(out, `{"proceed": %s, "reason": "paid"}`, decide(asked.Payload.Reminder))
	}))
	w.T.Cleanup(server.Close)
	return fmt.Sprintf(`, "guard": {"url": %q}`, server.URL)
}

func TestTheGuardIsAskedBeforeEachSend(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(withFallback)
		for _, id := range []string{"paid", "paid-later", "flaky", "done-meanwhile"} {
			w.set(forLin(id, "05 12:00"))
		}
		var flaked atomic.Bool
		w.policy(withFallback + w.guard(func(id string) string { // it holds for reminders that were set before
			switch {
			case id == "flaky" && !flaked.Swap(true):
				return ""
			case id == "done-meanwhile": // claimed, and not yet started
				_, _ = w.reminders.Finish(t.Context(), w.Caller.Actor, id, wire.ReminderDone)
			}
			return fmt.Sprint(id != "paid" && (id != "paid-later" || w.now().Before(march("05 08:10"))))
		}))
		w.runTo("06 00:00")
		if reason := w.expectSteps("paid", "05 08:00 chat skipped")[0].Reason; reason != "the guard said no: paid" {
			t.Fatal(reason)
		}
		w.expectSteps("paid-later", "05 08:00 chat delivered", "05 08:30 mail skipped")
		w.expectSteps("flaky", "05 08:00 chat delivered", "05 08:30 mail delivered")
		w.expectSteps("done-meanwhile", "05 08:00 chat cancelled")
		w.expectSent("05 08:00 chat lin", "05 08:00 chat lin", "05 08:30 mail lin")
	})
}

func TestTemplates(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(`"via": "chat", "title": "{{ title }} for {{ data.sum + 1 }}", ` +
			`"steps": [{"before": "2h"}, {"before": "1h", "body": "{{ time_left }} {{ zone }}"}]`)
		r := forLin("{{ id }}", "05 12:00")
		r.Data = []byte(`{"sum": 41}`)
		w.set(r)
		w.runTo("05 11:30")
		s := w.takeSent()
		if s[0].Title != "Renew {{ id }} for 42" || !strings.Contains(s[0].Body, "2 hours") || s[1].Body != "1 hour UTC" {
			t.Fatalf("%+v", s)
		}
		step := w.set(forLin("no-data", "05 12:00")).Steps[1]
		w.settle()
		if s := w.takeSent()[0]; !strings.Contains(s.Title, "Renew no-data") ||
			!strings.Contains(w.Get(step.Task).Reason, "the template failed") {
			t.Fatalf("%+v %+v", s, w.Get(step.Task))
		}
	})
}

func TestAPreviewKeepsTheWords(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("mail", `"preview": true`)
		w.policy(`"via": "mail", "steps": [{"before": "2h"}]`)
		step := w.set(forLin("a", "01 01:00")).Steps[0]
		w.settle()
		if w.expectSent(); !bytes.Contains(w.Expect(step.Task, wire.Previewed).Result, []byte("Renew a")) {
			t.Fatal(w.Get(step.Task))
		}
	})
}

// vendor is a channel whose service offers what a test says.
type vendor struct {
	Repeats bool `json:"repeats"`
	w       *world
	// found is what a receipt says, and read whether a message has been read.
	found *atomic.Value
	read  *atomic.Bool
}

func (w *world) vendor(repeats bool) *vendor {
	v := &vendor{w: w, found: new(atomic.Value), read: new(atomic.Bool)}
	w.Kind.Types["vendor"] = func() target.Settings { return new(*v) }
	w.Must(w.try(wire.KindTarget, "chat",
		fmt.Sprintf(`"type": "vendor", "repeats": %t, "retry": {"backoff": "20m", "attempts": 4}`, repeats)))
	return v
}

func (v *vendor) Idempotent() bool                             { return v.Repeats }
func (v *vendor) Open(*secret.Scrubber) (target.Sender, error) { return v, nil }
func (*vendor) Close()                                         {}
func (*vendor) Vendor() target.Vendor {
	return target.Vendor{DedupWindow: time.Hour, Receipts: true, Reads: true}
}

func (v *vendor) Send(ctx context.Context, d target.Delivery) target.Outcome {
	return v.w.receive(ctx, "chat", d)
}

func (v *vendor) Receipt(_ context.Context, d target.Delivery) target.Outcome {
	if !d.SentAt.Equal(march("05 08:00")) {
		v.w.T.Error(d.SentAt)
	}
	return target.Outcome{Kind: v.found.Load().(wire.Outcome)}
}

func (v *vendor) ReadAt(_ context.Context, result []byte) (time.Time, error) {
	if v.read.Load() && string(result) == `{"id":"m1"}` {
		return v.w.now(), nil
	}
	return time.Time{}, nil
}

func TestARepeatHasTheSameWordsWhileTheServiceRemembers(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.vendor(true)
		w.policy(`"via": "chat", "steps": [{"before": "4h"}]`)
		w.failing("chat", wire.OutcomeUnknown)
		w.set(forLin("a", "05 12:00"))
		w.runTo("06 00:00")
		w.expectSteps("a", "05 08:00 chat unconfirmed")
		if s := w.takeSent(); len(s) != 2 || !bytes.Equal(s[0].delivery.Payload, s[1].delivery.Payload) ||
			s[0].delivery.ID != s[1].delivery.ID {
			t.Fatalf("%+v", s)
		}
	})
}

func TestAfterALostReplyAReceiptIsAskedFor(t *testing.T) {
	for found, want := range map[wire.Outcome]string{
		wire.OutcomeAccepted: "delivered", wire.OutcomeRefused: "dead", wire.OutcomeUnknown: "unconfirmed",
	} {
		t.Run(want, func(t *testing.T) {
			eachWorld(t, func(_ *testing.T, w *world) {
				v := w.vendor(false)
				v.found.Store(wire.OutcomeUnknown)
				w.policy(`"via": "chat", "steps": [{"before": "4h"}]`)
				w.failing("chat", wire.OutcomeUnknown)
				w.set(forLin("a", "05 12:00"))
				w.runTo("05 08:40")
				v.found.Store(found)
				w.runTo("06 00:00")
				w.expectSteps("a", "05 08:00 chat "+want)
				w.expectSent("05 08:00 chat lin")
			})
		})
	}
}

func TestAServicesReadStatusSparesTheFallback(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		v := w.vendor(true)
		w.policy(withFallback)
		w.failing("none", "")
		w.set(forLin("unread", "05 12:00"))
		w.set(forLin("read", "05 13:00"))
		w.runTo("05 09:10")
		v.read.Store(true)
		w.runTo("06 00:00")
		w.expectSteps("unread", "05 08:00 chat delivered", "05 08:30 mail delivered")
		w.expectSteps("read", "05 09:00 chat delivered", "05 09:30 mail skipped")
		w.expectFunnel("2 2 1 0 0 1")
	})
}
