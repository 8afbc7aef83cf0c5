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

var errBatchTooLong = problem.FieldStatus(http.StatusRequestEntityTooLarge, "reminders", "has more than %d reminders; split the batch", wire.MaxBatchReminders)

// SetBatch sets all of the reminders, or none.
func (s *Service) SetBatch(ctx context.Context, actor audit.Actor, batch wire.ReminderBatch) (result wire.ReminderBatchResult, err error) {
	requests, refusals, err := s.checkRequests(batch)
	if err != nil {
		return result, err
	}
	for i, refusal := range refusals {
		if refusal != nil {
			return result, problem.Under(inBatch(i), refusal)
		}
	}
	err = s.write(ctx, store.Ordinary, actor, func(w *work) error {
		effects, steps := map[wire.Effect]int{}, 0
		for first := 0; first < len(requests); first += setChunk {
			var chunk []*upsert
			for i, q := range requests[first:min(first+setChunk, len(requests))] {
				chunk = append(chunk, &upsert{request: q, field: inBatch(first + i)})
			}
			if err := w.set(chunk); err != nil {
				return err
			}
			for _, one := range chunk {
				if effects[one.effect]++; one.planned != nil {
					steps += one.planned.messages
				}
			}
			if steps > maxBatchSteps {
				return problem.FieldStatus(http.StatusRequestEntityTooLarge, "reminders", "come to more than %d steps; split the batch", maxBatchSteps)
			}
		}
		result = wire.ReminderBatchResult{Created: effects[wire.Created], Updated: effects[wire.Updated], Existing: effects[wire.Unchanged]}
		return nil
	})
	return result, err
}

// checkRequests gives each reminder of a batch a request or a refusal.
func (s *Service) checkRequests(batch wire.ReminderBatch) (requests []*request, refusals []error, err error) {
	n := len(batch.Reminders)
	if n > wire.MaxBatchReminders {
		return nil, nil, errBatchTooLong
	} else if batch.Reminders == nil {
		return nil, nil, problem.Field("reminders", "is required; give a list of reminders")
	}
	requests, refusals = make([]*request, n), make([]error, n)
	seen := make(map[string]bool, n)
	for i, given := range batch.Reminders {
		if requests[i], refusals[i] = checkRequest(given, s.DB.Now()); refusals[i] == nil && seen[given.ID] {
			refusals[i] = problem.Field("id", "%s is in the batch twice; keep one", problem.Quote(given.ID))
		}
		refusals[i] = problem.First(maxItemFaults, refusals[i])
		seen[given.ID] = true
	}
	return requests, refusals, nil
}

func inBatch(index int) string { return fmt.Sprintf("reminders[%d]", index) }
