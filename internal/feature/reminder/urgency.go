package reminder

import (
	"slices"
	"time"
)

// rank returns a message's position, from 1, among its person's messages up to the due time, and whether it is the last of them.
// It compares real times, since offsets do not tell the order: "0d at 09:00" may come before "1h", or after it.
// The end of a snooze and overdue steps have the rank 0.
func (p *policy) rank(r *reminder, own *taskStep, zone *time.Location) (rank int, isLast bool) {
	if own.Step == 0 || own.Step >= len(p.steps) || p.steps[own.Step].overdue {
		return 0, false
	}
	hours := allowedHours{zone: zone, quiet: p.quiet}
	sendTime := func(s policyStep) int64 {
		at, _ := s.schedule(r.dueAt, s.offset, hours)
		return at
	}
	ownAt := sendTime(p.steps[own.Step])
	rank = 1
	for _, s := range p.steps[1:] {
		if !s.overdue && sendTime(s) < ownAt {
			rank++
		}
	}
	return rank, p.isLast(r, own)
}

// isLast reports whether no later message is planned for the person up to the due time.
func (p *policy) isLast(r *reminder, own *taskStep) bool {
	// A message expires when the next one begins. A later plan may also have added one, which only the history tells.
	if own.Until < r.dueAt || own.At < r.Histories[own.To].LastAt {
		return false
	}
	return own.Until > r.dueAt || !slices.ContainsFunc(p.steps[1:], policyStep.isAtDueTime)
}
