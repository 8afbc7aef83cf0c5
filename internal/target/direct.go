package target

import (
	"context"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// CarriesMessages reports whether a wire.Message may be sent to it.
func (t *Target) CarriesMessages() bool { return t.Vendor != nil || t.Type == "http" }

// SendNow sends one message round the queue: it heeds no rate, pause, preview or guard, and leaves no record.
// about names what the message is for, in place of a task's id.
func (k Kind) SendNow(ctx context.Context, t *Target, id, about string, message []byte) Outcome {
	connection, err := k.Connect(t)
	if err != nil {
		return Outcome{Kind: wire.OutcomeFailed, Detail: Printable(err.Error())}
	}
	defer connection.Close()
	ctx, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	now := time.Now()
	return connection.Send(ctx, Delivery{ID: id, Target: t.Name, TaskID: about, DueAt: wire.Time{Time: now}, SentAt: now, Attempt: 1, Payload: message})
}
