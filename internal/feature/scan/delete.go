package scan

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// cancelChunk is small enough that a claim which waits for one chunk is not noticeably late.
const cancelChunk = 100

// errOnlyChecked rolls back a deletion that nothing stands in the way of.
var errOnlyChecked = errors.New("only checked")

// Delete cancels what a scan has waiting, and then deletes it. It commits chunk by chunk, and the scan's memory with each.
// So a scan that is brought back, or whose deletion was cut short, makes again what was cancelled and nothing else.
func (s *Service) Delete(ctx context.Context, definitions *catalog.Catalog, actor audit.Actor, name string, ifVersion int64, dryRun bool,
) (done wire.ScanLeftovers, err error) {
	key := catalog.Key{Kind: wire.KindScan, Name: name}
	var d *catalog.Definition
	err = definitions.DeleteAfter(ctx, actor, key, ifVersion, func(tx *store.Tx) (err error) {
		if d, err = catalog.FindLive(tx, actor.Namespace, key); err != nil {
			return err
		}
		return errOnlyChecked
	})
	if !errors.Is(err, errOnlyChecked) {
		return done, err
	}
	if dryRun {
		err = s.DB.Read(ctx, func(tx *store.Tx) (err error) {
			done, err = countLeftovers(tx, d)
			return err
		})
		return done, err
	}
	if err := s.stopRuns(ctx, actor, d); err != nil {
		return done, err
	}
	sw := &sweeping{Service: s, Definition: d, actor: actor, after: task.First}
	for more := true; more; {
		var next sweeping
		if err := s.DB.Write(ctx, func(tx *store.Tx) (err error) {
			next = *sw
			more, err = next.cancelChunk(tx)
			return err
		}); err != nil {
			return sw.done, err
		}
		*sw = next
	}
	// What a node has given back meanwhile goes with the scan itself.
	err = definitions.DeleteAfter(ctx, actor, key, ifVersion, func(tx *store.Tx) (err error) {
		rest := sweeping{Service: s, Definition: d, actor: actor, after: task.First, done: sw.done}
		for more := true; more && err == nil; {
			more, err = rest.cancelChunk(tx)
		}
		done = rest.done
		return err
	})
	return done, err
}

// stopRuns cancels the runs that wait. One that is under way would go on making tasks.
func (s *Service) stopRuns(ctx context.Context, actor audit.Actor, d *catalog.Definition) error {
	result, err := s.Tasks.CancelAll(ctx, task.Caller{Actor: actor}, wire.Bulk{Filter: wire.Filter{Target: d.Derived()}})
	if err == nil && result.Running > 0 {
		return runUnderWay(d)
	}
	return err
}

func runUnderWay(d *catalog.Definition) error {
	return problem.Conflict("%s has a run under way; delete it once that has ended, which you see with: duly scan runs %s", d.Key, d.Name)
}

func countLeftovers(tx *store.Tx, d *catalog.Definition) (n wire.ScanLeftovers, err error) {
	var errs [3]error
	n.Tasks, errs[0] = task.CountWaiting(tx, d.Namespace, d.ID)
	n.Reminders, errs[1] = reminder.CountOpen(tx, d.ID)
	_, errs[2] = tx.Get(`SELECT count(*) FROM digest_lines WHERE memory = $1`, store.Args{d.ID}, &n.Lines)
	return n, cmp.Or(errs[:]...)
}

// sweeping is how far the cancelling of a scan's work has got.
type sweeping struct {
	*Service
	*catalog.Definition
	actor audit.Actor
	after task.Position
	key   string
	done  wire.ScanLeftovers
}

// cancelChunk reports whether there may be more.
func (s *sweeping) cancelChunk(tx *store.Tx) (more bool, err error) {
	j, err := s.Tasks.Begin(tx)
	if err != nil {
		return false, err
	}
	for _, cancel := range [...]func(*task.Journal) (bool, error){s.cancelTasks, s.cancelReminders, s.dropLines} {
		if more, err = cancel(j); more || err != nil {
			break
		}
	}
	return more, err
}

