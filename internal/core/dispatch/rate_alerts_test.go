package dispatch_test

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/dispatch"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/alert"
	"github.com/duly-scheduler/duly/internal/feature/health"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/feature/scan"
	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/internal/web/metrics"
	"github.com/duly-scheduler/duly/wire"
)

// beat is how long the tokens of a rate by the second take to come back.
const beat = 1020 * time.Millisecond

// watched is a dispatcher with all that keeps watch on it.
type watched struct {
	dispatch.Stepped
	alerts    *alert.Service
	schedules *schedule.Service
	exporter  *metrics.Exporter
	elapsed   time.Duration
	// fired has the first message of each alert that has fired, by its name and its subject's.
	fired map[string]string
}

func eachWatched(t *testing.T, test func(*testing.T, *watched)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		w := &watched{Stepped: dispatch.NewStepped(t, kind), fired: map[string]string{}}
		w.Catalog = catalog.New(w.DB, map[wire.Kind]catalog.Kind{
			wire.KindTarget: task.TargetKind{Kind: w.Kind}, wire.KindAlert: alert.Kind{Targets: w.Kind}, wire.KindSchedule: schedule.Kind{},
		})
		reminders, err := reminder.NewService(t.Context(), reminder.Config{DB: w.DB, Tasks: w.Tasks, Targets: w.Kind})
		w.Must(err)
		scans, log := new(scan.Service), slog.New(slog.DiscardHandler)
		scans.Start(scan.Config{DB: w.DB, Tasks: w.Tasks, Reminders: reminders})
		w.schedules = schedule.NewService(w.DB, w.Tasks)
		w.alerts = alert.NewService(alert.Config{
			DB: w.DB, Targets: w.Targets, Kind: w.Kind, Scans: scans, Reminders: reminders, Node: "a", Every: time.Second, Log: log,
			Elapsed: func() time.Duration { return w.elapsed },
		})
		w.exporter = metrics.New(metrics.Config{
			DB: w.DB, Tasks: w.Tasks, Targets: w.Targets, Node: "a", Log: log, Scans: scans.Freshness, Alerts: w.alerts.Firing,
		})
		w.Must(w.DB.WriteAs(t.Context(), store.Solitary, func(tx *store.Tx) error {
			return alert.Provide(tx, w.Catalog, wire.DefaultNamespace)
		}))
		test(t, w)
	})
}

func (w *watched) save(kind wire.Kind, name, document string) {
	w.T.Helper()
	_, _, err := w.Catalog.Save(w.T.Context(), w.Caller.Actor, catalog.Key{Kind: kind, Name: name}, []byte(document), 0)
	w.Must(err)
}

func (w *watched) step(d time.Duration) {
	w.Clock.Step(d)
	w.elapsed += d
}

// run dispatches on every beat of a period, and evaluates the alerts on every tenth.
func (w *watched) run(period time.Duration) {
	w.T.Helper()
	for i := range period / beat {
		w.CatchUp()
		if i%10 == 0 {
			w.Must(w.schedules.Tick(w.T.Context()))
			w.evaluate()
		}
		w.step(beat)
	}
}

func (w *watched) evaluate() {
	w.T.Helper()
	w.Must(w.alerts.Evaluate(w.T.Context()))
	for _, f := range w.status().Alerts {
		key := f.Name + " " + f.Subject.Name
		if w.fired[key] == "" {
			w.fired[key] = f.Message
		}
		if chinese := (alert.Voice{Language: i18n.Chinese, Zone: time.UTC}).Describe(f); strings.Contains(chinese, "%!") {
			w.T.Errorf("in Chinese: %s", chinese)
		}
	}
}

func (w *watched) status() wire.Status {
	status, err := health.Monitor{DB: w.DB, Targets: w.Targets, Alerts: w.alerts}.Status(w.T.Context(), wire.DefaultNamespace)
	w.Must(err)
	return status
}

func (w *watched) expectFired(want ...string) {
	w.T.Helper()
	if !slices.Equal(slices.Sorted(maps.Keys(w.fired)), want) {
		w.T.Fatalf("after %s these have fired: %q; want %q", w.elapsed, w.fired, want)
	}
}

func (w *watched) expectSaid(key, part string) {
	w.T.Helper()
	if !strings.Contains(w.fired[key], part) {
		w.T.Errorf("%s said %q, want %q", key, w.fired[key], part)
	}
}

// gauge scrapes one series of the target t.
func (w *watched) gauge(name, moreLabels string) (value float64) {
	w.T.Helper()
	reply := httptest.NewRecorder()
	w.exporter.Serve(reply, httptest.NewRequest(http.MethodGet, "/metrics", nil), wire.DefaultNamespace)
	_, rest, _ := strings.Cut(reply.Body.String(), "\n"+name+`{namespace="default",target="t"`+moreLabels+"} ")
	_, err := fmt.Sscan(rest, &value)
	w.Must(err)
	return value
}

