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

// Recover takes back the claims, and the shares of each limit, of leases that have ended.
func (d *Dispatcher) Recover(ctx context.Context) error {
	var holders map[int64][]holder
	var live []int64
	err := d.DB.Read(ctx, func(tx *store.Tx) (err error) {
		live, err = cluster.LiveLeases(tx)
		if err != nil {
			return err
		}
		holders, err = holdersByTarget(tx)
		return err
	})
	if err != nil {
		return err
	}
	for targetID, ofTarget := range holders {
		for _, h := range ofTarget {
			if slices.Contains(live, h.Lease) {
				continue
			}
			if err := d.recoverHolder(ctx, targetID, h.Lease); err != nil {
				return err
			}
		}
	}
	return nil
}

// recoverHolder keeps trying for a while, since a busy target's gate is locked most of the time.
func (d *Dispatcher) recoverHolder(ctx context.Context, targetID, lease int64) error {
	const tries = 100
	for range tries {
		err := d.DB.WriteAs(ctx, store.Dispatch, func(tx *store.Tx) error {
			gt, err := d.lockGate(tx, targetID)
			if err != nil {
				return err
			}
			return d.takeOver(gt, lease)
		})
		if !errors.Is(err, errBusy) {
			return err
		}
	}
	return nil
}

// takeOver settles one target's tasks that an ended lease had claimed, and removes the lease from the gate.
func (d *Dispatcher) takeOver(gt *gateTx, lease int64) error {
	h := gt.gate.holder(lease)
	if h == nil {
		return nil
	}
	claimed, err := task.LoadClaimedUnder(gt.tx, gt.target.ID, lease, h.Horizon)
	if err != nil {
		return err
	}
	policy := &gt.target.Policy
	settlements := make([]task.Settlement, len(claimed))
	for i, r := range claimed {
		mayBeRunning, err := gt.journal.MayBeRunning(r, timeoutOf(policy, r).limit)
		if err != nil {
			return err
		}
		outcome := target.Outcome{Kind: wire.OutcomeUnknown, Detail: i18n.Say("its node stopped while holding it"), TimedOut: mayBeRunning}
		settlements[i] = task.Settlement{Record: r, Step: orphaned(policy, r, h.Node, outcome, gt.tx.Now())}
	}
	d.logOnCommit(gt.tx, gt.journal, settlements)
	gt.gate.spend(gt.target.Rate, h.Reserved, gt.tx.Now())
	gt.gate.removeHolder(lease)
	if err := gt.settle(settlements); err != nil {
		return err
	}
	return gt.saveGate()
}

// orphaned decides about a task whose node has gone, or whose outcome was lost.
// That is no fault of the task's, so it keeps its attempts and its place in the queue.
func orphaned(p *target.Policy, r *task.Record, node string, outcome target.Outcome, now int64) task.Step {
	if !r.Sending || r.Awaiting {
		return release(r)
	}
	step := decide(p, r, outcome, now, freeTry)
	step.RunAt = r.RunAt
	step.Attempt = &task.Attempt{StartedAt: now, Node: node, Outcome: outcome.Kind, Detail: outcome.Detail}
	return step
}

// Expire ends a chunk of the tasks whose time ran out while they waited, and reports whether there may be more.
// So a task expires on time even if its target is paused or far behind, and uses none of the rate.
func (d *Dispatcher) Expire(ctx context.Context) (more bool, err error) {
	err = d.DB.Write(ctx, func(tx *store.Tx) error {
		journal, err := d.Tasks.Begin(tx)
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
		d.logOnCommit(tx, journal, settlements)
		if err := journal.Settle(settlements); err != nil {
			return err
		}
		return journal.Write()
	})
	return more, err
}

func (d *Dispatcher) logOnCommit(tx *store.Tx, journal *task.Journal, settlements []task.Settlement) {
	tx.OnCommit(func() {
		for _, s := range settlements {
			d.logStep(journal.Target(s.Record.Target), s)
		}
	})
}
