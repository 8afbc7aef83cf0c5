package reminder

import (
	stdjson "encoding/json"
	"fmt"
	"slices"

	"github.com/duly-scheduler/duly/wire"
)

// reminder is a row of reminders.
type reminder struct {
	seq, policy, version, dueAt int64
	plan, firstPlan, shape      int64
	createdAt, updatedAt        int64
	namespace, id, updatedBy    string
	state                       wire.ReminderState
	// Item is zero unless a scan has set it.
	Item Item
	content
	// contentText is content as it is stored. Equal content has equal text.
	contentText string
	activity
}

// content is what a caller says beside the policy and the due time. Each recipient has a name.
type content struct {
	Zone string `json:"zone,omitempty"`
	// ZoneTaken says that no caller gave the zone: it was the namespace's when the due time was set.
	ZoneTaken  bool               `json:"zone_taken,omitzero"`
	To         []recipient        `json:"to"`
	EscalateTo []recipient        `json:"escalate_to,omitempty"`
	Title      string             `json:"title"`
	URL        string             `json:"url,omitempty"`
	Data       stdjson.RawMessage `json:"data,omitzero"`
	// Erased says that its item could no longer be read, and that it has lost its title, its URL and its data.
	Erased bool `json:"erased,omitzero"`
}

// recipient is a wire.Recipient in a form that is quick to read.
type recipient struct {
	Name    string        `json:"name"`
	Contact *wire.Contact `json:"contact,omitzero"`
}

// activity is what recipients have done. Instants are Unix milliseconds.
type activity struct {
	// Readings are by readingKey.
	Readings map[string]reading        `json:"readings,omitempty"`
	People   map[string]personActivity `json:"people,omitempty"`
	// Histories are by name. A reminder gets them when it is first planned anew or finished.
	Histories map[string]history `json:"histories,omitempty"`
	Ending    *ending            `json:"ending,omitempty"`
	// DuePlan is the first plan under the present due time, or 0 if that is firstPlan, as it is until the policy is exchanged.
	DuePlan int64 `json:"due_plan,omitzero"`
	// Handovers outlast the due time, as the rows that still name a deleted contact do.
	Handovers []handover `json:"handovers,omitempty"`
	// SentTo has, by sendingKey, the addresses that a message went to, once its person has others or is off the reminder.
	SentTo map[string]map[string]string `json:"sent_to,omitempty"`
}

type reading struct {
	ReadAt    int64 `json:"read_at"`
	ClickedAt int64 `json:"clicked_at,omitzero"`
}

type personActivity struct {
	SeenAt       int64 `json:"seen_at,omitzero"`
	SnoozedUntil int64 `json:"snoozed_until,omitzero"`
	// SnoozePlan is the plan that their last snooze made. Their steps in earlier ones are withdrawn.
	SnoozePlan int64 `json:"snooze_plan,omitzero"`
	Snoozes    int   `json:"snoozes,omitzero"`
}

// readingKey is the same for a step's first message and its fallback.
func readingKey(r *taskStep) string { return fmt.Sprint(r.Plan, ":", r.Number) }

func (a *activity) updatePerson(name string, change func(*personActivity)) {
	if a.People == nil {
		a.People = map[string]personActivity{}
	}
	c := a.People[name]
	change(&c)
	a.People[name] = c
}

// everyone lists the recipients, and then those who are only escalated to.
func (c *content) everyone() []recipient { return slices.Concat(c.To, c.EscalateTo) }

func (c *content) recipient(name string) (found recipient, onlyEscalated, ok bool) {
	for i, list := range [...][]recipient{c.To, c.EscalateTo} {
		if at := slices.IndexFunc(list, func(r recipient) bool { return r.Name == name }); at >= 0 {
			return list[at], i == 1, true
		}
	}
	return found, false, false
}

// definedNames adds those of the recipients that are defined contacts.
func (c *content) definedNames(names []string) []string {
	for _, to := range c.everyone() {
		if to.Contact == nil {
			names = append(names, to.Name)
		}
	}
	return names
}
