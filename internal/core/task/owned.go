package task

import (
	"bytes"
	"slices"

	"github.com/google/uuid"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// heldUntil is the run time of a task that waits for its owner's word.
const heldUntil = 1 << 62

// HeldReason is what a held task, and its run, say of themselves.
var HeldReason = i18n.Say("waiting for an earlier run to end")

// Held reports whether the task waits for its owner's word.
func (e *Entry) Held() bool { return e.RunAt == heldUntil }

func (e *Entry) hold() { e.RunAt = heldUntil }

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
	// DeliveryID is that of a new task. Without one it gets a random one.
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
	// Promised says that it has been late ever since its due time, however late it is made.
	Promised bool
	// With an Ending it is only put on record.
	Ending
	attempt *Attempt
	// Over, unless it is nil, is the task of the same id as its owner last saw it. RedoIf takes its place if it is still so:
	// one that has ended is booked anew, and one that waits for a retry gets the payload, if that is another.
	Over *Record
	// Follows lets it take the place of a caller's task, which stays the caller's. Its owner is then told of that task's events.
	Follows bool
	// Retimes gives its due time to a task that is booked anew, unless that was missed.
	Retimes bool

	// Seq is set if it was made or redone, and Made tells which.
	Seq  int64
	Made bool
	// Foreign says that what was redone is another owner's task, which its ledger does not follow.
	Foreign bool
}

// Take gives the task an id, a payload and labels that users have chosen, and holds those to a caller's limits. An empty id is left as it is.
func (o *Owned) Take(id string, payload []byte, labels map[string]string) error {
	var errs [3]error
	if id != "" {
		o.ID, errs[0] = id, checkCallersID(id)
	}
	o.Payload, errs[1] = payload, CheckJSON("payload", payload)
	o.labels, errs[2] = encodeLabels(labels)
	return problem.Join(errs[:]...)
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

// DoubtIfRestored makes unconfirmed a run that is to go on record as passed over, if it may have been sent before a restore.
// A replay then leaves it alone.
func (j *Journal) DoubtIfRestored(o *Owned) {
	r := Record{content: content{Target: o.Target.ID, DueAt: o.DueAt}, TimedAt: o.DueAt}
	if o.End == wire.Expired && j.restore.inDoubt(&r, o.Target) {
		step := j.restore.unconfirmed(j.tx.Now())
		o.Ending, o.attempt = step.Ending, step.Attempt
	}
}

func (o *Owned) time(r *Record) {
	if r.Prefer = o.Prefer; o.Held {
		r.hold()
	}
	if o.Promised {
		r.TimedAt = r.DueAt
	}
}

// Tx returns the journal's transaction.
func (j *Journal) Tx() *store.Tx { return j.tx }

// TargetNamed finds a target that a definition refers to, even if both are newer than the journal, or have been deleted.
func (j *Journal) TargetNamed(namespace, name string) (t *target.Target, err error) {
	if t = j.targets.In(namespace)[name]; t != nil && !t.Deleted {
		return t, nil
	}
	if j.targets, err = j.targets.Renew(j.tx); err != nil {
		return nil, err
	}
	if t = j.targets.In(namespace)[name]; t == nil {
		return nil, unknownTarget(name)
	}
	return t, nil
}

// Make makes the tasks whose ids are free.
func (j *Journal) Make(tasks []*Owned) error {
	_, err := j.make(tasks)
	return err
}

// MakeNew is Make for tasks whose ids cannot have been taken, which spares PostgreSQL a fifth of its work.
func (j *Journal) MakeNew(tasks []*Owned) error {
	j.assumeFree = true
	defer func() { j.assumeFree = false }()
	return j.Make(tasks)
}

func (j *Journal) make(tasks []*Owned) (taken map[int64]*Owned, err error) {
	creations := make([]*creation, len(tasks))
	for i, o := range tasks {
		priority, _ := checkPriority(o.Priority) // its owner has checked it
		creations[i] = &creation{owned: o, targetName: o.Target.Name, when: when{ms: o.DueAt}, hash: []byte{}, record: Record{
			Namespace: o.Target.Namespace, ID: o.ID, Owner: o.ownerID(), OwnerKind: o.ownerKind(), Terms: &o.Terms,
			content:    content{Priority: priority, ExpiresAfter: o.ExpiresAfter, Payload: o.Payload, labels: o.labels},
			DeliveryID: o.deliveryID(), Version: 1, Booking: 1, CreatedBy: o.By, Ending: o.Ending,
		}}
	}
	err, taken = j.create(creations), map[int64]*Owned{}
	for _, c := range creations {
		if c.owned.Made, c.owned.Seq = c.created, c.record.Seq; !c.created {
			taken[c.existing] = c.owned
		}
		err = problem.Join(err, c.refusal)
	}
	return taken, err
}

// Redo is Make, but books anew those that exist and have ended. Their history names action.
func (j *Journal) Redo(tasks []*Owned, action string) error {
	return j.RedoIf(tasks, action, func(*Record) bool { return true })
}

// RedoIf is Redo for only those ended tasks that wanted picks. It leaves the Seq of the others 0.
func (j *Journal) RedoIf(tasks []*Owned, action string, wanted func(*Record) bool) error {
	for chunk := range slices.Chunk(tasks, bulkChunk) {
		taken, err := j.make(chunk)
		if err != nil {
			return err
		}
		var seqs []int64
		for seq := range taken {
			seqs = append(seqs, seq)
		}
		records, err := j.lock(withData, seqs, false)
		for _, r := range records {
			switch o := taken[r.Seq]; {
			case err != nil:
			case r.End != "" && (wanted(r) || o.supersedes(r)):
				o.Seq, err = r.Seq, j.revise(r, o.By, change{action: action, apply: o.rebook, byOwner: true})
			case o.mends(r):
				o.Seq, err = r.Seq, j.revise(r, o.By, change{action: action, apply: o.mend, byOwner: true})
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// rebook keeps the due time. It mends a task that was missed or excused, as a retry does. One that was delivered stays in the ledger, beside its new booking.
func (o *Owned) rebook(j *Journal, r *Record) (string, error) {
	missed := r.End == wire.Dead || r.End == wire.Expired
	if !missed || r.Target != o.Target.ID || !bytes.Equal(r.Payload, o.Payload) {
		r.DeliveryID = newDeliveryID()
	}
	if r.End == wire.Delivered {
		r.Booking++
	}
	r.Target, r.Payload = o.Target.ID, o.Payload
	if o.Retimes && !missed {
		r.DueAt = o.DueAt
	}
	detail := r.reopen(j.tx.Now())
	o.takeOver(r)
	o.time(r)
	o.DueAt = r.DueAt
	return detail, nil
}

// Count changes the ledger for an owner's work that has no tasks: none was made, or they have been pruned.
func (j *Journal) Count(owner, targetID, dueAt int64, ending Ending, tasks int64) {
	j.countState(&Record{Owner: owner, content: content{Target: targetID, DueAt: dueAt}, Ending: ending}, tasks)
}

// Tally adds to one of an owner's own counts, which the ledger keeps by the minute. kind is from 0 to 30,000.
func (j *Journal) Tally(owner, at, kind, count int64) {
	j.ledger.AddOwn(owner, at, kind, count)
}
