package wire

import "encoding/json"

// Limits that a server holds reminders to.
const (
	MaxBatchReminders    = 10_000
	MaxRecipients        = 100
	MaxReminderDataBytes = 16 << 10
)

// NewReminder says what is due, when, and for whom.
type NewReminder struct {
	ID         string          `json:"id,omitempty" doc:"Needed in a batch; otherwise the path gives it."`
	Policy     string          `json:"policy"`
	DueAt      Instant         `json:"due_at" doc:"A date alone means the end of that day."`
	Zone       string          `json:"zone,omitempty" doc:"The IANA zone of a wall time, and of recipients who have none. The default is the namespace's."`
	To         []Recipient     `json:"to"`
	EscalateTo []Recipient     `json:"escalate_to,omitempty" doc:"Who also gets the steps that escalate."`
	Title      string          `json:"title" doc:"What is due."`
	URL        string          `json:"url,omitempty" doc:"Where to act: an http or https URL."`
	Data       json.RawMessage `json:"data,omitempty" doc:"Any JSON up to 16 KiB, for templates, guards and http targets."`
}

// ReminderBatch sets many reminders, all or none.
type ReminderBatch struct {
	Reminders []NewReminder `json:"reminders"`
}

// ReminderBatchResult counts the reminders of a ReminderBatch.
type ReminderBatchResult struct {
	Created  int `json:"created"`
	Updated  int `json:"updated"`
	Existing int `json:"existing" doc:"How many were already as asked."`
}

// DryRun asks what a call would do.
type DryRun struct {
	DryRun bool `query:"dry_run" doc:"Show what the call would do, and change nothing."`
}

// ReminderState is where a reminder stands.
type ReminderState string

// The states of a reminder.
const (
	ReminderOpen      ReminderState = "open" // nobody has finished it, whether or not steps are left
	ReminderDone      ReminderState = "done"
	ReminderCancelled ReminderState = "cancelled"
)

// Reminder is a reminder as it stands.
type Reminder struct {
	ID            string          `json:"id"`
	State         ReminderState   `json:"state" enum:"open,done,cancelled"`
	Policy        string          `json:"policy"`
	PolicyVersion int64           `json:"policy_version" doc:"The version that it was last planned by."`
	DueAt         Time            `json:"due_at"`
	DueOn         string          `json:"due_on,omitempty" doc:"The date, if it is due on a day and not at a time. due_at is then the end of that day in zone."`
	Zone          string          `json:"zone,omitempty"`
	To            []Recipient     `json:"to"`
	EscalateTo    []Recipient     `json:"escalate_to,omitempty"`
	Title         string          `json:"title"`
	URL           string          `json:"url,omitempty"`
	Import        string          `json:"import,omitempty" doc:"The import that it is a row of. Only a read of this one reminder gives it."`
	CreatedAt     Time            `json:"created_at"`
	UpdatedAt     Time            `json:"updated_at" doc:"When it was last set, finished or snoozed."`
	UpdatedBy     string          `json:"updated_by"`
	UpdatedAs     Acting          `json:"updated_as,omitzero"`
	FinishedAt    Time            `json:"finished_at,omitzero" doc:"When it was marked done or cancelled, unless it is open."`
	FinishedBy    string          `json:"finished_by,omitempty"`
	FinishedAs    Acting          `json:"finished_as,omitzero"`
	Restricted    bool            `json:"restricted,omitempty" doc:"It comes from a scan that has readers, so this caller gets its id for a title, and no url, data or reasons."`
	InboxUnread   bool            `json:"inbox_unread,omitempty" doc:"It has steps for the inbox, and nothing has ever read one in this namespace. A list of reminders leaves it out."`
	Snoozes       []RunningSnooze `json:"snoozes,omitempty" doc:"Those that have yet to end. A list of reminders leaves them out."`
	Steps         []ReminderStep  `json:"steps,omitzero" doc:"Those of its present due time, in order. A list of reminders leaves them out."`
	EarlierSteps  []ReminderStep  `json:"earlier_steps,omitempty" doc:"Those that were sent or missed under its last few due times."`
	Data          json.RawMessage `json:"data,omitempty"`
}

// RunningSnooze is one person's snooze.
type RunningSnooze struct {
	Contact    string `json:"contact"`
	Until      Time   `json:"until"`
	PastDue    bool   `json:"past_due,omitempty" doc:"It lasts until the due time, or longer."`
	LastStepAt Time   `json:"last_step_at,omitzero" doc:"When the last step before the due time is sent in spite of it, if one is left."`
}

// ReminderStep is one message to one person.
type ReminderStep struct {
	Step       int    `json:"step" doc:"Its place in the policy as that is now, from 1, as in the funnel; 0 for the end of a snooze."`
	At         Time   `json:"at"`
	To         string `json:"to"`
	Inbox      string `json:"inbox,omitempty" doc:"The person's inbox, for GET /v1/inbox/{contact}. It is left out once they are off the reminder."`
	SentTo     string `json:"sent_to,omitempty" doc:"The address that it went to, if its person no longer has that."`
	Via        string `json:"via"`
	Fallback   bool   `json:"fallback" doc:"It stands in for, or follows, the step's first message."`
	State      State  `json:"state"`
	Reason     string `json:"reason,omitempty"`
	ReasonCode string `json:"reason_code,omitempty" doc:"Names the reason for programs, whatever its words."`
	MadeUpFor  bool   `json:"made_up_for,omitempty" doc:"It was missed, but another message has taken its place, or a replay found it no longer wanted."`
	ReadAt     Time   `json:"read_at,omitzero"`
	ClickedAt  Time   `json:"clicked_at,omitzero"`
	Task       string `json:"task,omitempty" doc:"The id of its task. A dry run has none."`
}

