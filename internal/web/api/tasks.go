package api

import (
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

func (c *call) onTask() task.Call {
	return task.Call{Caller: c.Caller, ID: c.name, IfVersion: c.ifVersion}
}

func (a *api) routeTasks() {
	route(a, wire.OpCreateTask, func(c *call, _ none, body wire.NewTask) (wire.Task, error) {
		reply, created, err := a.Tasks.Create(i18n.Reader(c.ctx), c.Caller, body)
		c.created(created)
		return reply, err
	})
	route(a, wire.OpCreateTasks, func(c *call, _ none, body wire.TaskBatch) (wire.TaskBatchResult, error) {
		return a.Tasks.CreateBatch(c.ctx, c.Caller, body)
	})
	route(a, wire.OpCheckTasks, func(c *call, _ none, body wire.TaskBatch) (wire.BatchCheck, error) {
		return a.Tasks.CheckBatch(c.ctx, c.Caller, body)
	})
	route(a, wire.OpListTasks, func(c *call, query wire.TasksQuery, _ none) (wire.List[wire.Task], error) {
		if err := a.zoneWallTimes(c, &query.Zone, query.From, query.To); err != nil {
			return wire.List[wire.Task]{}, err
		}
		return a.Tasks.ListWithin(c.ctx, c.Namespace, c.Scope, query.Filter, query.Page)
	})
	route(a, wire.OpGetTask, func(c *call, _, _ none) (wire.Task, error) {
		return a.Tasks.GetWithin(c.ctx, c.Namespace, c.Scope, c.name)
	})
	route(a, wire.OpReplaceTask, func(c *call, _ none, body wire.NewTask) (wire.Task, error) {
		reply, created, err := a.Tasks.Replace(c.ctx, c.onTask(), body)
		c.created(created)
		return reply, err
	})
	route(a, wire.OpEditTask, func(c *call, _ none, body wire.TaskEdit) (wire.Task, error) {
		if err := a.zoneWallTimes(c, &body.Zone, body.At); err != nil {
			return wire.Task{}, err
		}
		return a.Tasks.Edit(c.ctx, c.onTask(), body)
	})
	a.routeTaskActions()

	route(a, wire.OpReplayTasks, func(c *call, _ none, body wire.Bulk) (wire.BulkResult, error) {
		if err := a.zoneWallTimes(c, &body.Zone, body.From, body.To); err != nil {
			return wire.BulkResult{}, err
		}
		return a.Tasks.Replay(c.ctx, c.Caller, body)
	})
	route(a, wire.OpCancelTasks, func(c *call, _ none, body wire.Bulk) (wire.BulkResult, error) {
		if err := a.zoneWallTimes(c, &body.Zone, body.From, body.To); err != nil {
			return wire.BulkResult{}, err
		}
		return a.Tasks.CancelAll(c.ctx, c.Caller, body)
	})
	route(a, wire.OpResolveTasks, func(c *call, _ none, body wire.BulkResolution) (wire.BulkResult, error) {
		if err := a.zoneWallTimes(c, &body.Zone, body.From, body.To); err != nil {
			return wire.BulkResult{}, err
		}
		return a.Tasks.ResolveAll(c.ctx, c.Caller, body)
	})
}

func (a *api) routeTaskActions() {
	route(a, wire.OpCancelTask, func(c *call, query wire.CancelQuery, _ none) (wire.Task, error) {
		if query.ForGood {
			return a.Tasks.CancelForGood(c.ctx, c.onTask())
		}
		return a.Tasks.Cancel(c.ctx, c.onTask())
	})
	route(a, wire.OpRunTask, func(c *call, _, _ none) (wire.Task, error) {
		return a.Tasks.Run(c.ctx, c.onTask())
	})
	route(a, wire.OpRetryTask, func(c *call, _, _ none) (wire.Task, error) {
		return a.Tasks.Retry(c.ctx, c.onTask())
	})
	route(a, wire.OpResendTask, func(c *call, _, _ none) (wire.Task, error) {
		return a.Tasks.Resend(c.ctx, c.onTask())
	})
	route(a, wire.OpResolveTask, func(c *call, _ none, body wire.Resolution) (wire.Task, error) {
		return a.Tasks.Resolve(c.ctx, c.onTask(), body.As)
	})
	route(a, wire.OpCompleteTask, func(c *call, _ none, body wire.Completion) (wire.Task, error) {
		return a.Dispatcher.Complete(c.ctx, c.onTask(), body)
	})
}
