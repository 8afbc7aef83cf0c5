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

// errNewEra fails a turn that was prepared without knowing that the store may have lost commits.
var errNewEra = errors.New("the store has restarted, failed over or been restored")

// claimKey tells a claim from the others of its lease, even where a task's number has been given out twice.
type claimKey struct {
	seq, attempts, version int64
	deliveryID             [16]byte
}

func keyOf(r *task.Record) claimKey { return claimKey{r.Seq, r.Attempts, r.Version, r.DeliveryID} }

// reconcile compares the lane's jobs with the store, in its first turn of an era and before it claims anything there.
// Where nothing was lost, it changes nothing.
func (l *lane) reconcile(v *visit, t *turn) error {
	held, err := t.heldInStore(v)
	if err != nil {
		return err
	}
	forgotten := map[claimKey]*task.Record{}
	for _, r := range held {
		forgotten[keyOf(r)] = r
	}
	// A job whose claim was lost must not settle the next claim of its task, which would look the same.
	for _, j := range l.jobsUnder(t.lease.ID) {
		key := keyOf(j.record)
		j.void = forgotten[key] == nil
		delete(forgotten, key)
	}
	// The lane never started these, so they go back as strays do.
	for _, c := range l.unanswered {
		delete(forgotten, keyOf(c.Record))
	}
	// The rest were settled in commits that are lost, perhaps together with their marks.
	var settlements []task.Settlement
	for _, r := range forgotten {
		r.Sending = true
		outcome := target.Outcome{Kind: wire.OutcomeUnknown, Detail: i18n.TODO("the store lost its outcome in a failover or a restore")}
		step := orphaned(&v.target.Policy, r, l.Member.Name, outcome, v.tx.Now())
		settlements = append(settlements, task.Settlement{Record: r, Step: step})
	}
	l.logOnCommit(v.tx, v.journal, settlements)
	return v.settle(settlements)
}

// jobsUnder returns the jobs of a lease that are not known to be void.
func (l *lane) jobsUnder(lease int64) []*job {
	l.mu.Lock()
	defer l.mu.Unlock()
	jobs := slices.Collect(maps.Keys(l.jobs))
	return slices.DeleteFunc(jobs, func(j *job) bool { return j.void || j.lease.ID != lease })
}

// endWithoutTarget ends a turn that found no target under the lane's id. If it had one, that was lost with its tasks.
func (l *lane) endWithoutTarget(t *turn) {
	l.closeRoute()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.giveBack(len(l.ready))
	for j := range l.jobs {
		j.void, j.counted = true, true
	}
	for _, j := range l.done {
		l.forget(j)
	}
	l.done, l.grant, l.halts = nil, grant{}, 0
	l.era, l.uncertain, l.unanswered = t.era, false, nil
	l.takeBack(nothingQueued())
}

// stillClaimed fails in a new era even if the claim has survived: the progress that the job has saved may not have.
func (j *job) stillClaimed(tx *store.Tx) (bool, error) {
	held, err := task.StillClaimed(tx, j.record)
	return held && tx.Era() == j.lease.Era, err
}
