package alert

import (
	"time"

	"github.com/duly-scheduler/duly/internal/store"
)

// leastStep is the smallest jump of the clock that is noticed, in milliseconds.
const leastStep = 1000

// clockWatch notices jumps of the database's clock, by comparing it with this node's monotonic one.
type clockWatch struct {
	// The database's clock is ahead of the monotonic one by some amount from minOffset to maxOffset.
	// It is a range because a reading takes time. Both are 0 before the first reading.
	minOffset, maxOffset int64
	// unrecorded is a step that has yet to be written to the store.
	unrecorded *store.Mark
}

// observe takes the database's time now, which was read between the monotonic times before and after.
// It returns any step that is to be recorded. evaluatedAt is the time of the last evaluation,
// which shows a step back that happened while no node was running.
func (c *clockWatch) observe(now, evaluatedAt int64, before, after time.Duration) *store.Mark {
	minOffset := now - after.Milliseconds()
	maxOffset := now - before.Milliseconds()
	isFirst := c.maxOffset == 0
	wentForward := minOffset-c.maxOffset >= leastStep
	wentBack := c.minOffset-maxOffset >= leastStep
	switch {
	case isFirst && evaluatedAt-now >= leastStep:
		c.unrecorded = &store.Mark{At: now, Value: now - evaluatedAt}
	case !isFirst && (wentForward || wentBack):
		// The step is how far the middle of the range has moved.
		c.unrecorded = &store.Mark{At: now, Value: (minOffset + maxOffset - c.minOffset - c.maxOffset) / 2}
	}
	c.minOffset, c.maxOffset = minOffset, maxOffset
	return c.unrecorded
}

func (c *clockWatch) recorded() { c.unrecorded = nil }
