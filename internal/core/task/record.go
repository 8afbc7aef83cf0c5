package task

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// Priorities is how many priorities there are. Each is stored as its index in priorities, highest first.
const Priorities = len(priorities)

var priorities = [...]wire.Priority{wire.High, wire.Normal, wire.Low}

// Record is a task as it is stored. It has either an Entry or an Ending. Instants are Unix milliseconds.
type Record struct {
	Seq       int64
	Namespace string
	ID        string
	content
	DeliveryID  uuid.UUID
	Traceparent string
	// Version rises with each change in its history. Booking rises when a task that has ended is booked again.
	Version   int64
	Booking   int64
	CreatedAt int64
	CreatedBy string
	// TimedAt is when it was last given its time: when it was made, moved or opened again.
	TimedAt int64
	// Owner is the definition that made it, or 0. OwnerKind is that definition's kind, or empty.
	Owner     int64
	OwnerKind wire.Kind
	// Terms may be nil. They are replaced, never changed.
	Terms *Terms
	// Attempts counts the attempts on record, over all of its history.
	Attempts int64
	// Last is the attempt that this transaction has put on record, if any.
	Last *Attempt
	Entry
	Ending
}

// content is what a caller chooses.
type content struct {
	Target       int64
	DueAt        int64
	ExpiresAfter int64
	Priority     int64
	Payload      []byte
	labels       string // a JSON object with sorted keys, or empty
}

// Entry is an open task's place in the queue.
type Entry struct {
	RunAt     int64
	ExpiresAt int64 // 0 for never
	Lease     int64 // 0 while no node has claimed it
	Prefer    int64 // the lease that has the first chance at it, or 0; it is written, and never read back
	Tries     int64 // the attempts that count against the retry policy
	SentAt    int64 // when it was last claimed or marked; while Unknown, when it may have got through
	Sending   bool  // the node that has claimed it may have sent it
	Unknown   bool  // an earlier attempt may have got through
	Awaiting  bool  // accepted; RunAt is the deadline of its completion call
}

// Ending is how a task ended. End is empty for one that has not.
type Ending struct {
	End        wire.State
	Reason     i18n.Text
	Result     []byte
	FinishedAt int64
}

// State returns where the task stands.
func (r *Record) State() wire.State {
	switch {
	case r.End != "":
		return r.End
	case r.Lease != 0 || r.Awaiting:
		return wire.Running
	}
	return wire.Scheduled
}

// LateFrom is when a task's lateness counts from: its due time, or a later replay or release.
func (r *Record) LateFrom() int64 {
	if r.Terms == nil {
		return max(r.DueAt, r.TimedAt)
	}
	return max(r.DueAt, r.TimedAt, r.Terms.ReleasedAt)
}

// Labels returns the task's labels.
func (c *content) Labels() map[string]string {
	if c.labels == "" {
		return nil
	}
	var labels map[string]string
	_ = json.Unmarshal([]byte(c.labels), &labels) // written by encodeLabels
	return labels
}

// indexedLabels returns the labels that the task is found by.
func (r *Record) indexedLabels() (labels []string) {
	for key, value := range r.Labels() {
		labels = append(labels, key+":"+value)
	}
	if r.Owner != 0 {
		labels = append(labels, ownerLabel(r.Owner))
	}
	if r.Terms != nil && r.Terms.Group != "" {
		labels = append(labels, r.groupLabel())
	}
	return labels
}

func (r *Record) groupLabel() string { return ownerLabel(r.Owner) + ":" + r.Terms.Group }

// Delivery returns the task's next attempt, as a sender sees it.
func (r *Record) Delivery() target.Delivery {
	return target.Delivery{
		ID: r.DeliveryID.String(), TaskID: r.ID, DueAt: wire.UnixMilli(r.DueAt), Attempt: int(r.Tries) + 1,
		Payload: r.Payload, Labels: r.Labels(), Traceparent: r.Traceparent, Run: r.Terms.run(),
	}
}

// open gives the task a fresh entry. Its expiry counts from runAt.
func (r *Record) open(runAt int64) {
	r.Terms = r.Terms.reopened(r.End)
	r.Entry = Entry{}
	r.Ending = Ending{}
	r.scheduleAt(runAt)
}

// scheduleAt sets the task's run time, and counts its expiry from that.
func (r *Record) scheduleAt(instant int64) {
	r.RunAt = instant
	r.expireFrom(instant)
}

func (r *Record) expireFrom(instant int64) {
	r.ExpiresAt = 0
	if r.ExpiresAfter > 0 {
		r.ExpiresAt = max(1, instant+r.ExpiresAfter) // 0 would mean never
	}
}

// DeriveDeliveryID returns the delivery id of a task that Duly makes from these facts. If the task is made a second time
// after a restore or a failover, it gets the same id, so its receiver can tell that it is a repeat.
func DeriveDeliveryID(facts ...any) uuid.UUID {
	return uuid.NewSHA1(uuid.Nil, fmt.Appendln(nil, facts...))
}

func newDeliveryID() uuid.UUID { return uuid.Must(uuid.NewV7()) }
