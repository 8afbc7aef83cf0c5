package task

import (
	"context"
	"net/http"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// bulkChunk is small enough that a claim which waits for one chunk is not noticeably late.
	bulkChunk  = 100
	countChunk = 5000

	replayAction = "replay"
)

// Replay retries the dead and expired tasks that a filter picks. Those of deleted targets, and those that their owners find needless, are left as they are.
// It also makes those that owners have counted as expired without making them.
func (s *Service) Replay(ctx context.Context, caller Caller, request wire.Bulk) (wire.BulkResult, error) {
	f, err := checkBulk(caller, request.Filter, wire.Dead, wire.Expired)
	if err != nil {
		return wire.BulkResult{}, err
	}
	return s.bulk(ctx, caller, request, f, retry, replayAction)
}

func (s *Service) replayUnmade(ctx context.Context, caller Caller, f filter, wanted Unmade) (tasks int, err error) {
	wanted.Name, wanted.From = f.owner.Name, f.From
	err = s.db.Read(ctx, func(tx *store.Tx) error {
		targets, err := s.targets.Current(tx)
		if wanted.To = min(f.To, tx.Now()+1); err == nil {
			wanted.Targets, err = f.targetIDs(targets)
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

// CancelAll cancels the scheduled tasks that a filter picks. It takes dead and expired ones only if the filter names those states.
func (s *Service) CancelAll(ctx context.Context, caller Caller, request wire.Bulk) (wire.BulkResult, error) {
	f, err := checkBulk(caller, request.Filter, wire.Scheduled, wire.Dead, wire.Expired)
	if err != nil {
		return wire.BulkResult{}, err
	}
	if len(request.State) == 0 {
		f.states = []wire.State{wire.Scheduled}
	}
	return s.bulk(ctx, caller, request, f, cancel(caller.Label(), ClosedForGood), "cancel")
}

func checkBulk(caller Caller, given wire.Filter, states ...wire.State) (filter, error) {
	if len(given.State)+len(given.Label) == 0 && given.Target+given.Schedule+given.Policy+given.Scan+given.Import == "" && given.From == "" && given.To == "" {
		return filter{}, problem.New(http.StatusUnprocessableEntity, "a filter is required; give state, target, schedule, policy, scan, import, label, from or to")
	}
	return checkFilter(caller.Namespace, caller.Scope, given, states)
}

// bulk changes the tasks that a filter picks, and then the work that was counted as expired without any.
func (s *Service) bulk(ctx context.Context, caller Caller, request wire.Bulk, f filter, c change, action string) (wire.BulkResult, error) {
	result, err := s.reviseAll(ctx, caller, bulkChange{
		request: request.Filter, dryRun: request.DryRun, filter: f, action: action, reopens: action == replayAction,
		prepare: func([]int64) (change, error) { return c, nil },
	})
	if err != nil || !f.wants(wire.Expired) || len(f.labels) > 0 || f.importName != "" {
		return result, err
	}
	unmade, err := s.replayUnmade(ctx, caller, f, Unmade{DryRun: request.DryRun, Dismiss: action != replayAction})
	result.Matched += unmade
	return result, err
}

// bulkChange is one change to all the tasks that a filter picks.
type bulkChange struct {
	// request is what the audit log keeps.
	request any
	dryRun  bool
	filter  filter
	action  string
	// reopens says that the change opens tasks again, which one whose target has been deleted cannot be.
	reopens bool
	// prepare returns the change for a chunk, outside any transaction.
	prepare func(seqs []int64) (change, error)
}

// reviseAll commits chunk by chunk. A task that has been changed no longer matches,
// so a request that was cut short goes on where it stopped when it is made again.
func (s *Service) reviseAll(ctx context.Context, caller Caller, b bulkChange) (result wire.BulkResult, err error) {
	f, replaying := b.filter, b.action == replayAction
	if b.dryRun {
		err = s.eachChunk(ctx, &f, countChunk, replaying, func(seqs, needless []int64) error {
			result.Matched, result.Needless = result.Matched+len(seqs), result.Needless+len(needless)
			return nil
		})
		return result, err
	}
	if f.wants(wire.Scheduled) {
		f.states = append(f.states, wire.Running) // to tell the caller of those that got away
	}
	asked, err := wire.Marshal(b.request)
	if err != nil {
		return result, err
	}
	err = s.eachChunk(ctx, &f, bulkChunk, replaying, func(seqs, needless []int64) error {
		c, err := b.prepare(seqs)
		if err != nil {
			return err
		}
		var done wire.BulkResult
		err = s.db.Write(ctx, func(tx *store.Tx) (err error) {
			if err := s.excuseLeft(tx, &f, needless); err != nil {
				return err
			}
			done, err = s.reviseChunk(tx, caller, &f, seqs, c, b.reopens)
			if result.Matched == 0 && done.Matched > 0 {
				audit.Record(tx, caller.Actor, audit.Entry{Action: b.action, Kind: "Task", Detail: i18n.TODO(string(asked))})
			}
			return err
		})
		result.Matched, result.Running, result.Needless = result.Matched+done.Matched, result.Running+done.Running, result.Needless+len(needless)
		return err
	})
	return result, err
}

func (s *Service) eachChunk(ctx context.Context, f *filter, size int, replaying bool, fn func(seqs, needless []int64) error) error {
	for after := First; ; {
		var found []Position
		var seqs []int64
		err := s.db.Read(ctx, func(tx *store.Tx) error {
			targets, err := s.targets.Current(tx)
			if err == nil {
				found, err = f.search(tx, targets, after, size)
			}
			if seqs = seqsAt(found); err == nil && replaying {
				seqs, err = s.sift(tx, seqs, f.picker(targets.ByID))
			}
			return err
		})
		if err != nil || len(found) == 0 {
			return err
		}
		var needless []int64
		if len(seqs) < len(found) {
			needless = slices.DeleteFunc(seqsAt(found), func(seq int64) bool { return slices.Contains(seqs, seq) })
		}
		if err := fn(seqs, needless); err != nil {
			return err
		}
		after = found[len(found)-1]
	}
}

// picker tells whether a replay with this filter picks a task.
func (f *filter) picker(targetOf func(int64) *target.Target) func(*Record) bool {
	return func(r *Record) bool {
		t := targetOf(r.Target)
		return t != nil && !t.Deleted && f.matches(r, t)
	}
}

// excuseLeft tells the owners of the tasks that a replay has left.
func (s *Service) excuseLeft(tx *store.Tx, f *filter, seqs []int64) error {
	if len(seqs) == 0 {
		return nil
	}
	j, err := s.Begin(tx)
	if err != nil {
		return err
	}
	left, err := Standing(tx, seqs)
	for kind, owner := range s.owners {
		if excuser, ok := owner.(Excuser); ok && err == nil {
			err = excuser.ExcuseLeft(j, ofKind(kind, left), f.picker(j.targets.ByID))
		}
	}
	return err
}

func ofKind(kind wire.Kind, records []*Record) []*Record {
	return slices.DeleteFunc(slices.Clone(records), func(r *Record) bool { return r.OwnerKind != kind })
}

// sift takes out of a replay's tasks those that their owners find needless.
func (s *Service) sift(tx *store.Tx, seqs []int64, picked func(*Record) bool) ([]int64, error) {
	ownedSeqs, err := store.Column[int64](tx, `SELECT seq FROM tasks WHERE seq {in $1} AND owner <> 0`, seqs)
	if err != nil || len(ownedSeqs) == 0 {
		return seqs, err
	}
	owned, err := Standing(tx, ownedSeqs)
	for kind, owner := range s.owners {
		if sifter, ok := owner.(Sifter); ok && err == nil {
			var needless []int64
			needless, err = sifter.Needless(tx, ofKind(kind, owned), picked)
			seqs = slices.DeleteFunc(seqs, func(seq int64) bool { return slices.Contains(needless, seq) })
		}
	}
	return seqs, err
}

func (s *Service) reviseChunk(tx *store.Tx, caller Caller, f *filter, seqs []int64, c change, reopens bool) (done wire.BulkResult, err error) {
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
		case !f.matches(r, t) || (reopens && t.Deleted):
		case r.State() == wire.Running:
			done.Running++
		default:
			done.Matched++
			err = j.revise(r, caller.Signature(), c)
		}
	}
	return done, problem.Join(err, j.Write())
}
