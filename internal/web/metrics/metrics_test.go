package metrics

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/feature/scan"
	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// world is a store with a target t, and no dispatcher.
type world struct {
	*tasktest.Fixture
	exporter *Exporter
	clock    *storetest.Clock
	scans    []scan.Freshness
	firings  []wire.Firing
	fault    error
}

func eachWorld(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		w := &world{clock: new(storetest.Clock)}
		w.Fixture = tasktest.New(t, kind(t), w.clock)
		w.exporter = New(Config{
			DB: w.DB, Tasks: w.Tasks, Targets: w.Targets, Node: "n\xff", Log: slog.New(slog.DiscardHandler),
			Scans:  func(*store.Tx, string) ([]scan.Freshness, error) { return w.scans, w.fault },
			Alerts: func(*store.Tx, string) ([]wire.Firing, error) { return w.firings, nil },
		})
		w.Define("t")
		test(t, w)
	})
}

// shows scrapes, and wants these lines. They leave out the prefix, the namespace and the quotes.
func (w *world) shows(lines ...string) string {
	w.T.Helper()
	reply := httptest.NewRecorder()
	w.exporter.Serve(reply, httptest.NewRequest(http.MethodGet, "/metrics", nil), "default")
	text := strings.NewReplacer("duly_", "", `{namespace="default"}`, "", `namespace="default",`, "", `,namespace="default"`, "", `"`, "").
		Replace(reply.Body.String())
	for _, line := range lines {
		if series, _, _ := strings.Cut(line, " "); !strings.Contains(text, "\n"+line+"\n") {
			_, got, _ := strings.Cut(text, "\n"+series+" ")
			got, _, _ = strings.Cut(got, "\n")
			w.T.Errorf("want %s, got %q", line, got)
		}
	}
	return text
}

// end ends a task with an attempt that begins now.
func (w *world) end(id string, state wire.State, outcome wire.Outcome) {
	w.T.Helper()
	_, err := w.Tasks.Conclude(w.T.Context(), w.Call(id), "test", nil, func(j *task.Journal, _ *task.Record) (task.Step, error) {
		now := j.Tx().Now()
		return task.Step{Ending: task.Ending{End: state}, Attempt: &task.Attempt{StartedAt: now, Sent: true, Outcome: outcome}}, nil
	})
	w.Must(err)
}

func (w *world) kill(id string) { w.end(id, wire.Dead, wire.OutcomeUnknown) }

func TestCountersKeepWhatGaugesTakeBack(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.shows("tasks_ended_total{state=dead,target=t} 0", "resent_total{target=t} 0", "lateness_seconds_count{target=t} 0", "store_up 1")
		w.AddMany("t", "a", 4)
		w.clock.Step(time.Minute)
		w.end("a0", wire.Delivered, wire.OutcomeAccepted)
		w.kill("a1")
		w.shows("tasks_ended_total{state=delivered,target=t} 1", "tasks_ended_total{state=dead,target=t} 1",
			"runs_ended_total{state=dead,target=t} 0",
			"lateness_seconds_bucket{target=t,le=30} 0", "lateness_seconds_bucket{target=t,le=60} 1", "lateness_seconds_sum{target=t} 60",
			"recent_expected_tasks{target=t} 4", "recent_delivered_tasks{target=t} 1", "missed_tasks{state=dead,target=t} 1",
			"backlog_tasks{target=t} 2", "backlog_oldest_age_seconds{target=t} 60", "target_state{state=ready,target=t} 1")

		w.kill("a1") // it had ended so already
		w.clock.Step(10 * time.Minute)
		w.shows("recent_expected_tasks{target=t} 2", "recent_delivered_tasks{target=t} 0", "missed_tasks{state=dead,target=t} 1")
		_, err := w.Tasks.Retry(w.T.Context(), w.Call("a1"))
		w.Must(err)
		_, err = w.Tasks.Resend(w.T.Context(), w.Call("a0"))
		w.Must(err)
		w.shows("tasks_ended_total{state=dead,target=t} 1", "tasks_ended_total{state=delivered,target=t} 1",
			"missed_tasks{state=dead,target=t} 0", "resent_total{target=t} 1")
	})
}

