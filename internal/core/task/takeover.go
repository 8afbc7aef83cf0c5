package task

import (
	"bytes"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// Follower is a definition that has booked a caller's task again. The task stays the caller's, and has the follower's Data.
type Follower struct {
	Kind wire.Kind `json:"kind"`
	ID   int64     `json:"id"`
}

// FollowedBy returns the definition that is told of the task's events: its follower, or else its owner.
// It is zero for a task that has neither.
func (r *Record) FollowedBy() Follower {
	if r.Terms != nil && r.Terms.Follower != nil {
		return *r.Terms.Follower
	}
	return Follower{Kind: r.OwnerKind, ID: r.Owner}
}

// Redo is Make, but it also books again the tasks that exist and have ended. Their history shows that as action.
func (j *Journal) Redo(tasks []*Owned, action string) error {
	return j.RedoIf(tasks, action, everyTask)
}

// RedoIf is Redo for only those ended tasks that wanted picks. It leaves the Seq of the others 0.
func (j *Journal) RedoIf(tasks []*Owned, action string, wanted func(*Record) bool) error {
	for chunk := range slices.Chunk(tasks, bulkChunk) {
		if err := j.redoChunk(chunk, action, wanted); err != nil {
			return err
		}
	}
	return nil
}

func (j *Journal) redoChunk(tasks []*Owned, action string, wanted func(*Record) bool) error {
	taken, err := j.makeOwned(tasks)
	if err != nil {
		return err
	}
	records, err := j.lock(withData, slices.Collect(maps.Keys(taken)), false)
	if err != nil {
		return err
	}
	for _, r := range records {
		o := taken[r.Seq]
		c := change{action: action, byOwner: true}
		switch {
		case r.End != "" && (wanted(r) || o.supersedes(r)):
			c.apply = o.rebook
		case o.shouldCorrect(r):
			c.apply = o.correct
		default:
			continue
		}
		o.Seq = r.Seq
		if err := j.revise(r, o.By, c); err != nil {
			return err
		}
	}
	return nil
}

// rebook opens a task that has ended, with the owner's content. It keeps the due time unless the owner asks for a new one.
// For a task that was missed or excused, this works as a retry. A delivered task stays in the ledger, beside its new booking.
func (o *Owned) rebook(j *Journal, r *Record) (i18n.Text, error) {
	missed := r.deadOrExpired()
	if !missed || o.differsFrom(r) {
		r.DeliveryID = newDeliveryID()
	}
	if r.End == wire.Delivered {
		r.Booking++
	}
	r.Target = o.Target.ID
	r.Payload = o.Payload
	if o.Retimes && !missed {
		r.DueAt = o.DueAt
	}
	detail := r.reopen(j.tx.Now())
	o.takeOver(r)
	o.applyTiming(r)
	o.DueAt = r.DueAt
	return detail, nil
}

// differsFrom reports that a task has another target or payload than the owner wants.
func (o *Owned) differsFrom(r *Record) bool {
	return r.Target != o.Target.ID || !bytes.Equal(r.Payload, o.Payload)
}

// takeOver puts the owner's terms on a task that it books again.
func (o *Owned) takeOver(r *Record) {
	switch {
	case r.Owner == o.ownerID():
		r.Terms = &o.Terms
	case r.Owner == 0 && o.Follows:
		r.Terms = r.Terms.clone()
		r.Terms.Follower = &Follower{Kind: o.ownerKind(), ID: o.ownerID()}
		r.Terms.Data = o.Terms.Data
	default:
		o.Foreign = true
	}
}

// supersedes reports that a locked task is still as the owner saw it when it decided to replace it.
func (o *Owned) supersedes(r *Record) bool {
	seen := o.Over
	return seen != nil && seen.Seq == r.Seq && seen.Version == r.Version && seen.Attempts == r.Attempts && seen.End == r.End
}

// shouldCorrect reports that a locked task waits for a retry with a stale payload, and has certainly not been delivered.
func (o *Owned) shouldCorrect(r *Record) bool {
	if !o.supersedes(r) || r.State() != wire.Scheduled || r.Unknown {
		return false
	}
	if r.FollowedBy().ID == o.ownerID() {
		return o.differsFrom(r)
	}
	return r.Target == o.Target.ID && isCorrection(o.Payload, r.Payload)
}

// isCorrection reports that a payload has every field of a caller's payload, and another value for at least one of them.
// So nothing that only the caller knew is lost, and a task that only fails because of its target is left alone.
func isCorrection(payload, callersPayload []byte) bool {
	var fields, callersFields map[string]jsontext.Value
	if err := json.Unmarshal(payload, &fields); err != nil {
		return false
	}
	if err := json.Unmarshal(callersPayload, &callersFields); err != nil {
		return false
	}
	differs := false
	for name, old := range callersFields {
		value, has := fields[name]
		if !has {
			return false
		}
		differs = differs || !sameJSON(value, old)
	}
	return differs
}

// sameJSON ignores spacing, escapes and the order of members. It compares whole numbers digit by digit.
func sameJSON(a, b jsontext.Value) bool {
	keepDigits := jsontext.CanonicalizeRawInts(false)
	if err := a.Canonicalize(keepDigits); err != nil {
		return false
	}
	if err := b.Canonicalize(keepDigits); err != nil {
		return false
	}
	return bytes.Equal(a, b)
}

// correct gives a waiting task the owner's content, and makes its next attempt due now.
func (o *Owned) correct(j *Journal, r *Record) (i18n.Text, error) {
	wanted := r.content
	wanted.Target = o.Target.ID
	wanted.Payload = o.Payload
	if r.Owner == o.ownerID() {
		wanted.labels = o.labels
	}
	detail := r.differences(&wanted)
	r.hurry(j.tx.Now())
	r.edit(wanted, j.tx.Now())
	o.takeOver(r)
	return detail, nil
}
