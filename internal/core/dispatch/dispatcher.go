// Package dispatch delivers what is due: claim, check expiry, ask the guard, send, settle.
//
// Each target has a lane on each node, so trouble with one target holds up no other. A lane sleeps until a task is due,
// and then takes a turn: one transaction that settles what it has sent and claims what it may send next.
// Every turn locks the target's gate, which is a row in the store. That makes the target's limits apply across all nodes.
package dispatch

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Config is what a dispatcher works with.
type Config struct {
	DB      *store.DB
	Tasks   *task.Service
	Targets *target.Directory
	Kind    target.Kind
	Member  *cluster.Member
	Log     *slog.Logger
	// Handlers do the work of derived targets. The key is the kind of definition that such a target is derived from.
	Handlers map[wire.Kind]Handler
}

// Dispatcher runs a node's lanes.
type Dispatcher struct {
	Config
	budget budget
	marks  *store.Merger[*mark]
	// reviews reviews the drafts of tasks that need no mark, because they were marked when they were claimed.
	reviews *store.Merger[task.Claimed]
	// Tests replace these, to take turns and run workers step by step.
	settleWithin           time.Duration
	longAfter              time.Duration
	startLane, startWorker func(func())
	running                sync.WaitGroup

	mu       sync.RWMutex
	lanes    map[int64]*lane
	draining bool
}

// New returns a dispatcher. It works as soon as it hears of tasks, by a signal or from Sweep.
func New(config Config) *Dispatcher {
	d := &Dispatcher{Config: config, lanes: map[int64]*lane{}, settleWithin: settleWithin, longAfter: task.LongJob}
	d.startLane, d.startWorker = d.running.Go, d.running.Go
	d.marks = store.NewMerger(d.DB, store.Dispatch, d.writeMarks)
	d.reviews = store.NewReadMerger(d.DB, d.Tasks.Review)
	task.OnQueued(d.DB, func(q task.Queue, runAt int64) {
		if l := d.lane(q.Target); l != nil {
			l.queued(q.Priority, runAt)
		}
	})
	return d
}

func (d *Dispatcher) claimant(lease *cluster.Lease) task.Claimant {
	return task.Claimant{Lease: lease.ID, Words: append([]string{d.Member.Name}, d.Member.Labels...)}
}

// lane returns a target's lane, or nil while the node is shutting down.
func (d *Dispatcher) lane(targetID int64) *lane {
	d.mu.RLock()
	l := d.lanes[targetID]
	d.mu.RUnlock()
	if l != nil {
		return l
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.lanes[targetID] == nil && !d.draining {
		d.lanes[targetID] = newLane(d, targetID)
		d.startLane(d.lanes[targetID].run)
	}
	return d.lanes[targetID]
}

// Sweep looks for tasks that no signal has announced: those that were there at the start, and those from other nodes.
func (d *Dispatcher) Sweep(ctx context.Context) error {
	return d.DB.Read(ctx, func(tx *store.Tx) error {
		targets, err := d.Targets.Current(tx)
		if err != nil {
			return err
		}
		return task.EachQueueHead(tx, d.claimant(d.Member.Lease()), targets.IDs(), func(q task.Queue, runAt int64) {
			if l := d.lane(q.Target); l != nil {
				l.found(q.Priority, runAt)
			}
		})
	})
}

// Refresh tells each lane if its target has changed. It also wakes lanes whose timers are wrong because the clock has jumped.
func (d *Dispatcher) Refresh(ctx context.Context) error {
	var targets *target.Targets
	err := d.DB.Read(ctx, func(tx *store.Tx) (err error) {
		targets, err = d.Targets.Current(tx)
		return err
	})
	if err != nil {
		return err
	}
	d.mu.RLock()
	defer d.mu.RUnlock()
	for id, l := range d.lanes {
		l.refresh(targets.ByID(id))
	}
	return nil
}

// Drain stops claiming, gives back what has not been started, and returns when the rest has been sent and settled.
// The lease must be renewed meanwhile.
func (d *Dispatcher) Drain() {
	d.mu.Lock()
	d.draining = true
	for _, l := range d.lanes {
		l.drain()
	}
	d.mu.Unlock()
	d.running.Wait()
}
