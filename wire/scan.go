package wire

import "encoding/json"

// Coverage is how much of its source a run read.
type Coverage string

// The coverages.
const (
	CoverageComplete Coverage = "complete" // nothing is left unread
	CoveragePartial  Coverage = "partial"
	CoverageNone     Coverage = "none"
)

// ScanCounts are a run's decisions.
type ScanCounts struct {
	Scanned       int64 `json:"scanned"`
	Matched       int64 `json:"matched"`
	Created       int64 `json:"created" doc:"Items that got a task, a line of a digest or a new reminder."`
	Updated       int64 `json:"updated,omitempty" doc:"Items whose reminder was there already, and was changed."`
	Deduplicated  int64 `json:"deduplicated" doc:"Items that had been acted on already."`
	Failed        int64 `json:"failed" doc:"Items that could not be read, judged or rendered, whose action is failing, or that keep coming back. Its findings say why."`
	FailedActions int64 `json:"failed_actions,omitempty" doc:"Those of failed whose task is being retried, or has been missed. One that this run made moves to created once it gets through."`
	Withdrawn     int64 `json:"withdrawn" doc:"Actions that were taken back, since their items had been finished."`
	Tokens        int64 `json:"tokens,omitempty" doc:"What the model was paid."`
	Unjudged      int64 `json:"unjudged,omitempty" doc:"The findings that went out without the model's judgement. Each says why."`
}

// ScanRun is one run of a scan, over all its shards.
type ScanRun struct {
	ID             int64    `json:"id"`
	State          State    `json:"state" doc:"As a task's: delivered once it has ended in good order, dead if its source failed."`
	Coverage       Coverage `json:"coverage" enum:"complete,partial,none"`
	StoppedBecause string   `json:"stopped_because,omitempty"`
	ScanCounts
	Delivery     ScanDelivery `json:"delivery"`
	Version      int64        `json:"version" doc:"The scan's."`
	BusinessDate string       `json:"business_date"`
	Schedule     string       `json:"schedule,omitempty"`
	Shards       int          `json:"shards"`
	Preview      bool         `json:"preview,omitempty"`
	Incremental  bool         `json:"incremental,omitempty" doc:"It read only what had changed."`
	Resumed      bool         `json:"resumed,omitempty" doc:"It went on from where an earlier run had stopped."`
	StartedAt    Time         `json:"started_at,omitzero"`
	FinishedAt   Time         `json:"finished_at,omitzero"`
}

// ScanDelivery accounts for the tasks that a run made, or booked anew. The eight counts after Due sum to it.
type ScanDelivery struct {
	Due         int64 `json:"due"`
	Open        int64 `json:"open"`
	Delivered   int64 `json:"delivered"`
	Skipped     int64 `json:"skipped"`
	Cancelled   int64 `json:"cancelled"`
	Previewed   int64 `json:"previewed"`
	Unconfirmed int64 `json:"unconfirmed"`
	Dead        int64 `json:"dead"`
	Expired     int64 `json:"expired"`
}

// ScanStatus stands under "status" in a scan that is read back. Saving ignores it.
type ScanStatus struct {
	LastRun        *ScanRun `json:"last_run,omitempty"`
	LastCompleteAt Time     `json:"last_complete_at,omitzero" doc:"When a reading was last completed by every shard."`
}

// ScanRunRequest asks for a run now.
type ScanRunRequest struct {
	BusinessDate string `json:"business_date,omitempty" doc:"Such as 2027-03-01. The default is today in the scan's zone."`
	Full         bool   `json:"full,omitempty" doc:"Read everything from the start, whatever position has been saved."`
	AcceptEmpty  bool   `json:"accept_empty,omitempty" doc:"Believe a listing that is suddenly empty."`
}

// Decision is what a scan did about an item.
type Decision string

// The decisions.
const (
	DecisionCreated      Decision = "created"
	DecisionUpdated      Decision = "updated"      // its reminder was there already, and was changed
	DecisionDeduplicated Decision = "deduplicated" // a task with the action's id was there already
	DecisionPreviewed    Decision = "previewed"
	DecisionFailed       Decision = "failed"
)

// Decisions lists them all.
func Decisions() []Decision {
	return []Decision{DecisionCreated, DecisionUpdated, DecisionPreviewed, DecisionDeduplicated, DecisionFailed}
}

