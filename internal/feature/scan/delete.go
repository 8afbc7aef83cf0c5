package scan

import (
	"context"
	"errors"
	"math"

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

// errOnlyChecked rolls back a deletion that was only tried.
//
// English only: it never leaves this file.
var errOnlyChecked = errors.New("only checked")

// Delete cancels the work that a scan has waiting, and then deletes the scan. Each chunk is committed together with the scan's memory.
// So a scan that is brought back, or whose deletion was cut short, makes again what was cancelled and nothing else.
func (s *Service) Delete(
	ctx context.Context, definitions *catalog.Catalog, actor audit.Actor, name string, ifVersion int64, dryRun bool,
) (wire.ScanLeftovers, error) {
	key := catalog.Key{Kind: wire.KindScan, Name: name}
	d, err := checkDeletable(ctx, definitions, actor, key, ifVersion)
	if err != nil {
		return wire.ScanLeftovers{}, err
	}
	var cancelled wire.ScanLeftovers
	if dryRun {
		err := s.DB.Read(ctx, func(tx *store.Tx) (err error) {
			cancelled, err = countLeftovers(tx, d)
			return err
		})
		return cancelled, err
	}
	if err := s.stopRuns(ctx, actor, d); err != nil {
		return cancelled, err
	}
	cancelled, err = s.cancelInChunks(ctx, actor, d)
	if err != nil {
		return cancelled, err
	}
	// Nodes may have given tasks back meanwhile. Those are cancelled in the transaction that deletes the scan.
	total := cancelled
	err = definitions.DeleteAfter(ctx, actor, key, ifVersion, func(tx *store.Tx) error {
		rest := deletion{service: s, scan: d, actor: actor, lastTask: task.First, cancelled: cancelled}
		err := rest.cancelAll(tx)
		total = rest.cancelled
		return err
	})
	return total, err
}

// checkDeletable begins to delete a scan and rolls that back, so that no work is cancelled for a deletion that would be refused.
func checkDeletable(
	ctx context.Context, definitions *catalog.Catalog, actor audit.Actor, key catalog.Key, ifVersion int64,
) (*catalog.Definition, error) {
	var d *catalog.Definition
	err := definitions.DeleteAfter(ctx, actor, key, ifVersion, func(tx *store.Tx) (err error) {
		d, err = catalog.FindLive(tx, actor.Namespace, key)
		if err != nil {
			return err
		}
		return errOnlyChecked
	})
	if errors.Is(err, errOnlyChecked) {
		return d, nil
	}
	return nil, err
}

// stopRuns cancels the runs that wait. It refuses if one is under way, since that would go on making tasks.
func (s *Service) stopRuns(ctx context.Context, actor audit.Actor, d *catalog.Definition) error {
	result, err := s.Tasks.CancelAll(ctx, task.Caller{Actor: actor}, wire.Bulk{Filter: wire.Filter{Target: d.Derived()}})
	if err != nil {
		return err
	}
	if result.Running > 0 {
		return runUnderWay(d)
	}
	return nil
}

func runUnderWay(d *catalog.Definition) error {
	return problem.Conflict("%s has a run under way; delete it once that has ended, which you see with: duly scan runs %s",
		d.Text(), d.Name)
}

func countLeftovers(tx *store.Tx, d *catalog.Definition) (left wire.ScanLeftovers, err error) {
	left.Tasks, err = task.CountWaiting(tx, d.Namespace, d.ID)
	if err != nil {
		return left, err
	}
	left.Reminders, err = reminder.CountOpen(tx, d.ID)
	if err != nil {
		return left, err
	}
	_, err = tx.Get(`SELECT count(*) FROM digest_lines WHERE memory = $1`, store.Args{d.ID}, &left.Lines)
	return left, err
}

// cancelInChunks cancels a scan's work with one transaction for each chunk, and counts what it has committed.
func (s *Service) cancelInChunks(ctx context.Context, actor audit.Actor, d *catalog.Definition) (wire.ScanLeftovers, error) {
	committed := deletion{service: s, scan: d, actor: actor, lastTask: task.First}
	for more := true; more; {
		var next deletion
		err := s.DB.Write(ctx, func(tx *store.Tx) (err error) {
			next = committed // The transaction may be retried, so it works on a copy.
			more, err = next.cancelChunk(tx)
			return err
		})
		if err != nil {
			return committed.cancelled, err
		}
		committed = next
	}
	return committed.cancelled, nil
}

// deletion is how far the cancelling of a scan's work has got.
type deletion struct {
	service *Service
	scan    *catalog.Definition
	actor   audit.Actor
	// The next chunk of tasks starts after lastTask, and that of reminders after the item lastKey.
	lastTask  task.Position
	lastKey   string
	cancelled wire.ScanLeftovers
}

func (d *deletion) cancelAll(tx *store.Tx) error {
	for {
		more, err := d.cancelChunk(tx)
		if err != nil || !more {
			return err
		}
	}
}

// cancelChunk cancels some tasks, or else some reminders, or else some lines. It reports whether there may be more.
func (d *deletion) cancelChunk(tx *store.Tx) (more bool, err error) {
	j, err := d.service.Tasks.Begin(tx)
	if err != nil {
		return false, err
	}
	more, err = d.cancelTasks(j)
	if err != nil || more {
		return more, err
	}
	more, err = d.cancelReminders(j)
	if err != nil || more {
		return more, err
	}
	return d.dropLines(tx)
}

func (d *deletion) cancelTasks(j *task.Journal) (more bool, err error) {
	tx := j.Tx()
	tasks, err := task.OwnedSince(tx, d.scan.Namespace, d.scan.ID, d.lastTask, true, cancelChunk)
	if err != nil || len(tasks) == 0 {
		return false, err
	}
	d.lastTask = tasks[len(tasks)-1].DuePosition()
	waiting, err := j.LockWaiting(seqsOf(tasks))
	if err != nil {
		return false, err
	}
	var unsent []*task.Record
	reason := withdrawnBecause(i18n.Say("the scan has been deleted by %s", d.actor.Label()))
	for _, t := range waiting {
		if t.Unknown {
			warning := i18n.Say("the outcome of an earlier attempt is unknown, so it may have been delivered")
			j.End(t, wire.Cancelled, i18n.Join("%s; %s", reason, warning))
		} else {
			j.Withdraw(t, reason)
			unsent = append(unsent, t)
		}
		noteCancelled(j, t)
		d.cancelled.Tasks++
	}
	if err := j.Write(); err != nil {
		return false, err
	}
	for _, t := range unsent {
		if err := d.forgetTask(tx, t); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (d *deletion) cancelReminders(j *task.Journal) (more bool, err error) {
	keys, err := d.service.Reminders.CancelSome(j, d.actor, reminder.Item{Scan: d.scan.ID, Key: d.lastKey}, cancelChunk)
	if err != nil || len(keys) == 0 {
		return false, err
	}
	d.lastKey = keys[len(keys)-1]
	d.cancelled.Reminders += len(keys)
	return true, editMemory(j.Tx(), d.scan.ID, keys, func(m *itemMemory) { m.Finished = true })
}

// dropLines removes the lines that an unfinished run has queued for its digests.
func (d *deletion) dropLines(tx *store.Tx) (more bool, err error) {
	lines, err := loadQueuedLines(tx, d.scan.ID, cancelChunk)
	if err != nil || len(lines) == 0 {
		return false, err
	}
	findingIDs := make([]int64, len(lines))
	for i, line := range lines {
		tx.Exec(`DELETE FROM digest_lines WHERE memory = $1 AND recipient = $2 AND finding = $3`, d.scan.ID, line.recipient, line.finding)
		findingIDs[i] = line.finding
	}
	d.cancelled.Lines += len(lines)
	return true, d.forgetLines(tx, findingIDs)
}

// forgetTask lets the items of a task that was never sent be acted on again.
func (d *deletion) forgetTask(tx *store.Tx, t *task.Record) error {
	found := foundOf(t)
	if found.Findings != nil {
		return d.forgetLines(tx, found.Findings)
	}
	return forgetActions(tx, d.scan.ID, []string{found.Key}, t.ID)
}

func (d *deletion) forgetLines(tx *store.Tx, findingIDs []int64) error {
	keys, err := store.Column[string](tx, `SELECT key FROM findings WHERE seq {in $1}`, findingIDs)
	if err != nil {
		return err
	}
	return forgetActions(tx, d.scan.ID, sortedSet(keys), "")
}

// removeRunsTarget deletes the target of a scan's runs, unless the scan still has work.
// The scan's memory stays, so that a scan which is brought back repeats nothing.
func removeRunsTarget(tx *store.Tx, d, runs *catalog.Definition) error {
	open, _, err := ledger.OwnerTotals(tx, runs.ID, math.MinInt64/2, math.MaxInt64/2)
	if err != nil {
		return err
	}
	if open > 0 {
		return runUnderWay(d)
	}
	left, err := countLeftovers(tx, d)
	if err != nil {
		return err
	}
	if left != (wire.ScanLeftovers{}) {
		return problem.Conflict("%s has got more work meanwhile; delete it again", d.Text())
	}
	return catalog.Derive(tx, d.Namespace, runs.Key, nil)
}
