package reminder

import (
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// Wish is another feature's request to set a reminder, in that feature's own transaction. Grant fills in the last three fields.
type Wish struct {
	wire.NewReminder
	// Reopen opens a cancelled reminder even if nothing in it has changed.
	Reopen bool
	// FromScan says that a scan asks for it, and not a person. It then leaves a person's cancel alone.
	FromScan bool
	// FormerDueAt, unless it is 0, is the instant that release 1.0.0 made of the same date.
	// Moving from that instant does not count as a new due time.
	FormerDueAt int64
	// Restated says that the wish only repeats, in today's form, one that release 1.0.0 granted.
	// If the reminder has been moved or pruned since then, it is left alone.
	Restated bool
	// Granted says that the wish has been granted before. If the reminder has been pruned, it is not made again for the same due time.
	// GrantedDueAt is that due time, or 0 if it is not known.
	Granted      bool
	GrantedDueAt int64
	// NamespaceZone lets Check read a due time that needs a zone and has none.
	NamespaceZone string
	// Item, unless it is zero, is what the reminder is about from now on, whoever changes it later.
	Item Item

	// Changed says that the reminder was made or changed.
	Changed bool
	// Err says why the wish was refused.
	Err error
	// Made says that the reminder did not exist before.
	Made bool
}

// wasPruned reports whether a wish's reminder is missing because it was pruned. Only one whose due time has passed is ever pruned.
func (u *upsert) wasPruned(now int64) bool {
	if u.row != nil || u.dueAt >= now {
		return false
	}
	if u.wish == nil || !u.wish.Granted {
		return false
	}
	return u.wish.GrantedDueAt == 0 || u.wish.GrantedDueAt == u.dueAt
}

// isOvertaken reports whether a wish only repeats an old one, whose reminder has been moved or pruned since.
func (u *upsert) isOvertaken() bool {
	if u.wish == nil || !u.wish.Restated {
		return false
	}
	return u.row == nil || u.row.dueAt != u.wish.FormerDueAt
}

// Check returns a wish's due time, or says what Grant would refuse in the wish itself.
func (s *Service) Check(wish *Wish) (dueAt int64, err error) {
	q, err := checkRequest(wish.NewReminder, s.DB.Now())
	if err != nil {
		return 0, err
	}
	return q.dueIn(wish.NamespaceZone)
}

// Grant sets the reminders that the wishes ask for. A wish that is refused gets its Err, and does not affect the others.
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
		seen[wish.ID] = true
		wish.Changed = false
		wish.Err = err
		if err == nil {
			upserts = append(upserts, &upsert{request: q, wish: wish, by: w.actor.Name})
		}
	}
	for chunk := range slices.Chunk(upserts, setChunk) {
		if err := w.set(chunk); err != nil {
			return err
		}
		for _, u := range chunk {
			u.wish.Changed = u.effect != wire.Unchanged && !u.onlyToDayEnd
			u.wish.Made = u.effect == wire.Created
			w.noteItem(u)
		}
	}
	return nil
}

// FinishAll marks reminders done or cancelled. states is keyed by id. It changes only the open ones, and returns their ids.
func (s *Service) FinishAll(j *task.Journal, actor audit.Actor, states map[string]wire.ReminderState) (finished []string, err error) {
	return s.newWork(j, actor).finishAll(states)
}

// FinishForScan is FinishAll on a scan's behalf. A scan may later undo such a cancel.
func (s *Service) FinishForScan(j *task.Journal, actor audit.Actor, states map[string]wire.ReminderState) (finished []string, err error) {
	w := s.newWork(j, actor)
	w.byScan = true
	return w.finishAll(states)
}

func (w *work) finishAll(states map[string]wire.ReminderState) (finished []string, err error) {
	if len(states) == 0 {
		return nil, nil
	}
	rows, err := findReminders(w.tx, w.actor.Namespace, slices.Collect(maps.Keys(states)), forUpdate)
	if err != nil {
		return nil, err
	}
	for _, r := range rows {
		if r.state != wire.ReminderOpen {
			continue
		}
		if err := w.finish(r, states[r.id], nil); err != nil {
			return nil, err
		}
		finished = append(finished, r.id)
	}
	return finished, w.flush()
}
