package reminder

import (
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// SetRequest is another feature's request to set a reminder, in that feature's own transaction. SetAll fills in the last three fields.
type SetRequest struct {
	wire.NewReminder
	// Reopen opens a cancelled reminder even if nothing in it has changed.
	Reopen bool
	// FromScan says that a scan asks for it, and not a person. It then leaves a person's cancel alone.
	FromScan bool
	// FormerDueAt, unless it is 0, is the instant that release 1.0.0 made of the same date.
	// Moving from that instant does not count as a new due time.
	FormerDueAt int64
	// Restated says that the request only repeats, in today's form, one that release 1.0.0 set.
	// If the reminder has been moved or pruned since then, it is left alone.
	Restated bool
	// SetBefore says that the request has been set before. If the reminder has been pruned, it is not made again for the same due time.
	// PreviousDueAt is that due time, or 0 if it is not known.
	SetBefore     bool
	PreviousDueAt int64
	// NamespaceZone lets Check read a due time that needs a zone and has none.
	NamespaceZone string
	// Item, unless it is zero, is what the reminder is about from now on, whoever changes it later.
	Item Item

	// Changed says that the reminder was made or changed.
	Changed bool
	// Err says why the request was refused.
	Err error
	// Made says that the reminder did not exist before.
	Made bool
}

// wasPruned reports whether a request's reminder is missing because it was pruned. Only one whose due time has passed is ever pruned.
func (u *upsert) wasPruned(now int64) bool {
	if u.row != nil || u.dueAt >= now {
		return false
	}
	if u.setRequest == nil || !u.setRequest.SetBefore {
		return false
	}
	return u.setRequest.PreviousDueAt == 0 || u.setRequest.PreviousDueAt == u.dueAt
}

// isOvertaken reports whether a request only repeats an old one, whose reminder has been moved or pruned since.
func (u *upsert) isOvertaken() bool {
	if u.setRequest == nil || !u.setRequest.Restated {
		return false
	}
	return u.row == nil || u.row.dueAt != u.setRequest.FormerDueAt
}

// Check returns a request's due time, or says what SetAll would refuse in the request itself.
func (s *Service) Check(setRequest *SetRequest) (dueAt int64, err error) {
	q, err := checkRequest(setRequest.NewReminder, s.DB.Now())
	if err != nil {
		return 0, err
	}
	return q.dueIn(setRequest.NamespaceZone)
}

// SetAll sets the reminders that the requests ask for. A request that is refused gets its Err, and does not affect the others.
func (s *Service) SetAll(j *task.Journal, actor audit.Actor, requests []*SetRequest) error {
	return s.newWork(j, actor).setAll(requests)
}

func (w *work) setAll(requests []*SetRequest) error {
	var upserts []*upsert
	seen := map[string]bool{}
	for _, setRequest := range requests {
		q, err := checkRequest(setRequest.NewReminder, w.tx.Now())
		if err == nil && seen[setRequest.ID] {
			err = problem.Field("id", "%s is also another item's; make it from the key", problem.Quote(setRequest.ID))
		}
		seen[setRequest.ID] = true
		setRequest.Changed = false
		setRequest.Err = err
		if err == nil {
			upserts = append(upserts, &upsert{request: q, setRequest: setRequest, by: w.actor.Name})
		}
	}
	for chunk := range slices.Chunk(upserts, setChunk) {
		if err := w.set(chunk); err != nil {
			return err
		}
		for _, u := range chunk {
			u.setRequest.Changed = u.effect != wire.Unchanged && !u.onlyToDayEnd
			u.setRequest.Made = u.effect == wire.Created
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