// ReminderQuery picks reminders. Every field that is given must match.
type ReminderQuery struct {
	Policy  string        `query:"policy"`
	Contact string        `query:"contact" doc:"The name of someone in to or escalate_to, whether defined or described in place."`
	Import  string        `query:"import" doc:"The name of an import, for the reminders of its rows."`
	State   ReminderState `query:"state" doc:"open, done or cancelled."`
	From    Instant       `query:"from" doc:"Due at or after this time."`
	To      Instant       `query:"to" doc:"Due before this time."`
	Zone    string        `query:"zone" doc:"The IANA zone of from and to, if they are wall times. The default is the namespace's."`
}

// Snooze asks for silence, and then for one more message. It takes For or Until; with neither, it lasts an hour.
type Snooze struct {
	For     Duration `json:"for,omitempty"`
	Until   Instant  `json:"until,omitempty"`
	Zone    string   `json:"zone,omitempty" doc:"The IANA zone of a wall time. The default is the reminder's."`
	Contact string   `json:"contact,omitempty" doc:"Whom it is for. The default is everyone in to."`
}

// ReminderReading says that a person has seen the messages sent to them so far.
type ReminderReading struct {
	Contact string `json:"contact"`
	Clicked bool   `json:"clicked,omitempty" doc:"They also went on to the reminder's URL."`
}

// Replan asks to apply a policy, as it is now, to its open reminders.
type Replan struct {
	DryRun bool `json:"dry_run,omitempty" doc:"Only count them."`
}

// ReplanResult counts the open reminders of a policy that was applied to them.
type ReplanResult struct {
	Replanned int      `json:"replanned" doc:"How many were planned anew; in a dry run, how many would be."`
	Unchanged int      `json:"unchanged"`
	Resent    int      `json:"resent" doc:"How many messages go out again by a new channel, since they lie in an inbox that nothing has ever read."`
	Failed    int      `json:"failed" doc:"How many could not be planned, and keep the steps that they had."`
	Failures  []string `json:"failures,omitempty" doc:"The first ten of those, each with its cause."`
}

// FunnelQuery picks steps by their time, in whole minutes.
type FunnelQuery struct {
	From Instant `query:"from" doc:"The default is 30 days before to."`
	To   Instant `query:"to" doc:"The default, and the latest, is now."`
	Zone string  `query:"zone" doc:"The IANA zone of from and to, if they are wall times. The default is the namespace's."`
}

// Funnel shows what came of a policy's steps.
type Funnel struct {
	From  Time         `json:"from"`
	To    Time         `json:"to"`
	Steps []FunnelStep `json:"steps"`
}

// FunnelStep counts one step, once for each person, whichever channel reached them.
type FunnelStep struct {
	Step      int    `json:"step" doc:"Its place in the policy, from 1; 0 for the ends of snoozes."`
	Name      string `json:"name" doc:"Such as: before 7d at 09:00."`
	Due       int64  `json:"due" doc:"Those whose time has come, less those that were skipped or cancelled."`
	Delivered int64  `json:"delivered"`
	Read      int64  `json:"read"`
	Clicked   int64  `json:"clicked"`
	Done      int64  `json:"done" doc:"Reminders that were finished with this as their last message."`
	Fallbacks int64  `json:"fallbacks" doc:"Messages that the fallback delivered."`
}

// PolicyTrial asks what a policy would send one person about a sample reminder.
type PolicyTrial struct {
	Document json.RawMessage `json:"document" doc:"A policy's definition, saved or not."`
	DueAt    Instant         `json:"due_at,omitempty" doc:"The default is 18:00, on a day that leaves every step ahead."`
	Zone     string          `json:"zone,omitempty" doc:"The person's IANA zone. The default is the namespace's, or UTC."`
	Title    string          `json:"title,omitempty"`
	URL      string          `json:"url,omitempty"`
	Data     json.RawMessage `json:"data,omitempty"`
}

// PolicyTrialResult is what a policy would send. Nothing was stored or sent, and no guard was asked.
type PolicyTrialResult struct {
	DueAt    Time           `json:"due_at"`
	Steps    []ReminderStep `json:"steps" doc:"The whole ladder, whatever the time is now, without fallbacks."`
	Messages []TrialMessage `json:"messages" doc:"The first message of each step that is sent, in each built-in language."`
}

// TrialMessage is a step's message, as it would be worded at the step's time.
type TrialMessage struct {
	Step     int    `json:"step"`
	Language string `json:"language" enum:"en,zh"`
	Title    string `json:"title"`
	Body     string `json:"body"`
	Link     string `json:"link" doc:"It stands for the signed link, and leads nowhere."`
	Note     string `json:"note,omitempty" doc:"Why the built-in wording stands in for a template."`
}
