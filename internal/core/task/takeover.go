package task

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Closure says how a task was given up, so that an owner which shares its id knows whether it may take it up again.
type Closure string

// The closures. A cancelled task without one is closed for good, and a skipped one is not.
const (
	// ClosedByCaller is a program's cancel by id, which may belong to a transaction that it then rolls back.
	ClosedByCaller Closure = "caller"
	// ClosedAndHeld is such a cancel that no owner may undo: the task had an owner, or may have been delivered.
	ClosedAndHeld Closure = "held"
	// ClosedByOwner is an owner's taking back of its own task, which was no longer called for.
	ClosedByOwner Closure = "withdrawn"
	// ClosedForGood is a person's word, which holds.
	ClosedForGood Closure = "for_good"
)

// Follower is a definition that has booked a caller's task anew. The task stays the caller's, and has the follower's Data.
type Follower struct {
	Kind wire.Kind `json:"kind"`
	ID   int64     `json:"id"`
}

// FollowedBy returns the definition that is told of the task's events: its follower, or else its owner. It is zero for neither.
func (r *Record) FollowedBy() Follower {
	if r.Terms != nil && r.Terms.Follower != nil {
		return *r.Terms.Follower
	}
	return Follower{Kind: r.OwnerKind, ID: r.Owner}
}

// takeOver puts the owner's terms on a task that it books anew.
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

func (t *Terms) closure() Closure {
	if t == nil {
		return ""
	}
	return t.Closed
}

func (t *Terms) closed(how Closure) *Terms {
	if t.closure() == how {
		return t
	}
	terms := t.clone()
	terms.Closed = how
	return terms
}

// reopened gives the terms of a task that had ended so, and is open again. A follower stays through retries only.
func (t *Terms) reopened(end wire.State) *Terms {
	terms := t.excused(false).closed("")
	if terms != nil && terms.Follower != nil && end != wire.Dead && end != wire.Expired {
		terms = terms.clone()
		terms.Follower, terms.Data = nil, nil
	}
	return terms
}

// Abandoned reports that the task was skipped, or that its caller cancelled it, and that no person has withdrawn it.
func (r *Record) Abandoned() bool {
	if r.End == wire.Skipped {
		return r.Terms.closure() != ClosedForGood
	}
	return r.End == wire.Cancelled && r.Terms.closure() == ClosedByCaller
}

// CancelHeld reports that a program's cancel keeps owners off the task, and that no person has confirmed it.
func (r *Record) CancelHeld() bool {
	return r.End == wire.Cancelled && r.Terms.closure() == ClosedAndHeld
}

// Withdrawn reports that the task's owner took it back unsent.
func (r *Record) Withdrawn() bool { return r.Terms.closure() == ClosedByOwner }

// supersedes reports that a locked task is still as its owner saw it when it chose to take its place.
func (o *Owned) supersedes(r *Record) bool {
	seen := o.Over
	return seen != nil && seen.Seq == r.Seq && seen.Version == r.Version && seen.Attempts == r.Attempts && seen.End == r.End
}

// mends reports that a locked task waits to be tried again with a stale payload, and has certainly not been delivered.
func (o *Owned) mends(r *Record) bool {
	stale := r.Target != o.Target.ID || !bytes.Equal(r.Payload, o.Payload)
	if r.FollowedBy().ID != o.ownerID() {
		stale = r.Target == o.Target.ID && corrects(o.Payload, r.Payload)
	}
	return o.supersedes(r) && r.State() == wire.Scheduled && !r.Unknown && stale
}

// corrects reports that a payload has each field of a caller's, and another value for one of them.
// So nothing that only the caller knew is lost, and a task that fails for its target's sake is left alone.
func corrects(payload, callers []byte) bool {
	var fields, callersFields map[string]jsontext.Value
	if json.Unmarshal(payload, &fields) != nil || json.Unmarshal(callers, &callersFields) != nil {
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

// sameJSON passes over spacing, escapes and the order of members, and keeps the digits of whole numbers.
func sameJSON(a, b jsontext.Value) bool {
	keepDigits := jsontext.CanonicalizeRawInts(false)
	err := errors.Join(a.Canonicalize(keepDigits), b.Canonicalize(keepDigits))
	return err == nil && bytes.Equal(a, b)
}

// mend gives a waiting task the new content, and its next attempt now.
func (o *Owned) mend(j *Journal, r *Record) (string, error) {
	wanted := r.content
	wanted.Target, wanted.Payload = o.Target.ID, o.Payload
	if r.Owner == o.ownerID() {
		wanted.labels = o.labels
	}
	detail := r.differences(&wanted)
	r.hurry(j.tx.Now())
	r.edit(wanted, j.tx.Now())
	o.takeOver(r)
	return detail, nil
}

// Failure is why an open task has not been delivered yet.
type Failure struct {
	Detail i18n.Text
	// MaybeSent says that an attempt with its present payload may have got through.
	MaybeSent bool
}

// IsFailure reports whether an attempt with this outcome went wrong. Being throttled does not.
func IsFailure(outcome wire.Outcome) bool {
	return outcome == wire.OutcomeFailed || outcome == wire.OutcomeUnknown || outcome == wire.OutcomeRefused
}

// Failures returns, by their numbers, those of these tasks that are open and whose last attempt went wrong.
func Failures(tx *store.Tx, records []*Record) (map[int64]Failure, error) {
	var seqs []int64
	deliveries := map[int64]uuid.UUID{}
	for _, r := range records {
		if r.End == "" && r.Attempts > 0 {
			seqs = append(seqs, r.Seq)
			deliveries[r.Seq] = r.DeliveryID
		}
	}
	failures := map[int64]Failure{}
	if len(seqs) == 0 {
		return failures, nil
	}
	const query = `SELECT task, delivery_id, outcome, detail FROM attempts WHERE task {in $1} ORDER BY task, number`
	err := tx.Query(query, store.Args{seqs}, func(row store.Row) error {
		var seq int64
		var delivery []byte
		var text, detail string
		if err := row.Scan(&seq, &delivery, &text, &detail); err != nil {
			return err
		}
		outcome, present := wire.Outcome(text), deliveries[seq]
		switch {
		case !bytes.Equal(delivery, present[:]), outcome == wire.OutcomeThrottled:
		case IsFailure(outcome):
			failures[seq] = Failure{Detail: i18n.TODO(detail), MaybeSent: failures[seq].MaybeSent || outcome == wire.OutcomeUnknown}
		default:
			delete(failures, seq)
		}
		return nil
	})
	return failures, err
}
