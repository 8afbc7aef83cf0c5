package task

import "github.com/duly-scheduler/duly/wire"

// Closure says how a task was given up, so that an owner which shares its id knows whether it may book the task again.
type Closure string

// The closures, which are stored. A cancelled task without one is closed for good, and a skipped task without one is not.
const (
	// ClosedByCaller is a program's cancel by id, which may belong to a transaction that the program then rolls back.
	ClosedByCaller Closure = "caller"
	// ClosedFirmly is a program's cancel that no owner may undo: the task had an owner, or may have been delivered.
	ClosedFirmly Closure = "held"
	// ClosedByOwner says that an owner withdrew its own task, which was no longer needed.
	ClosedByOwner Closure = "withdrawn"
	// ClosedForGood is a person's cancel, which no owner may undo.
	ClosedForGood Closure = "for_good"
)

func (t *Terms) closure() Closure {
	if t == nil {
		return ""
	}
	return t.Closed
}

func (t *Terms) withClosure(closure Closure) *Terms {
	if t.closure() == closure {
		return t
	}
	terms := t.clone()
	terms.Closed = closure
	return terms
}

// reopened returns the terms of a task that had ended in a state, and is open again.
// A follower stays only if the task was dead or expired, which makes this a retry.
func (t *Terms) reopened(end wire.State) *Terms {
	terms := t.withExcused(false).withClosure("")
	isRetry := end == wire.Dead || end == wire.Expired
	if terms != nil && terms.Follower != nil && !isRetry {
		terms = terms.clone()
		terms.Follower = nil
		terms.Data = nil
	}
	return terms
}

// Abandoned reports that the task was skipped, or that its caller cancelled it, and that no person has cancelled it for good.
func (r *Record) Abandoned() bool {
	if r.End == wire.Skipped {
		return r.Terms.closure() != ClosedForGood
	}
	return r.End == wire.Cancelled && r.Terms.closure() == ClosedByCaller
}

// CancelIsFirm reports that a program has cancelled the task in a way that no owner may undo, and that no person has confirmed that.
func (r *Record) CancelIsFirm() bool {
	return r.End == wire.Cancelled && r.Terms.closure() == ClosedFirmly
}

// Withdrawn reports that the task's owner took it back unsent.
func (r *Record) Withdrawn() bool { return r.Terms.closure() == ClosedByOwner }
