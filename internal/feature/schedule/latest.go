package schedule

import (
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// codeSkippedForLater is the reason of a run that overlap: latest has skipped.
const codeSkippedForLater i18n.Code = "run.skipped_for_later"

// keepLatest applies overlap: latest. It skips the held runs, and all of the due times but the last, which it returns.
// A run that a person asked for is not skipped, and nor is a catch-up under the misfire policy all.
func (m *maker) keepLatest(o order, due []int64, q queue) ([]int64, error) {
	reason := codeSkippedForLater.Text()
	if len(due) > 1 {
		last := len(due) - 1
		m.addEnded(o, due[:last], wire.Skipped, reason)
		due = due[last:]
	}
	if q.heldTasks == 0 {
		return due, nil
	}
	skipsCatchUps := o.Misfire.Policy != runAll
	held, err := openTasks(m.tx, `schedule = $1 AND held AND (cause = $2 OR (cause = $3 AND $4))`,
		o.ID, string(wire.TriggerSchedule), string(wire.TriggerCatchUp), skipsCatchUps)
	if err != nil {
		return nil, err
	}
	return due, m.endHeld(held, wire.Skipped, reason)
}

// longestWait is how long after its due time a held run may still start, or 0 for any time.
func (o order) longestWait() int64 {
	if o.held && o.trigger == wire.TriggerSchedule && o.Overlap == overlapLatest && o.Misfire.Policy == runNone {
		return o.threshold
	}
	return 0
}
