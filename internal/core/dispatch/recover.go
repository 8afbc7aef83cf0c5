package dispatch

import (
	"context"
	"errors"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const expireChunk = 200

// Recover takes back the claims, and the parts of each limit, that ended leases still hold.
func (d *Dispatcher) Recover(ctx context.Context) error {
	var holders map[int64][]holder
	var live []int64
	err := d.DB.Read(ctx, func(tx *store.Tx) (err error) {
		if live, err = cluster.LiveLeases(tx); err == nil {
			holders, err = heldGates(tx)
		}
		return err
	})
	for targetID, list := range holders {
		for _, h := range list {
			if err == nil && !slices.Contains(live, h.Lease) {
				err = d.recoverHolder(ctx, targetID, h.Lease)
			}
		}
	}
	return err
}

// recoverHolder keeps trying for a while, since a busy target's gate is taken more often than not.
func (d *Dispatcher) recoverHolder(ctx context.Context, targetID, lease int64) error {
	const tries = 100
	for range tries {
		err := d.DB.WriteAs(ctx, store.Dispatch, func(tx *store.Tx) error {
			v, err := d.enter(tx, targetID)
			if err != nil {
				return err
			}
			return d.takeOver(v, lease)
		})
		if !errors.Is(err, errBusy) {
			return err
		}
	}
	return nil
}

func (d *Dispatcher) takeOver(v *visit, lease int64) error {
	h := v.gate.holder(lease)
	if h == nil {
		return nil
	}
	held, err := task.HeldUnder(v.tx, v.target.ID, lease, h.Horizon)
	if err != nil {
		return err
	}
	settlements := make([]task.Settlement, len(held))
	for i, r := range held {
		outcome := target.Outcome{Kind: wire.OutcomeUnknown, Detail: i18n.TODO("its node stopped while holding it")}
		timeout, _ := timeoutOf(&v.target.Policy, r)
		if outcome.TimedOut, err = v.journal.MayBeRunning(r, timeout); err != nil {
			return err
		}
		settlements[i] = task.Settlement{Record: r, Step: orphaned(&v.target.Policy, r, h.Node, outcome, v.tx.Now())}
	}
	d.logOnCommit(v.tx, v.journal, settlements)
	v.gate.spend(v.target.Rate, h.Reserved, v.tx.Now())
	v.gate.drop(lease)
	return errors.Join(v.settle(settlements), v.leave())
}

// orphaned decides about a task whose node is gone, or whose outcome is. That was no fault of the task's, so it keeps its attempts and its place.
func orphaned(p *target.Policy, r *task.Record, node string, outcome target.Outcome, now int64) task.Step {
	if !r.Sending || r.Awaiting {
		return release(r)
	}
	step := decide(p, r, outcome, now, true)
	step.RunAt = r.RunAt
	step.Attempt = &task.Attempt{StartedAt: now, Node: node, Outcome: outcome.Kind, Detail: outcome.Detail}
	return step
}

// Expire ends a chunk of the tasks whose time ran out while they waited, and reports whether there may be more.
// So a task expires on time even if its target is paused or far behind, and uses none of the rate.
func (d *Dispatcher) Expire(ctx context.Context) (more bool, err error) {
	err = d.DB.Write(ctx, func(tx *store.Tx) error {
		j, err := d.Tasks.Begin(tx)
		if err != nil {
			return err
		}
		records, err := task.PastExpiry(tx, expireChunk)
		if err != nil {
			return err
		}
		more = len(records) == expireChunk
		settlements := make([]task.Settlement, len(records))
		for i, r := range records {
			settlements[i] = task.Settlement{Record: r, Step: expire(r)}
		}
		d.logOnCommit(tx, j, settlements)
		if err := j.Settle(settlements); err != nil {
			return err
		}
		return j.Write()
	})
	return more, err
}

func (d *Dispatcher) logOnCommit(tx *store.Tx, j *task.Journal, settlements []task.Settlement) {
	tx.OnCommit(func() {
		for _, s := range settlements {
			d.logStep(j.Target(s.Record.Target), s)
		}
	})
}
