package export

import (
	"cmp"

	"github.com/duly-scheduler/duly/wire"
)

// Users' programs may count columns, so a new one goes at the end.

func taskCells(t wire.Task) []cell {
	run := cmp.Or(t.Run, &wire.RunFacts{})
	step := cmp.Or(t.Step, &wire.StepFacts{})
	return []cell{
		{"id", t.ID},
		{"target", t.Target},
		{"state", string(t.State)},
		{"reason", t.Reason},
		{"due_at", t.DueAt.Time},
		{"next_attempt_at", t.NextAttemptAt.Time},
		{"finished_at", t.FinishedAt.Time},
		{"attempt_count", int64(len(t.Attempts))},
		{"maybe_sent", t.MaybeSent},
		{"priority", string(t.Priority)},
		{"expires_after", string(t.ExpiresAfter)},
		{"labels", encoded(len(t.Labels), t.Labels)},
		{"payload", t.Payload},
		{"result", t.Result},
		{"delivery_id", t.DeliveryID},
		{"version", t.Version},
		{"created_at", t.CreatedAt.Time},
		{"created_by", t.CreatedBy},
		{"run.schedule", run.Schedule},
		{"run.planned_at", run.PlannedAt.Time},
		{"run.business_date", run.BusinessDate},
		{"run.shard", when(t.Run != nil, int64(run.Shard))},
		{"run.shards", when(t.Run != nil, int64(run.Shards))},
		{"step.reminder", step.Reminder},
		{"step.to", step.To},
		{"digest", t.Digest},
		{"created_as", t.CreatedAs.String()},
		{"restricted", t.Restricted},
	}
}

func scheduleRunCells(r wire.ScheduleRun) []cell {
	return []cell{
		{"planned_at", r.PlannedAt.Time},
		{"business_date", r.BusinessDate},
		{"trigger", string(r.Trigger)},
		{"state", string(r.State)},
		{"reason", r.Reason},
		{"started_at", r.StartedAt.Time},
		{"finished_at", r.FinishedAt.Time},
		{"duration_ms", when(!r.StartedAt.IsZero() && !r.FinishedAt.IsZero(), r.DurationMS)},
		{"overdue", r.Overdue},
		{"count", when(r.Count > 0, int64(r.Count))},
		{"through", r.Through.Time},
		{"version", r.Version},
		{"task", r.Task},
		{"node", r.Node},
		{"result", r.Result},
		{"shards", encoded(len(r.Shards), r.Shards)},
	}
}

func scanRunCells(r wire.ScanRun) []cell {
	return []cell{
		{"id", r.ID},
		{"state", string(r.State)},
		{"coverage", string(r.Coverage)},
		{"stopped_because", r.StoppedBecause},
		{"business_date", r.BusinessDate},
		{"started_at", r.StartedAt.Time},
		{"finished_at", r.FinishedAt.Time},
		{"scanned", r.Scanned},
		{"matched", r.Matched},
		{"created", r.Created},
		{"deduplicated", r.Deduplicated},
		{"failed", r.Failed},
		{"withdrawn", r.Withdrawn},
		{"tokens", r.Tokens},
		{"delivery.due", r.Delivery.Due},
		{"delivery.open", r.Delivery.Open},
		{"delivery.delivered", r.Delivery.Delivered},
		{"delivery.skipped", r.Delivery.Skipped},
		{"delivery.cancelled", r.Delivery.Cancelled},
		{"delivery.previewed", r.Delivery.Previewed},
		{"delivery.unconfirmed", r.Delivery.Unconfirmed},
		{"delivery.dead", r.Delivery.Dead},
		{"delivery.expired", r.Delivery.Expired},
		{"version", r.Version},
		{"schedule", r.Schedule},
		{"shards", int64(r.Shards)},
		{"preview", r.Preview},
		{"incremental", r.Incremental},
		{"resumed", r.Resumed},
		{"failed_actions", r.FailedActions},
		{"updated", r.Updated},
		{"unjudged", r.Unjudged},
	}
}

func findingCells(f wire.Finding) []cell {
	return []cell{
		{"key", f.Key},
		{"found_at", f.FoundAt.Time},
		{"decision", string(f.Decision)},
		{"reason", f.Reason},
		{"error", f.Error},
		{"level", f.Level},
		{"change", f.Change},
		{"line", f.Line},
		{"link", f.Link},
		{"values", f.Values},
		{"diff", f.Diff},
		{"judgement", f.Judgement},
		{"judgement_error", f.JudgementError},
		{"task", f.Task},
		{"reminder", f.Reminder},
		{"to", encoded(len(f.To), f.To)},
		{"action", f.Action},
		{"erased", f.Erased},
		{"item_version", f.ItemVersion},
		{"id", f.ID},
		{"run", f.Run},
		{"version", f.Version},
		{"people", encoded(len(f.People), f.People)},
	}
}
