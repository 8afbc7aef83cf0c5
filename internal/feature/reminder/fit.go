package reminder

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// fitter adjusts a person's planned steps to the present time, and to what has happened to them so far. This file does no I/O.
type fitter struct {
	due, now int64
	hours    allowedHours
	past     history
}

// fit returns what becomes of a person's steps if they are planned now: which are sent and when, and which are recorded as skipped.
// It leaves out the steps that already have a record. It overwrites steps. snoozedUntil is 0 if there is no snooze.
func fit(steps []plannedStep, due, now int64, hours allowedHours, past history, snoozedUntil int64) []plannedStep {
	f := fitter{due: due, now: now, hours: hours, past: past}
	snoozeEnd, snoozing := f.snoozeEnd(snoozedUntil)
	toldAt := f.toldAt(steps, snoozedUntil)
	steps = f.withoutUsed(steps)

	firstAhead := slices.IndexFunc(steps, func(s plannedStep) bool { return s.at >= now })
	if firstAhead < 0 {
		firstAhead = len(steps)
	}
	behind := steps[:firstAhead]
	ahead := steps[firstAhead:]
	next := firstToSend(ahead)

	// At most one step whose time has passed is sent late. It is the last one that is owed.
	// If none is, and nothing else would warn the person before the due time, it is the last one that they have not heard.
	late := lastIndex(behind, func(s plannedStep) bool { return past.state(s.slot) == slotOwed })
	warningAhead := next != nil && next.at < due
	if late < 0 && !snoozing && !warningAhead {
		late = lastIndex(behind, func(s plannedStep) bool { return s.isToBeSent() && s.at > toldAt })
	}

	fitted := make([]plannedStep, 0, len(steps)+1)
	for i, s := range behind {
		if i != late && past.state(s.slot) != slotSkipped {
			fitted = append(fitted, f.skipPast(s))
		}
	}
	if late >= 0 {
		fitted = append(fitted, f.catchUp(behind[late], next))
	}
	fitted = append(fitted, ahead...)
	if snoozing {
		return f.applySnooze(fitted, snoozeEnd)
	}
	return fitted
}

// lastIndex returns the index of the last step that is wanted, or -1.
func lastIndex(steps []plannedStep, wanted func(plannedStep) bool) int {
	for i, s := range slices.Backward(steps) {
		if wanted(s) {
			return i
		}
	}
	return -1
}

// firstToSend returns nil if none of the steps is to be sent.
func firstToSend(steps []plannedStep) *plannedStep {
	for i := range steps {
		if steps[i].isToBeSent() {
			return &steps[i]
		}
	}
	return nil
}

// snoozeEnd returns when to send the message at the end of a snooze, and whether there is still such a message to send.
func (f fitter) snoozeEnd(snoozedUntil int64) (at int64, snoozing bool) {
	state := f.past.state(snoozeEndSlot)
	lapsed := state != slotOwed && snoozedUntil <= f.now
	if snoozedUntil == 0 || state == slotUsed || lapsed {
		return 0, false
	}
	end := max(snoozedUntil, f.now)
	everyDay := allowedHours{zone: f.hours.zone, quiet: f.hours.quiet}
	return everyDay.nextAllowedInTime(end, end+lastStepLifetime, f.due), true
}

// toldAt returns the time of the latest step that the person has heard.
// A step that has been moved since it was sent counts at the later of its two times.
func (f fitter) toldAt(steps []plannedStep, snoozedUntil int64) int64 {
	toldAt := f.past.ToldAt
	if f.past.state(snoozeEndSlot) == slotUsed {
		toldAt = max(toldAt, snoozedUntil)
	}
	for _, s := range steps {
		if f.past.state(s.slot) == slotUsed {
			toldAt = max(toldAt, s.at)
		}
	}
	return toldAt
}

