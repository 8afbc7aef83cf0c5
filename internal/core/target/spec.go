package target

import (
	stdjson "encoding/json"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/schema"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

// Spec is the part of a target's document that every type has.
type Spec struct {
	Rate        RateText        `json:"rate,omitzero" doc:"At most so many sends in any window, across all nodes: 100/s, 20/m, 1000/h. The default is a channel's vendor's limit, and else none."`
	Concurrency *int            `json:"concurrency,omitzero" minimum:"1" maximum:"10000" doc:"At most so many sends at once, across all nodes. The default is 64, or 8 for sql."`
	Timeout     wire.Duration   `json:"timeout,omitzero" doc:"How long one send, or one question to the guard, may take. The default is 30s, and 1h for a command or a schedule's job."`
	Retry       RetrySpec       `json:"retry,omitzero"`
	Idempotent  *bool           `json:"idempotent,omitzero" doc:"Whether the receiver ignores a repeat under the same delivery id. If not, an unknown outcome ends the task as unconfirmed."`
	Guard       *GuardSpec      `json:"guard,omitzero" doc:"Asked just before each send whether the task is still needed."`
	Completion  *CompletionSpec `json:"completion,omitzero" doc:"Makes 202 mean that the receiver will call back with the outcome."`
	Then        []FollowUpSpec  `json:"then,omitempty" doc:"Tasks made once, if this one is delivered."`
	Paused      bool            `json:"paused,omitzero" doc:"Tasks wait, and none is sent."`
	Preview     Condition       `json:"preview,omitzero" doc:"true, or a condition that picks tasks: these end as previewed and are not sent."`
}

// RetrySpec says how often, and how far apart, a task is tried.
type RetrySpec struct {
	Attempts   *int          `json:"attempts,omitzero" minimum:"1" maximum:"1000" doc:"In all, the first included. The default is 8."`
	Backoff    wire.Duration `json:"backoff,omitzero" doc:"The wait after the first failure; it then doubles. The default is 1s."`
	MaxBackoff wire.Duration `json:"max_backoff,omitzero" doc:"The longest wait. The default is 1h."`
}

// GuardSpec says whom to ask whether a task is still needed.
type GuardSpec struct {
	URL     secret.URL              `json:"url,omitzero" template:"true" doc:"Gets the task as JSON, and answers {\"proceed\": BOOL, \"reason\": TEXT}."`
	Headers map[string]secret.Value `json:"headers,omitempty" template:"true" doc:"Their values are templates."`
	Source  string                  `json:"source,omitzero" doc:"In place of url: an SQL source to ask."`
	Query   string                  `json:"query,omitzero" instead:"bind a field as :NAME" doc:"With source: a SELECT, where :NAME binds a payload field. A row means yes."`
	outbound.Network
}

// CompletionSpec says how long a receiver has to report on a task that it accepted.
type CompletionSpec struct {
	Within wire.Duration `json:"within" doc:"After this long without a completion call, the outcome is unknown."`
}

// FollowUpSpec describes a task that follows a delivery.
type FollowUpSpec struct {
	Target  string             `json:"target"`
	When    string             `json:"when,omitzero" doc:"A condition; without one the task is always made."`
	After   wire.Duration      `json:"after,omitzero" doc:"How long after the delivery it is due. The default is at once."`
	Payload stdjson.RawMessage `json:"payload,omitzero" doc:"JSON whose strings are templates. The default is the same payload."`
}

// RateText is a rate as it is written, such as 100/s.
type RateText string

// UnmarshalJSON says what a bare number lacks.
func (r *RateText) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*string)(r), jsontext.AllowInvalidUTF8(true)); err != nil {
		return i18n.Errorf("must be a number and a unit, like 100/s, 20/m or 1000/h")
	}
	return nil
}

// Condition is an expression, which JSON may also give as true or false. The zero value is false.
type Condition string

// UnmarshalJSON reads a boolean or a string.
func (c *Condition) UnmarshalJSON(data []byte) error {
	switch string(data) {
	case "true":
		*c = "true"
	case "false", "null":
		*c = ""
	default:
		if err := json.Unmarshal(data, (*string)(c), jsontext.AllowInvalidUTF8(true)); err != nil {
			return i18n.Errorf("must be true, false, or a condition in quotes")
		}
	}
	return nil
}

// MarshalJSON writes "true" as a boolean.
func (c Condition) MarshalJSON() ([]byte, error) {
	if c == "true" {
		return []byte(c), nil
	}
	return wire.Marshal(string(c))
}

// Schema implements schema.Provider.
func (Condition) Schema(schema.Registry) *schema.Schema {
	return &schema.Schema{OneOf: []*schema.Schema{{Type: schema.TypeBoolean}, {Type: schema.TypeString}}}
}
