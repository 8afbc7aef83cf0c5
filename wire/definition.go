package wire

import "encoding/json"

// Kind is a kind of definition.
type Kind string

// The kinds of definition.
const (
	KindTarget    Kind = "Target"    // a place that tasks are delivered to
	KindSchedule  Kind = "Schedule"  // when to call a target, again and again
	KindCalendar  Kind = "Calendar"  // which days are working days
	KindPolicy    Kind = "Policy"    // when and how people are reminded
	KindContact   Kind = "Contact"   // a person who can be reminded
	KindSource    Kind = "Source"    // a place that scans read
	KindScan      Kind = "Scan"      // what to look for in a source, and what to do about it
	KindModel     Kind = "Model"     // a language model that a scan may ask
	KindParameter Kind = "Parameter" // a value that editors may change, within bounds
	KindAlert     Kind = "Alert"     // what to watch, and whom to tell
)

// Kinds lists every kind of definition.
func Kinds() []Kind {
	return []Kind{
		KindTarget, KindSchedule, KindCalendar, KindPolicy, KindContact,
		KindSource, KindScan, KindModel, KindParameter, KindAlert,
	}
}

// Collection is the kind's name in a path, as in /v1/targets.
func (k Kind) Collection() string {
	return map[Kind]string{
		KindTarget: "targets", KindSchedule: "schedules", KindCalendar: "calendars", KindPolicy: "policies", KindContact: "contacts",
		KindSource: "sources", KindScan: "scans", KindModel: "models", KindParameter: "parameters", KindAlert: "alerts",
	}[k]
}

// Masked stands for a secret in a definition that is read back. Saving it keeps the secret.
const Masked = "********"

// Definition is one version of a named document. In JSON its own fields stand beside those of Header.
type Definition struct {
	Header
	// Document is the whole JSON object, header included. It can be saved again as it is.
	Document json.RawMessage `json:"-"`
}

// Header is what every definition has, whatever its kind. Saving takes only Kind and Name from it.
type Header struct {
	Kind      Kind   `json:"kind"`
	Name      string `json:"name"`
	Version   int64  `json:"version"`
	UpdatedAt Time   `json:"updated_at"`
	UpdatedBy string `json:"updated_by"`
	UpdatedAs Acting `json:"updated_as,omitzero"`
	// Pause is nil unless it is a target, a schedule or an alert that is paused now. No version has one.
	Pause *Pause `json:"pause,omitempty"`
	// RolledBack is nil except in the answer to a rollback.
	RolledBack *RolledBack `json:"rolled_back,omitempty"`
}

// RolledBack says what a rollback did.
type RolledBack struct {
	From   int64    `json:"from" doc:"The version that was the newest before."`
	To     int64    `json:"to" doc:"The version that it went back to."`
	Fields []string `json:"fields,omitempty" doc:"The fields that changed."`
}

// Pause says who paused a target, a schedule or an alert, when, and why.
type Pause struct {
	At     Time   `json:"at"`
	By     string `json:"by"`
	As     Acting `json:"as,omitzero"`
	Reason string `json:"reason,omitempty"`
}

// PauseRequest pauses or resumes a target, a schedule or an alert.
type PauseRequest struct {
	Reason string `json:"reason,omitempty" doc:"Why, in one line. It goes to the audit log, and is shown for as long as a pause lasts."`
}

// MarshalJSON writes the document.
func (d Definition) MarshalJSON() ([]byte, error) {
	if d.Document == nil {
		return json.Marshal(d.Header)
	}
	return d.Document, nil
}

// UnmarshalJSON keeps the document and reads its header.
func (d *Definition) UnmarshalJSON(data []byte) error {
	d.Document = append(json.RawMessage(nil), data...)
	return json.Unmarshal(data, &d.Header)
}

// Apply saves many definitions, all or none. Each document has kind and name beside its own fields.
type Apply struct {
	Documents []json.RawMessage `json:"documents"`
	Files     []string          `json:"files,omitempty" doc:"The name of each document's file, in order. A document is compared with what its file last said."`
	DryRun    bool              `json:"dry_run,omitempty" doc:"Check them and report, but save nothing."`
	Force     bool              `json:"force,omitempty" doc:"Save each document as it stands, even over what has been changed since it was last applied."`
}

// Effect is what saving did to a definition.
type Effect string

// The effects of saving.
const (
	Created   Effect = "created"
	Updated   Effect = "updated"
	Unchanged Effect = "unchanged"
	// LeftDeleted is for a definition that a person has deleted, and whose file has not changed since.
	LeftDeleted Effect = "left deleted"
)

// ApplyResult reports on each document of an Apply, in order.
type ApplyResult struct {
	Items []Applied `json:"items"`
}

// Applied reports on one document of an Apply.
type Applied struct {
	Kind      Kind      `json:"kind"`
	Name      string    `json:"name"`
	Version   int64     `json:"version"`
	Effect    Effect    `json:"effect"`
	Fields    []string  `json:"fields,omitempty" doc:"The fields that an update changed."`
	Kept      []string  `json:"kept,omitempty" doc:"The fields that stay as someone has set them, since the document's own value has not changed."`
	Replaced  []string  `json:"replaced,omitempty" doc:"The fields that would have been kept, but do not fit what the document has changed."`
	Templated []string  `json:"templated,omitempty" doc:"The fields whose double braces were text, and now begin a template."`
	Pause     *Pause    `json:"pause,omitempty" doc:"Its pause, if it is paused."`
	Deletion  *Deletion `json:"deletion,omitempty" doc:"Who had deleted it, if the effect is created or left deleted."`
}

// Deletion says who deleted a definition, and when.
type Deletion struct {
	By string `json:"by"`
	As Acting `json:"as,omitzero"`
	At Time   `json:"at"`
}

// Rollback saves an earlier version of a definition again, as its newest.
type Rollback struct {
	Version int64 `json:"version,omitempty" doc:"The version to go back to. The default is the last one that differs from the current, unless a rollback left it."`
}

// AuditQuery picks entries of the audit log.
type AuditQuery struct {
	Kind  string `query:"kind" doc:"Only entries about this kind of thing, such as Target or Token."`
	Name  string `query:"name" doc:"Only entries about things of this name."`
	Actor string `query:"actor" doc:"Only what the token or the user of this name did."`
	As    string `query:"as" doc:"Only what was done as a user, a token, a link or a contact. token:ID picks one token, by its id or the last 8 characters of that."`
}

// AuditEntry records who changed what, and when.
type AuditEntry struct {
	At         Time   `json:"at"`
	Actor      string `json:"actor"`
	As         Acting `json:"as,omitzero"`
	Action     string `json:"action"`
	Kind       string `json:"kind"`
	Name       string `json:"name,omitempty"`
	Version    int64  `json:"version,omitempty"`
	Detail     string `json:"detail,omitempty"`
	DetailCode string `json:"detail_code,omitempty" doc:"Names the detail for programs. A person's own words have no code."`
}
