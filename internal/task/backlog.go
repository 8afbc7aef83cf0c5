package task

import (
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Backlog is a target's tasks that have come due and not ended.
type Backlog struct {
	Tasks       int64
	OldestDueAt int64
}

// Backlogs returns those of the targets that have one. It reads the ledger, so a large one costs no more than a small.
func Backlogs(tx *store.Tx, targets []int64) (map[int64]Backlog, error) {
	open := filter{states: []wire.State{wire.Scheduled}}
	heads, err := open.heads(tx, targets, allTime.from)
	backlogs := map[int64]Backlog{}
	for _, head := range heads {
		if err == nil && head.dueAt <= tx.Now() {
			var sums totals
			sums, err = sumWindow(tx, accounts{ids: []int64{head.target}}, window{minuteOf(head.dueAt) * minuteMS, tx.Now() + 1})
			backlogs[head.target] = Backlog{sums[measureOpen].tasks, head.dueAt}
		}
	}
	return backlogs, err
}
