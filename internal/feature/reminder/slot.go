package reminder

import (
	"cmp"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
)

// A slot is one of the messages that a version of a policy has for a person: a step, or one repeat of it.
// Slots are numbered in the policy's order, after snoozeEndSlot.

// snoozeEndSlot is the slot of the message at the end of a snooze, in every policy.
const snoozeEndSlot = 0

// firstSlot returns the slot of a step's first message.
func (p *policy) firstSlot(number int) (slot int) {
	for _, s := range p.steps[:min(number, len(p.steps))] {
		slot += s.times
	}
	return slot
}

// slotTimings returns the timings of the slots after snoozeEndSlot.
func (p *policy) slotTimings() (timings []timing) {
	for number := 1; number < len(p.steps); number++ {
		for repeat := range p.steps[number].times {
			timings = append(timings, p.steps[number].timing(repeat))
		}
	}
	return timings
}

// slotOrigins returns, for each slot of the policy to, the slot of the policy from that it continues, or unmatched.
// Only an edit of one policy moves steps. Between two different policies, only steps with the same offset are the same.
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
			origin++ // The timings start at slot 1.
		}
		origins = append(origins, origin)
	}
	if w.origins == nil {
		w.origins = map[[2]*policy][]int{}
	}
	w.origins[key] = origins
	return origins
}

// slotsOf returns, by task number, the slot of each first message in the version of the policy that the reminder follows.
// It leaves out the tasks whose steps that version lacks. The newest tasks must come first.
func (w *work) slotsOf(r *reminder, followed *policy, tasks []*task.Record) (map[int64]int, error) {
	type place struct {
		to   string
		plan int64
		slot int
	}
	slots := map[int64]int{}
	taken := map[place]bool{}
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
		ownSlot := first + own.repeatOf(t, r.dueAt)
		// Holidays can delay several repeats so far that each looks like the last. The older tasks then take the earlier slots.
		for ownSlot > first && taken[place{step.To, step.Plan, ownSlot}] {
			ownSlot--
		}
		taken[place{step.To, step.Plan, ownSlot}] = true
		if slot := slices.Index(w.slotOrigins(own, followed), ownSlot); slot >= 0 {
			slots[t.Seq] = slot
		}
	}
	return slots, nil
}

// repeatOf returns which of its step's messages a task is, from 0.
func (p *policy) repeatOf(t *task.Record, due int64) int {
	step := stepOf(t)
	if step.Repeat > 0 {
		return step.Repeat - 1
	}
	// Release 1.0.0 did not store that. Quiet hours and holidays only ever delay a repeat,
	// so it is the last one that the policy asks for at or before the task's time.
	plannedAt := cmp.Or(t.Terms.Origin, step.At)
	s := p.step(step.Step)
	anyHour := allowedHours{zone: p.hoursOf(step).zone}
	for repeat := s.times - 1; repeat > 0; repeat-- {
		askedFor, _ := s.schedule(due, s.timing(repeat).offset, anyHour)
		if askedFor <= plannedAt {
			return repeat
		}
	}
	return 0
}
