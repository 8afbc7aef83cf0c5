package reminder

import (
	"fmt"
	"slices"

	"github.com/duly-scheduler/duly/internal/store"
)

// maxLines keeps the kinds of tally within the range that the ledger has for one owner.
const maxLines = 3000

// funnelLines says on which line of the funnel each step of one version of a policy is counted.
// A step keeps its line when an edit moves it. The end of a snooze is step 0, and has line 0.
type funnelLines struct {
	// ofStep has the line of each step, by the step's number.
	ofStep []int
	// timings has an entry for each line that any version so far has used: the timing of the last step that was on it.
	timings []timing
}

// linesOf works out a policy's lines, by following its steps through each edit since its first version.
func (s *Service) linesOf(tx *store.Tx, p *policy) (*funnelLines, error) {
	if known, found := s.linesByVersion.Load(versionKey{tx.Era(), p.ID, p.Version}); found {
		return known.(*funnelLines), nil
	}
	// Release 1.0.0 counted each step under its place in the list. A migration has marked the last version that it saved.
	// English only: this is the name of a row.
	lastByPlace, err := store.MarkName(fmt.Sprint("funnel by place ", p.ID)).Read(tx)
	if err != nil {
		return nil, err
	}
	lines := &funnelLines{ofStep: []int{0}, timings: []timing{{}}}
	for version := int64(1); version <= p.Version; version++ {
		key := versionKey{tx.Era(), p.ID, version}
		if known, found := s.linesByVersion.Load(key); found {
			lines = known.(*funnelLines)
			continue
		}
		edited, err := s.version(tx, p.ID, version)
		if err != nil {
			return nil, err
		}
		if version <= lastByPlace.Value {
			lines = lines.byPlace(edited.stepTimings())
		} else {
			lines = lines.afterEdit(edited.stepTimings())
		}
		s.linesByVersion.Store(key, lines)
	}
	return lines, nil
}

// stepTimings returns the timings of the policy's own steps, without the end of a snooze.
func (p *policy) stepTimings() (timings []timing) {
	for number := 1; number < len(p.steps); number++ {
		timings = append(timings, p.steps[number].timing(0))
	}
	return timings
}

// byPlace returns the next version's lines as release 1.0.0 had them: a step's line is its number.
func (l *funnelLines) byPlace(steps []timing) *funnelLines {
	next := &funnelLines{ofStep: []int{0}, timings: slices.Clone(l.timings)}
	for i, t := range steps {
		next.ofStep = append(next.ofStep, i+1)
		next.setTiming(i+1, t)
	}
	return next
}

// afterEdit returns the next version's lines. A step that continues an earlier one keeps that one's line.
func (l *funnelLines) afterEdit(steps []timing) *funnelLines {
	var before []timing
	for _, line := range l.ofStep[1:] {
		before = append(before, l.timings[line])
	}
	next := &funnelLines{ofStep: []int{0}, timings: slices.Clone(l.timings)}
	for i, origin := range matchEdit(before, steps).origins {
		var line int
		if origin == unmatched {
			line = next.freeLine(steps[i], l.ofStep)
		} else {
			line = l.ofStep[origin+1]
		}
		next.ofStep = append(next.ofStep, line)
		next.setTiming(line, steps[i])
	}
	return next
}

// freeLine picks a line for a new step: that of a removed step with the same timing, or else one that has never been used.
// When there are maxLines already, it takes any free one. inUse has the lines of the version before.
func (l *funnelLines) freeLine(t timing, inUse []int) int {
	var free []int
	for line := range l.timings {
		if !slices.Contains(inUse, line) && !slices.Contains(l.ofStep, line) {
			free = append(free, line)
		}
	}
	for _, line := range free {
		if l.timings[line] == t {
			return line
		}
	}
	if len(l.timings) == maxLines {
		return free[0]
	}
	return len(l.timings)
}

// number returns the number that the step on a line is shown with. Steps that an edit removed are numbered after the policy's own.
func (l *funnelLines) number(line int) int {
	if place := slices.Index(l.ofStep, line); place >= 0 {
		return place
	}
	number := len(l.ofStep)
	for earlier := range line {
		if !slices.Contains(l.ofStep, earlier) {
			number++
		}
	}
	return number
}

func (l *funnelLines) setTiming(line int, t timing) {
	if line == len(l.timings) {
		l.timings = append(l.timings, t)
	}
	l.timings[line] = t
}
