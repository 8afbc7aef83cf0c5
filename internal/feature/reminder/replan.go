package reminder

import (
	"context"
	"errors"
	"fmt"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// replanChunk is small enough that a claim which waits for one chunk is not noticeably late.
	replanChunk   = 50
	failuresNamed = 10
)

// Replan plans a policy's open reminders by the policy, its calendar and their contacts as they are now. It commits chunk by chunk,
// and passes over what would not change, so a request that was cut short can be made again.
func (s *Service) Replan(ctx context.Context, actor audit.Actor, name string, dryRun bool) (total wire.ReplanResult, err error) {
	for after, more := task.First, true; more && err == nil; {
		var done wire.ReplanResult
		var rows []*reminder
		err = s.write(ctx, store.Ordinary, actor, func(w *work) error {
			p, err := w.namedPolicy(name)
			if err != nil {
				return err
			}
			if after == task.First && !dryRun {
				audit.Record(w.tx, actor, audit.Entry{Action: "replan", Kind: string(wire.KindPolicy), Name: name, Version: p.Version})
			}
			if rows, err = loadReminders(w.tx, inDueOrder+` {for update}`, p.ID, string(wire.ReminderOpen), after.At, after.Seq, task.Last.At, replanChunk); err == nil {
				done, err = w.applyPolicy(p, rows, dryRun)
			}
			return err
		})
		if more = len(rows) == replanChunk; more {
			after = task.Position{At: rows[replanChunk-1].dueAt, Seq: rows[replanChunk-1].seq}
		}
		total.Replanned, total.Unchanged, total.Failed = total.Replanned+done.Replanned, total.Unchanged+done.Unchanged, total.Failed+done.Failed
		total.Resent += done.Resent
		total.Failures = append(total.Failures, done.Failures[:min(len(done.Failures), failuresNamed-len(total.Failures))]...)
	}
	return total, err
}

func (w *work) namedPolicy(name string) (*policy, error) {
	policies, err := w.allPolicies()
	if err != nil {
		return nil, err
	}
	if p := policies.In(w.actor.Namespace)[name]; p != nil && !p.Deleted {
		return p, nil
	}
	return nil, catalog.Missing(catalog.Key{Kind: wire.KindPolicy, Name: name})
}

func (w *work) applyPolicy(p *policy, rows []*reminder, dryRun bool) (done wire.ReplanResult, err error) {
	var names []string
	for _, r := range rows {
		names = r.definedNames(names)
	}
	known, err := findContacts(w.tx, p.Namespace, names)
	if err != nil {
		return done, err
	}
	var replans []replanning
	for _, r := range rows {
		next, err := w.planFor(p, r.dueAt, &r.content, known)
		switch _, refused := errors.AsType[*wire.Problem](err); {
		case refused:
			done.Failed, done.Failures = done.Failed+1, append(done.Failures, fmt.Sprintf("%s: %s", problem.Quote(r.id), err))
		case err != nil:
			return done, err
		case next.shape == r.shape:
			done.Unchanged++
		default:
			replans = append(replans, replanning{reminder: r, next: next})
		}
	}
	if dryRun {
		_, err = w.beginPlans(replans)
	} else {
		err = w.replan(replans)
	}
	done.Replanned = len(replans)
	for _, r := range replans {
		done.Resent += len(r.unheard)
	}
	return done, err
}
