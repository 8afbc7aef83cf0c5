package reminder

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/inbox"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// A message is unheard if it lies in an inbox that nothing has ever read. This file sends it again once its step has another channel.

// findUnheard returns the messages to send again: at most one for each person of the next plan.
func (w *work) findUnheard(r *replanning) (unheard []*task.Record, err error) {
	if r.state != wire.ReminderOpen {
		return nil, nil
	}
	for _, to := range r.next.recipients {
		last, err := w.latestInInbox(r, to.Name)
		if err != nil {
			return nil, err
		}
		if last == nil || !w.hasAnotherChannel(r, to, last) {
			continue
		}
		unseen, err := inbox.IsUnseen(w.tx, r.namespace, r.inboxOf(to.Name), last.FinishedAt)
		if err != nil {
			return nil, err
		}
		if unseen {
			unheard = append(unheard, last)
		}
	}
	return unheard, nil
}

// latestInInbox returns a person's latest message in the inbox. It returns nil if they have read it, or another message replaces it.
func (w *work) latestInInbox(r *replanning, name string) (latest *task.Record, err error) {
	var others []*task.Record
	for _, t := range r.prior.tasks {
		step := stepOf(t)
		if step.To != name || !cameDue(t) {
			continue
		}
		own, err := w.version(w.tx, t.Owner, step.Version)
		if err != nil {
			return nil, err
		}
		if step.Fallback || own.step(step.Step).via != inbox.Name {
			others = append(others, t)
			continue
		}
		isLater := latest == nil || step.At > stepOf(latest).At
		if t.End == wire.Delivered && isLater {
			latest = t
		}
	}
	if latest == nil || r.hasSeen(stepOf(latest)) {
		return nil, nil
	}
	replacesIt := func(t *task.Record) bool {
		at := stepOf(t).At
		sameSlot := r.prior.slots[t.Seq] == r.prior.slots[latest.Seq]
		return at >= stepOf(latest).At && (at <= w.tx.Now() || sameSlot)
	}
	if slices.ContainsFunc(others, replacesIt) {
		return nil, nil
	}
	return latest, nil
}

// hasAnotherChannel reports whether the next plan sends a message's step by another channel than the inbox, while it is still of use.
func (w *work) hasAnotherChannel(r *replanning, to recipientPlan, t *task.Record) bool {
	slot, hasSlot := r.prior.slots[t.Seq]
	if !hasSlot {
		return false
	}
	origins := w.slotOrigins(r.prior.policy, r.next.policy)
	return slices.ContainsFunc(to.steps, func(next plannedStep) bool {
		ofUse := next.overdue || w.tx.Now() < next.latestExpiry
		return origins[next.slot] == slot && r.next.steps[next.number].via != inbox.Name && ofUse
	})
}

// oweUnheard marks the unheard messages as owed. It takes them out of the funnel, which will count the new plan's messages instead.
func (w *work) oweUnheard(r *replanning) {
	for _, t := range r.unheard {
		step := stepOf(t)
		past := r.Histories[step.To]
		past.set(r.prior.slots[t.Seq], slotOwed)
		r.Histories[step.To] = past
		w.tally(t.Owner, step, countDue, -1)
		w.tally(t.Owner, step, countDelivered, -1)
	}
}

// reliesOnInbox reports whether a step's message goes to the inbox, with no fallback to follow if it stays unread.
func (p *policy) reliesOnInbox(number int) bool {
	followedUp := p.Fallback != nil && p.unreadFor > 0 && p.tracks()
	return p.step(number).via == inbox.Name && !followedUp
}

// goesUnread reports whether an open reminder has steps that rely on the inbox, while nothing has ever read any inbox.
func (r *reminder) goesUnread(tx *store.Tx, p *policy, tasks []*task.Record) (bool, error) {
	forInbox := func(t *task.Record) bool {
		return t.Owner == p.ID && stepOf(t).Version == p.Version && p.reliesOnInbox(stepOf(t).Step)
	}
	if r.state != wire.ReminderOpen || !slices.ContainsFunc(tasks, forInbox) {
		return false, nil
	}
	isRead, err := inbox.HasReader(tx, r.namespace)
	if err != nil {
		return false, err
	}
	return !isRead, nil
}
