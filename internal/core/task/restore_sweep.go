package task

import (
	"context"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Doubt counts a target's open tasks that may have been sent before the restore.
type Doubt struct {
	Namespace string `json:"namespace"`
	Target    string `json:"target"`
	Tasks     int    `json:"tasks"`
}

// CountDoubts returns a Doubt for each target that cannot bear a repeat, and was not paused in the backup.
func (s *Service) CountDoubts(ctx context.Context) (doubts []Doubt, err error) {
	targets, err := s.doubtedTargets(ctx)
	if err != nil {
		return nil, err
	}
	err = s.db.Read(ctx, func(tx *store.Tx) error {
		doubts = nil
		for _, t := range targets {
			doubt := Doubt{Namespace: t.Namespace, Target: t.Name}
			_, err := tx.Get(`SELECT count(*) FROM queue WHERE target = $1 AND due_at <= $2`,
				store.Args{t.ID, s.restore.Load().at}, &doubt.Tasks)
			if err != nil {
				return err
			}
			doubts = append(doubts, doubt)
		}
		return nil
	})
	return doubts, err
}

func (s *Service) doubtedTargets(ctx context.Context) (doubted []*target.Target, err error) {
	last := s.restore.Load()
	if last.at == 0 {
		return nil, nil
	}
	var targets *target.Targets
	err = s.db.Read(ctx, func(tx *store.Tx) (err error) {
		targets, err = s.targets.Current(tx)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, id := range slices.Sorted(slices.Values(targets.IDs())) {
		t := targets.ByID(id)
		if !t.Deleted && !last.paused[id] && cannotBearRepeat(t) {
			doubted = append(doubted, t)
		}
	}
	return doubted, nil
}

// EndDoubted ends the waiting tasks that DoubtedByRestore picks.
// A claim would end them too, but only at the target's rate, and not while the target is paused.
func (s *Service) EndDoubted(ctx context.Context) error {
	targets, err := s.doubtedTargets(ctx)
	if err != nil {
		return err
	}
	for _, t := range targets {
		f := filter{
			namespace:  t.Namespace,
			targetName: t.Name,
			states:     []wire.State{wire.Scheduled},
			Window:     ledger.Window{From: ledger.AllTime.From, To: s.restore.Load().at + 1},
		}
		err := s.eachChunk(ctx, &f, bulkChunk, false, func(seqs, _ []int64) error {
			return s.db.Write(ctx, func(tx *store.Tx) error { return s.endDoubtedChunk(tx, seqs) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) endDoubtedChunk(tx *store.Tx, seqs []int64) error {
	j, records, err := s.beginWithLocked(tx, seqs)
	if err != nil {
		return err
	}
	var settlements []Settlement
	for _, r := range records {
		isMember := r.Held() && r.Terms.Leader != "" // a member of a batch ends as its leader does
		if r.State() == wire.Scheduled && !isMember && j.restore.inDoubt(r, j.Target(r.Target)) {
			settlements = append(settlements, Settlement{Record: r, Step: j.restore.unconfirmed(tx.Now())})
		}
	}
	if err := j.Settle(settlements); err != nil {
		return err
	}
	return j.Write()
}
