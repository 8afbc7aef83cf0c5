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

// growthMargin is the room that a part leaves in each line, since the time left may take more words when the part is sent.
const growthMargin = 8

// splitDigests splits those of this claim's new digests that are too long for their channel.
// Each further part becomes a digest of its own. Its first step is released to lead it, and its members end as that step does.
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

// splitIntoParts fills one message after another with the draft's reminders. The first part begins with the draft's own step.
func (d *draft) splitIntoParts(fits func(wire.Message) bool, now time.Time) (parts [][]messageItem) {
	// A draft that will not be sent needs no parts. Its members then wait again.
	own := d.items[0]
	if own.isWithdrawn() {
		return nil
	}
	d.chooseContact()
	if d.contact == nil {
		return nil
	}

	others := slices.DeleteFunc(slices.Clone(d.distinctItems()), func(it messageItem) bool { return it.seq == own.seq })
	rest := append([]messageItem{own}, others...)
	// The real numbers are not known yet, so the widest possible ones are measured.
	widest := &task.Part{Number: maxDigestItems, Of: maxDigestItems, Rows: maxDigestItems, Overdue: maxDigestItems, Before: maxDigestItems}
	hasRoomFor := func(count int) bool {
		m := d.envelope(rest[0], d.facts(rest[0], now, true))
		d.wordDigest(&m, rest[:count], widest, now)
		m.Body = strings.Repeat(".", count*growthMargin) + m.Body
		return fits(m)
	}
	for len(rest) > 0 {
		count := len(rest)
		if !hasRoomFor(count) {
			count = sort.Search(count, func(count int) bool { return !hasRoomFor(count + 1) })
			count = max(count, 1) // The dispatcher splits a line that is longer than a whole message.
		}
		parts = append(parts, rest[:count])
		rest = rest[count:]
	}
	return parts
}

// assignParts makes the first step of each part its leader, and gives each other step to the part that has its reminder.
func (w *work) assignParts(d *draft, parts [][]messageItem, now time.Time) error {
	batches := map[int64]*task.Batch{}   // by task number
	leaderOf := map[int64]*task.Record{} // by reminder number
	part := d.countParts(parts, now)
	for _, items := range parts {
		leader := items[0].task
		part.Number++
		batches[leader.Seq] = &task.Batch{Part: new(part)}
		part.Before += len(items)
		for _, it := range items {
			leaderOf[it.seq] = leader
		}
	}
	var others []int64
	for _, it := range d.items[1:] {
		seq := it.task.Seq
		others = append(others, seq)
		if _, leads := batches[seq]; leads {
			continue
		}
		// A withdrawn step's reminder may be in no part. It then stays with the first.
		leader := cmp.Or(leaderOf[stepOf(it.task).Reminder], d.task)
		batches[seq] = &task.Batch{Leader: leader.ID}
		batches[leader.Seq].Members = append(batches[leader.Seq].Members, seq)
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

// countParts returns the totals that every part's title gives.
func (d *draft) countParts(parts [][]messageItem, now time.Time) task.Part {
	totals := task.Part{Of: len(parts)}
	for _, items := range parts {
		for _, it := range items {
			totals.Rows++
			facts := d.facts(it, now, false)
			if facts.Overdue() {
				totals.Overdue++
			}
		}
	}
	return totals
}

// soonestFirst orders a digest's lines. Ties go by id, since reminders' numbers are not given out in order.
func soonestFirst(a, b messageItem) int {
	return cmp.Or(cmp.Compare(a.dueAt, b.dueAt), cmp.Compare(a.id, b.id))
}
