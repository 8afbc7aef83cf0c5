package reminder

import (
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// Moved implements task.Owner. It locks no reminder: what it lets stand by a hair is caught before it is sent.
func (s *Service) Moved(j *task.Journal, events []task.Event) error {
	w := s.newWork(j, audit.Actor{})
	if err := w.handleEvents(events); err != nil {
		return err
	}
	return w.flush()
}

// partners returns the other message of each step whose task has just been delivered, or is so no longer, by that task's id.
func (w *work) partners(events []task.Event) (map[string]*task.Record, error) {
	ids := map[string][]string{}
	for _, e := range events {
		// Unless a caller has stepped in, a first message ends before it has a fallback.
		if fallback := stepOf(e.Record).Fallback; (fallback || e.Version > 1) && (e.End == wire.Delivered) != (e.Was == wire.Delivered) {
			ids[e.Namespace] = append(ids[e.Namespace], partnerID(e.Record, !fallback))
		}
	}
	partners := map[string]*task.Record{}
	for namespace, ids := range ids {
		tasks, err := task.Named(w.tx, namespace, ids)
		if err != nil {
			return nil, err
		}
		for _, t := range tasks {
			partners[partnerID(t, !stepOf(t).Fallback)] = t
		}
	}
	return partners, nil
}

// excuseMisses takes a miss off the alerts once the person has been reached by the step's other channel.
func (w *work) excuseMisses(events []task.Event, partners map[string]*task.Record) error {
	var madeUpFor []*task.Record
	for _, e := range events {
		if partner := partners[e.ID]; partner != nil && e.End == wire.Delivered {
			madeUpFor = append(madeUpFor, partner)
		}
	}
	return w.journal.Excuse(madeUpFor, i18n.TODO("; the step's other channel has made up for it"))
}

// handleEvents keeps the funnel, excuses misses, passes a digest's fate on to its members, withdraws retries that are no longer wanted, and makes fallbacks.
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
	var open, firsts []*task.Record
	var reopened []int64
	for _, e := range events {
		if e.Reopened() {
			reopened = append(reopened, e.Seq)
		}
		p, err := w.version(w.tx, e.Owner, stepOf(e.Record).Version)
		switch {
		case err != nil:
			return err
		case e.End == "":
			open = append(open, e.Record)
		case p.Fallback != nil && !stepOf(e.Record).Fallback && countsAsDue(e.End) && e.End != wire.Previewed:
			firsts = append(firsts, e.Record)
		}
	}
	if err := w.extendReplayed(reopened); err != nil {
		return err
	}
	reminders, err := remindersOf(w.tx, slices.Concat(open, firsts), "")
	if err != nil {
		return err
	}
	for _, first := range firsts {
		if err := w.addFallback(reminders[stepOf(first).Reminder], first); err != nil {
			return err
		}
	}
	return w.withdraw(open, reminders)
}

// extendReplayed keeps what is replayed behind a slow channel from expiring a second time.
func (w *work) extendReplayed(reopened []int64) error {
	steps, err := w.journal.LockWaiting(reopened)
	if err != nil || len(steps) == 0 {
		return err
	}
	for _, t := range steps {
		w.journal.ExpireAt(t, t.RunAt+lastStepLifetime)
	}
	return w.journal.Write()
}

// addFallback follows a first message that has ended. It has one id, so there is never a second.
func (w *work) addFallback(r *reminder, first *task.Record) error {
	step, now := *stepOf(first), w.tx.Now()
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
	if first.End == wire.Delivered {
		if live, err := w.currentPolicy(first.Owner); err != nil || p.unreadFor == 0 || !live.tracks() {
			return err
		}
		at += p.unreadFor.Milliseconds()
	}
	// Quiet hours give way only to the last word before the due time, and to making up for a failure.
	h := p.hoursOf(&step)
	if lastWord := step.At <= r.dueAt && step.Until >= r.dueAt; lastWord || first.End != wire.Delivered {
		at = h.nextAllowedInTime(at, step.Until, r.dueAt)
	} else {
		at = h.nextAllowed(at)
	}
	if at >= step.Until {
		return w.addTask(r, p, terms, p.Fallback.Via, now, now+dueNowLifetime, task.Ending{End: wire.Skipped, Reason: i18n.TODO("the due time, or the next step, comes first")})
	}
	terms.Origin = w.journal.OriginAfter(first, time.Duration(at-now)*time.Millisecond)
	return w.addTask(r, p, terms, p.Fallback.Via, at, step.Until, task.Ending{})
}
