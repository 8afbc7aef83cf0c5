package dispatch

import (
	"math"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

// rateSlices is how many slices of time the gate divides a rate's window into. Up to one slice of the rate goes unused.
const rateSlices = 50

// gate is what all nodes know of a target's limits. It is stored as JSON. Its methods are pure.
type gate struct {
	// Version is the target's generation. A new one starts in good health.
	Version int64 `json:"version,omitzero"`
	// At is when the gate was last written.
	At      int64       `json:"at,omitzero"`
	Holders []holder    `json:"holders,omitempty"`
	Spent   []rateSlice `json:"spent,omitempty"`
	// Saturated lets alerts tell waiting for the rate from lateness.
	Saturated saturation `json:"saturated,omitempty"`
	health
}

// holder is a node that has claims on the target, or wants some.
type holder struct {
	Lease int64  `json:"lease"`
	Node  string `json:"node"`
	// Slots is its share of the target's concurrency.
	Slots int `json:"slots"`
	// Reserved is how many of its claims the rate has yet to count.
	Reserved int `json:"reserved,omitzero"`
	// Horizon is at or after the run time of each of its claims. It bounds the search for them.
	Horizon int64 `json:"horizon"`
}

// rateSlice is a number of sends that count against the rate until a time.
type rateSlice struct {
	Until int64 `json:"until"`
	Sends int   `json:"sends"`
}

// advance brings the gate up to the present.
func (g *gate) advance(now, version int64) {
	// If the clock has gone back, every time in the gate goes back with it, so that waits keep their lengths.
	if back := g.At - now; back > 0 {
		g.At = now
		g.stepBack(back)
		g.Saturated.stepBack(back)
		for i := range g.Spent {
			g.Spent[i].Until -= back
		}
	}
	if g.Version < version {
		g.Version = version
		g.health = health{}
	}
	g.endTrial(now)
	g.Spent = slices.DeleteFunc(g.Spent, func(s rateSlice) bool { return s.Until <= now })
}

// slotsFor returns how many sends a node may have under way. That is an equal share, or less if the other nodes have
// left less free. The node is then crowded.
func (g *gate) slotsFor(lease int64, concurrency int) (slots int, crowded bool) {
	if g.probing() {
		concurrency = 1
	}
	free := concurrency
	nodes := 1
	for _, h := range g.Holders {
		if h.Lease != lease {
			free -= h.Slots
			nodes++
		}
	}
	equalShare := (concurrency + nodes - 1) / nodes // rounded up
	slots = max(0, min(free, equalShare))
	crowded = !g.probing() && free < max(1, concurrency/nodes)
	return slots, crowded
}

// spend counts sends that have reached the target by now. A send counts from its claim until a whole window
// after it arrived, so no delay on the way can put too many into one window.
func (g *gate) spend(rate timeparse.Rate, sends int, now int64) {
	if rate.Count == 0 || sends == 0 {
		return
	}
	window := rate.Per.Milliseconds()
	width := window / rateSlices
	until := (now/width+1)*width + window
	if last := len(g.Spent) - 1; last >= 0 && g.Spent[last].Until == until {
		g.Spent[last].Sends += sends
	} else {
		g.Spent = append(g.Spent, rateSlice{Until: until, Sends: sends})
	}
}

// tokensFor returns how many more tasks the rate lets a node claim, beside those that it has reserved.
func (g *gate) tokensFor(lease int64, rate timeparse.Rate, reserved int) int {
	if rate.Count == 0 {
		return math.MaxInt
	}
	tokens := rate.Count - reserved
	for _, s := range g.Spent {
		tokens -= s.Sends
	}
	for _, h := range g.Holders {
		if h.Lease != lease {
			tokens -= h.Reserved
		}
	}
	return max(0, tokens)
}

// nextTokens returns when the oldest spent sends stop counting, and so give their tokens back.
func (g *gate) nextTokens() int64 {
	next := int64(math.MaxInt64)
	for _, s := range g.Spent {
		next = min(next, s.Until)
	}
	return next
}

func (g *gate) holder(lease int64) *holder {
	if i := slices.IndexFunc(g.Holders, func(h holder) bool { return h.Lease == lease }); i >= 0 {
		return &g.Holders[i]
	}
	return nil
}

// setHolder records a node's share. Its horizon moves in long steps, so that a steady load seldom rewrites the row.
func (g *gate) setHolder(h holder, now int64) {
	current := g.holder(h.Lease)
	if current == nil {
		g.Holders = append(g.Holders, h)
		current = &g.Holders[len(g.Holders)-1]
	}
	current.Slots = h.Slots
	current.Reserved = h.Reserved
	if current.Horizon < now {
		current.Horizon = now + time.Minute.Milliseconds()
	}
}

func (g *gate) removeHolder(lease int64) {
	g.Holders = slices.DeleteFunc(g.Holders, func(h holder) bool { return h.Lease == lease })
}
