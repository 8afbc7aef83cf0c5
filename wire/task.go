package wire

import "encoding/json"

// State is where a task stands.
type State string

// A task is open while Scheduled or Running. Skipped, Cancelled and Previewed excuse it;
// Unconfirmed, Dead and Expired count as missed.
const (
	Scheduled   State = "scheduled"   // waiting for its time, or for its next attempt
	Running     State = "running"     // being sent, or accepted and waiting for its completion call
	Delivered   State = "delivered"   // the target confirmed it
	Skipped     State = "skipped"     // its guard or its receiver said that it was not needed
	Cancelled   State = "cancelled"   // withdrawn
	Previewed   State = "previewed"   // kept, not sent
	Unconfirmed State = "unconfirmed" // may have been sent, and nothing can tell
	Dead        State = "dead"        // refused for good, or out of attempts
	Expired     State = "expired"     // too late to be of use
)

// States lists every state.
func States() []State {
	return []State{Scheduled, Running, Delivered, Skipped, Cancelled, Previewed, Unconfirmed, Dead, Expired}
}

// Open reports whether a task in this state has yet to end.
func (s State) Open() bool { return s == Scheduled || s == Running }

// Priority orders a target's backlog.
type Priority string

// The priorities. The default is Normal.
const (
	High   Priority = "high"
	Normal Priority = "normal"
	Low    Priority = "low"
)

// Outcome is how one attempt went.
type Outcome string

// The outcomes of an attempt.
const (
	OutcomeAccepted  Outcome = "accepted"  // the target took it
	OutcomeSkipped   Outcome = "skipped"   // the guard or the target said that it was not needed
	OutcomeFailed    Outcome = "failed"    // it did not get through; worth another try
	OutcomeThrottled Outcome = "throttled" // the target asked for a pause; uses up no attempt
	OutcomeRefused   Outcome = "refused"   // the target will never take it
	OutcomeUnknown   Outcome = "unknown"   // the request may have left, and no answer came
)

// NewTask asks for one delivery. It takes one of At, After and AfterParameter.
type NewTask struct {
	ID           string            `json:"id,omitempty" doc:"Your id for the task, which makes the request safe to repeat. Duly makes one if there is none."`
	Target       string            `json:"target" doc:"The name of the target to deliver to."`
	At           Instant           `json:"at,omitempty" doc:"When it is due. A time in the past is due at once."`
	After        Duration          `json:"after,omitempty" doc:"How long after this request it is due."`
	Zone         string            `json:"zone,omitempty" doc:"The IANA zone of a wall time, such as Asia/Shanghai. The default is the namespace's."`
	Payload      json.RawMessage   `json:"payload,omitempty" doc:"Any JSON, delivered byte for byte."`
	Labels       map[string]string `json:"labels,omitempty" doc:"Up to 16 pairs to find the task by."`
	Priority     Priority          `json:"priority,omitempty"`
	ExpiresAfter Duration          `json:"expires_after,omitempty" doc:"How long after its due time the task is still worth sending."`

	AfterParameter ParameterKey `json:"after_parameter,omitzero" doc:"Like after, with the delay that a duration parameter has when the task is made."`
}

// ParameterKey picks one value of a parameter.
type ParameterKey struct {
	Name string `json:"name"`
	Key  string `json:"key,omitempty" doc:"Without one, or with one that the parameter does not have, the value is its default."`
}

// TaskBatch asks for many tasks, all or none.
type TaskBatch struct {
	Tasks []NewTask `json:"tasks"`
}

// TaskBatchResult counts the tasks of a TaskBatch.
type TaskBatchResult struct {
	Created  int `json:"created"`
	Existing int `json:"existing"`
}

// TaskEdit changes a scheduled task. Fields left out stay as they are.
type TaskEdit struct {
	Target       string            `json:"target,omitempty"`
	At           Instant           `json:"at,omitempty"`
	After        Duration          `json:"after,omitempty"`
	Zone         string            `json:"zone,omitempty"`
	Payload      json.RawMessage   `json:"payload,omitempty"`
	Labels       map[string]string `json:"labels,omitzero" doc:"Replaces all the labels; an empty object removes them."`
	Priority     Priority          `json:"priority,omitempty"`
	ExpiresAfter Duration          `json:"expires_after,omitempty"`
}

