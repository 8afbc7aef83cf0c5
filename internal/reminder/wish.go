package reminder

import (
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/audit"
	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/task"
	"github.com/duly-scheduler/duly/wire"
)

// Wish is a reminder that another feature sets, in a transaction of its own.
type Wish struct {
	wire.NewReminder
	// Reopen opens a finished one even if nothing in it has changed.
	Reopen bool
	// Item, unless it is zero, is put to Service.Barred before each message.
	Item Item

	// Changed says that it was made or changed, and Err why it was refused.
	Changed bool
	Err     error
}

// Item names a scan's item that only its readers may be told of.
type Item struct {
	Scan int64  `json:"scan"`
	Key  string `json:"key"`
}

func (s *setting) reopens(r *reminder) bool {
	return s.wish != nil && s.wish.Reopen && r.state != wire.ReminderOpen
}

// Check says what Grant would refuse in the wish itself.
func (s *Service) Check(wish *Wish) error {
	_, err := checkRequest(wish.NewReminder, s.DB.Now())
	return err
}

// Grant sets reminders. One's refusal does not touch the others.
func (s *Service) Grant(j *task.Journal, actor audit.Actor, wishes []*Wish) error {
	var settings []*setting
	seen := map[string]bool{}
	for _, wish := range wishes {
		q, err := checkRequest(wish.NewReminder, j.Tx().Now())
		if err == nil && wish.Item != (Item{}) {
			q.Item = wish.Item
			err = q.encode()
		}
		if err == nil && seen[wish.ID] {
			err = problem.Field("id", "%s is also another item's; make it from the key", problem.Quote(wish.ID))
		}
		if seen[wish.ID], wish.Changed, wish.Err = true, false, err; err == nil {
			settings = append(settings, &setting{request: q, wish: wish})
		}
	}
	w := s.newWork(j, actor)
	for chunk := range slices.Chunk(settings, setChunk) {
		if err := w.set(chunk); err != nil {
			return err
		}
		for _, one := range chunk {
			one.wish.Changed = one.effect != wire.Unchanged
		}
	}
	return nil
}

// FinishAll gives those of these reminders that are open their states, and returns the ids of those.
func (s *Service) FinishAll(j *task.Journal, actor audit.Actor, states map[string]wire.ReminderState) (finished []string, err error) {
	if len(states) == 0 {
		return nil, nil
	}
	w := s.newWork(j, actor)
	rows, err := lockReminders(w.tx, actor.Namespace, slices.Collect(maps.Keys(states)))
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
