package reminder

import (
	"context"
	"errors"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// tryWishes grants wishes and rolls that back, to note in each one's item what it would send.
// What a new plan sends hangs on all that has happened under the old one, which only the change itself works out.
func (s *Service) tryWishes(ctx context.Context, actor audit.Actor, wishes []*Wish, items map[string]*wire.ItemCheck) error {
	for chunk := range slices.Chunk(wishes, setChunk) {
		err := s.write(ctx, store.Solitary, actor, func(w *work) error {
			w.dryRunChecks = items
			if err := w.grant(chunk); err != nil {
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

// noteLate notes a step of a new plan that is sent without waiting, or that counts as missed.
func noteLate(item *wire.ItemCheck, c recipientPlan, step plannedStep, now int64) {
	item.Missed = item.Missed || step.end == wire.Expired
	if step.end == "" && slices.ContainsFunc(c.steps, func(planned plannedStep) bool { return planned.slot == step.slot && planned.at <= now }) {
		item.AtOnce = true
	}
}
