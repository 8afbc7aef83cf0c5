package reminder

import (
	"context"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// replanChunk is small enough that a claim which waits for one chunk is not noticeably late.
	replanChunk = 50
	// failuresNamed is how many failures a result describes. The rest are only counted.
	failuresNamed = 10
)

// Replan plans a policy's open reminders by the policy, its calendar and their contacts as they are now.
// It commits chunk by chunk, and skips what would not change, so a request that was cut short can be made again.
func (s *Service) Replan(ctx context.Context, actor audit.Actor, name string, dryRun bool) (wire.ReplanResult, error) {
	var total wire.ReplanResult
	after := task.First
	for {
		var done wire.ReplanResult
		var rows []*reminder
		err := s.write(ctx, store.Ordinary, actor, func(w *work) error {
			p, err := w.namedPolicy(name)
			if err != nil {
				return err
			}
			if after == task.First && !dryRun {
				audit.Record(w.tx, actor, audit.Entry{Action: "replan", Kind: string(wire.KindPolicy), Name: name, Version: p.Version})
			}
			rows, err = loadReminders(w.tx, inDueOrder+` {for update}`,
				p.ID, string(wire.ReminderOpen), after.At, after.Seq, task.Last.At, replanChunk)
			if err != nil {
				return err
			}
			done, err = w.applyPolicy(p, rows, dryRun)
			return err
		})
		if err != nil {
			return total, err
		}
		addReplanResult(&total, done)
		if len(rows) < replanChunk {
			return total, nil
		}
		last := rows[len(rows)-1]
		after = task.Position{At: last.dueAt, Seq: last.seq}
	}
}

func addReplanResult(total *wire.ReplanResult, done wire.ReplanResult) {
	total.Replanned += done.Replanned
	total.Unchanged += done.Unchanged
	total.Failed += done.Failed
	total.Resent += done.Resent
	total.Failures = append(total.Failures, done.Failures...)
	if len(total.Failures) > failuresNamed {
		total.Failures = total.Failures[:failuresNamed]
	}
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

// applyPolicy plans locked reminders by a policy. One that cannot be planned keeps its steps, and is counted as failed.
func (w *work) applyPolicy(p *policy, rows []*reminder, dryRun bool) (wire.ReplanResult, error) {
	var done wire.ReplanResult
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
		switch {
		case isRefusal(err):
			done.Failed++
			done.Failures = append(done.Failures, i18n.Reader(w.tx.Context()).Say("%s: %s", problem.Quote(r.id), err))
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
	if err != nil {
		return done, err
	}
	done.Replanned = len(replans)
	for _, r := range replans {
		done.Resent += len(r.unheard)
	}
	return done, nil
}
