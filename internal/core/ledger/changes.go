package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Subject is the task, or the tasks, that a change is about. Owner is 0 for none.
type Subject struct{ Target, Owner, DueAt int64 }

// Changes sums what one transaction does to the ledger.
type Changes map[cell]amount

// cell is the key of a row of the ledger.
type cell struct {
	account int64
	book    book
	minute  int64
	measure int64
}

func (c Changes) merge(at cell, a amount) { c[at] = c[at].plus(a) }

// add counts an amount in the subject's target's account, and in its owner's.
func (c Changes) add(s Subject, in book, at, measure int64, a amount) {
	minute := minuteOf(at)
	c.merge(cell{s.Target, in, minute, measure}, a)
	if s.Owner != 0 {
		c.merge(cell{s.Owner, in, minute, measure}, a)
	}
}

// AddState counts tasks that have ended in a state, or open ones if end is empty. A negative number takes them off.
func (c Changes) AddState(s Subject, end wire.State, tasks int64) {
	c.add(s, byMinute, s.DueAt, StateCode(end), amount{tasks: tasks})
}

// AddMiss counts, for the alerts, tasks that were missed at a time.
// The cell's peak is how long before the end of that minute they were due, so that the due time can be worked out again.
func (c Changes) AddMiss(s Subject, end wire.State, at, tasks int64) {
	age := max(0, StartOfMinute(at)+MinuteMS-s.DueAt)
	c.add(s, byEvent, at, StateCode(end), amount{tasks: tasks, peak: age})
}

// AddRepeat counts a send that its receiver may have had before.
func (c Changes) AddRepeat(s Subject) {
	c.add(s, byMinute, s.DueAt, measureRepeats, amount{tasks: 1})
}

// AddLateness counts an accepted send. The ledger shows its whole lateness, and alerts leave out its wait for the target's rate.
func (c Changes) AddLateness(s Subject, sentAt, late, rateWait int64) {
	band := latenessBand(late)
	c.add(s, byMinute, s.DueAt, band, amount{tasks: 1, peak: late})
	if rateWait == 0 {
		if band >= longDelay {
			c.add(s, byEvent, sentAt, band, amount{tasks: 1, peak: late})
		}
		return
	}
	// Alerts add the short delays in byMinute to all those in byEvent. This cancels the one that includes the wait.
	if band < longDelay {
		c.add(s, byEvent, s.DueAt, band, amount{tasks: -1})
	}
	withoutWait := late - rateWait
	c.add(s, byEvent, sentAt, latenessBand(withoutWait), amount{tasks: 1, peak: withoutWait})
	c.add(s, byEvent, sentAt, measurePaced, amount{tasks: 1})
}

// AddOwn adds to one of an owner's own counts. kind is from 0 to 30,000.
func (c Changes) AddOwn(owner, at, kind, count int64) {
	c.merge(cell{owner, byMinute, minuteOf(at), measureOwn + kind}, amount{tasks: count})
}

// Each calls repeated for each change to an account's repeats, and ended for each change to its tasks that have ended.
func (c Changes) Each(repeated func(account, sends int64), ended func(account, code, tasks int64)) {
	for at, a := range c {
		if at.book != byMinute || at.measure == Open {
			continue
		}
		switch {
		case at.measure == measureRepeats:
			repeated(at.account, a.tasks)
		case at.measure < measureRepeats:
			ended(at.account, at.measure, a.tasks)
		}
	}
}

// Write adds the changes to the ledger, with their sums by the hour.
func (c Changes) Write(tx *store.Tx) {
	hours := Changes{}
	for at, a := range c {
		if at.book == byMinute {
			hours.merge(cell{at.account, byHour, floor(at.minute, hourMinutes), at.measure}, a)
		}
	}
	rows := c.appendTo(nil)
	rows = hours.appendTo(rows)
	tx.Queue().AddToLedger(tx, rows)
}

// appendTo appends a row for each cell. It goes in the order of the ledger's key, so that neighbouring rows share pages.
func (c Changes) appendTo(rows store.Args) store.Args {
	byKey := func(a, b cell) int {
		return cmp.Or(
			cmp.Compare(a.account, b.account), cmp.Compare(a.book, b.book),
			cmp.Compare(a.minute, b.minute), cmp.Compare(a.measure, b.measure))
	}
	for _, at := range slices.SortedFunc(maps.Keys(c), byKey) {
		// A cell without a count may still matter: one miss and the retry of another leave only a peak.
		if a := c[at]; a != (amount{}) {
			rows = append(rows, at.account, at.book, at.minute, at.measure, a.tasks, a.peak)
		}
	}
	return rows
}

const foldChunk = 4096

// Fold adds to the ledger a chunk of the changes that the store has set aside, and reports whether more are waiting.
func Fold(ctx context.Context, db *store.DB) (more bool, err error) {
	err = db.Write(ctx, func(tx *store.Tx) error {
		more = false
		var locked bool
		tx.TryLock(store.LockLedger, 0, &locked)
		if err := tx.Flush(); err != nil {
			return err
		}
		if !locked {
			return nil // another node is folding
		}
		folded, err := tx.Queue().FoldLedger(tx, foldChunk)
		more = folded == foldChunk
		return err
	})
	return more, err
}
