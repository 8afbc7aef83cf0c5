package wire

import "encoding/json"

// ScheduleStatus stands under "status" in a schedule that is read back. Saving ignores it.
type ScheduleStatus struct {
	LastRun *ScheduleRun `json:"last_run,omitempty" doc:"The run that was planned last, without its result."`
	NextAt  Time         `json:"next_at,omitzero" doc:"When the next run is due, jitter included. A paused or ended schedule has none."`
}

// NextRunQuery says how many of the schedules that come due soonest to list.
type NextRunQuery struct {
	Limit int `query:"limit" doc:"1 to 100. The default is 10."`
}

// NextRun is when a schedule next comes due.
type NextRun struct {
	Schedule string `json:"schedule"`
	At       Time   `json:"at"`
}

// ScheduleTrial asks when a schedule would run, whether or not it has been saved. Its calendar must have been.
type ScheduleTrial struct {
	Document json.RawMessage `json:"document" doc:"A schedule's definition. Only what sets its times counts, so it needs no target. Its name fixes its jitter."`
	Limit    int             `json:"limit,omitempty" doc:"How many times to list: 1 to 100. The default is 5."`
}

// ScheduleTrialResult is when a schedule would run, if it were not paused.
type ScheduleTrialResult struct {
	Zone          string `json:"zone"`
	Times         []Time `json:"times" doc:"When its next runs would be due, jitter included. There are fewer than the limit if it ends."`
	UncoveredYear int    `json:"uncovered_year,omitempty" doc:"The first of those times' years whose holidays its calendar lacks."`
}

// Trigger is what made a run.
type Trigger string

// The triggers.
const (
	TriggerSchedule Trigger = "schedule" // its time came
	TriggerCatchUp  Trigger = "catch-up" // its time came while Duly was away or behind
	TriggerManual   Trigger = "manual"   // someone asked for it
	TriggerBackfill Trigger = "backfill" // a backfill, or a retry of its task
)

// ScheduleRun is one occurrence of a schedule, or with Count a range of those that were passed over.
type ScheduleRun struct {
	PlannedAt    Time    `json:"planned_at"`
	BusinessDate string  `json:"business_date" doc:"The date of planned_at in the schedule's zone."`
	Count        int     `json:"count,omitempty" doc:"In a range, how many occurrences were passed over."`
	Through      Time    `json:"through,omitzero" doc:"In a range, the last of them."`
	Trigger      Trigger `json:"trigger" enum:"schedule,catch-up,manual,backfill"`
	Version      int64   `json:"version" doc:"The version of the schedule that it used."`
	Overdue      bool    `json:"overdue,omitempty" doc:"It was, or still is, unfinished at its deadline."`
	Progress
	Shards []Progress `json:"shards,omitempty" doc:"Each shard in order, if there is more than one. The run's own fields then sum them up."`
}

// Progress is how a run, or one shard of it, stands.
type Progress struct {
	State      State           `json:"state"`
	Reason     string          `json:"reason,omitempty"`
	ReasonCode string          `json:"reason_code,omitempty" doc:"Names the reason for programs, whatever its words."`
	Task       string          `json:"task,omitempty" doc:"The id of its task."`
	Node       string          `json:"node,omitempty"`
	StartedAt  Time            `json:"started_at,omitzero" doc:"The start of the first attempt, once that has ended."`
	FinishedAt Time            `json:"finished_at,omitzero"`
	DurationMS int64           `json:"duration_ms,omitempty" doc:"From started_at to finished_at."`
	Result     json.RawMessage `json:"result,omitempty" doc:"The JSON that the target answered."`
}

// ScheduleRunQuery picks runs by their planned time. A range counts by its first occurrence.
type ScheduleRunQuery struct {
	From Instant `query:"from" doc:"Planned at or after this time."`
	To   Instant `query:"to" doc:"Planned before this time."`
	Zone string  `query:"zone" doc:"The IANA zone of wall times. The default is the schedule's."`
}

// ScheduleRunRequest asks for a run now, or with one of its fields for an earlier run again.
type ScheduleRunRequest struct {
	BusinessDate string  `json:"business_date,omitempty" doc:"A date, such as 2027-03-01: that day's last run."`
	PlannedAt    Instant `json:"planned_at,omitempty" doc:"The planned time of a run that is on record."`
}

// Backfill asks for the runs in a window that have not been delivered.
type Backfill struct {
	From   Instant `json:"from" doc:"Planned at or after this time."`
	To     Instant `json:"to" doc:"Planned before this time."`
	Zone   string  `json:"zone,omitempty" doc:"The IANA zone of wall times. The default is the schedule's."`
	DryRun bool    `json:"dry_run,omitempty" doc:"Only count them."`
}

// BackfillResult counts the runs in a Backfill's window.
type BackfillResult struct {
	Created     int `json:"created" doc:"How many were queued; in a dry run, how many would be."`
	Existing    int `json:"existing" doc:"How many had been delivered, or were under way."`
	Unconfirmed int `json:"unconfirmed,omitempty" doc:"How many may have been delivered, and were left for you to resolve."`
}

// RunFacts is what a target is told about the run that a task belongs to.
type RunFacts struct {
	Schedule     string `json:"schedule"`
	PlannedAt    Time   `json:"planned_at"`
	BusinessDate string `json:"business_date"`
	Shard        int    `json:"shard" doc:"From 0."`
	Shards       int    `json:"shards"`
}
