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
	"github.com/duly-scheduler/duly/wire"
)

// account is a target, or an owner of tasks. The ledger counts the tasks of each.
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

func (v *survey) everyTarget() []account {
	var all []account
	for name, t := range v.targets {
		if !t.Deleted {
			all = append(all, account{id: t.ID, subject: subject(wire.KindTarget, name), target: t})
		}
	}
	return all
}

// accounts returns those that an alert watches. Targets are never summed, since a busy one would hide a quiet one that delivers nothing.
func (v *survey) accounts(r *rule) ([]account, error) {
	if r.scope.Name == "" || r.scope.Kind == wire.KindTarget {
		return slices.DeleteFunc(v.everyTarget(), func(a account) bool { return !r.watches(a.subject.Name) }), nil
	}
	d, err := catalog.Find(v.tx, v.namespace, r.scope)
	if err != nil || d == nil {
		return nil, err
	}
	return []account{{id: d.ID, subject: subject(d.Kind, d.Name)}}, nil
}

// backlog returns an account's tasks that are due and have not ended. That of an owner has no OldestDueAt.
func (v *survey) backlog(a account) (task.Backlog, error) {
	backlogs, err := v.targetBacklogs()
	if err != nil {
		return task.Backlog{}, err
	}
	if a.target != nil || len(backlogs) == 0 {
		return backlogs[a.id], nil
	}
	oldest := int64(math.MaxInt64)
	for _, backlog := range backlogs {
		oldest = min(oldest, backlog.OldestDueAt)
	}
	tasks, err := task.OwnerBacklog(v.tx, v.namespace, a.id, oldest)
	return task.Backlog{Tasks: tasks}, err
}

// underWay counts the part of an account's backlog that is not overdue. It leaves out the targets that are at their rates.
func (v *survey) underWay(a account) (int64, error) {
	backlogs, err := v.targetBacklogs()
	if err != nil {
		return 0, err
	}
	queues, err := v.rateQueues()
	if err != nil {
		return 0, err
	}
	var owner int64 // 0 counts the tasks of all owners
	if a.target == nil {
		owner = a.id
	}
	var total int64
	for id := range backlogs {
		isAtRate := queues[id].Tasks > 0
		isOtherTarget := a.target != nil && id != a.id
		if isAtRate || isOtherTarget {
			continue
		}
		tasks, err := task.CountUnderWay(v.tx, id, owner)
		if err != nil {
			return 0, err
		}
		total += tasks
	}
	return total, nil
}

// state is empty for an owner.
func (v *survey) state(a account) (wire.TargetState, error) {
	var state wire.TargetState
	if a.target != nil {
		dispatch.State(v.tx, a.target, &state) // the flush fills it in
	}
	err := v.tx.Flush()
	return state, err
}

func (v *survey) deliveryRatios(r *rule) ([]reading, error) {
	accounts, err := v.accounts(r)
	if err != nil {
		return nil, err
	}
	delivered, err := ledger.DeliveriesSince(v.tx, idsOf(accounts), v.since(r))
	if err != nil {
		return nil, err
	}
	missed, err := ledger.MissesSince(v.tx, idsOf(accounts), v.since(r))
	if err != nil {
		return nil, err
	}
	var readings []reading
	for _, a := range accounts {
		found, err := v.deliveryRatio(r, a, delivered[a.id].Tasks, missed[a.id])
		if err != nil {
			return nil, err
		}
		if found.Value < r.threshold {
			readings = append(readings, found)
		}
	}
	return readings, nil
}

func (v *survey) deliveryRatio(r *rule, a account, delivered int64, missed ledger.Misses) (reading, error) {
	backlog, err := v.backlog(a)
	if err != nil {
		return reading{}, err
	}
	forRate, err := v.waitingForRate(a)
	if err != nil {
		return reading{}, err
	}
	found := reading{subject: a.subject, Figures: missFigures(missed)}
	found.Delivered = delivered
	found.Overdue = max(0, backlog.Tasks-forRate)

	var blocked bool
	var blockedSince int64
	if found.Overdue > 0 && a.target != nil {
		blocked, blockedSince, err = v.addCause(&found, a)
		if err != nil {
			return reading{}, err
		}
		blocked = blocked && forRate == 0 // a low rate leaves long gaps between deliveries
	}
	// What is under way takes queries to count, so that is done only if the alert would otherwise fire.
	if found.Overdue > 0 && (blocked || ratioOf(found.Figures) < r.threshold) {
		if err := v.excuseUnderWay(&found, a, backlog); err != nil {
			return reading{}, err
		}
	}
	// What a blocked target delivered earlier in the window must not hide that it delivers nothing now.
	if blocked && found.Overdue > 0 && delivered > 0 {
		found.Delivered = 0
		if blockedSince != 0 {
			wholeSeconds := (v.tx.Now() - blockedSince) / 1000
			found.WindowMS = min(r.window, wholeSeconds*1000)
		}
	}
	found.Earliest = earliestDue(found.Figures, a, backlog)
	found.Value = ratioOf(found.Figures)
	return found, nil
}

