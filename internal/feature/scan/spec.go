package scan

import (
	"encoding/json"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/feature/scan/llm"
	"github.com/duly-scheduler/duly/wire"
)

// Spec is a scan's document.
type Spec struct {
	Source string `json:"source"`
	source.Query
	Vars map[string]json.RawMessage `json:"vars,omitempty" doc:"Values for the query or the path. Text is a template."`
	Zone string                     `json:"zone,omitzero" doc:"The IANA zone of now, and of the business date of a run by hand. The default is the source's, or else its schedule's, or else the namespace's. A scan that uses the date must have one of them."`

	When        string      `json:"when,omitzero" doc:"The condition that picks items. The default is all."`
	Level       string      `json:"level,omitzero" doc:"An expression that grades an item."`
	Link        string      `json:"link,omitzero" doc:"An expression for an item's address."`
	Readers     string      `json:"readers,omitzero" doc:"An expression for the names of those who may be told of an item."`
	ItemVersion string      `json:"item_version,omitzero" doc:"An expression for the source's version of an item. The default is the changes column."`
	Repeat      *RepeatSpec `json:"repeat,omitzero"`
	Enrich      *EnrichSpec `json:"enrich,omitzero"`
	Action      ActionSpec  `json:"action"`
	TuningSpec
}

// TuningSpec has the settings that can be changed without reading everything again.
type TuningSpec struct {
	PageSize *int          `json:"page_size,omitzero" minimum:"1" maximum:"10000" doc:"The default is 500; with enrich, 20."`
	Timeout  wire.Duration `json:"timeout,omitzero" doc:"How long one statement or request may take. The default is 30s."`
	Pace     wire.Duration `json:"pace,omitzero" doc:"A pause between pages."`
	Budget   BudgetSpec    `json:"budget,omitzero"`
	Preview  bool          `json:"preview,omitzero" doc:"Actions are rendered and kept, not sent. It has a position and a memory of its own."`
}

// BudgetSpec bounds one shard of a run. The next run goes on from where it stopped.
type BudgetSpec struct {
	Time   wire.Duration `json:"time,omitzero" doc:"The default is 10m."`
	Items  *int          `json:"items,omitzero" minimum:"1" doc:"The default is no limit."`
	Tokens *int          `json:"tokens,omitzero" minimum:"1" doc:"Beyond these, findings go out without a judgement. The default is 200,000."`
}

// RepeatSpec says when an item that still matches is acted on again.
type RepeatSpec struct {
	Per   per           `json:"per,omitzero" enum:"match,item,level,change,day,run" doc:"It is acted on once for each. The default is match: again when it matches anew, or a date that the rule looks at has moved."`
	Every wire.Duration `json:"every,omitzero" doc:"And again whenever so long has passed."`
}

// per says what counts as a new occasion to act on an item.
type per string

const (
	perMatch  per = "match"
	perItem   per = "item"
	perLevel  per = "level"
	perChange per = "change"
	perDay    per = "day"
	perRun    per = "run"
)

// These are the values of a reminder's Gone.
const (
	goneDone   = "done"
	goneCancel = "cancel"
	goneKeep   = "keep"
)

// EnrichSpec asks a model about each finding.
type EnrichSpec struct {
	Model  string     `json:"model"`
	Prompt string     `json:"prompt" doc:"A template. The model sees nothing else."`
	Fields llm.Fields `json:"fields" doc:"What its answer must have."`
}

// ActionSpec is a task, a reminder or a digest.
type ActionSpec struct {
	Target       string            `json:"target,omitzero"`
	ID           string            `json:"id,omitzero" doc:"A template. A task that already has this id counts as de-duplicated, unless it was missed, skipped, or cancelled by its caller."`
	Payload      json.RawMessage   `json:"payload,omitzero" doc:"JSON whose strings are templates. The default is the item."`
	Labels       map[string]string `json:"labels,omitempty" doc:"Their values are templates."`
	Priority     wire.Priority     `json:"priority,omitzero" enum:"high,normal,low"`
	After        wire.Duration     `json:"after,omitzero"`
	ExpiresAfter wire.Duration     `json:"expires_after,omitzero"`

	Reminder *ReminderSpec     `json:"reminder,omitzero"`
	Digest   *DigestActionSpec `json:"digest,omitzero"`
	Recheck  *bool             `json:"recheck,omitzero" doc:"false sends a task or a line even if its item has been finished meanwhile."`
}

// ReminderSpec has the fields of a reminder, as templates.
type ReminderSpec struct {
	ID         string          `json:"id,omitzero" doc:"The default is the scan's name, a colon and the key."`
	Policy     string          `json:"policy"`
	DueAt      string          `json:"due_at"`
	Zone       string          `json:"zone,omitzero"`
	To         json.RawMessage `json:"to"`
	EscalateTo json.RawMessage `json:"escalate_to,omitzero"`
	Title      string          `json:"title"`
	URL        string          `json:"url,omitzero" doc:"The default is the item's link."`
	Data       json.RawMessage `json:"data,omitzero"`
	Gone       string          `json:"gone,omitzero" enum:"done,cancel,keep" doc:"What becomes of it when its item is gone, or no longer matches. The default is cancel."`
}

// DigestActionSpec joins a run's findings in one message for each recipient.
type DigestActionSpec struct {
	Via   string          `json:"via"`
	To    json.RawMessage `json:"to,omitzero" doc:"A name or a list of names, as templates. A group chat needs none."`
	Title string          `json:"title,omitzero" doc:"A template over scan, business_date, to and count."`
	Line  string          `json:"line" doc:"A template: what it says of each finding."`
}
