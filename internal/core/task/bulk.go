package task

import (
	"context"
	"net/http"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// bulkChunk is small enough that a claim which waits for one chunk is not noticeably late.
	bulkChunk = 100
	// dryRunChunk can be larger, since a dry run locks nothing.
	dryRunChunk = 5000
)

// CancelAll cancels the scheduled tasks that a filter picks. It takes dead and expired ones only if the filter names those states.
func (s *Service) CancelAll(ctx context.Context, caller Caller, request wire.Bulk) (wire.BulkResult, error) {
	f, err := checkBulkFilter(caller, request.Filter, wire.Scheduled, wire.Dead, wire.Expired)
	if err != nil {
		return wire.BulkResult{}, err
	}
	if len(request.State) == 0 {
		f.states = []wire.State{wire.Scheduled}
	}
	return s.reviseWithUnmade(ctx, caller, request, f, actionCancel, cancellation(caller.Label(), ClosedForGood))
}

// checkBulkFilter refuses an empty filter, which would pick every task.
func checkBulkFilter(caller Caller, given wire.Filter, states ...wire.State) (filter, error) {
	hasList := len(given.State) > 0 || len(given.Label) > 0
	namesOwner := slices.ContainsFunc(wire.OwnerKinds(), func(kind wire.Kind) bool { return *given.NameOf(kind) != "" })
	hasName := namesOwner || given.Target != "" || given.Import != ""
	hasTime := given.From != "" || given.To != ""
	if !hasList && !hasName && !hasTime {
		return filter{}, problem.New(http.StatusUnprocessableEntity,
			"a filter is required; give state, target, schedule, policy, scan, import, label, from or to")
	}
	return checkFilter(caller.Namespace, caller.Scope, given, states)
}

// reviseWithUnmade changes the tasks that a filter picks, and then the work that owners counted as expired without making tasks.
func (s *Service) reviseWithUnmade(
	ctx context.Context, caller Caller, request wire.Bulk, f filter, action string, c change,
) (wire.BulkResult, error) {
	replaying := action == actionReplay
	result, err := s.reviseAll(ctx, caller, bulkChange{
		request: request.Filter,
		dryRun:  request.DryRun,
		filter:  f,
		action:  action,
		reopens: replaying,
		prepare: func([]int64) (change, error) { return c, nil },
	})
	if err != nil {
		return result, err
	}
	// Work without tasks has no labels, and belongs to no import.
	picksUnmade := f.wants(wire.Expired) && len(f.labels) == 0 && f.importName == ""
	if !picksUnmade {
		return result, nil
	}
	unmade, err := s.replayUnmade(ctx, caller, f, Unmade{DryRun: request.DryRun, Dismiss: !replaying})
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
	// reopens says that the change opens tasks again, so it must leave out those whose targets have been deleted.
	reopens bool
	// prepare returns the change for a chunk. It is called outside any transaction.
	prepare func(seqs []int64) (change, error)
}

// reviseAll commits chunk by chunk. A task that has been changed no longer matches the filter,
// so a request that was cut short continues where it stopped when it is made again.
func (s *Service) reviseAll(ctx context.Context, caller Caller, b bulkChange) (wire.BulkResult, error) {
	if b.dryRun {
		return s.countAll(ctx, b)
	}
	if b.filter.wants(wire.Scheduled) {
		// Running tasks are not changed, but the caller is told how many there were.
		b.filter.states = append(b.filter.states, wire.Running)
	}
	request, err := wire.Marshal(b.request)
	if err != nil {
		return wire.BulkResult{}, err
	}
	// The console reads the JSON in this detail.
	entry := audit.Entry{Action: b.action, Kind: "Task", Detail: i18n.Verbatim(string(request))}

	var total wire.BulkResult
	err = s.eachChunk(ctx, &b.filter, bulkChunk, b.action == actionReplay, func(seqs, needless []int64) error {
		c, err := b.prepare(seqs)
		if err != nil {
			return err
		}
		var done wire.BulkResult
		err = s.db.Write(ctx, func(tx *store.Tx) (err error) {
			if err := s.excuseNeedless(tx, &b.filter, needless); err != nil {
				return err
			}
			done, err = s.reviseChunk(tx, caller, &b, seqs, c)
			if err != nil {
				return err
			}
			// The request is logged once, with the first chunk that changes something.
			if total.Matched == 0 && done.Matched > 0 {
				audit.Record(tx, caller.Actor, entry)
			}
			return nil
		})
		if err != nil {
			return err
		}
		total.Matched += done.Matched
		total.Running += done.Running
		total.Needless += len(needless)
		return nil
	})
	return total, err
}

// countAll is reviseAll for a dry run.
func (s *Service) countAll(ctx context.Context, b bulkChange) (wire.BulkResult, error) {
	var total wire.BulkResult
	err := s.eachChunk(ctx, &b.filter, dryRunChunk, b.action == actionReplay, func(seqs, needless []int64) error {
		total.Matched += len(seqs)
		total.Needless += len(needless)
		return nil
	})
	return total, err
}

// eachChunk calls fn, outside any transaction, with each chunk of the tasks that a filter picks.
// In a replay, the tasks that their owners find needless are given apart.
func (s *Service) eachChunk(ctx context.Context, f *filter, size int, replaying bool, fn func(seqs, needless []int64) error) error {
	after := First
	for {
		var found []Position
		var seqs, needless []int64
		err := s.db.Read(ctx, func(tx *store.Tx) error {
			targets, err := s.targets.Current(tx)
			if err != nil {
				return err
			}
			found, err = f.search(tx, targets, after, size)
			if err != nil {
				return err
			}
			seqs = seqsAt(found)
			if replaying {
				seqs, needless, err = s.splitNeedless(tx, seqs, f.replayPicks(targets))
			}
			return err
		})
		if err != nil || len(found) == 0 {
			return err
		}
		if err := fn(seqs, needless); err != nil {
			return err
		}
		after = found[len(found)-1]
	}
}

func (s *Service) reviseChunk(tx *store.Tx, caller Caller, b *bulkChange, seqs []int64, c change) (wire.BulkResult, error) {
	j, records, err := s.beginWithLocked(tx, seqs)
	if err != nil {
		return wire.BulkResult{}, err
	}
	var done wire.BulkResult
	for _, r := range records {
		t := j.Target(r.Target)
		if !b.filter.matches(r, t) || (b.reopens && t.Deleted) {
			continue
		}
		if r.State() == wire.Running {
			done.Running++
			continue
		}
		if err := j.revise(r, caller.Signature(), c); err != nil {
			return wire.BulkResult{}, err
		}
		done.Matched++
	}
	return done, j.Write()
}

// beginWithLocked starts a journal, locks the owners of some tasks and then the tasks, and returns those without their payloads.
func (s *Service) beginWithLocked(tx *store.Tx, seqs []int64) (*Journal, []*Record, error) {
	j, err := s.Begin(tx)
	if err != nil {
		return nil, nil, err
	}
	if err := j.lockOwners(seqs); err != nil {
		return nil, nil, err
	}
	records, err := j.lock(withoutData, seqs, false)
	return j, records, err
}
