package alert

import (
	"encoding/json"

	"github.com/duly-scheduler/duly/internal/lib/schema"
	"github.com/duly-scheduler/duly/wire"
)

// Spec is an alert's document.
type Spec struct {
	Metric    wire.Metric   `json:"metric,omitzero" enum:"delivery_ratio,backlog,lateness,missed,run_overdue,scan_stale,calendar_ending,inbox_unread,secret_lost,node_down,clock_step,store_down" doc:"What it watches. Only the alert named default may go without."`
	Threshold Threshold     `json:"threshold,omitzero" doc:"It fires below this ratio, or above this count or duration. Each metric has a default."`
	Window    wire.Duration `json:"window,omitzero" doc:"How far back it looks, in whole minutes."`
	For       wire.Duration `json:"for,omitzero" doc:"How long that must last before it fires."`

	Target   string       `json:"target,omitzero" doc:"Watch only this target."`
	Schedule string       `json:"schedule,omitzero" doc:"Watch only this schedule."`
	Policy   string       `json:"policy,omitzero" doc:"Watch only this policy's reminders."`
	Scan     string       `json:"scan,omitzero" doc:"Watch only this scan."`
	Except   wire.Strings `json:"except,omitempty" doc:"The names of subjects to leave alone."`

	Notification
	Runbook string `json:"runbook,omitzero" doc:"The URL of your own runbook. The default is the built-in one."`
	Paused  bool   `json:"paused,omitzero" doc:"It is turned off."`
}

// Notification is who hears of an alert, and how. What an alert leaves out, it takes from the one named default.
type Notification struct {
	Via      string        `json:"via,omitzero" doc:"The channel or http target that its messages go through."`
	Fallback string        `json:"fallback,omitzero" doc:"A second one, for when the first does not accept a message."`
	Owner    string        `json:"owner,omitzero" doc:"Who is to see to it. Its messages name them."`
	To       string        `json:"to,omitzero" doc:"A contact or an address, for a route that needs one. The default is the owner."`
	Repeat   wire.Duration `json:"repeat,omitzero" doc:"How often it is sent until acknowledged. The default is 30m."`
	Language string        `json:"language,omitzero" doc:"en or zh. The default is the contact's, or the namespace's, or en."`
	Zone     string        `json:"zone,omitzero" doc:"The IANA zone of the times in its messages. The default is the contact's, or the namespace's, or UTC."`
}

// Threshold is a number or a text, as it was written.
type Threshold struct{ json.RawMessage }

// Schema implements schema.Provider.
func (Threshold) Schema(schema.Registry) *schema.Schema {
	return &schema.Schema{OneOf: []*schema.Schema{{Type: schema.TypeNumber}, {Type: schema.TypeString}}}
}
