package schedule

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/wire"
)

func TestManyPassedOverAreARangeThatCanBeBackfilled(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"every": "1m"`)
		w.after(10 * time.Hour)
		w.expectDrained("09:59 10:00")
		w.expectRuns("00:01 expired×598, 09:59 delivered, 10:00 delivered")
		for _, want := range []wire.BackfillResult{{Created: 2}, {Existing: 2}} {
			if got := w.backfill("2027-03-01 05:00", "2027-03-01 05:02"); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
		w.after(time.Minute)
		w.expectDrained("05:00 10:01 05:01")
		w.expectRuns("00:01 expired×299, 05:00 delivered, 05:01 delivered, 05:02 expired×297, " +
			"09:59 delivered, 10:00 delivered, 10:01 delivered")
		if l := w.ledger(); l.Due != 601 || l.Expired != 596 {
			t.Errorf("%+v", l)
		}
		_, err := w.Backfill(t.Context(), w.Caller.Actor, "s", wire.Backfill{From: "2020-01-01", To: "2028-01-01"})
		if tasktest.Status(err) != http.StatusUnprocessableEntity {
			t.Errorf("seven years of minutes: %v", err)
		}
	})
}

func TestARangeHoldsItsOccurrencesExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		times := []int64{1}
		for _, gap := range rapid.SliceOf(rapid.SampledFrom([]int64{1, 1000, 1 << 40})).Draw(t, "gaps") {
			times = append(times, times[len(times)-1]+gap)
		}
		if got := (run{}).spanning(times, &timing{zone: time.UTC}).occurrences(); !slices.Equal(got, times) {
			t.Fatalf("got %v, want %v", got, times)
		}
	})
}

func TestBackfillLeavesWhatWasOrMayHaveBeenDelivered(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"cron": "0 9 * * *", "zone": "UTC"`)
		w.clock.Step(-15 * time.Hour)
		var dead string
		for _, state := range []wire.State{wire.Delivered, wire.Unconfirmed, wire.Dead} {
			w.after(24 * time.Hour)
			r := w.claim(anyone)[0]
			w.settle(state, r)
			dead = r.DeliveryID.String()
		}
		w.save(`"cron": "0 8 * * *", "zone": "UTC"`)
		if got := w.backfill("2027-02-28", "2027-04-01"); got != (wire.BackfillResult{Created: 2, Existing: 1, Unconfirmed: 1}) {
			t.Errorf("%+v", got)
		}
		w.expectDrained("08:00 09:00")
		w.expectRuns("08:00 delivered, 09:00 delivered, 09:00 unconfirmed, 09:00 delivered")
		if last := w.runs()[3]; last.Version != 2 || w.Get(last.Task).DeliveryID != dead || w.ledger().Due != 4 {
			t.Errorf("%+v; %+v", last, w.ledger())
		}
	})
}

