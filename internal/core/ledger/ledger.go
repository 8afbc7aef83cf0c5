// Package ledger counts tasks by account, minute and measure, so that totals need no count over tasks, and outlive them.
//
// An account is a definition's id. Every task counts in its target's, and in its owner's if it has one.
package ledger

import (
	"math/bits"
	"slices"

	"github.com/duly-scheduler/duly/wire"
)

// book is one of three ways in which the same accounts are kept. These numbers are stored.
type book = int64

const (
	// byMinute goes by the minute in which a task is due.
	byMinute book = 0
	// byHour sums byMinute for each hour of UTC, under the hour's first minute. So a long window takes only its edges from minutes.
	byHour book = 1
	// byEvent counts misses and long delays once more, by the minute in which they happen.
	// A task that was due last week and dies now changes none of today's rows in the other two.
	byEvent book = 2
)

// What is counted, beside the codes of the states. These numbers are stored.
const (
	measureRepeats  = 8
	measurePaced    = 9    // accepted sends that had waited for the rate; only in byEvent
	measureLateness = 16   // and up: one for each band
	measureOwn      = 1024 // and up: an owner's own
)

// Open is the code of every state in which a task has not ended.
const Open = 0

// EndStates lists the states in which a task can end. The index of each is its code, which is stored.
var EndStates = [...]wire.State{
	Open: "", wire.Delivered, wire.Skipped, wire.Cancelled, wire.Previewed, wire.Unconfirmed, wire.Dead, wire.Expired,
}

// StateCode is the number under which a state is stored and counted. It takes the empty state for Open.
func StateCode(state wire.State) int64 { return int64(slices.Index(EndStates[:], state)) }

// amount is what a cell holds: a count, and the greatest lateness or age among those tasks.
type amount struct{ tasks, peak int64 }

func (a amount) plus(b amount) amount { return amount{a.tasks + b.tasks, max(a.peak, b.peak)} }

// latenessBand returns the measure that counts a lateness. Each millisecond below 8 has a band of its own.
// Above that, each doubling has four bands.
func latenessBand(ms int64) int64 {
	// The three highest bits pick the band within a doubling.
	shift := max(0, bits.Len64(uint64(ms))-3)
	return measureLateness + int64(4*shift) + ms>>shift
}

// longDelay is the first band of lateness that is counted in byEvent: that of a minute.
var longDelay = latenessBand(MinuteMS)
