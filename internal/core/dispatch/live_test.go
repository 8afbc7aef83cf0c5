package dispatch

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// These tests run the lanes' own loops on the real clock, with no sweep to make up for a missed wake-up.

func eachLive(t *testing.T, test func(t *testing.T, f *tasktest.Fixture, d *Dispatcher)) {
	t.Helper()
	t.Parallel()
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		f := tasktest.New(t, kind(t), nil)
		d := newDispatcher(f, "live", func() time.Duration { return 0 })
		t.Cleanup(d.Drain)
		test(t, f, d)
	})
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(time.Minute):
		t.Fatal("nothing came")
	}
	return value
}

func TestAnEarlierTaskWakesASleepingLane(t *testing.T) {
	eachLive(t, func(t *testing.T, f *tasktest.Fixture, _ *Dispatcher) {
		arrived := make(chan time.Duration)
		f.Answer = func(_ context.Context, _ string, d target.Delivery) target.Outcome {
			arrived <- time.Since(d.DueAt.Time)
			return target.Outcome{Kind: wire.OutcomeAccepted}
		}
		f.Define("t", `"rate": "2/s"`)
		f.Add(wire.NewTask{Target: "t", After: "1h"})
		for range 3 {
			f.Add(wire.NewTask{Target: "t", After: "30ms"})
			if late := receive(t, arrived); late < 0 {
				t.Errorf("it came %s early", -late)
			}
		}
	})
}

func TestDrainFinishesSendsAndLeavesTheRest(t *testing.T) {
	eachLive(t, func(t *testing.T, f *tasktest.Fixture, d *Dispatcher) {
		started, finish := make(chan struct{}), make(chan struct{})
		f.Answer = func(context.Context, string, target.Delivery) target.Outcome {
			started <- struct{}{}
			<-finish
			return target.Outcome{Kind: wire.OutcomeAccepted}
		}
		f.Define("t", `"concurrency": 1`)
		f.AddMany("t", "a", 2)
		receive(t, started)
		for _, l := range d.lanes {
			l.drain()
		}
		close(finish)
		d.Drain()
		f.Expect("a0", wire.Delivered)
		f.Expect("a1", wire.Scheduled)
	})
}

func TestEditsThatRaceTheClaimAreExact(t *testing.T) {
	eachLive(t, func(t *testing.T, f *tasktest.Fixture, d *Dispatcher) {
		const callers, each = 8, 30
		var sent sync.Map // id to payload
		arrived := make(chan struct{}, 2*callers*each)
		f.Answer = func(_ context.Context, _ string, d target.Delivery) target.Outcome {
			if _, again := sent.LoadOrStore(d.TaskID, string(d.Payload)); again {
				t.Errorf("%s was sent twice", d.TaskID)
			}
			arrived <- struct{}{}
			return target.Outcome{Kind: wire.OutcomeAccepted}
		}
		f.Define("t")
		var want sync.Map // id to payload; absent if cancelled
		var group sync.WaitGroup
		for caller := range callers {
			group.Go(func() {
				for i := range each {
					id, payload := fmt.Sprint(caller, "-", i), "1"
					_, _, err := f.Tasks.Create(i18n.English, f.Caller,
						wire.NewTask{ID: id, Target: "t", After: wire.Duration(fmt.Sprint(i%10, "ms")), Payload: []byte(payload)})
					if err == nil && caller%2 == 0 {
						if _, err = f.Tasks.Cancel(t.Context(), f.Call(id)); err == nil {
							continue
						}
					} else if err == nil {
						if _, err = f.Tasks.Edit(t.Context(), f.Call(id), wire.TaskEdit{Payload: []byte("2")}); err == nil {
							payload = "2"
						}
					}
					if want.Store(id, payload); err != nil && tasktest.Status(err) != http.StatusConflict {
						t.Error(err)
					}
				}
			})
		}
		group.Wait()
		expected := int64(0)
		for range want.Range {
			expected++
			receive(t, arrived)
		}
		d.Drain()
		for id, payload := range sent.Range {
			if wanted, _ := want.Load(id); wanted != payload {
				t.Errorf("%s was sent with %v, want %v", id, payload, wanted)
			}
		}
		if got := f.Ledger(); got.Delivered != expected || got.Cancelled != callers*each-expected {
			t.Errorf("%d were to be sent; got %+v", expected, got)
		}
	})
}
