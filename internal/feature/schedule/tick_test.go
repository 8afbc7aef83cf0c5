package schedule

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

func TestARunRecordsItsFacts(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"cron": "0 7 * * *", "zone": "Asia/Shanghai", "payload": {"n": 9007199254740993}, "retry": {"attempts": 2}`)
		if status := w.status(); status.NextAt.String() != "2027-03-01T23:00:00.000Z" || status.LastRun != nil {
			t.Errorf("%+v", status)
		}
		w.after(23*time.Hour - time.Millisecond)
		w.expectRuns("")
		w.after(time.Millisecond)
		r := w.claim(anyone)[0]
		retry := r.Terms.Retry(target.Retry{Attempts: 8, Backoff: time.Second})
		if string(r.Payload) != `{"n":9007199254740993}` || retry.Attempts != 2 || retry.Backoff != time.Second {
			t.Errorf("%s, %+v", r.Payload, retry)
		}
		w.expectRuns("23:00 running")
		w.settle(wire.Delivered, r)
		got := w.runs()[0]
		if got.BusinessDate != "2027-03-02" || got.Version != 1 || got.Node != "a" ||
			got.DurationMS != 7 || string(got.Result) != `{"shard":0}` ||
			w.Get(got.Task).Run.Schedule != "s" || w.status().LastRun.State != wire.Delivered {
			t.Errorf("%+v", got)
		}
	})
}

func TestMisfirePolicies(t *testing.T) {
	for policy, want := range map[string][2]string{
		"latest": {"03:00", "01:00 expired, 02:00 expired, 03:00 delivered"},
		"all":    {"01:00 02:00 03:00", "01:00 delivered, 02:00 delivered, 03:00 delivered"},
		"skip":   {"", "01:00 expired, 02:00 expired, 03:00 expired"},
	} {
		t.Run(policy, func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				w.save(`"every": "1h", "overlap": "allow", "misfire": {"policy": "` + policy + `"}`)
				w.after(3*time.Hour + 61*time.Second)
				w.expectDrained(want[0])
				w.expectRuns(want[1])
				if l := w.ledger(); l.Due != 3 || (l.Delivered > 0 && l.Lateness.Max < 61_000) {
					t.Errorf("%+v", l)
				}
			})
		})
	}
}

func TestALongOutageIsWorkedOffInBoundedStepsAndInOrder(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"every": "1m", "misfire": {"policy": "all"}`)
		w.after(130 * time.Minute)
		if n := len(w.runs()); n != maxHeldTasks || !strings.Contains(w.warnings(), "queue is full") {
			t.Fatalf("%d runs; %s", n, w.warnings())
		}
		rounds := w.drain()
		w.after(fullWait)
		for i, at := range append(rounds, w.drain()...) {
			if want := (time.Time{}).Add(time.Duration(i+1) * time.Minute).Format("15:04"); at != want {
				t.Fatalf("round %d delivered %s, want %s", i, at, want)
			}
		}
		if l := w.ledger(); l.Delivered != 130 || l.Due != 130 || w.warnings() != "" {
			t.Errorf("%+v; %s", l, w.warnings())
		}
	})
}

func TestOverlapPolicies(t *testing.T) {
	for policy, want := range map[string][2]string{
		"skip":   {"01:00 running, 02:00 skipped, 03:00 skipped", ""},
		"latest": {"01:00 running, 02:00 skipped, 03:00 scheduled", "03:00"},
		"queue":  {"01:00 running, 02:00 scheduled, 03:00 scheduled", "02:00 03:00"},
		"allow":  {"01:00 running, 02:00 scheduled, 03:00 scheduled", "02:00+03:00"},
	} {
		t.Run(policy, func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				w.save(`"every": "1h", "deadline": "90m", "overlap": "` + policy + `"`)
				w.after(time.Hour)
				first := w.claim(anyone)
				if w.after(time.Hour); w.warnings() != "" || w.runs()[0].Overdue {
					t.Errorf("overdue before its deadline: %s", w.warnings())
				}
				w.after(time.Hour)
				if w.expectRuns(want[0]); !strings.Contains(w.warnings(), "01:00:00.000Z is overdue") || !w.runs()[0].Overdue {
					t.Errorf("not overdue: %s", w.warnings())
				}
				if policy == "queue" || policy == "latest" {
					w.expectDrained("")
				}
				w.settle(wire.Dead, first...)
				w.expectDrained(want[1])
			})
		})
	}
}

