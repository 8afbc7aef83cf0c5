package task

import (
	"context"
	"net/http"
	"slices"

	"github.com/duly-scheduler/duly/internal/audit"
	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// bulkChunk is small enough that a claim which waits for one chunk is not noticeably late.
	bulkChunk  = 100
	countChunk = 5000
)

// Replay retries the dead and expired tasks that a filter picks. Those of deleted targets, and those that their owners find needless, are left as they are.
// It also makes those that owners have counted as expired without making them.
func (s *Service) Replay(ctx context.Context, caller Caller, request wire.Bulk) (wire.BulkResult, error) {
	f, err := checkBulk(caller.Namespace, request.Filter, wire.Dead, wire.Expired)
	if err != nil {
		return wire.BulkResult{}, err
	}
	result, err := s.bulk(ctx, caller, request, f, retry, "replay")
	if err != nil || !f.wants(wire.Expired) || len(f.labels) > 0 {
		return result, err
	}
	made, err := s.replayUnmade(ctx, caller, f, request.DryRun)
	result.Matched += made
	return result, err
}

func (s *Service) replayUnmade(ctx context.Context, caller Caller, f filter, dryRun bool) (tasks int, err error) {
	wanted := Unmade{Name: f.owner.Name, From: f.from, DryRun: dryRun}
	err = s.db.Read(ctx, func(tx *store.Tx) error {
		targets, err := s.targets.Current(tx)
		if wanted.To = min(f.to, tx.Now()+1); err == nil {
			wanted.Targets, err = targetIDs(targets, f.namespace, f.targetName)
		}
		return err
	})
	for kind, owner := range s.owners {
		if replayer, ok := owner.(Replayer); ok && err == nil && (f.owner.Name == "" || f.owner.Kind == kind) {
			var made int
			made, err = replayer.ReplayUnmade(ctx, caller.Actor, wanted)
			tasks += made
		}
	}
	return tasks, err
}

// CancelAll cancels the scheduled tasks that a filter picks.
func (s *Service) CancelAll(ctx context.Context, caller Caller, request wire.Bulk) (wire.BulkResult, error) {
	f, err := checkBulk(caller.Namespace, request.Filter, wire.Scheduled)
	if err != nil {
		return wire.BulkResult{}, err
	}
	return s.bulk(ctx, caller, request, f, cancel(caller.Name), "cancel")
}

func checkBulk(namespace string, given wire.Filter, states ...wire.State) (filter, error) {
	if len(given.State)+len(given.Label) == 0 && given.Target+given.Schedule+given.Policy+given.Scan == "" && given.From == "" && given.To == "" {
		return filter{}, problem.New(http.StatusUnprocessableEntity, "a filter is required; give state, target, schedule, policy, scan, label, from or to")
	}
	return checkFilter(namespace, given, states)
}

// bulk commits chunk by chunk. A task that has been changed no longer matches,
// so a request that was cut short goes on where it stopped when it is made again.
func (s *Service) bulk(ctx context.Context, caller Caller, request wire.Bulk, f filter, c change, action string) (result wire.BulkResult, err error) {
	if request.DryRun {
		err = s.eachChunk(ctx, &f, countChunk, func(seqs []int64) error {
			result.Matched += len(seqs)
			return nil
		})
		return result, err
	}
	if f.wants(wire.Scheduled) {
		f.states = []wire.State{wire.Scheduled, wire.Running} // to tell the caller of those that got away
	}
	asked, err := wire.Marshal(request.Filter)
	if err != nil {
		return result, err
	}
	err = s.eachChunk(ctx, &f, bulkChunk, func(seqs []int64) error {
		var done wire.BulkResult
		err := s.db.Write(ctx, func(tx *store.Tx) (err error) {
			if done, err = s.reviseChunk(tx, caller, &f, seqs, c); result.Matched == 0 && done.Matched > 0 {
				audit.Record(tx, caller.Actor, wire.AuditEntry{Action: action, Kind: "Task", Detail: string(asked)})
			}
			return err
		})
		result.Matched, result.Running = result.Matched+done.Matched, result.Running+done.Running
		return err
	})
	return result, err
}

func (s *Service) eachChunk(ctx context.Context, f *filter, size int, fn func(seqs []int64) error) error {
	for after := First; ; {
		var found []Position
		var seqs []int64
		err := s.db.Read(ctx, func(tx *store.Tx) error {
			targets, err := s.targets.Current(tx)
			if err == nil {
				found, err = f.search(tx, targets, after, size)
			}
			if seqs = seqsAt(found); err == nil && !f.wants(wire.Scheduled) {
				seqs, err = s.sift(tx, seqs, func(r *Record) bool {
					t := targets.ByID(r.Target)
					return t != nil && !t.Deleted && f.matches(r, t)
				})
			}
			return err
		})
		if err != nil || len(found) == 0 {
			return err
		}
		if err := fn(seqs); err != nil {
			return err
		}
		after = found[len(found)-1]
	}
}

// sift takes out of a replay's tasks those that their owners find needless.
func (s *Service) sift(tx *store.Tx, seqs []int64, picked func(*Record) bool) ([]int64, error) {
	ownedSeqs, err := store.Column[int64](tx, `SELECT seq FROM tasks WHERE seq = ANY($1) AND owner <> 0`, seqs)
	if err != nil || len(ownedSeqs) == 0 {
		return seqs, err
	}
	owned, err := Standing(tx, ownedSeqs)
	for kind, owner := range s.owners {
		if sifter, ok := owner.(Sifter); ok && err == nil {
			var needless []int64
			needless, err = sifter.Needless(tx, slices.DeleteFunc(slices.Clone(owned), func(r *Record) bool { return r.ownerKind() != kind }), picked)
			seqs = slices.DeleteFunc(seqs, func(seq int64) bool { return slices.Contains(needless, seq) })
		}
	}
	return seqs, err
}

func (s *Service) reviseChunk(tx *store.Tx, caller Caller, f *filter, seqs []int64, c change) (done wire.BulkResult, err error) {
	j, err := s.Begin(tx)
	if err == nil {
		err = j.lockOwners(seqs)
	}
	if err != nil {
		return done, err
	}
	records, err := j.lock(withoutData, seqs, false)
	for i := 0; i < len(records) && err == nil; i++ {
		switch r, t := records[i], j.Target(records[i].Target); {
		case !f.matches(r, t) || t.Deleted:
		case r.State() == wire.Running:
			done.Running++
		default:
			done.Matched++
			err = j.revise(r, caller.Name, c)
		}
	}
	return done, problem.Join(err, j.Write())
}
