package watchdog

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/duly-scheduler/duly/wire"
)

// Notifier decides when someone is told.
type Notifier struct {
	Voice
	// For is how long faults must last before they are told, and Repeat how often they are told again.
	For, Repeat time.Duration
	// Slack is how much sooner either may come. Checks do not begin exactly on time, and waiting for the next would be late.
	Slack time.Duration
	// Tell sends a message. After an error it is called again, with the same id, at the next check.
	Tell func(ctx context.Context, id string, message wire.Message) error

	incident incident
	unsent   *pendingMessage
}

// incident is an unbroken run of checks that found faults.
type incident struct {
	since, toldAt time.Time
	// told has one fault of each kind that has been told.
	told []wire.HealthFault
}

// addKinds notes the kinds of fault that have not been told yet, and reports whether there were any.
func (i *incident) addKinds(faults []wire.HealthFault) bool {
	before := len(i.told)
	for _, f := range faults {
		if !slices.ContainsFunc(i.told, func(told wire.HealthFault) bool { return told.Kind == f.Kind }) {
			i.told = append(i.told, f)
		}
	}
	return len(i.told) > before
}

type pendingMessage struct {
	id string
	wire.Message
}

// Observe takes the faults of a check that began at now. A new message replaces one that could not be sent.
func (d *Notifier) Observe(ctx context.Context, now time.Time, faults []wire.HealthFault) error {
	message, due := d.nextMessage(now, faults)
	if due {
		d.unsent = &pendingMessage{id: uuid.NewString(), Message: message}
	}
	if d.unsent == nil {
		return nil
	}
	if err := d.Tell(ctx, d.unsent.id, d.unsent.Message); err != nil {
		return err
	}
	d.unsent = nil
	return nil
}

// nextMessage brings the incident up to date, and returns the message that is now due, if one is.
func (d *Notifier) nextMessage(now time.Time, faults []wire.HealthFault) (message wire.Message, due bool) {
	if len(faults) == 0 {
		ended := d.incident
		d.incident = incident{}
		if ended.told == nil {
			return wire.Message{}, false
		}
		return d.recovery(ended.since, now, ended.told), true
	}
	current := &d.incident
	if current.since.IsZero() {
		current.since = now
	}
	if now.Sub(current.since) < d.For-d.Slack {
		return wire.Message{}, false
	}
	hasNewKind := current.addKinds(faults)
	repeatIsDue := now.Sub(current.toldAt) >= d.Repeat-d.Slack
	if !hasNewKind && !repeatIsDue {
		return wire.Message{}, false
	}
	current.toldAt = now
	return d.Alarm(current.since, now, faults), true
}