func (w *watched) unbegun() (runs []schedule.LateRun) {
	w.Must(w.DB.Read(w.T.Context(), func(tx *store.Tx) (err error) {
		runs, err = schedule.LateRuns(tx, wire.DefaultNamespace, health.DefaultGrace)
		return err
	}))
	return runs
}

func (w *watched) flood(n int, expiresAfter wire.Duration) {
	tasks := make([]wire.NewTask, n)
	for i := range tasks {
		tasks[i] = wire.NewTask{ID: fmt.Sprint("flood-", w.elapsed, "-", n, "-", i), Target: "t", ExpiresAfter: expiresAfter}
	}
	for batch := range slices.Chunk(tasks, wire.MaxBatchTasks) {
		w.Add(batch...)
	}
}

func (w *watched) fail(which func(target.Delivery) bool) {
	w.Answer = func(_ context.Context, _ string, d target.Delivery) target.Outcome {
		if which(d) {
			return target.Outcome{Kind: wire.OutcomeFailed}
		}
		return target.Outcome{Kind: wire.OutcomeAccepted}
	}
}

func TestWaitingForTheRateIsNoFailure(t *testing.T) {
	eachWatched(t, func(t *testing.T, w *watched) {
		w.Define("t", `"rate": "5/s"`)
		w.save(wire.KindSchedule, "often", `{"every": "100s", "target": "t"}`)
		w.save(wire.KindAlert, "strict", `{"metric": "lateness", "threshold": "15s"}`)
		w.save(wire.KindAlert, "small", `{"metric": "backlog", "threshold": 10}`)
		w.save(wire.KindAlert, "of-runs", `{"metric": "delivery_ratio", "schedule": "often", "for": "30s"}`)
		w.flood(1500, "1h")
		w.run(4 * time.Minute)

		status := w.status()
		if got := status.Targets[0]; got.Backlog < 300 || got.WaitingForRate != got.Backlog || len(status.Warnings) != 1 {
			t.Errorf("want all to be waiting for the rate, and only the warning about routes: %+v", status)
		}
		if got := status.Targets[0]; got.ThroughInMS != got.Backlog*200 {
			t.Errorf("each task takes 200 ms: %+v", got)
		}
		if runs := w.unbegun(); len(runs) > 0 {
			t.Errorf("a watchdog would be told of %+v", runs)
		}
		delivered, expected := w.gauge("duly_recent_delivered_tasks", ""), w.gauge("duly_recent_expected_tasks", "")
		if delivered != expected || w.gauge("duly_backlog_tasks", "") != w.gauge("duly_rate_waiting_tasks", "") {
			t.Errorf("Prometheus would see a backlog, or %v of %v delivered", delivered, expected)
		}

		w.run(3 * time.Minute)
		w.expectFired()
		if l := w.Ledger(); l.Delivered < 1500 || l.Lateness.Max < 300_000 {
			t.Errorf("the ledger should show the whole wait: %+v", l)
		}
		if soon, all := w.gauge("duly_lateness_seconds_bucket", `,le="15"`), w.gauge("duly_lateness_seconds_count", ""); soon != all {
			t.Errorf("Prometheus would see %v of %v sends on time", soon, all)
		}
	})
}

func TestALongWaitBetweenSendsIsNoStall(t *testing.T) {
	eachWatched(t, func(t *testing.T, w *watched) {
		w.Define("t", `"rate": "2/h"`)
		w.flood(2, "")
		w.run(10 * time.Second)
		w.flood(10_050, "")
		for range 30 {
			w.CatchUp()
			w.evaluate()
			w.step(4 * time.Minute)
		}
		w.expectFired()
		if l := w.Ledger(); l.Delivered != 4 {
			t.Errorf("%+v", l)
		}

		w.Add(wire.NewTask{ID: "last", Target: "t", ExpiresAfter: "100d"})
		w.run(80 * time.Second)
		w.expectFired("backlog t")
		w.expectSaid("backlog t", "1 of its waiting tasks will expire")
	})
}

func TestTasksThatWillExpireBeforeTheirTurnAreToldOfInTime(t *testing.T) {
	eachWatched(t, func(t *testing.T, w *watched) {
		w.Define("t", `"rate": "5/s"`)
		w.flood(600, "60s")
		w.run(2 * beat)
		w.expectFired("backlog t")
		w.expectSaid("backlog t", "Target t: at its rate, 300 of its waiting tasks will expire before their turn.")
		if got := w.gauge("duly_expiring_tasks", ""); got < 300 || got > 310 || w.Ledger().Expired != 0 {
			t.Errorf("%v are expiring: %+v", got, w.Ledger())
		}
	})
}

func TestATargetThatFallsShortOfItsRateAlerts(t *testing.T) {
	eachWatched(t, func(_ *testing.T, w *watched) {
		w.Define("t", `"rate": "5/s"`, `"concurrency": 5`)
		w.flood(1500, "")
		// Each send takes three seconds, so the concurrency allows a third of the rate.
		for range 70 {
			w.Turn()
			w.Work()
			w.Turn()
			w.step(3 * time.Second)
			w.evaluate()
		}
		w.expectFired("delivery-ratio t", "lateness t")
		w.expectSaid("delivery-ratio t", "It is sending less than its rate allows.")
	})
}

