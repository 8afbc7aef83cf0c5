package target

import (
	"context"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

// Handled is the settings of a derived target, whose tasks are done by a dispatch.Handler. Its document has no fields.
type Handled struct {
	// refusal is the answer to a message that bypasses the dispatcher, as a test message does.
	refusal i18n.Phrase
}

// NewHandled returns a maker of such settings.
func NewHandled(refusal i18n.Phrase) func() Settings {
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
	return Outcome{Kind: wire.OutcomeFailed, Detail: i18n.Say(h.refusal), TaskOnly: true}
}

// Close implements Sender.
func (*Handled) Close() {}

// WorksLocally implements Local.
func (*Handled) WorksLocally() {}
