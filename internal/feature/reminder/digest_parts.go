package reminder

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/wire"
)

// growthMargin is the room that a part leaves in each line, for the time left to be worded differently when it is sent.
const growthMargin = 8

// splitDigests splits the digests that are too long for their channel. The drafts are those of digests that this claim has fixed.
// Each further part is a digest of its own: its first step is let go to carry the others, and they end as that does.
func (w *work) splitDigests(drafts []*draft) error {
	if len(drafts) == 0 {
		return nil
	}
	// The members that were claimed must be back in the queue before they can be changed.
	if err := w.journal.Write(); err != nil {
		return err
	}
	given := make([]task.Draft, len(drafts))
	for i, d := range drafts {
		given[i] = d
	}
	if err := w.Review(w.tx, given); err != nil {
		return err
	}
	if err := w.tx.Flush(); err != nil {
		return err
	}
	for _, d := range drafts {
		now := d.planned.hoursOf(stepOf(d.task)).local(w.tx.Now())
		parts := d.splitIntoParts(w.journal.Target(d.task.Target).Fits, now)
		if len(parts) < 2 {
			continue
		}
		if err := w.assignParts(d, parts, now); err != nil {
			return err
		}
	}
	return nil
}

// splitIntoParts fills one message after another with the draft's reminders. The first holds its own step.
func (d *draft) splitIntoParts(fits func(wire.Message) bool, now time.Time) (parts [][]messageItem) {
	own := d.items[0]
	if state, _ := own.withdrawal(own.task.Terms); state != "" || !d.chooseContact() {
		return nil // it will not be sent, and its members then wait again
	}
	others := slices.DeleteFunc(slices.Clone(d.distinctItems()), func(it messageItem) bool { return it.seq == own.seq })
	rest := append([]messageItem{own}, others...)
	largest := &task.Part{Number: maxDigestItems, Of: maxDigestItems, Rows: maxDigestItems, Overdue: maxDigestItems, Before: maxDigestItems}
	holds := func(count int) bool {
		m := d.envelope(rest[0], d.facts(rest[0], now, true))
		d.wordDigest(&m, rest[:count], largest, now)
		m.Body = strings.Repeat(".", count*growthMargin) + m.Body
		return fits(m)
	}
	for len(rest) > 0 {
		count := len(rest)
		if !holds(count) {
			// The dispatcher splits a line that is longer than a message.
			count = max(1, sort.Search(count, func(count int) bool { return !holds(count + 1) }))
		}
		parts = append(parts, rest[:count])
		rest = rest[count:]
	}
	return parts
}

// assignParts gives each part its leader, and each member to the part that names its reminder.
func (w *work) assignParts(d *draft, parts [][]messageItem, now time.Time) error {
	whole := task.Part{Of: len(parts)}
	partOf := map[int64]int{}
	for i, items := range parts {
		for _, it := range items {
			partOf[it.seq] = i
			whole.Rows++
			facts := d.facts(it, now, false)
			if facts.Overdue() {
				whole.Overdue++
			}
		}
	}
	batches := map[int64]*task.Batch{}
	for i, items := range parts {
		place := whole
		place.Number = i + 1
		whole.Before += len(items)
		batches[items[0].task.Seq] = &task.Batch{Part: &place}
	}
	var others []int64
	for _, it := range d.items[1:] {
		others = append(others, it.task.Seq)
		if batches[it.task.Seq] != nil {
			continue
		}
		leader := parts[partOf[stepOf(it.task).Reminder]][0].task
		batches[it.task.Seq] = &task.Batch{Leader: leader.ID}
		batches[leader.Seq].Members = append(batches[leader.Seq].Members, it.task.Seq)
	}
	w.journal.SetBatch(d.task, *batches[d.task.Seq])
	held, err := w.journal.LockWaiting(others)
	if err != nil {
		return err
	}
	for _, t := range held {
		batch := *batches[t.Seq]
		w.journal.SetBatch(t, batch)
		if batch.Part != nil {
			w.journal.Reschedule(t, w.tx.Now())
		}
	}
	return nil
}

// soonestFirst orders a digest. Ties go by id, since numbers are not given out in order.
func soonestFirst(a, b messageItem) int {
	return cmp.Or(cmp.Compare(a.dueAt, b.dueAt), cmp.Compare(a.id, b.id))
}
