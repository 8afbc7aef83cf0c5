package reminder

import (
	stdjson "encoding/json"
	"fmt"
	"slices"

	"github.com/duly-scheduler/duly/wire"
)

// reminder is a row of the table reminders. Instants are Unix milliseconds.
type reminder struct {
	// seq is its number, and id the caller's name for it.
	seq           int64
	namespace, id string
	// policy and version identify the version of the policy that it follows.
	policy, version int64
	dueAt           int64
	state           wire.ReminderState
	// plan is the number of its newest plan, from 1. firstPlan is that of the first plan with the present due time and policy.
	plan, firstPlan int64
	// shape is that of its plan.
	shape                int64
	createdAt, updatedAt int64
	updatedBy            string
	// Item is zero unless a scan has set it.
	Item Item
	content
	// contentText is content as it is stored. Equal content has equal text.
	contentText string
	activity
}

func (r *reminder) setContent(q *request) {
	r.content = q.content
	r.contentText = q.contentText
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

// recipient is a wire.Recipient in a form that is quick to decode. Contact is nil unless the person is described in place.
type recipient struct {
	Name    string        `json:"name"`
	Contact *wire.Contact `json:"contact,omitzero"`
}

// activity is what has happened to a reminder since it was set. Instants are Unix milliseconds.
type activity struct {
	// Readings is keyed by readingKey.
	Readings map[string]reading `json:"readings,omitempty"`
	// People is keyed by name.
	People map[string]personActivity `json:"people,omitempty"`
	// Histories is keyed by name. A reminder gets them when it is first planned anew or finished.
	Histories map[string]history `json:"histories,omitempty"`
	Ending    *ending            `json:"ending,omitempty"`
	// DuePlan is the first plan with the present due time. It is 0 while that is firstPlan, which is until the policy is replaced.
	DuePlan int64 `json:"due_plan,omitzero"`
	// Handovers are kept when the due time changes, since an imported row may still name the deleted contact.
	Handovers []handover `json:"handovers,omitempty"`
	// SentTo has the addresses that a message went to, by sendingKey. They are noted when its person gets others, or is removed.
	SentTo map[string]map[string]string `json:"sent_to,omitempty"`
}

func (a *activity) hasActivity() bool {
	entries := len(a.Readings) + len(a.People) + len(a.Histories) + len(a.Handovers) + len(a.SentTo)
	return entries > 0 || a.Ending != nil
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
func readingKey(step *taskStep) string { return fmt.Sprint(step.Plan, ":", step.Number) }

// hasSeen reports whether a step's person has read that step, or any of the reminder's messages since the step's time.
func (a *activity) hasSeen(step *taskStep) bool {
	return a.People[step.To].SeenAt >= step.At || a.Readings[readingKey(step)].ReadAt != 0
}

func (a *activity) updatePerson(name string, change func(*personActivity)) {
	if a.People == nil {
		a.People = map[string]personActivity{}
	}
	person := a.People[name]
	change(&person)
	a.People[name] = person
}

// everyone lists the recipients, and then those who are only escalated to.
func (c *content) everyone() []recipient { return slices.Concat(c.To, c.EscalateTo) }

// fieldOf names the field of the person with an index in everyone.
func (c *content) fieldOf(index int) string {
	if index < len(c.To) {
		return fmt.Sprintf("to[%d]", index)
	}
	return fmt.Sprintf("escalate_to[%d]", index-len(c.To))
}

// recipient finds the person with a name.
func (c *content) recipient(name string) (found recipient, onlyEscalated, listed bool) {
	hasName := func(to recipient) bool { return to.Name == name }
	if i := slices.IndexFunc(c.To, hasName); i >= 0 {
		return c.To[i], false, true
	}
	if i := slices.IndexFunc(c.EscalateTo, hasName); i >= 0 {
		return c.EscalateTo[i], true, true
	}
	return recipient{}, false, false
}

// definedNames appends to names those of the recipients who are not described in place, and so should be defined contacts.
func (c *content) definedNames(names []string) []string {
	for _, to := range c.everyone() {
		if to.Contact == nil {
			names = append(names, to.Name)
		}
	}
	return names
}
