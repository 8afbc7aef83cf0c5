package target

import (
	"cmp"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

const (
	defaultConcurrency = 64
	maxConcurrency     = 10_000
	defaultAttempts    = 8
	// MaxAttempts is the most that a retry policy may allow.
	MaxAttempts = 1000
	// MaxFollowUps is how many entries a target's then may have.
	MaxFollowUps = 16
)

// Target is one version of a target, with its defaults filled in.
type Target struct {
	*catalog.Definition
	Type string
	Policy
	// Unusable is why this node cannot deliver to it, such as a type that is off here, or that only a newer version has.
	Unusable error
}

// Policy is how a target's tasks are dispatched.
type Policy struct {
	Rate        timeparse.Rate
	Concurrency int
	Timeouts
	Retry      Retry
	Idempotent bool
	// CompleteWithin is 0 for a target that does not call back.
	CompleteWithin time.Duration
	Guarded        bool
	Paused         bool
	Preview        *expr.Expression
	// Vendor is nil for a type that carries no messages.
	Vendor    *Vendor
	followUps []followUp
}

// Retry is how often, and how far apart, a task is tried.
type Retry struct {
	Attempts   int
	Backoff    time.Duration
	MaxBackoff time.Duration
}

// Directory finds targets within a transaction.
type Directory = catalog.Cache[Target]

// Targets are all the targets at one moment.
type Targets = catalog.Snapshot[Target]

// ConcurrencyLimiter is Settings whose sender can do only a few things at once.
type ConcurrencyLimiter interface{ DefaultConcurrency() int }

func (d *document) policy() (Policy, error) {
	var r field.Reader
	var vendor Vendor
	channel, isChannel := d.settings.(Channel)
	if isChannel {
		vendor = channel.Vendor()
	}
	if narrow, ok := d.settings.(ConcurrencyLimiter); ok {
		vendor.Concurrency = narrow.DefaultConcurrency()
	}
	p := Policy{
		Rate:        vendor.Rate,
		Concurrency: cmp.Or(r.Count("concurrency", d.Concurrency, maxConcurrency), vendor.Concurrency, defaultConcurrency),
		Timeouts:    timeouts(r.Duration("timeout", d.Timeout, time.Millisecond), vendor, d.settings),
		Idempotent:  d.settings.Idempotent(),
		Guarded:     d.Guard != nil,
		Preview:     r.Expression("preview", string(d.Preview), Variables()),
		Retry:       readRetry(&r, d.Retry),
		followUps:   readFollowUps(&r, d.Then),
	}
	if isChannel {
		p.Vendor = &vendor
	}
	if d.Rate != "" {
		var err error
		p.Rate, err = timeparse.ParseRate(string(d.Rate))
		r.Check("rate", err)
	}
	if d.Idempotent != nil {
		p.Idempotent = *d.Idempotent
	}
	if d.Completion != nil {
		p.CompleteWithin = r.Duration("completion.within", d.Completion.Within, time.Millisecond)
		if d.Completion.Within == "" {
			r.Fail("completion.within", "is required; say how long the receiver has, such as 1h")
		}
	}
	return p, r.Err()
}

func readRetry(r *field.Reader, spec RetrySpec) Retry {
	retry := Retry{
		Attempts: cmp.Or(r.Count("retry.attempts", spec.Attempts, MaxAttempts), defaultAttempts),
		Backoff:  cmp.Or(r.Duration("retry.backoff", spec.Backoff, time.Millisecond), time.Second),
	}
	retry.MaxBackoff = cmp.Or(r.Duration("retry.max_backoff", spec.MaxBackoff, time.Millisecond), max(time.Hour, retry.Backoff))
	return retry
}

// Inbox names the target that every namespace has, and its type.
const Inbox = "inbox"
