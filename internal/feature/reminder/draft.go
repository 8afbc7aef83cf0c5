package reminder

import (
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/locale"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// draft is the message of one attempt, while it is being prepared.
type draft struct {
	service *Service
	task    *task.Record
	// planned is the version of the policy that the step was planned by.
	planned *policy
	// live is the newest version. Its guard and its preview apply to the steps of all versions.
	live *policy
	// firstVia is the target of a fallback's first message, if that target can tell whether the message was read.
	firstVia *target.Target
	// fallbackVia is the target of a first message's fallback, if it has one.
	fallbackVia *target.Target
	// mayBeRestricted says that a scan in the namespace has readers. It may have got them after the step was planned.
	mayBeRestricted bool
	// tokens are those of the links that have been made for the message.
	tokens []string

	// items has the task's own step first, and then its digest's members. Review fills it.
	items []messageItem
	// contact starts as the defined contact with the recipient's name, if there is one. chooseContact may replace it.
	contact *wire.Contact
	// owners are the contacts who must act. They are read only if the message may be an escalation.
	owners contacts
	locale locale.Locale
}

// messageItem is a step's task with its reminder. The reminder is nil if it has been pruned.
type messageItem struct {
	task *task.Record
	*reminder
}

func (it messageItem) isWithdrawn() bool {
	state, _ := it.withdrawal(it.task.Terms)
	return state != ""
}

// Draft implements task.Composer.
func (s *Service) Draft(j *task.Journal, claimed []*task.Record) ([]task.Draft, error) {
	w := s.newWork(j, audit.Actor{})
	namespace := claimed[0].Namespace // The tasks of one claim have one target.
	names := make([]string, len(claimed))
	wasBatchable := make([]bool, len(claimed))
	for i, t := range claimed {
		names[i] = stepOf(t).To
		wasBatchable[i] = t.Batchable()
	}
	putBack, err := w.gatherDigests(claimed)
	if err != nil {
		return nil, err
	}
	known, err := findContacts(w.tx, namespace, names)
	if err != nil {
		return nil, err
	}
	policies, err := w.allPolicies()
	if err != nil {
		return nil, err
	}
	restricted, err := s.Readers.AnyIn(w.tx, namespace)
	if err != nil {
		return nil, err
	}

	drafts := make([]task.Draft, len(claimed))
	var mayBeTooLong []*draft
	for i, t := range claimed {
		if putBack[t] {
			continue
		}
		d := &draft{service: s, task: t, contact: known[stepOf(t).To], locale: policies.Locale(namespace), mayBeRestricted: restricted}
		if err := w.attachPolicy(d); err != nil {
			return nil, err
		}
		drafts[i] = d
		isNewDigest := wasBatchable[i] && len(t.Terms.Members) > 0
		if isNewDigest && j.Target(t.Target).Limited() {
			mayBeTooLong = append(mayBeTooLong, d)
		}
	}
	return drafts, w.splitDigests(mayBeTooLong)
}

// attachPolicy gives a draft the versions of its policy, and the target of its step's other message.
func (w *work) attachPolicy(d *draft) (err error) {
	t := d.task
	step := stepOf(t)
	d.planned, err = w.version(w.tx, t.Owner, step.Version)
	if err != nil {
		return err
	}
	d.live, err = w.currentPolicy(t.Owner)
	if err != nil {
		return err
	}
	// A target that cannot be found is no error here: it tells of no reading, and takes over no message.
	if step.Fallback && d.live.tracks() {
		first, err := w.journal.TargetNamed(t.Namespace, d.planned.step(step.Step).via)
		if err == nil && first.Vendor != nil && first.Vendor.Reads {
			d.firstVia = first
		}
	}
	if !step.Fallback && d.planned.Fallback != nil {
		d.fallbackVia, _ = w.journal.TargetNamed(t.Namespace, d.planned.Fallback.Via)
	}
	return nil
}

// HasFallback implements task.Replaceable.
func (d *draft) HasFallback() bool {
	via := d.fallbackVia
	if via == nil || via.Deleted || via.Paused || d.contact == nil {
		return false
	}
	return canAddress(via, d.contact.Addresses)
}

// Review implements task.Composer. It reads each draft's items.
// Every send waits for it, so without digests it adds no round trip: its query goes with the commit.
func (s *Service) Review(tx *store.Tx, given []task.Draft) error {
	drafts := make(map[int64]*draft, len(given))
	leaders := make([]*task.Record, len(given))
	for i, g := range given {
		d := g.(*draft)
		d.items = nil
		drafts[d.task.Seq] = d
		leaders[i] = d.task
	}
	tasks, err := task.WithMembers(tx, leaders)
	if err != nil {
		return err
	}

	// Each leader is followed by its members.
	var current *draft
	draftsByReminder := make(map[int64][]*draft, len(tasks))
	for _, t := range tasks {
		if d, leads := drafts[t.Seq]; leads {
			current = d
		}
		if t == current.task || t.End == "" {
			current.items = append(current.items, messageItem{task: t})
			seq := stepOf(t).Reminder
			draftsByReminder[seq] = append(draftsByReminder[seq], current)
		}
	}
	attach := func(r *reminder) {
		for _, d := range draftsByReminder[r.seq] {
			d.attachReminder(r)
		}
	}
	queryReminders(tx, attach, `seq {in $1}`, slices.Collect(maps.Keys(draftsByReminder)))
	return findOwners(tx, slices.Collect(maps.Values(drafts)))
}

func (d *draft) attachReminder(r *reminder) {
	for i := range d.items {
		if stepOf(d.items[i].task).Reminder == r.seq {
			d.items[i].reminder = r
		}
	}
}

func (d *draft) mayEscalate() bool {
	return slices.ContainsFunc(d.items, func(it messageItem) bool { return d.planned.step(stepOf(it.task).Step).escalate })
}

// findOwners reads the contacts whom escalations name as responsible. It makes no query unless a step escalates.
func findOwners(tx *store.Tx, drafts []*draft) error {
	drafts = slices.DeleteFunc(drafts, func(d *draft) bool { return !d.mayEscalate() })
	if len(drafts) == 0 {
		return nil
	}
	if err := tx.Flush(); err != nil {
		return err
	}
	namesIn := map[string][]string{}
	for _, d := range drafts {
		for _, it := range d.items {
			if it.reminder != nil {
				namesIn[it.namespace] = it.definedNames(namesIn[it.namespace])
			}
		}
	}
	contactsIn := map[string]contacts{}
	for namespace, names := range namesIn {
		found, err := findContacts(tx, namespace, names)
		if err != nil {
			return err
		}
		contactsIn[namespace] = found
	}
	for _, d := range drafts {
		d.owners = contactsIn[d.task.Namespace]
	}
	return nil
}

// itemsOf returns an item for each of these tasks, followed by the items of its digest's members.
func itemsOf(tx *store.Tx, leaders []*task.Record) ([]messageItem, error) {
	tasks, err := task.WithMembers(tx, leaders)
	if err != nil {
		return nil, err
	}
	reminders, err := remindersOf(tx, tasks, noLock)
	if err != nil {
		return nil, err
	}
	items := make([]messageItem, len(tasks))
	for i, t := range tasks {
		items[i] = messageItem{task: t, reminder: reminders[stepOf(t).Reminder]}
	}
	return items, nil
}
