package dispatch

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const term = 15 * time.Second

// world is a store whose clocks stand still, with a node that works only when it is told to.
type world struct {
	*tasktest.Fixture
	*steppedNode
	clock *storetest.Clock
	sent  []string // task ids
}

func eachWorld(t *testing.T, test func(t *testing.T, w *world)) {
	t.Helper()
	t.Parallel()
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) { test(t, newWorld(t, kind)) })
}

func newWorld(t testing.TB, kind storetest.Kind) *world {
	w := &world{clock: new(storetest.Clock)}
	w.Fixture = tasktest.New(t, kind(t), w.clock)
	w.answer(func(target.Delivery) wire.Outcome { return wire.OutcomeAccepted })
	w.steppedNode = w.join("a")
	return w
}

func (w *world) answer(outcome func(target.Delivery) wire.Outcome) {
	w.answerFully(func(d target.Delivery) target.Outcome {
		return target.Outcome{Kind: outcome(d), Detail: i18n.Verbatim("as told")}
	})
}

func (w *world) answerFully(outcome func(target.Delivery) target.Outcome) {
	w.Answer = func(_ context.Context, _ string, d target.Delivery) target.Outcome {
		w.sent = append(w.sent, d.TaskID)
		return outcome(d)
	}
}

func (w *world) always(outcome wire.Outcome) {
	w.answer(func(target.Delivery) wire.Outcome { return outcome })
}

// after steps the clock, and does all that has come due.
func (w *world) after(d time.Duration) {
	w.T.Helper()
	w.clock.Step(d)
	w.catchUp()
}

func (w *world) expectSent(n int) {
	w.T.Helper()
	if len(w.sent) != n {
		w.T.Fatalf("%d sends, want %d: %v", len(w.sent), n, w.sent)
	}
}

// replaceNode ends the node's lease without a word to it, as after a crash, and lets a new one take over.
func (w *world) replaceNode() (old *steppedNode) {
	w.T.Helper()
	old, w.steppedNode = w.steppedNode, w.join("next")
	old.elapsed.Add(int64(term))
	w.Must(w.DB.Write(w.T.Context(), func(tx *store.Tx) error {
		tx.Exec(`UPDATE nodes SET lapsed = TRUE WHERE id = $1`, old.d.Member.Lease().ID)
		return nil
	}))
	w.Must(w.d.Recover(w.T.Context()))
	w.Must(w.d.Sweep(w.T.Context()))
	return old
}

type steppedNode struct {
	f       *tasktest.Fixture
	d       *Dispatcher
	elapsed atomic.Int64
	workers []func()
}

func newDispatcher(f *tasktest.Fixture, name string, elapsed func() time.Duration) *Dispatcher {
	f.T.Helper()
	log := slog.New(slog.DiscardHandler)
	member, err := cluster.Join(f.T.Context(), f.DB, cluster.Config{Name: name, Term: term, Log: log, Elapsed: elapsed})
	f.Must(err)
	return New(Config{DB: f.DB, Tasks: f.Tasks, Targets: f.Targets, Kind: f.Kind, Member: member, Log: log})
}

func (w *world) join(name string) *steppedNode {
	n := &steppedNode{f: w.Fixture}
	n.d = newDispatcher(w.Fixture, name, func() time.Duration { return time.Duration(n.elapsed.Load()) })
	n.d.settleWithin, n.d.startLane = 0, func(func()) {}
	n.d.startWorker = func(work func()) { n.workers = append(n.workers, work) }
	// Its routes are closed in the background, once their jobs have ended.
	w.T.Cleanup(func() {
		n.elapsed.Add(int64(term))
		for _, l := range n.d.lanes {
			l.drain()
		}
		n.work()
		n.d.running.Wait()
	})
	return n
}

// turn gives each lane one, and returns how many tasks the node then holds.
func (n *steppedNode) turn() (held int) {
	n.f.T.Helper()
	for _, l := range slices.Collect(maps.Values(n.d.lanes)) {
		n.f.Must(l.turn())
		held += len(l.jobs)
	}
	return held
}

// work runs the workers that turns have started.
func (n *steppedNode) work() {
	for len(n.workers) > 0 {
		worker := n.workers[0]
		n.workers = n.workers[1:]
		worker()
	}
}

// catchUp works until nothing more can be done at this instant.
func (n *steppedNode) catchUp() {
	n.f.T.Helper()
	// What one turn settles can give a lane that has had its own turn something to claim.
	for idle := 0; idle < 2; n.work() {
		if idle++; n.turn() > 0 {
			idle = 0
		}
	}
	_, err := n.d.Expire(n.f.T.Context())
	n.f.Must(err)
}
