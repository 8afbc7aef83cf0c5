package reminder

import (
	"cmp"
	"slices"
	"time"
)

// unmatched stands for a step that has no counterpart on the other side of an edit.
const unmatched = -1

// timing is when a policy asks for a message, whatever the due time and the person's hours are.
type timing struct {
	offset  time.Duration
	overdue bool
	hasAt   bool
	at      timeOfDay
}

func (s policyStep) timing(repeat int) timing {
	t := timing{offset: s.offset + time.Duration(repeat)*s.every, overdue: s.overdue}
	if s.at != nil {
		t.hasAt = true
		t.at = *s.at
	}
	return t
}

// fromDue returns about how many milliseconds after the due time the message comes.
// It is exact for a step before a due time that is the end of a day.
func (t timing) fromDue() int64 {
	after := t.offset
	if t.hasAt {
		after += time.Duration(t.at)
	}
	if t.hasAt && !t.overdue {
		after -= day
	}
	return after.Milliseconds()
}

// matching pairs the timings from before an edit with those after it.
type matching struct {
	before, after []timing
	// origins has, for each timing in after, the index of its partner in before, or unmatched.
	origins []int
}

// matchByOffset pairs the timings that have the same offset. Those that also have the same time of day are paired first.
func matchByOffset(before, after []timing) *matching {
	m := &matching{before: before, after: after, origins: slices.Repeat([]int{unmatched}, len(after))}
	m.pairAlike(func(t timing) timing { return t })
	m.pairAlike(func(t timing) timing { return timing{offset: t.offset, overdue: t.overdue} })
	return m
}

// matchEdit is matchByOffset for two versions of one policy. It takes the remaining steps to have been moved, and pairs them in order.
func matchEdit(before, after []timing) *matching {
	m := matchByOffset(before, after)
	m.pairAlike(func(t timing) timing { return timing{overdue: t.overdue} })
	// An overdue step has another meaning, so only a step next to the due time is taken to have been moved across it.
	m.pairIfFree(nextToDue(before, false), nextToDue(after, true))
	m.pairIfFree(nextToDue(before, true), nextToDue(after, false))
	return m
}

// pairAlike groups the timings that are still unpaired by a key, and pairs them within each group.
func (m *matching) pairAlike(key func(timing) timing) {
	olds := map[timing][]int{}
	for _, i := range inOrderOfTime(m.before) {
		if !slices.Contains(m.origins, i) {
			group := key(m.before[i])
			olds[group] = append(olds[group], i)
		}
	}
	news := map[timing][]int{}
	for _, i := range inOrderOfTime(m.after) {
		if m.origins[i] == unmatched {
			group := key(m.after[i])
			news[group] = append(news[group], i)
		}
	}
	for group, old := range olds {
		m.pairInOrder(old, news[group])
	}
}

// pairInOrder pairs each of the shorter list with one of the longer. olds are indexes of before, and news of after.
func (m *matching) pairInOrder(olds, news []int) {
	oldTimes := timesOf(m.before, olds)
	newTimes := timesOf(m.after, news)
	if len(olds) <= len(news) {
		for i, partner := range nearestInOrder(oldTimes, newTimes) {
			m.origins[news[partner]] = olds[i]
		}
		return
	}
	for i, partner := range nearestInOrder(newTimes, oldTimes) {
		m.origins[news[i]] = olds[partner]
	}
}

func (m *matching) pairIfFree(old, edited int) {
	if old == unmatched || edited == unmatched {
		return
	}
	if m.origins[edited] == unmatched && !slices.Contains(m.origins, old) {
		m.origins[edited] = old
	}
}

// nextToDue returns the index of the timing that is nearest to the due time on one side of it, or unmatched.
func nextToDue(timings []timing, overdue bool) int {
	side := slices.DeleteFunc(inOrderOfTime(timings), func(i int) bool { return timings[i].overdue != overdue })
	switch {
	case len(side) == 0:
		return unmatched
	case overdue:
		return side[0]
	}
	return side[len(side)-1]
}

// inOrderOfTime returns the indexes of the timings, with the earliest first.
func inOrderOfTime(timings []timing) []int {
	places := make([]int, len(timings))
	for i := range places {
		places[i] = i
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(timings[a].fromDue(), timings[b].fromDue()) })
	return places
}

func timesOf(timings []timing, places []int) []int64 {
	times := make([]int64, len(places))
	for i, place := range places {
		times[i] = timings[place].fromDue()
	}
	return times
}

// nearestInOrder returns, for each time in few, the index of its partner in many. Both lists are sorted.
// The pairs keep that order, and the sum of their distances is as small as possible.
func nearestInOrder(few, many []int64) (partners []int) {
	// cost[i][j] is the least total distance with which the first i times in few can have partners among the first j in many.
	cost := make([][]int64, len(few)+1)
	cost[0] = make([]int64, len(many)+1)
	for i := 1; i <= len(few); i++ {
		cost[i] = make([]int64, len(many)+1)
		for j := i; j <= len(many); j++ {
			distance := max(few[i-1]-many[j-1], many[j-1]-few[i-1])
			cost[i][j] = cost[i-1][j-1] + distance
			if j > i {
				cost[i][j] = min(cost[i][j], cost[i][j-1])
			}
		}
	}
	partners = make([]int, len(few))
	j := len(many)
	for i := len(few); i > 0; i-- {
		for j > i && cost[i][j] == cost[i][j-1] {
			j--
		}
		j--
		partners[i-1] = j
	}
	return partners
}
