package reminder

import (
	"context"
	"math"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Item names the item of a scan that a reminder is about.
type Item struct {
	Scan int64
	Key  string
}

// Readers knows who may be told of scans' items.
type Readers interface {
	// AnyIn reports whether any of a namespace's items may be for some people only.
	AnyIn(tx *store.Tx, namespace string) (bool, error)
	// WhyBarred says why a person may not be told of an item now. It is empty if they may. to is the person's id.
	WhyBarred(ctx context.Context, item Item, to string) (why i18n.Text, err error)
}

type noReaders struct{}

func (noReaders) AnyIn(*store.Tx, string) (bool, error)                      { return false, nil }
func (noReaders) WhyBarred(context.Context, Item, string) (i18n.Text, error) { return i18n.Text{}, nil }

// whyBarred says why a step's person may not be told of its reminder. It is empty if they may.
func (s *Service) whyBarred(ctx context.Context, it messageItem) (i18n.Text, error) {
	if it.Item == (Item{}) {
		return i18n.Text{}, nil
	}
	return s.Readers.WhyBarred(ctx, it.Item, it.inboxOf(stepOf(it.task).To))
}

func (u *upsert) item() Item {
	if u.setRequest == nil {
		return Item{}
	}
	return u.setRequest.Item
}

// noteItem ties a stored reminder to its request's item, once the request has been set.
func (w *work) noteItem(u *upsert) {
	item := u.item()
	if item == (Item{}) || u.setRequest.Err != nil || u.row == nil {
		return
	}
	if u.row.Item != item {
		w.tx.Exec(`UPDATE reminders SET scan = $2, item = $3 WHERE seq = $1`, u.row.seq, item.Scan, item.Key)
	}
}

// ScansOf returns, by reminder id, the scan that set each of these reminders, or 0 if none did.
func ScansOf(tx *store.Tx, namespace string, ids []string) (map[string]int64, error) {
	scans := map[string]int64{}
	err := tx.Query(`SELECT id, scan FROM reminders WHERE `+withIDs, store.Args{namespace, ids}, func(row store.Row) error {
		var id string
		var scan int64
		if err := row.Scan(&id, &scan); err != nil {
			return err
		}
		scans[id] = scan
		return nil
	})
	return scans, err
}

// InMessages returns, by the id of a step's task, the ids of the reminders that its message is about.
func InMessages(tx *store.Tx, steps []*task.Record) (map[string][]string, error) {
	tasks, err := task.WithMembers(tx, steps)
	if err != nil {
		return nil, err
	}
	ids := map[string][]string{}
	for _, t := range tasks {
		id := stepOf(t).ID
		ids[t.ID] = append(ids[t.ID], id)
		if leader := t.Terms.Leader; leader != "" {
			ids[leader] = append(ids[leader], id)
		}
	}
	return ids, nil
}

// openOfScan picks the open reminders of the scan $1.
const openOfScan = `scan = $1 AND scan <> 0 AND state = 'open'`

// CountOpen counts the open reminders that a scan has set.
func CountOpen(tx *store.Tx, scan int64) (open int, err error) {
	_, err = tx.Get(`SELECT count(*) FROM reminders WHERE `+openOfScan, store.Args{scan}, &open)
	return open, err
}

// CancelSome cancels up to most of a scan's open reminders, on the scan's behalf, starting at the item from.
// It returns their items' keys, in order.
func (s *Service) CancelSome(j *task.Journal, actor audit.Actor, from Item, most int) (keys []string, err error) {
	w := s.newWork(j, actor)
	w.byScan = true
	const nextOfScan = `seq IN (SELECT seq FROM reminders WHERE ` + openOfScan + ` AND item >= $2 ORDER BY item LIMIT $3)`
	rows, err := loadReminders(w.tx, nextOfScan+forUpdate, from.Scan, from.Key, most)
	if err != nil {
		return nil, err
	}
	for _, r := range rows {
		if r.state != wire.ReminderOpen {
			continue
		}
		if err := w.finish(r, wire.ReminderCancelled, nil); err != nil {
			return nil, err
		}
		keys = append(keys, r.Item.Key)
	}
	slices.Sort(keys)
	return keys, w.flush()
}

// Erase removes an item's data from its reminders, and cancels those that are open. Each keeps its id as its title.
// It returns the tasks whose records and messages may still quote them.
func (s *Service) Erase(j *task.Journal, actor audit.Actor, about Item) (quoting []*task.Record, err error) {
	w := s.newWork(j, actor)
	w.byScan = true
	rows, err := loadReminders(w.tx, `scan = $1 AND scan <> 0 AND item = $2`+forUpdate, about.Scan, about.Key)
	if err != nil {
		return nil, err
	}
	for _, r := range rows {
		if err := w.erase(r); err != nil {
			return nil, err
		}
	}
	if err := w.flush(); err != nil {
		return nil, err
	}

	const allPlans = math.MaxInt32
	tasks, err := tasksOf(w.tx, rows, allPlans)
	if err != nil {
		return nil, err
	}
	var leaderIDs []string
	for _, ofReminder := range tasks {
		for _, t := range ofReminder {
			quoting = append(quoting, t)
			if t.Terms.Leader != "" {
				leaderIDs = append(leaderIDs, t.Terms.Leader)
			}
		}
	}
	leaders, err := task.LoadByIDs(w.tx, actor.Namespace, leaderIDs)
	if err != nil {
		return nil, err
	}
	return append(quoting, leaders...), nil
}

func (w *work) erase(r *reminder) error {
	if r.state == wire.ReminderOpen {
		if err := w.finish(r, wire.ReminderCancelled, nil); err != nil {
			return err
		}
	}
	erased := request{content: r.content}
	erased.Title = r.id
	erased.URL = ""
	erased.Data = nil
	erased.Erased = true
	if err := erased.encode(); err != nil {
		return err
	}
	r.setContent(&erased)
	for i := range r.Handovers {
		r.Handovers[i].Beside = nil
	}
	r.save(w.tx)
	return nil
}
