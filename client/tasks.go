package client

import (
	"context"
	"slices"

	"github.com/duly-scheduler/duly/wire"
)

// CreateTask makes a task, or returns the one that the same request made before.
// A task without an id is given one first, so that a retry cannot make it twice.
func (c *Client) CreateTask(ctx context.Context, task wire.NewTask) (wire.Task, error) {
	if task.ID == "" {
		task.ID = NewID()
	}
	return do(ctx, c, of(wire.OpCreateTask).sending(task))
}

// CreateTasks makes up to [wire.MaxBatchTasks] tasks, all or none. The slice is not changed:
// to know the ids, set them yourself. After a retry, tasks that the first try made count as existing.
func (c *Client) CreateTasks(ctx context.Context, tasks []wire.NewTask) (wire.TaskBatchResult, error) {
	tasks = slices.Clone(tasks)
	for i := range tasks {
		if tasks[i].ID == "" {
			tasks[i].ID = NewID()
		}
	}
	return do(ctx, c, of(wire.OpCreateTasks).sending(wire.TaskBatch{Tasks: tasks}))
}

// CheckTasks says what CreateTasks would do with each task, and stores nothing.
func (c *Client) CheckTasks(ctx context.Context, tasks []wire.NewTask) (wire.BatchCheck, error) {
	return do(ctx, c, of(wire.OpCheckTasks).sending(wire.TaskBatch{Tasks: tasks}))
}

// ReplaceTask makes the task with task.ID, or replaces a waiting or finished one and keeps its history.
func (c *Client) ReplaceTask(ctx context.Context, task wire.NewTask, conditions ...Condition) (wire.Task, error) {
	return do(ctx, c, of(wire.OpReplaceTask).on(task.ID).sending(task).repeatableIf(task.After == "").when(conditions))
}

// Task returns a task with its attempts and changes.
func (c *Client) Task(ctx context.Context, id string) (wire.Task, error) {
	return do(ctx, c, of(wire.OpGetTask).on(id))
}

// Tasks returns one page of the tasks that the filter picks, in order of due time.
func (c *Client) Tasks(ctx context.Context, filter wire.Filter, page wire.Page) (wire.List[wire.Task], error) {
	return do(ctx, c, of(wire.OpListTasks).with(wire.TasksQuery{Filter: filter, Page: page}))
}

// EditTask changes a scheduled task.
func (c *Client) EditTask(ctx context.Context, id string, edit wire.TaskEdit, conditions ...Condition) (wire.Task, error) {
	return do(ctx, c, of(wire.OpEditTask).on(id).sending(edit).repeatableIf(edit.After == "").when(conditions))
}

// CancelTask withdraws a task. Check the reply's MaybeSent: an earlier attempt may have arrived.
func (c *Client) CancelTask(ctx context.Context, id string, conditions ...Condition) (wire.Task, error) {
	return do(ctx, c, of(wire.OpCancelTask).on(id).when(conditions))
}

// CancelTaskForGood is CancelTask on a person's word: a scan that shares the task's id does not take it up again.
func (c *Client) CancelTaskForGood(ctx context.Context, id string, conditions ...Condition) (wire.Task, error) {
	return do(ctx, c, of(wire.OpCancelTask).on(id).with(wire.CancelQuery{ForGood: true}).when(conditions))
}

// RunTask makes a scheduled task due now.
func (c *Client) RunTask(ctx context.Context, id string, conditions ...Condition) (wire.Task, error) {
	return do(ctx, c, of(wire.OpRunTask).on(id).when(conditions))
}

// RetryTask gives a dead or expired task new attempts, under the same delivery id.
func (c *Client) RetryTask(ctx context.Context, id string, conditions ...Condition) (wire.Task, error) {
	return do(ctx, c, of(wire.OpRetryTask).on(id).when(conditions))
}

// ResendTask delivers a finished task a second time, under a new delivery id.
func (c *Client) ResendTask(ctx context.Context, id string, conditions ...Condition) (wire.Task, error) {
	return do(ctx, c, of(wire.OpResendTask).on(id).when(conditions))
}

// ResolveTask settles an unconfirmed task.
func (c *Client) ResolveTask(ctx context.Context, id string, resolution wire.Resolution, conditions ...Condition) (wire.Task, error) {
	return do(ctx, c, of(wire.OpResolveTask).on(id).sending(resolution).when(conditions))
}

// CompleteTask reports on a task that its receiver accepted with 202.
func (c *Client) CompleteTask(ctx context.Context, id string, completion wire.Completion, conditions ...Condition) (wire.Task, error) {
	// A failure that names no attempt could be taken for that of the next, once its deadline has passed.
	succeeded := completion.OK != nil && *completion.OK
	return do(ctx, c,
		of(wire.OpCompleteTask).on(id).sending(completion).repeatableIf(succeeded || completion.Attempt != 0).when(conditions))
}

// Replay retries the dead and expired tasks that a filter picks. It may take minutes.
func (c *Client) Replay(ctx context.Context, bulk wire.Bulk) (wire.BulkResult, error) {
	return do(ctx, c, of(wire.OpReplayTasks).sending(bulk).repeatableIf(bulk.DryRun))
}

// ResolveTasks settles the unconfirmed tasks that a filter picks, all in the same way. It may take minutes.
func (c *Client) ResolveTasks(ctx context.Context, resolution wire.BulkResolution) (wire.BulkResult, error) {
	return do(ctx, c, of(wire.OpResolveTasks).sending(resolution).repeatableIf(resolution.DryRun))
}

// CancelTasks withdraws the tasks that a filter picks. It may take minutes.
// After a retry, the count leaves out those that the first try cancelled.
func (c *Client) CancelTasks(ctx context.Context, bulk wire.Bulk) (wire.BulkResult, error) {
	return do(ctx, c, of(wire.OpCancelTasks).sending(bulk))
}
