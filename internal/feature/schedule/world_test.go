package schedule

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/feature/workdays"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// world is a store whose clock stands at Monday 2027-03-01 00:00 UTC, with a target t, and a schedule s once it is saved.
// The test plays the dispatcher.
type world struct {
	*tasktest.Fixture
	*Service
	clock *storetest.Clock
}

func eachWorld(t *testing.T, test func(t *testing.T, w *world)) {
	t.Helper()
	t.Parallel()
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) { test(t, newWorld(t, kind)) })
}

func newWorld(t testing.TB, kind storetest.Kind) *world {
	w := &world{clock: new(storetest.Clock)}
	w.Fixture = tasktest.New(t, kind(t), w.clock)
	w.Service = NewService(w.DB, w.Tasks)
	w.Catalog = catalog.New(w.DB, map[wire.Kind]catalog.Kind{
		wire.KindTarget: task.TargetKind{Kind: w.Kind}, wire.KindSchedule: Kind{}, wire.KindCalendar: workdays.Kind{},
	})
	w.Define("t")
	return w
}

func (w *world) try(kind wire.Kind, name, members string) error {
	_, _, err := w.Catalog.Save(w.T.Context(), w.Caller.Actor, catalog.Key{Kind: kind, Name: name}, []byte("{"+members+"}"), 0)
	return err
}

func (w *world) save(members string) {
	w.T.Helper()
	w.Must(w.try(wire.KindSchedule, "s", `"target": "t", `+members))
}

// after steps the clock, and ticks until nothing is due.
func (w *world) after(d time.Duration) {
	w.T.Helper()
	w.clock.Step(d)
	for w.untilTick = 0; w.UntilTick() <= 0; {
		w.Must(w.Tick(w.T.Context()))
	}
}

func (w *world) join(name string, labels ...string) task.Claimant {
	config := cluster.Config{Name: name, Labels: labels, Term: time.Minute, Log: slog.New(slog.DiscardHandler)}
	member, err := cluster.Join(w.T.Context(), w.DB, config)
	w.Must(err)
	return task.Claimant{Lease: member.Lease().ID, Words: append(labels, name)}
}

func (w *world) claim(by task.Claimant) (claimed []*task.Record) {
	w.T.Helper()
	w.Must(w.DB.Write(w.T.Context(), func(tx *store.Tx) (err error) {
		claim := task.Claim{Queue: task.Queue{Target: 1, Priority: 1}, From: task.First, Claimant: by, Tasks: 1000, Bytes: 1 << 20}
		claimed, err = claim.Take(tx)
		return err
	}))
	return claimed
}

func (w *world) settle(state wire.State, records ...*task.Record) {
	w.T.Helper()
	var settlements []task.Settlement
	for _, r := range records {
		settlements = append(settlements, task.Settlement{Record: r, Step: task.Step{
			Ending:  task.Ending{End: state, Result: fmt.Appendf(nil, `{"shard":%d}`, r.Terms.Run.Shard)},
			Attempt: &task.Attempt{StartedAt: w.DB.Now(), Duration: 7, Node: "a", Outcome: wire.OutcomeAccepted, Sent: true},
		}})
	}
	w.Must(w.DB.Write(w.T.Context(), func(tx *store.Tx) error {
		j, err := w.Tasks.Begin(tx)
		if err == nil {
			err = j.Settle(settlements)
		}
		if err != nil {
			return err
		}
		return j.Write()
	}))
}

var anyone = task.Claimant{Lease: 1}

// drain delivers all that can be, and returns each round's planned times.
func (w *world) drain() (rounds []string) {
	w.T.Helper()
	for claimed := w.claim(anyone); len(claimed) > 0; claimed = w.claim(anyone) {
		var times []string
		for _, r := range claimed {
			times = append(times, r.Terms.Run.PlannedAt.Format("15:04"))
		}
		rounds = append(rounds, strings.Join(times, "+"))
		w.settle(wire.Delivered, claimed...)
	}
	return rounds
}

func (w *world) expectDrained(want string) {
	w.T.Helper()
	if got := strings.Join(w.drain(), " "); got != want {
		w.T.Fatalf("delivered %q, want %q", got, want)
	}
}

// runs returns them all, oldest first, read in small pages.
func (w *world) runs() (runs []wire.ScheduleRun) {
	w.T.Helper()
	for page := (wire.Page{Limit: 50}); ; {
		list, err := w.Runs(w.T.Context(), "default", "s", wire.ScheduleRunQuery{}, page)
		w.Must(err)
		if runs, page.Cursor = append(runs, list.Items...), list.Next; list.Next == "" {
			slices.Reverse(runs)
			return runs
		}
	}
}

// expectRuns also checks that the schedule's ledger and its target's agree.
func (w *world) expectRuns(want string) {
	w.T.Helper()
	var got []string
	for _, r := range w.runs() {
		got = append(got, strings.TrimSuffix(fmt.Sprintf("%s %s×%d", r.PlannedAt.Format("15:04"), r.State, r.Count), "×0"))
	}
	if strings.Join(got, ", ") != want {
		w.T.Fatalf("the runs are %q, want %q", strings.Join(got, ", "), want)
	}
	if own := w.ledger(); own != w.Ledger() {
		w.T.Fatalf("the schedule's ledger is %+v, and its target's %+v", own, w.Ledger())
	}
}

func (w *world) ledger() wire.Ledger {
	query := wire.LedgerQuery{Schedule: "s", From: "1900-01-01T00:00:00Z", To: "2200-01-01T00:00:00Z"}
	ledger, err := w.Tasks.Ledger(w.T.Context(), "default", nil, query)
	w.Must(err)
	return ledger
}

func (w *world) backfill(from, to wire.Instant) wire.BackfillResult {
	w.T.Helper()
	result, err := w.Backfill(w.T.Context(), w.Caller.Actor, "s", wire.Backfill{From: from, To: to})
	w.Must(err)
	return result
}

func (w *world) run(wanted wire.ScheduleRunRequest) (wire.ScheduleRun, bool) {
	w.T.Helper()
	made, created, err := w.Run(w.T.Context(), w.Caller.Actor, "s", wanted)
	w.Must(err)
	return made, created
}

func (w *world) warnings() (text string) {
	w.Must(w.DB.Read(w.T.Context(), func(tx *store.Tx) error {
		warnings, err := Warnings(tx, "default")
		for _, warning := range warnings {
			text += warning.Name + ": " + warning.Message + "\n"
		}
		return err
	}))
	return text
}

func (w *world) status() wire.ScheduleStatus {
	var status any
	w.Must(w.DB.Read(w.T.Context(), func(tx *store.Tx) error {
		d, err := catalog.FindLive(tx, "default", keyOf("s"))
		if err == nil {
			status, err = Kind{}.Status(tx, d)
		}
		return err
	}))
	return status.(wire.ScheduleStatus)
}
