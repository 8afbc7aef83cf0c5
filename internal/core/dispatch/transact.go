package dispatch

import (
	"math/bits"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
)

const (
	// minSlots is the least that a lane asks for, so that a light load does not rewrite the gate at each turn.
	minSlots = 8
	// A lane waits for shortRest when its due tasks are locked by an edit. It never waits longer than longRest to claim again.
	shortRest = 5 * time.Millisecond
	longRest  = time.Second
)

// transact is the part of a turn that runs in the store. It settles, claims, and records the lane's share in the gate.
func (l *lane) transact(tx *store.Tx, t *turn) error {
	gt, err := l.lockGate(tx, l.targetID)
	if tx.Era() != t.era {
		return errNewEra // if a statement has failed, the store reports that instead
	}
	if err != nil {
		return err
	}
	t.result = turnResult{target: gt.target, next: t.next}
	if l.era != t.era {
		if err := l.reconcile(gt, t); err != nil {
			return err
		}
	}
	if err := t.settle(gt); err != nil {
		return err
	}
	if err := l.claimAllowed(gt, t); err != nil {
		return err
	}
	return gt.saveGate()
}

// claimAllowed claims as many due tasks as the gate allows and the lane has room for, and fills in the turn's result.
func (l *lane) claimAllowed(gt *gateTx, t *turn) error {
	out := &t.result
	g := &gt.gate
	now := gt.tx.Now()
	out.health = g.health
	out.probing = g.probing()
	out.share, out.crowded = g.slotsFor(t.lease.ID, gt.target.Concurrency)
	out.closed = gt.target.Paused || now < g.BlockedUntil

	load := l.limitTo(out.share, out.probing || out.closed)
	tokens := g.tokensFor(t.lease.ID, gt.target.Rate, t.reserved)
	if t.mayClaim && !out.closed && gt.target.Unusable == nil {
		if err := t.claimAndDraft(gt, min(load.freeTasks, tokens), load.freeBytes); err != nil {
			return err
		}
	}
	g.noteTokens(gt.target.Rate, tokens-len(out.claimed), now)
	moreDue := t.advancePositions(gt, now)
	wantsMore := moreDue && t.mayClaim
	out.rest = l.restAfter(gt, out, tokens, wantsMore && load.freeTasks > 0)

	// A finished job counts until it is settled. The gate must list its lease until then, or no node would take it over.
	claims := load.jobs - len(t.done) + len(out.claimed)
	crowdedOut := wantsMore && out.crowded && !out.closed
	l.recordShare(gt, t, claims, load.sending, crowdedOut)
	return nil
}

// advancePositions moves each position that is due to the next task in its queue. It reports whether any was due.
func (t *turn) advancePositions(gt *gateTx, now int64) (anyDue bool) {
	for priority := range t.result.next {
		position := &t.result.next[priority]
		if position.At <= now {
			anyDue = true
			queue := task.Queue{Target: gt.target.ID, Priority: int64(priority)}
			queue.Advance(gt.tx, t.claimant, position)
		}
	}
	return anyDue
}

// restAfter returns how long another claim would be useless. hadRoom says that the lane had room for tasks that may still be due.
func (l *lane) restAfter(gt *gateTx, out *turnResult, tokens int, hadRoom bool) time.Duration {
	g := &gt.gate
	rateUsedUp := tokens <= len(out.claimed)
	switch {
	case gt.target.Unusable != nil:
		return longRest
	case out.closed:
		return min(l.DB.Until(g.BlockedUntil), longRest)
	case rateUsedUp && len(g.Holders) > 1:
		return min(l.DB.Until(g.nextTokens()), 2*lookAgainAfter) // tokens that other nodes have reserved may come back unused
	case rateUsedUp:
		return min(l.DB.Until(g.nextTokens()), longRest)
	case hadRoom && len(out.claimed) == 0:
		return shortRest
	}
	return 0
}

// recordShare lists the lane among the gate's holders, or takes it off.
// A lane that is crowded out is listed even without slots, which makes the other nodes leave it its share.
func (l *lane) recordShare(gt *gateTx, t *turn, claims, sending int, crowdedOut bool) {
	out := &t.result
	g := &gt.gate
	active := claims > 0 || crowdedOut
	if active {
		out.activeAt = time.Now()
	}
	lingers := g.holder(t.lease.ID) != nil && !t.leaving && !g.probing()
	out.listed = active || lingers
	if !out.listed {
		g.removeHolder(t.lease.ID)
		return
	}
	// The lane asks for the next power of two, so that small changes in its load do not rewrite the gate.
	wanted := max(minSlots, 1<<bits.Len(uint(claims)))
	out.slots = min(out.share, wanted)
	own := holder{Lease: t.lease.ID, Node: l.Member.Name, Slots: max(out.slots, sending)}
	if gt.target.Rate.Count > 0 {
		own.Reserved = t.reserved + len(out.claimed)
	}
	g.setHolder(own, gt.tx.Now())
}