// Finding is an item that a scan acted on, or failed on, with the evidence.
type Finding struct {
	ID         int64    `json:"id"`
	Run        int64    `json:"run"`
	Key        string   `json:"key"`
	FoundAt    Time     `json:"found_at"`
	Decision   Decision `json:"decision" enum:"created,updated,deduplicated,previewed,failed"`
	Reason     string   `json:"reason,omitempty" doc:"Why it was acted on."`
	ReasonCode string   `json:"reason_code,omitempty" doc:"Names the reason for programs, whatever its words."`
	Error      string   `json:"error,omitempty"`
	ErrorCode  string   `json:"error_code,omitempty" doc:"Names the error for programs. A source's own words have no code."`
	Version    int64    `json:"version" doc:"The scan's."`

	Level       string          `json:"level,omitempty"`
	Change      string          `json:"change,omitempty" doc:"In a scan that follows changes: added, changed, deleted, hidden or unchanged."`
	ItemVersion string          `json:"item_version,omitempty" doc:"The source's version or time of the item."`
	Link        string          `json:"link,omitempty"`
	Values      json.RawMessage `json:"values,omitempty" doc:"The item as it was read."`
	Diff        string          `json:"diff,omitempty"`
	Erased      bool            `json:"erased,omitempty" doc:"Its content was removed when the item could no longer be read."`

	Judgement      json.RawMessage `json:"judgement,omitempty" doc:"What a model made of it. It is not a fact."`
	JudgementError string          `json:"judgement_error,omitempty" doc:"Why it went out without one."`

	Task     string          `json:"task,omitempty"`
	Reminder string          `json:"reminder,omitempty"`
	To       []string        `json:"to,omitempty" doc:"Whose digests it goes in. A person in place has their address after their name."`
	People   []Recipient     `json:"people,omitempty" doc:"Those of them who are described in place."`
	Line     string          `json:"line,omitempty" doc:"What a digest says of it."`
	Action   json.RawMessage `json:"action,omitempty" doc:"In a preview or a dry run, the task or the reminder that it would have made."`
}

// FindingQuery picks findings. Every field that is given must match.
type FindingQuery struct {
	Run      int64    `query:"run" doc:"A run's id."`
	Key      string   `query:"key"`
	Decision Decision `query:"decision" doc:"created, updated, deduplicated, previewed or failed."`
}

// ExplainQuery names an item.
type ExplainQuery struct {
	Key          string `query:"key"`
	BusinessDate string `query:"business_date" doc:"The date to ask about, such as 2027-03-01. The default is today in the scan's zone."`
}

// Explanation says why an item was or was not acted on.
type Explanation struct {
	Key     string   `json:"key"`
	Acted   bool     `json:"acted" doc:"Whether it has ever been acted on. A preview does not count."`
	Reason  string   `json:"reason" doc:"What has happened to it, and what a run would do with it now."`
	Matches *bool    `json:"matches,omitempty" doc:"Whether the rule holds for it now; absent if it could not be read or judged."`
	Finding *Finding `json:"finding,omitempty" doc:"Its last one."`
	// TaskState is empty once the task has been pruned.
	TaskState State `json:"task_state,omitempty" doc:"That of its last action's task."`

	Presence    ItemPresence    `json:"presence,omitempty" enum:"present,absent,hidden" doc:"Whether the source gives it now; left out if that could not be asked."`
	Values      json.RawMessage `json:"values,omitempty" doc:"Its fields as they are now, with long texts cut."`
	FalseParts  []FalsePart     `json:"false_parts,omitempty" doc:"The parts of when that keep it from matching."`
	ActionError string          `json:"action_error,omitempty" doc:"Why its task, its digest or a step of its reminder has failed, or is failing."`
}

// ItemPresence is what a source says of an item.
type ItemPresence string

// An item is absent if it is gone, or the query leaves it out.
const (
	ItemPresent ItemPresence = "present"
	ItemAbsent  ItemPresence = "absent"
	ItemHidden  ItemPresence = "hidden"
)

// FalsePart is a part of a rule that is false of an item.
type FalsePart struct {
	Condition string    `json:"condition"`
	Operands  []Operand `json:"operands,omitempty" doc:"The sides of a comparison that are not constant, or else the fields that it reads."`
}

// Operand is an expression within a rule, and its value for an item.
type Operand struct {
	Expression string `json:"expression"`
	Value      string `json:"value" doc:"Written as JSON, and shortened if it is long."`
}

// ScanTrial asks what a scan would do, whether or not it has been saved. Its source must have been.
type ScanTrial struct {
	Document     json.RawMessage `json:"document" doc:"A scan's definition. If a saved one has its name, that one's memory is used, and left as it is."`
	BusinessDate string          `json:"business_date,omitempty"`
	Limit        int             `json:"limit,omitempty" doc:"It stops after so many findings: 1 to 1,000. The default is 100."`
	// ScheduleZones let a file be tried before it is applied.
	ScheduleZones []string `json:"schedule_zones,omitempty" doc:"The zones of its schedules that are not saved yet, for a scan that takes its zone from them."`
}

// ScanTrialResult is what a scan would do. Nothing was stored or sent, and no model was asked.
type ScanTrialResult struct {
	Coverage       Coverage `json:"coverage" enum:"complete,partial,none"`
	StoppedBecause string   `json:"stopped_because,omitempty"`
	ScanCounts
	Findings []Finding `json:"findings"`
}

// ScanLeftovers counts the work that deleting a scan cancels.
type ScanLeftovers struct {
	Tasks     int `json:"tasks" doc:"Its tasks and digests that are waiting."`
	Reminders int `json:"reminders" doc:"Its open reminders."`
	Lines     int `json:"lines" doc:"The lines that an unfinished run has set aside for digests."`
}
