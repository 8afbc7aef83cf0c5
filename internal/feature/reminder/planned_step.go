package reminder

import (
	"cmp"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// How long a message is of use where nothing else ends it, in milliseconds.
const (
	// dueNowLifetime is that of a step at the due time itself.
	dueNowLifetime = int64(time.Hour / time.Millisecond)
	// lastStepLifetime is that of the last one after the due time.
	lastStepLifetime = int64(7 * day / time.Millisecond)
)

// plannedStep is one message on a person's ladder. All of this file is pure. Instants are Unix milliseconds.
type plannedStep struct {
	number, slot int
	overdue      bool
	// It is of use from at until until, which is limit if no other follows.
	at, expiresAt, latestExpiry int64
	// originalAt is the time of one that is caught up with, and else 0.
	originalAt int64
	// end, unless it is empty, says that it is only put on record, for reason.
	end    wire.State
	reason string
}

// planSteps plans a person's messages, in order, whatever the time is now. One who is only escalated to gets only the steps that escalate.
func (p *policy) planSteps(due int64, h allowedHours, onlyEscalated bool) []plannedStep {
	type timed struct {
		plannedStep
		nominal time.Duration
	}
	all := make([]timed, 0, len(p.steps))
	for number, s := range p.steps {
		first := p.firstSlot(number)
		for repeat := 0; number > 0 && repeat < s.times && (s.escalate || !onlyEscalated); repeat++ {
			offset := s.offset + time.Duration(repeat)*s.every
			at, limit := s.schedule(due, offset, h)
			all = append(all, timed{plannedStep{number: number, slot: first + repeat, overdue: s.overdue, at: at, latestExpiry: limit}, offset})
		}
	}
	slices.SortStableFunc(all, func(a, b timed) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.nominal, b.nominal)) })
	steps := make([]plannedStep, len(all))
	for i := range all {
		steps[i] = all[i].plannedStep
	}
	setExpiries(steps)
	return steps
}

// setExpiries ends each rung's use where the next begins, and sends only the last of those that fall together.
func setExpiries(steps []plannedStep) {
	var next *plannedStep
	for i := len(steps) - 1; i >= 0; i-- {
		r := &steps[i]
		r.resetExpiry()
		if next != nil && next.at == r.at {
			r.skipForLaterStep()
			continue
		}
		if next != nil {
			r.expireBy(next.at)
		}
		next = r
	}
}

func (r *plannedStep) resetExpiry() { r.expiresAt, r.end, r.reason = r.latestExpiry, "", "" }

func (r *plannedStep) expireBy(nextAt int64) {
	if r.overdue {
		r.expiresAt = nextAt
	} else {
		r.expiresAt = min(r.latestExpiry, nextAt)
	}
}

// reasonFallsTogether gives no number, since an edit of the policy numbers its steps anew.
const reasonFallsTogether = "it falls together with a later step"

func (r *plannedStep) skipForLaterStep() { r.end, r.reason = wire.Skipped, reasonFallsTogether }

// schedule returns when a step is sent, and when it stops being of use if no other follows.
func (s policyStep) schedule(due int64, offset time.Duration, h allowedHours) (at, until int64) {
	nominal := due + offset.Milliseconds()
	// With a time of day, whole days are days of the calendar, which are not always 24 hours long.
	onDay := func(shift int) int64 {
		if offset%day == 0 {
			return s.at.on(h.local(due), int(offset/day)+shift).UnixMilli()
		}
		return s.at.on(h.local(nominal), shift).UnixMilli()
	}
	if s.overdue {
		for shift := 0; s.at != nil && (shift == 0 || at < due); shift++ {
			at = onDay(shift)
		}
		at = h.nextAllowed(cmp.Or(at, nominal))
		return at, at + lastStepLifetime
	}
	if s.at != nil {
		for shift := 0; shift == 0 || at >= due; shift-- {
			at = onDay(shift)
		}
	} else if at = nominal; offset == 0 {
		return h.previousAllowed(due), due + dueNowLifetime
	}
	if later := h.nextAllowed(at); later < due {
		return later, due
	}
	return h.previousAllowed(at), due
}