// Task is a task as it stands.
type Task struct {
	ID            string            `json:"id"`
	Target        string            `json:"target"`
	State         State             `json:"state"`
	Reason        string            `json:"reason,omitempty" doc:"Why it is in this state."`
	ReasonCode    string            `json:"reason_code,omitempty" doc:"Names the reason for programs, whatever its words."`
	DueAt         Time              `json:"due_at"`
	NextAttemptAt Time              `json:"next_attempt_at,omitzero" doc:"When a scheduled task is next tried, if not at its due time."`
	FinishedAt    Time              `json:"finished_at,omitzero"`
	Labels        map[string]string `json:"labels,omitempty"`
	Priority      Priority          `json:"priority"`
	ExpiresAfter  Duration          `json:"expires_after,omitempty"`
	DeliveryID    string            `json:"delivery_id" doc:"What a receiver de-duplicates by. Retries keep it."`
	Version       int64             `json:"version" doc:"Rises with each change. Give it in If-Match to catch a concurrent edit."`
	CreatedAt     Time              `json:"created_at"`
	CreatedBy     string            `json:"created_by"`
	CreatedAs     Acting            `json:"created_as,omitzero"`
	Run           *RunFacts         `json:"run,omitempty" doc:"The run that it belongs to, if a schedule made it."`
	Step          *StepFacts        `json:"step,omitempty" doc:"The reminder that it is a message of, if it is one."`
	Digest        bool              `json:"digest,omitempty" doc:"It is a scan's digest, which is worded as it is sent. Its payload cannot be edited."`
	Restricted    bool              `json:"restricted,omitempty" doc:"It comes from a scan that has readers, so its payload, labels, result, reason and details are withheld from this caller."`
	MaybeSent     bool              `json:"maybe_sent,omitempty" doc:"The outcome of an earlier attempt is unknown, so the receiver may have acted on it."`
	Attempts      []Attempt         `json:"attempts" doc:"Oldest first."`
	Changes       []TaskChange      `json:"changes,omitempty" doc:"What callers did to it after making it, oldest first."`
	Result        json.RawMessage   `json:"result,omitempty" doc:"The JSON that the target answered."`
	Payload       json.RawMessage   `json:"payload,omitempty"`
}

// Attempt is one try at delivering a task.
type Attempt struct {
	StartedAt  Time         `json:"started_at"`
	DurationMS int64        `json:"duration_ms"`
	Node       string       `json:"node"`
	DeliveryID string       `json:"delivery_id"`
	Guard      GuardVerdict `json:"guard,omitempty" enum:"agreed,objected,failed" doc:"What the last guard that was asked said."`
	Outcome    Outcome      `json:"outcome"`
	Detail     string       `json:"detail"`
	DetailCode string       `json:"detail_code,omitempty" doc:"Names the detail for programs. A receiver's own words have no code."`
	Output     string       `json:"output,omitempty" doc:"What a command printed."`
}

// GuardVerdict is what a guard said of one attempt.
type GuardVerdict string

// A guard's verdicts.
const (
	GuardAgreed   GuardVerdict = "agreed"
	GuardObjected GuardVerdict = "objected"
	GuardFailed   GuardVerdict = "failed" // it gave no answer
)

// StepFacts say which reminder a task is a message of.
type StepFacts struct {
	Reminder string `json:"reminder"`
	To       string `json:"to"`
}

// TaskChange is one thing that a caller did to a task.
type TaskChange struct {
	Version    int64  `json:"version" doc:"The version that it made."`
	At         Time   `json:"at"`
	By         string `json:"by"`
	As         Acting `json:"as,omitzero"`
	Action     string `json:"action" doc:"The call: edit, replace, cancel, run, retry, resend, resolve or complete."`
	Detail     string `json:"detail,omitempty"`
	DetailCode string `json:"detail_code,omitempty" doc:"Names the detail for programs. A receiver's own words have no code."`
}

// Verdict is what someone found out about an unconfirmed task.
type Verdict string

// The verdicts.
const (
	AsDelivered Verdict = "delivered" // it did arrive
	AsRetry     Verdict = "retry"     // it did not: send it again under the same delivery id
	AsDead      Verdict = "dead"      // give up on it
)

// Resolution settles an unconfirmed task.
type Resolution struct {
	As Verdict `json:"as"`
}

// Completion is a receiver's report on a task that it accepted with 202.
type Completion struct {
	OK         *bool           `json:"ok" doc:"true delivers the task; false counts as a failed attempt."`
	DeliveryID string          `json:"delivery_id,omitempty" doc:"The request's webhook-id. With it, a late report cannot end a later delivery of the same task."`
	Attempt    int             `json:"attempt,omitempty" minimum:"1" doc:"The request's Duly-Attempt. With it, a report is safe to repeat, and a failure counts at once."`
	Result     json.RawMessage `json:"result,omitempty"`
}

// GuardAnswer is what a guard URL answers, given the task.
type GuardAnswer struct {
	Proceed *bool  `json:"proceed"`
	Reason  string `json:"reason,omitempty"`
}
