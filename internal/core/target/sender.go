// Package target defines the places that tasks are delivered to: what every type of them has in common,
// and the interfaces that each type, in a folder of its own, implements.
package target

import (
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

// Settings are the fields that one type of target adds to a document: a pointer to a struct.
// Its tags give the JSON Schema, and fields of the types in package secret are hidden and resolved.
type Settings interface {
	// Idempotent reports whether this type ignores a repeat under the same delivery id, unless a document says otherwise.
	Idempotent() bool
	// Open checks the settings, whose secrets are resolved, and returns their sender. It must not connect yet.
	// Any secret that it derives goes into known.
	Open(known *secret.Scrubber) (Sender, error)
}

// Sender delivers to one target, from many goroutines.
type Sender interface {
	// Send sends once, with no retries of its own. When ctx ends it returns at once, though a Local one first stops its work.
	Send(ctx context.Context, delivery Delivery) Outcome
	// Close is called after the last Send has returned.
	Close()
}

// Local is a Sender whose work goes on in this node. Its context ends as soon as another node could take the task over.
type Local interface{ WorksLocally() }

// Completer is Settings whose receiver can accept a task, and call back once the work is done.
type Completer interface{ TakesCompletion() }

// Signer is a Sender that has signing keys. Its target's guard is asked with the same signature.
type Signer interface {
	Sign(header outbound.Header, id string, body []byte) outbound.Header
}

// Delivery is one attempt at a task.
type Delivery struct {
	ID          string // the same for every attempt
	Namespace   string
	Target      string
	TaskID      string
	DueAt       wire.Time
	Attempt     int // from 1
	Payload     []byte
	Labels      map[string]string
	Traceparent string
	// Tokens are those of the payload's signed links. A sender that keeps the message in the store must seal them.
	Tokens []string
	// Run is nil unless a schedule made the task.
	Run *wire.RunFacts
	// SentAt is about now, or after an unknown outcome when that attempt was made.
	SentAt time.Time
	// Language is the namespace's, for a recipient who has none. It may be empty.
	Language string
	// Contact, unless it is nil, finds a defined contact. It gives nil for a name that none has.
	Contact func(ctx context.Context, name string) (*wire.Contact, error)
}

// Body is the payload, or an empty object for a task that has none.
func (d Delivery) Body() []byte {
	if len(d.Payload) == 0 {
		return []byte("{}")
	}
	return d.Payload
}

// Variables are those that an expression about a task can use.
func Variables() []string { return []string{"id", "payload", "labels", "due_at", "run", "now"} }

// Vars gives Variables their values.
func (d Delivery) Vars(now time.Time) expr.Vars {
	labels := make(map[string]any, len(d.Labels))
	for key, value := range d.Labels {
		labels[key] = value
	}
	var run any
	if d.Run != nil {
		run = runFields(d.Run)
	}
	return expr.Vars{
		"id": d.TaskID, "payload": expr.FromJSON(d.Body()), "labels": labels, "due_at": d.DueAt.Time, "run": run, "now": now.UTC(),
	}
}

func runFields(r *wire.RunFacts) map[string]any {
	return map[string]any{
		"schedule": r.Schedule, "planned_at": r.PlannedAt.Time, "business_date": r.BusinessDate, "shard": r.Shard, "shards": r.Shards,
	}
}

// Outcome is what a sender knows of one attempt. The dispatcher decides what to do next.
type Outcome struct {
	Kind   wire.Outcome
	Detail i18n.Text
	// Result is the target's answer. It is kept if it is JSON.
	Result []byte
	// RetryAfter is the pause that a throttling target asked for, or 0. Of a failure, it is the least that this task should wait.
	RetryAfter time.Duration
	// Unfinished says that the target accepted the work and has yet to do it.
	Unfinished bool
	// Withdrawn says that the task's owner decided on this skip, and may want the task again later.
	Withdrawn bool
	// TaskOnly says that a failure is this task's own, and no sign that the target is down.
	TaskOnly bool
	// Unlisted goes with TaskOnly. It says that the answer is not in the vendor's table of codes.
	// Only what happens to other tasks can then tell whether the task or the target is at fault.
	Unlisted bool
	// Answered says that the target itself answered with this failure, so the cause may be the task or the target.
	Answered bool
	// TimedOut says that Duly, or a gateway on the way, stopped waiting for the answer.
	TimedOut bool
	// Processed says that the receiver took the request in, and then reported this failure. It may have done part of the work.
	Processed bool
	// LikelyFailed says that this unknown outcome is far more often a failure than a success, as a gateway's 502 is.
	LikelyFailed bool
	// Output is text of many lines to keep with the attempt. The sender bounds it.
	Output string
}
