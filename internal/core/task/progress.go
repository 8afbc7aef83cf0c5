package task

import "github.com/google/uuid"

// Progress says which parts have gone out of a message that is sent in several. It is kept after a miss,
// so that a retry or a replay sends only the parts that have not gone out.
type Progress struct {
	// Delivery is the delivery id that it belongs to. A resend or an edit gives the task a new id, so the message starts again.
	Delivery uuid.UUID `json:"delivery"`
	// WordedAt is the time as of which the message was written.
	WordedAt int64 `json:"worded_at"`
	// Sum is a hash of the parts. A message whose words have changed starts again too.
	Sum string `json:"sum"`
	// Accepted and Doubted list parts from 1. A doubted one may have got through, and must not be repeated on its channel.
	Accepted []int `json:"accepted,omitempty"`
	Doubted  []int `json:"doubted,omitempty"`
}

// Progress is nil unless a part of the task's present message has gone out.
func (r *Record) Progress() *Progress {
	if r.Terms == nil || r.Terms.Progress == nil || r.Terms.Progress.Delivery != r.DeliveryID {
		return nil
	}
	return r.Terms.Progress
}
