package console

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

const (
	// shownLanes is how many people a ladder draws.
	shownLanes = 8
	// Labels need so much of the width, and over twice that on a phone.
	labelRoom share = 13
)

// ladder is a reminder's messages on a time line, with a lane for each person.
type ladder struct {
	Lanes    []lane
	Ticks    []tick
	Due, Now share
	HasNow   bool
	// Undrawn counts the people who have no lane.
	Undrawn int
}

type lane struct {
	Name  string
	Marks []mark
}

type mark struct {
	wire.ReminderStep
	X share
	// From is where a fallback's first message stands.
	From               share
	Sign, Label, Place string
}

// newLadder leaves out a now that is zero.
func (v *visit) newLadder(due, now wire.Time, steps []wire.ReminderStep) ladder {
	l := ladder{HasNow: !now.IsZero()}
	instants := []int64{due.UnixMilli()}
	if l.HasNow {
		instants = append(instants, now.UnixMilli())
	}
	undrawn := map[string]bool{}
	for _, step := range steps {
		lane := l.laneOf(step.To)
		if lane == nil {
			undrawn[step.To] = true
			continue
		}
		lane.Marks = append(lane.Marks, v.newMark(step))
		instants = append(instants, step.At.UnixMilli())
	}
	l.Undrawn = len(undrawn)

	x := spread(instants)
	l.Due = x[due.UnixMilli()]
	l.Now = x[now.UnixMilli()]
	for _, lane := range l.Lanes {
		var first share
		for i := range lane.Marks {
			m := &lane.Marks[i]
			m.X = x[m.At.UnixMilli()]
			if !m.Fallback {
				first = m.X
				l.addTick(m.X, v.FromDue(inOneUnit(m.At.Sub(due.Time))))
			}
			m.From = first
		}
	}
	return l
}

// laneOf finds or adds a person's lane. It is nil if there is no room for another.
func (l *ladder) laneOf(name string) *lane {
	if i := slices.IndexFunc(l.Lanes, func(l lane) bool { return l.Name == name }); i >= 0 {
		return &l.Lanes[i]
	}
	if len(l.Lanes) == shownLanes {
		return nil
	}
	l.Lanes = append(l.Lanes, lane{Name: name})
	return &l.Lanes[len(l.Lanes)-1]
}

func (v *visit) newMark(step wire.ReminderStep) mark {
	label := v.StepTitle(step) + " · " + v.When(step.At) + " · " + step.Via + " · " + v.Word(step.State)
	m := mark{ReminderStep: step, Sign: strconv.Itoa(step.Step), Label: label}
	if step.Step == 0 {
		m.Sign = "z"
	}
	if step.Task != "" {
		m.Place = v.Link("task", "id", step.Task)
	}
	return m
}

// StepTitle names a message by its place in the policy.
func (p preferences) StepTitle(step wire.ReminderStep) string {
	if step.Fallback {
		return p.T("%s, fallback", p.StepName(step.Step))
	}
	return p.StepName(step.Step)
}

// StepName names a step by its number.
func (p preferences) StepName(number int) string {
	if number == 0 {
		return p.T("After a snooze")
	}
	return p.T("Step %d", number)
}

// Lean is a class that turns the labels of now and the due time away from each other, where they would collide.
func (l ladder) Lean() string {
	switch {
	case !l.HasNow || max(l.Now-l.Due, l.Due-l.Now) > 2*labelRoom:
		return ""
	case l.Now < l.Due:
		return "early"
	}
	return "late"
}

// addTick labels a place if there is room.
func (l *ladder) addTick(x share, label string) {
	near := func(room share, minorToo bool) bool {
		return slices.ContainsFunc(l.Ticks, func(t tick) bool { return (minorToo || !t.Minor) && max(t.X-x, x-t.X) < room })
	}
	if !near(labelRoom, true) {
		l.Ticks = append(l.Ticks, tick{x, label, near(2.4*labelRoom, false)})
	}
}

// inOneUnit keeps a label short. It first rounds to the second, since a step that was sent at once is a moment short of its time.
func inOneUnit(d time.Duration) time.Duration {
	d = d.Round(time.Second)
	for _, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute} {
		if d.Abs() >= unit {
			return d.Truncate(unit)
		}
	}
	return d
}

// spread places instants from 0 to 100, in order. A gap grows only with the logarithm of its length,
// since one ladder has weeks and seconds.
func spread(instants []int64) map[int64]share {
	slices.Sort(instants)
	instants = slices.Compact(instants)
	if len(instants) == 1 {
		return map[int64]share{instants[0]: 50}
	}
	x := map[int64]share{instants[0]: 0}
	var width share
	for i, at := range instants[1:] {
		width += share(3 + math.Log1p(float64(at-instants[i])/60_000))
		x[at] = width
	}
	for at := range x {
		x[at] *= 100 / width
	}
	return x
}
