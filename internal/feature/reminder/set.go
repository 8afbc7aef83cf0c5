package reminder

import (
	"context"
	"errors"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// errDryRun rolls back a transaction that went well.
// English only: it never leaves this package.
var errDryRun = errors.New("dry run")

var remindersTable = store.NewTable("reminders", `policy int8, version int8, due_at int8, plan int8, first_plan int8, shape int8,
	created_at int8, updated_at int8, namespace text, id text, state text, updated_by text, content text, activity text,
	scan int8, item text`,
	`{on conflict (namespace, id) ignore} {returning seq, id}`)

// upsert is a request on its way into the store, and what became of it.
type upsert struct {
	*request
	// field is its path in a batch, or is empty.
	field string
	// request is nil for a caller's own request. A request's refusal is recorded in the request, and does not fail the others.
	setRequest *SetRequest
	// by is the name of the actor who has the request.
	by string

	// row is the stored reminder, once there is one.
	row     *reminder
	planned *plan
	// effect is empty until it has been decided.
	effect wire.Effect
	// onlyToDayEnd says that nothing changes but the instant that its due date stands for.
	onlyToDayEnd bool
	// refusal is what was found wrong with its people once the contacts were known.
	refusal error
}

// Set makes a reminder, or plans it anew.
func (s *Service) Set(
	ctx context.Context, actor audit.Actor, id string, given wire.NewReminder, dryRun bool,
) (shown wire.Reminder, created bool, err error) {
	if given.ID != "" && given.ID != id {
		return wire.Reminder{}, false, problem.Field("id", "differs from the id in the path; leave it out")
	}
	given.ID = id
	q, err := checkRequest(given, s.DB.Now())
	if err != nil {
		return wire.Reminder{}, false, err
	}
	class := store.Ordinary
	if dryRun {
		class = store.Solitary
	}
	err = s.write(ctx, class, actor, func(w *work) (err error) {
		u := &upsert{request: q}
		if err := w.set([]*upsert{u}); err != nil {
			return err
		}
		created = u.effect == wire.Created
		shown, err = w.show(u.row)
		if err != nil {
			return err
		}
		if dryRun {
			return errDryRun
		}
		return nil
	})
	if errors.Is(err, errDryRun) {
		for i := range shown.Steps {
			shown.Steps[i].Task = ""
		}
		return shown, false, nil
	}
	return shown, created, err
}

// set writes reminders, whose ids must differ. The table's unique key decides which are new.
// If another transaction makes one of them meanwhile, the insert leaves it out, and the next round updates it.
func (w *work) set(upserts []*upsert) error {
	for len(upserts) > 0 {
		if err := w.prepare(upserts, forUpdate); err != nil {
			return err
		}
		if err := w.update(upserts); err != nil {
			return err
		}
		if err := w.insert(upserts); err != nil {
			return err
		}
		upserts = slices.DeleteFunc(slices.Clone(upserts), func(u *upsert) bool { return u.effect != "" })
	}
	return w.flush()
}

// prepare reads the reminders that exist, and plans those that are new or changed. lock is noLock or forUpdate.
func (w *work) prepare(upserts []*upsert, lock string) error {
	ids := make([]string, len(upserts))
	byID := make(map[string]*upsert, len(upserts))
	for i, u := range upserts {
		ids[i] = u.id
		byID[u.id] = u
	}
	rows, err := findReminders(w.tx, w.actor.Namespace, ids, lock)
	if err != nil {
		return err
	}
	for _, r := range rows {
		byID[r.id].row = r
	}
	known, err := w.findPeople(upserts)
	if err != nil {
		return err
	}
	policies, err := w.allPolicies()
	if err != nil {
		return err
	}
	for _, u := range upserts {
		err := w.prepareOne(u, policies, known)
		if u.setRequest != nil && isRefusal(err) {
			u.setRequest.Err = err
			u.effect = wire.Unchanged
		} else if err != nil {
			return problem.Under(u.field, err)
		}
	}
	return nil
}

// prepareOne refuses an upsert, marks it unchanged, or plans it.
func (w *work) prepareOne(u *upsert, policies *catalog.Snapshot[policy], known contacts) (err error) {
	if !w.actor.Scope.Has(wire.KindPolicy, u.policy) {
		return w.actor.Scope.Check(wire.KindPolicy, u.policy)
	}
	if u.row != nil && !w.actor.Scope.HasID(wire.KindPolicy, u.row.policy) {
		return scope.Taken(u.id)
	}
	if u.refusal != nil {
		return u.refusal
	}
	p := policies.In(w.actor.Namespace)[u.policy]
	if err := u.takeZone(policies.Locale(w.actor.Namespace).ZoneName(), p); err != nil {
		return err
	}
	if u.changesNothing(p) || u.isOvertaken() || u.wasPruned(w.tx.Now()) {
		u.effect = wire.Unchanged
		return nil
	}
	if p == nil || p.Deleted {
		return unknownPolicy(u.policy)
	}
	u.planned, err = w.planFor(p, u.dueAt, &u.content, known)
	return err
}

// changesNothing reports whether the stored reminder is already as the upsert asks. p is nil if the upsert's policy does not exist.
func (u *upsert) changesNothing(p *policy) bool {
	r := u.row
	if r == nil || p == nil {
		return false
	}
	return r.policy == p.ID && r.dueAt == u.dueAt && r.contentText == u.contentText && !u.undoesCancel()
}

// isRefusal reports whether an error is the caller's to correct, and not a failure of the store.
func isRefusal(err error) bool {
	_, isProblem := problem.As(err)
	return isProblem
}

func unknownPolicy(name string) error {
	return problem.Field("policy", "there is no policy %s; define it with duly apply, or see those that exist with: duly get policies",
		problem.Quote(name))
}

// insert makes the reminders that do not exist, and their tasks.
func (w *work) insert(upserts []*upsert) error {
	const firstPlan int64 = 1
	now := w.tx.Now()
	signature := w.actor.Signature()
	var rows, peopleRows store.Args
	byID := map[string]*upsert{}
	for _, u := range upserts {
		if u.row != nil || u.effect != "" {
			continue
		}
		byID[u.id] = u
		rows = append(rows, u.planned.ID, u.planned.Version, u.dueAt, firstPlan, firstPlan, u.planned.shape,
			now, now, w.actor.Namespace, u.id, string(wire.ReminderOpen), signature, u.contentText, "",
			u.item().Scan, u.item().Key)
	}
	err := w.tx.InsertReturning(remindersTable, rows, func(row store.Row) error {
		r := &reminder{
			namespace: w.actor.Namespace,
			state:     wire.ReminderOpen,
			plan:      firstPlan,
			firstPlan: firstPlan,
			createdAt: now,
			updatedAt: now,
			updatedBy: signature,
		}
		if err := row.Scan(&r.seq, &r.id); err != nil {
			return err
		}
		u := byID[r.id]
		r.policy = u.planned.ID
		r.version = u.planned.Version
		r.dueAt = u.dueAt
		r.content = u.content
		r.Item = u.item()
		u.row = r
		u.effect = wire.Created
		peopleRows = r.peopleRows(peopleRows)
		return nil
	})
	if err != nil {
		return err
	}
	w.tx.Insert(peopleTable, peopleRows)
	for _, u := range upserts {
		if u.effect != wire.Created {
			continue
		}
		if err := w.makeTasks(u.row, u.planned); err != nil {
			return err
		}
	}
	return nil
}

// update changes the reminders that exist. If the due time stays the same, what has happened so far still counts.
func (w *work) update(upserts []*upsert) error {
	var replans []replanning
	for _, u := range upserts {
		r := u.row
		if r == nil || u.effect != "" {
			continue
		}
		u.effect = wire.Updated
		if err := w.readdress(u); err != nil {
			return err
		}
		newDueTime := !u.keepsDueTime()
		reopens := u.reopens()
		toDayEnd := u.setRequest != nil && u.setRequest.FormerDueAt == r.dueAt && r.dueAt != u.dueAt
		u.onlyToDayEnd = toDayEnd && !reopens && r.policy == u.planned.ID && r.contentText == u.contentText
		change := func() { w.applyUpsert(u, newDueTime, reopens) }
		if u.keepsPlan() {
			change()
			w.saveChanged(r)
			continue
		}
		replans = append(replans, replanning{reminder: r, next: u.planned, change: change, newDueTime: newDueTime, toDayEnd: toDayEnd})
	}
	return w.replan(replans)
}

// keepsPlan reports whether a change to a stored reminder leaves its steps as they are.
// It is false for a finished reminder. That may have no histories yet, and replan must work them out before it is changed.
func (u *upsert) keepsPlan() bool {
	r := u.row
	return r.state == wire.ReminderOpen && r.dueAt == u.dueAt && r.shape == u.planned.shape
}

// applyUpsert changes a stored reminder, in memory, to what an upsert says.
func (w *work) applyUpsert(u *upsert, newDueTime, reopens bool) {
	r := u.row
	switch {
	case newDueTime:
		r.state = wire.ReminderOpen
		r.Ending = nil
	case reopens:
		w.undoEnding(r)
	case r.state != wire.ReminderOpen:
		// A row from release 1.0.0 tells its ending by its last change, which this one is about to replace.
		r.Ending = r.ended()
	}
	r.dueAt = u.dueAt
	r.setContent(u.request)
}
