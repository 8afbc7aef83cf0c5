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
	f, err := checkBulkFilter(caller, request.Filter, wire.Unconfirmed)
	if err != nil {
		return wire.BulkResult{}, err
	}
	return s.reviseAll(ctx, caller, bulkChange{
		request: request,
		dryRun:  request.DryRun,
		filter:  f,
		action:  actionResolve,
		reopens: request.As == wire.AsRetry,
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
func (s *Service) resolution(ctx context.Context, actor i18n.Text, verdict wire.Verdict, seqs []int64) (c change, err error) {
	var followUps map[revision][]target.FollowUp
	if verdict == wire.AsDelivered {
		followUps, err = s.evaluateFollowUps(ctx, seqs)
		if err != nil {
			return change{}, err
		}
	}
	apply := func(j *Journal, r *Record) (i18n.Text, error) {
		if r.End != wire.Unconfirmed {
			return i18n.Text{}, j.wrongState(r, i18n.Say("call|resolve"))
		}
		if verdict == wire.AsRetry {
			return r.reopen(j.tx.Now()), nil
		}
		next, evaluated := followUps[revision{r.Seq, r.Version}]
		if verdict == wire.AsDelivered && !evaluated {
			return i18n.Text{}, errChangedMeanwhile
		}
		state := wire.State(verdict)
		reason := i18n.Say("resolved as %s by %s", i18n.Value(state), actor)
		j.advance(r, Step{Ending: Ending{End: state, Reason: reason}, FollowUps: next})
		return reason, nil
	}
	return change{action: actionResolve, apply: apply}, nil
}

// revision is a task at one of its versions.
type revision struct{ seq, version int64 }

// evaluateFollowUps runs before the write, so that a slow expression delays nobody else.
func (s *Service) evaluateFollowUps(ctx context.Context, seqs []int64) (map[revision][]target.FollowUp, error) {
	var records []*Record
	var targets *target.Targets
	err := s.db.Read(ctx, func(tx *store.Tx) (err error) {
		targets, err = s.targets.Current(tx)
		if err != nil {
			return err
		}
		records, err = load(tx, withData, seqs)
		return err
	})
	if err != nil {
		return nil, err
	}
	followUps := make(map[revision][]target.FollowUp, len(records))
	now := time.UnixMilli(s.db.Now())
	for _, r := range records {
		followUps[revision{r.Seq, r.Version}] = targets.ByID(r.Target).FollowUps(r.Delivery(), nil, now)
	}
	return followUps, nil
}
