package dispatch

import (
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
)

const (
	// The first pass through the queue tries one task in longestStride. Each later pass has a stride strideFactor times shorter.
	longestStride = 4096
	strideFactor  = 4
	// One probe in newestEvery takes the task that came due last, so that fresh work never waits for the search.
	newestEvery = 4
)

// search is the progress of a failing target's probes, which look for a task that the target will accept.
// Each pass tries tasks that lie closer together, so that a good task is found wherever it lies among bad ones.
type search struct {
	// Stride is 0 until the search has begun.
	Stride int `json:"stride,omitzero"`
	// DueAt and Seq give the position of the last task that was probed with.
	DueAt int64 `json:"due_at,omitzero"`
	Seq   int64 `json:"seq,omitzero"`
}

// pickProbe chooses the untried task that a failing target is sent next. It gives nil if every due task has been tried.
func (h *health) pickProbe(tx *store.Tx, by task.Claimant, targetID int64) (*task.Untried, error) {
	newest, err := task.NewestUntried(tx, by, targetID)
	if err != nil {
		return nil, err
	}
	if newest == nil || h.Probes%newestEvery == 0 {
		return newest, nil
	}
	if h.Search.Stride == 0 {
		h.Search = newPass(longestStride)
	}
	for h.Search.Stride > 0 {
		after := task.Position{At: h.Search.DueAt, Seq: h.Search.Seq}
		next, err := task.NthUntried(tx, by, targetID, after, h.Search.Stride)
		if err != nil {
			return nil, err
		}
		if next != nil {
			h.Search.DueAt = next.DueAt
			h.Search.Seq = next.Place.Seq
			return next, nil
		}
		h.Search = newPass(h.Search.Stride / strideFactor)
	}
	return newest, nil
}

func newPass(stride int) search { return search{Stride: stride, DueAt: task.First.At} }
