package task

import (
	"github.com/google/uuid"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// heldRunAt is the run time of a held task. It is so far ahead that no claim reaches it.
const heldRunAt = 1 << 62

// HeldReason is the reason that is shown for a held task, and for its run.
var HeldReason = i18n.Say("waiting for an earlier run to end")

// Held reports whether the task waits for its owner to release it.
func (e *Entry) Held() bool { return e.RunAt == heldRunAt }

func (e *Entry) hold() { e.RunAt = heldRunAt }

// OnHold returns the entry of a claimed task that is to be put back held.
func (e *Entry) OnHold() Entry {
	held := *e
	held.hold()
	return held
}

// Owned is a task that an owner asks for.
type Owned struct {
	ID string
	// Owner is the definition that makes it. A task without one is only made on a feature's behalf.
	Owner  *catalog.Definition
	Target *target.Target
	DueAt  int64
	// DeliveryID is used only for a new task. If it is zero, the task gets a random one.
	DeliveryID uuid.UUID
	// ExpiresAfter is 0 for never.
	ExpiresAfter int64
	Priority     wire.Priority
	Payload      []byte
	labels       string
	Terms        Terms
	By           string
	Held         bool
	Prefer       int64
	// Promised says that its lateness counts from its due time, even if it is made after that.
	Promised bool
	// With an Ending it is not sent, but only put on record.
	Ending
	attempt *Attempt
	// Over, unless it is nil, is the task of the same id as its owner last saw it. If that has not changed since, RedoIf
	// replaces it: one that has ended is booked again, and one that waits for a retry gets the new payload.
	Over *Record
	// Follows lets it take the place of a caller's task, which stays the caller's. Its owner is then told of that task's events.
	Follows bool
	// Retimes gives its due time to a task that is booked again, unless that was missed.
	Retimes bool

	// Seq is set if it was made or redone, and Made tells which.
	Seq  int64
	Made bool
	// Foreign says that the task that was redone is not this owner's, and so does not count in its ledger.
	Foreign bool
}

// Take gives the task an id, a payload and labels that users have chosen, and checks them against a caller's limits.
// If id is empty, the task keeps the id that it has.
func (o *Owned) Take(id string, payload []byte, labels map[string]string) error {
	var idErr, labelsErr error
	if id != "" {
		o.ID = id
		idErr = CheckCallersID(id)
	}
	o.Payload = payload
	o.labels, labelsErr = encodeLabels(labels)
	return problem.Join(idErr, CheckJSON("payload", payload), labelsErr)
}

func (o *Owned) ownerID() int64 {
	if o.Owner == nil {
		return 0
	}
	return o.Owner.ID
}

func (o *Owned) ownerKind() wire.Kind {
	if o.Owner == nil {
		return ""
	}
	return o.Owner.Kind
}

func (o *Owned) deliveryID() uuid.UUID {
	if o.DeliveryID == uuid.Nil {
		return newDeliveryID()
	}
	return o.DeliveryID
}

// DoubtIfRestored is for a run that is to go on record as expired. If it may have been sent before a restore,
// it becomes unconfirmed instead, so that a replay leaves it alone.
func (j *Journal) DoubtIfRestored(o *Owned) {
	r := Record{content: content{Target: o.Target.ID, DueAt: o.DueAt}, TimedAt: o.DueAt}
	if o.End == wire.Expired && j.restore.inDoubt(&r, o.Target) {
		step := j.restore.unconfirmed(j.tx.Now())
		o.Ending = step.Ending
		o.attempt = step.Attempt
	}
}

// applyTiming gives an open task the owner's choices of when and where it runs.
func (o *Owned) applyTiming(r *Record) {
	r.Prefer = o.Prefer
	if o.Held {
		r.hold()
	}
	if o.Promised {
		r.TimedAt = r.DueAt
	}
}

// TargetNamed finds a target that a definition refers to, even if both are newer than the journal, or have been deleted.
func (j *Journal) TargetNamed(namespace, name string) (*target.Target, error) {
	if t := j.targets.In(namespace)[name]; t != nil && !t.Deleted {
		return t, nil
	}
	targets, err := j.targets.Renew(j.tx)
	if err != nil {
		return nil, err
	}
	j.targets = targets
	t := targets.In(namespace)[name]
	if t == nil {
		return nil, unknownTarget(name)
	}
	return t, nil
}

// Make makes the tasks whose ids are free.
func (j *Journal) Make(tasks []*Owned) error {
	_, err := j.makeOwned(tasks)
	return err
}

// MakeNew is Make for tasks whose ids cannot have been taken, which spares PostgreSQL a fifth of its work.
func (j *Journal) MakeNew(tasks []*Owned) error {
	j.assumeFree = true
	defer func() { j.assumeFree = false }()
	return j.Make(tasks)
}

// makeOwned makes the tasks whose ids are free. It returns the others, by the numbers of the tasks that have their ids.
func (j *Journal) makeOwned(tasks []*Owned) (taken map[int64]*Owned, err error) {
	creations := make([]*creation, len(tasks))
	for i, o := range tasks {
		creations[i] = o.creation()
	}
	if err := j.create(creations); err != nil {
		return nil, err
	}
	taken = map[int64]*Owned{}
	var refusals problem.List
	for _, c := range creations {
		c.owned.Made = c.created
		c.owned.Seq = c.record.Seq
		if !c.created {
			taken[c.existing] = c.owned
		}
		refusals.Add(c.refusal)
	}
	return taken, refusals.Err()
}

func (o *Owned) creation() *creation {
	priority, _ := checkPriority(o.Priority) // its owner has checked it
	return &creation{
		owned:      o,
		targetName: o.Target.Name,
		when:       when{ms: o.DueAt},
		hash:       []byte{},
		record: Record{
			Namespace:  o.Target.Namespace,
			ID:         o.ID,
			Owner:      o.ownerID(),
			OwnerKind:  o.ownerKind(),
			Terms:      &o.Terms,
			content:    content{Priority: priority, ExpiresAfter: o.ExpiresAfter, Payload: o.Payload, labels: o.labels},
			DeliveryID: o.deliveryID(),
			Version:    1,
			Booking:    1,
			CreatedBy:  o.By,
			Ending:     o.Ending,
		},
	}
}

// Count changes the ledger for an owner's work that has no tasks, because none were made or they have been pruned.
func (j *Journal) Count(owner, targetID, dueAt int64, ending Ending, tasks int64) {
	j.countState(&Record{Owner: owner, content: content{Target: targetID, DueAt: dueAt}, Ending: ending}, tasks)
}

// Tally adds to one of an owner's own counts, which the ledger keeps by the minute. kind is from 0 to 30,000.
func (j *Journal) Tally(owner, at, kind, count int64) {
	j.ledger.AddOwn(owner, at, kind, count)
}
