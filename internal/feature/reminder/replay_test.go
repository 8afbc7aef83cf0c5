package reminder

import (
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// expectMisses checks what the alerts see, by the targets and by the policy.
func (w *world) expectMisses(want int64) {
	w.T.Helper()
	w.Must(w.DB.Read(w.T.Context(), func(tx *store.Tx) error {
		for _, kind := range []wire.Kind{wire.KindTarget, wire.KindPolicy} {
			ids, _ := store.Column[int64](tx, `SELECT id FROM definitions WHERE kind = $1`, string(kind)) // its error is the next one's too
			misses, err := ledger.MissesSince(tx, ids, 0)
			if err != nil {
				return err
			}
			var got int64
			for _, m := range misses {
				got += m.Total()
			}
			if got != want {
				w.T.Errorf("by %s, the misses are %+v, want %d", kind, misses, want)
			}
		}
		return nil
	}))
}

func TestAReplaySendsAStepByOneChannel(t *testing.T) {
	// Each channel works, is stuck, or refuses, until the replay.
	for name, c := range map[string]struct {
		chat, mail, only string
		sent             []string
	}{
		"the first, if both were late":            {"stuck", "stuck", "", []string{"05 13:00 chat lin"}},
		"the late fallback of a dead one":         {"refuses", "stuck", "", []string{"05 13:00 mail lin"}},
		"the late first one of a dead fallback":   {"stuck", "refuses", "", []string{"05 13:00 chat lin"}},
		"the fallback of an unread one":           {"works", "stuck", "", []string{"05 13:00 mail lin"}},
		"the one that the filter picks":           {"stuck", "stuck", "mail", []string{"05 13:00 mail lin"}},
		"neither, if the fallback took its place": {"stuck", "works", "", nil},
		"neither, if the fallback made up for it": {"refuses", "works", "", nil},
	} {
		t.Run(name, func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				w.policy(withFallback)
				for via, fault := range map[string]string{"chat": c.chat, "mail": c.mail} {
					switch fault {
					case "stuck":
						w.Define(via, `"paused": true`)
					case "refuses":
						w.failing(via, wire.OutcomeRefused)
					}
				}
				w.set(forLin("a", "05 12:00"))
				w.runTo("05 13:00")
				w.takeSent()
				w.answerWith(nil)
				w.Define("chat", `"paused": false`)
				w.Define("mail", `"paused": false`)

				for _, dryRun := range []bool{true, false} {
					bulk := wire.Bulk{Filter: wire.Filter{Policy: "p", Target: c.only}, DryRun: dryRun}
					result, err := w.Tasks.Replay(t.Context(), w.Caller, bulk)
					if w.Must(err); result.Matched != len(c.sent) {
						t.Errorf("with dry_run %t, it matches %d", dryRun, result.Matched)
					}
				}
				w.settle()
				w.expectSent(c.sent...)
				if again := w.replay(); again != 0 {
					t.Errorf("a second replay matches %d", again)
				}
				w.expectMisses(0)
			})
		})
	}
}

func TestAMissThatWasMadeUpForStaysOnRecordAndOffTheAlerts(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(withFallback)
		w.failing("chat", wire.OutcomeRefused)
		w.Define("mail", `"paused": true`)
		w.set(forLin("a", "05 12:00"))
		first := w.get("a").Steps[0]
		w.runTo(first.At.Format("02 15:04"))
		w.expectMisses(1)
		w.Define("mail", `"paused": false`)
		w.settle()
		w.expectMisses(0)
		got := w.Expect(first.Task, wire.Dead)
		if !strings.HasPrefix(got.Reason, "refused") || !strings.HasSuffix(got.Reason, "has made up for it") || w.Ledger().Dead != 1 {
			t.Errorf("the reason is %q, and the ledger %+v", got.Reason, w.Ledger())
		}
		if steps := w.get("a").Steps; !steps[0].MadeUpFor || steps[1].MadeUpFor {
			t.Errorf("only the first should be made up for: %+v", steps)
		}
		for _, dryRun := range []bool{true, false} {
			got, err := w.Tasks.Replay(t.Context(), w.Caller, wire.Bulk{Filter: wire.Filter{Target: "chat"}, DryRun: dryRun})
			if w.Must(err); got != (wire.BulkResult{Needless: 1}) {
				t.Errorf("with dry_run %t, a replay gives %+v", dryRun, got)
			}
		}

		// Someone wants it by this channel too, so a second failure is a miss.
		_, err := w.Tasks.Retry(t.Context(), w.Call(first.Task))
		w.Must(err)
		w.settle()
		w.expectMisses(1)
		_, err = w.Tasks.Cancel(t.Context(), w.Call(first.Task))
		w.Must(err)
		w.expectMisses(0)
		w.expectFunnel("1 1 0 0 0 1")
	})
}

func TestTheMissOfAReminderThatWasSetTooLateCanBeDismissed(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.policy(withFallback)
		w.jumpTo("06 00:00")
		late := forLin("a", "05 12:00")
		w.set(late)
		w.expectMisses(1)
		_, err := w.Tasks.CancelAll(w.T.Context(), w.Caller, wire.Bulk{Filter: wire.Filter{Policy: "p", State: wire.Strings{"expired"}}})
		w.Must(err)
		w.expectMisses(0)

		// A new plan does not bring it back.
		late.To = wire.To("lin", "boss")
		w.set(late)
		w.expectMisses(1)
		w.expectSent()
	})
}

func TestAReplayLeavesWhatIsOvertakenOrFinished(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.steps(`{"before": "1d"}, {"overdue": "1d"}`)
		w.set(forLin("overtaken", "05 12:00"))
		w.set(forLin("done", "06 12:00"))
		w.set(forLin("wanted", "06 12:00"))
		w.jumpTo("06 13:00")
		w.expectSent("06 13:00 chat lin")
		w.finish("done", wire.ReminderDone)
		for _, dryRun := range []bool{true, false} {
			w.expectMisses(3)
			got, err := w.Tasks.Replay(t.Context(), w.Caller, wire.Bulk{Filter: wire.Filter{Target: "chat"}, DryRun: dryRun})
			if w.Must(err); got != (wire.BulkResult{Matched: 1, Needless: 2}) {
				t.Errorf("with dry_run %t, a replay gives %+v", dryRun, got)
			}
		}
		w.settle()
		if sent := w.expectSent("06 13:00 chat lin")[0]; sent.Reminder != "wanted" {
			t.Errorf("it sent %+v", sent)
		}
		w.expectMisses(0)
		for id, why := range map[string]string{"overtaken": "a later step takes its place", "done": "the reminder was marked done"} {
			if reason := w.get(id).Steps[0].Reason; !strings.Contains(reason, "not replayed, since "+why) {
				t.Errorf("%s: the reason is %q", id, reason)
			}
		}
	})
}
