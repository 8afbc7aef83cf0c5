package reminder

import (
	"context"
	"errors"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// trySetting sets reminders and rolls that back, to note in each one's check what it would send. checks is keyed by reminder id.
// What a new plan sends depends on all that happened under the old one, and only the real change works that out.
func (s *Service) trySetting(ctx context.Context, actor audit.Actor, requests []*SetRequest, checks map[string]*wire.ItemCheck) error {
	for chunk := range slices.Chunk(requests, setChunk) {
		err := s.write(ctx, store.Solitary, actor, func(w *work) error {
			w.dryRunChecks = checks
			if err := w.setAll(chunk); err != nil {
				return err
			}
			return errDryRun
		})
		if !errors.Is(err, errDryRun) {
			return err
		}
	}
	return nil
}

// noteLate notes in a check whether a fitted step counts as missed, or is sent at once because its time has passed.
func noteLate(check *wire.ItemCheck, to recipientPlan, step plannedStep, now int64) {
	if step.end == wire.Expired {
		check.Missed = true
	}
	hasPassed := func(planned plannedStep) bool { return planned.slot == step.slot && planned.at <= now }
	if step.isToBeSent() && slices.ContainsFunc(to.steps, hasPassed) {
		check.AtOnce = true
	}
}
