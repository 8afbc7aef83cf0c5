package dispatch

import (
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
)

// mark is a note in the store that a task is about to be sent. Without marks, a crash would leave every claimed task in doubt.
type mark struct {
	task.Claimed
	// sentAt is the time of sending that the store has recorded, or 0 if the task was no longer claimed.
	sentAt int64
}

// markBytes is about what one mark adds to a transaction.
const markBytes = 1 << 10

// markSending records that the task is being sent, and has its draft reviewed. If it returns false, the task must not be sent.
func (a *attempt) markSending() bool {
	r := a.record
	m := mark{Claimed: task.Claimed{Record: r, Draft: a.draft}, sentAt: r.SentAt}
	if !r.Sending {
		err := a.lane.marks.Write(&m, markBytes)
		if err != nil || m.sentAt == 0 {
			return false
		}
	} else if a.draft != nil {
		// The task was marked when it was claimed, so only the review is left.
		if err := a.lane.reviews.Write(m.Claimed, markBytes); err != nil {
			return false
		}
	}
	r.SentAt = m.sentAt
	a.delivery.SentAt = time.UnixMilli(m.sentAt)
	return true
}

// writeMarks writes the marks of many attempts in one transaction.
func (d *Dispatcher) writeMarks(tx *store.Tx, marks []*mark) error {
	claims := make([]task.Claimed, len(marks))
	records := make([]*task.Record, len(marks))
	for i, m := range marks {
		claims[i] = m.Claimed
		records[i] = m.Record
	}
	if err := d.Tasks.Review(tx, claims); err != nil {
		return err
	}
	return task.MarkSending(tx, records, func(i int, sentAt int64) { marks[i].sentAt = sentAt })
}
