package dispatch

import (
	"context"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

func runWith(id string, timeout time.Duration) *task.Owned {
	return &task.Owned{ID: id, Terms: task.Terms{Run: &wire.RunFacts{Shards: 1}, TimeoutMS: timeout.Milliseconds()}}
}

func TestEachKindOfTaskGetsItsTimeout(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		given := map[string]time.Duration{}
		w.Answer = func(ctx context.Context, _ string, d target.Delivery) target.Outcome {
			deadline, _ := ctx.Deadline()
			given[d.TaskID] = time.Until(deadline).Round(30 * time.Second)
			return target.Outcome{Kind: wire.OutcomeAccepted}
		}
		w.Define("t")
		w.Add(wire.NewTask{ID: "plain", Target: "t"})
		w.addOwned(runWith("run", 0))
		w.after(0)
		w.Define("t", `"timeout": "5m"`)
		w.addOwned(runWith("run of a target that sets one", 0), runWith("run that sets one", 3*time.Hour))
		w.after(0)
		for id, want := range map[string]time.Duration{
			"plain": 30 * time.Second, "run": time.Hour, "run of a target that sets one": 5 * time.Minute,
			"run that sets one": 3 * time.Hour,
		} {
			if given[id] != want {
				t.Errorf("%s was given %s, want %s", id, given[id], want)
			}
		}
	})
}

func hang(ctx context.Context, _ string, _ target.Delivery) target.Outcome {
	<-ctx.Done()
	return target.Outcome{Kind: wire.OutcomeUnknown, Detail: i18n.Verbatim("no answer")}
}

func TestARunThatTimedOutIsNotStartedAgainBesideItself(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("t", `"timeout": "1ms"`)
		w.Answer = hang
		w.addOwned(runWith("run", 0))
		w.Add(wire.NewTask{ID: "plain", Target: "t"})
		w.after(0)
		if got := w.Expect("run", wire.Unconfirmed); !strings.Contains(got.Reason, "may still be running") {
			t.Errorf("the reason is %q", got.Reason)
		}
		w.Expect("plain", wire.Scheduled)
	})
}

func TestARunWhoseCompletionCallIsLateIsNotStartedAgain(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("t", `"completion": {"within": "1m"}`)
		w.answerFully(func(target.Delivery) target.Outcome {
			return target.Outcome{Kind: wire.OutcomeAccepted, Unfinished: true}
		})
		w.addOwned(runWith("run", 5*time.Minute))
		w.after(0)
		w.after(4 * time.Minute)
		w.Expect("run", wire.Running)
		w.after(time.Minute)
		w.Expect("run", wire.Unconfirmed)
		_, err := w.d.Complete(t.Context(), w.Call("run"), wire.Completion{OK: new(true), Attempt: 1})
		w.Must(err)
		w.Expect("run", wire.Delivered)
		w.expectSent(1)
	})
}

func TestAShutdownInterruptsWhatIsUnderWayAndRecordsIt(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Define("t", `"retry": {"attempts": 1}`)
		for _, id := range []string{"run", "plain"} {
			if id == "run" {
				w.addOwned(runWith("run", 0))
			} else {
				w.Add(wire.NewTask{ID: "plain", Target: "t"})
			}
			w.Answer = func(ctx context.Context, name string, d target.Delivery) target.Outcome {
				w.d.Member.Interrupt()
				return hang(ctx, name, d)
			}
			w.after(0)
			w.d.lane(1).drain()
			w.turn()
			w.replaceNode()
		}
		w.always(wire.OutcomeAccepted)
		w.after(time.Minute)
		w.Expect("run", wire.Unconfirmed)
		w.Expect("plain", wire.Delivered)
	})
}

// newJobs is an owner whose tasks have no history.
type newJobs struct{}

func (newJobs) OnTransition(*task.Journal, []task.Event) error { return nil }

func (newJobs) LongestRecent(*store.Tx, int64) (int64, error) { return 0, nil }

func TestALongJobWhoseNodeDiesIsNotStartedAgainBesideItself(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Tasks.Own(wire.KindSchedule, newJobs{})
		w.Define("t")
		w.d.longAfter = 0
		w.Answer = func(context.Context, string, target.Delivery) target.Outcome {
			for deadline := time.Now().Add(time.Minute); !w.isNotedLong("run") && time.Now().Before(deadline); {
				runtime.Gosched()
			}
			return target.Outcome{Kind: wire.OutcomeAccepted}
		}
		w.addOwned(runWith("run", 0))
		w.turn()
		w.work()
		w.addOwned(runWith("quick", 0))
		w.d.settleWithin = time.Hour // so the first result dies with the node
		w.turn()
		w.always(wire.OutcomeAccepted)
		w.replaceNode()
		w.after(0)
		w.Expect("run", wire.Unconfirmed)
		w.Expect("quick", wire.Delivered)
	})
}

func (w *world) isNotedLong(id string) (noted bool) {
	w.Must(w.DB.Read(w.T.Context(), func(tx *store.Tx) error {
		found, err := task.LoadByIDs(tx, w.Caller.Namespace, []string{id})
		noted = err == nil && found[0].Terms.LongAttempt != 0
		return err
	}))
	return noted
}
