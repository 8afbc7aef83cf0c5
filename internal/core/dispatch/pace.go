package dispatch

import "time"

const (
	// A lane claims enough tasks ahead to keep it busy for aheadTurns turns, within these bounds. It claims again when half are left.
	aheadTurns             = 4
	minAheadBy, maxAheadBy = 50 * time.Millisecond, 250 * time.Millisecond
	// A lane claims ahead by no more than aheadPerSlot tasks for each slot, and maxAhead in all.
	aheadPerSlot = 24
	maxAhead     = 1536
)

// pace measures how long a target takes for a task. The lane claims ahead by that, which keeps its slots busy while the
// next turn commits, and lets one commit serve many sends. Nothing is claimed ahead for a slow, silent or failing target.
type pace struct {
	average time.Duration
	heardAt time.Time
	// turn is how long the last turn that claimed anything took.
	turn time.Duration
}

func (p *pace) known() bool { return time.Since(p.heardAt) < giveBackAfter }

func (p *pace) learn(took time.Duration) {
	if !p.known() {
		p.average = took
	}
	p.average += (took - p.average) / 16
	p.heardAt = time.Now()
}

// ahead returns how many tasks to claim beyond the slots.
func (p *pace) ahead(slots int) int {
	if !p.known() {
		return 0
	}
	aheadBy := min(max(aheadTurns*p.turn, minAheadBy), maxAheadBy)
	tasks := int(time.Duration(slots) * aheadBy / max(p.average, 1))
	return min(tasks, slots*aheadPerSlot, maxAhead)
}