func TestFailuresBesideAWaitForTheRateAlert(t *testing.T) {
	eachWatched(t, func(_ *testing.T, w *watched) {
		w.Define("t", `"rate": "5/s"`)
		w.Define("other", `"rate": "5/s"`, `"paused": true`)
		w.fail(func(d target.Delivery) bool { return strings.HasSuffix(d.TaskID, "7") })
		w.flood(1500, "")
		w.AddMany("other", "other", 3)
		w.run(90 * time.Second)
		w.expectFired("delivery-ratio other", "delivery-ratio t")
	})
}

func TestTimeLostDuringAWaitForTheRateIsLateness(t *testing.T) {
	eachWatched(t, func(_ *testing.T, w *watched) {
		w.Define("t", `"rate": "5/s"`)
		w.flood(1500, "")
		w.run(70 * time.Second)
		w.step(20 * time.Second) // a restart
		w.run(80 * time.Second)
		w.expectFired()

		w.step(2 * time.Minute) // an outage
		w.run(80 * time.Second)
		w.expectFired("lateness t")
		w.expectSaid("lateness t", "were 2 minutes 19 seconds late")
	})
}

func TestRunsThatAreSkippedBehindAFloodAlert(t *testing.T) {
	eachWatched(t, func(_ *testing.T, w *watched) {
		w.Define("t", `"rate": "5/s"`)
		w.save(wire.KindSchedule, "often", `{"every": "20s", "target": "t"}`)
		w.save(wire.KindSchedule, "timed", `{"every": "20s", "target": "t", "deadline": "1h"}`)
		w.flood(1500, "")
		w.run(70 * time.Second)
		w.expectFired()
		w.run(30 * time.Second)
		w.expectFired("run-overdue often", "run-overdue timed")
		w.expectSaid("run-overdue often", "is waiting for its target's rate, so those after it are being skipped")
	})
}

func TestALongJobIsUnderWayAndIsNotSaidToWaitForTheRate(t *testing.T) {
	eachWatched(t, func(t *testing.T, w *watched) {
		w.Define("t")
		w.Define("slow", `"rate": "1/h"`)
		w.save(wire.KindSchedule, "long", `{"every": "5s", "target": "t"}`)
		w.save(wire.KindSchedule, "paced", `{"every": "5s", "target": "slow"}`)
		for range 16 {
			w.step(5 * time.Second)
			w.Must(w.schedules.Tick(t.Context()))
			w.Turn()
			w.evaluate()
		}
		if got := w.status().Targets[1]; got.Backlog != 1 || got.UnderWay != 1 {
			t.Errorf("want one task under way: %+v", got)
		}
		w.expectFired("run-overdue long", "run-overdue paced")
		w.expectSaid("run-overdue long", "it is not running as planned. Cause: its run of 2027-03-01T00:00:05.000Z has not ended")
		w.expectSaid("run-overdue paced", "has not ended")
	})
}

func TestABacklogThatOnlyGrowsAlertsAndOneCampaignDoesNot(t *testing.T) {
	for name, c := range map[string]struct {
		rate           string
		tasks, batches int
		every          time.Duration
		grows          bool
	}{
		"a stream":       {`"rate": "20/m"`, 60, 16, time.Minute, true},
		"hourly batches": {`"rate": "2/m"`, 300, 3, time.Hour, true},
		"a campaign":     {`"rate": "20/m"`, 300, 5, time.Minute, false},
	} {
		t.Run(name, func(t *testing.T) {
			eachWatched(t, func(_ *testing.T, w *watched) {
				w.Define("t", c.rate)
				w.save(wire.KindAlert, "backlog", `{"metric": "backlog", "threshold": 400, "for": "1m"}`)
				minutes := int(c.every / time.Minute)
				for i := range (c.batches-1)*minutes + 15 {
					if i%minutes == 0 && i/minutes < c.batches {
						w.flood(c.tasks, "")
					}
					w.CatchUp()
					w.evaluate()
					w.step(60 * beat)
				}
				if !c.grows {
					w.expectFired()
					return
				}
				w.expectFired("backlog t")
				w.expectSaid("backlog t", "Tasks keep coming due faster than its rate allows.")
			})
		})
	}
}

func TestAShortPauseDuringAFloodRaisesNoAlert(t *testing.T) {
	eachWatched(t, func(t *testing.T, w *watched) {
		w.Define("t", `"rate": "5/s"`)
		w.flood(1500, "")
		w.run(70 * time.Second)
		w.Define("t", `"rate": "5/s"`, `"paused": true`)
		w.run(25 * time.Second)
		w.Define("t", `"rate": "5/s"`, `"paused": false`)
		w.run(5 * time.Second)
		if got := w.status().Targets[0]; got.WaitingForRate != got.Backlog {
			t.Errorf("it should be at its rate again: %+v", got)
		}
		w.run(80 * time.Second)
		w.expectFired()
	})
}
