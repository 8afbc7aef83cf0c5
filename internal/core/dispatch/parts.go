package dispatch

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// A message that is too long for its channel goes in parts. Each is an attempt of its own, with its own claim, share of
// the rate, retries and delivery id. The task stays open until the last has gone, so it is delivered only if all of it was.

// messagePart is the part of a long message that an attempt sends. It is nil for a message that goes whole; its methods allow that.
type messagePart struct {
	progress task.Progress
	// number counts from 1 to total.
	number, total int
}

// nextPart returns what the attempt is to send: its delivery, or the first part of it that has yet to go.
func (a *attempt) nextPart() target.Delivery {
	delivery := a.delivery
	if !a.policy.Limited() {
		return delivery
	}
	parts := a.policy.Split(delivery.Payload)
	earlier := a.record.Progress()
	if len(parts) == 1 && earlier == nil {
		return delivery
	}
	p := &messagePart{
		progress: task.Progress{Delivery: a.record.DeliveryID, WordedAt: a.wordedAt(), Sum: sumOf(parts)},
		total:    len(parts),
	}
	// Earlier progress counts only if the message is still split into the same parts.
	if earlier != nil && earlier.Sum == p.progress.Sum {
		p.progress = *earlier
	}
	p.number = firstUnsent(p.progress, p.total)
	delivery.Payload = parts[p.number-1]
	// Only the first part goes under the task's delivery id. A service would drop a second message with that id as a repeat.
	if earlier != nil {
		delivery.ID = target.PartID(delivery.ID, p.number, delivery.Payload)
	}
	if p.total > 1 {
		a.part = p
	}
	return delivery
}

// wordedAt is the time that a message is written for. A repeat keeps the time of the first send, since a receiver may
// compare the two. Later parts keep it too, since they must be cut from the same text.
func (a *attempt) wordedAt() int64 {
	if progress := a.record.Progress(); progress != nil {
		return progress.WordedAt
	}
	return a.record.SentAt
}

func sumOf(parts [][]byte) string {
	sum := sha256.New()
	for _, part := range parts {
		sum.Write(part)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:12])
}

// firstUnsent returns the number of the first part that has not been sent. If all have, it returns the last.
func firstUnsent(progress task.Progress, parts int) int {
	for number := 1; number < parts; number++ {
		if !slices.Contains(progress.Accepted, number) && !slices.Contains(progress.Doubted, number) {
			return number
		}
	}
	return parts
}

// describe says in a detail which part it is about.
func (p *messagePart) describe(detail i18n.Text) i18n.Text {
	if p == nil {
		return detail
	}
	return inPart(p.number, p.total, detail)
}

func inPart(number, total int, detail i18n.Text) i18n.Text {
	return i18n.Say("part %d of %d: %s", number, total, detail)
}

// adjust takes the step that would follow a whole message, and returns the step that follows this part.
func (p *messagePart) adjust(r *task.Record, step task.Step) task.Step {
	if p == nil {
		return step
	}
	next := p.progress
	switch step.End {
	case wire.Delivered:
		next.Accepted = append(slices.Clone(next.Accepted), p.number)
	case wire.Unconfirmed:
		next.Doubted = append(slices.Clone(next.Doubted), p.number)
	default:
		return step
	}
	switch {
	case len(next.Accepted)+len(next.Doubted) < p.total:
		return task.Step{Entry: task.Entry{RunAt: r.RunAt, ExpiresAt: r.ExpiresAt}, Progress: &next}
	case len(next.Doubted) == 0:
		return step
	}
	if step.End == wire.Delivered {
		reason := inPart(next.Doubted[0], p.total, i18n.Say("it may have been sent, and the target cannot bear a repeat"))
		step = end(wire.Unconfirmed, reason, nil)
	}
	// If a person resolves the task with a retry, the parts in doubt must be sent again.
	next.Doubted = nil
	step.Progress = &next
	return step
}