func TestBackfillTellsExtraRunsFromOccurrences(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"cron": "0 9 * * *", "zone": "UTC", "shards": 2, "paused": true`)
		w.after(8 * time.Hour)
		w.run(wire.ScheduleRunRequest{BusinessDate: "2027-02-28"})
		w.expectDrained("09:00+09:00")
		w.run(wire.ScheduleRunRequest{})
		w.settle(wire.Dead, w.claim(anyone)...)
		_, err := w.Tasks.Replay(t.Context(), w.Caller, wire.Bulk{Filter: wire.Filter{Schedule: "s"}})
		w.Must(err)
		w.settle(wire.Dead, w.claim(anyone)...)
		w.after(4 * time.Hour)
		w.save(`"cron": "0 10 * * *", "zone": "UTC", "paused": true`)
		w.backfill("2027-02-28", "2027-03-02")
		if w.expectDrained("08:00+08:00 10:00"); w.ledger().Dead != 0 {
			t.Errorf("%+v", w.ledger())
		}
	})
}

func TestRunNowAndABusinessDateAgain(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"cron": "0 9,15 * * *", "zone": "Asia/Shanghai"`)
		w.after(time.Hour)
		w.expectDrained("01:00")
		first := w.Get(w.runs()[0].Task)
		w.save(`"cron": "0 9,15 * * *", "zone": "Asia/Shanghai", "payload": "mended"`)
		for _, c := range []struct {
			wanted  wire.ScheduleRunRequest
			planned string
		}{
			{wire.ScheduleRunRequest{BusinessDate: "2027-03-01"}, "2027-03-01T01:00:00.000Z"},
			{wire.ScheduleRunRequest{PlannedAt: "2027-03-01 09:00"}, "2027-03-01T01:00:00.000Z"},
			{wire.ScheduleRunRequest{BusinessDate: "2027-02-01"}, "2027-02-01T07:00:00.000Z"},
			{wire.ScheduleRunRequest{}, "2027-03-01T00:59:59.999Z"},
		} {
			for _, want := range []bool{true, false} {
				made, created := w.run(c.wanted)
				if created != want || made.PlannedAt.String() != c.planned || made.Trigger != wire.TriggerManual {
					t.Errorf("%+v: got %+v, %v", c.wanted, made, created)
				}
			}
			w.expectDrained(c.planned[11:16])
		}
		again := w.Get(first.ID)
		if again.DeliveryID == first.DeliveryID || string(again.Payload) != `"mended"` || w.ledger().Delivered != 5 {
			t.Errorf("%+v; %+v", again, w.ledger())
		}
		for _, bad := range []wire.ScheduleRunRequest{
			{BusinessDate: "2027-03-02"}, {BusinessDate: "1 March"}, {PlannedAt: "2027-03-01 08:00"},
		} {
			if _, _, err := w.Run(t.Context(), w.Caller.Actor, "s", bad); tasktest.Status(err) != http.StatusUnprocessableEntity {
				t.Errorf("%+v: %v", bad, err)
			}
		}
	})
}

func TestCallsOnItsTasksShowInARun(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"every": "1h", "misfire": {"policy": "skip"}`)
		w.Add(wire.NewTask{ID: "plain", Target: "t", After: "30d"})
		w.after(3*time.Hour + 2*time.Minute)
		own := wire.Bulk{Filter: wire.Filter{Schedule: "s"}}
		if result, err := w.Tasks.Replay(t.Context(), w.Caller, own); result.Matched != 3 {
			t.Fatal(result, err)
		}
		_, err := w.Tasks.Cancel(t.Context(), w.Call(w.runs()[0].Task))
		w.Must(err)
		w.expectDrained("02:00 03:00")
		part, err := w.Tasks.Ledger(t.Context(), "default", nil, wire.LedgerQuery{Schedule: "s", From: "2027-03-01T02:00:00.001Z"})
		if w.runs()[0].State != wire.Cancelled || part.Due != 1 || part.Delivered != 1 {
			t.Errorf("%+v; %+v, %v", w.runs(), part, err)
		}
	})
}

func TestRunsOutliveTheirTasksAndThenArePruned(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		const extra = 20
		w.save(`"every": "1m", "misfire": {"policy": "skip", "threshold": "1s"}`)
		w.after(time.Minute)
		w.settle(wire.Unconfirmed, w.claim(anyone)...)
		w.clock.Step(-time.Second * 30)
		for range (keptRuns + extra) / 60 {
			w.after(time.Hour)
		}
		for more := true; more; {
			tasks, err := w.Tasks.Prune(t.Context(), 0)
			w.Must(err)
			runs, err := w.Prune(t.Context(), 0)
			w.Must(err)
			more = tasks || runs
		}
		if runs := w.runs(); len(runs) != keptRuns+1 || runs[0].State != wire.Unconfirmed {
			t.Fatalf("%d runs, the first %+v", len(runs), runs[0])
		}
		_, err := w.Backfill(t.Context(), w.Caller.Actor, "s", wire.Backfill{From: "2027-03-01 00:20", To: "2027-03-01 00:22"})
		if tasktest.Status(err) != http.StatusUnprocessableEntity {
			t.Errorf("a backfill of pruned runs: %v", err)
		}
		w.backfill("2027-03-01 00:21", "2027-03-01 00:22")
		if w.expectDrained("00:21"); w.ledger().Due != keptRuns+extra || w.ledger().Delivered != 1 {
			t.Errorf("%+v", w.ledger())
		}
	})
}