func TestRacingTicksAndSavesMakeEachRunOnce(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		const ticks = 20
		w.save(`"every": "1s", "overlap": "allow"`)
		for i := range ticks {
			w.clock.Step(time.Second)
			var racers sync.WaitGroup
			for range 3 {
				racers.Go(func() {
					if err := (&Service{db: w.DB, tasks: w.Tasks}).Tick(t.Context()); err != nil {
						t.Error(err)
					}
				})
			}
			w.save(`"every": "1s", "overlap": "allow", "payload": ` + strings.Repeat("1", i+1))
			racers.Wait()
		}
		if w.after(0); len(w.runs()) != ticks || w.ledger().Open != ticks {
			t.Errorf("%d runs; %+v", len(w.runs()), w.ledger())
		}
	})
}

func TestAnEditKeepsWhatFellDueBeforeIt(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.save(`"cron": "0 * * * *", "zone": "UTC", "misfire": {"policy": "all"}`)
		w.clock.Step(2*time.Hour + 40*time.Minute)
		w.save(`"cron": "30 * * * *", "zone": "UTC", "misfire": {"policy": "all"}`)
		w.after(time.Hour)
		w.expectDrained("01:00 02:00 03:30")
	})
}

func TestAPauseIsNotMadeUpForUnlessAsked(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		const spec = `"every": "1h", "misfire": {"policy": "all"}`
		w.save(spec)
		w.clock.Step(2 * time.Hour)
		w.pause()
		w.after(0)
		if w.after(2*time.Hour + time.Minute); !w.status().NextAt.IsZero() {
			t.Errorf("%+v", w.status())
		}
		w.resume()
		w.after(59 * time.Minute)
		w.expectDrained("05:00")
		w.expectRuns("01:00 expired, 02:00 cancelled, 05:00 delivered")
		w.backfill("2027-03-01 01:00", "2027-03-02")
		w.expectDrained("01:00 02:00 03:00 04:00")
	})
}

func TestAStepOfTheClockRepeatsNothing(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.save(`"every": "30m"`)
		w.after(time.Hour)
		w.expectDrained("01:00")
		if w.after(-time.Hour); !strings.Contains(w.warnings(), "the clock has gone back") {
			w.T.Error(w.warnings())
		}
		w.save(`"every": "30m", "payload": 1`)
		for range 3 {
			w.after(30 * time.Minute)
		}
		w.expectDrained("01:30")
		w.expectRuns("00:30 expired, 01:00 delivered, 01:30 delivered")
	})
}

func TestTheGridItsBoundsAndItsJitter(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"every": "1h", "zone": "Asia/Shanghai", "starts_at": "2027-03-01 09:15", "ends_at": "2027-03-01 10:15", "jitter": "10m"`)
		// Where a run falls must be the same in every version of Duly.
		due := w.status().NextAt
		if due.String() != "2027-03-01T01:15:44.087Z" {
			t.Fatal(due)
		}
		w.after(due.Sub(w.clock.Now()) - time.Millisecond)
		w.expectDrained("")
		w.after(time.Millisecond)
		w.expectDrained("01:15")
		w.after(time.Hour)
		w.expectDrained("02:15")
		if w.after(time.Hour); len(w.runs()) != 2 || !w.status().NextAt.IsZero() || w.ledger().Lateness.Max != 0 {
			t.Errorf("%+v, %+v", w.status(), w.ledger())
		}
	})
}

func TestACalendarIsAskedOnTheDayAndWarnsOfItsEnd(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"cron": "0 9 * * *", "zone": "Asia/Shanghai", "calendar": "cn-workdays", "misfire": {"policy": "all"}`)
		w.Must(w.try(wire.KindCalendar, "cn-workdays",
			`"years": [2027], "holidays": ["2027-03-01..2027-03-04"], "workdays": ["2027-03-07"]`))
		if next := w.status().NextAt; next.Day() != 5 || w.warnings() != "" {
			t.Errorf("%s; %s", next, w.warnings())
		}
		w.after(7 * 24 * time.Hour)
		if runs := w.runs(); len(runs) != 2 || runs[0].BusinessDate != "2027-03-05" || runs[1].BusinessDate != "2027-03-07" {
			t.Errorf("%+v", runs)
		}
		w.Must(w.try(wire.KindCalendar, "own", `"years": [2027], "holidays": ["2027-05-01"]`))
		w.save(`"every": "1d", "zone": "UTC", "calendar": "own"`)
		if w.clock.Step(275 * 24 * time.Hour); !strings.Contains(w.warnings(), "own: it does not cover 2028") {
			t.Error(w.warnings())
		}
	})
}

