package dispatch

import (
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

// These are in milliseconds.
const (
	// When tokens come back, a lane has a grace period to use them before the time counts as lost.
	// The period is two of the rate's slices, since a slice's tokens come back together. These are its bounds.
	minClaimGrace = 500
	maxClaimGrace = int64(5 * time.Minute / time.Millisecond)
	// A target is at its rate unless it has lost more than maxLost of the last rateWindow.
	rateWindow = int64(time.Minute / time.Millisecond)
	maxLost    = rateWindow / 4
	// After a gap of forgetAfter, the earlier spans are dropped. A task that has waited through such a gap is late in any case.
	forgetAfter = int64(time.Hour / time.Millisecond)
)

// maxSpans bounds what a gate remembers of its saturation.
const maxSpans = 24

// saturation lists the spans of time in which a target's rate was used up, oldest first.
// A task that waited then could not have gone sooner.
// Time that was lost to anything else, such as an outage, a pause or a slow receiver, lies between the spans.
type saturation []span

type span struct {
	From  int64 `json:"from"`
	Until int64 `json:"until"`
	// Lost is the length of the gaps that have been merged into it.
	Lost int64 `json:"lost,omitzero"`
}

// noteTokens records whether a turn has used the rate up. It never has while the target is being probed,
// since tasks then wait for the probe and not for the rate.
func (g *gate) noteTokens(rate timeparse.Rate, left int, now int64) {
	window := rate.Per.Milliseconds()
	grace := min(max(2*window/rateSlices, minClaimGrace), maxClaimGrace)
	switch {
	case rate.Count == 0:
		g.Saturated.endBy(now)
	case left > 0 || g.probing():
		g.Saturated.endBy(now + grace)
	default:
		g.Saturated = g.Saturated.extended(now, min(g.nextTokens(), now+window)+grace)
	}
}

// endBy makes the last span end at until, if it would end later.
func (s saturation) endBy(until int64) {
	if last := len(s) - 1; last >= 0 {
		s[last].Until = max(s[last].From, min(s[last].Until, until))
	}
}

// extended records that the rate is used up from now until a time.
func (s saturation) extended(now, until int64) saturation {
	last := len(s) - 1
	if last < 0 || now-s[last].Until > forgetAfter {
		return saturation{{From: now, Until: until}}
	}
	if now <= s[last].Until {
		s[last].Until = until
		return s
	}
	s = append(s, span{From: now, Until: until})
	if len(s) <= maxSpans {
		return s
	}
	// The oldest span is dropped to make room. If the next is part of the same burst, it takes that span's time over.
	if gap := s.gapBefore(1); gap <= rateWindow {
		s[1].From = s[0].From
		s[1].Lost += s[0].Lost + gap
	}
	return s[1:]
}

func (s saturation) gapBefore(i int) int64 { return s[i].From - s[i-1].Until }

// between returns for how much of a period the rate was used up. What a span has lost is spread evenly over it.
func (s saturation) between(from, until int64) (ms int64) {
	for _, one := range s {
		overlap := min(until, one.Until) - max(from, one.From)
		if overlap > 0 {
			part := float64(overlap) / float64(one.Until-one.From)
			ms += overlap - int64(part*float64(one.Lost))
		}
	}
	return ms
}

// atRate reports whether a target is sending all that its rate allows.
// An interruption that is over, such as a pause, is not held against a target that had kept up until then.
func (s saturation) atRate(now int64) bool {
	// resumed is the first span after the last long gap.
	resumed := len(s) - 1
	for resumed > 0 && s.gapBefore(resumed) <= maxLost {
		resumed--
	}
	if resumed > 0 && s[:resumed].keptUp(s[resumed-1].Until) {
		return s[resumed:].keptUp(now)
	}
	return s.keptUp(now)
}

// keptUp reports whether little of the last rateWindow was lost. A burst is judged only from when it began.
func (s saturation) keptUp(now int64) bool {
	from := now - rateWindow
	first := slices.IndexFunc(s, func(one span) bool { return one.Until > from })
	if first < 0 {
		return false
	}
	if first == 0 || s.gapBefore(first) > rateWindow {
		from = max(from, s[first].From)
	}
	lost := now - from - s.between(from, now)
	return lost <= maxLost
}

// stepBack moves the spans back when the clock has gone back.
func (s saturation) stepBack(ms int64) {
	for i := range s {
		s[i].From -= ms
		s[i].Until -= ms
	}
}

// noteRateWait records in a job's attempt how long it waited for the rate. A retry gets none, since a failure made it late.
func (s saturation) noteRateWait(j *job) {
	if attempt := j.step.Attempt; attempt != nil && len(s) > 0 && j.record.Tries == 0 {
		attempt.RateWait = s.between(j.record.LateFrom(), attempt.StartedAt)
	}
}
