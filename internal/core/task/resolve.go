package task

import (
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const resolveAction = "resolve"

// Resolve settles an unconfirmed task by what someone has found out.
func (s *Service) Resolve(ctx context.Context, call Call, verdict wire.Verdict) (wire.Task, error) {
	if err := checkVerdict(verdict); err != nil {
		return wire.Task{}, err
	}
	if err := CheckID(call.ID); err != nil {
		return wire.Task{}, err
	}
	var seqs []int64
	err := s.db.Read(ctx, func(tx *store.Tx) (err error) {
		seqs, err = seqsOf(tx, call.Namespace, call.ID)
		return err
	})
	if err != nil {
		return wire.Task{}, err
	}
	c, err := s.resolution(ctx, call.Label(), verdict, seqs)
	if err != nil {
		return wire.Task{}, err
	}
	return s.revise(ctx, call, c)
}

// ResolveAll settles the unconfirmed tasks that a filter picks, all in the same way.
func (s *Service) ResolveAll(ctx context.Context, caller Caller, request wire.BulkResolution) (wire.BulkResult, error) {
	if err := checkVerdict(request.As); err != nil {
		return wire.BulkResult{}, err
	}
	f, err := checkBulk(caller, request.Filter, wire.Unconfirmed)
	if err != nil {
		return wire.BulkResult{}, err
	}
	return s.reviseAll(ctx, caller, bulkChange{
		request: request, dryRun: request.DryRun, filter: f, action: resolveAction, reopens: request.As == wire.AsRetry,
		prepare: func(seqs []int64) (change, error) { return s.resolution(ctx, caller.Label(), request.As, seqs) },
	})
}

func checkVerdict(verdict wire.Verdict) error {
	if verdict != wire.AsDelivered && verdict != wire.AsRetry && verdict != wire.AsDead {
		return problem.Field("as", "must be delivered, retry or dead")
	}
	return nil
}

// resolution returns the change that settles these tasks.
func (s *Service) resolution(ctx context.Context, actor string, verdict wire.Verdict, seqs []int64) (c change, err error) {
	var followUps map[revision][]target.FollowUp
	if verdict == wire.AsDelivered {
		followUps, err = s.followUpsOf(ctx, seqs)
	}
	return change{action: resolveAction, apply: func(j *Journal, r *Record) (string, error) {
		if r.End != wire.Unconfirmed {
			return "", j.wrongState(r, resolveAction)
		}
		if verdict == wire.AsRetry {
			return r.reopen(j.tx.Now()), nil
		}
		next, seen := followUps[revision{r.Seq, r.Version}]
		if verdict == wire.AsDelivered && !seen {
			return "", errChangedMeanwhile
		}
		reason := "resolved as " + string(verdict) + " by " + actor
		j.advance(r, Step{Ending: Ending{End: wire.State(verdict), Reason: i18n.TODO(reason)}, FollowUps: next})
		return reason, nil
	}}, err
}

// revision is a task at one of its versions.
type revision struct{ seq, version int64 }

// followUpsOf evaluates expressions before the write, so that a slow one holds up nobody else.
func (s *Service) followUpsOf(ctx context.Context, seqs []int64) (map[revision][]target.FollowUp, error) {
	var records []*Record
	var targets *target.Targets
	err := s.db.Read(ctx, func(tx *store.Tx) (err error) {
		if targets, err = s.targets.Current(tx); err != nil {
			return err
		}
		records, err = load(tx, withData, seqs)
		return err
	})
	if err != nil {
		return nil, err
	}
	followUps := make(map[revision][]target.FollowUp, len(records))
	for _, r := range records {
		followUps[revision{r.Seq, r.Version}] = targets.ByID(r.Target).FollowUps(r.Delivery(), nil, time.UnixMilli(s.db.Now()))
	}
	return followUps, nil
}
