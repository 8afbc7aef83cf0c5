package task

import (
	"context"
	"net/http"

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

// Replay retries the dead and expired tasks that a filter picks. Those of deleted targets are left as they are.
func (s *Service) Replay(ctx context.Context, caller Caller, request wire.Bulk) (wire.BulkResult, error) {
	return s.bulk(ctx, caller, request, []wire.State{wire.Dead, wire.Expired}, retry, "replay")
}

// CancelAll cancels the scheduled tasks that a filter picks.
func (s *Service) CancelAll(ctx context.Context, caller Caller, request wire.Bulk) (wire.BulkResult, error) {
	return s.bulk(ctx, caller, request, []wire.State{wire.Scheduled}, cancel(caller.Name), "cancel")
}

// bulk commits chunk by chunk. A task that has been changed no longer matches,
// so a request that was cut short goes on where it stopped when it is made again.
func (s *Service) bulk(ctx context.Context, caller Caller, request wire.Bulk, states []wire.State, c change, action string) (result wire.BulkResult, err error) {
	if given := request.Filter; len(given.State)+len(given.Label) == 0 && given.Target+given.Schedule+given.Policy == "" && given.From == "" && given.To == "" {
		return result, problem.New(http.StatusUnprocessableEntity, "a filter is required; give state, target, schedule, policy, label, from or to")
	}
	f, err := checkFilter(caller.Namespace, request.Filter, states)
	if err != nil {
		return result, err
	}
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
		err := s.db.Read(ctx, func(tx *store.Tx) error {
			targets, err := s.targets.Current(tx)
			if err == nil {
				found, err = f.search(tx, targets, after, size)
			}
			return err
		})
		if err != nil || len(found) == 0 {
			return err
		}
		if err := fn(seqsAt(found)); err != nil {
			return err
		}
		after = found[len(found)-1]
	}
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
