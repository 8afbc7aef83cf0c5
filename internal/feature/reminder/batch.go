package reminder

import (
	"context"
	"fmt"
	"net/http"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// setChunk bounds how many reminders' tasks are in memory at once.
	setChunk      = 250
	maxBatchSteps = 200_000
	// maxItemFaults is how many faults are kept for each reminder of a batch.
	maxItemFaults = 10
)

var (
	errBatchTooLong = problem.FieldStatus(http.StatusRequestEntityTooLarge, "reminders",
		"has more than %d reminders; split the batch", wire.MaxBatchReminders)
	errTooManySteps = problem.FieldStatus(http.StatusRequestEntityTooLarge, "reminders",
		"come to more than %d steps; split the batch", maxBatchSteps)
)

// SetBatch sets all of the reminders, or none.
func (s *Service) SetBatch(ctx context.Context, actor audit.Actor, batch wire.ReminderBatch) (wire.ReminderBatchResult, error) {
	var result wire.ReminderBatchResult
	requests, refusals, err := s.checkRequests(batch)
	if err != nil {
		return result, err
	}
	for i, refusal := range refusals {
		if refusal != nil {
			return result, problem.Under(inBatch(i), refusal)
		}
	}
	err = s.write(ctx, store.Ordinary, actor, func(w *work) (err error) {
		result, err = w.setBatch(requests)
		return err
	})
	return result, err
}

func (w *work) setBatch(requests []*request) (wire.ReminderBatchResult, error) {
	effects := map[wire.Effect]int{}
	steps := 0
	for first := 0; first < len(requests); first += setChunk {
		end := min(first+setChunk, len(requests))
		var chunk []*upsert
		for i := first; i < end; i++ {
			chunk = append(chunk, &upsert{request: requests[i], field: inBatch(i)})
		}
		if err := w.set(chunk); err != nil {
			return wire.ReminderBatchResult{}, err
		}
		for _, u := range chunk {
			effects[u.effect]++
			if u.planned != nil {
				steps += u.planned.messages
			}
		}
		if steps > maxBatchSteps {
			return wire.ReminderBatchResult{}, errTooManySteps
		}
	}
	return wire.ReminderBatchResult{Created: effects[wire.Created], Updated: effects[wire.Updated], Existing: effects[wire.Unchanged]}, nil
}

// checkRequests returns a request or a refusal for each reminder of a batch, in the batch's order.
func (s *Service) checkRequests(batch wire.ReminderBatch) (requests []*request, refusals []error, err error) {
	count := len(batch.Reminders)
	if count > wire.MaxBatchReminders {
		return nil, nil, errBatchTooLong
	}
	if batch.Reminders == nil {
		return nil, nil, problem.Field("reminders", "is required; give a list of reminders")
	}
	requests = make([]*request, count)
	refusals = make([]error, count)
	seen := make(map[string]bool, count)
	for i, given := range batch.Reminders {
		checked, refusal := checkRequest(given, s.DB.Now())
		if refusal == nil && seen[given.ID] {
			refusal = problem.Field("id", "%s is in the batch twice; keep one", problem.Quote(given.ID))
		}
		seen[given.ID] = true
		requests[i] = checked
		refusals[i] = problem.First(maxItemFaults, refusal)
	}
	return requests, refusals, nil
}

func inBatch(index int) string { return fmt.Sprintf("reminders[%d]", index) }
