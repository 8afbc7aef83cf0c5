package scan

import (
	"cmp"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// These begin the error of a finding whose task is being retried, has been missed, or was ended after either.
const (
	actionFails   = "its action is failing: "
	actionFailed  = "its action failed: "
	actionGivenUp = "its action had failed, and was then given up: "
)

// queuedAgain is the task_error of a finding that counts as created again while its task has another try. It is never shown.
const queuedAgain = "queued again"

// Moved implements task.Owner.
func (*Service) Moved(j *task.Journal, events []task.Event) error {
	for _, e := range events {
		tally(j, e.Record, e.Was, -1)
		tally(j, e.Record, e.End, 1)
		markFindings(j.Tx(), e)
	}
	return nil
}

// markFindings has a task's findings count as failed from when it goes wrong until it comes right. A first attempt that succeeds costs nothing.
func markFindings(tx *store.Tx, e task.Event) {
	var problem string
	givenUp := e.End == wire.Skipped || e.End == wire.Cancelled
	switch {
	case e.Missed():
		problem = actionFailed + e.Reason.TODO()
	case e.End == "" && e.Last != nil && task.IsFailure(e.Last.Outcome):
		problem = actionFails + e.Last.Detail.TODO()
	case e.Reopened(), givenUp:
	case e.End != wire.Delivered && !e.Awaiting:
		return
	case e.Attempts <= 1 && e.Was == "":
		return
	}
	scan, found := finderOf(e.Record)
	its, args := `key = $3 AND scan + 0 = $4 AND run + 0 = $5`, store.Args{e.ID, plain.Storable(problem), found.Key, scan, found.Run}
	if found.Findings != nil {
		its, args = `seq {in $3}`, append(args[:2], found.Findings)
	}
	if givenUp {
		// One that had gone wrong never came right, even if it has been queued again since.
		args[1] = plain.Storable(actionGivenUp + cmp.Or(e.Reason.TODO(), string(e.End)))
		tx.Exec(`UPDATE findings SET decision = 'failed', failed_task = $1, task_error = $2
			WHERE (failed_task = $1 OR (failed_task = '' AND task_error <> '')) AND `+its, args...)
		return
	}
	if problem == "" {
		if e.Reopened() {
			args[1] = queuedAgain
		}
		tx.Exec(`UPDATE findings SET decision = 'created', failed_task = '', task_error = $2 WHERE failed_task = $1 AND `+its, args...)
		return
	}
	tx.Exec(`UPDATE findings SET decision = 'failed', failed_task = $1, task_error = $2
		WHERE (decision || '' = 'created' OR (failed_task = $1 AND task_error <> $2)) AND `+its, args...)
}

// countFailedActions moves the items whose tasks have gone wrong since a run made them from its created to its failed.
func countFailedActions(tx *store.Tx, scan int64, run *wire.ScanRun) error {
	var failed int64
	_, err := tx.Get(`SELECT count(*) FROM findings WHERE scan = $1 AND run = $2 AND failed_task <> ''`, store.Args{scan, run.ID}, &failed)
	run.Created -= failed
	run.Failed += failed
	run.FailedActions += failed
	return err
}

// concludeFailing counts an item whose action is not getting through, and gives it a finding that says why.
func (c *commit) concludeFailing(v *verdict, f wire.Finding, acted bool) (next recall, finding *wire.Finding) {
	next = v.unacted()
	next.Presence, next.Matched, next.Owed, next.Watched = v.next.Presence, v.next.Matched, v.next.Owed, v.next.Watched
	if acted {
		next = c.acted(c.outlook, v)
	} else {
		f.Reason = ""
	}
	f.Decision, f.Error, f.Task, f.Action = wire.DecisionFailed, plain.Storable(v.failure), v.actionID, nil
	if f.Task == "" {
		f.Task = v.was.Task
	}
	next.Error = f.Error
	c.counts.Failed++
	if !v.stuck {
		c.counts.FailedActions++
	}
	if c.counts.Failed > maxFailuresKept {
		return next, nil
	}
	return next, &f
}
