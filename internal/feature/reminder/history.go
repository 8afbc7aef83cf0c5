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
	// slotUnplanned has never been planned for this person.
	slotUnplanned slotState = '-'
	// slotUsed has been sent, will be sent, was missed, or was cancelled by hand. It is never planned again.
	slotUsed slotState = 's'
	// slotSkipped is recorded as skipped. It is planned again if an edit moves its time into the future.
	slotSkipped slotState = 'p'
	// slotOwed was withdrawn while it was waiting, so the person has yet to get it.
	slotOwed slotState = 'o'
)

// history is what has happened to a person under the present due time. The reminder keeps it, since their tasks may be pruned.
// A send does not write to the reminder. So a slot is marked used when it is planned, and becomes owed if its task is withdrawn.
type history struct {
	// Slots has a slotState for each slot of the version of the policy that the reminder follows.
	Slots string `json:"fates"`
	// ToldAt is the time of the person's last message that came due.
	ToldAt int64 `json:"told_at,omitzero"`
	// LastAt is the time of their last planned message that is not after the due time.
	LastAt int64 `json:"last_at,omitzero"`
	// CreditedPlan is the plan in which creditedByTime counted a message for another step than its task's.
	// The slots of tasks from earlier plans no longer tell what was sent.
	CreditedPlan int64 `json:"credited_plan,omitzero"`
}

func (past history) state(slot int) slotState {
	if slot < len(past.Slots) {
		return past.Slots[slot]
	}
	return slotUnplanned
}

func (past *history) set(slot int, state slotState) {
	states := []byte(past.Slots)
	for len(states) <= slot {
		states = append(states, slotUnplanned)
	}
	states[slot] = state
	past.Slots = string(states)
}

// notePlanned records the steps that are about to become tasks.
func (past *history) notePlanned(steps []plannedStep, due int64) {
	past.LastAt = 0
	for _, s := range steps {
		if s.end == wire.Skipped {
			past.set(s.slot, slotSkipped)
			continue
		}
		past.set(s.slot, slotUsed)
		if s.at <= due && s.slot != snoozeEndSlot {
			past.LastAt = max(past.LastAt, s.at)
		}
	}
}

// carriedOver returns the history in the slots of another version or policy. origins comes from slotOrigins.
func (past history) carriedOver(origins []int) history {
	states := slices.Repeat([]byte{slotUnplanned}, len(origins))
	for slot, origin := range origins {
		if origin != unmatched {
			states[slot] = past.state(origin)
		}
	}
	past.Slots = string(states)
	return past
}

// creditedByTime corrects a history from release 1.0.0, which put a due date at the start of its day.
// There, "0d at 09:00" was sent a day early, and "1d at 09:00" was skipped for it. This counts that message for the skipped step,
// and frees the later step to be sent on its own day.
func (past history) creditedByTime(to recipientPlan, plan, now int64) history {
	dayOf := func(at int64) string { return to.hours.local(at).Format(time.DateOnly) }
	displaced := slices.IndexFunc(to.steps, func(s plannedStep) bool {
		return s.at <= now && dayOf(s.at) == dayOf(past.ToldAt) && past.state(s.slot) == slotSkipped
	})
	sentEarly := slices.IndexFunc(to.steps, func(s plannedStep) bool { return s.at > now && past.state(s.slot) == slotUsed })
	if displaced >= 0 && sentEarly >= 0 && !to.steps[sentEarly].overdue {
		past.set(to.steps[displaced].slot, slotUsed)
		past.set(to.steps[sentEarly].slot, slotSkipped)
		past.CreditedPlan = plan
	}
	return past
}

// forgetUntold drops the histories of people who were taken off the reminder before anything went out to them.
func (r *reminder) forgetUntold() {
	maps.DeleteFunc(r.Histories, func(name string, past history) bool {
		_, _, listed := r.recipient(name)
		return !listed && !past.wasTold()
	})
}

// wasTold reports whether any message has gone out to the person, or will.
func (past history) wasTold() bool {
	for slot := snoozeEndSlot + 1; slot < len(past.Slots); slot++ {
		if past.Slots[slot] == slotUsed {
			return true
		}
	}
	return past.ToldAt != 0
}

// inheriting returns the history with the steps that another person was owed. It takes nothing of what that person was told.
func (past history) inheriting(other history) history {
	for slot := snoozeEndSlot + 1; slot < len(other.Slots); slot++ {
		if past.state(slot) != slotUsed && other.state(slot) == slotOwed {
			past.set(slot, slotOwed)
		}
	}
	return past
}
