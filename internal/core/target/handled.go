package target

import (
	"context"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

// Handled is the settings of a derived target, whose tasks one of the dispatcher's handlers works on. It has no fields.
type Handled struct {
	// refusal answers a message that is sent to it past the dispatcher, as a test is.
	refusal string
}

// NewHandled returns a maker of such settings.
func NewHandled(refusal string) func() Settings {
	return func() Settings { return &Handled{refusal} }
}

// MarshalJSON writes no members.
func (*Handled) MarshalJSON() ([]byte, error) { return []byte("{}"), nil }

// Idempotent is true: a handler goes on from where it stopped.
func (*Handled) Idempotent() bool { return true }

// Open implements Settings.
func (h *Handled) Open(*secret.Scrubber) (Sender, error) { return h, nil }

// Send implements Sender.
func (h *Handled) Send(context.Context, Delivery) Outcome {
	return Outcome{Kind: wire.OutcomeFailed, Detail: i18n.TODO(h.refusal), TaskOnly: true}
}

// Close implements Sender.
func (*Handled) Close() {}

// WorksLocally implements Local.
func (*Handled) WorksLocally() {}
