package dispatch

import (
	"context"
	"net/http"

	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/target"
	"github.com/duly-scheduler/duly/internal/task"
	"github.com/duly-scheduler/duly/wire"
)

// Complete takes a receiver's report on a task that it accepted with 202.
//
// A quick receiver calls before its 202 has been settled, so any task that has been sent is taken. A success that comes
// after the deadline is taken too, for it is exactly the news that was missing.
func (d *Dispatcher) Complete(ctx context.Context, call task.Call, report wire.Completion) (wire.Task, error) {
	if report.OK == nil {
		return wire.Task{}, problem.Field("ok", "is required; give true if the work was done, and false if it failed")
	}
	if err := task.CheckJSON("result", report.Result); err != nil {
		return wire.Task{}, err
	}
	outcome := target.Outcome{Kind: wire.OutcomeAccepted, Detail: "completed by " + call.Name, Result: report.Result}
	if !*report.OK {
		outcome.Kind, outcome.Detail = wire.OutcomeFailed, target.Printable(call.Name+" reported a failure "+string(report.Result))
	}
	return d.Tasks.Conclude(ctx, call, "complete", report.Result, func(r *task.Record, t *target.Target, now int64) (task.Step, error) {
		late := *report.OK && (r.Unknown || r.End == wire.Unconfirmed)
		switch {
		case t.CompleteWithin == 0 && !r.Awaiting:
			return task.Step{}, problem.Conflict("the target %s takes no completion calls; give it completion: {within: 1h}, and answer its requests with 202", t.Name)
		case report.DeliveryID != "" && report.DeliveryID != r.DeliveryID.String():
			return task.Step{}, problem.FieldStatus(http.StatusConflict, "delivery_id", "is not the task's; it has since been resent or booked anew, so drop this report")
		case r.End == wire.Delivered && *report.OK:
			return task.Step{}, task.ErrUnchanged
		case !r.Awaiting && !r.Sending && !late:
			return task.Step{}, problem.Conflict("the task is %s, and is not waiting for a completion call; look at its attempts", r.State())
		}
		step := decide(&t.Policy, r, outcome, now, false)
		step.Attempt = &task.Attempt{StartedAt: now, Node: d.Member.Name, Outcome: outcome.Kind, Detail: outcome.Detail}
		return step, nil
	})
}
