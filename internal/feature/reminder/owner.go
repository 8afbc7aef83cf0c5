package reminder

import (
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// OnTransition implements task.Owner. It locks no reminder, so it may miss a change that is made at the same moment.
// That is safe, since each task is checked against its reminder again before it is sent.
func (s *Service) OnTransition(j *task.Journal, events []task.Event) error {
	w := s.newWork(j, audit.Actor{})
	if err := w.handleEvents(events); err != nil {
		return err
	}
	return w.flush()
}

// partners returns, by task id, the other message of each step whose task has just become delivered, or has stopped being so.
func (w *work) partners(events []task.Event) (map[string]*task.Record, error) {
	idsIn := map[string][]string{}
	for _, e := range events {
		// A first message ends before its fallback is made, unless a caller has changed it.
		mayHavePartner := stepOf(e.Record).Fallback || e.Version > 1
		deliveryChanged := (e.End == wire.Delivered) != (e.Was == wire.Delivered)
		if mayHavePartner && deliveryChanged {
			idsIn[e.Namespace] = append(idsIn[e.Namespace], partnerID(e.Record))
		}
	}
	partners := map[string]*task.Record{}
	for namespace, ids := range idsIn {
		tasks, err := task.LoadByIDs(w.tx, namespace, ids)
		if err != nil {
			return nil, err
		}
		for _, t := range tasks {
			partners[partnerID(t)] = t
		}
	}
	return partners, nil
}

// excuseMisses takes a miss off the alerts once the step's other channel has reached the person.
func (w *work) excuseMisses(events []task.Event, partners map[string]*task.Record) error {
	var madeUpFor []*task.Record
	for _, e := range events {
		if partner := partners[e.ID]; partner != nil && e.End == wire.Delivered {
			madeUpFor = append(madeUpFor, partner)
		}
	}
	return w.journal.Excuse(madeUpFor, i18n.Say("the step's other channel has made up for it"))
}

// handleEvents does all that follows from changes to steps' tasks. It updates the funnel, excuses misses, ends a digest's members
// as their leader ended, makes fallbacks, and withdraws retries that are no longer wanted.
func (w *work) handleEvents(events []task.Event) error {
	partners, err := w.partners(events)
	if err != nil {
		return err
	}
	w.countEvents(events, partners)
	if err := w.excuseMisses(events, partners); err != nil {
		return err
	}
	members, err := w.journal.FollowLeaders(events)
	if err != nil {
		return err
	}
	w.events = append(w.events, members...)

	var open, mayNeedFallback []*task.Record
	var replayed []int64
	for _, e := range events {
		if e.Reopened() {
			replayed = append(replayed, e.Seq)
		}
		step := stepOf(e.Record)
		p, err := w.version(w.tx, e.Owner, step.Version)
		if err != nil {
			return err
		}
		hasFallback := p.Fallback != nil && !step.Fallback
		if e.End == "" {
			open = append(open, e.Record)
		} else if hasFallback && countsAsDue(e.End) && e.End != wire.Previewed {
			mayNeedFallback = append(mayNeedFallback, e.Record)
		}
	}
	if err := w.extendReplayed(replayed); err != nil {
		return err
	}
	reminders, err := remindersOf(w.tx, slices.Concat(open, mayNeedFallback), noLock)
	if err != nil {
		return err
	}
	for _, first := range mayNeedFallback {
		if err := w.addFallback(reminders[stepOf(first).Reminder], first); err != nil {
			return err
		}
	}
	return w.withdraw(open, reminders)
}

// extendReplayed gives replayed steps more time, so that they do not expire again behind a slow channel.
func (w *work) extendReplayed(replayed []int64) error {
	steps, err := w.journal.LockWaiting(replayed)
	if err != nil || len(steps) == 0 {
		return err
	}
	for _, t := range steps {
		w.journal.ExpireAt(t, t.RunAt+lastStepLifetime)
	}
	return w.journal.Write()
}

// addFallback adds the fallback of a first message that has ended, if it needs one. Its id is fixed, so there is never a second.
func (w *work) addFallback(r *reminder, first *task.Record) error {
	now := w.tx.Now()
	step := *stepOf(first)
	step.Fallback = true
	terms := task.Terms{Data: dataFor(&step), Group: first.Terms.Group}
	if state, _ := r.withdrawal(&terms); state != "" || now >= step.Until {
		return nil
	}
	p, err := w.version(w.tx, first.Owner, step.Version)
	if err != nil {
		return err
	}
	at := now
	delivered := first.End == wire.Delivered
	if delivered {
		live, err := w.currentPolicy(first.Owner)
		if err != nil {
			return err
		}
		if p.unreadFor == 0 || !live.tracks() {
			return nil
		}
		at += p.unreadFor.Milliseconds()
	}

	// A fallback may break the quiet hours only after a failure, or if it is the last warning before the due time.
	hours := p.hoursOf(&step)
	isLastWarning := step.At <= r.dueAt && step.Until >= r.dueAt
	if isLastWarning || !delivered {
		at = hours.nextAllowedInTime(at, step.Until, r.dueAt)
	} else {
		at = hours.nextAllowed(at)
	}
	if at >= step.Until {
		skipped := task.Ending{End: wire.Skipped, Reason: i18n.Say("the due time, or the next step, comes first")}
		return w.addTask(r, p, terms, p.Fallback.Via, now, now+dueNowLifetime, skipped)
	}
	terms.Origin = w.journal.OriginAfter(first, time.Duration(at-now)*time.Millisecond)
	return w.addTask(r, p, terms, p.Fallback.Via, at, step.Until, task.Ending{})
}
