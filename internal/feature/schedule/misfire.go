package schedule

// maxLooks bounds the occurrences that one step looks at.
const maxLooks = 10_000

// reckoning says what becomes of the occurrences that one step has looked at.
type reckoning struct {
	// Those in catchUp are late, or have a later one due behind them. onTime holds one at most.
	onTime, catchUp []int64
	// passedOver are missed. withdrawn were due, and not yet late, when the schedule was paused.
	passedOver, withdrawn []int64
	// position is how far it got, and next the first time beyond that.
	position, next int64
	// full says that it stopped for want of room in the queue.
	full  bool
	looks int
}

// reckon applies the misfire policy to the times beyond position and up to limit. They are those of an earlier version,
// until that has been worked through. present is the time, less the jitter; room is how many more tasks may queue.
func (p *plan) reckon(times *timing, position, limit, present int64, room int) reckoning {
	r := reckoning{position: position, next: times.next(position)}
	stopped := p.Pause != nil || p.Deleted
	for ; r.next <= limit && r.looks < maxLooks; r.looks++ {
		at, following := r.next, times.next(r.next)
		late := present-at > p.threshold
		overtaken := func() bool {
			return following <= limit && (times.working(following) || times.nextRun(following) <= limit)
		}
		switch {
		case !times.working(at):
		case late && (stopped || p.Misfire.Policy == runNone || (p.Misfire.Policy != runAll && overtaken())):
			r.passedOver = append(r.passedOver, at)
		case stopped:
			r.withdrawn = append(r.withdrawn, at)
		case room <= 0:
			r.full = true
			return r
		case late || len(r.catchUp) > 0 || overtaken():
			r.catchUp, room = append(r.catchUp, at), room-p.shards
		default:
			r.onTime = append(r.onTime, at)
		}
		r.position, r.next = at, following
	}
	if r.next > limit {
		r.position = max(r.position, limit)
	}
	return r
}
