package reminder

import (
	"cmp"
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/locale"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// draft is one attempt's message in the making.
type draft struct {
	service *Service
	task    *task.Record
	// planned is the version of the policy that the step follows. live is the newest, whose guard and preview hold for all.
	planned, live *policy
	// firstVia is the target of a fallback's first message, if that can tell whether it was read.
	firstVia *target.Target
	// fallbackVia is the target of a first message's fallback, if it has one.
	fallbackVia *target.Target
	// mayBeRestricted says that a scan of its namespace has readers, as it may have got since the step was planned.
	mayBeRestricted bool
	// tokens are those of the links that have been made for it.
	tokens []string

	// items are the task's own and then those that it carries, once they have been read.
	items []messageItem
	// contact is the defined one of the recipient's name, if any, until Compose has chosen between that and one in place.
	contact *wire.Contact
	// owners are the contacts who must act, where the message may be an escalation.
	owners contacts
	locale locale.Locale
}

// messageItem is a step with its reminder, which is nil if that has been pruned.
type messageItem struct {
	task *task.Record
	*reminder
}

// Draft implements task.Composer.
func (s *Service) Draft(j *task.Journal, claimed []*task.Record) ([]task.Draft, error) {
	w := s.newWork(j, audit.Actor{})
	gathering := make([]bool, len(claimed))
	for i, t := range claimed {
		gathering[i] = t.Batchable()
	}
	putBack, err := w.gatherDigests(claimed)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(claimed))
	for i, t := range claimed {
		names[i] = stepOf(t).To
	}
	known, err := findContacts(w.tx, claimed[0].Namespace, names) // they have one target
	if err != nil {
		return nil, err
	}
	policies, err := w.allPolicies()
	if err != nil {
		return nil, err
	}
	restricted, err := s.Readers.AnyIn(w.tx, claimed[0].Namespace)
	if err != nil {
		return nil, err
	}
	drafts := make([]task.Draft, len(claimed))
	var digests []*draft
	for i, t := range claimed {
		if putBack[t] {
			continue
		}
		d := &draft{service: s, task: t, contact: known[stepOf(t).To], locale: policies.Locale(t.Namespace), mayBeRestricted: restricted}
		if d.planned, err = s.version(w.tx, t.Owner, stepOf(t).Version); err != nil {
			return nil, err
		}
		if d.live, err = w.currentPolicy(t.Owner); err != nil {
			return nil, err
		}
		if stepOf(t).Fallback && d.live.tracks() {
			if first, err := j.TargetNamed(t.Namespace, d.planned.step(stepOf(t).Step).via); err == nil && first.Vendor != nil && first.Vendor.Reads {
				d.firstVia = first
			}
		}
		if fallback := d.planned.Fallback; fallback != nil && !stepOf(t).Fallback {
			d.fallbackVia, _ = j.TargetNamed(t.Namespace, fallback.Via) // one that is gone takes nothing over
		}
		drafts[i] = d
		if gathering[i] && len(t.Terms.Members) > 0 && j.Target(t.Target).Limited() {
			digests = append(digests, d)
		}
	}
	return drafts, w.splitDigests(digests)
}

// HasFallback implements task.Replaceable.
func (d *draft) HasFallback() bool {
	via := d.fallbackVia
	if via == nil || via.Deleted || via.Paused || d.contact == nil {
		return false
	}
	return via.Vendor == nil || via.Vendor.Needs == nil || via.Vendor.Needs.IsAmong(d.contact.Addresses)
}

// Review implements task.Composer. Every send waits for it, so without digests it takes one round trip, the commit's own.
func (s *Service) Review(tx *store.Tx, given []task.Draft) error {
	drafts, leaders := make(map[int64]*draft, len(given)), make([]*task.Record, len(given))
	for i, g := range given {
		d := g.(*draft)
		d.items, drafts[d.task.Seq], leaders[i] = nil, d, d.task
	}
	tasks, err := task.WithMembers(tx, leaders)
	var d *draft
	wanted := make(map[int64][]*draft, len(tasks))
	for _, t := range tasks {
		if d = cmp.Or(drafts[t.Seq], d); t == d.task || t.End == "" {
			d.items = append(d.items, messageItem{task: t})
			wanted[stepOf(t).Reminder] = append(wanted[stepOf(t).Reminder], d)
		}
	}
	queryReminders(tx, func(r *reminder) {
		for _, d := range wanted[r.seq] {
			for i := range d.items {
				if stepOf(d.items[i].task).Reminder == r.seq {
					d.items[i].reminder = r
				}
			}
		}
	}, `seq {in $1}`, slices.Collect(maps.Keys(wanted)))
	if err != nil {
		return err
	}
	return findOwners(tx, slices.Collect(maps.Values(drafts)))
}

// findOwners reads the contacts whom escalations name. It asks the store nothing unless there is such a step.
func findOwners(tx *store.Tx, drafts []*draft) error {
	drafts = slices.DeleteFunc(drafts, func(d *draft) bool {
		return !slices.ContainsFunc(d.items, func(it messageItem) bool { return d.planned.step(stepOf(it.task).Step).escalate })
	})
	if len(drafts) == 0 {
		return nil
	}
	if err := tx.Flush(); err != nil {
		return err
	}
	names := map[string][]string{}
	for _, d := range drafts {
		for _, it := range d.items {
			if it.reminder != nil {
				names[it.namespace] = it.definedNames(names[it.namespace])
			}
		}
	}
	found := map[string]contacts{}
	for namespace, names := range names {
		var err error
		if found[namespace], err = findContacts(tx, namespace, names); err != nil {
			return err
		}
	}
	for _, d := range drafts {
		d.owners = found[d.task.Namespace]
	}
	return nil
}

// itemsOf returns these tasks, each followed by those that it carries.
func itemsOf(tx *store.Tx, leaders []*task.Record) ([]messageItem, error) {
	tasks, err := task.WithMembers(tx, leaders)
	if err != nil {
		return nil, err
	}
	reminders, err := remindersOf(tx, tasks, "")
	items := make([]messageItem, len(tasks))
	for i, t := range tasks {
		items[i] = messageItem{t, reminders[stepOf(t).Reminder]}
	}
	return items, err
}
