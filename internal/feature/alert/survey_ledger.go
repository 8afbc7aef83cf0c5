package alert

import (
	"math"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/dispatch"
	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// account is something whose tasks the ledger counts.
type account struct {
	id      int64
	subject wire.AlertSubject
	// target is nil for an owner.
	target *target.Target
}

func idsOf(accounts []account) []int64 {
	ids := make([]int64, len(accounts))
	for i, a := range accounts {
		ids[i] = a.id
	}
	return ids
}

func (v *survey) everyTarget() (all []account) {
	for name, t := range v.targets {
		if !t.Deleted {
			all = append(all, account{t.ID, subject(wire.KindTarget, name), t})
		}
	}
	return all
}

// accounts takes targets one by one, since a busy one would hide a quiet one that delivers nothing at all.
func (v *survey) accounts(r *rule) ([]account, error) {
	if r.scope.Name == "" || r.scope.Kind == wire.KindTarget {
		return slices.DeleteFunc(v.everyTarget(), func(a account) bool { return !r.watches(a.subject.Name) }), nil
	}
	d, err := catalog.Find(v.tx, v.namespace, r.scope)
	if d == nil {
		return nil, err
	}
	return []account{{id: d.ID, subject: subject(d.Kind, d.Name)}}, nil
}

// backlog has no due time for an owner.
func (v *survey) backlog(a account) (backlog task.Backlog, err error) {
	waiting, err := v.waiting()
	if a.target != nil || len(waiting) == 0 {
		return waiting[a.id], err
	}
	oldest := int64(math.MaxInt64)
	for _, b := range waiting {
		oldest = min(oldest, b.OldestDueAt)
	}
	backlog.Tasks, err = task.OwnerBacklog(v.tx, v.namespace, a.id, oldest)
	return backlog, err
}

// underWay counts the part of an account's backlog that is not overdue. It leaves out the targets that are at their rates.
func (v *survey) underWay(a account) (tasks int64, err error) {
	backlogs, backlogsErr := v.waiting()
	queues, err := v.rateQueues()
	if err := problem.Join(backlogsErr, err); err != nil {
		return 0, err
	}
	owner := a.id
	if a.target != nil {
		owner = 0
	}
	for id := range backlogs {
		if queues[id].Tasks > 0 || (a.target != nil && id != a.id) {
			continue
		}
		own, err := task.UnderWay(v.tx, id, owner)
		if err != nil {
			return 0, err
		}
		tasks += own
	}
	return tasks, nil
}

func (v *survey) state(a account) (state wire.TargetState, err error) {
	if a.target != nil {
		dispatch.State(v.tx, a.target, &state)
	}
	err = v.tx.Flush()
	return state, err
}

func (v *survey) deliveryRatios(r *rule) (readings []reading, err error) {
	accounts, accountsErr := v.accounts(r)
	delivered, deliveredErr := ledger.DeliveriesSince(v.tx, idsOf(accounts), v.since(r))
	missed, err := ledger.MissesSince(v.tx, idsOf(accounts), v.since(r))
	if err := problem.Join(accountsErr, deliveredErr, err); err != nil {
		return nil, err
	}
	for _, a := range accounts {
		found, err := v.deliveryRatio(r, a, delivered[a.id].Tasks, missed[a.id])
		if err != nil {
			return nil, err
		} else if found.Value < r.threshold {
			readings = append(readings, found)
		}
	}
	return readings, nil
}

func (v *survey) deliveryRatio(r *rule, a account, delivered int64, missed ledger.Misses) (found reading, err error) {
	found = missReading(a, missed)
	backlog, backlogErr := v.backlog(a)
	forRate, err := v.waitingForRate(a)
	if err := problem.Join(backlogErr, err); err != nil {
		return found, err
	}
	found.Delivered, found.Overdue, found.latest = delivered, max(0, backlog.Tasks-forRate), 0
	blocked, since := false, int64(0)
	if found.Overdue > 0 && a.target != nil {
		cause, err := dispatch.Cause(v.tx, a.target)
		if err != nil {
			return found, err
		}
		found.Detail = cause.TODO()
		found.TargetState, _ = v.state(a) // its error is the next one's too
		blocked, since, err = dispatch.Blocked(v.tx, a.id, found.TargetState)
		if err != nil {
			return found, err
		}
		blocked = blocked && forRate == 0 // a low rate leaves long gaps between deliveries
	}
	if (blocked || ratioOf(found.Figures) < r.threshold) && found.Overdue > 0 {
		underWay, underWayErr := v.underWay(a)
		found.BelowRate, err = v.belowRate(a, found.TargetState, backlog.Tasks)
		if err := problem.Join(underWayErr, err); err != nil {
			return found, err
		}
		found.Overdue = max(0, found.Overdue-underWay)
	}
	if blocked && found.Overdue > 0 && delivered > 0 {
		if found.Delivered = 0; since != 0 {
			found.WindowMS = min(r.window, (v.tx.Now()-since)/1000*1000)
		}
	}
	if oldest := wire.UnixMilli(backlog.OldestDueAt); backlog.OldestDueAt != 0 && (found.Earliest.IsZero() || oldest.Before(found.Earliest.Time)) {
		found.Earliest = oldest
	} else if found.Overdue > 0 && a.target == nil {
		found.Earliest = wire.Time{}
	}
	found.Value = ratioOf(found.Figures)
	return found, nil
}

func expected(f wire.Figures) int64 {
	return f.Delivered + f.Overdue + f.Unconfirmed + f.Dead + f.Expired
}

func ratioOf(f wire.Figures) float64 {
	if expected(f) == 0 {
		return 1
	}
	return float64(f.Delivered) / float64(expected(f))
}

func missReading(a account, m ledger.Misses) reading {
	found := reading{a.subject, wire.Figures{Value: float64(m.Total()), Unconfirmed: m.Unconfirmed, Dead: m.Dead, Expired: m.Expired}, m.LatestAt}
	if m.Total() > 0 {
		found.Earliest = wire.UnixMilli(m.EarliestDueAt)
	}
	return found
}

func (v *survey) misses(r *rule) (readings []reading, err error) {
	accounts, accountsErr := v.accounts(r)
	missed, err := ledger.MissesSince(v.tx, idsOf(accounts), v.since(r))
	for _, a := range accounts {
		if found := missReading(a, missed[a.id]); found.Value > r.threshold {
			readings = append(readings, found)
		}
	}
	return readings, problem.Join(accountsErr, err)
}

func (v *survey) backlogs(r *rule) (readings []reading, err error) {
	accounts, err := v.accounts(r)
	if err != nil {
		return nil, err
	}
	for _, a := range accounts {
		backlog, backlogErr := v.backlog(a)
		forRate, rateErr := v.waitingForRate(a)
		expiring, err := v.expiring(a)
		if err := problem.Join(backlogErr, rateErr, err); err != nil {
			return nil, err
		}
		growing, err := v.growing(r, a, backlog.Tasks)
		if err != nil {
			return nil, err
		}
		overdue := max(0, backlog.Tasks-forRate)
		if growing {
			overdue = backlog.Tasks
		}
		if float64(overdue) <= r.threshold && expiring == 0 {
			continue
		}
		found := reading{subject: a.subject, Figures: wire.Figures{Value: float64(overdue), Overdue: overdue, Expiring: expiring, Growing: growing}}
		if backlog.OldestDueAt != 0 {
			found.Earliest = wire.UnixMilli(backlog.OldestDueAt)
		}
		found.TargetState, _ = v.state(a) // its error is the transaction's
		found.BelowRate, err = v.belowRate(a, found.TargetState, backlog.Tasks)
		if err != nil {
			return nil, err
		}
		readings = append(readings, found)
	}
	return readings, v.tx.Flush()
}

func (v *survey) lateness(r *rule) (readings []reading, err error) {
	accounts, accountsErr := v.accounts(r)
	delivered, err := ledger.DeliveriesSince(v.tx, idsOf(accounts), v.since(r))
	for _, a := range accounts {
		if late := delivered[a.id].Lateness; float64(late.P99) > r.threshold {
			earliest := wire.UnixMilli(v.since(r) - late.Max).Truncate(time.Minute)
			readings = append(readings, reading{subject: a.subject, Figures: wire.Figures{Value: float64(late.P99), Earliest: wire.Time{Time: earliest}}})
		}
	}
	return readings, problem.Join(accountsErr, err)
}
