package reminder

import (
	"cmp"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// How long a message is of use if no later step replaces it, in milliseconds.
const (
	// dueNowLifetime is for a step at the due time itself.
	dueNowLifetime = int64(time.Hour / time.Millisecond)
	// lastStepLifetime is for the last step after the due time.
	lastStepLifetime = int64(7 * day / time.Millisecond)
)

// plannedStep is one message for one person, before it becomes a task. Instants are Unix milliseconds. This file does no I/O.
type plannedStep struct {
	// number is that of the policy's step.
	number  int
	slot    int
	overdue bool
	// The message is of use from at until expiresAt.
	at, expiresAt int64
	// latestExpiry is when it expires if no other step follows.
	latestExpiry int64
	// originalAt is when a step that is sent late should have been sent. It is 0 for other steps.
	originalAt int64
	// end is empty for a step that is to be sent. Any other step is only recorded, in that state and with reason.
	end    wire.State
	reason i18n.Text
}

func (s *plannedStep) isToBeSent() bool { return s.end == "" }

func (s *plannedStep) skip(reason i18n.Text) {
	s.end = wire.Skipped
	s.reason = reason
}

// planSteps returns a person's messages in order of time, whatever the time is now.
// A person who is only escalated to gets only the steps that escalate.
func (p *policy) planSteps(due int64, hours allowedHours, onlyEscalated bool) []plannedStep {
	type offsetStep struct {
		step   plannedStep
		offset time.Duration
	}
	all := make([]offsetStep, 0, len(p.steps))
	for number := 1; number < len(p.steps); number++ {
		s := p.steps[number]
		if onlyEscalated && !s.escalate {
			continue
		}
		firstSlot := p.firstSlot(number)
		for repeat := range s.times {
			offset := s.timing(repeat).offset
			step := plannedStep{number: number, slot: firstSlot + repeat, overdue: s.overdue}
			step.at, step.latestExpiry = s.schedule(due, offset, hours)
			all = append(all, offsetStep{step, offset})
		}
	}
	// Of steps that were moved to the same time, the one with the latest offset comes last, and so is the one that is sent.
	slices.SortStableFunc(all, func(a, b offsetStep) int {
		return cmp.Or(cmp.Compare(a.step.at, b.step.at), cmp.Compare(a.offset, b.offset))
	})
	steps := make([]plannedStep, len(all))
	for i := range all {
		steps[i] = all[i].step
	}
	setExpiries(steps)
	return steps
}

// setExpiries makes each step expire when the next one begins. Of steps with the same time, it skips all but the last.
func setExpiries(steps []plannedStep) {
	var next *plannedStep
	for i := len(steps) - 1; i >= 0; i-- {
		s := &steps[i]
		s.resetExpiry()
		if next != nil && next.at == s.at {
			s.skipForLaterStep()
			continue
		}
		if next != nil {
			s.expireBy(next.at)
		}
		next = s
	}
}

// resetExpiry undoes what setExpiries did to the step.
func (s *plannedStep) resetExpiry() {
	s.expiresAt = s.latestExpiry
	s.end = ""
	s.reason = i18n.Text{}
}

// expireBy makes a step expire when the next one begins. A step before the due time may expire sooner, at the due time.
func (s *plannedStep) expireBy(nextAt int64) {
	if s.overdue {
		s.expiresAt = nextAt
	} else {
		s.expiresAt = min(s.latestExpiry, nextAt)
	}
}

// reasonFallsTogether gives no step's number, since an edit of the policy renumbers its steps.
var reasonFallsTogether = i18n.Say("it falls together with a later step")

func (s *plannedStep) skipForLaterStep() { s.skip(reasonFallsTogether) }

// schedule returns when a step is sent, and when it expires if no other step follows. offset is that of the step, or of a repeat.
func (s policyStep) schedule(due int64, offset time.Duration, hours allowedHours) (at, expiresAt int64) {
	at = due + offset.Milliseconds()
	if s.at != nil {
		at = s.atTimeOfDay(due, offset, hours)
	}
	if s.overdue {
		at = hours.nextAllowed(at)
		return at, at + lastStepLifetime
	}
	if s.isAtDueTime() {
		return hours.previousAllowed(due), due + dueNowLifetime
	}
	if later := hours.nextAllowed(at); later < due {
		return later, due
	}
	return hours.previousAllowed(at), due
}

// atTimeOfDay returns the instant of a step that has a time of day. It moves it by whole days to the step's side of the due time.
func (s policyStep) atTimeOfDay(due int64, offset time.Duration, hours allowedHours) int64 {
	base := hours.local(due + offset.Milliseconds())
	days := 0
	if offset%day == 0 {
		// Whole days are days of the calendar, which are not always 24 hours long.
		base = hours.local(due)
		days = int(offset / day)
	}
	for {
		at := s.at.on(base, days).UnixMilli()
		switch {
		case s.overdue && at < due:
			days++
		case !s.overdue && at >= due:
			days--
		default:
			return at
		}
	}
}
