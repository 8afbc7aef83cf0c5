package brokertest

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/wire"
)

// Rig is a new sender that reaches its broker through a proxy.
type Rig struct {
	Sender target.Sender
	Proxy  *Proxy
	// Stored counts the messages that the broker holds.
	Stored func() int
}

func (r Rig) holds(t *testing.T, want int) {
	t.Helper()
	if got := r.Stored(); got != want {
		t.Errorf("the broker holds %d messages, want %d", got, want)
	}
}

// unanswered starts a send, and returns once the broker's reply to it has been withheld.
func (r Rig) unanswered(ctx context.Context, t *testing.T) <-chan target.Outcome {
	t.Helper()
	d := Delivery()
	withheld := r.Proxy.WithholdReply(d.ID)
	outcome := Start(ctx, r.Sender, d)
	select {
	case <-withheld:
	case <-time.After(Patience):
		t.Fatal("the broker never replied")
	}
	return outcome
}

// CheckFaults checks what every broker's sender must do, under load and as its connection breaks.
func CheckFaults(t *testing.T, newRig func(*testing.T) Rig) {
	t.Run("a burst is stored once each", func(t *testing.T) {
		r := newRig(t)
		if n := r.Proxy.Connections(); n != 0 {
			t.Errorf("Open made %d connections", n)
		}
		Burst(t, r.Sender, 500)
		r.holds(t, 500)
	})
	t.Run("a lost reply is unknown and is not sent again", func(t *testing.T) {
		r := newRig(t)
		outcome := r.unanswered(t.Context(), t)
		r.Proxy.Down()
		r.Proxy.Up()
		Expect(t, outcome, wire.OutcomeUnknown, "no answer")
		Until(t, r.Sender, wire.OutcomeAccepted, "")
		r.holds(t, 2)
	})
	t.Run("a send that waits for a reply ends with its context", func(t *testing.T) {
		r := newRig(t)
		ctx, cancel := context.WithCancel(t.Context())
		outcome := r.unanswered(ctx, t)
		cancel()
		Expect(t, outcome, wire.OutcomeUnknown, "no answer")
		r.holds(t, 1)
	})
	t.Run("a broker that never greets was sent nothing", func(t *testing.T) {
		r := newRig(t)
		r.Proxy.Stall()
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		Expect(t, Start(ctx, r.Sender, Delivery()), wire.OutcomeFailed, "not sent")
		r.holds(t, 0)
	})
	t.Run("sends to a broker that stops reading end with their context", func(t *testing.T) {
		r := newRig(t)
		Burst(t, r.Sender, 200) // opens the connections
		r.Proxy.Freeze()
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		defer cancel()
		var outcomes []<-chan target.Outcome
		large := []byte(`"` + strings.Repeat("x", wire.MaxPayloadBytes-2) + `"`)
		for range 200 { // more than a socket's buffers hold
			d := Delivery()
			d.Payload = large
			outcomes = append(outcomes, Start(ctx, r.Sender, d))
		}
		for _, outcome := range outcomes {
			if got := await(t, outcome); got.Kind != wire.OutcomeUnknown && got.Kind != wire.OutcomeFailed {
				t.Errorf("got %+v", got)
			}
		}
	})
	t.Run("down and then back", func(t *testing.T) {
		r := newRig(t)
		Send(t, r.Sender, Delivery(), wire.OutcomeAccepted, "")
		r.Proxy.Down()
		// One send may cross the cut, before the sender has seen it.
		before := Until(t, r.Sender, wire.OutcomeFailed, "refused")
		if before[wire.OutcomeUnknown] > 1 || before[wire.OutcomeAccepted] > 0 {
			t.Errorf("while the broker was down: %v", before)
		}
		r.Proxy.Up()
		if before := Until(t, r.Sender, wire.OutcomeAccepted, ""); before[wire.OutcomeUnknown] > 0 {
			t.Errorf("once the broker was back: %v", before)
		}
		r.holds(t, 2)
	})
}
