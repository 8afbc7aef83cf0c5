// Package history judges a run of Duly from the outside, in the manner of Jepsen's queue check: from what callers
// were told, what receivers saw, and what the store says at the end. Instants are Unix milliseconds.
package history

import (
	"encoding/json"
	"hash/fnv"
	"io"

	"github.com/duly-scheduler/duly/wire"
)

// History is everything that was observed in a run.
type History struct {
	// Tasks holds each task at the index that is its number.
	Tasks []Task `json:"-"`
	// Strays describes the deliveries and stored tasks that belong to no number.
	Strays []string
	// Steps are those of the store's clock, oldest first. It starts out true.
	Steps  []Step
	Ledger wire.Ledger
}

// Answer is what a caller was told.
type Answer uint8

// The answers.
const (
	Unanswered   Answer = iota // it may or may not have happened
	Acknowledged               // it happened
	Refused                    // it did not
)

// Request is a call that asked for a version of a task.
type Request struct {
	// At is when it was made, by the true clock. DueAt is by the store's.
	At, DueAt int64
	// Delivery is 0 unless the answer named one.
	Delivery DeliveryID `json:",omitzero"`
	Answer   Answer
}

// Task is the life of one task, which is created once and edited at most once.
type Task struct {
	Create   Request
	Edit     *Edit     `json:",omitzero"`
	Receipts []Receipt `json:",omitzero"`
	// State is as listed at the end, and empty if the task was not.
	State wire.State
	// AtMostOnce says that its target is not idempotent.
	AtMostOnce bool `json:",omitzero"`
}

// Edit is a cancel, or else a move to another time with another payload.
type Edit struct {
	Request
	Cancel bool
	// MaybeSent is the answer's warning that an earlier attempt may have got through.
	MaybeSent bool
}

// Receipt is a request that reached a receiver, which then accepted it or lost its reply.
type Receipt struct {
	// At is by the true clock.
	At       int64
	Delivery DeliveryID
	// Moved says that it carried the payload of the move.
	Moved bool `json:",omitzero"`
}

// Step says that from At on, the store's clock was Offset ahead of the true one.
type Step struct{ At, Offset int64 }

// DeliveryID is the hash of a delivery id, so that millions take little room.
type DeliveryID uint64

// Delivery returns the DeliveryID of an id.
func Delivery(id string) DeliveryID {
	hash := fnv.New64a()
	hash.Write([]byte(id))
	return DeliveryID(hash.Sum64())
}

// Write writes lines of JSON: one for the run, and then one for each task with its number.
func (h *History) Write(w io.Writer) error {
	type line struct {
		Number int
		Task
	}
	encoder := json.NewEncoder(w)
	err := encoder.Encode(h)
	for number := 0; number < len(h.Tasks) && err == nil; number++ {
		err = encoder.Encode(line{number, h.Tasks[number]})
	}
	return err
}