func TestOnlyWhatIsCommittedCounts(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		for _, last := range []error{errors.New("rolled back"), nil} {
			err := w.DB.Write(t.Context(), func(tx *store.Tx) error {
				j, err := w.Tasks.Begin(tx)
				if err != nil {
					return err
				}
				to, _ := j.TargetNamed("default", "t")
				dead := &task.Owned{ID: "a", Target: to, DueAt: tx.Now(), Ending: task.Ending{End: wire.Dead, FinishedAt: tx.Now()}}
				return errors.Join(j.Make([]*task.Owned{dead}), j.Write(), j.Write(), last)
			})
			if !errors.Is(err, last) {
				t.Fatal(err)
			}
		}
		w.shows("tasks_ended_total{state=dead,target=t} 1", "store_errors_total{class=ordinary} 0")
	})
}

func TestRunsThatWerePassedOverCountWithOrWithoutTasks(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		schedules := schedule.NewService(w.DB, w.Tasks)
		_, _, err := catalog.New(w.DB, map[wire.Kind]catalog.Kind{
			wire.KindTarget: task.TargetKind{Kind: w.Kind}, wire.KindSchedule: schedule.Kind{},
		}).Save(t.Context(), w.Caller.Actor,
			catalog.Key{Kind: wire.KindSchedule, Name: "s"},
			[]byte(`{"target": "t", "cron": "* * * * *", "zone": "UTC", "misfire": {"threshold": "1s", "policy": "skip"}}`), 0)
		w.Must(err)
		w.clock.Step(30 * time.Second)
		passed := 0
		for _, minutes := range []int{3, 500} {
			w.clock.Step(time.Duration(minutes) * time.Minute)
			w.Must(schedules.Tick(t.Context()))
			passed += minutes
			w.shows(fmt.Sprint("runs_ended_total{state=expired,target=t} ", passed),
				fmt.Sprint("tasks_ended_total{state=expired,target=t} ", passed),
				fmt.Sprint("passed_over_runs ", passed), fmt.Sprint("missed_tasks{state=expired,target=t} ", passed))
		}
	})
}

func TestLabelsAreBounded(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		for i := 1; i < maxNames+2; i++ {
			w.Define(fmt.Sprint("t", i))
			w.scans = append(w.scans, scan.Freshness{ID: int64(i), Name: fmt.Sprint("s", i), Since: w.DB.Now() - int64(i)*1000})
		}
		w.AddMany("t100", "a", 2)
		w.AddMany("t101", "b", 2)
		w.kill("a0")
		w.kill("b0")
		text := w.shows("backlog_tasks{target=t99} 0", "backlog_tasks{target=(other)} 2", "tasks_ended_total{state=dead,target=(other)} 2",
			"scan_lag_seconds{scan=s100} 100", "scan_lag_seconds{scan=(other)} 101", "scan_coverage{coverage=none,scan=s1} 1")
		if strings.Contains(text, "=t100") || strings.Contains(text, "=s101") {
			t.Error("a name past the limit is a label")
		}

		w.Must(w.Catalog.Delete(t.Context(), w.Caller.Actor, catalog.Key{Kind: wire.KindTarget, Name: "t1"}, 0))
		w.kill("a1")
		text = w.shows("tasks_ended_total{state=dead,target=(other)} 2", "tasks_ended_total{state=dead,target=t100} 1")
		if strings.Contains(text, "=t1}") {
			t.Error("a deleted target has series")
		}
	})
}

func TestAlertsAreCounted(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		told := wire.UnixMilli(w.DB.Now())
		w.firings = []wire.Firing{
			{Name: "a", ToldAt: told}, {Name: "a", ToldAt: told, Untold: "refused"}, {Name: "b"}, {Name: "b", AcknowledgedAt: told},
		}
		w.shows("alerts_firing{alert=a} 2", "alerts_firing{alert=b} 2", "alerts_untold 2")
	})
}

func TestAFailedReadLeavesTheCounters(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.AddMany("t", "a", 1)
		w.kill("a0")
		w.fault = store.ErrUnavailable
		text := w.shows("store_up 0", "tasks_ended_total{state=dead,target=t} 1", "store_errors_total{class=read} 1")
		if strings.Contains(text, "backlog_tasks") {
			t.Error("gauges of a failed read are shown")
		}
	})
}
