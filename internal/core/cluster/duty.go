package cluster

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Duty is a part of a node's work that must keep making progress. These names are stored and shown.
type Duty string

// The duties.
const (
	DutyLease      Duty = "lease"
	DutyDispatcher Duty = "dispatcher"
	DutyScheduler  Duty = "scheduler"
	DutyAlerts     Duty = "alerts"
	DutyUpkeep     Duty = "upkeep"
)

// Pulse is how one goroutine shows that it does its part of a duty. It takes no lock.
type Pulse struct {
	duty    Duty
	elapsed func() time.Duration
	// due is when its next step was to be done, on the monotonic clock, or 0 while none is expected.
	due atomic.Int64
}

// Expect says that the next step should succeed after a pause. From then on the pulse is late, until it is set again.
func (p *Pulse) Expect(pause time.Duration) { p.due.Store(int64(max(p.elapsed()+pause, 1))) }

// Want is Expect for a step that is wanted now, unless an earlier step is still expected.
func (p *Pulse) Want() {
	if p.due.Load() == 0 {
		p.Expect(0)
	}
}

// Rest says that no step is expected.
func (p *Pulse) Rest() { p.due.Store(0) }

type pulses struct {
	mu  sync.Mutex
	all []*Pulse
}

// Pulse returns a new pulse, at rest. A pulse without a duty is never stuck.
func (m *Member) Pulse(duty Duty) *Pulse {
	p := &Pulse{duty: duty, elapsed: m.Elapsed}
	if duty != "" {
		m.pulses.mu.Lock()
		defer m.pulses.mu.Unlock()
		m.pulses.all = append(m.pulses.all, p)
	}
	return p
}

// Patience is how late a step may be before its duty is stuck. It is longer than a frozen node can keep its locks.
func (m *Member) Patience() time.Duration { return max(2*m.Term, 10*time.Second) }

// Stuck names this node's duties that have stopped making progress, in alphabetical order.
func (m *Member) Stuck() (duties []string) {
	limit := int64(m.Elapsed() - m.Patience())
	m.pulses.mu.Lock()
	defer m.pulses.mu.Unlock()
	for _, p := range m.pulses.all {
		if due := p.due.Load(); due != 0 && due < limit {
			duties = append(duties, string(p.duty))
		}
	}
	slices.Sort(duties)
	return slices.Compact(duties)
}
