package dispatch

import "time"

const (
	// paceWindow is how far ahead of its sends a lane claims: long enough to cover a turn.
	paceWindow = 50 * time.Millisecond
	// A lane claims ahead by no more than aheadPerSlot tasks for each slot, and maxAhead in all.
	aheadPerSlot = 8
	maxAhead     = 512
)

// pace measures how fast a target has been taking tasks. Claiming that many ahead keeps its slots busy while
// the next turn commits, and lets one commit serve many sends. A slow or failing target gets none ahead.
type pace struct {
	since             time.Time
	current, previous int
}

func (p *pace) roll() {
	if age := time.Since(p.since); age >= 2*paceWindow {
		*p = pace{since: time.Now()}
	} else if age >= paceWindow {
		*p = pace{since: p.since.Add(paceWindow), previous: p.current}
	}
}

func (p *pace) count() {
	p.roll()
	p.current++
}

func (p *pace) ahead(slots int) int {
	p.roll()
	return min(max(p.current, p.previous), slots*aheadPerSlot, maxAhead)
}
