package schedule

// maxExamined bounds the occurrences that one step looks at.
const maxExamined = 10_000

// dueTimes are the occurrences that one step has looked at, sorted by what becomes of them.
type dueTimes struct {
	// onTime holds one occurrence at most.
	onTime []int64
	// catchUp holds those that are late, or have a later one due behind them.
	catchUp []int64
	// passedOver holds those that are missed.
	passedOver []int64
	// withdrawn holds those that were due, and not yet late, when the schedule was paused or deleted.
	withdrawn []int64

	// position is how far the step got, and next is the first time beyond that.
	position, next int64
	// queueFull is set if the step stopped because no more runs may be held.
	queueFull bool
	examined  int
}

func (d dueTimes) anyToRun() bool { return len(d.onTime) > 0 || len(d.catchUp) > 0 }

// applyMisfire applies the misfire policy to the times beyond position and up to limit.
// After an edit, times are those of the earlier version until that has been worked through.
// present is the current time less the jitter, and room is how many more tasks may be held.
func (p *plan) applyMisfire(times *timing, position, limit, present int64, room int) dueTimes {
	due := dueTimes{position: position, next: times.next(position)}
	stopped := p.Pause != nil || p.Deleted
	passesAllLate := stopped || p.Misfire.Policy == runNone
	passesOvertaken := p.Misfire.Policy != runAll
	for ; due.next <= limit && due.examined < maxExamined; due.examined++ {
		at := due.next
		following := times.next(at)
		late := present-at > p.threshold
		// An occurrence is overtaken if a later one is due too. Finding that out may take a search of the calendar.
		overtaken := func() bool {
			return following <= limit && (times.working(following) || times.nextRun(following) <= limit)
		}
		switch {
		case !times.working(at):
			// Nothing is recorded for a day off.
		case late && (passesAllLate || (passesOvertaken && overtaken())):
			due.passedOver = append(due.passedOver, at)
		case stopped:
			due.withdrawn = append(due.withdrawn, at)
		case room <= 0:
			due.queueFull = true
			return due
		case late || len(due.catchUp) > 0 || overtaken():
			due.catchUp = append(due.catchUp, at)
			room -= p.shards
		default:
			due.onTime = append(due.onTime, at)
		}
		due.position = at
		due.next = following
	}
	if due.next > limit {
		due.position = max(due.position, limit)
	}
	return due
}
