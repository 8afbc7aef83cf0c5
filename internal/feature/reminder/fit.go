package reminder

import (
	"cmp"
	"slices"

	"github.com/duly-scheduler/duly/wire"
)

// fitter lays a person's ladder over what has happened to them so far. All of this file is pure.
type fitter struct {
	due, now int64
	hours    allowedHours
	past     history
}

// fit says what becomes of a ladder that is planned now. It leaves out what is on record already, and spoils rungs. snoozedUntil is 0 for none.
func fit(steps []plannedStep, due, now int64, h allowedHours, past history, snoozedUntil int64) []plannedStep {
	f := fitter{due: due, now: now, hours: h, past: past}
	wakeAt, snoozing := f.snoozeEnd(snoozedUntil)
	toldAt := f.toldAt(steps, snoozedUntil)
	steps = f.withoutUsed(steps)
	firstAhead := slices.IndexFunc(steps, func(r plannedStep) bool { return r.at >= now })
	if firstAhead < 0 {
		firstAhead = len(steps)
	}
	behind, ahead := steps[:firstAhead], steps[firstAhead:]
	next := firstToSend(ahead)

	late := lastIndex(behind, func(r plannedStep) bool { return past.state(r.slot) == slotOwed })
	leftBeforeDue := next != nil && next.at < due
	if late < 0 && !snoozing && !leftBeforeDue {
		late = lastIndex(behind, func(r plannedStep) bool { return r.end == "" && r.at > toldAt })
	}
	fitted := make([]plannedStep, 0, len(steps)+1)
	for i, r := range behind {
		if i != late && past.state(r.slot) != slotSkipped {
			fitted = append(fitted, f.skipPast(r))
		}
	}
	if late >= 0 {
		fitted = append(fitted, f.catchUp(behind[late], next))
	}
	fitted = append(fitted, ahead...)
	if snoozing {
		return f.applySnooze(fitted, wakeAt)
	}
	return fitted
}

func lastIndex(steps []plannedStep, wanted func(plannedStep) bool) int {
	for i, r := range slices.Backward(steps) {
		if wanted(r) {
			return i
		}
	}
	return -1
}

// firstToSend is nil if all are only put on record.
func firstToSend(steps []plannedStep) *plannedStep {
	for i := range steps {
		if steps[i].end == "" {
			return &steps[i]
		}
	}
	return nil
}

// snoozeEnd is when the message at the end of a snooze is sent, if it still is.
func (f fitter) snoozeEnd(snoozedUntil int64) (at int64, snoozing bool) {
	wake := f.past.state(snoozeEndSlot)
	if snoozedUntil == 0 || wake == slotUsed || (wake != slotOwed && snoozedUntil <= f.now) {
		return 0, false
	}
	end := max(snoozedUntil, f.now)
	everyDay := allowedHours{zone: f.hours.zone, quiet: f.hours.quiet}
	return everyDay.nextAllowedInTime(end, end+lastStepLifetime, f.due), true
}

// toldAt is how far up the ladder the person has been told, by where their messages stood then or stand now.
func (f fitter) toldAt(steps []plannedStep, snoozedUntil int64) int64 {
	toldAt := f.past.ToldAt
	if f.past.state(snoozeEndSlot) == slotUsed {
		toldAt = max(toldAt, snoozedUntil)
	}
	for _, r := range steps {
		if f.past.state(r.slot) == slotUsed {
			toldAt = max(toldAt, r.at)
		}
	}
	return toldAt
}

// withoutUsed takes out the rungs that are spent, so that they neither displace nor cut short any other.
func (f fitter) withoutUsed(steps []plannedStep) []plannedStep {
	var spentAt []int64
	for _, r := range steps {
		if f.past.state(r.slot) == slotUsed {
			spentAt = append(spentAt, r.at)
		}
	}
	if len(spentAt) == 0 {
		return steps
	}
	steps = slices.DeleteFunc(steps, func(r plannedStep) bool {
		its := f.past.state(r.slot)
		stoodFor := its == slotSkipped && slices.Contains(spentAt, r.at)
		return its == slotUsed || stoodFor
	})
	setExpiries(steps)
	return steps
}

// skipPast puts on record a rung whose time has passed.
func (f fitter) skipPast(r plannedStep) plannedStep {
	reason := "its time had passed when the reminder was planned anew"
	if f.past.Slots == "" {
		reason = "its time had passed when the reminder was set"
	}
	r.end, r.reason = wire.Skipped, cmp.Or(r.reason, reason)
	return r
}

// catchUp sends now a rung whose time has passed: it was waiting, or the person would not be told in time without it. next may be nil.
func (f fitter) catchUp(r plannedStep, next *plannedStep) plannedStep {
	r.resetExpiry()
	if next != nil {
		r.expireBy(next.at)
	}
	switch {
	case r.expiresAt > f.now || (next != nil && next.at == f.now):
	case r.overdue: // it was the last
		r.expiresAt = f.now + lastStepLifetime
	case f.past.wasTold():
		return f.skipPast(r)
	default:
		return plannedStep{number: r.number, slot: r.slot, at: f.now, expiresAt: f.now, end: wire.Expired, reason: "the reminder was set after its due time"}
	}
	if next != nil && f.wouldMeet(r, *next) {
		r.skipForLaterStep()
		return r
	}
	r.originalAt = r.at
	r.at = f.hours.nextAllowedInTime(f.now, r.expiresAt, f.due)
	return r
}

// wouldMeet reports that a late rung cannot be sent ahead of the next one, which can stand for it.
func (f fitter) wouldMeet(late, next plannedStep) bool {
	owed := f.past.state(late.slot) == slotOwed
	sameSide := late.overdue == next.overdue
	return next.at == f.now || (owed && sameSide && next.at <= f.hours.nextAllowed(f.now))
}

// applySnooze puts one message at the end of a snooze in place of those that lie within it.
// A snooze that outlasts the due time spares the last one before that, or it would silence the reminder until it is too late.
func (f fitter) applySnooze(steps []plannedStep, wakeAt int64) []plannedStep {
	wake := plannedStep{slot: snoozeEndSlot, at: wakeAt, expiresAt: wakeAt + lastStepLifetime}
	after := slices.IndexFunc(steps, func(r plannedStep) bool { return r.at > wakeAt })
	if after >= 0 {
		wake.expiresAt = steps[after].at
	} else {
		after = len(steps)
	}
	spared := -1
	if wakeAt < f.due {
		wake.expiresAt = min(wake.expiresAt, f.due)
	} else if f.now < f.due {
		spared = f.lastWarning(steps[:after], wakeAt)
	}
	for i := range steps[:after] {
		r := &steps[i]
		if i == spared {
			r.expiresAt = min(r.expiresAt, wakeAt)
		} else if r.end == "" {
			r.end, r.reason = wire.Skipped, "snoozed until "+wire.UnixMilli(wakeAt).String()
		}
	}
	return slices.Insert(steps, after, wake)
}

// lastWarning is the place of the last rung to be sent before the due time, or else of one at the due time, or -1.
func (f fitter) lastWarning(steps []plannedStep, wakeAt int64) int {
	last := lastIndex(steps, func(r plannedStep) bool { return r.end == "" && r.at < f.due })
	if last >= 0 {
		return last
	}
	return lastIndex(steps, func(r plannedStep) bool { return r.end == "" && !r.overdue && r.at < wakeAt })
}
