package schedule

import (
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// The ids of t and s.
const targetID, scheduleID = 1, 2

// expectReplayed also checks that a dry run foretells the count.
func (w *world) expectReplayed(filter wire.Filter, want int) {
	w.T.Helper()
	for _, dryRun := range []bool{true, false} {
		got, err := w.Tasks.Replay(w.T.Context(), w.Caller, wire.Bulk{Filter: filter, DryRun: dryRun})
		if err != nil || got.Matched != want {
			w.T.Fatalf("%+v, dry run %v: got %+v, %v; want %d", filter, dryRun, got, err, want)
		}
	}
}

func (w *world) expectMissed(want int64) {
	w.T.Helper()
	w.Must(w.DB.Read(w.T.Context(), func(tx *store.Tx) error {
		misses, err := ledger.MissesSince(tx, []int64{targetID, scheduleID}, 0)
		if misses[targetID].Total() != want || misses[scheduleID] != misses[targetID] {
			w.T.Errorf("the recent misses are %+v, want %d", misses, want)
		}
		return err
	}))
	if own, all := w.ledger(), w.Ledger(); own.Missed() != want || all.Missed() != want {
		w.T.Fatalf("the ledgers are %+v and %+v, want %d missed", own, all, want)
	}
}

func TestAReplayMakesTheRunsOfARangeThatItsFilterPicks(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"every": "1m"`)
		w.Define("other")
		w.after(10 * time.Hour)
		w.settle(wire.Dead, w.claim(anyone)...)
		w.expectDrained("10:00")
		w.expectMissed(599)
		w.clock.Step(10 * time.Second)

		w.expectReplayed(wire.Filter{Target: "other"}, 0)
		w.expectReplayed(wire.Filter{Label: wire.Strings{"a:b"}}, 0)
		w.expectReplayed(wire.Filter{From: "2027-03-01T05:00:01Z", To: "2027-03-01T05:01:00Z"}, 0)
		w.expectReplayed(wire.Filter{State: wire.Strings{"dead"}}, 1)
		w.expectReplayed(wire.Filter{Target: "t", From: "2027-03-01T05:00:00Z", To: "2027-03-01T05:02:00Z"}, 2)
		w.expectDrained("09:59 05:00 05:01")
		w.expectRuns("00:01 expired×299, 05:00 delivered, 05:01 delivered, 05:02 expired×297, 09:59 delivered, 10:00 delivered")
		w.backfill("2027-03-01 00:01", "2027-03-01 00:02")
		w.expectMissed(595)

		w.save(`"every": "1m", "paused": true`)
		w.expectReplayed(wire.Filter{Schedule: "s"}, 595)
		w.expectReplayed(wire.Filter{Schedule: "s"}, 0)
		w.expectMissed(0)
		if l, claimed := w.ledger(), w.claim(anyone); l.Due != 600 || l.Open != 596 || len(claimed) != 1 {
			t.Errorf("%d runs start at once; %+v", len(claimed), l)
		}
	})
}

func TestAReplayGoesThroughManyRangesAndCountsShards(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"every": "1m", "shards": 3, "misfire": {"policy": "skip", "threshold": "1s"}`)
		w.clock.Step(30 * time.Second)
		for range 3 {
			w.after(80 * time.Minute)
		}
		w.expectRuns("00:01 expired×80, 01:21 expired×80, 02:41 expired×80")
		w.expectReplayed(wire.Filter{State: wire.Strings{"expired"}}, 720)
		w.expectMissed(0)
		w.Must(w.DB.Read(t.Context(), func(tx *store.Tx) error {
			backlog, _ := task.OwnerBacklog(tx, "default", scheduleID, 0)
			waiting, err := task.CountUnderWay(tx, targetID, scheduleID)
			if backlog != 720 || waiting != 717 {
				t.Errorf("the backlog is %d, of which %d wait their turn", backlog, waiting)
			}
			return err
		}))
	})
}

