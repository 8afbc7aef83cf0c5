package dispatch

import (
	"errors"
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// errNewEra fails a turn that was prepared before the lane knew that the store may have lost commits.
//
// English only: it is only logged.
var errNewEra = errors.New("the store has restarted, failed over or been restored")

// claimKey identifies a claim within its lease, even if a task's number has been given out twice.
type claimKey struct {
	seq, attempts, version int64
	deliveryID             [16]byte
}

func keyOf(r *task.Record) claimKey { return claimKey{r.Seq, r.Attempts, r.Version, r.DeliveryID} }

// reconcile compares the lane's jobs with the claims in the store. It runs in the lane's first turn of a new era,
// before anything is claimed. If the store has lost nothing, it changes nothing.
func (l *lane) reconcile(gt *gateTx, t *turn) error {
	stored, err := t.claimedInStore(gt)
	if err != nil {
		return err
	}
	unmatched := map[claimKey]*task.Record{}
	for _, r := range stored {
		unmatched[keyOf(r)] = r
	}
	// A job whose claim was lost must not settle the next claim of its task, which would look the same.
	for _, j := range l.jobsUnder(t.lease.ID) {
		key := keyOf(j.record)
		j.claimLost = unmatched[key] == nil
		delete(unmatched, key)
	}
	// The lane never started these, so releaseUnstarted gives them back.
	for _, claimed := range l.claimsInDoubt {
		delete(unmatched, keyOf(claimed.Record))
	}
	// The rest were settled in commits that the store has lost. Their marks may be lost too, so each counts as sent.
	var settlements []task.Settlement
	for _, r := range unmatched {
		r.Sending = true
		outcome := target.Outcome{Kind: wire.OutcomeUnknown, Detail: i18n.Say("the store lost its outcome in a failover or a restore")}
		step := orphaned(&gt.target.Policy, r, l.Member.Name, outcome, gt.tx.Now())
		settlements = append(settlements, task.Settlement{Record: r, Step: step})
	}
	l.logOnCommit(gt.tx, gt.journal, settlements)
	return gt.settle(settlements)
}

// jobsUnder returns the jobs of a lease, except those whose claims are known to be lost.
func (l *lane) jobsUnder(lease int64) []*job {
	l.mu.Lock()
	defer l.mu.Unlock()
	jobs := slices.Collect(maps.Keys(l.jobs))
	return slices.DeleteFunc(jobs, func(j *job) bool { return j.claimLost || j.lease.ID != lease })
}

// endWithoutTarget ends a turn that found no target under the lane's id. If there was one, the store has lost it and its tasks.
func (l *lane) endWithoutTarget(t *turn) {
	l.closeRoute()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.giveBack(len(l.ready))
	for j := range l.jobs {
		j.claimLost = true
		j.rateCounted = true
	}
	for _, j := range l.done {
		l.forget(j)
	}
	l.done = nil
	l.allowance = allowance{}
	l.halts = 0
	l.era = t.era
	l.commitInDoubt = false
	l.claimsInDoubt = nil
	l.restorePositions(nothingQueued())
}

// stillClaimed reports false in a new era even if the claim has survived, because the job's saved progress may have been lost.
func (j *job) stillClaimed(tx *store.Tx) (bool, error) {
	claimed, err := task.StillClaimed(tx, j.record)
	if err != nil {
		return false, err
	}
	return claimed && tx.Era() == j.lease.Era, nil
}
