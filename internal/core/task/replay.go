package task

import (
	"context"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Replay retries the dead and expired tasks that a filter picks. It leaves out those of deleted targets, and those that their owners
// find needless. It also makes the tasks that owners have counted as expired without making them.
func (s *Service) Replay(ctx context.Context, caller Caller, request wire.Bulk) (wire.BulkResult, error) {
	f, err := checkBulkFilter(caller, request.Filter, wire.Dead, wire.Expired)
	if err != nil {
		return wire.BulkResult{}, err
	}
	return s.reviseWithUnmade(ctx, caller, request, f, actionReplay, change{action: actionRetry, apply: retry})
}

// replayUnmade has each Replayer replay or dismiss its work that the filter picks, and returns how many tasks that was.
func (s *Service) replayUnmade(ctx context.Context, caller Caller, f filter, wanted Unmade) (int, error) {
	wanted.Name = f.owner.Name
	wanted.From = f.From
	err := s.db.Read(ctx, func(tx *store.Tx) error {
		targets, err := s.targets.Current(tx)
		if err != nil {
			return err
		}
		wanted.To = min(f.To, tx.Now()+1)
		wanted.Targets, err = f.targetIDs(targets)
		return err
	})
	if err != nil {
		return 0, err
	}
	total := 0
	for kind, owner := range s.owners {
		replayer, ok := owner.(Replayer)
		namesOtherKind := f.owner.Name != "" && f.owner.Kind != kind
		if !ok || namesOtherKind {
			continue
		}
		tasks, err := replayer.ReplayUnmade(ctx, caller.Actor, wanted)
		total += tasks
		if err != nil {
			return total, err
		}
	}
	return total, nil
}

// replayPicks returns a function that reports whether a replay with this filter picks a task.
func (f *filter) replayPicks(targets *target.Targets) func(*Record) bool {
	return func(r *Record) bool {
		t := targets.ByID(r.Target)
		return t != nil && !t.Deleted && f.matches(r, t)
	}
}

// splitNeedless divides a replay's tasks into those to retry, and those that their owners find needless.
func (s *Service) splitNeedless(tx *store.Tx, seqs []int64, picked func(*Record) bool) (wanted, needless []int64, err error) {
	ownedSeqs, err := store.Column[int64](tx, `SELECT seq FROM tasks WHERE seq {in $1} AND owner <> 0`, seqs)
	if err != nil {
		return nil, nil, err
	}
	if len(ownedSeqs) == 0 {
		return seqs, nil, nil
	}
	owned, err := LoadWithoutData(tx, ownedSeqs)
	if err != nil {
		return nil, nil, err
	}
	isNeedless := map[int64]bool{}
	for kind, owner := range s.owners {
		sifter, ok := owner.(ReplayFilter)
		if !ok {
			continue
		}
		found, err := sifter.Needless(tx, ownedByKind(kind, owned), picked)
		if err != nil {
			return nil, nil, err
		}
		for _, seq := range found {
			isNeedless[seq] = true
		}
	}
	wanted = make([]int64, 0, len(seqs))
	for _, seq := range seqs {
		if isNeedless[seq] {
			needless = append(needless, seq)
		} else {
			wanted = append(wanted, seq)
		}
	}
	return wanted, needless, nil
}

// excuseNeedless tells each Excuser which of its tasks a replay has left out.
func (s *Service) excuseNeedless(tx *store.Tx, f *filter, seqs []int64) error {
	if len(seqs) == 0 {
		return nil
	}
	j, err := s.Begin(tx)
	if err != nil {
		return err
	}
	needless, err := LoadWithoutData(tx, seqs)
	if err != nil {
		return err
	}
	for kind, owner := range s.owners {
		excuser, ok := owner.(Excuser)
		if !ok {
			continue
		}
		if err := excuser.ExcuseNeedless(j, ownedByKind(kind, needless), f.replayPicks(j.targets)); err != nil {
			return err
		}
	}
	return nil
}

func ownedByKind(kind wire.Kind, records []*Record) []*Record {
	return slices.DeleteFunc(slices.Clone(records), func(r *Record) bool { return r.OwnerKind != kind })
}