func TestAReplayLeavesTheRangesOfADeletedSchedule(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"every": "1m"`)
		w.after(10 * time.Hour)
		w.drain()
		w.Must(w.Catalog.Delete(t.Context(), w.Caller.Actor, keyOf("s"), 0))
		w.expectReplayed(wire.Filter{Target: "t"}, 0)
		w.expectMissed(598)

		series, err := w.Tasks.Series(t.Context(), "default", nil, wire.LedgerQuery{}, wire.SeriesOptions{GroupBy: "schedule"}, wire.Page{})
		if len(series.Groups) != 1 || series.Groups[0].Total.Expired != 598 ||
			series.Groups[0].Points[15].Expired != 60 || series.Groups[0].Total.Tasks.Schedule != "s" {
			t.Errorf("%+v, %v", series, err)
		}
	})
}

func TestACancelDismissesRunsAndRanges(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"every": "1m"`)
		w.after(10 * time.Hour)
		w.settle(wire.Dead, w.claim(anyone)...)
		w.expectDrained("10:00")
		dismiss := func(filter wire.Filter, want int) {
			t.Helper()
			for _, dryRun := range []bool{true, false} {
				got, err := w.Tasks.CancelAll(t.Context(), w.Caller, wire.Bulk{Filter: filter, DryRun: dryRun})
				if err != nil || got.Matched != want {
					t.Fatalf("%+v, dry run %v: got %+v, %v; want %d", filter, dryRun, got, err, want)
				}
			}
		}
		dismiss(wire.Filter{Schedule: "s"}, 0)
		dismiss(wire.Filter{State: wire.Strings{"dead,expired"}, From: "2027-03-01T05:00:00Z"}, 300)
		w.expectRuns("00:01 expired×299, 05:00 cancelled×299, 09:59 cancelled, 10:00 delivered")
		w.expectMissed(299)
		dismiss(wire.Filter{State: wire.Strings{"expired"}}, 299)
		w.expectMissed(0)
		w.expectReplayed(wire.Filter{Schedule: "s"}, 0)

		w.backfill("2027-03-01 05:00", "2027-03-01 05:01")
		w.expectDrained("05:00")
		if l := w.ledger(); l.Due != 600 || l.Cancelled != 598 || l.Delivered != 2 {
			t.Errorf("the ledger is %+v", l)
		}
	})
}

// drainSlowly ends the runs that are waiting, of which each takes 45 seconds.
func (w *world) drainSlowly(state wire.State) {
	for claimed := w.claim(anyone); len(claimed) > 0; claimed = w.claim(anyone) {
		w.clock.Step(45 * time.Second)
		w.settle(state, claimed...)
	}
}

func TestOnlyABackfilledOrReplayedRunIsLateFromItsRelease(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		// The fixture's attempts start as they are settled, so a run that did not wait is 45 seconds late.
		expectLatest := func(want int64) {
			t.Helper()
			if got := w.Ledger().Lateness.Max; got != want {
				t.Errorf("the latest run was %d ms late, want %d", got, want)
			}
		}
		w.clock.Step(6 * time.Hour)
		w.save(`"cron": "0 * * * *", "zone": "UTC", "overlap": "queue"`)
		w.after(0)
		w.backfill("2027-03-01 01:00", "2027-03-01 06:00")
		w.drainSlowly(wire.Dead)
		expectLatest(45_000)
		w.expectReplayed(wire.Filter{Schedule: "s"}, 5)
		w.drainSlowly(wire.Delivered)
		expectLatest(45_000)

		w.after(52*time.Minute + 30*time.Second)
		first := w.claim(anyone)
		w.after(time.Hour)
		w.clock.Step(10 * time.Minute)
		w.settle(wire.Delivered, first...)
		if queued := w.claim(anyone); len(queued) != 1 || queued[0].LateFrom() != queued[0].DueAt {
			t.Errorf("a run that queued behind another should be late from its due time: %+v", queued)
		}
	})
}
