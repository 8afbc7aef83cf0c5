package target

import (
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// CarriesMessages reports whether a wire.Message may be sent to it.
func (t *Target) CarriesMessages() bool { return t.Vendor != nil || t.Type == "http" }

// SendNow sends one message, bypassing the queue. It ignores the rate, a pause, the preview and the guard, and leaves no record.
// about says what the message is for, in place of a task's id. A long message goes in parts, until one is not accepted.
func (k Kind) SendNow(ctx context.Context, t *Target, id, about string, message []byte) Outcome {
	connection, err := k.Connect(t)
	if err != nil {
		return Outcome{Kind: wire.OutcomeFailed, Detail: PrintableText(i18n.Of(err))}
	}
	defer connection.Close()
	ctx, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	now := time.Now()
	delivery := Delivery{ID: id, Target: t.Name, TaskID: about, DueAt: wire.Time{Time: now}, SentAt: now, Attempt: 1}
	var outcome Outcome
	for i, part := range t.Split(message) {
		delivery.Payload = part
		if i > 0 {
			delivery.ID = PartID(id, i+1, part)
		}
		outcome = connection.Send(ctx, delivery)
		if outcome.Kind != wire.OutcomeAccepted {
			break
		}
	}
	return outcome
}