// settle writes the lane's results, and updates the gate's health and rate from them.
func (t *turn) settle(gt *gateTx) error {
	settlements := make([]task.Settlement, 0, len(t.done))
	for _, j := range t.done {
		if j.claimLost {
			continue
		}
		gt.gate.Saturated.noteRateWait(j)
		settlements = append(settlements, task.Settlement{Record: j.record, Step: j.step})
		if j.route.target.SameGeneration(gt.target.Definition) {
			gt.gate.learn(j.evidence, gt.tx.Now())
		}
	}
	gt.gate.spend(gt.target.Rate, len(t.arrived), gt.tx.Now())

	if err := gt.settle(settlements); err != nil {
		return err
	}
	if t.working == nil {
		return nil
	}
	return t.releaseUnstarted(gt)
}

// claimedInStore returns the tasks that the store has under the lane's lease.
func (t *turn) claimedInStore(gt *gateTx) ([]*task.Record, error) {
	own := gt.gate.holder(t.lease.ID)
	if own == nil {
		return nil, nil
	}
	return task.LoadClaimedUnder(gt.tx, gt.target.ID, own.Lease, own.Horizon)
}

// releaseUnstarted gives back the claims of a turn that failed and was committed all the same. The lane never started them.
func (t *turn) releaseUnstarted(gt *gateTx) error {
	claimed, err := t.claimedInStore(gt)
	if err != nil {
		return err
	}
	var unstarted []task.Settlement
	for _, r := range claimed {
		if !t.working[claimNumber{r.Seq, r.Attempts}] {
			unstarted = append(unstarted, task.Settlement{Record: r, Step: release(r)})
		}
	}
	return gt.settle(unstarted)
}

func (t *turn) claimAndDraft(gt *gateTx, tasks, bytes int) error {
	records, err := t.claim(gt, tasks, bytes)
	if err != nil {
		return err
	}
	if len(records) == 0 {
		return nil
	}
	t.result.claimed, err = gt.journal.Draft(records)
	return err
}

// claim takes due tasks, the highest priority first, up to a number of tasks and of bytes.
func (t *turn) claim(gt *gateTx, tasks, bytes int) (claimed []*task.Record, err error) {
	out := &t.result
	// If a repeat does no harm, the claim also marks the task as being sent. Other tasks are marked just before their sends.
	markNow := gt.target.Idempotent && !gt.target.Guarded && gt.target.CompleteWithin == 0
	c := task.Claim{Claimant: t.claimant, Sending: markNow, Tasks: tasks, Bytes: bytes}
	if gt.gate.down() && tasks > 0 {
		probe, err := gt.gate.pickProbe(gt.tx, t.claimant, gt.target.ID)
		if err != nil {
			return nil, err
		}
		if probe != nil {
			out.untriedProbe = true
			c.Queue = probe.Queue
			c.From = probe.Place
			return c.Take(gt.tx)
		}
	}
	for priority, from := range out.next {
		if from.At > gt.tx.Now() || c.Tasks <= 0 || c.Bytes <= 0 {
			continue
		}
		c.Queue = task.Queue{Target: gt.target.ID, Priority: int64(priority)}
		c.From = from
		records, err := c.Take(gt.tx)
		if err != nil {
			return nil, err
		}
		for _, r := range records {
			out.next[priority] = task.Position{At: r.RunAt, Seq: r.Seq + 1}
			c.Tasks--
			c.Bytes -= len(r.Payload)
		}
		claimed = append(claimed, records...)
	}
	return claimed, nil
}

// laneLoad is what a lane has, and what it has room for, at one moment.
type laneLoad struct {
	jobs, sending        int
	freeTasks, freeBytes int
}

// limitTo lowers the lane's slots to its share, before the gate gives the rest to other nodes. It returns the load after that.
func (l *lane) limitTo(share int, noneAhead bool) laneLoad {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.slots = min(l.slots, share)
	return laneLoad{
		jobs:      len(l.jobs),
		sending:   l.sending,
		freeTasks: l.room(share, l.ahead(share, noneAhead)),
		freeBytes: l.budget.bytesPerLane() - l.bytes,
	}
}
