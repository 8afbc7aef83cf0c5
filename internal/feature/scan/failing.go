package scan

import (
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// A finding whose task has gone wrong has the task's id in the column failed_task, and the error in task_error.

// queuedAgain is the task_error of a finding that counts as created while its failed task has another try. Any text would do.
//
// English only: it is never shown.
var queuedAgain = i18n.Verbatim("queued again")

func actionIsFailing(detail i18n.Text) i18n.Text {
	return i18n.Say("its action is failing: %s", detail)
}

// OnTransition implements task.Owner.
func (*Service) OnTransition(j *task.Journal, events []task.Event) error {
	for _, e := range events {
		tally(j, e.Record, e.Was, -1)
		tally(j, e.Record, e.End, 1)
		markFindings(j.Tx(), e)
	}
	return nil
}

// noteCancelled does what OnTransition does, for a waiting task that the scan itself has ended.
func noteCancelled(j *task.Journal, t *task.Record) {
	tally(j, t, "", -1)
	tally(j, t, t.End, 1)
	markFindings(j.Tx(), task.Event{Record: t})
}

// markFindings makes a task's findings count as failed from when the task goes wrong until it comes right.
// A first attempt that succeeds costs no statement.
func markFindings(tx *store.Tx, e task.Event) {
	gotThrough := e.End == wire.Delivered || e.Awaiting
	mayHaveFailed := e.Attempts > 1 || e.Was != ""
	switch {
	case e.Missed():
		markFailed(tx, e.Record, i18n.Say("its action failed: %s", e.Reason))
	case e.End == "" && e.Last != nil && task.IsFailure(e.Last.Outcome):
		markFailed(tx, e.Record, actionIsFailing(e.Last.Detail))
	case e.End == wire.Skipped, e.End == wire.Cancelled:
		markGivenUp(tx, e.Record)
	case e.Reopened():
		markCreated(tx, e.Record, queuedAgain)
	case gotThrough && mayHaveFailed:
		markCreated(tx, e.Record, i18n.Text{})
	}
}

func markFailed(tx *store.Tx, t *task.Record, why i18n.Text) {
	updateFindingsOf(tx, t, why, `
		UPDATE findings SET decision = 'failed', failed_task = $1, task_error = $2
		WHERE (decision || '' = 'created' OR (failed_task = $1 AND task_error <> $2))`)
}

// markGivenUp changes only the findings whose task had gone wrong. Those never came right, even if the task was queued again since.
func markGivenUp(tx *store.Tx, t *task.Record) {
	why := i18n.Say("its action had failed, and was then given up: %s", t.Reason.Or(i18n.Value(t.End)))
	updateFindingsOf(tx, t, why, `
		UPDATE findings SET decision = 'failed', failed_task = $1, task_error = $2
		WHERE (failed_task = $1 OR (failed_task = '' AND task_error <> ''))`)
}

func markCreated(tx *store.Tx, t *task.Record, taskError i18n.Text) {
	updateFindingsOf(tx, t, taskError, `
		UPDATE findings SET decision = 'created', failed_task = '', task_error = $2
		WHERE failed_task = $1`)
}

// updateFindingsOf narrows an update to the findings of a task, and runs it. In the update, $1 is the task's id and $2 is taskError.
func updateFindingsOf(tx *store.Tx, t *task.Record, taskError i18n.Text, update string) {
	scanID, found := scanOf(t)
	if found.Findings != nil {
		tx.Exec(update+` AND seq {in $3}`, t.ID, taskError, found.Findings)
		return
	}
	tx.Exec(update+` AND key = $3 AND scan + 0 = $4 AND run + 0 = $5`, t.ID, taskError, found.Key, scanID, found.Run)
}

// countFailedActions moves the items whose tasks have gone wrong since the run made them from its created to its failed.
func countFailedActions(tx *store.Tx, scanID int64, run *wire.ScanRun) error {
	const query = `SELECT count(*) FROM findings WHERE scan = $1 AND run = $2 AND failed_task <> ''`
	var failed int64
	if _, err := tx.Get(query, store.Args{scanID, run.ID}, &failed); err != nil {
		return err
	}
	run.Created -= failed
	run.Failed += failed
	run.FailedActions += failed
	return nil
}
