package target

import (
	"cmp"
	"fmt"
	"time"

	"github.com/duly-scheduler/duly/internal/catalog"
	"github.com/duly-scheduler/duly/internal/expr"
	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

const (
	defaultConcurrency = 64
	maxConcurrency     = 10_000
	defaultAttempts    = 8
	// MaxAttempts is the most that a retry policy may allow.
	MaxAttempts  = 1000
	maxFollowUps = 16
)

// Target is one version of a target, with its defaults filled in.
type Target struct {
	*catalog.Definition
	Policy
	// Unusable is why this node cannot deliver to it, such as a type that is off here, or that only a newer version has.
	Unusable error
}

// Policy is how a target's tasks are dispatched.
type Policy struct {
	Rate        timeparse.Rate
	Concurrency int
	Timeout     time.Duration
	Retry       Retry
	Idempotent  bool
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

// specReader reads a Spec's fields, and gathers all their faults.
type specReader struct{ errs []error }

func (r *specReader) check(field string, err error) {
	if err != nil {
		r.errs = append(r.errs, problem.Field(field, "%s", err))
	}
}

func (r *specReader) count(field string, value *int, fallback, most int) int {
	if value == nil {
		return fallback
	}
	if *value < 1 || *value > most {
		r.check(field, fmt.Errorf("must be from 1 to %d", most))
	}
	return *value
}

// duration reads one that must be positive. Without a fallback it is required.
func (r *specReader) duration(field string, text wire.Duration, fallback time.Duration) time.Duration {
	if text == "" && fallback > 0 {
		return fallback
	}
	d, err := timeparse.Duration(text)
	if err == nil && d == 0 {
		err = fmt.Errorf("must be longer than %s", text)
	}
	r.check(field, err)
	return d
}

func (r *specReader) condition(field, source string, variables []string) *expr.Expression {
	if source == "" {
		return nil
	}
	condition, err := expr.Compile(source, variables)
	r.check(field, err)
	return condition
}

func (d *document) policy() (Policy, error) {
	var r specReader
	var vendor Vendor
	channel, carries := d.settings.(Channel)
	if carries {
		vendor = channel.Vendor()
	}
	p := Policy{
		Rate:        vendor.Rate,
		Concurrency: r.count("concurrency", d.Concurrency, cmp.Or(vendor.Concurrency, defaultConcurrency), maxConcurrency),
		Timeout:     r.duration("timeout", d.Timeout, cmp.Or(vendor.Timeout, 10*time.Second)),
		Idempotent:  d.settings.Idempotent(),
		Guarded:     d.Guard != nil,
		Paused:      d.Paused,
		Preview:     r.condition("preview", string(d.Preview), Variables()),
		Retry:       r.retry(d.Retry),
		followUps:   r.followUps(d.Then),
	}
	if carries {
		p.Vendor = &vendor
	}
	if d.Rate != "" {
		var err error
		p.Rate, err = timeparse.ParseRate(d.Rate)
		r.check("rate", err)
	}
	if d.Idempotent != nil {
		p.Idempotent = *d.Idempotent
	}
	if d.Completion != nil {
		p.CompleteWithin = r.duration("completion.within", d.Completion.Within, 0)
	}
	return p, problem.Join(r.errs...)
}

func (r *specReader) retry(spec RetrySpec) Retry {
	retry := Retry{
		Attempts: r.count("retry.attempts", spec.Attempts, defaultAttempts, MaxAttempts),
		Backoff:  r.duration("retry.backoff", spec.Backoff, time.Second),
	}
	retry.MaxBackoff = r.duration("retry.max_backoff", spec.MaxBackoff, max(time.Hour, retry.Backoff))
	return retry
}
