package target

import (
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

// Channel is the Settings of a type that carries messages to people.
type Channel interface{ Vendor() Vendor }

// Vendor is what the service behind a channel allows and offers.
type Vendor struct {
	// Rate and Concurrency are the target's defaults, unless they are zero.
	Rate        timeparse.Rate
	Concurrency int
	// Timeout is the target's default, unless it is zero.
	Timeout time.Duration
	// DedupWindow is how long an idempotent service can recognise a repeat. 0 means for ever.
	DedupWindow time.Duration
	// Receipts says that the sender is a Receipter, and Reads that it is a ReadReporter.
	Receipts, Reads bool
	// Needs is nil for a service that can send without a recipient, as a group's robot can.
	Needs *Address
	// Splitter is nil for a service that takes a message of any length.
	Splitter Splitter
}

// Address is what a service needs to reach one person.
type Address struct {
	// Kinds are the keys of a contact's addresses that the service takes, in order. If there are none, it takes any name.
	Kinds []string
	// Usable checks the form of an address.
	Usable func(string) bool
}

// IsAmong reports whether a contact has a usable address. Only the first of the Kinds that the contact has is checked.
func (a *Address) IsAmong(addresses map[string]string) bool {
	for _, kind := range a.Kinds {
		if address := addresses[kind]; address != "" {
			return a.Usable(address)
		}
	}
	return len(a.Kinds) == 0
}

// Receipter is a Sender that can ask what became of a send whose outcome was unknown.
type Receipter interface {
	// Receipt sends nothing. It gives accepted or refused if the service has the message on record, and else unknown.
	Receipt(ctx context.Context, delivery Delivery) Outcome
}

// ReadReporter is a Sender whose service tells whether a message has been read.
type ReadReporter interface {
	// ReadAt takes the Result of an accepted send. It gives the zero time for a message that is unread.
	ReadAt(ctx context.Context, result []byte) (time.Time, error)
}

// DedupWindow is Vendor.Remembers for an idempotent channel, and 0 for any other target.
func (p *Policy) DedupWindow() time.Duration {
	if p.Vendor == nil || !p.Idempotent {
		return 0
	}
	return p.Vendor.DedupWindow
}

// AsksForReceipts reports whether an unknown outcome is followed by a question in place of a repeat.
func (p *Policy) AsksForReceipts() bool { return !p.Idempotent && p.Vendor != nil && p.Vendor.Receipts }

// RepeatsSafely reports whether a send that may have got through can be repeated at any later time, with no harm either way.
// That is not so with a guard and follow-ups: the guard would see the work done and skip the task, and no follow-up would be made.
func (p *Policy) RepeatsSafely() bool {
	mayLoseFollowUps := p.Guarded && len(p.followUps) > 0
	return p.Idempotent && p.DedupWindow() == 0 && !mayLoseFollowUps
}
