package dispatch

import (
	"errors"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
)

const (
	// settleWithin is how long a result may wait to share a commit with others. Once settleAlong results are waiting,
	// any turn settles them. Once settleBatch are waiting, the lane takes a turn just for them.
	settleWithin = 20 * time.Millisecond
	settleAlong  = 32
	settleBatch  = 1024
	// giveBackAfter is how long a claim may wait for a slot. Until it is given back its task cannot be edited.
	giveBackAfter = time.Second
	// arriveWithin is how long a send that is still unanswered is given to reach its target, before the rate counts it.
	arriveWithin = 100 * time.Millisecond
	// lingerFor is how long an idle lane keeps its place at the gate.
	lingerFor = time.Second
	// lookAgainAfter is how often a lane that is held up checks whether it can go on.
	lookAgainAfter = 50 * time.Millisecond
	never          = time.Duration(math.MaxInt64)
)

// lane is one node's work on one target. Only its own loop takes turns; workers and signals come from elsewhere.
type lane struct {
	*Dispatcher
	targetID int64
	wake     chan struct{}
	route    *route

	mu sync.Mutex
	// target is as of the last turn, and nil before the first.
	target *target.Target
	// next has a position in the queue of each priority. No unclaimed task is before it. The lane sets its timer by it,
	// and starts its next claim from it.
	next [task.Priorities]task.Position
	// nextInTurn is the value of next that the current turn started with.
	nextInTurn [task.Priorities]task.Position
	// era is the store's era as of the last turn. The first turn of a new era reconciles the jobs with the store.
	era store.Era
	// commitInDoubt says that a turn has failed, and may still have been committed. claimsInDoubt are that turn's claims.
	commitInDoubt bool
	claimsInDoubt []task.Claimed
	draining      bool
	crowdedSince  time.Time
	targetDown    bool
	allowance

	// Jobs go from ready, through sending, to done; all are in jobs until they have been settled.
	jobs      map[*job]struct{}
	ready     []*job
	sending   int
	done      []*job
	doneSince time.Time
	bytes     int
	pace      pace
	// failures counts the first attempts that have failed in a row.
	failures int
	// halts counts the events that may close the gate, such as a throttle. No job starts until a turn has dealt with them.
	halts int
	// suspect is the gate's health.suspect, as of the last turn.
	suspect bool
}

// allowance is what the gate allowed a lane in its last turn.
type allowance struct {
	// slots is how many sends it may have under way, and share how many it could ask for.
	slots, share int
	// crowded says that other nodes still use some of its share.
	crowded bool
	// probing says that sends go one at a time, with none claimed ahead.
	probing bool
	// listed says that it is among the gate's holders.
	listed   bool
	activeAt time.Time
	// restUntil is when a claim is next worth trying.
	restUntil time.Time
	turnedAt  time.Time
}

func newLane(d *Dispatcher, targetID int64) *lane {
	return &lane{
		Dispatcher: d, targetID: targetID, wake: make(chan struct{}, 1), jobs: map[*job]struct{}{},
		next: nothingQueued(), nextInTurn: nothingQueued(), era: d.DB.Era(),
	}
}

func nothingQueued() [task.Priorities]task.Position {
	return [...]task.Position{task.Last, task.Last, task.Last}
}

func (l *lane) wakeUp() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// queued notes that tasks have just entered a queue.
func (l *lane) queued(priority, runAt int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if runAt <= l.next[priority].At {
		l.next[priority] = task.Position{At: runAt}
		l.wakeUp()
	}
}

// found notes the first task of a queue, as a sweep saw it. It ignores a run time that the lane knows of already.
// Otherwise each sweep would make the lane start again from the beginning of a burst at one instant.
func (l *lane) found(priority, runAt int64) {
	l.mu.Lock()
	news := runAt < min(l.next[priority].At, l.nextInTurn[priority].At)
	l.mu.Unlock()
	if news {
		l.queued(priority, runAt)
	}
}

// refresh asks for a turn if the target has changed.
func (l *lane) refresh(t *target.Target) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t != nil && l.target != nil {
		changed := !t.SameGeneration(l.target.Definition) || t.Deleted != l.target.Deleted
		if changed {
			l.halts++
		}
	}
	// A timer that is about to fire is set anew as well, in case the clock has gone forward.
	if l.untilTurn() < time.Second {
		l.wakeUp()
	}
}

func (l *lane) drain() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.draining = true
	l.giveBack(len(l.ready))
	l.wakeUp()
}