// addCause adds a target's state to a reading, and why its tasks wait. It reports whether the target is blocked, and since when.
func (v *survey) addCause(found *reading, a account) (blocked bool, since int64, err error) {
	found.detail, err = dispatch.Cause(v.tx, a.target)
	if err != nil {
		return false, 0, err
	}
	found.TargetState, err = v.state(a)
	if err != nil {
		return false, 0, err
	}
	return dispatch.Blocked(v.tx, a.id, found.TargetState)
}

// excuseUnderWay takes the tasks that are under way out of a reading's overdue ones, and notes whether the target is below its rate.
func (v *survey) excuseUnderWay(found *reading, a account, backlog task.Backlog) error {
	underWay, err := v.underWay(a)
	if err != nil {
		return err
	}
	found.Overdue = max(0, found.Overdue-underWay)
	found.BelowRate, err = v.belowRate(a, found.TargetState, backlog.Tasks)
	return err
}

// earliestDue returns the earlier of the first miss and the oldest task of the backlog, or zero if that is not known.
func earliestDue(f wire.Figures, a account, backlog task.Backlog) wire.Time {
	if backlog.OldestDueAt != 0 {
		oldest := wire.UnixMilli(backlog.OldestDueAt)
		if f.Earliest.IsZero() || oldest.Before(f.Earliest.Time) {
			return oldest
		}
	}
	if f.Overdue > 0 && a.target == nil {
		return wire.Time{} // an owner's overdue tasks may be older than its misses
	}
	return f.Earliest
}

// expected counts the tasks that should have been delivered.
func expected(f wire.Figures) int64 {
	return f.Delivered + f.Overdue + f.Unconfirmed + f.Dead + f.Expired
}

func ratioOf(f wire.Figures) float64 {
	if expected(f) == 0 {
		return 1
	}
	return float64(f.Delivered) / float64(expected(f))
}

func missFigures(m ledger.Misses) wire.Figures {
	f := wire.Figures{Value: float64(m.Total()), Unconfirmed: m.Unconfirmed, Dead: m.Dead, Expired: m.Expired}
	if m.Total() > 0 {
		f.Earliest = wire.UnixMilli(m.EarliestDueAt)
	}
	return f
}

func (v *survey) misses(r *rule) ([]reading, error) {
	accounts, err := v.accounts(r)
	if err != nil {
		return nil, err
	}
	missed, err := ledger.MissesSince(v.tx, idsOf(accounts), v.since(r))
	if err != nil {
		return nil, err
	}
	var readings []reading
	for _, a := range accounts {
		found := reading{subject: a.subject, Figures: missFigures(missed[a.id]), latest: missed[a.id].LatestAt}
		if found.Value > r.threshold {
			readings = append(readings, found)
		}
	}
	return readings, nil
}

func (v *survey) backlogs(r *rule) ([]reading, error) {
	accounts, err := v.accounts(r)
	if err != nil {
		return nil, err
	}
	var readings []reading
	for _, a := range accounts {
		backlog, err := v.backlog(a)
		if err != nil {
			return nil, err
		}
		found, err := v.backlogReading(r, a, backlog)
		if err != nil {
			return nil, err
		}
		if found.Value <= r.threshold && found.Expiring == 0 {
			continue
		}
		found.TargetState, err = v.state(a)
		if err != nil {
			return nil, err
		}
		found.BelowRate, err = v.belowRate(a, found.TargetState, backlog.Tasks)
		if err != nil {
			return nil, err
		}
		readings = append(readings, found)
	}
	return readings, v.tx.Flush()
}

// backlogReading does not count the tasks that wait only for a rate, unless the backlog is growing faster than that.
func (v *survey) backlogReading(r *rule, a account, backlog task.Backlog) (reading, error) {
	forRate, err := v.waitingForRate(a)
	if err != nil {
		return reading{}, err
	}
	expiring, err := v.expiring(a)
	if err != nil {
		return reading{}, err
	}
	growing, err := v.growing(r, a, backlog.Tasks)
	if err != nil {
		return reading{}, err
	}
	overdue := max(0, backlog.Tasks-forRate)
	if growing {
		overdue = backlog.Tasks
	}
	return reading{subject: a.subject, Figures: wire.Figures{
		Value:    float64(overdue),
		Overdue:  overdue,
		Expiring: expiring,
		Growing:  growing,
		Earliest: timeOrNone(backlog.OldestDueAt),
	}}, nil
}

func (v *survey) lateness(r *rule) ([]reading, error) {
	accounts, err := v.accounts(r)
	if err != nil {
		return nil, err
	}
	delivered, err := ledger.DeliveriesSince(v.tx, idsOf(accounts), v.since(r))
	if err != nil {
		return nil, err
	}
	var readings []reading
	for _, a := range accounts {
		late := delivered[a.id].Lateness
		if float64(late.P99) <= r.threshold {
			continue
		}
		// No task that was delivered in the window can have been due before this.
		earliest := wire.Time{Time: wire.UnixMilli(v.since(r) - late.Max).Truncate(time.Minute)}
		readings = append(readings, reading{subject: a.subject, Figures: wire.Figures{Value: float64(late.P99), Earliest: earliest}})
	}
	return readings, nil
}
