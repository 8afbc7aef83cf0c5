package reminder

import (
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// Wish is a reminder that another feature sets, in a transaction of its own.
type Wish struct {
	wire.NewReminder
	// Reopen opens a cancelled one even if nothing in it has changed.
	Reopen bool
	// FromScan says that no person asks for it, so it leaves a person's cancel alone.
	FromScan bool
	// FormerDueAt, unless it is 0, is the instant that release 1.0.0 made of the same date. Moving on from that is no new due time.
	FormerDueAt int64
	// Restated says that it is what release 1.0.0 was granted, in today's form. It leaves a reminder that has another due time by now.
	Restated bool
	// Granted says that it has been granted before, and is not to be made again for the same due time once it has been pruned.
	// GrantedDueAt is that due time, or 0 if it is not known.
	Granted      bool
	GrantedDueAt int64
	// NamespaceZone lets Check read a due time that needs a zone and has none.
	NamespaceZone string
	// Item, unless it is zero, is what the reminder is about from now on, whoever changes it.
	Item Item

	// Changed says that it was made or changed, and Err why it was refused.
	Changed bool
	Err     error
	// Made says that there was none before.
	Made bool
}

// wasPruned is for a setting that has no stored reminder. Only one whose due time has passed is ever pruned.
func (s *upsert) wasPruned(now int64) bool {
	if s.wish == nil || !s.wish.Granted || s.dueAt >= now {
		return false
	}
	return s.wish.GrantedDueAt == 0 || s.wish.GrantedDueAt == s.dueAt
}

// isOvertaken reports that a wish says nothing new, and that its reminder has been moved or pruned since it was first said.
func (s *upsert) isOvertaken() bool {
	return s.wish != nil && s.wish.Restated && (s.row == nil || s.row.dueAt != s.wish.FormerDueAt)
}

// Check returns a wish's due time, or says what Grant would refuse in the wish itself.
func (s *Service) Check(wish *Wish) (dueAt int64, err error) {
	q, err := checkRequest(wish.NewReminder, s.DB.Now())
	if err != nil {
		return 0, err
	}
	return q.dueIn(wish.NamespaceZone)
}

// Grant sets reminders. One's refusal does not touch the others.
func (s *Service) Grant(j *task.Journal, actor audit.Actor, wishes []*Wish) error {
	return s.newWork(j, actor).grant(wishes)
}

func (w *work) grant(wishes []*Wish) error {
	var upserts []*upsert
	seen := map[string]bool{}
	for _, wish := range wishes {
		q, err := checkRequest(wish.NewReminder, w.tx.Now())
		if err == nil && seen[wish.ID] {
			err = problem.Field("id", "%s is also another item's; make it from the key", problem.Quote(wish.ID))
		}
		if seen[wish.ID], wish.Changed, wish.Err = true, false, err; err == nil {
			upserts = append(upserts, &upsert{request: q, wish: wish, by: w.actor.Name})
		}
	}
	for chunk := range slices.Chunk(upserts, setChunk) {
		if err := w.set(chunk); err != nil {
			return err
		}
		for _, one := range chunk {
			one.wish.Changed = one.effect != wire.Unchanged && !one.onlyToDayEnd
			one.wish.Made = one.effect == wire.Created
			w.noteItem(one)
		}
	}
	return nil
}

// FinishAll gives those of these reminders that are open their states, and returns the ids of those.
func (s *Service) FinishAll(j *task.Journal, actor audit.Actor, states map[string]wire.ReminderState) (finished []string, err error) {
	return s.newWork(j, actor).finishAll(states)
}

// FinishForScan is FinishAll for a scan, whose cancel a scan may undo.
func (s *Service) FinishForScan(j *task.Journal, actor audit.Actor, states map[string]wire.ReminderState) (finished []string, err error) {
	w := s.newWork(j, actor)
	w.byScan = true
	return w.finishAll(states)
}

func (w *work) finishAll(states map[string]wire.ReminderState) (finished []string, err error) {
	if len(states) == 0 {
		return nil, nil
	}
	rows, err := lockReminders(w.tx, w.actor.Namespace, slices.Collect(maps.Keys(states)))
	for _, r := range rows {
		if r.state == wire.ReminderOpen && err == nil {
			finished, err = append(finished, r.id), w.finish(r, states[r.id], nil)
		}
	}
	if err != nil {
		return nil, err
	}
	return finished, w.flush()
}
