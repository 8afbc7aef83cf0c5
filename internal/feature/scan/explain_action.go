package scan

import (
	"context"
	"net/http"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// actionError says why the item's last action has not got through. It is empty if nothing has gone wrong.
func (e *explainer) actionError(ctx context.Context) (string, error) {
	ids, err := e.tasksOfAction(ctx)
	if err != nil {
		return "", err
	}
	for _, id := range ids {
		t, err := e.service.Tasks.Get(ctx, e.Namespace, id)
		if isPruned(err) {
			continue
		}
		if err != nil {
			return "", err
		}
		if failure := failureOf(t); failure != "" {
			return failure, nil
		}
	}
	return "", nil
}

// blocksAction reports whether a task has ended in a way that keeps the scan from acting. The scan's own delivered task does not count.
// The task may be nil.
func (e *explainer) blocksAction(t *task.Record) bool {
	if t == nil || t.Abandoned() {
		return false
	}
	scanID, _ := scanOf(t)
	return t.End == wire.Cancelled || (t.End == wire.Delivered && scanID != e.ID)
}

// describeBlockingTask says what became of a task for which blocksAction is true.
func (e *explainer) describeBlockingTask(ctx context.Context, t *task.Record) (string, error) {
	at := wire.UnixMilli(t.FinishedAt)
	if t.End == wire.Delivered {
		return e.language.Say("It matches, but is de-duplicated: its task %s, which the scan did not make, was delivered at %s.",
			t.ID, at), nil
	}
	shown, err := e.service.Tasks.Get(ctx, e.Namespace, t.ID)
	if err != nil {
		return "", err
	}
	// The last change is the cancel that holds, even if the task had ended before.
	by := i18n.Verbatim("Duly")
	if len(shown.Changes) > 0 {
		last := shown.Changes[len(shown.Changes)-1]
		by = audit.Label(last.By, last.As)
		at = last.At
	}
	cancelled := e.language.Say("It matches, but its task %s was cancelled for good by %s at %s, so the scan leaves it.", t.ID, by, at)
	if e.id == nil {
		return cancelled, nil
	}
	return e.sentences(cancelled, e.language.Say("To undo that, book the task anew with duly task add --replace.")), nil
}

func isPruned(err error) bool {
	refusal, isRefusal := problem.As(err)
	return isRefusal && refusal.Status == http.StatusNotFound
}

// failureOf returns why a task was missed, or why its last attempt went wrong.
func failureOf(t wire.Task) string {
	var last wire.Attempt
	if len(t.Attempts) > 0 {
		last = t.Attempts[len(t.Attempts)-1]
	}
	switch {
	case t.State == wire.Dead, t.State == wire.Unconfirmed:
		return t.Reason
	case task.IsFailure(last.Outcome) && (t.State.Open() || t.State == wire.Expired):
		return last.Detail
	case t.State == wire.Expired:
		return t.Reason
	}
	return ""
}

// tasksOfAction returns the ids of the item's task, of its reminder's steps, or of the digests that have its line.
func (e *explainer) tasksOfAction(ctx context.Context) ([]string, error) {
	last := e.lastFinding
	switch {
	case e.was.Reminder != "":
		return e.undeliveredSteps(ctx, e.was.Reminder)
	case e.Action.Digest != nil && last != nil:
		return e.undeliveredDigestsWith(ctx, last.ID)
	case e.was.Task != "":
		return []string{e.was.Task}, nil
	case last != nil && last.Task != "":
		return []string{last.Task}, nil // This is its caller's task, which was failing when the scan first met it.
	}
	return nil, nil
}

// undeliveredSteps lists a reminder's steps that are due, have not reached their person and have not been made up for. The latest is first.
func (e *explainer) undeliveredSteps(ctx context.Context, reminderID string) ([]string, error) {
	shown, err := e.service.Reminders.Get(ctx, e.Namespace, reminderID)
	if isPruned(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, step := range slices.Backward(shown.Steps) {
		isDue := step.At.UnixMilli() <= e.service.DB.Now()
		if isDue && step.Task != "" && step.State != wire.Delivered && !step.MadeUpFor {
			ids = append(ids, step.Task)
		}
	}
	return ids, nil
}

// undeliveredDigestsWith lists the undelivered digests that have a finding's line.
func (e *explainer) undeliveredDigestsWith(ctx context.Context, findingID int64) ([]string, error) {
	digests, err := e.listDigests(ctx, wire.Scheduled, wire.Running, wire.Dead, wire.Expired, wire.Unconfirmed)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, t := range digests {
		if slices.Contains(foundOf(t).Findings, findingID) {
			ids = append(ids, t.ID)
		}
	}
	return ids, nil
}
