package dispatch

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
)

// turn is one transaction of a lane. Its fields are a copy of the lane's state at the start, and its result.
type turn struct {
	began    time.Time
	era      store.Era
	lease    *cluster.Lease
	claimant task.Claimant
	// done are the jobs to settle.
	done []*job
	// arrived are the jobs whose sends have reached the target, so that the rate can now count them.
	arrived []*job
	// reserved is how many other jobs may still be sent.
	reserved int
	halts    int
	next     [task.Priorities]task.Position
	// working is nil unless an earlier turn's commit is in doubt. It then has the claims that the lane is still working on.
	working  map[claimNumber]bool
	mayClaim bool
	// leaving says that the lane gives up its place at the gate if it has no claims.
	leaving bool

	result turnResult
}

// claimNumber identifies a claim within one era of the store.
type claimNumber struct{ seq, attempts int64 }

type turnResult struct {
	target  *target.Target
	health  health
	claimed []task.Claimed
	next    [task.Priorities]task.Position
	rest    time.Duration
	// closed says that the target is paused or blocked, so the jobs that the lane has not started must go back.
	closed bool
	// untriedProbe says that the turn claimed, as a probe, a task that had not been tried.
	untriedProbe bool
	allowance
}

// turn settles and claims. If it fails, the lane keeps its results for the next.
func (l *lane) turn() error {
	t := l.beginTurn()
	err := l.DB.WriteAs(context.Background(), store.Dispatch, func(tx *store.Tx) error { return l.transact(tx, t) })
	if errors.Is(err, errNoTarget) {
		l.endWithoutTarget(t)
		return nil
	}
	if err != nil {
		l.abandonTurn(t, err)
		return err
	}
	if len(t.result.claimed) > 0 || t.result.target.Deleted {
		l.reroute(t.result.target)
	}
	l.endTurn(t)
	return nil
}

// abandonTurn ends a turn that has failed. Unless the gate was only busy, the store may have committed it all the same.
func (l *lane) abandonTurn(t *turn, cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.commitInDoubt = l.commitInDoubt || !errors.Is(cause, errBusy)
	l.claimsInDoubt = append(l.claimsInDoubt, t.result.claimed...)
	l.restorePositions(t.next)
}

func (l *lane) beginTurn() *turn {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.giveBackStale()

	t := &turn{began: time.Now(), era: l.DB.Era(), lease: l.Member.Lease(), halts: l.halts, next: l.next}
	t.claimant = l.claimant(t.lease)
	if l.era != t.era {
		l.commitInDoubt = true
	}
	if l.settlesNow() {
		t.done = slices.Clone(l.done)
	}
	// During the turn, l.next gathers only the signals that come in meanwhile.
	l.nextInTurn = l.next
	l.next = nothingQueued()
	t.mayClaim = !l.draining && !l.commitInDoubt && t.lease.Valid()
	t.leaving = l.draining || time.Since(l.activeAt) >= lingerFor
	if l.commitInDoubt {
		t.working = l.workingClaims()
	}
	t.arrived, t.reserved = l.uncountedJobs()
	return t
}

// giveBackStale gives back the jobs that have waited too long for a slot.
func (l *lane) giveBackStale() {
	stale := 0
	for stale < len(l.ready) && time.Since(l.ready[stale].claimedAt) >= giveBackAfter {
		stale++
	}
	l.giveBack(stale)
}

func (l *lane) workingClaims() map[claimNumber]bool {
	working := map[claimNumber]bool{}
	for j := range l.jobs {
		if !j.finished && !j.claimLost {
			working[claimNumber{j.record.Seq, j.record.Attempts}] = true
		}
	}
	return working
}

// uncountedJobs looks at the jobs that the rate has not counted. It returns those that have reached the target,
// and the number of those that still may.
func (l *lane) uncountedJobs() (arrived []*job, reserved int) {
	for j := range l.jobs {
		if j.rateCounted {
			continue
		}
		sent := !j.sentAt.IsZero()
		if sent && (j.finished || time.Since(j.sentAt) >= arriveWithin) {
			arrived = append(arrived, j)
		} else if !j.finished {
			reserved++
		}
	}
	return arrived, reserved
}

// settlesNow is false while a few results can wait for more, which keeps a turn for one due task short.
func (l *lane) settlesNow() bool {
	return len(l.done) >= settleAlong || time.Since(l.doneSince) >= l.settleWithin ||
		l.halts > 0 || l.commitInDoubt || l.draining || l.bytes >= laneBytes
}

// endTurn applies a committed turn to the lane, and starts the jobs that it has claimed.
func (l *lane) endTurn(t *turn) {
	l.logTurn(t)
	l.mu.Lock()
	defer l.mu.Unlock()
	out := &t.result
	for _, j := range t.arrived {
		j.rateCounted = true
	}
	for _, j := range t.done {
		l.forget(j)
	}
	if len(t.done) > 0 {
		l.done = slices.Delete(l.done, 0, len(t.done))
		l.doneSince = time.Now()
	}
	l.restorePositions(out.next)

	targetChanged := l.target != nil && !l.target.SameGeneration(out.target.Definition)
	l.adoptResult(t)
	if out.closed || targetChanged || out.probing {
		l.giveBack(len(l.ready))
	}
	if len(out.claimed) > 0 {
		l.pace.turn = time.Since(t.began)
	}
	for _, claimed := range out.claimed {
		l.admit(&job{
			record: claimed.Record, draft: claimed.Draft, lease: t.lease, route: l.route, claimedAt: l.turnedAt,
			probe: l.targetDown, untriedProbe: out.untriedProbe,
		})
	}
	if l.draining {
		l.giveBack(len(l.ready))
	}
	l.startWorkers()
}

// adoptResult gives the lane what a committed turn has found out about the target, its gate and the store.
func (l *lane) adoptResult(t *turn) {
	out := &t.result
	now := time.Now()
	if !l.crowded {
		l.crowdedSince = now
	}
	if out.activeAt.IsZero() {
		out.activeAt = l.activeAt
	}
	out.turnedAt = now
	out.restUntil = now.Add(out.rest)
	l.allowance = out.allowance

	l.target = out.target
	l.targetDown = out.health.down()
	l.suspect = out.health.suspect()
	l.failures = out.health.Failures
	l.halts -= t.halts

	l.era = t.era
	l.commitInDoubt = false
	l.claimsInDoubt = nil
}

// restorePositions merges a turn's positions with those from the signals that came during the turn. The earlier one wins.
func (l *lane) restorePositions(next [task.Priorities]task.Position) {
	l.nextInTurn = nothingQueued()
	for priority, p := range next {
		if p.Compare(l.next[priority]) < 0 {
			l.next[priority] = p
		}
	}
}