func (s *sweeping) cancelTasks(j *task.Journal) (more bool, err error) {
	tx := j.Tx()
	tasks, err := task.OwnedSince(tx, s.Namespace, s.ID, s.after, true, cancelChunk)
	if err != nil || len(tasks) == 0 {
		return false, err
	}
	s.after = tasks[len(tasks)-1].DuePosition()
	waiting, err := j.LockWaiting(seqsOf(tasks))
	if err != nil {
		return false, err
	}
	var unsent []*task.Record
	reason := withdrawn + deletedScan + " by " + s.actor.Label()
	for _, t := range waiting {
		if t.Unknown {
			j.End(t, wire.Cancelled, i18n.TODO(reason+"; the outcome of an earlier attempt is unknown, so it may have been delivered"))
		} else {
			j.Withdraw(t, i18n.TODO(reason))
			unsent = append(unsent, t)
		}
		noteCancelled(j, t)
		s.done.Tasks++
	}
	if err := j.Write(); err != nil {
		return false, err
	}
	for _, t := range unsent {
		if found := foundOf(t); found.Findings != nil {
			err = s.forgetLines(tx, found.Findings)
		} else {
			err = forgetActs(tx, s.ID, []string{found.Key}, t.ID)
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

func (s *sweeping) cancelReminders(j *task.Journal) (more bool, err error) {
	keys, err := s.Reminders.CancelSome(j, s.actor, reminder.Item{Scan: s.ID, Key: s.key}, cancelChunk)
	if err != nil || len(keys) == 0 {
		return false, err
	}
	s.key, s.done.Reminders = keys[len(keys)-1], s.done.Reminders+len(keys)
	return true, reviseMemory(j.Tx(), s.ID, keys, func(r *recall) { r.Finished = true })
}

// dropLines removes those that an unfinished run has set aside.
func (s *sweeping) dropLines(j *task.Journal) (more bool, err error) {
	tx := j.Tx()
	var recipients []string
	var findings []int64
	err = tx.Query(`SELECT recipient, finding FROM digest_lines WHERE memory = $1 ORDER BY recipient, finding LIMIT $2`,
		store.Args{s.ID, cancelChunk}, func(row store.Row) error {
			var recipient string
			var finding int64
			err := row.Scan(&recipient, &finding)
			recipients, findings = append(recipients, recipient), append(findings, finding)
			return err
		})
	if err != nil || len(findings) == 0 {
		return false, err
	}
	for i, finding := range findings {
		tx.Exec(`DELETE FROM digest_lines WHERE memory = $1 AND recipient = $2 AND finding = $3`, s.ID, recipients[i], finding)
	}
	s.done.Lines += len(findings)
	return true, s.forgetLines(tx, findings)
}

func (s *sweeping) forgetLines(tx *store.Tx, findings []int64) error {
	keys, err := store.Column[string](tx, `SELECT key FROM findings WHERE seq {in $1}`, findings)
	if err != nil {
		return err
	}
	return forgetActs(tx, s.ID, slices.Compact(slices.Sorted(slices.Values(keys))), "")
}

// remove leaves the scan's memory, so that one which is brought back repeats nothing.
func remove(tx *store.Tx, d, runs *catalog.Definition) error {
	if open, _, err := ledger.OwnerTotals(tx, runs.ID, math.MinInt64/2, math.MaxInt64/2); err != nil {
		return err
	} else if open > 0 {
		return runUnderWay(d)
	}
	if left, err := countLeftovers(tx, d); err != nil {
		return err
	} else if left != (wire.ScanLeftovers{}) {
		return problem.Conflict("%s has got more work meanwhile; delete it again", d.Key)
	}
	return catalog.Derive(tx, d.Namespace, runs.Key, nil)
}
