package reminder

import (
	"maps"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// slotState is what has become of one slot for one person. These letters are stored.
type slotState = byte

const (
	// slotUnplanned has never been planned for them.
	slotUnplanned slotState = '-'
	// slotUsed has gone out, is going, was missed, or was cancelled by hand. It is never planned again.
	slotUsed slotState = 's'
	// slotSkipped is on record as skipped. It is planned again if its time comes to lie ahead.
	slotSkipped slotState = 'p'
	// slotOwed was withdrawn while it was waiting.
	slotOwed slotState = 'o'
)

// history is what has happened to a person under the present due time. The reminder keeps it, since it outlasts their tasks.
// A send does not write to the reminder, so a slot is noted as spent when it is planned, and becomes owed if its task is withdrawn.
type history struct {
	// Slots has a letter for each slot of the version of the policy that the reminder follows.
	Slots string `json:"fates"`
	// ToldAt is the time of their last message that came due, and LastAt that of the last one planned up to the due time.
	ToldAt int64 `json:"told_at,omitzero"`
	LastAt int64 `json:"last_at,omitzero"`
	// CreditedPlan is the plan that counted a message for another step than its task's. The slots of earlier tasks no longer tell what was sent.
	CreditedPlan int64 `json:"credited_plan,omitzero"`
}

func (past history) state(slot int) slotState {
	if slot < len(past.Slots) {
		return past.Slots[slot]
	}
	return slotUnplanned
}

func (past *history) set(slot int, f slotState) {
	fates := []byte(past.Slots)
	for len(fates) <= slot {
		fates = append(fates, slotUnplanned)
	}
	fates[slot] = f
	past.Slots = string(fates)
}

// notePlanned takes in the rungs that are about to become tasks.
func (past *history) notePlanned(steps []plannedStep, due int64) {
	past.LastAt = 0
	for _, r := range steps {
		if r.end == wire.Skipped {
			past.set(r.slot, slotSkipped)
			continue
		}
		past.set(r.slot, slotUsed)
		if r.at <= due && r.slot != snoozeEndSlot {
			past.LastAt = max(past.LastAt, r.at)
		}
	}
}

// carriedOver is the history in the slots of another version or policy.
func (past history) carriedOver(origins []int) history {
	fates := slices.Repeat([]byte{slotUnplanned}, len(origins))
	for slot, origin := range origins {
		if origin != unmatched {
			fates[slot] = past.state(origin)
		}
	}
	past.Slots = string(fates)
	return past
}

// creditedByTime counts a message for the skipped step on whose day it went out, and frees the later step that had displaced that one.
// With a due time at the start of its day, "0d at 09:00" was sent a day early, in the place of "1d at 09:00".
func (past history) creditedByTime(c recipientPlan, plan, now int64) history {
	steps := c.steps
	dayOf := func(at int64) string { return c.hours.local(at).Format(time.DateOnly) }
	displaced := slices.IndexFunc(steps, func(r plannedStep) bool {
		return r.at <= now && dayOf(r.at) == dayOf(past.ToldAt) && past.state(r.slot) == slotSkipped
	})
	early := slices.IndexFunc(steps, func(r plannedStep) bool { return r.at > now && past.state(r.slot) == slotUsed })
	if displaced >= 0 && early >= 0 && !steps[early].overdue {
		past.set(steps[displaced].slot, slotUsed)
		past.set(steps[early].slot, slotSkipped)
		past.CreditedPlan = plan
	}
	return past
}

// forgetUntold drops the histories of those who have been taken off the reminder before anything went out to them.
func (r *reminder) forgetUntold() {
	maps.DeleteFunc(r.Histories, func(name string, past history) bool {
		_, _, listed := r.recipient(name)
		return !listed && !past.wasTold()
	})
}

func (past history) wasTold() bool {
	for slot := snoozeEndSlot + 1; slot < len(past.Slots); slot++ {
		if past.Slots[slot] == slotUsed {
			return true
		}
	}
	return past.ToldAt != 0
}

// inheriting takes on the steps that were waiting for another person. What that person was told, this one has not heard.
func (past history) inheriting(other history) history {
	for slot := snoozeEndSlot + 1; slot < len(other.Slots); slot++ {
		if past.state(slot) != slotUsed && other.state(slot) == slotOwed {
			past.set(slot, slotOwed)
		}
	}
	return past
}
