package target

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/wire"
)

var errTimedOut = i18n.Errorf("timed out")

// Handoff passes one message from Send, which must return on time, to a goroutine that may block on a broker.
// Either the goroutine begins to write or Send withdraws the message, but never both. So Send knows whether it may have been sent.
type Handoff struct {
	taken   atomic.Bool
	outcome chan Outcome
}

// NewHandoff returns a handoff that neither side has taken.
func NewHandoff() *Handoff { return &Handoff{outcome: make(chan Outcome, 1)} }

// Begin is called just before the message is written. If it returns false, the message must not be written.
func (h *Handoff) Begin() bool { return !h.taken.Swap(true) }

// Finish reports the outcome, once.
func (h *Handoff) Finish(outcome Outcome) { h.outcome <- outcome }

// Interrupted is the outcome when err comes in place of the broker's answer. It withdraws a message that has not begun.
func (h *Handoff) Interrupted(err error) Outcome {
	if h.taken.Swap(true) {
		return Outcome{Kind: wire.OutcomeUnknown, Detail: i18n.Say("no answer: %s", err)}
	}
	return NotSent(err)
}

// Wait returns the outcome, when ctx ends at the latest.
func (h *Handoff) Wait(ctx context.Context) Outcome {
	select {
	case outcome := <-h.outcome:
		return outcome
	case <-ctx.Done():
	}
	// If the outcome came just as ctx ended, it still counts.
	if len(h.outcome) > 0 {
		return <-h.outcome
	}
	return h.Interrupted(errTimedOut)
}

// NotSent is the outcome of an error that came before anything was written.
func NotSent(err error) Outcome {
	if errors.Is(err, outbound.ErrForbidden) {
		return Refused(err)
	}
	return Outcome{Kind: wire.OutcomeFailed, Detail: i18n.Say("not sent: %s", err)}
}

// Refused is the outcome of an error that another attempt would meet again.
func Refused(err error) Outcome {
	return Outcome{Kind: wire.OutcomeRefused, Detail: i18n.Of(err)}
}
