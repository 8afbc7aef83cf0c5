package reminder

import (
	"cmp"
	stdjson "encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// idPrefix begins the ids of the steps' tasks.
const idPrefix = task.DerivedPrefix + "step:"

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

// planPrefix begins the ids of a plan's tasks. Plans sort in order.
func planPrefix(seq, plan int64) string { return fmt.Sprintf("%s%d:%08x:", idPrefix, seq, plan) }

func taskID(r *taskStep) string {
	id := planPrefix(r.Reminder, r.Plan) + strconv.FormatInt(r.Number, 10)
	if r.Fallback {
		return id + ":fallback"
	}
	return id
}

// withdrawal says why a task no longer stands, or gives empty strings.
func (r *reminder) withdrawal(terms *task.Terms) (wire.State, string) {
	step := stepIn(terms)
	if r == nil {
		return wire.Cancelled, "its reminder has been pruned"
	}
	to, _, listed := r.recipient(step.To)
	switch person := r.People[step.To]; {
	case step.Plan < r.firstPlan:
		return wire.Cancelled, reasonReplanned
	case r.state != wire.ReminderOpen:
		return wire.Cancelled, fmt.Sprintf("the reminder was marked %s by %s", r.state, audit.Label(r.ended().By))
	case !listed || (terms.Group != "" && !terms.Alone && terms.Group != fingerprint(to)):
		return wire.Cancelled, "the reminder is no longer for this person"
	case step.Plan < person.SnoozePlan:
		return wire.Cancelled, "snoozed until " + wire.UnixMilli(person.SnoozedUntil).String()
	case step.Fallback && (person.SeenAt >= step.At || r.Readings[readingKey(step)].ReadAt != 0):
		return wire.Skipped, "the reminder had been read"
	}
	return "", ""
}

// reasonReplanned also tells the tasks that a reminder's steps leave out.
const reasonReplanned = "the reminder was planned anew"

func loadReminders(tx *store.Tx, rest string, args ...any) (rows []*reminder, err error) {
	queryReminders(tx, func(r *reminder) { rows = append(rows, r) }, rest, args...)
	err = tx.Flush()
	return rows, err
}

// queryReminders calls each as QueryLater would.
func queryReminders(tx *store.Tx, each func(*reminder), rest string, args ...any) {
	tx.QueryLater(`
		SELECT seq, policy, version, due_at, plan, first_plan, shape, created_at, updated_at, namespace, id, state, updated_by, content, activity,
			scan, item
		FROM reminders WHERE `+rest, args, func(row store.Row) error {
		r, activity := new(reminder), ""
		if err := row.Scan(&r.seq, &r.policy, &r.version, &r.dueAt, &r.plan, &r.firstPlan, &r.shape, &r.createdAt, &r.updatedAt,
			&r.namespace, &r.id, (*string)(&r.state), &r.updatedBy, &r.contentText, &activity, &r.Item.Scan, &r.Item.Key); err != nil {
			return err
		}
		if activity != "" {
			if err := json.Unmarshal([]byte(activity), &r.activity); err != nil {
				return err
			}
		}
		if err := json.Unmarshal([]byte(r.contentText), &r.content); err != nil {
			return err
		}
		each(r)
		return nil
	})
}

// remindersOf loads those that some tasks belong to, by number. lock is empty, or forUpdate.
func remindersOf(tx *store.Tx, tasks []*task.Record, lock string) (map[int64]*reminder, error) {
	if len(tasks) == 0 {
		return nil, nil
	}
	seqs := make([]int64, len(tasks))
	for i, t := range tasks {
		seqs[i] = stepOf(t).Reminder
	}
	rows, err := loadReminders(tx, `seq {in $1}`+lock, seqs)
	bySeq := make(map[int64]*reminder, len(rows))
	for _, r := range rows {
		bySeq[r.seq] = r
	}
	return bySeq, err
}

const forUpdate = ` ORDER BY seq {for update}`

func lockReminders(tx *store.Tx, namespace string, ids []string) ([]*reminder, error) {
	return findReminders(tx, namespace, ids, forUpdate)
}

func findReminders(tx *store.Tx, namespace string, ids []string, lock string) ([]*reminder, error) {
	return loadReminders(tx, `seq `+store.InFound(`SELECT seq FROM reminders WHERE namespace = $1 AND id = value`, "$2")+lock, namespace, ids)
}

func findReminder(tx *store.Tx, namespace, id, lock string) (*reminder, error) {
	if err := task.CheckID(id); err != nil {
		return nil, err
	}
	rows, err := loadReminders(tx, `seq = (SELECT seq FROM reminders WHERE namespace = $1 AND id = $2)`+lock, namespace, id)
	if len(rows) == 0 || err != nil {
		return nil, cmp.Or(err, problem.NotFound("there is no reminder %s in this namespace; check the id, and that it has not been pruned", problem.Quote(id)))
	}
	return rows[0], nil
}

func (r *reminder) save(tx *store.Tx) {
	var activity []byte
	if len(r.Readings)+len(r.People)+len(r.Histories)+len(r.Handovers)+len(r.SentTo) > 0 || r.Ending != nil {
		activity, _ = json.Marshal(r.activity) // cannot fail
	}
	tx.Exec(`
		UPDATE reminders SET policy = $2, version = $3, due_at = $4, plan = $5, first_plan = $6, shape = $7, updated_at = $8,
			state = $9, updated_by = $10, content = $11, activity = $12 WHERE seq = $1`,
		r.seq, r.policy, r.version, r.dueAt, r.plan, r.firstPlan, r.shape, r.updatedAt, string(r.state), r.updatedBy, r.contentText, string(activity))
}

// maxTasks bounds what is read of one reminder's tasks. The newest plan never has as many.
const maxTasks = 4 * maxSteps

// tasksOf loads the tasks of reminders' present due times, and of so many plans before those, by the reminder's number.
func tasksOf(tx *store.Tx, rows []*reminder, plansBefore int64) (map[int64][]*task.Record, error) {
	var seqs []int64
	for _, r := range rows {
		task.Between(tx, r.namespace, planPrefix(r.seq, max(1, r.firstPlan-plansBefore)), planPrefix(r.seq, r.plan+1), maxTasks, &seqs)
	}
	if err := tx.Flush(); err != nil {
		return nil, err
	}
	records, err := task.Standing(tx, seqs)
	byReminder := make(map[int64][]*task.Record, len(rows))
	for _, t := range records {
		byReminder[stepOf(t).Reminder] = append(byReminder[stepOf(t).Reminder], t)
	}
	return byReminder, err
}
