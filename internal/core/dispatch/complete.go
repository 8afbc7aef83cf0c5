package dispatch

import (
	"context"
	"net/http"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// Complete takes a receiver's report on a task that it accepted with 202.
//
// A quick receiver calls before its 202 has been settled, so a report is taken for any task that has been sent.
// A success that comes after the deadline is taken too, because it removes the doubt about the task.
func (d *Dispatcher) Complete(ctx context.Context, call task.Call, report wire.Completion) (wire.Task, error) {
	if err := checkShape(report); err != nil {
		return wire.Task{}, err
	}
	result, err := d.withoutLinks(ctx, call, report.Result)
	if err != nil {
		return wire.Task{}, err
	}
	outcome := reportedOutcome(call, *report.OK, result)
	ambiguous := false
	if !*report.OK && report.Attempt == 0 {
		ambiguous, err = d.mayBeAboutEarlierAttempt(ctx, call, outcome.Detail)
		if err != nil {
			return wire.Task{}, err
		}
	}
	return d.Tasks.Conclude(ctx, call, "complete", result, func(journal *task.Journal, r *task.Record) (task.Step, error) {
		t := journal.Target(r.Target)
		if err := checkReport(report, r, t); err != nil {
			return task.Step{}, err
		}
		if ambiguous {
			journal.DeferFailure(r, outcome.Detail)
			return task.Step{}, task.ErrUnchanged
		}
		now := journal.Tx().Now()
		step := decide(&t.Policy, r, outcome, now, countedTry)
		step.Attempt = &task.Attempt{StartedAt: now, Node: d.Member.Name, Outcome: outcome.Kind, Detail: outcome.Detail}
		return step, nil
	})
}

func reportedOutcome(call task.Call, succeeded bool, result []byte) target.Outcome {
	if succeeded {
		return target.Outcome{Kind: wire.OutcomeAccepted, Detail: i18n.Say("completed by %s", call.Label()), Result: result}
	}
	detail := i18n.Say("%s reported a failure", call.Label())
	if len(result) > 0 {
		detail = i18n.Say("%s reported a failure %s", call.Label(), string(result))
	}
	return target.Outcome{Kind: wire.OutcomeFailed, Detail: target.PrintableText(detail), Result: result}
}

func checkShape(report wire.Completion) error {
	if report.OK == nil {
		return problem.Field("ok", "is required; give true if the work was done, and false if it failed")
	}
	if report.Attempt < 0 {
		return problem.Field("attempt", "must be 1 or more; give the request's Duly-Attempt")
	}
	return task.CheckJSON("result", report.Result)
}

// mayBeAboutEarlierAttempt reports whether a failure that names no attempt could be a repeated report, or a late one.
func (d *Dispatcher) mayBeAboutEarlierAttempt(ctx context.Context, call task.Call, detail i18n.Text) (bool, error) {
	// A repeated report has the same detail. Both are put into one language, whatever language the caller reads.
	history, err := d.Tasks.Get(i18n.WithReader(ctx, i18n.English), call.Namespace, call.ID)
	if err != nil {
		return false, err
	}
	repeated := i18n.English.Words(detail)
	return slices.ContainsFunc(history.Attempts, func(a wire.Attempt) bool {
		return a.DeliveryID == history.DeliveryID && (a.Detail == repeated || a.Outcome == wire.OutcomeUnknown)
	}), nil
}

// checkReport returns nil if the report settles the task's present attempt, and task.ErrUnchanged if it tells nothing new.
func checkReport(report wire.Completion, r *task.Record, t *target.Target) error {
	succeeded := *report.OK
	present := int(r.Tries) + 1
	aboutEarlier := report.Attempt != 0 && (r.End != "" || report.Attempt < present)
	switch {
	case t.CompleteWithin == 0 && !r.Awaiting:
		return problem.Conflict("the target %s takes no completion calls; "+
			"give it completion: {within: 1h}, and answer its requests with 202", t.Name)
	case report.DeliveryID != "" && report.DeliveryID != r.DeliveryID.String():
		return problem.FieldStatus(http.StatusConflict, "delivery_id",
			"is not the task's; it has since been resent or booked anew, so drop this report")
	case r.End == "" && report.Attempt > present:
		return problem.FieldStatus(http.StatusConflict, "attempt",
			"has not been made; give the Duly-Attempt of the request that this report is about")
	case succeeded && r.End == wire.Delivered:
		return task.ErrUnchanged
	case succeeded && (r.Unknown || r.End == wire.Unconfirmed):
		return nil
	case aboutEarlier && !succeeded:
		return task.ErrUnchanged
	case aboutEarlier && r.End == "":
		return problem.FieldStatus(http.StatusConflict, "attempt",
			"has already failed, and the task is at attempt %d; report on that one", present)
	case !r.Awaiting && !r.Sending:
		return problem.Conflict("the task is %s, and is not waiting for a completion call; look at its attempts", i18n.Value(r.State()))
	}
	return nil
}
