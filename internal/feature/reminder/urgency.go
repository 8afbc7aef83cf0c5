package reminder

import (
	"slices"
	"time"
)

// rank says that a message is the rank-th, from 1, of so many up to the due time, in the order in which they reach its person.
// Offsets alone do not tell: "0d at 09:00" may come before "1h", or after it. The end of a snooze has the rank 0.
func (p *policy) rank(r *reminder, own *taskStep, zone *time.Location) (rank, of int) {
	if own.Step == 0 || own.Step >= len(p.steps) || p.steps[own.Step].overdue {
		return 0, 0
	}
	h := allowedHours{zone: zone, quiet: p.quiet}
	placed := func(s policyStep) int64 {
		at, _ := s.schedule(r.dueAt, s.offset, h)
		return at
	}
	ownAt := placed(p.steps[own.Step])
	rank = 1
	for _, s := range p.steps[1:] {
		if !s.overdue && placed(s) < ownAt {
			rank++
		}
	}
	if p.isLast(r, own) {
		return rank, rank
	}
	return rank, rank + 1
}

// isLast reports that no other message is planned for the person up to the due time.
func (p *policy) isLast(r *reminder, own *taskStep) bool {
	// A message is of use until the next one, which a plan that was made since may have brought forward.
	if own.Until < r.dueAt || own.At < r.Histories[own.To].LastAt {
		return false
	}
	atDueTime := func(s policyStep) bool { return !s.overdue && s.offset == 0 && s.at == nil }
	return own.Until > r.dueAt || !slices.ContainsFunc(p.steps[1:], atDueTime)
}
