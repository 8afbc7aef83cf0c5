package client

import (
	"context"

	"github.com/duly-scheduler/duly/wire"
)

// ScheduleRuns returns one page of a schedule's runs, newest first.
func (c *Client) ScheduleRuns(
	ctx context.Context, name string, query wire.ScheduleRunQuery, page wire.Page,
) (wire.List[wire.ScheduleRun], error) {
	return do(ctx, c, of(wire.OpListScheduleRuns).on(name).with(wire.ScheduleRunsQuery{ScheduleRunQuery: query, Page: page}))
}

// RunSchedule runs a schedule now, or the earlier run that the request names again.
// If that run is still under way, it is returned as it stands.
func (c *Client) RunSchedule(ctx context.Context, name string, request wire.ScheduleRunRequest) (wire.ScheduleRun, error) {
	return do(ctx, c, of(wire.OpRunSchedule).on(name).sending(request))
}

// Backfill makes a schedule's runs in a window that have not been delivered.
// After a retry, runs that the first try made count as existing.
func (c *Client) Backfill(ctx context.Context, name string, backfill wire.Backfill) (wire.BackfillResult, error) {
	return do(ctx, c, of(wire.OpBackfillSchedule).on(name).sending(backfill))
}

// PauseSchedule stops a schedule from making runs.
func (c *Client) PauseSchedule(ctx context.Context, name string, options ...PauseOption) (wire.Definition, error) {
	return do(ctx, c, of(wire.OpPause(wire.KindSchedule)).on(name).sending(pauseRequest(options)))
}

// ResumeSchedule lets a paused schedule go on. What fell in the pause is not run.
func (c *Client) ResumeSchedule(ctx context.Context, name string, options ...PauseOption) (wire.Definition, error) {
	return do(ctx, c, of(wire.OpResume(wire.KindSchedule)).on(name).sending(pauseRequest(options)))
}

// TrySchedule lists the times at which a schedule would next run, and saves nothing.
func (c *Client) TrySchedule(ctx context.Context, trial wire.ScheduleTrial) (wire.ScheduleTrialResult, error) {
	return do(ctx, c, of(wire.OpTrySchedule).sending(trial))
}

// NextRuns returns the schedules that come due soonest.
func (c *Client) NextRuns(ctx context.Context, query wire.NextRunQuery) (wire.List[wire.NextRun], error) {
	return do(ctx, c, of(wire.OpListNextRuns).with(query))
}
