package reminder

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/inbox"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// A message that lies in an inbox which nothing has ever read has told nobody. This file sends it again once its step has another channel.

// findUnheard returns up to one message for each person of the next plan.
func (w *work) findUnheard(r *replanning) (unheard []*task.Record, err error) {
	if r.state != wire.ReminderOpen {
		return nil, nil
	}
	for _, c := range r.next.recipients {
		last, err := w.latestInInbox(r, c.Name)
		if err != nil {
			return nil, err
		}
		if last == nil || !w.hasAnotherChannel(r, c, last) {
			continue
		}
		unseen, err := inbox.IsUnseen(w.tx, r.namespace, r.inboxOf(c.Name), last.FinishedAt)
		if err != nil {
			return nil, err
		}
		if unseen {
			unheard = append(unheard, last)
		}
	}
	return unheard, nil
}

// latestInInbox is a person's latest message in the inbox, or nil if they have read it or something else stands for it.
func (w *work) latestInInbox(r *replanning, name string) (last *task.Record, err error) {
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
		} else if t.End == wire.Delivered && (last == nil || step.At > stepOf(last).At) {
			last = t
		}
	}
	if last == nil || r.People[name].SeenAt >= stepOf(last).At || r.Readings[readingKey(stepOf(last))].ReadAt != 0 {
		return nil, nil
	}
	standsForIt := func(t *task.Record) bool {
		at := stepOf(t).At
		return at >= stepOf(last).At && (at <= w.tx.Now() || r.prior.slots[t.Seq] == r.prior.slots[last.Seq])
	}
	if slices.ContainsFunc(others, standsForIt) {
		return nil, nil
	}
	return last, nil
}

// hasAnotherChannel reports that the next plan has a message's step, not for the inbox, and that the step is still of use.
func (w *work) hasAnotherChannel(r *replanning, c recipientPlan, t *task.Record) bool {
	slot, placed := r.prior.slots[t.Seq]
	origins := w.slotOrigins(r.prior.policy, r.next.policy)
	return placed && slices.ContainsFunc(c.steps, func(next plannedStep) bool {
		ofUse := next.overdue || w.tx.Now() < next.latestExpiry
		return origins[next.slot] == slot && r.next.steps[next.number].via != inbox.Name && ofUse
	})
}

// oweUnheard takes the messages out of the funnel, where the next plan's will stand for them.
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

// reliesOnInbox reports that a step's message goes to the inbox, and that no fallback follows if it stays unread.
func (p *policy) reliesOnInbox(number int) bool {
	followedUp := p.Fallback != nil && p.unreadFor > 0 && p.tracks()
	return p.step(number).via == inbox.Name && !followedUp
}

// goesUnread reports that a reminder has steps for the inbox under the policy that it follows, and that nothing reads any inbox.
func (r *reminder) goesUnread(tx *store.Tx, p *policy, tasks []*task.Record) (bool, error) {
	forInbox := func(t *task.Record) bool {
		return t.Owner == p.ID && stepOf(t).Version == p.Version && p.reliesOnInbox(stepOf(t).Step)
	}
	if r.state != wire.ReminderOpen || !slices.ContainsFunc(tasks, forInbox) {
		return false, nil
	}
	isRead, err := inbox.HasReader(tx, r.namespace)
	return !isRead, err
}