// withoutUsed removes the steps whose slots are used, so that they neither replace another step nor make one expire.
func (f fitter) withoutUsed(steps []plannedStep) []plannedStep {
	var usedAt []int64
	for _, s := range steps {
		if f.past.state(s.slot) == slotUsed {
			usedAt = append(usedAt, s.at)
		}
	}
	if len(usedAt) == 0 {
		return steps
	}
	steps = slices.DeleteFunc(steps, func(s plannedStep) bool {
		state := f.past.state(s.slot)
		skippedForUsed := state == slotSkipped && slices.Contains(usedAt, s.at)
		return state == slotUsed || skippedForUsed
	})
	setExpiries(steps)
	return steps
}

// skipPast marks a step whose time has passed as skipped. One that was skipped already keeps its reason.
func (f fitter) skipPast(s plannedStep) plannedStep {
	reason := i18n.Say("its time had passed when the reminder was planned anew")
	if f.past.Slots == "" {
		reason = i18n.Say("its time had passed when the reminder was set")
	}
	s.skip(s.reason.Or(reason))
	return s
}

// catchUp sends a step whose time has passed as soon as it may be sent, if it is still of use. next is nil if no step follows.
func (f fitter) catchUp(s plannedStep, next *plannedStep) plannedStep {
	s.resetExpiry()
	if next != nil {
		s.expireBy(next.at)
	}
	nextIsNow := next != nil && next.at == f.now
	if s.expiresAt <= f.now && !nextIsNow {
		switch {
		case s.overdue: // It was the last step, so it is given more time.
			s.expiresAt = f.now + lastStepLifetime
		case f.past.wasTold():
			return f.skipPast(s)
		default:
			reason := i18n.Say("the reminder was set after its due time")
			return plannedStep{number: s.number, slot: s.slot, at: f.now, expiresAt: f.now, end: wire.Expired, reason: reason}
		}
	}
	if next != nil && f.wouldMeet(s, *next) {
		s.skipForLaterStep()
		return s
	}
	s.originalAt = s.at
	s.at = f.hours.nextAllowedInTime(f.now, s.expiresAt, f.due)
	return s
}

// wouldMeet reports whether a late step could go out no sooner than the next one, and the next one can replace it.
func (f fitter) wouldMeet(late, next plannedStep) bool {
	owed := f.past.state(late.slot) == slotOwed
	sameSide := late.overdue == next.overdue
	return next.at == f.now || (owed && sameSide && next.at <= f.hours.nextAllowed(f.now))
}

// applySnooze skips the steps within a snooze, and adds one message at its end.
// A snooze that outlasts the due time spares the last warning. Otherwise the reminder would be silent until it is too late.
func (f fitter) applySnooze(steps []plannedStep, snoozeEnd int64) []plannedStep {
	message := plannedStep{slot: snoozeEndSlot, at: snoozeEnd, expiresAt: snoozeEnd + lastStepLifetime}
	firstAfter := slices.IndexFunc(steps, func(s plannedStep) bool { return s.at > snoozeEnd })
	if firstAfter >= 0 {
		message.expiresAt = steps[firstAfter].at
	} else {
		firstAfter = len(steps)
	}
	snoozed := steps[:firstAfter]

	spared := -1
	if snoozeEnd < f.due {
		message.expiresAt = min(message.expiresAt, f.due)
	} else if f.now < f.due {
		spared = f.lastWarning(snoozed, snoozeEnd)
	}
	for i := range snoozed {
		s := &snoozed[i]
		if i == spared {
			s.expiresAt = min(s.expiresAt, snoozeEnd)
		} else if s.isToBeSent() {
			s.skip(reasonSnoozed(snoozeEnd))
		}
	}
	return slices.Insert(steps, firstAfter, message)
}

// lastWarning returns the index of the last step to be sent before the due time, or else of one at the due time, or else -1.
func (f fitter) lastWarning(steps []plannedStep, snoozeEnd int64) int {
	last := lastIndex(steps, func(s plannedStep) bool { return s.isToBeSent() && s.at < f.due })
	if last >= 0 {
		return last
	}
	return lastIndex(steps, func(s plannedStep) bool { return s.isToBeSent() && !s.overdue && s.at < snoozeEnd })
}
