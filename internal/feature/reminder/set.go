package reminder

import (
	"context"
	"errors"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// errDryRun rolls back a transaction that went well.
var errDryRun = errors.New("dry run")

var remindersTable = store.NewTable("reminders", `policy int8, version int8, due_at int8, plan int8, first_plan int8, shape int8,
	created_at int8, updated_at int8, namespace text, id text, state text, updated_by text, content text, activity text, scan int8, item text`,
	`{on conflict (namespace, id) ignore} {returning seq, id}`)

// upsert is a request on its way into the store, and what became of it.
type upsert struct {
	*request
	field   string // in a batch
	row     *reminder
	planned *plan
	effect  wire.Effect
	// With a wish, a refusal is its own, and does not fail the others.
	wish *Wish
	// by is the name of whoever has the wish.
	by string
	// onlyToDayEnd says that nothing changes but the instant that its date stands for.
	onlyToDayEnd bool
	// refusal is what was found wrong with its people once the contacts were known.
	refusal error
}

// Set makes a reminder, or plans it anew.
func (s *Service) Set(ctx context.Context, actor audit.Actor, id string, given wire.NewReminder, dryRun bool) (shown wire.Reminder, created bool, err error) {
	if given.ID != "" && given.ID != id {
		return shown, false, problem.Field("id", "differs from the id in the path; leave it out")
	}
	given.ID = id
	q, err := checkRequest(given, s.DB.Now())
	if err != nil {
		return shown, false, err
	}
	class := store.Ordinary
	if dryRun {
		class = store.Solitary
	}
	err = s.write(ctx, class, actor, func(w *work) error {
		one := &upsert{request: q}
		if err := w.set([]*upsert{one}); err != nil {
			return err
		}
		created = one.effect == wire.Created
		if shown, err = w.show(one.row); err == nil && dryRun {
			return errDryRun
		}
		return err
	})
	if errors.Is(err, errDryRun) {
		for i := range shown.Steps {
			shown.Steps[i].Task = ""
		}
		return shown, false, nil
	}
	return shown, created, err
}

// set writes reminders whose ids differ. The unique key decides which are new: one that another transaction makes meanwhile goes round again.
func (w *work) set(upserts []*upsert) error {
	for len(upserts) > 0 {
		if err := w.prepare(upserts, forUpdate); err != nil {
			return err
		}
		if err := problem.Join(w.update(upserts), w.insert(upserts)); err != nil {
			return err
		}
		upserts = slices.DeleteFunc(slices.Clone(upserts), func(s *upsert) bool { return s.effect != "" })
	}
	return w.flush()
}

// prepare reads the reminders that exist, and plans those that are new or changed. lock is empty, or forUpdate.
func (w *work) prepare(upserts []*upsert, lock string) error {
	byID, ids := make(map[string]*upsert, len(upserts)), make([]string, len(upserts))
	for i, s := range upserts {
		byID[s.id], ids[i] = s, s.id
	}
	rows, err := findReminders(w.tx, w.actor.Namespace, ids, lock)
	for _, r := range rows {
		byID[r.id].row = r
	}
	known, contactsErr := w.findPeople(upserts)
	policies, policiesErr := w.allPolicies()
	if err := problem.Join(err, contactsErr, policiesErr); err != nil {
		return err
	}
	for _, s := range upserts {
		p, r := policies.In(w.actor.Namespace)[s.policy], s.row
		zoneErr := s.takeZone(policies.Locale(w.actor.Namespace).ZoneName(), p)
		switch {
		case !w.actor.Scope.Has(wire.KindPolicy, s.policy):
			err = w.actor.Scope.Check(wire.KindPolicy, s.policy)
		case r != nil && !w.actor.Scope.HasID(wire.KindPolicy, r.policy):
			err = scope.Taken(s.id)
		case s.refusal != nil:
			err = s.refusal
		case zoneErr != nil:
			err = zoneErr
		case p != nil && r != nil && r.policy == p.ID && r.dueAt == s.dueAt && r.contentText == s.contentText && !s.undoesCancel():
			s.effect = wire.Unchanged
		case s.isOvertaken(), r == nil && s.wasPruned(w.tx.Now()):
			s.effect = wire.Unchanged
		case p == nil || p.Deleted:
			err = unknownPolicy(s.policy)
		default:
			s.planned, err = w.planFor(p, s.dueAt, &s.content, known)
		}
		if _, refused := errors.AsType[*wire.Problem](err); refused && s.wish != nil {
			s.wish.Err, s.effect, err = err, wire.Unchanged, nil
		} else if err != nil {
			return problem.Under(s.field, err)
		}
	}
	return nil
}

func unknownPolicy(name string) error {
	return problem.Field("policy", "there is no policy %s; define it with duly apply, or see those that exist with: duly get policies", problem.Quote(name))
}

func (w *work) insert(upserts []*upsert) error {
	var rows, people store.Args
	now, offered := w.tx.Now(), map[string]*upsert{}
	for _, s := range upserts {
		if p := s.planned; s.row == nil && s.effect == "" {
			offered[s.id] = s
			rows = append(rows, p.ID, p.Version, s.dueAt, int64(1), int64(1), p.shape, now, now,
				w.actor.Namespace, s.id, string(wire.ReminderOpen), w.actor.Signature(), s.contentText, "", s.item().Scan, s.item().Key)
		}
	}
	err := w.tx.InsertReturning(remindersTable, rows, func(row store.Row) error {
		r := &reminder{plan: 1, firstPlan: 1, createdAt: now, updatedAt: now, namespace: w.actor.Namespace, updatedBy: w.actor.Signature(), state: wire.ReminderOpen}
		if err := row.Scan(&r.seq, &r.id); err != nil {
			return err
		}
		s := offered[r.id]
		r.policy, r.version, r.dueAt, r.content, r.Item = s.planned.ID, s.planned.Version, s.dueAt, s.content, s.item()
		s.row, s.effect, people = r, wire.Created, r.peopleRows(people)
		return nil
	})
	w.tx.Insert(peopleTable, people)
	for _, s := range upserts {
		if s.effect == wire.Created && err == nil {
			err = w.makeTasks(s.row, s.planned)
		}
	}
	return err
}

// update changes those that exist. With the same due time, what has happened so far stands.
func (w *work) update(upserts []*upsert) error {
	var replans []replanning
	for _, s := range upserts {
		r := s.row
		if r == nil || s.effect != "" {
			continue
		}
		s.effect = wire.Updated
		if err := w.readdress(s); err != nil {
			return err
		}
		newDueTime, reopens := !s.keepsDueTime(), s.reopens()
		toDayEnd := s.wish != nil && s.wish.FormerDueAt == r.dueAt && r.dueAt != s.dueAt
		s.onlyToDayEnd = toDayEnd && !reopens && r.policy == s.planned.ID && r.contentText == s.contentText
		change := func() { w.applyUpsert(s, newDueTime, reopens) }
		// A finished one may have no histories yet, and those can be worked out only before it is changed.
		if s.keepsPlan() {
			change()
			w.saveChanged(r)
			continue
		}
		replans = append(replans, replanning{reminder: r, next: s.planned, change: change, newDueTime: newDueTime, toDayEnd: toDayEnd})
	}
	return w.replan(replans)
}

// keepsPlan reports whether a change to a stored reminder leaves its steps as they are.
func (s *upsert) keepsPlan() bool {
	r := s.row
	return r.state == wire.ReminderOpen && r.dueAt == s.dueAt && r.shape == s.planned.shape
}

// applyUpsert gives a stored reminder what a setting says.
func (w *work) applyUpsert(s *upsert, newDueTime, reopens bool) {
	r := s.row
	switch {
	case newDueTime:
		r.state, r.Ending = wire.ReminderOpen, nil
	case reopens:
		w.undoEnding(r)
	case r.state != wire.ReminderOpen:
		r.Ending = r.ended()
	}
	r.dueAt, r.content, r.contentText = s.dueAt, s.content, s.contentText
}
