package reminder

import (
	"cmp"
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
	// Barred says why the person with an ID may not be told of an item now, or is empty.
	Barred(ctx context.Context, item Item, to string) (why i18n.Text, err error)
}

type noReaders struct{}

func (noReaders) AnyIn(*store.Tx, string) (bool, error)                   { return false, nil }
func (noReaders) Barred(context.Context, Item, string) (i18n.Text, error) { return i18n.Text{}, nil }

// whyBarred says why a step's person may not be told of its reminder, or is empty.
func (s *Service) whyBarred(ctx context.Context, it messageItem) (why string, err error) {
	if it.Item == (Item{}) {
		return "", nil
	}
	barred, err := s.Readers.Barred(ctx, it.Item, it.inboxOf(stepOf(it.task).To))
	return barred.TODO(), err
}

func (s *upsert) item() Item {
	if s.wish == nil {
		return Item{}
	}
	return s.wish.Item
}

// noteItem ties a reminder that was there before to the item of a wish that has been granted.
func (w *work) noteItem(s *upsert) {
	if item := s.item(); item != (Item{}) && s.wish.Err == nil && s.row != nil && s.row.Item != item {
		w.tx.Exec(`UPDATE reminders SET scan = $2, item = $3 WHERE seq = $1`, s.row.seq, item.Scan, item.Key)
	}
}

// ScansOf returns the scan that set each of these reminders, or 0, by its id.
func ScansOf(tx *store.Tx, namespace string, ids []string) (map[string]int64, error) {
	scans := map[string]int64{}
	err := tx.Query(`SELECT id, scan FROM reminders WHERE seq `+store.InFound(`SELECT seq FROM reminders WHERE namespace = $1 AND id = value`, "$2"),
		store.Args{namespace, ids}, func(row store.Row) error {
			var id string
			var scan int64
			err := row.Scan(&id, &scan)
			scans[id] = scan
			return err
		})
	return scans, err
}

// InMessages returns, by a step's id, the ids of the reminders that its message speaks of.
func InMessages(tx *store.Tx, steps []*task.Record) (map[string][]string, error) {
	tasks, err := task.WithMembers(tx, steps)
	ids := map[string][]string{}
	for _, t := range tasks {
		for _, step := range [...]string{t.ID, t.Terms.Leader} {
			ids[step] = append(ids[step], stepOf(t).ID)
		}
	}
	return ids, err
}

// openOfScan picks the open reminders of the scan $1.
const openOfScan = `scan = $1 AND scan <> 0 AND state = 'open'`

// CountOpen counts the open reminders that a scan has set.
func CountOpen(tx *store.Tx, scan int64) (open int, err error) {
	_, err = tx.Get(`SELECT count(*) FROM reminders WHERE `+openOfScan, store.Args{scan}, &open)
	return open, err
}

// CancelSome cancels up to most of a scan's open reminders, from the item with a key on, as the scan would. It returns their items' keys, in order.
func (s *Service) CancelSome(j *task.Journal, actor audit.Actor, from Item, most int) (keys []string, err error) {
	w := s.newWork(j, actor)
	w.byScan = true
	rows, err := loadReminders(w.tx, `seq IN (SELECT seq FROM reminders WHERE `+openOfScan+` AND item >= $2 ORDER BY item LIMIT $3)`+forUpdate,
		from.Scan, from.Key, most)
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

// Erase leaves an item's reminders with their ids for titles, and cancels those that are open.
// It returns the tasks whose records and messages may still quote them.
func (s *Service) Erase(j *task.Journal, actor audit.Actor, about Item) (quoting []*task.Record, err error) {
	w := s.newWork(j, actor)
	w.byScan = true
	rows, err := loadReminders(w.tx, `scan = $1 AND scan <> 0 AND item = $2`+forUpdate, about.Scan, about.Key)
	if err != nil {
		return nil, err
	}
	for _, r := range rows {
		if r.state == wire.ReminderOpen {
			if err := w.finish(r, wire.ReminderCancelled, nil); err != nil {
				return nil, err
			}
		}
		rest := request{content: r.content}
		rest.Title, rest.URL, rest.Data, rest.Erased = r.id, "", nil, true
		if err := rest.encode(); err != nil {
			return nil, err
		}
		r.content, r.contentText = rest.content, rest.contentText
		for i := range r.Handovers {
			r.Handovers[i].Beside = nil
		}
		r.save(w.tx)
	}
	if err := w.flush(); err != nil {
		return nil, err
	}
	steps, err := tasksOf(w.tx, rows, math.MaxInt32)
	var leaders []string
	for _, own := range steps {
		for _, t := range own {
			quoting, leaders = append(quoting, t), append(leaders, t.Terms.Leader)
		}
	}
	others, othersErr := task.Named(w.tx, actor.Namespace, slices.DeleteFunc(leaders, func(id string) bool { return id == "" }))
	return append(quoting, others...), cmp.Or(err, othersErr)
}