func TestShardsAreDealtOutAndTheRunEndsWithTheLast(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("a"), w.join("b")
		w.save(`"every": "1h", "shards": 4`)
		w.after(time.Hour)
		claimed := w.claim(b)
		if w.DB.Shared() {
			if len(claimed) != 2 {
				t.Fatalf("b took %d shards, and %v none", len(claimed), a.Words)
			}
			w.clock.Step(2 * time.Second) // in which a does not come for its own
			claimed = append(claimed, w.claim(b)...)
		}
		w.settle(wire.Delivered, claimed[:3]...)
		w.expectRuns("01:00 running")
		w.settle(wire.Dead, claimed[3])
		w.expectRuns("01:00 dead")
		w.backfill("2027-03-01 01:00", "2027-03-01 02:00")
		w.clock.Step(2 * time.Second)
		w.expectDrained("01:00")
		if got := w.runs()[0]; got.State != wire.Delivered || string(got.Result) != `[{"shard":0},{"shard":1},{"shard":2},{"shard":3}]` {
			t.Errorf("%+v", got)
		}
	})
}

func TestARunWaitsForItsNodes(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		node := w.join("a", "report", "east")
		w.save(`"every": "1h", "nodes": ["reports", "b"]`)
		w.after(time.Hour)
		w.Add(wire.NewTask{ID: "plain", Target: "t"})
		if claimed := w.claim(node); len(claimed) != 1 || claimed[0].ID != "plain" {
			t.Fatalf("claimed %+v", claimed)
		}
		why := "no live node has the name or label reports or b"
		if !strings.Contains(w.warnings(), why) || !strings.Contains(w.runs()[0].Reason, why) {
			t.Errorf("%s; %+v", w.warnings(), w.runs())
		}
		w.save(`"every": "1h", "nodes": ["b", "report"]`)
		if w.after(0); len(w.claim(anyone)) != 0 || len(w.claim(node)) != 1 || w.warnings() != "" {
			t.Errorf("%s; %+v", w.warnings(), w.runs())
		}
	})
}

func TestAChangeOfNodesReachesARunThatWasBeingSent(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"every": "1h", "nodes": "old"`)
		w.after(time.Hour)
		claimed := w.claim(w.join("old"))
		w.save(`"every": "1h", "nodes": "new"`)
		w.after(0)
		if w.settle("", claimed...); len(w.claim(w.join("new"))) != 1 {
			t.Errorf("%+v", w.runs())
		}
	})
}

func TestARunFollowsItsNodesThereAndBack(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		const spec = `"every": "24h", "jitter": "12h", "nodes": `
		a, b := w.join("a"), w.join("b")
		w.save(spec + `"a"`)
		w.after(w.status().NextAt.Sub(w.clock.Now()))
		for _, node := range []string{`"b"`, `"a"`} {
			w.save(spec + node)
			w.after(time.Millisecond)
		}
		if len(w.claim(b)) != 0 || len(w.claim(a)) != 1 {
			t.Errorf("%+v", w.runs())
		}
	})
}

func TestARunFollowsTheNodesOfAScheduleThatIsMadeAgain(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"every": "1h", "nodes": "old"`)
		w.after(time.Hour)
		w.Must(w.Catalog.Delete(t.Context(), w.Caller.Actor, keyOf("s"), 0))
		w.save(`"every": "1h", "nodes": "new"`)
		if w.after(0); len(w.claim(w.join("new"))) != 1 {
			t.Errorf("%+v", w.runs())
		}
	})
}

