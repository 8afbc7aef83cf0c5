package reminder

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
)

// A slot is one of the messages that a version of a policy has for a person: a step, or one repeat of it.
// Slots are numbered in the policy's order, after wakeSlot.

// snoozeEndSlot is that of the message at the end of a snooze, in every policy.
const snoozeEndSlot = 0

// firstSlot is that of a step's first message.
func (p *policy) firstSlot(number int) (slot int) {
	for _, s := range p.steps[:min(number, len(p.steps))] {
		slot += s.times
	}
	return slot
}

// slotTimings has those of the slots after wakeSlot.
func (p *policy) slotTimings() (timings []timing) {
	for number := 1; number < len(p.steps); number++ {
		for repeat := range p.steps[number].times {
			timings = append(timings, p.steps[number].timing(repeat))
		}
	}
	return timings
}

// slotOrigins gives, for each slot of one policy, the slot of an earlier one that it continues, or unmatched.
// The steps of another policy were never moved, so only those with the same offset are the same.
func (w *work) slotOrigins(from, to *policy) []int {
	key := [2]*policy{from, to}
	if origins, known := w.origins[key]; known {
		return origins
	}
	match := matchEdit
	if from.ID != to.ID {
		match = matchByOffset
	}
	origins := []int{snoozeEndSlot}
	for _, origin := range match(from.slotTimings(), to.slotTimings()).origins {
		if origin != unmatched {
			origin++
		}
		origins = append(origins, origin)
	}
	if w.origins == nil {
		w.origins = map[[2]*policy][]int{}
	}
	w.origins[key] = origins
	return origins
}

// slotsOf finds the slot of each first message among a reminder's tasks, in the version of the policy that the reminder follows.
// They are by the task's number, without those whose steps that version lacks. The newest tasks must come first.
func (w *work) slotsOf(r *reminder, followed *policy, tasks []*task.Record) (map[int64]int, error) {
	type place struct {
		to   string
		plan int64
		slot int
	}
	slots, taken := map[int64]int{}, map[place]bool{}
	for _, t := range tasks {
		step := stepOf(t)
		if step.Fallback {
			continue
		}
		own, err := w.version(w.tx, t.Owner, step.Version)
		if err != nil {
			return nil, err
		}
		first := own.firstSlot(step.Step)
		slot := first + own.repeatOf(t, r.dueAt)
		// Holidays can put several repeats off until all of them could have been the last.
		for slot > first && taken[place{step.To, step.Plan, slot}] {
			slot--
		}
		taken[place{step.To, step.Plan, slot}] = true
		slot = slices.Index(w.slotOrigins(own, followed), slot)
		if slot != unmatched {
			slots[t.Seq] = slot
		}
	}
	return slots, nil
}

// repeatOf says which of its step's messages a task is, from 0. Release 1.0.0 did not store that.
// Quiet hours and holidays only ever put a repeat off, so it is then the last one that was asked for by the task's time.
func (p *policy) repeatOf(t *task.Record, due int64) int {
	step := stepOf(t)
	if step.Repeat > 0 {
		return step.Repeat - 1
	}
	plannedAt := step.At
	if t.Terms.Origin != 0 {
		plannedAt = t.Terms.Origin
	}
	s, anyHour := p.step(step.Step), allowedHours{zone: p.hoursOf(step).zone}
	for repeat := s.times - 1; repeat > 0; repeat-- {
		askedFor, _ := s.schedule(due, s.timing(repeat).offset, anyHour)
		if askedFor <= plannedAt {
			return repeat
		}
	}
	return 0
}