// run takes turns until the lane has drained.
func (l *lane) run() {
	defer l.closeRoute()
	pulse := l.Member.Pulse(cluster.DutyDispatcher)
	defer pulse.Rest()
	timer := time.NewTimer(never)
	defer timer.Stop()
	// pause is 0 unless the last turn failed.
	var pause time.Duration
	var failingSince time.Time
	for {
		l.mu.Lock()
		wait := l.untilTurn()
		stopping := l.draining && l.sending == 0
		settled := len(l.jobs) == 0 && !l.listed && !l.commitInDoubt
		l.mu.Unlock()
		// What cannot be settled within a lease's term is left for the node that takes over.
		failedTooLong := pause > 0 && time.Since(failingSince) > l.Member.Term
		if stopping && (settled || failedTooLong) {
			return
		}
		if wait > 0 {
			pulse.Rest()
			timer.Reset(wait)
			select {
			case <-l.wake:
			case <-timer.C:
			}
			continue
		}

		pulse.Want()
		err := l.turn()
		if err == nil {
			pulse.Rest()
			pause = 0
			continue
		}
		if pause == 0 {
			failingSince = time.Now()
			l.logHeldUp(err)
		}
		pause = nextPause(pause, err)
		time.Sleep(pause/2 + rand.N(pause/2))
	}
}

// nextPause returns how long to wait after a turn that has failed. The wait grows by half each time, up to a limit.
func nextPause(last time.Duration, cause error) time.Duration {
	longest := time.Second / 2
	if errors.Is(cause, errBusy) {
		longest = lookAgainAfter
	}
	shortest := longest / 50
	return min(max(last*3/2, shortest), longest)
}

// untilTurn returns how long the lane can sleep, if nothing happens meanwhile.
func (l *lane) untilTurn() time.Duration {
	if l.commitInDoubt || l.era != l.DB.Era() || l.halts > 0 || len(l.done) >= settleBatch {
		return 0
	}
	wait := l.untilClaim()
	if len(l.done) > 0 {
		wait = min(wait, l.settleWithin-time.Since(l.doneSince))
	}
	if len(l.ready) > 0 {
		wait = min(wait, giveBackAfter-time.Since(l.ready[0].claimedAt))
	}
	if l.sending > 0 && l.target.Rate.Count > 0 && l.anyUncounted() {
		wait = min(wait, arriveWithin/2-time.Since(l.turnedAt))
	}
	if l.listed && len(l.jobs) == 0 {
		if l.draining {
			return 0
		}
		wait = min(wait, lingerFor-time.Since(l.activeAt))
	}
	return wait
}

// untilClaim returns how long it is until a claim is worth trying.
func (l *lane) untilClaim() time.Duration {
	earliest := min(l.next[0].At, l.next[1].At, l.next[2].At)
	paused := l.target != nil && l.target.Paused
	if l.draining || paused || earliest == task.Last.At {
		return never
	}
	wait := max(l.DB.Until(earliest), time.Until(l.restUntil))
	if !l.Member.Lease().Valid() {
		return max(wait, lookAgainAfter)
	}
	ahead := l.ahead(l.share, l.probing)
	wantsMore := len(l.ready) <= ahead/2 && l.room(l.share, ahead) > 0
	if l.target == nil || wantsMore {
		return wait
	}
	// The lane is full, and wakes when one of its sends ends. It still polls, because other nodes and lanes free room without a signal.
	poll := longRest
	if l.crowded {
		// The other nodes give way as their sends end. That is usually soon, so the lane polls often at first.
		crowdedFor := l.turnedAt.Sub(l.crowdedSince)
		poll = min(shortRest+crowdedFor/8, longRest)
	}
	return max(wait, poll-time.Since(l.turnedAt))
}

// ahead is how many tasks the lane claims beyond its slots.
func (l *lane) ahead(share int, probing bool) int {
	if probing {
		return 0
	}
	return l.pace.ahead(share)
}

// room is how many more tasks the lane could start at once or soon.
func (l *lane) room(share, ahead int) int {
	if l.bytes >= l.budget.bytesPerLane() {
		return 0
	}
	return min(share, l.budget.sendsPerLane()) + ahead - l.sending - len(l.ready)
}

// anyUncounted reports whether the rate has yet to count one of the lane's jobs.
func (l *lane) anyUncounted() bool {
	for j := range l.jobs {
		if !j.rateCounted {
			return true
		}
	}
	return false
}