func TestLoweringTheJitterPassesNothingOver(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.save(`"every": "1m", "jitter": "1h"`)
		w.after(w.status().NextAt.Sub(w.clock.Now()) - time.Millisecond)
		w.save(`"every": "1m"`)
		if w.after(0); w.ledger().Expired != 0 || w.ledger().Open < 3 {
			w.T.Errorf("%+v", w.ledger())
		}
	})
}

func TestADeletedScheduleWithdrawsItsQueueAndStartsAfresh(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		const spec = `"every": "1h", "misfire": {"policy": "all"}`
		w.save(spec)
		w.after(2 * time.Hour)
		w.clock.Step(time.Hour)
		w.Must(w.Catalog.Delete(w.T.Context(), w.Caller.Actor, keyOf("s"), 0))
		w.after(0)
		w.after(time.Hour)
		w.save(spec)
		w.after(time.Hour)
		w.expectDrained("01:00 05:00")
		w.expectRuns("01:00 delivered, 02:00 cancelled, 03:00 cancelled, 05:00 delivered")
	})
}

func TestABrokenScheduleHarmsOnlyItself(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Must(w.try(wire.KindSchedule, "broken", `"every": "60m", "target": "t"`))
		w.save(`"every": "1h"`)
		w.Must(w.DB.Write(t.Context(), func(tx *store.Tx) error {
			tx.Exec(`UPDATE definition_versions SET document = '{"from_the_future": 1}' WHERE document LIKE '%60m%'`)
			return nil
		}))
		w.after(time.Hour)
		if w.expectDrained("01:00"); !strings.Contains(w.warnings(), "broken: it cannot be run: from_the_future") {
			t.Error(w.warnings())
		}
		w.Must(w.try(wire.KindSchedule, "broken", `"every": "1h", "target": "t"`))
		if w.after(0); w.warnings() != "" {
			t.Error(w.warnings())
		}
		w.expectDrained("01:00")
	})
}

func TestABadScheduleNamesItsField(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"every": "1h"`)
		for members, field := range map[string]string{
			`"zone": "UTC"`: "cron", `"cron": "* * * * *"`: "zone", `"cron": "* * * * *", "every": "1m", "zone": "UTC"`: "cron",
			`"cron": "0 0 30 2 *", "zone": "UTC"`:       "cron",
			`"cron": "0 0 9 ? * 1", "zone": "UTC"`:      "cron",
			`"cron": "0 0 9 * * ? 2020", "zone": "UTC"`: "cron",
			`"every": "0s"`:                                  "every",
			`"every": "1h", "zone": "Mars"`:                  "zone",
			`"every": "1h", "starts_at": "2027-03-01 09:00"`: "starts_at",
			`"every": "1h", "zone": "UTC", "starts_at": "2027-03-02", "ends_at": "2027-03-01"`: "starts_at",
			`"every": "1h", "zone": "UTC", "calendar": "none"`:                                 "calendar",
			`"every": "1h", "shards": 0`:                                                       "shards",
			`"every": "1h", "nodes": ["a,b"]`:                                                  "nodes",
			`"every": "1h", "overlap": "no"`:                                                   "overlap",
			`"every": "1h", "misfire": {"policy": "no"}`:                                       "misfire.policy",
			`"every": "1h", "payload": "${secret.A}"`:                                          "payload",
		} {
			if err := w.try(wire.KindSchedule, "s", `"target": "t", `+members); err == nil || !strings.Contains(err.Error(), field+": ") {
				t.Errorf("%s: %v", members, err)
			}
		}
	})
}
