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
		t.hasAt, t.at = true, *s.at
	}
	return t
}

// fromDue is roughly how many milliseconds after the due time it comes. That is exact for a before step of what is due on a day.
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
	// origins has, for each of after, its place in before, or unmatched.
	origins []int
}

// matchByOffset pairs the timings that have kept their offsets, and first those that have kept their times of day too.
func matchByOffset(before, after []timing) *matching {
	m := &matching{before: before, after: after, origins: slices.Repeat([]int{unmatched}, len(after))}
	m.pairAlike(func(t timing) timing { return t })
	m.pairAlike(func(t timing) timing { return timing{offset: t.offset, overdue: t.overdue} })
	return m
}

// matchEdit takes what matchByOffset leaves over for steps that were moved, and pairs those in order of time.
func matchEdit(before, after []timing) *matching {
	m := matchByOffset(before, after)
	m.pairAlike(func(t timing) timing { return timing{overdue: t.overdue} })
	// An overdue step says something else, so only a step next to the due time is taken to have crossed it.
	m.pairIfFree(nextToDue(before, false), nextToDue(after, true))
	m.pairIfFree(nextToDue(before, true), nextToDue(after, false))
	return m
}

// pairAlike pairs those that are still free, within each group that has one key.
func (m *matching) pairAlike(key func(timing) timing) {
	olds, news := map[timing][]int{}, map[timing][]int{}
	for _, i := range inOrderOfTime(m.before) {
		if !slices.Contains(m.origins, i) {
			group := key(m.before[i])
			olds[group] = append(olds[group], i)
		}
	}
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

func (m *matching) pairInOrder(olds, news []int) {
	oldTimes, newTimes := timesOf(m.before, olds), timesOf(m.after, news)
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
	if old != unmatched && edited != unmatched && m.origins[edited] == unmatched && !slices.Contains(m.origins, old) {
		m.origins[edited] = old
	}
}

// nextToDue returns the place of the timing that is nearest to the due time on one side of it, or unmatched.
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

// nearestInOrder gives each of few a partner among many. Both are sorted. The pairs keep that order, and lie as close together as they can.
func nearestInOrder(few, many []int64) (partners []int) {
	// cost[i][j] is the least distance, in all, of the first i of few from partners among the first j of many.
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
